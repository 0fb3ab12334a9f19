"""Every release must open a model of format version 1. Never write the fixtures anew.

model_v1.npz holds `box_bumps(6)` with 16 marks, two modes, labels, and the bottom left corner as a landmark.
The folder version_1 has synthetic models of other kinds, compressed, and what 0.1 gave for them. "posed" is
of nearly symmetric grains with random starts, which only their common pose tells from their half-turns.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mdlshape import InputError, Notice, ShapeModel, load, synthetic
from mdlshape._support.archive import read_archive
from mdlshape.population import linear_model

FIXTURES = Path(__file__).parents[1] / "fixtures"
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
    return load(FIXTURES / "model_v1.npz")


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


def test_the_sample_of_a_larger_set_opens_but_is_not_tested():
    with read_archive(FIXTURES / "version_1" / "dask.npz") as archive:
        owner = next(
            own
            for own in (archive.contents, *archive.contents.values())
            if isinstance(own, dict) and "whole_count" in own
        )
        owner["whole_count"] = 5000
    with pytest.warns(Notice, match="sample of its 5,000"):
        model = ShapeModel.from_archive(archive)
    assert_array_equal(model.scores_, load(FIXTURES / "version_1" / "dask.npz").scores_)
    with pytest.raises(InputError, match="sample"):
        linear_model(model, "label")


@pytest.mark.parametrize("kind", ["free", "reflect", "posed", "dask", "published", "given"])
def test_every_kind_opens_whole_and_saves_again(kind, tmp_path):
    with np.load(FIXTURES / "version_1" / "expected.npz") as file:
        old = {name.split("/")[1]: file[name] for name in file if name.startswith(kind)}
    load(FIXTURES / "version_1" / f"{kind}.npz").save(tmp_path / "again.npz")
    for model in map(load, (FIXTURES / "version_1" / f"{kind}.npz", tmp_path / "again.npz")):
        result, new = model.correspondence_, model.project(old["new"])
        assert_allclose(model.scores_, old["scores"], atol=1e-9)
        assert_allclose(result.marks, old["marks"], atol=1e-12)
        assert_array_equal(result.flags, old["flags"])
        assert_array_equal(result.history.costs, old["costs"])
        assert result.outlines.labels == ["ab"[int(name[1:]) % 2] for name in result.outlines.names]
        # The published cost has many minima, and its search no longer starts from the specimens' own knots.
        reach, miss = (0.03, 0.011) if kind == "published" else (0.02, 0.005)
        assert_allclose(new.marks, old["new_marks"], atol=reach * np.ptp(old["new"]))
        assert_allclose(new.scores, old["new_scores"], atol=miss)
    assert result.resume(1).marks.shape == result.marks.shape
