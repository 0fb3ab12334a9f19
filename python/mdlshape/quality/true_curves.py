"""The curves as they were traced, and the radius that distances from them are shares of."""

import numpy as np

from .. import _core
from .._support.rows import Rows
from ..correspondence.configurations import Configurations
from ..specimens.packing import Floats
from ..specimens.parts import Part
from ..specimens.survey import packed

_POINTS_FOR_RADIUS = 64


def true_curves(result: Configurations, part: Part, rows: Rows, count: int | None = None) -> Floats:
    """Return (rows, count, 2) points along the marked stretch of a curve, on specimens that have it.

    By default they lie far closer than the marks.
    """
    count = count or max(256 // len(result.parts.curves), 4 * part.size)
    curves = packed(result.outlines[rows].part(part.name), part.ends)
    positions = np.ascontiguousarray(result.positions[rows, part.marks])
    return _core.geometry.marked_stretches(curves, positions, count).reshape(-1, count, 2)


def radius_shares(result: Configurations) -> Floats:
    """Return (specimens, parts): the radius of each part, over that of its whole specimen.

    A radius is the root mean square distance from the centre. In the whole, parts count by their marks.
    """
    if len(result.parts) == 1:
        return np.ones((len(result.outlines), 1))
    squares, centre, whole = [], result.marks.mean(1), 0.0
    for part in result.parts.each:
        own, square = result.marks[:, part.marks].mean(1), result.marks[:, part.marks].var(1).sum(1)
        if part.is_curve and len(rows := result.outlines.having(part.name)):
            square[rows] = true_curves(result, part, rows, _POINTS_FOR_RADIUS).var(1).sum(1)
        squares.append(square)
        whole += part.size / result.parts.mark_count * (square + ((own - centre) ** 2).sum(1))
    return np.sqrt(np.divide(squares, whole)).T
