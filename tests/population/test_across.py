"""The part of shape that sliding cannot change."""

import numpy as np
from scipy.spatial.distance import pdist

from mdlshape import ShapeModel
from mdlshape.population.across import across, sliding_marks

ROWS = np.arange(20)


def marked(marks, ends):
    return ShapeModel.from_marks(marks, ends).correspondence_


def ovals(slide):
    """Return the same twenty ovals in random poses, with marks that have slid by so many radians."""
    random = np.random.default_rng(0)
    even = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    angles = even + slide * (random.normal(size=(20, 1)) + random.normal(size=(20, 1)) * np.sin(2 * even))
    radii = 1 + 0.3 * np.cos(2 * angles)
    for lobes in 3, 4, 5:
        radii += random.normal(0, 0.015, (20, 1)) * np.cos(lobes * angles)
    poses = random.uniform(1, 3, (20, 1)) * np.exp(1j * random.uniform(0, 7, (20, 1)))
    return marked(radii * np.exp(1j * angles) * poses + 5, "closed")


def change(first, second):
    a, b = (pdist(values.reshape(len(values), -1)) for values in (first, second))
    return np.linalg.norm(a - b) / np.linalg.norm(a)


def test_sliding_changes_neither_the_whole_nor_a_block():
    still, slid = ovals(0), ovals(0.03)
    assert change(still.aligned, slid.aligned) > 0.3
    for marks in None, np.arange(5, 35):
        assert change(across(still, ROWS, marks).values, across(slid, ROWS, marks).values) < 0.07


def test_landmarks_keep_both_coordinates():
    random = np.random.default_rng(1)
    result = marked(random.normal(size=(7, 2)) + random.normal(0, 0.05, (20, 7, 2)), "points")
    found = across(result, ROWS)
    shapes = [found.mean + found.displacements(values) for values in found.values]
    np.testing.assert_allclose(shapes, result.aligned, atol=1e-8)


def test_the_fixed_ends_of_a_curve_do_not_slide():
    x = np.linspace(0, 1, 9)
    result = marked(x + 1j * np.linspace(0.5, 1, 20)[:, None] * x * (1 - x), "fixed")
    assert np.flatnonzero(~sliding_marks(result)).tolist() == [0, 8]
    assert across(result, ROWS).values.shape == (20, 11)
