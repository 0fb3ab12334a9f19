"""The plain measures of each curve as it was given: area, perimeter, length, width, circularity, solidity."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .._support.rows import Rows
from .outlines import Outlines
from .packing import Floats

Points = NDArray[np.complex128]

MEASURES = ("area", "perimeter", "length", "width", "circularity", "solidity")

_OF_OPEN_CURVES = ("perimeter", "length", "width")
_VERTICES_AT_ONCE = 2**15  # which stay in the cache


def measure_columns(
    outlines: Outlines, ends: Mapping[str, str], scaled: NDArray[np.bool_]
) -> dict[str, Floats]:
    """Return (specimens,) columns: `area` and so on for one curve, and `heart_area` and so on for several.

    A measure is NaN where the part is missing, and where it has a unit but the specimen is not `scaled`. One
    whose title a user's column has already is called `measured_length`, for example.
    """
    curves, columns = [name for name, kind in ends.items() if kind != "points"], {}
    for name in curves:
        curve, closed = outlines.part(name), ends[name] == "closed"
        table = np.full((len(MEASURES), len(outlines)), np.nan)
        table[:, outlines.having(name)] = _in_batches(curve, closed)
        table[:4, ~scaled] = np.nan
        for measure, values in zip(MEASURES, table, strict=True):
            title = f"{name}_{measure}" if len(curves) > 1 else measure
            if closed or measure in _OF_OPEN_CURVES:
                columns[free_title(title, outlines)] = values
    return columns


def free_title(title: str, outlines: Outlines) -> str:
    """Return a measure's title, changed if need be so that it is not that of a user's column."""
    while title in outlines.facts:
        title = f"measured_{title}"
    return title


def _in_batches(curves: Outlines, closed: bool) -> Floats:
    points, offsets = np.ascontiguousarray(curves.points, float).view(complex)[:, 0], curves.offsets
    edges = np.unique(
        np.append(offsets.searchsorted(np.arange(0, offsets[-1], _VERTICES_AT_ONCE)), len(curves))
    )
    batches = (offsets[a : b + 1] for a, b in pairwise(edges))
    return np.hstack(
        [np.empty((len(MEASURES), 0)), *(_measures(points[o[0] : o[-1]], o - o[0], closed) for o in batches)]
    )


def _measures(points: Points, offsets: Rows, closed: bool) -> Floats:
    """Return (measures, curves). Width is the least between parallel lines, and length is along them."""
    starts, owners = offsets[:-1], np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    points = points - points[starts][owners]  # so that each ends on an edge to the origin, as does the next
    following = np.append(points[1:], 0)
    steps = abs(following - points)
    if not closed:
        steps[offsets[1:] - 1] = 0
    perimeter = np.add.reduceat(steps, starts)
    area = abs(np.add.reduceat((points.conj() * following).imag, starts)) / 2

    tails, heads, holders = _hull_edges(points, owners, starts)
    angles = np.angle(heads - tails)
    order = np.argsort(keys := 8 * holders + angles)
    tails, heads, holders, angles = tails[order], heads[order], holders[order], angles[order]
    firsts = holders.searchsorted(np.arange(len(starts) + 1))
    opposite = keys[order].searchsorted(8 * holders + angles - np.copysign(np.pi, angles))
    opposite = np.where(opposite < firsts[holders + 1], opposite, firsts[holders])
    turns = (heads - tails).conj() / abs(heads - tails).clip(1e-300)
    widths = abs(((tails[opposite] - tails) * turns).imag)
    narrowest = _greatest(-widths, holders, len(starts))
    along = (tails * turns[narrowest][holders]).real
    length = np.maximum.reduceat(along, firsts[:-1]) - np.minimum.reduceat(along, firsts[:-1])
    hull = np.add.reduceat((tails.conj() * heads).imag, firsts[:-1]) / 2
    ratios = 4 * np.pi * area / (perimeter**2).clip(1e-300), area / hull.clip(1e-300)
    return np.array([area, perimeter, length, widths[narrowest], *np.clip(ratios, 0, 1)])


def _hull_edges(points: Points, owners: Rows, starts: Rows) -> tuple[Points, Points, Rows]:
    """Return the tail, head and curve of every edge of the convex hulls: quickhull, on all curves at once."""
    one = points[_greatest(np.abs(points), owners, len(starts))]
    other = points[_greatest(np.abs(points - one[owners]), owners, len(starts))]
    tails, heads, holders = np.r_[one, other], np.r_[other, one], np.tile(np.arange(len(starts)), 2)
    is_on_the_left = ((points - one[owners]) * (other - one).conj()[owners]).imag > 0
    edges = np.where(is_on_the_left, owners + len(starts), owners)
    least = 1e-13 * abs(other - one) ** 2  # what rounding could lift off a straight edge
    while True:
        heights = -((points - tails[edges]) * (heads - tails).conj()[edges]).imag
        if not len(outside := np.flatnonzero(heights > least[holders][edges])):
            return tails, heads, holders
        points, edges = points[outside], edges[outside]
        highest = _greatest(heights[outside], edges, len(tails))
        split = np.flatnonzero(highest >= 0)
        apexes, added = points[highest], np.cumsum(highest >= 0) - 1 + len(tails)
        beyond = ((points - apexes[edges]) * (heads - apexes).conj()[edges]).imag < 0
        tails, heads = np.r_[tails, apexes[split]], np.r_[heads, heads[split]]
        heads[split], holders = apexes[split], np.r_[holders, holders[split]]
        edges = np.where(beyond, added[edges], edges)


def _greatest(values: Floats, groups: Rows, count: int) -> Rows:
    """Return the place of the greatest value in each of `count` groups, or -1 where it is empty."""
    tops, places = np.full(count, -np.inf), np.full(count, -1)
    np.maximum.at(tops, groups, values)
    best = np.flatnonzero(values == tops[groups])
    places[groups[best]] = best
    return places
