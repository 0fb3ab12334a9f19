"""The features by which shapes are classified: aligned marks, distances between them, and bending."""

from collections.abc import Iterator

import numpy as np

from ..._support.rows import Rows
from ...correspondence.configurations import Configurations
from ...correspondence.procrustes import as_complex
from ...specimens.packing import Floats

_SPREAD_MARKS = 16
_LEAST_DISTANCE = 1e-3  # in shapes of unit size; the logarithm of less would be mostly noise


def feature_weights(specimens: Configurations, rows: Rows) -> list[float]:
    """Return the factor that gives each kind of feature its share of the spread among some specimens."""
    spreads = [(share, np.sqrt(block[rows].var(0).sum())) for share, block in _blocks(specimens)]
    return [share / spread if spread > 1e-9 else 0.0 for share, spread in spreads]


def features_of(specimens: Configurations, weights: list[float]) -> Floats:
    """Return (specimens, features)."""
    return np.hstack([weight * block for weight, (_, block) in zip(weights, _blocks(specimens), strict=True)])


def _blocks(specimens: Configurations) -> Iterator[tuple[float, Floats]]:
    """Yield each kind of feature with its share. Landmarks alone have only their coordinates.

    The others do not depend on the pose, so they hold where unlike shapes were aligned badly. The shares are
    round numbers that served on the sets of the benchmark.
    """
    from scipy.ndimage import gaussian_filter1d

    shapes = specimens.aligned
    yield 1, shapes.reshape(len(shapes), -1)
    if not (steps := [np.diff(as_complex(line)) for line in specimens.parts.lines(shapes)]):
        return
    yield 0.5, np.abs(np.hstack(steps))  # how far the marks slid
    turns = (abs(np.angle(each[:, 1:] * each[:, :-1].conj())) for each in steps)
    yield 0.5, np.hstack([gaussian_filter1d(each, 2, axis=1) for each in turns])
    some = as_complex(shapes[:, :: max(shapes.shape[1] // _SPREAD_MARKS, 1)])
    first, second = np.triu_indices(some.shape[1], 1)
    yield 1, np.log(abs(some[:, first] - some[:, second]) + _LEAST_DISTANCE)
