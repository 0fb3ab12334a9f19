"""Known landmarks get marks of their own, and are carried to the outlines that have none."""

from dataclasses import replace

import numpy as np
import pytest

from mdlshape import InputError, Notice, Outlines, ShapeModel, correspond
from tests.correspondence.shapes import L, arches, as_complex, even_steps, grains, lobed, scrambled, varied


def points_at(outlines, vertices):
    return np.array([outline[own] for outline, own in zip(outlines, vertices, strict=True)])


@pytest.mark.parametrize("ends", ["closed", "fixed", "free"])
@pytest.mark.parametrize("n_marks", [16, 64])
def test_landmarks_on_every_outline_are_met_exactly(ends, n_marks):
    outlines, vertices = scrambled([np.roll(z, 15)[:118] for z in lobed()], ends == "closed")
    vertices = vertices[:, [70, 15, 17, 0, 110, 117]]
    result = correspond(outlines, ends, n_marks, landmarks=vertices)
    np.testing.assert_allclose(as_complex(result.landmarks), points_at(outlines, vertices), atol=1e-9)
    assert even_steps(result).min() > 0


@pytest.mark.parametrize("as_points", [False, True])
def test_labelling_one_specimen_labels_the_set(as_points):
    outlines, vertices = scrambled(varied(L))
    result = correspond(outlines, landmarks={"3": outlines[3][vertices[3]] if as_points else vertices[3]})
    misses = abs(as_complex(result.landmarks) - points_at(outlines, vertices))
    assert misses[3].max() < 1e-9 and misses.max() < 0.05


@pytest.mark.parametrize("ends", ["fixed", "free"])
def test_landmarks_placed_by_eye_at_the_ends_are_accepted(ends):
    shapes, rng = np.array(arches(8)), np.random.default_rng(0)
    known = shapes[:, [0, 30, -1]] + rng.normal(0, 0.005, (8, 3, 2)) @ [1, 1j]
    result = correspond(shapes, ends, landmarks=known)
    assert abs(as_complex(result.landmarks) - known).max() < 0.02
    assert even_steps(result).min() > 0


def test_missing_landmarks_are_filled_in():
    shapes = varied(L)
    known = [[0, np.nan, 4], None, [np.nan, 2, 4], *[None] * 9]
    landmarks = as_complex(correspond(shapes, landmarks=known).landmarks)
    np.testing.assert_allclose(landmarks, np.array(shapes)[:, [0, 2, 4]], atol=0.03)


def test_landmarks_settle_what_shape_cannot():
    outlines, vertices = scrambled(grains(skew=0.1))
    result = correspond(outlines, landmarks=vertices[:, :1])
    assert not result.ambiguous.any()
    assert even_steps(result).min() > 0.5


def test_new_outlines_get_the_landmarks_and_may_bring_their_own():
    shapes = varied(L, 16)
    model = ShapeModel(landmarks={0: [1, 3]}).fit(shapes[:12])
    truth = np.array(shapes[12:])[:, [1, 3]]
    np.testing.assert_allclose(as_complex(model.project(shapes[12:]).landmarks), truth, atol=0.03)
    np.testing.assert_allclose(
        as_complex(model.project(shapes[12:], landmarks=[[1, 3]] * 4).landmarks), truth, atol=1e-9
    )


def test_a_source_landmark_off_the_outlines_is_left_out():
    outlines = Outlines.from_arrays(varied(L))
    known = np.array([[outline[1], outline[4], [3, 3]] for outline in outlines])
    with pytest.warns(Notice, match=r"landmarks \[2\]"):
        result = correspond(replace(outlines, landmarks=known), landmarks=True)
    np.testing.assert_allclose(result.landmarks, known[:, :2], atol=1e-9)


@pytest.mark.parametrize(
    ("landmarks", "cause"),
    [
        ({0: [0, 9]}, "outline '0' has 9"),
        ({0: [0, 1.5]}, "outline '0' has 1.5"),
        ({0: [[9, 9]]}, "not on the outline"),
        ({0: [0, 1], 1: [0]}, "outline '1' has 1 landmarks"),
        ({"x": [0]}, "'x'"),
        ([[0, 1]], "an entry for each"),
        ({0: [0, np.nan]}, "landmark 1 is not known"),
        ({0: [1, 1]}, "same place"),
        ([[0, 1, 2, 4]] * 11 + [[0, 2, 1, 4]], "another order on outline '11'"),
        (True, "came with none"),
    ],
)
def test_bad_landmarks_are_refused(landmarks, cause):
    with pytest.raises(InputError, match=cause):
        correspond(varied(L), landmarks=landmarks)
