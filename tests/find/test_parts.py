"""Loose landmarks, and specimens of several parts."""

import numpy as np
import pytest

from mdlshape import InputError, Outlines, ShapeModel, load, read_outlines
from mdlshape.find import Finder
from mdlshape.find.drawing import draw_overlay

SCATTERED = [0, 16, 5, 24, 10, 28, 2, 20]


@pytest.fixture(scope="module")
def spotter(traced):
    return Finder(n_copies=300).fit(traced.images, traced.marks[:, SCATTERED])


@pytest.fixture(scope="module")
def spots(spotter, unseen):
    return spotter.locate(unseen.images[:4])


def test_landmarks_are_learned_as_they_are(spotter, spots, traced, unseen, errors, tmp_path):
    assert spotter.model_.correspondence_.ends == "points"
    np.testing.assert_array_equal(spotter.model_.correspondence_.marks, traced.marks[:, SCATTERED])
    assert np.median(errors(spots.marks, unseen.marks[:4, SCATTERED])) < 1.5
    spotter.save(tmp_path / "finder.npz")
    np.testing.assert_array_equal(load(tmp_path / "finder.npz").predict(unseen.images[:4]), spots.marks)


def test_points_along_an_outline_are_landmarks_on_request(traced):
    finder = Finder("edges", n_copies=20).fit(traced.images[:4], traced.marks[:4], "points")
    assert not finder.model_.parts_.curves
    edges = Finder.from_model(finder.model_).locate(traced.images[:2], traced.marks[:2] + 1)
    assert abs(edges.marks - traced.marks[:2]).mean() < 1.5
    assert edges.outlines.closed is None and np.isfinite(edges.scores[edges.found]).all()


def test_landmarks_are_written_as_points(spots, tmp_path):
    spots.write(tmp_path, ["csv", "tps", "imagej"])
    assert not (tmp_path / "masks").exists()
    assert (
        list(spots.outlines.parts.values())
        == list(read_outlines(tmp_path / "marks.csv").parts.values())
        == ["points"]
    )
    assert "POINTS=" not in (tmp_path / "marks.tps").read_text()
    with pytest.raises(InputError, match="no mask"):
        spots.mask(0)


def test_no_line_joins_landmarks(spots):
    corners = np.array([[100, 100], [500, 100], [500, 500], [100, 500]])
    marks = np.vstack([corners, corners + 20.0])
    assert not draw_overlay(np.zeros((640, 640), np.uint8), marks, spots.model.parts_, "found", 1)[
        200:400
    ].any()


def test_several_parts_are_refused_with_the_way_to_pick_one(traced, finder):
    fish = Outlines.from_arrays([{"body": marks, "eye": marks / 4} for marks in traced.marks])
    for job in (
        lambda: Finder().fit(traced.images, fish),
        lambda: Finder().fit(traced.images, list(fish)),
        lambda: finder.locate(traced.images, fish),
        lambda: Finder.from_model(ShapeModel.from_marks(fish)),
    ):
        with pytest.raises(InputError, match=r"one part, .* 'body', 'eye'.*--part"):
            job()
    assert len(Finder("edges", n_copies=20).fit(traced.images, fish.part("body")).model_.mean_) == len(
        traced.marks[0]
    )


def test_missing_landmarks_are_refused(traced):
    marks = traced.marks.copy()
    marks[3, 2] = np.nan
    with pytest.raises(InputError, match="'3' has a missing landmark"):
        Finder().fit(traced.images, marks, "points")
