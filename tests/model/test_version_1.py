"""Every release must open a model of format version 1. Never write the fixture anew.

It holds `box_bumps(6)` with 16 marks, two modes, labels, and the bottom left corner as a landmark.
"""

from dataclasses import replace
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from mdlshape import load, synthetic

SCORES = [
    [-0.085625, 0.034209],
    [-0.240189, -0.101316],
    [0.191107, 0.025543],
    [0.115714, -0.010607],
    [0.197781, -0.041778],
    [-0.178788, 0.093949],
]
NEW_SCORES = [[0.2029, -0.0511], [0.1961, -0.152]]


@pytest.fixture(scope="module")
def kept():
    return load(Path(__file__).parents[1] / "fixtures" / "model_v1.npz")


def test_it_has_what_was_saved(kept):
    outlines = kept.correspondence_.outlines
    assert_allclose(kept.scores_, SCORES, atol=1e-6)
    assert (outlines.labels, outlines.closed, outlines.y_down) == (list("ababab"), True, False)
    assert (outlines.scales == 0.01).all() and (outlines.image_heights == 80).all()
    assert_allclose(kept.correspondence_.landmarks, outlines.landmarks, atol=1e-9)


def test_it_places_new_outlines(kept):
    new = synthetic.box_bumps(2, seed=1)
    corners = new.true_marks[:, [1]]
    projection = kept.project(replace(new.outlines, landmarks=corners))
    assert_allclose(projection.scores, NEW_SCORES, atol=5e-3)
    assert_allclose(projection.landmarks, corners, atol=1e-9)
