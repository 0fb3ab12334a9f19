"""The Procrustes mean and the modes of partitioned marks, from sums whose size is not the set's.

Each task gives a `Projection`. They are copied before they are aligned, so that the workers keep no fits.
"""

from dataclasses import replace

import numpy as np
from dask.delayed import Delayed, delayed

from ..correspondence.result import upright
from ..model import Projection
from ..model.modes import Modes
from ..specimens.packing import Floats
from .tasks import each, summed


def find_procrustes_mean(parts: list[Delayed]) -> Floats:
    """Return what `Correspondence.procrustes_mean` would be for all the parts."""
    (products,) = summed(each(_complex_products, parts))
    mean = np.linalg.eigh(products)[1][:, -1]
    # In one process the search starts from the first outline, which decides the half turn of a flat mean.
    mean *= np.exp(1j * delayed(_first_angle)(parts[0], mean).compute())
    return upright(mean, *summed(each(_directions, parts, mean)))


def find_modes(parts: list[Delayed], procrustes_mean: Floats, n_modes: float | None) -> Modes:
    """Return the modes of all the parts' marks, aligned to the (marks, 2) mean."""
    count, total, products = summed(each(_moments, parts, procrustes_mean))
    mean = procrustes_mean + total.reshape(-1, 2) / count
    return Modes.of_scatter(count, mean, products - np.outer(total, total) / count, n_modes)


def _complex_products(part: Projection) -> tuple[np.ndarray]:
    # These do not depend on the shapes' turns, so fits to any mean will do.
    shapes = replace(part).aligned @ [1, 1j]
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True)
    return (shapes.T @ shapes.conj(),)


def _first_angle(part: Projection, mean: np.ndarray) -> float:
    return np.angle(part.marks[0] @ [-1 if part.flipped[0] else 1, 1j] @ mean.conj())


def _directions(part: Projection, mean: np.ndarray) -> tuple[int, complex]:
    factors = part.marks[~part.flipped] @ [1, 1j] @ mean.conj()
    return len(factors), np.exp(1j * np.angle(factors)).sum()


def _moments(part: Projection, mean: Floats) -> tuple[int, Floats, Floats]:
    # Taken about a point near the mean, the squares lose no digits when the rest is subtracted.
    deviations = (replace(part, procrustes_mean=mean).aligned - mean).reshape(len(part.marks), -1)
    return len(deviations), deviations.sum(0), deviations.T @ deviations
