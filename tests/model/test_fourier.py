"""Elliptic Fourier coefficients."""

import numpy as np
import pytest
from pyefd import elliptic_fourier_descriptors

from mdlshape import InputError, ShapeModel, correspond, fourier_coefficients

ANGLES = np.linspace(0, 2 * np.pi, 70, endpoint=False)


def blobs(count):
    sizes = np.random.default_rng(0).normal(1, 0.1, (3, count, 1))
    radii = 1 + 0.3 * sizes[0] * np.cos(2 * ANGLES) + 0.2 * sizes[1] * np.sin(3 * ANGLES + 1)
    return (radii + 0.1 * sizes[2] * np.cos(5 * ANGLES)) * np.exp(1j * ANGLES)


def test_they_are_those_of_pyefd_on_the_aligned_polygon():
    model = ShapeModel.from_marks(blobs(6), "closed")
    table = fourier_coefficients(model, 12)
    assert table.columns[:5].tolist() == ["A1", "B1", "C1", "D1", "A2"]
    for ours, shape in zip(table.to_numpy(), model.correspondence_.aligned, strict=True):
        theirs = elliptic_fourier_descriptors(np.vstack([shape, shape[:1]]), 12)
        np.testing.assert_allclose(
            ours, theirs.ravel() / np.linalg.norm(theirs[0].reshape(2, 2), 2), atol=1e-9
        )


def test_start_direction_pose_and_side_make_no_difference():
    shapes = blobs(12)
    model = ShapeModel(reflect=True).fit(list(shapes))
    z = shapes[0]
    ways = [z, np.roll(z, 23), z[::-1], 7j * z + 100, z.conj(), np.r_[z[:9], z[8:], z[:1]]]
    table = fourier_coefficients(model.project(ways)).to_numpy()
    assert abs(table - table[0]).max() < 0.01
    assert abs(table[0] - fourier_coefficients(model).iloc[0]).max() < 0.01


@pytest.mark.filterwarnings("ignore::mdlshape.Notice")
def test_each_closed_part_has_columns_and_a_missing_one_has_none_of_its_own():
    specimens = [{"body": z, "eye": z / 9, "fin": z[:20] + 3} for z in blobs(8)]
    specimens[2]["eye"] = None
    result = correspond(specimens, {"body": "closed", "eye": "closed", "fin": "fixed"})
    table = fourier_coefficients(result, 1)
    assert table.columns[::4].tolist() == ["body_A1", "eye_A1"]
    assert np.argwhere(table.isna()).tolist() == [[2, column] for column in range(4, 8)]


def test_landmarks_are_refused():
    with pytest.raises(InputError, match="closed curves"):
        fourier_coefficients(correspond(blobs(5)[:, ::10], "points"))
