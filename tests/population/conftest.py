import numpy as np
import pytest

from mdlshape import Outlines, correspond

ANGLES = np.linspace(0, 2 * np.pi, 8, endpoint=False)
KITE = np.column_stack(
    [np.cos(ANGLES) * (1 + 0.3 * np.cos(ANGLES)), np.sin(ANGLES) * (0.6 + 0.2 * np.cos(ANGLES))]
)


@pytest.fixture(scope="session")
def kites():
    """Return a maker of synthetic landmarks, symmetric about the x axis but for the changes and the noise."""

    def make(changes, sizes=1, noise=0.01, seed=0, names=None, reflect=False, **columns):
        from pandas import DataFrame

        changes = np.asarray(changes, float)
        if changes.ndim == 1:
            changes = np.multiply.outer(changes, KITE * [1, -1])
        shapes = KITE + changes + np.random.default_rng(seed).normal(0, noise, changes.shape)
        names = names or [f"k{i}" for i in range(len(shapes))]
        table = DataFrame(columns) if columns else None
        outlines = Outlines.from_arrays(
            shapes * np.reshape(sizes, (len(shapes) if np.ndim(sizes) else 1, 1, -1)), names, table=table
        )
        return correspond(outlines, "points", reflect=reflect, keep_outliers=True)

    return make
