import numpy as np
import pytest
from sklearn.cross_decomposition import PLSSVD

from benchmarks.integration import covariation_p, eggs, fitted
from mdlshape import InputError, Notice, Outlines, ShapeModel, correspond
from mdlshape.population import covariation

FRONT, BACK = [0, 1, 2, 7], [3, 4, 5, 6]


def test_the_correlation_is_that_of_scikit_learn(kites):
    result = kites(np.random.default_rng(1).normal(0, 0.03, 40))
    found = covariation(result, FRONT, BACK)
    blocks = [ShapeModel(ends="points").fit_transform(result.marks[:, marks]) for marks in (FRONT, BACK)]
    scores = np.hstack(PLSSVD(1, scale=False).fit_transform(*blocks))
    assert found.r == pytest.approx(abs(np.corrcoef(scores.T)[0, 1]))
    assert np.allclose(abs(found.scores), abs(scores))
    assert found.p_value == 0.001
    assert found.axes[0].shape == found.means[1].shape == (4, 2)


def test_parts_that_vary_apart_raise_no_false_alarms(kites):
    p_values = []
    for seed in range(30):
        marks = kites(np.zeros(20), seed=seed).marks
        result = correspond([{"front": m[FRONT], "back": m[BACK]} for m in marks], "points")
        p_values.append(covariation(result, "front", "back", permutations=99).p_value)
    assert np.mean(p_values) == pytest.approx(0.5, abs=0.15)


def test_a_block_may_be_columns(kites):
    depth, rain = np.random.default_rng(1).normal(size=(2, 40))
    found = covariation(kites(0.02 * depth, depth=depth, rain=1000 * rain), range(8), ["depth", "rain"])
    assert found.p_value == 0.001
    assert abs(found.axes[1][0]) > 0.9


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ([2, 3, 4], "share marks"),
        ([3, 4], "three or more"),
        ("tail", "no part, mark or column 'tail'"),
        ([4, 5, 8], "from 0 to 7, so none is 8"),
        ([True, False], "each of the 8 marks"),
        ([4, "size"], "either marks or columns"),
        (["name"], "must hold numbers"),
        ([], "empty"),
    ],
)
def test_bad_blocks_are_named(kites, second, message):
    with pytest.raises(InputError, match=message):
        covariation(kites(np.zeros(9)), FRONT, second)


def test_a_specimen_with_an_estimated_mark_does_not_vouch_for_itself(kites):
    marks = kites(np.zeros(12)).marks.copy()
    marks[5, BACK[0]] = np.nan
    with pytest.warns(Notice) as notices:
        assert len(covariation(correspond(marks, "points"), FRONT, BACK).scores) == 11
    assert "'landmark_4 to landmark_7': '5'" in str(notices[-1].message)


@pytest.mark.filterwarnings("ignore::mdlshape.Notice")
def test_edges_that_slide_in_step_covary_only_if_their_bends_do():
    assert np.mean([covariation_p(seed) for seed in range(12)]) > 0.3
    assert np.median([covariation_p(seed, link=0.7) for seed in range(3)]) < 0.02


def test_together_it_takes_the_coordinates_of_the_whole(kites):
    result = kites(np.zeros(30))
    blocks = [result.aligned[:, marks].reshape(30, -1) for marks in (FRONT, BACK)]
    found = covariation(result, FRONT, BACK, align="together")
    assert np.allclose(abs(found.scores), abs(np.hstack(PLSSVD(1, scale=False).fit_transform(*blocks))))
    assert np.allclose(found.means[0].ravel(), blocks[0].mean(0))
    assert found.holds is None


def test_names_indices_a_mask_and_the_rest_are_the_same_blocks(kites):
    outlines = Outlines.from_arrays(kites(np.zeros(12)).marks, point_names=[*"abcdefgh"])
    result = correspond(outlines, "points")
    ways = [(FRONT, BACK), (["a", "b", "c", 7], [*"defg"]), (np.isin(range(8), FRONT),)]
    found = [covariation(result, *blocks, permutations=9) for blocks in ways]
    assert [each.r for each in found] == pytest.approx([found[0].r] * 3)
    assert found[0].blocks == ("a to c + h", "d to g")


def test_the_points_at_which_two_curves_meet_count_in_neither():
    specimens = [
        {"upper": z[:61], "lower": np.r_[z[60:], z[:1]], "tips": z[[0, 60]]}
        for z in eggs(np.random.default_rng(0), 20)
    ]
    result = fitted(specimens, {"upper": "fixed", "lower": "fixed", "tips": "points"})
    with pytest.warns(Notice, match="meet at 'tips_1', 'tips_2'"):
        found = covariation(result, "upper", "lower", permutations=19)
    assert len(found.axes[0]) == len(range(result.parts.mark_count)[result.parts["upper"]]) - 2
    assert "evenly spaced" in found.methods and "p_even" in found.table
