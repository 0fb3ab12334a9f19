import numpy as np
import pytest
from scipy import stats

from mdlshape import InputError, Outlines, ShapeModel, correspond, synthetic
from mdlshape.population import group_test, size_regression

RING = np.column_stack([np.cos(angles := np.linspace(0, 2 * np.pi, 12, endpoint=False)), np.sin(angles)])
STRETCH = RING * [1, -1]


def rings(stretches, sizes=1, labels=None, noise=0.005):
    shapes = RING + np.multiply.outer(stretches, STRETCH)
    shapes += np.random.default_rng(0).normal(0, noise, shapes.shape)
    return ShapeModel.from_marks(
        Outlines.from_arrays(shapes * np.reshape(sizes, (-1, 1, 1)), labels=labels), "closed"
    )


@pytest.fixture(scope="module")
def three_groups():
    return rings(np.repeat([0, 0, 0.05], [10, 12, 8]), labels=np.repeat(["a", "b", "c"], [10, 12, 8]))


def test_a_planted_difference_is_found_where_it_is(three_groups):
    test = group_test(three_groups)
    assert (test.p_value, test.groups, test.counts.tolist()) == (0.001, ["a", "b", "c"], [10, 12, 8])
    assert np.allclose(test.means[2], three_groups.correspondence_.aligned[22:].mean(0))
    assert group_test(three_groups, between=["c", "a"]).p_value <= 0.002
    assert group_test(three_groups, between=["a", "b"]).p_value > 0.05


def test_with_one_mode_the_statistic_is_that_of_an_analysis_of_variance():
    stretches = np.random.default_rng(1).normal(0, 1e-3, 30)
    groups = np.arange(30) % 3
    test = group_test(rings(stretches, noise=0), groups, permutations=9999)
    expected = stats.f_oneway(*(stretches[groups == group] for group in range(3)))
    assert test.statistic == pytest.approx(expected.statistic, rel=1e-3)
    assert test.p_value == pytest.approx(expected.pvalue, abs=0.03)


def test_small_groups_give_the_exact_least_p_value():
    test = group_test(rings([0, 0, 0.2, 0.2]), list("aabb"), permutations=9999)
    assert test.p_value == pytest.approx(1 / 3, abs=0.02)


def test_threads_do_not_change_a_p_value(three_groups):
    assert len({group_test(three_groups, between=["a", "b"], threads=n).p_value for n in (1, 3)}) == 1


@pytest.mark.filterwarnings("ignore:.*mirror image")  # among so many small sets, a few look two-handed
def test_p_values_are_uniform_after_mdl_has_placed_the_marks():
    results = (
        correspond(synthetic.box_bumps(10, seed).outlines, n_marks=16, threads=1) for seed in range(60)
    )
    p_values = [group_test(result, np.arange(10) < 5, permutations=199).p_value for result in results]
    assert stats.kstest(p_values, "uniform").pvalue > 0.01


def test_a_planted_trend_with_size_is_recovered():
    sizes = np.geomspace(1, 10, 25)
    model = rings(0.03 * np.log(sizes), sizes, noise=0.001)
    regression = size_regression(model)
    assert regression.p_value == 0.001
    assert regression.r_squared > 0.95
    assert np.allclose(regression.predict(regression.sizes), model.correspondence_.aligned, atol=0.002)
    assert np.corrcoef(regression.scores, np.log(sizes))[0, 1] > 0.99
    assert size_regression(model, np.random.default_rng(0).permutation(sizes)).p_value > 0.05


def test_copies_of_one_shape_differ_in_nothing():
    model = rings(np.zeros(6), np.arange(1, 7), noise=0)
    assert group_test(model, [0, 1] * 3).p_value == size_regression(model).p_value == 1


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda model: group_test(model, ["a"] * 30), "at least two groups"),
        (lambda model: group_test(model, range(30)), "group of its own"),
        (lambda model: group_test(model, [1, 2]), "30 specimens, but groups has 2"),
        (lambda model: group_test(model, between=["a", "z"]), "no group 'z'"),
        (lambda model: group_test(model, permutations=0), "permutations"),
        (lambda model: group_test(rings([0, 1e-3])), "no labels"),
        (lambda model: group_test(ShapeModel()), "fitted"),
        (lambda model: size_regression(model, np.ones(30)), "sizes that differ"),
        (lambda model: size_regression(model, np.arange(30)), "above zero"),
    ],
)
def test_bad_input_is_named(three_groups, job, message):
    with pytest.raises(InputError, match=message):
        job(three_groups)
