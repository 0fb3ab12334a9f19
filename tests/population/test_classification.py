import numpy as np
import pytest
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from benchmarks.integration import ANGLES, eggs, fitted
from benchmarks.tracers import HANDS, accuracy_on_halves
from mdlshape import InputError, Notice, ShapeModel, correspond, synthetic
from mdlshape.population import classify, size_corrected
from mdlshape.population.grouping.discriminant import Discriminant, _ledoit_wolf

KINDS = np.repeat(["a", "b", "c"], 40)


def test_with_many_specimens_it_is_the_plain_discriminant():
    random, groups = np.random.default_rng(0), np.arange(6000) % 7 // 3
    features = (random.normal(size=(6000, 4)) + np.eye(4)[groups]) @ (
        np.eye(4) + random.normal(0, 0.3, (4, 4))
    )
    ours, theirs = Discriminant().fit(features, groups), LinearDiscriminantAnalysis().fit(features, groups)
    assert np.mean(ours.predict(features) == theirs.predict(features)) > 0.99
    assert np.allclose(ours.shares_, theirs.explained_variance_ratio_, atol=0.01)
    assert np.allclose(abs(ours.transform(features)), abs(theirs.transform(features)), atol=0.15)


def test_the_confusion_is_between_the_groups_that_are_alike(kites):
    found = classify(kites(0.06 * (KINDS == "c"), kind=KINDS), "kind")
    assert found.confusion.loc["c"].tolist() == found.confusion["c"].tolist() == [0, 0, 40]
    assert found.accuracy == pytest.approx(2 / 3, abs=0.08)
    assert found.table["probability"].mean() == pytest.approx(found.accuracy, abs=0.08)
    assert np.allclose(found.table.filter(like="p(").sum(axis=1), 1)
    assert abs(found.table.groupby("group")["CV1"].mean().diff()["c"]) > 5
    assert "10-fold" in found.methods


def test_noise_is_not_separated_in_the_score_or_in_the_variates():
    result = correspond(
        np.random.default_rng(0).normal(0, 0.1, (60, 80, 2)) + np.arange(160).reshape(80, 2), "points"
    )
    found = classify(result, np.arange(60) % 2)
    assert found.accuracy < 0.65
    assert np.corrcoef(found.variates[:, 0], found.numbers)[0, 1] ** 2 < 0.15


def test_replicates_never_vouch_for_each_other(kites):
    who = np.repeat(np.arange(16), 6)
    result = kites(np.random.default_rng(2).normal(0, 0.03, (16, 8, 2))[who], noise=0.002, individual=who)
    with pytest.warns(Notice, match="16 individuals"):
        assert classify(result, who % 2).accuracy < 0.7
    assert classify(result, who % 2, individual=None).accuracy > 0.85


def test_unknown_specimens_get_a_group_or_none():
    bones = [bone * (1 + 0.25 * (i % 2), 1) for i, bone in enumerate(synthetic.metacarpals(80).outlines)]
    model = ShapeModel().fit(bones[:60])
    found = classify(model, ["slim", "stout"] * 30)
    answers = found.predict([*bones[60:], synthetic.box_bumps(1).outlines[0]])
    assert np.mean(answers["predicted"][:20] == ["slim", "stout"] * 10) >= 0.9
    assert answers["predicted"].iloc[-1] == "like none of these"
    assert np.allclose(found.predict(model.project(bones[60:]))["typicality"], answers["typicality"][:20])
    with pytest.raises(InputError, match="another model"):
        found.predict(correspond(bones[60:]))


def test_too_few_are_refused_and_a_lone_one_is_named(kites):
    with pytest.raises(InputError, match="have 5, 1"):
        classify(kites(np.zeros(6)), list("aaaaab"))
    with pytest.warns(Notice, match="'c' had one individual"):
        assert (
            classify(kites([0, 0, 0, 0.1, 0.1, 0.1, 0.3]), list("aaabbbc")).table["probability"].notna().all()
        )


@pytest.mark.parametrize("shape", [(200, 6), (12, 40)])
def test_the_shrinkage_is_that_of_scikit_learn(shape):
    within = np.random.default_rng(0).normal(size=shape) * np.linspace(1, 4, shape[1])
    products = within @ within.T
    assert _ledoit_wolf(within, products) == pytest.approx(
        ledoit_wolf_shrinkage(within, assume_centered=True)
    )


@pytest.mark.parametrize("hand", HANDS)
def test_the_hand_of_the_tracer_is_not_learned(hand):
    pool = eggs(np.random.default_rng(0), 200)
    accuracies = [accuracy_on_halves(pool, HANDS[hand], seed, folds=3) for seed in range(3)]
    assert np.mean(accuracies) < 0.62


def test_a_difference_beyond_any_tracer_stays_though_it_looks_like_smoothing():
    angles, groups = np.linspace(0, 2 * np.pi, 100, endpoint=False), np.arange(30) % 2
    widths = 0.5 + 0.1 * groups + np.random.default_rng(0).normal(0, 0.01, 30)
    found = classify(fitted(np.cos(angles) + 1j * np.outer(widths, np.sin(angles))), groups)
    assert (found.accuracy, found.holds) == (1, True)
    assert "held with evenly spaced semilandmarks, at 100.0%" in found.methods


def test_new_specimens_are_corrected_for_size_and_spaced_as_the_known_ones_were():
    random, groups = np.random.default_rng(0), np.arange(60) % 2
    # The sizes of the new specimens make each look like the other group.
    logs = np.r_[random.normal(0, 0.5, 40), 0.7 - 1.4 * groups[40:]][:, None]
    curves = np.exp(logs) * (eggs(random, 60) + 0.08 * (logs + groups[:, None]) * np.exp(4j * ANGLES))
    result = fitted(curves[:40])
    answers = classify(size_corrected(result, groups[:40]), groups[:40]).predict(list(curves[40:]), 0)
    assert np.mean(answers["predicted"].astype(int) == groups[40:]) >= 0.9
    uncorrected = classify(result, groups[:40]).predict(list(curves[40:]), 0)
    assert np.mean(uncorrected["predicted"].astype(int) == groups[40:]) <= 0.5
    even = result.evenly_spaced()
    found = classify(even, groups[:40])
    assert np.allclose(found.predict(list(curves[:40]))["typicality"], found.predict(even)["typicality"])


def test_exact_copies_share_a_fold(kites):
    marks = kites(np.zeros(16)).marks
    with pytest.warns(Notice, match="cop"):
        found = classify(correspond(np.tile(marks, (4, 1, 1)), "points"), np.arange(64) % 2)
    assert np.allclose(found.evidence[:16], found.evidence[48:])
    assert found.accuracy < 0.7


def test_an_accuracy_that_rests_on_the_assumed_pose_is_pointed_out():
    random, batches = np.random.default_rng(0), np.arange(24) < 12
    waves = random.normal(0, 0.02, (24, 4, 2)) @ [1, 1j] + [0.2, 0.04, 0, 0]
    ovals = (1 + (waves @ np.exp(1j * np.outer(np.arange(2, 6), ANGLES))).real) * np.exp(1j * ANGLES)
    ovals[batches] *= -1
    with pytest.warns(Notice, match="taken to lie alike"):
        result = fitted(np.roll(oval, random.integers(len(oval))) for oval in ovals)
    with pytest.warns(Notice, match="accuracy fell.*pose='alike'"):
        found = classify(result, batches)
    assert found.holds is False
