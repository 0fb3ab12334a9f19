"""Landmarks keep their names through a fit, and a point where parts meet counts once."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mdlshape import InputError, Outlines, ShapeModel, correspond, load
from tests.correspondence.shapes import as_complex, lobed

pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")
NAMES = ["base", "apex", "eye"]


def lenses(count=12, with_landmarks=True, clicking=0.0):
    """Two edges that run from the base to the apex."""
    random, along, specimens = np.random.default_rng(0), np.linspace(0, 1, 50), []
    for _ in range(count):
        length, upper, lower = random.normal([2, 0.6, 0.3], 0.08)
        bulge = np.sin(np.pi * along**1.5)
        parts = {"upper": length * along + 1j * upper * bulge, "lower": length * along - 1j * lower * bulge}
        points = np.array([0, length, 0.8 + 0.1j]) + clicking * random.normal(size=(3, 2)) @ [1, 1j]
        specimens.append({"points": points, **parts} if with_landmarks else parts)
    ends = {"points": "points", "upper": "fixed", "lower": "fixed"}
    names = {"point_names": {"points": NAMES}, "links": [("base", "eye")]} if with_landmarks else {}
    return Outlines.from_arrays(specimens, ends=ends, **names)


@pytest.mark.parametrize("specimens", [lenses(), lenses(clicking=0.005), lenses(with_landmarks=False)])
def test_a_point_where_parts_meet_counts_once(specimens):
    model = ShapeModel(n_marks=16).fit(specimens)
    result, parts = model.correspondence_, model.parts_
    assert len(parts.repeats) == (4 if "points" in parts else 2)
    alone = ShapeModel.from_marks(result.marks[:, parts.distinct], "closed")
    assert_allclose(result.sizes, alone.correspondence_.sizes)
    assert_allclose(result.aligned[:, parts.distinct], alone.correspondence_.aligned, atol=1e-9)
    assert_allclose(model.explained_variance_, alone.explained_variance_, atol=1e-12)
    assert_allclose(model.inverse_transform(model.scores_), result.aligned, atol=1e-9)
    assert ShapeModel.from_marks(specimens.with_marks(result.marks, parts)).parts_.repeats == parts.repeats


def test_a_curve_shows_where_its_missing_landmark_is():
    specimens = lenses()
    apex = specimens[4]["points"][1].copy()
    specimens[4]["points"][1] = np.nan
    assert_allclose(correspond(specimens).marks[4, 1], apex, atol=1e-9)


def test_names_links_and_shared_points_are_saved(tmp_path):
    model = ShapeModel(n_marks=16).fit(lenses())
    model.without_specimens().save(tmp_path / "model.npz")
    parts = load(tmp_path / "model.npz").parts_
    assert parts.mark_names[:5] == [*NAMES, "upper_1", "upper_2"] == model.correspondence_.mark_names[:5]
    assert parts.links.tolist() == [[0, 2]] and parts.repeats == model.parts_.repeats


def test_new_specimens_are_matched_by_name():
    points = np.random.default_rng(0).normal([[0, 0], [4, 0], [4, 3], [1, 2]], 0.1, (8, 4, 2))
    names, order = ["base", "apex", "notch", "lobe"], [2, 0, 3, 1]
    model = ShapeModel().fit(Outlines.from_arrays(points, point_names=names))
    shuffled = Outlines.from_arrays(points[:, order], point_names=[names[k] for k in order])
    assert_allclose(model.transform(shuffled), model.scores_, atol=1e-12)
    points[:, 2] = np.nan
    with pytest.raises(InputError, match="the landmark 'notch' is missing on every specimen"):
        correspond(Outlines.from_arrays(points, point_names=names, ends="points"))


def test_landmarks_on_a_curve_give_their_marks_their_names():
    shapes = np.array(lobed(8))
    points = np.stack([shapes.real, shapes.imag], axis=2)[:, [0, 30, 80]]
    model = ShapeModel(landmarks=True).fit(
        Outlines.from_arrays(shapes, landmarks=points, landmark_names=NAMES)
    )
    result = model.correspondence_
    assert [result.mark_names[mark] for mark in result.landmark_marks] == NAMES
    new = Outlines.from_arrays(shapes, landmarks=points[:, ::-1], landmark_names=NAMES[::-1])
    assert_allclose(as_complex(model.project(new).landmarks), shapes[:, [0, 30, 80]], atol=1e-6)
