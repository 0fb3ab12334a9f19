"""Between marks and their positions, which are fractions of the way along a curve as it was given."""

import numpy as np
from numpy.typing import NDArray

from .._support.arguments import thread_count
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from ..specimens.survey import packed

Mask = NDArray[np.bool_]


def marks_at(curves: Outlines, ends: str, positions: Floats, threads: int | None = None) -> Floats:
    """Return the (specimens, n, 2) points at (specimens, n) positions, for a set of one part."""
    return packed(curves, ends).points_at(positions, thread_count(threads)).reshape(*positions.shape, 2)


def observed_marks(
    outlines: Outlines, parts: Parts, positions: Floats | None, threads: int | None = None
) -> Floats:
    """Return the (specimens, marks, 2) marks of all parts, with NaN for those that are missing.

    Marks on curves lie at (specimens, marks) positions or, with none, on the vertices.
    """
    marks = np.full((len(outlines), parts.mark_count, 2), np.nan)
    for part in parts.each:
        if positions is None or not part.is_curve:
            marks[:, part.marks] = outlines.loose_points(part.name, part.size)
        else:
            rows = outlines.having(part.name)
            own = np.ascontiguousarray(positions[rows, part.marks])
            marks[rows, part.marks] = marks_at(outlines.part(part.name), part.ends, own, threads)
    # Where a landmark is missing, a curve that ends on it still shows where it is.
    for repeat, original in parts.repeats.items():
        np.copyto(marks[:, original], marks[:, repeat], where=np.isnan(marks[:, original]))
    return marks


def runs_backwards(positions: Floats, ends: str) -> Mask:
    """Return (specimens,): where the (specimens, n) positions of one curve's marks fall."""
    if ends != "closed":
        return positions[:, -1] < positions[:, 0]
    return (np.diff(positions, append=positions[:, :1]) % 1).sum(1) > 1.5


def unwound(positions: Floats, ends: str, backwards: Mask) -> Floats:
    """Return (specimens, P + 1) rising positions, measured the way the marks run and not reduced modulo 1."""
    rising = np.where(backwards[:, None], 1 - positions, positions)
    if ends != "closed":
        return rising
    first = (rising[:, :1] + 0.5) % 1 - 0.5
    return np.hstack([first + (rising - rising[:, :1]) % 1, first + 1])


def wound(rising: Floats, ends: str, backwards: Mask) -> Floats:
    """Return the positions on the curves as given: the inverse of `unwound`."""
    positions = np.where(backwards[:, None], 1 - rising, rising)
    return positions[:, :-1] % 1 if ends == "closed" else positions.clip(0, 1)


def mirrored_where(mask: Mask, marks: Floats) -> Floats:
    """Return (specimens, marks, 2) marks with x negated on some specimens."""
    return np.where(mask[:, None, None], marks * [-1, 1], marks) if mask.any() else marks
