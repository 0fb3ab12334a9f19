import numpy as np
import pandas as pd
import pytest

from mdlshape import synthetic

pytest.importorskip("distributed")


@pytest.fixture(autouse=True)
def small_sample(monkeypatch):
    """Makes a set of a hundred outlines a large one."""
    monkeypatch.setattr("mdlshape.correspondence.sampling.JOINT_OUTLINES", 30)


@pytest.fixture(scope="session")
def arrays():
    """120 box-bumps, each turned and scaled at random."""
    poses = np.random.default_rng(0).normal(size=(120, 2)) @ [1, 1j]
    shapes = np.array(list(synthetic.box_bumps(120).outlines)) @ [1, 1j] * poses[:, None]
    return np.stack([shapes.real, shapes.imag], axis=2)


@pytest.fixture(scope="session")
def assert_same_model():
    """The tolerance that docs/large-sets.md states."""

    def check(spread, local):
        close = {"rtol": 0, "atol": 1e-8}
        np.testing.assert_array_equal(spread.partitions_.marks, local.correspondence_.marks)
        np.testing.assert_allclose(spread.mean_, local.mean_, **close)
        np.testing.assert_allclose(spread.explained_variance_, local.explained_variance_, **close)
        np.testing.assert_allclose(spread.partitions_.aligned, local.correspondence_.aligned, **close)
        np.testing.assert_allclose(spread.partitions_.scores[:, :10], local.scores_[:, :10], **close)
        np.testing.assert_allclose(spread.scores_[:, :10], local.scores_[:, :10], **close)
        ours, theirs = spread.correspondence_, local.correspondence_
        np.testing.assert_array_equal(ours.flags, theirs.flags)
        np.testing.assert_array_equal(ours.known, theirs.known)
        assert (ours.settings, ours.decisions) == (theirs.settings, theirs.decisions)
        for table in ours.table, spread.partitions_.table:
            pd.testing.assert_frame_equal(table, theirs.table, **close)

    return check
