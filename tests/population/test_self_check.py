import numpy as np
import pytest

from mdlshape import Notice, Outlines, ShapeModel, correspond, synthetic
from mdlshape.population import asymmetry, group_test, linear_model, phylogenetic_signal, repeatability

GROUPS = np.arange(24) % 2
ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)


def eggs(angles, widths, seed=0):
    random = np.random.default_rng(seed)
    waves = np.cos(angles[..., None] * np.arange(2, 5)) * random.normal(0, 0.02, (len(angles), 1, 3))
    radii = 1 + 0.15 * np.cos(3 * angles) + waves.sum(2)
    return np.stack([1.5 * radii * np.cos(angles), np.reshape(widths, (-1, 1)) * radii * np.sin(angles)], 2)


def test_a_true_difference_holds_however_the_marks_are_placed():
    outlines = eggs(np.tile(ANGLES, (24, 1)), 1 + 0.2 * GROUPS)
    model = ShapeModel(n_marks=32).fit(outlines)
    for result in model, model.project(outlines):
        fit = linear_model(result, "g", {"g": GROUPS})
        assert fit.table.loc["g", ["p", "p_even", "p_across", "holds"]].tolist() == [
            0.001,
            0.005,
            0.005,
            True,
        ]
        assert "the conclusion at the 5% level held" in fit.methods and not fit.notes
    assert fit.pairwise("g")["holds"].tolist() == [True]
    assert {"variance_even", "variance_across"} < set(fit.disparity("g").table)


def test_a_difference_that_lies_only_along_the_curve_does_not_hold():
    slid = ANGLES + 0.04 * np.outer(GROUPS, np.sin(2 * ANGLES))
    with pytest.warns(Notice, match="depends on how the marks slid.*evenly spaced.*across the curves"):
        test = group_test(ShapeModel.from_marks(eggs(slid, 1), "closed"), GROUPS)
    assert (test.p_value < 0.05, test.holds) == (True, False)
    assert "did not hold" in test.methods


def test_it_is_told_if_sliding_decides_which_group_varies_more():
    drifts = np.random.default_rng(1).normal(0, 0.15, 24) * (GROUPS == 0)
    widths = 1 + np.random.default_rng(2).normal(0, 0.06, 24) * GROUPS
    model = ShapeModel.from_marks(eggs(ANGLES + np.outer(drifts, np.sin(2 * ANGLES)), widths), "closed")
    with pytest.warns(Notice) as notices:
        found = linear_model(model, "g", {"g": GROUPS}).disparity("g")
    assert any("varies more depends on how" in str(notice.message) for notice in notices)
    assert found.pairs["holds"].tolist() == [False]


def test_only_what_rests_on_sliding_marks_is_checked(kites):
    bones, table = correspond(synthetic.metacarpals(24).outlines, n_marks=16), {"g": GROUPS}
    assert [*linear_model(bones, "log(size) ~ g", table).check.others] == ["even"]
    assert "holds" not in linear_model(bones, "area ~ g", table).table
    assert group_test(kites(np.zeros(24)), GROUPS).holds is None


@pytest.mark.filterwarnings("ignore::mdlshape.Notice")
def test_sliding_that_follows_descent_does_not_inflate_k():
    tips = np.arange(24)
    tree = (
        "(" + ",".join(f"({','.join(f'{tip}:1' for tip in half)}):9" for half in tips.reshape(2, -1)) + ");"
    )
    slid = ANGLES + 0.08 * np.outer(tips < 12, np.sin(2 * ANGLES))
    plain, signal = (
        phylogenetic_signal(ShapeModel.from_marks(eggs(angles, 1), "closed"), tree)
        for angles in (np.tile(ANGLES, (24, 1)), slid)
    )
    assert signal.K_of_marks > 1.5 * plain.K_of_marks
    assert pytest.approx(plain.K, rel=0.05) == signal.K


def test_paired_marks_of_a_curve_stay_as_they_are_as_landmarks_do():
    marks = eggs(np.tile(ANGLES, (12, 1)), 1) + np.random.default_rng(0).normal(0, 0.01, (12, 32, 2))
    pairs = [(k, 32 - k) for k in range(1, 16)]
    as_curve = asymmetry(ShapeModel.from_marks(marks, "closed"), pairs=pairs)
    as_points = asymmetry(correspond(Outlines.from_arrays(marks), "points"), pairs=pairs)
    assert np.allclose(as_curve.table, as_points.table, equal_nan=True)


@pytest.mark.filterwarnings("ignore::mdlshape.Notice")
def test_a_batch_that_was_turned_round_is_not_significant_for_that_alone():
    random = np.random.default_rng(0)
    waves = random.normal(0, 0.02, (24, 4, 2)) @ [1, 1j] + [0.2, 0.03, 0, 0]
    ovals = (1 + (waves @ np.exp(1j * np.outer(np.arange(2, 6), ANGLES))).real) * np.exp(1j * ANGLES)
    outlines = [np.roll(oval, random.integers(32)) for oval in ovals * (1 - 2 * GROUPS[:, None])]
    test = group_test(correspond(outlines, n_marks=32), GROUPS)
    assert (test.p_value > 0.05, test.holds) == (True, False)
    assert any("pose='alike'" in note for note in test.fit.notes) and "laid out alike" in test.methods
    assert group_test(correspond(outlines, n_marks=32, pose="alike"), GROUPS).p_value < 0.01


@pytest.mark.filterwarnings("ignore::mdlshape.Notice")
def test_marks_that_slide_alike_on_replicates_do_not_inflate_repeatability():
    who = np.arange(24) // 2
    slid = ANGLES + np.outer(np.random.default_rng(1).normal(0, 0.05, 12)[who], np.sin(2 * ANGLES))
    widths = np.random.default_rng(2).normal(1, 0.05, 12)[who]
    plain, found = (
        repeatability(ShapeModel.from_marks(eggs(angles, widths), "closed"), individual=who).repeatability
        for angles in (np.tile(ANGLES, (24, 1)), slid)
    )
    assert found == pytest.approx(plain, abs=0.03)
