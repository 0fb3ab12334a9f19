from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from mdlshape import InputError, Notice, ShapeModel
from mdlshape.correspondence.flags import Flag
from mdlshape.population import linear_model, size_corrected, spans
from mdlshape.population.linear.pairs import holm
from mdlshape.population.permutations import Permuter, permuted_squares

RANDOM = np.random.default_rng(0)
SEX, SITE = np.tile(["f", "m", "m"], 12), np.repeat(["bay", "hill", "lake"], [9, 12, 15])
SIZES = RANDOM.uniform(1, 3, 36)


@pytest.fixture(scope="module")
def fish(kites):
    stretches = 0.03 * (SEX == "m") + 0.04 * np.log(SIZES) + 0.03 * (SITE == "lake")
    columns = {"sex": SEX, "site": SITE, "body mass": SIZES**3, "coin": RANDOM.choice(["h", "t"], 36)}
    return kites(stretches, SIZES, **columns)


def left_by(result, formula):
    """The residual sum of squares, from formulaic's own model matrix."""
    from formulaic import model_matrix

    columns, shapes = model_matrix(formula, result.table).to_numpy(float), result.aligned.reshape(36, -1)
    return np.sum((shapes - columns @ np.linalg.lstsq(columns, shapes)[0]) ** 2)


def test_sums_of_squares_are_differences_between_nested_fits(fish):
    first = linear_model(fish, "log(size) + sex * site").table
    assert list(first.index) == ["log(size)", "sex", "site", "sex:site", "Residuals", "Total"]
    assert list(first.columns) == ["df", "SS", "MS", "R2", "F", "Z", "p"]
    assert first["df"].tolist() == [1, 1, 2, 2, 29, 35]
    assert first["SS"].iloc[:-1].sum() == pytest.approx(left_by(fish, "1"))
    assert first.loc["sex", "SS"] == pytest.approx(
        left_by(fish, "log(size)") - left_by(fish, "log(size) + sex")
    )
    second = linear_model(fish, "log(size) + sex * site", ss_type=2).table
    gain = left_by(fish, "log(size) + site") - left_by(fish, "log(size) + sex + site")
    assert second.loc["sex", "SS"] == pytest.approx(gain)
    assert (second["p"].iloc[:3] <= 0.002).all()
    assert second.loc["sex:site", "p"] > 0.05


@pytest.mark.parametrize("most_indicators", [1, 64])
def test_dealt_sums_are_those_of_refitting_each_deal(fish, most_indicators, monkeypatch):
    monkeypatch.setattr(spans, "_MOST_INDICATORS", most_indicators)
    design, permuter = linear_model(fish, "log(size) + sex * site").design, Permuter(5, 0, None)
    stratum = spans.Stratum(design)
    models = [stratum.span(design.terms[:count]) for count in range(5)]
    steps = list(pairwise(models))
    sums = permuted_squares(stratum, steps, models[-1], permuter, None)
    for k, (reduced, larger) in enumerate(steps):
        for d, places in enumerate(next(permuter.batches(36, 1)).table):
            permuted = reduced.residuals(stratum.values)[np.argsort(places)]
            before, after, rest = (
                spans.squares(m.residuals(permuted)) for m in (reduced, larger, models[-1])
            )
            assert sums[k, :, d] == pytest.approx([before - after, rest])
    assert [model.rank for model in models] == [0, 1, 2, 4, 6]


def test_a_large_set_gives_the_p_values_of_the_f_distribution(kites):
    random = np.random.default_rng(3)
    groups, x = np.arange(900) % 100, random.normal(size=900)
    fit = linear_model(
        kites(random.normal(0, 1e-3, 900), noise=0, g=groups, x=x), "x + C(g)", permutations=2999
    )
    for row in fit.table.iloc[:2].itertuples():
        assert row.p == pytest.approx(stats.f.sf(row.F, row.df, 799), abs=0.03)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.permutations(range(36)), st.floats(1e-6, 1e9), st.floats(-1e3, 1e3))
def test_the_order_of_a_table_and_the_units_of_a_covariate_change_nothing(fish, order, unit, origin):
    table = pd.DataFrame({"x": (SIZES + origin) * unit, "s": SEX}, index=fish.outlines.names).iloc[order]
    expected = linear_model(fish, "x * s", {"x": SIZES, "s": SEX}, permutations=49).table
    pd.testing.assert_frame_equal(
        linear_model(fish, "x * s", table, permutations=49).table, expected, atol=1e-4
    )


def test_a_model_a_correspondence_and_a_projection_agree(fish):
    model = ShapeModel.from_correspondence(fish, n_modes=2)
    tables = [linear_model(r, "shape ~ sex").table for r in (fish, model, model.project(fish.outlines))]
    assert np.allclose(tables[1:], tables[0], equal_nan=True)


def test_predictions_recover_the_planted_shapes(kites):
    result = kites(0.03 * (SEX == "m") + 0.04 * np.log(SIZES), SIZES, noise=0, sex=SEX, mass=SIZES)
    for formula in "log(mass) + sex", "scale(log(mass)) * sex", "poly(log(mass), 2) + sex":
        fit = linear_model(result, formula)
        assert np.allclose(fit.predict(result.table[:5]), result.aligned[:5], atol=3e-4)
    fit = linear_model(result, "log(mass) + sex")
    female, male = fit.predict(sex=["f", "m"], mass=2)
    assert np.allclose(fit.predict(mass=2)[0], (female + male) / 2)
    assert np.allclose(fit.effect("sex")["m"] - fit.effect("sex")["f"], male - female)
    assert np.allclose(fit.effect("log(mass)")["least log(mass)"], fit.predict(mass=SIZES.min())[0])


def test_pairs_differ_where_a_difference_was_planted(fish):
    pairs = linear_model(fish, "log(size) + sex + site").pairwise("site").set_index(["first", "second"])
    assert pairs.loc[("bay", "hill"), "p"] > 0.05
    assert pairs.loc[("hill", "lake"), "p_adjusted"] < 0.01
    assert holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])
    assert holm(np.array([np.nan, 0.01, 0.03])) == pytest.approx([np.nan, 0.02, 0.03], nan_ok=True)


def test_means_are_not_adjusted_for_what_is_nested_in_their_groups(fish):
    fit = linear_model(fish, "site + pond", {"pond": [f"p{i // 3}" for i in range(36)]})
    assert np.allclose(fit.effect("site")["bay"], fish.aligned[:9].mean(0))
    assert np.allclose(fit.effect("pond")["p1"], fish.aligned[3:6].mean(0))


def test_a_null_model_with_the_main_effects_tests_pairs_for_their_interaction_alone(kites):
    result = kites(0.05 * (SEX == "m") + 0.05 * (SITE == "lake"), sex=SEX, site=SITE)
    fit = linear_model(result, "sex * site")
    ours, theirs = fit.pairwise("sex:site"), fit.pairwise("sex:site", null="sex + site")
    assert np.allclose(ours["distance"], theirs["distance"])
    assert ours["p"].min() == 0.001 and theirs["p"].min() > 0.02
    with pytest.raises(InputError, match="no term 'coin'"):
        fit.pairwise("sex", null="coin")


def test_many_groups_get_as_many_permutations_as_their_pairs_need(kites):
    groups = np.repeat(np.arange(1, 14), 6)
    pairs = linear_model(kites(0.1 * (groups == 13), g=[f"s{g}" for g in groups]), "g").pairwise("g")
    assert len(pairs) == 78 and pairs["second"].iloc[-1] == "s13"
    assert ((pairs["p_adjusted"] < 0.05) == (pairs["second"] == "s13")).all()


def test_any_column_can_be_the_response(fish):
    fit, logs = linear_model(fish, "log(`body mass`) ~ site"), 3 * np.log(SIZES)
    groups = {site: logs[site == SITE] for site in ("bay", "hill", "lake")}
    assert fit.response == "log(`body mass`)"
    assert pytest.approx(stats.f_oneway(*groups.values()).statistic) == fit.rows["site"].F
    assert fit.effect("site") == pytest.approx({site: own.mean() for site, own in groups.items()})
    assert fit.predict(site=["hill"]) == pytest.approx([groups["hill"].mean()])
    assert fit.disparity("site").table["unbiased"]["bay"] == pytest.approx(groups["bay"].var(ddof=1))
    with pytest.warns(Notice, match="for want of a value of 'y': 'k0'"):
        assert linear_model(fish, "y ~ sex", {"y": [None, *SIZES[1:]]}).rows["Total"].df == 34


def test_titles_that_python_reserves_and_the_functions_of_r_are_read(fish):
    table = {"yield": SIZES, "class": np.arange(36) % 3, "in.situ": np.arange(36) % 4, "a": SIZES**2}
    fit = linear_model(fish, "log(yield) + factor(class) + as.factor(in.situ)", table)
    assert fit.terms == ["log(yield)", "factor(class)", "as.factor(in.situ)"]
    assert fit.table["df"].tolist()[:3] == [1, 2, 3]
    assert linear_model(fish, "yield ~ sqrt(a)", table).table["R2"].iloc[0] == pytest.approx(1)


def test_correcting_for_size_keeps_the_difference_between_groups(kites):
    sizes = SIZES * np.where(SEX == "m", 2, 1)
    result = kites(0.05 * np.log(sizes) + 0.03 * (SEX == "m"), sizes, noise=0.002, sex=SEX)
    corrected = size_corrected(result, "sex")
    fit = linear_model(corrected, "sex + log(size)")
    assert fit.table.loc["log(size)", "R2"] < 1e-3
    planted = linear_model(kites(0.05 + 0.03 * (SEX == "m"), noise=1e-6, sex=SEX), "sex").pairwise("sex")
    assert fit.pairwise("sex")["distance"][0] == pytest.approx(planted["distance"][0], rel=0.15)
    assert np.allclose(corrected.sizes, result.sizes)


def test_missing_values_and_dominant_outliers_are_left_out_and_counted(fish):
    flagged = replace(fish, flags=np.where(np.arange(36) == 7, Flag.LEFT_OUT, 0).astype(np.int32))
    table = {"s": [None, "", *SEX[2:]], "x": [*SIZES[:-1], np.nan]}
    with pytest.warns(Notice, match="left out"):
        fit = linear_model(flagged, "s + x", table)
    assert fit.table.loc["Total", "df"] == 31
    for words in (
        "dominate the rest: “k7”",
        "of “s”: “k0”, “k1”",
        "of “x”: “k35”",
        "had 32 specimens",
        "Heredity",
    ):
        assert words in fit.methods


@pytest.mark.parametrize(
    ("formula", "table", "message"),
    [
        (
            "sex * site",
            {"site": np.where((SEX == "f") & (SITE == "hill"), "bay", SITE)},
            "cell 'f:hill'",
        ),
        ("code", {"code": np.arange(36) % 3}, r"C\(code\)"),
        ("site / code", {"code": np.arange(36) % 3}, "names of groups|its error term"),
    ],
)
def test_doubtful_designs_get_a_notice(fish, formula, table, message):
    with pytest.warns(Notice, match=message):
        linear_model(fish, formula, table)


def test_too_few_to_permute_gets_a_notice(kites):
    with pytest.warns(Notice, match="too few individuals to permute for 'g'"):
        linear_model(kites(np.zeros(6), g=list("aaabbb")), "g")


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("sexe", {}, "no column 'sexe'.*Is 'sex' meant"),
        ("sex + twin", {"table": {"twin": SEX == "f"}}, "'twin' is confounded with 'sex'"),
        ("log(size) + log(size^2)", {}, "is confounded with"),
        ("one", {"table": {"one": ["a"] * 36}}, "'one' does not vary"),
        ("name", {}, "no variation to test against"),
        ("log(sex)", {}, "needs numbers"),
        ("log(size - 5)", {}, "no finite value for the specimen 'k"),
        ("x", {"table": {"x": [np.nan] * 36}}, "every specimen"),
        ("sex +", {}, "cannot read"),
        ("size ~ sex ~ site", {}, "one ~"),
        ("sex ~ site", {}, "one number for each specimen"),
        ("sex + (1 | site)", {}, "individual="),
        ("sex - 1", {}, "keep the mean"),
        ("sex", {"ss_type": 3}, "ss_type"),
        ("sex + site", {"error": {"sex": "lake"}}, "no term 'lake'"),
        ("sex + site", {"error": {"site": "sex"}}, "must come after"),
        ("sex", {"individual": "who"}, "no column 'who'"),
        ("sex", {"table": pd.DataFrame({"name": ["k0"], "x": [1]})}, "no row for the specimen"),
    ],
)
def test_bad_designs_are_named(fish, formula, options, message):
    with pytest.raises(InputError, match=message):
        linear_model(fish, formula, **options)


@pytest.mark.parametrize(
    "code",
    [
        "open('made', 'w')",
        "I(open('made', 'w'))",
        "{size.tofile('made')}",
        "np.log(size)",
        "I([x for x in size])",
        "I(2)",
    ],
)
def test_a_formula_runs_no_code(fish, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"a formula may use|cannot read"):
        linear_model(fish, code)
    assert not list(tmp_path.iterdir())


def test_titles_with_spaces_or_dots_and_measures_can_be_used(fish):
    one = linear_model(fish, "log(`body mass`)").table["F"].iloc[0]
    assert linear_model(fish, "log(body.size)", {"body.size": SIZES}).table["F"].iloc[0] == pytest.approx(one)
