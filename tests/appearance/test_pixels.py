import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from mdlshape import InputError, Notice
from mdlshape.appearance import textures
from mdlshape.population import spans, texture_test
from tests.appearance.discs import discs, fitted, pattern, places

GROUPS = np.array(["a", "b"] * 20)
SPOT = 0.4 + 0.2j


def spotted(amounts, **options):
    return discs([lambda z, a=a: pattern(z) + a * (abs(z - SPOT) < 0.25) for a in amounts], **options)


def assert_only_the_spot_differs(test, term):
    distances, differs = abs(places(test.model) - SPOT), test.p[term] <= 0.05
    assert differs[distances < 0.18].all()
    assert differs[distances > 0.33].sum() <= 1


@pytest.mark.parametrize("strength", [10, 100])
def test_a_planted_patch_is_found_and_does_not_spill_into_the_rest(strength):
    images, specimens = spotted(strength * (GROUPS == "b"), noise=3)
    images = [image * gain for image, gain in zip(images, np.linspace(0.5, 2, 40), strict=True)]
    test = texture_test(fitted(images, specimens), images, GROUPS)
    assert_only_the_spot_differs(test, "group")
    gap = test.expected["group"]["b"] - test.expected["group"]["a"]
    assert np.mean(gap[abs(places(test.model) - SPOT) < 0.18]) == pytest.approx(1.25 * strength, rel=0.1)
    assert test.table.loc["group", "p"] == 0.001


def test_f_is_that_of_an_analysis_of_variance():
    images, specimens = spotted(5 * (GROUPS == "b"), noise=3)
    model = fitted(images, specimens)
    freed, groups = (
        np.array([own[model.mask_] for _, own in model.shape_free(images)], float),
        np.arange(40) % 3,
    )
    expected = stats.f_oneway(*(freed[groups == k] for k in range(3))).statistic
    test = texture_test(model, images, "C(k)", {"k": groups}, permutations=9)
    assert_allclose(test.F["C(k)"][model.mask_], expected, rtol=1e-4)


def test_false_alarms_come_at_the_stated_rate():
    rng, least = np.random.default_rng(0), []
    for seed in range(10):
        images, specimens = spotted(rng.normal(0, 10, 20), noise=3, seed=seed, side=32)
        model = fitted(images, specimens)
        for k in range(30):
            test = texture_test(model, images, rng.permutation(GROUPS[:20]), permutations=99, random_state=k)
            least.append(np.nanmin(test.p["group"]))
    for level in 0.05, 0.5:
        assert stats.binomtest(int(np.sum(np.array(least) <= level)), 300, level).pvalue > 0.01


def test_a_term_is_adjusted_for_those_before_it():
    age = np.random.default_rng(0).normal(0, 1, 40) + 2 * (GROUPS == "b")
    images, specimens = spotted(10 * age, noise=3)
    test = texture_test(fitted(images, specimens), images, "age + kind", {"age": age, "kind": GROUPS})
    assert_only_the_spot_differs(test, "age")
    assert test.table.loc["kind", "p"] > 0.05


@pytest.mark.parametrize("way", ["individual", "error"])
def test_replicates_are_not_taken_for_evidence(way):
    owners = np.arange(48) // 6
    table = {"kind": GROUPS[owners], "family": owners.astype(str)}
    images, specimens = spotted(np.array([30, 0, 20, -30, -10, 10, 35, -15])[owners], noise=3)
    model = fitted(images, specimens)
    assert texture_test(model, images, "kind", table).table.loc["kind", "p"] < 0.01
    if way == "error":
        test = texture_test(model, images, "kind / family", table, error={"kind": "kind:family"})
    else:
        with pytest.warns(Notice, match="8 individuals"):
            test = texture_test(model, images, "kind", table, individual="family")
    assert test.table.loc["kind", "p"] > 0.05


def test_a_difference_within_individuals_is_found_beneath_their_own():
    owners = np.arange(40) // 2
    images, specimens = spotted(
        np.random.default_rng(0).normal(0, 30, 20)[owners] + 12 * (GROUPS == "b"), noise=2
    )
    with pytest.warns(Notice, match="within individuals"):
        test = texture_test(fitted(images, specimens), images, "side", {"side": GROUPS}, individual=owners)
    assert_only_the_spot_differs(test, "side")


def test_blocks_and_large_factors_give_the_same_maps(monkeypatch):
    images, specimens = spotted(5 * (GROUPS == "b"), noise=3)
    images = [np.dstack([image, image.T, -image]) for image in images]
    model, table = fitted(images, specimens), {"site": (np.arange(40) // 8).astype(str), "kind": GROUPS}
    whole = texture_test(model, images, "site + kind", table, permutations=99)
    monkeypatch.setattr(textures, "_VALUES_IN_BLOCK", 20_000)
    monkeypatch.setattr(spans, "_MOST_INDICATORS", 3)
    pieces = texture_test(model, images, "site + kind", table, permutations=99)
    for term in "site", "kind":
        assert_array_equal(pieces.p[term], whole.p[term])
        assert_allclose(pieces.F[term], whole.F[term], rtol=1e-5)


def test_copies_differ_nowhere():
    images, specimens = spotted([0], noise=0)
    assert texture_test(fitted(images * 10, specimens * 10), images * 10, GROUPS[:10]).table["p"].item() == 1


@pytest.mark.parametrize(
    ("formula", "options", "cause"),
    [("label", {}, "no column"), ("1", {}, "no term"), ("area ~ size", {}, "left side")],
)
def test_bad_requests_are_refused(formula, options, cause):
    images, specimens = spotted(np.zeros(6))
    with pytest.raises(InputError, match=cause):
        texture_test(fitted(images, specimens), images, formula, **options)


def test_a_small_group_with_noisier_images_does_not_seem_to_differ():
    images, specimens = discs([pattern] * 30, side=32)
    for seed in range(6):
        images[seed] += np.random.default_rng(seed).normal(0, 3, (32, 32))
    test = texture_test(fitted(images, specimens), images, np.arange(30) < 6, permutations=199)
    assert test.table["p"].min() > 0.05
