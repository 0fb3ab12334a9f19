import numpy as np
import pytest

from mdlshape import Notice
from mdlshape.population import group_test, linear_model


def small_group(kites, seed, few, many, spread, shift=0.0):
    small = np.arange(few + many) < few
    stretches = np.random.default_rng(seed).normal(shift * small, 0.02 * np.where(small, spread, 1))
    return kites(stretches, noise=0.002, seed=seed, g=small)


@pytest.mark.filterwarnings("ignore::mdlshape.Notice")
@pytest.mark.parametrize(("few", "spread"), [(3, 2), (8, 3)])
def test_a_small_group_that_varies_more_does_not_seem_to_differ(kites, few, spread):
    fits = [
        linear_model(small_group(kites, seed, few, 40, spread), "g", permutations=99) for seed in range(60)
    ]
    p_values = np.array([(fit.rows["g"].p, fit.pairwise("g")["p"][0]) for fit in fits])
    assert np.sum(p_values <= 0.05, axis=0).max() <= 6
    assert np.isnan(p_values).any() == (few < 5)


def test_three_that_vary_more_than_forty_get_no_p_value_and_the_reason(kites):
    with pytest.warns(Notice, match="no p-value is given for 'g'.*fewer than five"):
        test = group_test(small_group(kites, 0, 3, 40, 5), "g")
    assert np.isnan(test.p_value) and "No p-value is given" in test.methods


@pytest.mark.parametrize(("few", "many", "spread"), [(4, 4, 1), (4, 10, 1), (5, 40, 2), (3, 40, 0.5)])
def test_other_designs_keep_their_p_values_and_find_a_plain_difference(kites, few, many, spread):
    assert group_test(small_group(kites, 1, few, many, spread, 0.15), "g").p_value < 0.05
