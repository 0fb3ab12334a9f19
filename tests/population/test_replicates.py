import numpy as np
import pytest

from mdlshape import InputError, Notice, Outlines, correspond, synthetic
from mdlshape.population import asymmetry, classify, group_test, linear_model, repeatability, size_regression

pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")

WHO = np.repeat(np.arange(12), 4)
SEX, SIDE = np.where(WHO % 2, "m", "f"), np.tile(["left", "left", "right", "right"], 12)


def quirks(seed, cells, spread=0.03):
    return np.random.default_rng(seed).normal(0, spread, (cells.max() + 1, 8, 2))[cells]


def test_tracing_each_individual_again_changes_no_test(kites):
    once = kites(quirks(0, np.arange(12)), np.arange(1, 13), noise=0, sex=SEX[::4])
    often = kites(quirks(0, WHO), WHO + 1, noise=1e-12, sex=SEX, Subject=WHO)
    with pytest.warns(Notice, match="48 specimens are of 12 individuals, by the column 'Subject'"):
        table = linear_model(often, "log(size) + sex").table
    assert np.allclose(table, linear_model(once, "log(size) + sex").table, equal_nan=True)
    assert group_test(often, "sex").p_value == group_test(once, "sex").p_value
    assert size_regression(often).p_value == size_regression(once).p_value
    assert linear_model(often, "sex", individual=None).table.loc["Residuals", "df"] == 46
    assert linear_model(often, "sex", individual=WHO // 2 * 2 + WHO % 2).table.loc["Residuals", "df"] == 10


@pytest.mark.parametrize("formula", ["sex * side", "sex / individual + side", "sex + individual * side"])
def test_individuals_and_their_own_asymmetries_raise_no_false_alarms(kites, formula):
    p_values = []
    for seed in range(60):
        changes = quirks(seed, WHO) + quirks(seed + 99, 2 * WHO + (SIDE == "left"))
        result = kites(changes, noise=0.003, seed=seed, sex=SEX, side=SIDE, individual=WHO)
        fit = linear_model(result, formula, permutations=99, random_state=seed)
        p_values.append(
            [fit.rows["sex"].p, fit.rows["side"].p, *(fit.pairwise(t)["p"][0] for t in ("sex", "side"))]
        )
    assert (np.mean(np.array(p_values) <= 0.05, axis=0) < 0.14).all()
    assert np.allclose(np.mean(p_values, axis=0), 0.5, atol=0.12)


def test_strata_give_the_classical_split_plot_table(kites):
    changes = quirks(0, WHO) + np.multiply.outer(SIDE == "left", quirks(1, np.array([0]), 0.01)[0])
    result = kites(changes, sex=SEX, side=SIDE, individual=WHO)
    table = linear_model(result, "sex * side").table
    stated = linear_model(result, "sex * side + individual * side").table
    assert table["df"].to_dict() == {
        "sex": 1,
        "side": 1,
        "sex:side": 1,
        "Individuals": 10,
        "Residuals": 10,
        "Total": 23,
    }
    assert np.allclose(table["F"][:3], stated.loc[["sex", "side", "sex:side"], "F"])
    assert table["SS"][:-1].sum() == pytest.approx(table.loc["Total", "SS"])
    assert table.loc["side", "p"] < 0.01


def test_an_effect_within_individuals_does_not_leak_to_a_term_between_them(kites):
    kept = ~((SEX == "f") & (SIDE == "left") & (WHO > 2))
    changes = quirks(0, WHO, 0.005) + np.multiply.outer(SIDE == "left", quirks(1, np.array([0]), 0.05)[0])
    result = kites(changes[kept], noise=0.002, sex=SEX[kept], side=SIDE[kept], individual=WHO[kept])
    assert linear_model(result, "sex + side").rows["sex"].p > 0.05


def test_one_individual_that_lacks_a_side_does_not_hide_a_term_between_individuals(kites):
    changes = quirks(0, WHO, 0.005) + np.multiply.outer(SEX == "m", quirks(1, np.array([0]), 0.05)[0])
    result = kites(changes[2:], noise=0.002, sex=SEX[2:], side=SIDE[2:], individual=WHO[2:])
    assert linear_model(result, "sex * side").rows["sex"].p < 0.02


def test_growth_within_individuals_is_no_replication(kites):
    age = np.tile([1.0, 2.5, 3, 7], 12)
    fit = linear_model(
        kites(quirks(0, WHO) + np.multiply.outer(age, quirks(1, WHO, 0.002)[0]), age=age, subject=WHO), "age"
    )
    assert (fit.rows["Residuals"].df, fit.repeatability) == (35, None)
    assert fit.rows["age"].p < 0.01


def test_repeatability_is_the_planted_share(kites):
    who = np.repeat(np.arange(150), [2, 3, 1] * 50)
    found = repeatability(kites(quirks(0, who, 0.02), noise=0.01, individual=who))
    assert (found.repeatability, found.measurement_error) == pytest.approx((0.8, 0.2), abs=0.02)
    assert (found.things, found.tracings) == (150, 300)
    with pytest.raises(InputError, match="traced twice"):
        repeatability(kites(np.zeros(5)))


def test_left_and_right_sides(kites):
    bend = quirks(5, np.array([0]), 0.15)[0]
    lean = np.multiply.outer(SIDE == "left", quirks(1, np.array([0]), 0.02)[0])
    changes = bend + quirks(0, WHO, 0.02) + quirks(2, 2 * WHO + (SIDE == "left"), 0.01) + lean
    mirror = np.where((SIDE == "left")[:, None], [-1, 1], 1)
    columns = {"side": SIDE[2:], "individual": WHO[2:], "noise": 0.002}
    found = asymmetry(kites(changes[2:], mirror[2:], reflect=True, **columns))
    assert list(found.table.index) == ["individual", "side", "individual:side", "Residuals", "Total"]
    assert (found.table["p"][:3] < 0.01).all()
    assert (found.table["Z"][:3] > 2).all()
    assert "other side: “k0”, “k1”" in found.methods
    assert found.symmetric.shape == found.asymmetric.shape == (11, 8, 2)
    assert np.allclose(found.asymmetric.mean(0), found.sides["left"] - found.sides["right"])
    assert np.allclose(asymmetry(kites(changes[2:], mirror[2:], **columns)).table["SS"], found.table["SS"])
    columns["hand"] = columns.pop("side")
    with pytest.raises(InputError, match="reflect=True"):
        asymmetry(kites(changes[2:], mirror[2:], **columns), "hand")


def test_a_symmetric_object_of_landmarks(kites):
    pairs, lean = [(1, 7), (2, 6), (3, 5)], np.zeros((30, 8, 2))
    assert asymmetry(kites(lean), pairs=pairs).table.loc["side", "p"] > 0.05
    lean[:, 2, 0] = 0.03
    lean[4, 3, 1] = 0.2
    found = asymmetry(kites(lean), pairs=pairs)
    assert found.table.loc["side", "p"] < 0.01
    assert found.fluctuating.idxmax() == "k4"
    lean[:, 2, 0] = 0.3  # What all have alike is directional, and does not fluctuate.
    assert asymmetry(kites(lean), pairs=pairs).fluctuating.median() < 1.5 * found.fluctuating.median()
    for wrong, message in (
        (None, "pairs="),
        ([(1, 9)], "a pair has the mark 9"),
        ([(1, 7), (7, 2)], "more than one pair"),
    ):
        with pytest.raises(InputError, match=message):
            asymmetry(kites(lean), pairs=wrong)


def test_landmarks_are_paired_and_reported_by_name(kites):
    names = ["tip", "fin L", "gill L", "hip L", "tail", "hip R", "gill R", "fin R"]
    lean = np.zeros((20, 8, 2))
    lean[:, 2, 0] = 0.05
    result = correspond(Outlines.from_arrays(kites(lean).marks, point_names=names), "points")
    found = asymmetry(result, pairs=[(f"{name} L", f"{name} R") for name in ("fin", "gill", "hip")])
    assert np.allclose(found.table, asymmetry(result, pairs=[(1, 7), (2, 6), (3, 5)]).table, equal_nan=True)
    assert found.by_mark["directional"].idxmax().startswith("gill") and found.fit.parts.mark_names == names
    assert "“fin L” and “fin R”" in found.methods
    with pytest.raises(InputError, match="Is 'gill R' meant"):
        asymmetry(result, pairs=[("gill L", "gil R")])
    with pytest.raises(InputError, match="'gill L' is in more than one"):
        asymmetry(result, pairs=[("gill L", "gill R"), (2, 3)])


@pytest.mark.parametrize("lean", [0, 0.02])
def test_a_symmetric_outline_needs_no_pairs(lean):
    random, t = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 120, endpoint=False)
    waves = np.array([np.cos(2 * t), np.cos(3 * t), np.sin(2 * t), np.sin(4 * t)])
    radii = 1 + random.normal([0.2, 0.15, 0, lean], [0.03, 0.03, 0.01, 0.01], (30, 4)) @ waves
    leaves = [
        np.roll(z, random.integers(120)) for z in radii * np.exp(1j * (t + random.uniform(0, 6, (30, 1))))
    ]
    assert (asymmetry(correspond(leaves)).table.loc["side", "p"] < 0.01) == (lean > 0)


def test_parts_that_mirror_each_other():
    bones = synthetic.metacarpals(24).outlines
    hands = [{"left": bones[i] * (-1.15, 1) - (0.5, 0), "right": bones[i + 12] + (0.5, 0)} for i in range(12)]
    found = asymmetry(correspond(Outlines.from_arrays(hands)), pairs=[("left", "right")])
    assert found.table.loc["side", "p"] < 0.01
    assert np.linalg.norm(found.asymmetric.mean(0)) < 0.1


def test_nested_groups_are_the_error_term_unless_the_residuals_are_asked_for(kites):
    family = np.arange(40) // 5
    columns = {"diet": np.where(family < 4, "a", "b"), "family": [f"f{k}" for k in family]}
    result = kites(np.random.default_rng(0).normal(0, 0.03, (8, 8, 2))[family], **columns)
    with pytest.warns(Notice, match="'diet' was tested against 'diet:family'"):
        table = linear_model(result, "diet / family").table
    assert table.loc["diet", "F"] == pytest.approx(table.loc["diet", "MS"] / table.loc["diet:family", "MS"])
    plain = linear_model(result, "diet / family", error={"diet": "Residuals"})
    assert pytest.approx(table.loc["diet", "MS"] / table.loc["Residuals", "MS"]) == plain.rows["diet"].F
    assert plain.table.loc["diet", "p"] < 0.01 < 0.05 < table.loc["diet", "p"] and not plain.notes


def test_titles_in_capitals_and_names_that_are_no_unicode_serve(kites):
    result = kites(quirks(0, WHO))
    table = {"Individual": [f"\udce9{who}" for who in WHO], "Side": SIDE, "sex": [f"\udce9{s}" for s in SEX]}
    found = asymmetry(result, table=table)
    assert list(found.sides) == ["left", "right"] and found.fluctuating.index[0] == "\udce90"
    assert repeatability(result, table).things == 24
    fit = linear_model(result, "sex", table)
    assert fit.pairwise("sex")["first"][0] == fit.disparity("sex").variances.index[0] == "\udce9f"
    assert list(classify(result, "sex", table).confusion) == ["\udce9f", "\udce9m"]
