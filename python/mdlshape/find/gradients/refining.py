"""Learning the last step of a fit, which `cpp/find/refiner.h` describes. It needs many tracings to pay."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core import find as core
from ..._support.rows import Rows, spread_rows
from ...correspondence.procrustes import Complexes, as_xy
from ...specimens.packing import Floats
from ..shape_prior import ShapePrior
from ..training_set import TrainingOptions, TrainingSet

FEWEST_TRACINGS, MOST_MARKS = 40, 100
"""With fewer tracings a gain cannot be told from chance, and with more marks it would double a fit's time."""

_CELLS = np.array([3, 1.25, 0.5])  # of the cascade's finest. A fourth gains under 1%
_MOST_OBJECTS = 3000
_MODES = 24  # of the shape, which hold all that one mark says of another
_SHAPE_WEIGHT = 5  # of a departure from the mean shape, in radii, beside histograms of unit length
_RIDGE = 7e-3  # of the features' whole variance. A third or thrice of it changes the error by under 1%
_LARGEST_MISS = 3  # times a mark's median: a gross miss is beyond what these patches see
_JITTER = 0.07  # of the patches' angle and the logarithm of their size


class Refinement(NamedTuple):
    """The arrays of the core's refiner."""

    cells: Floats
    filters: NDArray[np.float32]
    of_shape: NDArray[np.float32]
    angles: Floats

    def times(self, gain: float) -> "Refinement":
        """Return one whose corrections are larger by a factor."""
        return self._replace(
            filters=np.float32(gain) * self.filters, of_shape=np.float32(gain) * self.of_shape
        )


def learn_refinements(
    traced: TrainingSet,
    prior: ShapePrior,
    finest: float,
    misses: Complexes,
    folds: Rows,
    options: TrainingOptions,
) -> list[Refinement]:
    """Return one without each fold, and then one from all.

    They learn to undo (fits, marks) `misses`, in the mean shape's frame: those that held-out fits made.
    """
    from scipy.linalg import block_diag, solve

    random, cells, count = np.random.default_rng(options.seed), finest * _CELLS, len(prior.mean)
    misses = misses * np.minimum(1, _LARGEST_MISS * np.median(abs(misses), 0) / (abs(misses) + 1e-12))
    rows = spread_rows(len(folds), _MOST_OBJECTS)
    rows = np.repeat(rows, max(2, options.copies // len(rows)))
    true = traced.shapes[rows]
    drawn = random.choice(misses, len(rows)) * random.choice([-1, 1], (len(rows), 1))
    shapes = true + drawn * prior.step_of(true)[:, None]
    steps = prior.step_of(shapes)
    turned = steps * np.exp(random.normal(0, _JITTER, (len(rows), 2)) @ (1, 1j))
    patches = np.stack(
        [
            core.describe_marks(traced.view_of(row).pyramid, shape, step, cells)
            for row, shape, step in zip(rows.tolist(), shapes, turned, strict=True)
        ],
        axis=1,
    )
    modes = prior.modes[:, :_MODES]
    # The shape's terms are its first modes, and then its angle.
    basis = _SHAPE_WEIGHT * block_diag(modes / np.linalg.norm(modes, axis=0).clip(1e-12) / np.sqrt(count), 1)
    usual = np.angle(np.sum(steps / abs(steps)))
    angles = np.angle(steps * np.exp(-1j * usual))
    offsets = ((shapes - shapes.mean(1, keepdims=True)) / steps[:, None] - prior.mean).view(float)
    departures, limits = np.column_stack([offsets, angles]) @ basis, np.array([usual, abs(angles).max()])
    targets = as_xy((true - shapes) / steps[:, None])

    models, size = folds.max() + 2, patches.shape[2]
    weights = np.zeros((models, count, 2, size + basis.shape[1] + 1), np.float32)
    for mark in range(count):
        seen = traced.observed[rows, mark]
        features = np.hstack([patches[mark], departures], dtype=np.float32)
        mean = features.mean(0)
        features -= mean
        terms = np.hstack([features, targets[:, mark]], dtype=np.float32)
        sums = [own.T @ own for own in (terms[seen & (folds[rows] == fold)] for fold in range(models))]
        whole: Any = sum(sums)
        ridge = np.eye(len(mean), dtype=np.float32) * (_RIDGE * np.trace(whole[:-2, :-2]) + np.float32(1e-6))
        for model, own in enumerate(sums):
            rest = whole - own
            slopes = solve(rest[:-2, :-2] + ridge, rest[:-2, -2:], assume_a="pos", check_finite=False).T
            weights[model, mark] = np.column_stack([slopes, -slopes @ mean])
        options.progress((mark + 1) / count)
    return [
        Refinement(
            cells,
            own[:, :size],
            np.hstack([own[:, size:-1] @ basis.T, own[:, -1:]], dtype=np.float32),
            limits,
        )
        for own in weights.reshape(models, 2 * count, -1)
    ]
