"""Each mark's own error, and landmarks that are hidden."""

import numpy as np
import pandas as pd
import pytest

import mdlshape
from mdlshape import ShapeModel
from mdlshape._core import find as core
from mdlshape.correspondence.given import given_marks
from mdlshape.find import Finder, fish_scenes
from mdlshape.find.gradients.refining import learn_refinements
from mdlshape.find.regressions import log_mean, logistic, quantile
from mdlshape.find.shape_prior import learn_priors
from mdlshape.find.training_set import TrainingOptions, read_training_set
from mdlshape.reading.images.collection import as_pictures

NAMES = [f"spot {n}" for n in range(12)]
SHAKY = 4  # the landmark that the tracer places carelessly


def scenes(count, seed):
    images, marks = fish_scenes(count, seed, n_marks=12)
    noise = np.random.default_rng(seed).normal(0, 0.3, marks.shape)
    noise[:, SHAKY] *= 5
    return images, marks + noise


@pytest.fixture(scope="module")
def landmarker():
    images, marks = scenes(44, 1)
    return Finder(n_copies=400).fit(images, mdlshape.Outlines.from_arrays(marks, point_names=NAMES))


@pytest.fixture(scope="module")
def new():
    return scenes(40, 2)


@pytest.fixture(scope="module")
def covered(landmarker, new):
    """The findings where a card hides each fish's snout, which is its first landmark."""
    images = new[0].copy()
    for image, (x, y) in zip(images, new[1][:, 0].astype(int), strict=True):
        image[y - 13 : y + 13, x - 13 : x + 13] = 60
    return landmarker.locate(images, boxes=np.hstack([new[1].min(1), new[1].max(1)]))


def test_marks_lie_within_their_stated_distances(landmarker, new, covered):
    for findings in landmarker.locate(new[0]), covered:
        distances = np.linalg.norm(findings.marks - new[1], axis=2)
        assert 0.88 < np.mean(distances <= findings.mark_bounds) < 0.99
        assert 0.6 < findings.mark_errors.mean() / distances.mean() < 1.6
        np.testing.assert_allclose(findings.expected_error, findings.mark_errors.mean(1))


def test_a_carelessly_traced_landmark_has_the_largest_error(landmarker, new):
    findings = landmarker.locate(new[0])
    assert findings.mark_errors.mean(0).argmax() == np.argmax(landmarker.validation_.mark_errors) == SHAKY
    assert np.mean(findings.status == "found") > 0.85 and findings.missing.mean() < 0.02


def test_a_hidden_landmark_is_missing_and_its_object_doubtful(covered):
    assert covered.missing[:, 0].mean() > 0.7 and covered.missing[:, 3:10].mean() < 0.05
    assert set(covered.status[covered.missing.any(1)]) == {"doubtful"} and covered.found.all()
    assert np.isfinite(covered.marks).all() and np.isfinite(covered.scores).all()


def test_missing_landmarks_reach_the_files_and_a_model_as_missing(covered, tmp_path):
    covered.write(tmp_path, ["csv", "tps", "imagej", "deeplabcut", "dlib"], overlays=False)
    for file in "marks.csv", "marks.tps", "marks_DLC.csv":
        points = mdlshape.read_outlines(tmp_path / file).points.reshape(-1, 12, 2)
        np.testing.assert_array_equal(np.isnan(points[..., 0]), covered.missing)
    table = pd.read_csv(tmp_path / "mark_errors.csv")
    assert table.mark[:12].tolist() == NAMES and table.missing.tolist() == covered.missing.ravel().tolist()
    np.testing.assert_allclose(table.distance_95, covered.mark_table.distance_95, atol=0.005)
    assert pd.read_csv(tmp_path / "scores.csv").missing_marks.tolist() == covered.missing.sum(1).tolist()


def test_landmarks_keep_their_names_through_saving_and_finding(landmarker, new, tmp_path):
    landmarker.save(tmp_path / "finder.npz")
    (tmp_path / "finder.specimens.npz").unlink()
    findings = mdlshape.load(tmp_path / "finder.npz").locate(new[0][:2])
    assert findings.parts.mark_names == findings.outlines.all_landmark_names() == NAMES


def test_the_last_step_undoes_a_miss_that_fits_tend_to_make(traced, unseen):
    known = read_training_set(as_pictures(traced.images), given_marks(traced.marks, "closed"))
    (prior,) = learn_priors(
        ShapeModel.from_marks(traced.marks, "closed").correspondence_.aligned, known.parts
    )
    random, options = np.random.default_rng(0), TrainingOptions(400, 0, 1, lambda _: None)
    misses = random.normal(0, 0.03, (50, 32, 2)) @ (1, 1j)
    refinement = learn_refinements(known, prior, 0.02, misses, np.arange(20) % 2, options)[-1]
    refiner, true = core.Refiner(prior.mean, *refinement), unseen.marks @ (1, 1j)
    rough = true + misses[:10] * true.std(1, keepdims=True)
    refined = [
        refiner.refined(core.Pyramid(image), own) for image, own in zip(unseen.images, rough, strict=True)
    ]
    assert abs(refined - true).mean() < 0.7 * abs(rough - true).mean()


def test_the_regressions_recover_planted_weights():
    random = np.random.default_rng(0)
    terms = np.column_stack([np.ones(4000), random.normal(size=4000)])
    line, vague = terms @ (-1, 0.5), (1, (0, 0), (10, 10))
    happened = random.random(4000) < 1 / (1 + np.exp(-line))
    np.testing.assert_allclose(logistic(terms, happened, *vague), (-1, 0.5), atol=0.1)
    np.testing.assert_allclose(
        log_mean(terms, random.exponential(np.exp(line)), *vague), (-1, 0.5), atol=0.06
    )
    logs = line + random.normal(size=4000)
    np.testing.assert_allclose(quantile(terms, logs, 0.95, *vague), (0.645, 0.5), atol=0.1)
