import numpy as np
import pandas as pd
import pytest

from mdlshape import Notice
from mdlshape.population import linear_model


def test_the_group_that_varies_more_is_found(kites):
    stretches = np.random.default_rng(1).normal(0, 1, 90) * np.repeat([0.01, 0.01, 0.05], 30)
    found = linear_model(kites(stretches, g=np.repeat(list("abc"), 30)), "g").disparity("g")
    assert found.table.loc["c", "low"] > found.table.loc["a", "high"]
    assert (found.pairs["p_adjusted"] < 0.05).tolist() == [False, True, True]
    assert found.pairs["difference"][1] == pytest.approx(found.variances["c"] - found.variances["a"])


def test_small_groups_get_unbiased_estimates_and_intervals_that_hold_the_truth(kites):
    groups = np.repeat(np.arange(40), [3, 12] * 20)
    result = kites(np.zeros(300), g=groups)
    truth = result.aligned.var(0).sum()
    table = linear_model(result, "C(g)", permutations=9).disparity("C(g)", permutations=1).table
    of_three = table[table["n"] == 3]
    assert of_three["variance"].mean() == pytest.approx(2 / 3 * truth, rel=0.15)
    assert of_three["unbiased"].mean() == pytest.approx(truth, rel=0.15)
    assert np.mean((table["low"] < truth) & (truth < table["high"])) > 0.85


def test_two_groups_that_vary_alike_do_not_differ_because_others_vary_less(kites):
    groups = np.repeat(np.arange(16), [8] * 15 + [200])
    changes = np.random.default_rng(0).normal(0, 0.03, (320, 8, 2)) * (groups < 15)[:, None, None]
    pairs = (
        linear_model(kites(changes, g=groups), "C(g)", permutations=9)
        .disparity("C(g)", permutations=99)
        .pairs
    )
    assert np.mean(pairs["p"][pairs["second"] != "15"] <= 0.05) < 0.12


def test_with_a_tree_it_is_about_the_phylogenetic_means_in_any_unit(kites):
    def tree(unit):
        return (
            "((k0:{0},k1:{0}):{2},((k2:{0},k3:{0}):{0},k4:{1}):{1},((k5:{0},k6:{0}):{1},k7:{2}):{0});".format(
                *(unit * np.arange(1, 4))
            )
        )

    result = kites(np.zeros(8), g=list("abababab"))
    fit, scaled = (linear_model(result, "g", tree=tree(unit)) for unit in (1, 1000))
    pd.testing.assert_frame_equal(fit.disparity("g").table, scaled.disparity("g").table)
    about_mean = np.sum((result.aligned[::2] - fit.effect("g")["a"]) ** 2) / 4
    assert fit.disparity("g").variances["a"] == pytest.approx(about_mean)


def test_a_group_of_two_is_measured_but_not_tested(kites):
    with pytest.warns(Notice, match="'a and b'.*needs three individuals"):
        found = linear_model(kites(np.zeros(6), g=list("aabbbb")), "g").disparity("g")
    assert found.table["low"].isna().tolist() == [True, False]
    assert found.table["unbiased"].notna().all() and found.pairs["p"].isna().all()
