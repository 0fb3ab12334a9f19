"""Loose landmarks, and specimens of several parts."""

import numpy as np
import pytest

from mdlshape import InputError, Notice, ShapeModel, load, read_outlines
from mdlshape.find import Finder
from mdlshape.find.overlays import Drawn, draw_overlay
from mdlshape.reading.images import read_image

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
    drawn = np.asarray(draw_overlay(np.zeros((640, 640), np.uint8), spots.parts, [Drawn(marks, "found")], ""))
    assert drawn.any() and not drawn[200:400].any()


ENDS = {"back": "fixed", "spots": "points", "belly": "closed"}
ROWS = {"back": range(17, 32), "spots": [0, 16], "belly": range(1, 16)}
ORDER = np.concatenate([*ROWS.values()])


def in_parts(marks):
    return [{name: shape[rows] for name, rows in ROWS.items()} for shape in marks]


@pytest.fixture(scope="module")
def parted(traced):
    return Finder(n_copies=300).fit(traced.images, in_parts(traced.marks), ends=ENDS)


def test_marks_come_back_in_the_order_of_the_parts(parted, unseen, errors):
    assert parted.model_.parts_.ends == ENDS
    true = unseen.marks[:, ORDER]
    shuffled = [dict(reversed(specimen.items())) for specimen in in_parts(unseen.marks + 3)]
    for start in (None, true + 3, shuffled):
        assert np.median(errors(parted.predict(unseen.images, start), true)) < 0.6


def test_each_curve_has_its_own_mask_and_line(parted, unseen, tmp_path):
    findings = parted.locate(unseen.images[:2])
    back, belly = findings.mask(0, "back"), findings.mask(0, "belly")
    assert back.sum() > 200 < belly.sum() and (back & belly).sum() < 20
    assert (findings.mask(0) != back | belly).sum() < 20
    findings.write(tmp_path, ["csv", "imagej"])
    np.testing.assert_array_equal(read_image(tmp_path / "masks" / "back" / "0.png") > 0, back)
    assert sorted(path.name for path in (tmp_path / "masks").iterdir()) == ["back", "belly"]
    assert read_outlines(tmp_path / "marks.csv").parts == ENDS
    for file in ("marks.csv", "marks_RoiSet.zip"):
        assert abs(parted.predict(unseen.images[:2], tmp_path / file) - findings.marks).max() < 0.5
    with pytest.raises(InputError, match="Is 'belly' meant"):
        findings.mask(0, "bely")


def test_curves_that_start_anywhere_get_new_marks(traced, unseen):
    def with_ring(marks, shifts):
        return [
            {"body": shape, "ring": np.roll(shape.mean(0) + 0.3 * (shape - shape.mean(0)), shift, 0)}
            for shape, shift in zip(marks, shifts, strict=True)
        ]

    with pytest.warns(Notice, match="new marks"):
        finder = Finder(n_copies=200, n_marks=48).fit(traced.images, with_ring(traced.marks, range(0, 60, 3)))
    assert finder.score(unseen.images, with_ring(unseen.marks, range(10))) > -1.5


def test_a_model_of_several_parts_is_fitted_to_edges(traced, unseen, errors):
    finder = Finder.from_model(ShapeModel.from_marks(in_parts(traced.marks), ENDS))
    true = unseen.marks[:, ORDER]
    assert np.median(errors(finder.locate(unseen.images, true + 2).marks, true)) < 2


def test_missing_landmarks_and_parts_teach_nothing(traced, unseen, errors):
    specimens = in_parts(traced.marks.copy())
    specimens[3]["spots"][1] = np.nan
    del specimens[5]["back"]
    with pytest.warns(Notice, match="estimated"):
        finder = Finder(n_copies=300).fit(traced.images, specimens, ENDS)
    assert np.median(errors(finder.predict(unseen.images), unseen.marks[:, ORDER])) < 0.6
