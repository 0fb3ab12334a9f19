"""Whether a finder knows how well it does."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.utils.validation import check_is_fitted

from mdlshape import load, plot, read_outlines
from mdlshape.find import Finder, fish_scenes
from mdlshape.find.overlays import STATUS_COLOURS
from mdlshape.find.writing import contact_sheet
from mdlshape.io import write_marks
from mdlshape.io.images import write_image


def spoilt(scenes, seed):
    """Each image gets noise of another strength, up to that which all but hides the fish."""
    random = np.random.default_rng(seed)
    strengths = random.permutation(np.linspace(0, 110, len(scenes.images)))
    return scenes.images + strengths[:, None, None] * random.normal(size=scenes.images.shape), scenes.marks


@pytest.fixture(scope="module")
def hard():
    finder, (images, marks) = (
        Finder(n_copies=600).fit(*spoilt(fish_scenes(40, seed=5), 0)),
        spoilt(fish_scenes(80, seed=6), 1),
    )
    findings = finder.locate(images)
    return finder, findings, np.linalg.norm(findings.marks - marks, axis=2).mean(1)


def test_confidence_is_the_chance_of_a_right_fit(hard):
    finder, findings, errors = hard
    right = errors < 1.25 * finder.validation_.tolerance
    assert abs(findings.confidence.mean() - right.mean()) < 0.15
    assert right[findings.status == "found"].mean() > 0.93 and np.mean(findings.status == "found") > 0.4


def test_the_expected_and_the_cross_validated_errors_are_the_true_ones(hard):
    finder, findings, errors = hard
    near = errors < 8
    assert 0.7 < findings.expected_error[near].mean() / errors[near].mean() < 1.4
    assert np.corrcoef(findings.expected_error[near], errors[near])[0, 1] > 0.4
    images, marks = spoilt(fish_scenes(80, seed=6), 1)
    boxes = np.hstack([marks.min(1), marks.max(1)]) + np.random.default_rng(0).normal(0, 2, (80, 4))
    started = np.linalg.norm(finder.locate(images, boxes=boxes).marks - marks, axis=2).mean()
    assert 0.6 < finder.validation_.error / started < 1.4
    assert finder.validation_.seen_error < finder.validation_.error


def test_look_alikes_are_doubtful_unless_their_place_or_surroundings_tell(errors):
    def twins(seed, count, tagged):
        """Two fish side by side, of which either is the one. If it is `tagged`, a bar lies under it."""
        scenes, sides = (
            fish_scenes(2 * count, seed, size=96),
            np.random.default_rng(seed).integers(2, size=count),
        )
        images = np.pad(
            np.concatenate([scenes.images[::2], scenes.images[1::2]], 2), ((0, 0), (0, 16), (0, 0)), "edge"
        )
        marks = scenes.marks[2 * np.arange(count) + sides] + sides[:, None, None] * (96, 0)
        for image, (x, y) in zip(images, marks.mean(1).astype(int), strict=True) if tagged else ():
            image[y + 38 : y + 44, x - 15 : x + 15] = 255
        return images, marks

    for tagged in (True, False):
        images, marks = twins(2, 20, tagged)
        findings = Finder(n_copies=300).fit(*twins(1, 24, tagged)).locate(images)
        right = errors(findings.marks, marks) < 3
        assert findings.found.mean() >= 0.9 and np.sum(~right & (findings.status == "found")) <= 1
        assert right.mean() >= 0.9 or not tagged


def test_the_contact_sheet_has_the_doubtful_first(hard):
    findings = hard[1]
    tiles = (
        contact_sheet(findings, 80)[:, :].reshape(-1, 276, 6, 240, 3).swapaxes(1, 2).reshape(-1, 276 * 240, 3)
    )
    colours = {status: tuple(bytes.fromhex(code[1:])) for status, code in STATUS_COLOURS.items()}
    shown = [status for tile in tiles for status, colour in colours.items() if (tile == colour).all(1).any()]
    assert shown == sorted(findings.status, key=["doubtful", "absent", "found"].index) and "doubtful" in shown
    assert plot.contact_sheet(findings, 6).images[0].get_array().shape == (276, 1440, 3)


def test_a_corrected_result_goes_back_into_training(run, traced, tmp_path):
    for i, image in enumerate(traced.images[:8]):
        write_image(tmp_path / "photos" / f"fish{i}.png", image)
    write_marks(
        tmp_path / "traced.csv", traced.marks[:5], [f"fish{i}" for i in range(5)], closed=True, y_down=True
    )
    train = [
        "train",
        tmp_path / "photos",
        tmp_path / "traced.csv",
        "-o",
        tmp_path / "f.npz",
        "--n-copies=100",
    ]
    run(*train)
    run(
        "find",
        tmp_path / "f.npz",
        tmp_path / "photos" / "fish[567].png",
        "-o",
        tmp_path / "out",
        "--format=imagej",
    )
    found = read_outlines(tmp_path / "out" / "marks_RoiSet.zip")
    assert run(*train, tmp_path / "out" / "marks_RoiSet.zip").exit_code == 0
    result = load(tmp_path / "f.npz").model_.correspondence_
    assert result.marks.shape == (5 + len(found), 32, 2) and len(found) >= 2
    assert abs(result.marks[-1] - traced.marks[7]).mean() < 3


def test_scikit_learn_clones_scores_and_cross_validates_it(finder, traced, unseen, errors):
    check_is_fitted(finder)
    twin = clone(finder)
    assert twin.get_params() == finder.get_params()
    for too_soon in (lambda: check_is_fitted(twin), lambda: twin.predict(unseen.images)):
        with pytest.raises(NotFittedError):
            too_soon()
    assert finder.score(*unseen) == pytest.approx(-errors(finder.predict(unseen.images), unseen.marks).mean())
    search = GridSearchCV(Finder(ends="points"), {"n_copies": [8, 300]}, cv=2)
    assert search.fit(list(traced.images), traced.marks).best_score_ > -2
    assert search.best_params_ == {"n_copies": 300} and not search.best_estimator_.model_.parts_.curves
