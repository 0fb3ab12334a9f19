"""The search by a map of pixels, on synthetic nuclei, and the judge of candidates."""

import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from mdlshape import read_masks
from mdlshape._core import find as core
from mdlshape.find import Finder
from mdlshape.find.crowds.judge import Candidates, Judge
from mdlshape.find.crowds.mapping import MapSearch, marks_on
from mdlshape.find.crowds.regions import Regions
from mdlshape.find.regressions import chances


def nuclei(seed):
    """Blue ellipses that may touch or be cut by the border, among red ones that are no nuclei; and labels."""
    random, (y, x) = np.random.default_rng(seed), np.indices((96, 96))
    labels, image = np.zeros((96, 96), np.uint8), np.zeros((96, 96, 3))
    for number in range(1, 24):
        turned = (x + 1j * y - complex(*random.uniform(0, 96, 2))) * np.exp(2j * np.pi * random.random())
        depth = 1 - np.hypot(turned.real / random.uniform(6, 10), turned.imag / random.uniform(5, 7)) ** 2
        if image[depth > 0].any(1).mean() < 0.05:
            is_nucleus = number % 4 > 0
            labels[depth > 0] = number if is_nucleus else 0
            shade = random.uniform(60, 120) * (0.6 + 0.4 * depth[depth > 0, None])
            image[depth > 0] = shade * ((0.6, 1, 1.4) if is_nucleus else (1.4, 1, 0.6))
    return ndimage.gaussian_filter(image, (0.7, 0.7, 0)) + random.normal(20, 4, image.shape), labels


def scenes(seeds):
    images, labels = zip(*map(nuclei, seeds), strict=True)
    names = [f"field{seed}" for seed in seeds]
    masks = read_masks(dict(zip(names, labels, strict=True)), objects="specimens", skip_bad=True)
    return dict(zip(names, images, strict=True)), masks


@pytest.fixture(scope="module")
def mapper():
    return Finder(n_copies=300, n_marks=16).fit(*scenes(range(4)))


def test_held_out_recall_and_precision_are_those_of_new_images(mapper):
    result, validation = mapper.evaluate(*scenes(range(10, 18))), mapper.validation_
    assert isinstance(mapper._trained.search.crowd, MapSearch) and validation.traced_share == 1
    assert result.recall > 0.85 and result.precision > 0.9
    assert (
        abs(validation.recall - result.recall) < 0.15 and abs(validation.precision - result.precision) < 0.15
    )
    assert 0.88 < result.coverage <= 1 and 0.5 < np.nanmean(result.findings.expected_error) / result.error < 2


def test_noise_is_no_object_and_nothing_has_a_size_that_was_not_seen(mapper):
    noise, (y, x) = np.random.default_rng(0).normal(20, 4, (96, 96, 3)), np.indices((96, 96))
    assert not mapper.locate([noise, np.zeros((9, 300))], every=True).found.any()
    for radius in 2, 35:
        findings = mapper.locate(
            [noise + (np.hypot(x - 48, y - 48) < radius)[..., None] * (50, 80, 110)], every=True
        )
        assert (abs(findings.sizes[findings.found] / np.sqrt(16) - 7) < 4).all()


def test_the_map_does_not_depend_on_threads_copying_or_the_pixels_range(mapper):
    image = nuclei(20)[0]
    plain = copy.copy(mapper).set_params(threads=1).locate([image], every=True)
    np.testing.assert_array_equal(
        copy.deepcopy(mapper).set_params(threads=3).locate([image], every=True).marks, plain.marks
    )
    np.testing.assert_allclose(mapper.locate([200 * image + 1000], every=True).marks, plain.marks, atol=0.02)


def test_clicks_pick_among_the_mapped_objects(mapper):
    image = nuclei(20)[0]
    some = mapper.locate([image], every=True).marks[[1, 4]]
    np.testing.assert_array_equal(mapper.locate([image], every=True, near=[some.mean(1)]).marks, some)


@pytest.mark.parametrize("share", [1, 0.5, 0.15])
def test_the_judge_allows_for_objects_that_were_not_traced(share):
    random = np.random.default_rng(0)
    is_object = random.random(3000) < 0.4
    evidence = random.normal(size=(3000, 2)) + np.outer(is_object, (4, 0))
    is_traced = is_object & (random.random(3000) < share)
    judge, estimate = Judge.of([Candidates(evidence, is_traced, ~is_traced)])
    assert estimate == pytest.approx(share, abs=0.05)
    assert np.mean((chances(judge.log_odds(evidence)) > 0.5) == is_object) > 0.95


@settings(max_examples=15)
@given(st.integers(0, 2**32))
def test_the_chosen_regions_never_overlap_and_beat_the_basins_and_the_roots(seed):
    random = np.random.default_rng(seed)
    outputs = 0.5 + ndimage.gaussian_filter(random.normal(size=(24, 30, 4)), (1, 1, 0))
    regions = Regions(outputs.clip(0, 1).astype(np.float32))
    worths, members = random.normal(size=len(regions.radii)), regions.members().toarray()
    best, roots = regions.best(worths), np.setdiff1d(np.arange(len(worths)), regions.children)
    assert members[best].sum(0).max() <= 1 and (members[roots].sum(0) == 1).all()
    assert worths[best].sum() > max(worths[: regions.count].clip(0).sum(), worths[roots].clip(0).sum()) - 1e-9
    assert np.isfinite(regions.evidence).all()


@pytest.mark.parametrize("way", [1, -1])
def test_marks_start_where_the_mean_shape_does(traced, way):
    mean = traced.marks[0] @ (1, 1j)
    moved = 2j * mean + 7
    ring = np.roll(moved, 11)[::way]
    assert abs(marks_on(np.append(ring, ring[0]), mean - mean.mean()) - moved).max() < 1


def test_a_network_learns_what_no_line_can():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(2000, 2)).astype(np.float32)
    targets = np.column_stack([inputs.prod(1) > 0, abs(inputs[:, 0])]).astype(np.float32)
    network = core.Network(
        [random.normal(0, 0.5, shape).astype(np.float32) for shape in ((16, 3), (2, 17))], 1
    )
    outputs = network.taught(inputs, targets, np.ones_like(targets), 600, 0.03, 0, 0).predict(inputs.T).T
    assert (
        np.mean((outputs[:, 0] > 0.5) == targets[:, 0]) > 0.95 and abs(outputs - targets)[:, 1].mean() < 0.1
    )
