"""Specimens that are in a set more than once, as when a file of them all lies beside files of some."""

import numpy as np

from .._support.rows import Rows
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats

_DECIMALS = 6  # of a pixel: finer than any tracing, and coarser than the rounding of a scale


def first_copies(outlines: Outlines) -> Rows:
    """Return (specimens,): the row of the first specimen that has just the same points, in pixels."""
    firsts, edges = np.arange(len(outlines)), outlines.offsets[:: len(outlines.parts)]
    if len(outlines) < 2:
        return firsts
    points = _in_pixels(outlines, np.diff(edges))
    # Only those whose coordinates, taken as whole numbers, have equal sums are compared.
    bits = np.ascontiguousarray(points, np.float64).view(np.int64).ravel()
    sums = np.add.reduceat(bits, 2 * edges[:-1])
    _, kinds, counts = np.unique(sums, return_inverse=True, return_counts=True)
    seen: dict[bytes, int] = {}
    for row in np.flatnonzero(counts[kinds] > 1).tolist():
        firsts[row] = seen.setdefault(points[edges[row] : edges[row + 1]].tobytes(), row)
    return firsts


def _in_pixels(outlines: Outlines, counts: Rows) -> Floats:
    """Return the points without their scales, since a copy may have been given another."""
    spacings = outlines.frames.spacings
    if (spacings == 1).all():
        return outlines.points
    return (outlines.points / np.repeat(spacings, counts, axis=0)).round(_DECIMALS)
