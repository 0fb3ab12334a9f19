import warnings

import numpy as np
import pytest

from mdlshape import Notice


@pytest.fixture(autouse=True)
def no_unexpected_notice():
    with warnings.catch_warnings():
        warnings.simplefilter("error", Notice)
        yield


@pytest.fixture
def ells():
    """Three slightly varied copies of an L, with two decimals: (3, 6, 2)."""
    ell = np.array([(0, 0), (4, 0), (4, 1), (1, 1), (1, 3), (0, 3)]) * 400.0 - 100
    return (ell + np.random.default_rng(0).normal(0, 9, (3, 6, 2))).round(2)


@pytest.fixture
def blobs():
    """Ten smooth closed curves: (10, 40, 2)."""
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    radii = 30 + np.random.default_rng(0).normal(0, 2, (10, 3)) @ np.cos(np.outer([2, 3, 4], angles))
    return (50 + radii[..., None] * np.column_stack([np.cos(angles), np.sin(angles)])).round(2)


@pytest.fixture
def disc():
    """A function that returns a mask of 120 rows and 200 columns with one ellipse."""
    rows, columns = np.mgrid[:120, :200]

    def disc(x=90.3, y=55.6, width=30, height=None):
        return np.hypot((columns - x) / width, (rows - y) / (height or width)) < 1

    return disc


@pytest.fixture
def write(tmp_path):
    """A function that writes text or bytes to a file, and returns its path."""

    def write(name, contents, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode(encoding))
        return path

    return write
