"""The geometry of shapes in an image, as complex marks: their distances, boxes and the pixels they cover."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..correspondence.procrustes import Complexes, as_complex, as_xy
from ..specimens.packing import Floats
from ..specimens.parts import Parts

Box = tuple[complex, complex]
"""The corners of least and of greatest x and y."""

SAME_OBJECT = 0.2
"""In radii. A fit whose marks lie further from a tracing, on average, has found something else."""

_FINE_SIDE = 2048  # of the canvas on which a polygon is drawn, so that a large one takes a few milliseconds
_OVERLAP_SIDE = 128  # tells a share to about 1%
_MOST_SHARED = 0.4  # of its area, by an object that merely touches better ones


def from_line(marks: Complexes, line: Complexes, closed: bool) -> Floats:
    """Return the distance of each of (..., marks) points from a polyline."""
    steps, apart = np.diff(line, append=line[0 if closed else -1]), marks[..., None] - line
    along = ((apart * steps.conj()).real / (abs(steps) ** 2 + 1e-300)).clip(0, 1)
    return np.fmin.reduce(abs(apart - along * steps), -1)


def outline_distances(one: Complexes, other: Complexes, parts: Parts) -> Floats:
    """Return (marks,): the mean distance of each shape's mark from the other's curve or loose landmark."""
    distances: Floats = np.abs(one - other)
    for part in parts.curves:
        a, b = one[part.marks], other[part.marks]
        distances[part.marks] = (from_line(a, b, part.closed) + from_line(b, a, part.closed)) / 2
    return distances


def between_outlines(one: Complexes, other: Complexes, parts: Parts) -> float:
    """Return the mean of `outline_distances`."""
    return float(outline_distances(one, other, parts).mean())


def mean_square(steps: Complexes) -> float:
    """Return the mean squared length."""
    return np.vdot(steps, steps).real / len(steps)


def box_round(points: Complexes) -> Box:
    """Return the least box that holds some points."""
    return complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())


def in_unit_box(shapes: Complexes) -> Complexes:
    """Return (..., marks) shapes, each stretched to fill the box from 0 to 1 + i."""
    points = as_xy(shapes)
    points = points - points.min(-2, keepdims=True)
    return as_complex(points / points.max(-2, keepdims=True).clip(1e-9))


def into_box(shapes: Complexes, box: Box) -> Complexes:
    """Return shapes in the unit box, stretched into another."""
    size = box[1] - box[0]
    return box[0] + size.real * shapes.real + 1j * size.imag * shapes.imag


def covered(polygons: list[Floats], size: tuple[int, ...], finest: int = 16) -> tuple[Any, NDArray[np.uint8]]:
    """Return slices of an image, and how much of each pixel there, from 0 to 255, lies inside any polygon."""
    from PIL import Image, ImageDraw

    points, last = np.vstack(polygons), np.array(size[1::-1]) - 1
    corners = np.floor([points.min(0), points.max(0) + 1]).clip(0, last).astype(int)
    (left, top), (right, bottom) = corners
    # Pillow fills whole pixels, so the polygon is drawn too large and then reduced.
    fine = int(np.clip(_FINE_SIDE // (1 + max(right - left, bottom - top)), 1, finest))
    canvas = Image.new("L", (fine * (right - left + 1), fine * (bottom - top + 1)))
    for polygon in polygons:
        ImageDraw.Draw(canvas).polygon((fine * (polygon - corners[0] + 0.5)).ravel().tolist(), fill=255)
    return (slice(top, bottom + 1), slice(left, right + 1)), np.asarray(canvas.reduce(fine))


def apart(shapes: list[Complexes], parts: Parts, size: tuple[int, ...]) -> list[int]:
    """Return which shapes do not mostly lie on earlier ones. Unless all closed, they cover their hulls."""
    taken, kept, ways = np.zeros(size, bool), [], np.exp(-2j * np.pi * np.arange(16) / 16)
    for i, shape in enumerate(shapes):
        hull = shape[np.outer(ways, shape).real.argmax(1)]
        rings = [shape[part.marks] for part in parts.each] if {*parts.ends.values()} == {"closed"} else [hull]
        box, shares = covered(list(map(as_xy, rings)), size, 1)
        if taken[box][shares > 0].sum() < _MOST_SHARED * np.count_nonzero(shares):
            taken[box] |= shares > 0
            kept.append(i)
    return kept


def pairs_of(
    fits: Sequence[Complexes] | Complexes,
    traced: Sequence[Complexes] | Complexes,
    parts: Parts,
) -> list[tuple[int, int]]:
    """Return which fit is which traced object, closest first. None is in two pairs.

    Single closed outlines are a pair if they share over half of their union, and may differ in their number
    of points. Other shapes are if they lie within `SAME_OBJECT` of each other.
    """
    if not (len(fits) and len(traced)):
        return []
    middles, centres = (np.array([np.nanmean(shape) for shape in shapes]) for shapes in (fits, traced))
    radii, gaps = np.array([np.nanstd(shape) for shape in traced]), []
    for j, true in enumerate(traced):
        for i in np.flatnonzero(abs(middles - centres[j]) < radii[j]).tolist():
            if parts.is_one_curve and parts.each[0].closed:
                gap = 2 * (1 - overlap(fits[i], true))
            else:
                gap = np.nanmean(outline_distances(fits[i], true, parts)) / (SAME_OBJECT * radii[j])
            gaps.append((gap, i, j))
    pairs: list[tuple[int, int]] = []
    used_fits, used_traced = set(), set()
    for gap, i, j in sorted(gaps):
        if gap < 1 and i not in used_fits and j not in used_traced:
            pairs.append((i, j))
            used_fits.add(i)
            used_traced.add(j)
    return pairs


def overlap(one: Complexes, other: Complexes) -> float:
    """Return the area that two polygons share, over that of their union."""
    from PIL import Image, ImageDraw

    low, high = box_round(np.append(one, other))
    scale = (_OVERLAP_SIDE - 1) / (max((high - low).real, (high - low).imag) or 1)
    filled = []
    for polygon in one, other:
        canvas = Image.new("L", (_OVERLAP_SIDE, _OVERLAP_SIDE))
        ImageDraw.Draw(canvas).polygon(((polygon - low) * scale).view(float).tolist(), fill=1)
        filled.append(np.asarray(canvas))
    return float(np.sum(filled[0] & filled[1]) / np.sum(filled[0] | filled[1]).clip(1))
