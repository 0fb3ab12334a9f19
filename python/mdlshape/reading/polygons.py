"""The geometry that readers need: areas, splines, holes, and which polygon holds a point."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..specimens.packing import Floats

_MIX = np.array([1, 1_000_003])


def area(points: Floats) -> float:
    """Return the area that (n, 2) points enclose."""
    x, y = (points - points[:1]).T
    return abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def length(points: Floats) -> float:
    """Return the length of the line through (n, 2) points."""
    return np.hypot(*np.diff(points, axis=0).T).sum()


def evenly_spaced(points: Floats, count: int) -> np.ndarray:
    """Return `count` complex points at equal steps along a line, from its first point to its last."""
    line = points @ [1, 1j]
    along = np.append(0, abs(np.diff(line)).cumsum())
    return np.interp(np.linspace(0, along[-1], count), along, line)


def ellipse(centre: Floats, radii: Floats) -> Floats:
    """Return points round an upright ellipse, close enough that the chords stray by 0.03% of a radius."""
    angles = np.linspace(0, 2 * np.pi, 128, endpoint=False)
    return centre + radii * np.column_stack([np.cos(angles), np.sin(angles)])


def spline(nodes: Floats, closed: bool, power: float, chords: int) -> Floats:
    """Return a cubic spline through (n, 2) nodes, whose parameter grows by a power of each step."""
    from scipy.interpolate import CubicSpline

    nodes = np.vstack([nodes, nodes[:1]]) if closed else nodes
    knots = np.append(0, (np.hypot(*np.diff(nodes, axis=0).T) ** power).clip(1e-3).cumsum())
    steps = np.linspace(0, knots[-1], chords * (len(nodes) - 1) + 1)
    return CubicSpline(knots, nodes, bc_type="periodic" if closed else "natural")(
        steps[:-1] if closed else steps
    )


def unslit(ring: Floats) -> list[Floats]:
    """Return the loops of a ring that reaches its holes or other pieces along a slit, there and back."""
    # A slit repeats two points, and equal points have equal sums of their bits.
    sums = ring.view(np.int64).dot(_MIX)
    sums.sort()
    if np.count_nonzero(sums[1:] == sums[:-1]) < 2:
        return [ring]
    points = list(map(tuple, ring.tolist()))
    sides = {side for side in pairwise([*points, points[0]]) if side[0] != side[1]}
    if not any((end, start) in sides for start, end in sides):
        return [ring]
    loops, path = [], dict[tuple[float, ...], None]()
    for point in (*points, points[0]):
        loop = [point]
        while point in path:
            loop.append(path.popitem()[0])
        path[point] = None
        loops += [np.array(loop[:0:-1])] if len(loop) > 3 else []
    loops = [loop for loop in loops if area(loop) > 0]
    return loops if len(loops) > 1 else [ring]


def enclosing(
    polygons: Sequence[Floats], shapes: Sequence[Floats], but_itself: bool = False
) -> list[int | None]:
    """Return for each shape the smallest of the polygons that holds its centre, if any does.

    With `but_itself`, the shapes stand for the polygons, from the largest, and only an earlier one can hold.
    """
    centres = np.array([shape.mean(0) for shape in shapes]).reshape(-1, 2)
    order = np.argsort(centres[:, 0])
    xs, ys = centres[order].T.copy()
    owners: list[int | None] = [None] * len(shapes)
    for index in np.argsort([-area(polygon) for polygon in polygons]).tolist():
        polygon = polygons[index]
        (left, top), (right, bottom) = polygon.min(0), polygon.max(0)
        first, last = np.searchsorted(xs, (left, right))
        for shape in order[first:last][(top <= ys[first:last]) & (ys[first:last] <= bottom)].tolist():
            if not (but_itself and shape <= index) and _winds_round(polygon, centres[shape]):
                owners[shape] = index
    return owners


def _winds_round(polygon: Floats, point: Floats) -> bool:
    rays = (polygon - point) @ [1, 1j]
    return abs(np.angle(rays * np.roll(rays, 1).conj()).sum()) > np.pi
