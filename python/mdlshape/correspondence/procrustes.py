"""Generalised Procrustes analysis, by sums over the specimens, so that they may lie here or on a cluster.

Where marks slide, each shape is turned and scaled nearest to the mean, as the description length has it.
Loose landmarks alone are treated as in geomorph: at unit size, and projected onto the tangent space.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from .positions import Mask

Complexes = NDArray[np.complex128]

Sums = tuple[Complexes, int, complex]
"""Of the fits to a mean; of the specimens that are not flipped; and of their unit turns away from it."""

_TOLERANCE = 1e-10
_MOST_ROUNDS = 500  # each gains the ratio of the two largest eigenvalues, under 0.05 for shapes of one kind


def as_complex(marks: Floats) -> Complexes:
    """Return (..., 2) x, y as (...) complex numbers."""
    return np.ascontiguousarray(marks, dtype=float).view(complex)[..., 0]


def as_xy(points: Complexes) -> Floats:
    """Return (...) complex numbers as (..., 2) x, y."""
    return np.ascontiguousarray(points)[..., None].view(float)


def preshapes(marks: Floats) -> Complexes:
    """Return (specimens, marks, 2) marks as complex rows that are centred and of unit norm."""
    shapes = as_complex(marks)
    shapes = shapes - shapes.mean(1, keepdims=True)
    pairs = shapes.view(float)
    pairs /= np.sqrt(np.einsum("ij,ij->i", pairs, pairs))[:, None]
    return shapes


def alignment_sums(parts: Parts, mean: Complexes, shapes: Complexes, flipped: Mask, left_out: Mask) -> Sums:
    """Return the `Sums` of `preshapes` about a (points,) mean."""
    factors = shapes @ mean.conj() * ~left_out
    turns = factors / abs(factors).clip(1e-300)
    return (
        (factors if parts.curves else turns).conj() @ shapes,
        int((~flipped & ~left_out).sum()),
        turns[~flipped].sum(),
    )


def find_mean(start: Complexes, sums_about: Callable[[Complexes], Sums]) -> Floats:
    """Return the (points, 2) unit mean: in the specimens' usual pose, or lying flat if they have none."""
    mean = start
    for _ in range(_MOST_ROUNDS):
        total, count, turns = sums_about(mean)
        before, mean = mean, total / np.linalg.norm(total)
        if np.linalg.norm(mean - before) < _TOLERANCE:
            break
    posed = abs(turns) > 0.3 * count
    return as_xy(mean * np.exp(1j * (np.angle(turns) if posed else -np.angle(mean @ mean) / 2)))


def aligned_to(mean: Floats, marks: Floats, parts: Parts) -> tuple[Floats, Floats]:
    """Return (specimens, marks, 2) marks aligned to a (marks, 2) mean, and their (specimens,) centroid sizes.

    A mark that repeats another has no say, and comes out where that one does.
    """
    mean, points = parts.once(mean), parts.once(marks)
    fits, sizes = _core.geometry.fit_marks(points.reshape(len(points), -1), mean)
    if not parts.curves:
        cosines = np.linalg.norm(fits, axis=1, keepdims=True).clip(1e-300)
        fits = fits / cosines + (1 - cosines) * mean.ravel()
    return parts.repeated(fits.reshape(points.shape)), sizes
