"""`cut_outlines`: the stretches of a curve between landmarks, as open curves."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..errors import InputError, collected_notices, listed, notify
from ..specimens.ends import choose_ends
from ..specimens.outlines import Outlines, OutlinesLike, as_outlines
from ..specimens.packing import Floats
from ..specimens.parts import UNNAMED, EndsLike, check_part_names
from ..specimens.point_names import find_landmark
from .automatic import correspond
from .landmarks import FARTHEST, Landmarks, locate_points, tabulated_points
from .positions import marks_at
from .predictions import on_predictions

_LEAST_APART = 1e-9  # as a share of the curve's length. Nearer points are one


def cut_outlines(
    outlines: OutlinesLike,
    at: Iterable[str | int],
    *,
    curve: str | None = None,
    landmarks: Landmarks = None,
    ends: EndsLike = None,
    reflect: bool = False,
    threads: int | None = None,
) -> Outlines:
    """Return the stretches of a curve that lead from one landmark to the next, and nothing else of it.

    So `at=["left notch", "tip", "right notch"]` gives the two edges of a blade without its base. Landmarks
    that a specimen lacks are predicted from the other specimens, with a notice of the expected error.

    Args:
        outlines: As in `correspond`.
        at: The landmarks in order along the curve, by name or by number from 1. Name the first again at the
            end to go all the way round. Two alone do not say which way to go, so it is clockwise as figures
            show the curve. One alone opens a closed curve there.
        curve: The part to cut, if there are several curves.
        landmarks: As in `correspond`. By default, those that came with the specimens.
        ends: As in `correspond`.
        reflect: Whether some specimens are mirror images of the others, for predicting their landmarks.
        threads: By default all cores.

    Returns:
        The same specimens, with their table and frames. Each stretch is an open curve with fixed ends. If
        there are several, they are parts with names such as "left notch-tip".
    """
    outlines = as_outlines(outlines, ends)
    kinds = choose_ends(outlines, ends)
    outlines = outlines.with_parts({**kinds})
    name = _chosen_curve(kinds, curve)
    if lacking := np.setdiff1d(np.arange(len(outlines)), outlines.having(name)).tolist():
        raise InputError(f"{listed([outlines.names[row] for row in lacking])} has no part {name!r} to cut")
    curves, closed = outlines.part(name), kinds[name] == "closed"
    names, points = _all_landmarks(outlines, curves, landmarks)
    route = [find_landmark(one, names, "the cut") for one in ([at] if isinstance(at, str | int) else at)]
    route = _checked_route(route, closed)
    stops = list(dict.fromkeys(route))
    stop_names = [names[stop] for stop in stops]

    positions, decisions = _positions(curves, kinds[name], stop_names, points[:, stops], reflect, threads)
    cut_points = marks_at(curves, kinds[name], positions, threads)
    legs = list(pairwise(map(stops.index, route)))
    pieces = []
    for row, vertices in enumerate(curves):
        way = _way_round(curves, row, closed, positions[row], stop_names)
        along = _vertex_positions(vertices, closed)
        for first, last in legs:
            between = _vertices_between(along, closed, way, positions[row, first], positions[row, last])
            pieces.append(np.vstack([cut_points[row, first], vertices[between], cut_points[row, last]]))

    titles = [f"{stop_names[first]}-{stop_names[last]}" for first, last in legs]
    kept = " to ".join(repr(names[stop]) for stop in route)
    return replace(
        curves,
        points=np.concatenate(pieces),
        offsets=np.cumsum([0, *map(len, pieces)]),
        parts=dict.fromkeys(titles if len(titles) > 1 else [UNNAMED], "fixed"),
        closed=False,
        landmarks=None,
        landmark_names=(),
        point_names={},
        links=(),
        from_masks=(),
        decisions=[*outlines.decisions, *decisions, f"The outlines were cut, and kept from {kept}."],
    )


def _chosen_curve(kinds: dict[str, str], curve: str | None) -> str:
    curves = [name for name, kind in kinds.items() if kind != "points"]
    if not curves:
        raise InputError("the specimens have only landmarks, and no curve to cut")
    if curve is None and len(curves) > 1:
        raise InputError(f"say with curve= (--curve) which curve to cut: {listed(curves, 12)}")
    check_part_names([curve or curves[0]], curves, "curve")
    return curve or curves[0]


def _all_landmarks(outlines: Outlines, curves: Outlines, given: Landmarks) -> tuple[list[str], Floats]:
    """Return the names and the (specimens, landmarks, 2) points, with NaN where they are not known."""
    if not isinstance(given, bool | np.bool_ | None):
        points = tabulated_points(curves, given)
        return [f"landmark_{number + 1}" for number in range(points.shape[1])], points
    loose = [name for name, kind in outlines.parts.items() if kind == "points"]
    sets = [outlines.loose_points(name, outlines.point_count(name)) for name in loose]
    if outlines.landmarks is not None:
        sets.append(outlines.landmarks)
    if not sets:
        raise InputError("the outlines came with no landmarks to cut at; `mdlshape digitise` places some")
    return outlines.all_landmark_names(), np.concatenate(sets, axis=1)


def _checked_route(route: list[int], closed: bool) -> list[int]:
    if closed and len(route) == 1:
        return route * 2
    goes_round = closed and len(route) > 1 and route[0] == route[-1]
    stops = route[:-1] if goes_round else route
    if len(route) < 2:
        raise InputError("a closed curve is cut at one landmark or more, and an open one at two or more")
    if len(set(stops)) < len(stops):
        raise InputError("a cut may name a landmark twice only as its first and last, on a closed curve")
    return route


def _positions(
    curves: Outlines, ends: str, names: Sequence[str], points: Floats, reflect: bool, threads: int | None
) -> tuple[Floats, list[str]]:
    """Return the (specimens, landmarks) positions, and sentences on any that had to be predicted."""
    positions, distances = locate_points(curves, next(iter(curves.parts)), ends, points, threads)
    if (distances > FARTHEST).any():
        row, stop = np.argwhere(distances > FARTHEST)[0]
        raise InputError(f"landmark {names[stop]!r} of specimen {curves.names[row]!r} is not on the curve")
    is_known = np.isfinite(positions)
    if is_known.all():
        return positions, []
    if not is_known.any(0).all():
        raise InputError(f"no specimen has the landmark {names[is_known.any(0).argmin()]!r}")
    landmarked = replace(curves, landmarks=points, landmark_names=list(names), point_names={}, links=())
    with collected_notices():  # They are about a model of the whole curves, which is not what is wanted.
        result = correspond(landmarked, ends, threads=threads, landmarks=True, reflect=reflect)
    decisions = on_predictions(result)
    if partly := result.names_where(is_known.any(1) & ~is_known.all(1)):
        decisions.append(f"The landmarks that {listed(partly)} lacked were carried over by the marks.")
    for sentence in decisions:
        notify(sentence[0].lower() + sentence[1:-1])
    if doubtful := result.names_where((result.ambiguous | result.outliers) & ~is_known.all(1)):
        notify(
            f"these are unlike the rest or fit in two ways, so check where they were cut: {listed(doubtful)}"
        )
    return np.where(is_known, positions, result.positions[:, result.landmark_marks]), decisions


def _way_round(curves: Outlines, row: int, closed: bool, positions: Floats, names: Sequence[str]) -> int:
    """Return 1 if the landmarks come in their order as the curve was traced, and -1 if against it."""
    if closed and len(positions) < 3:
        x, y = (curves[row] - curves[row][0]).T
        turns_from_x_to_y = x @ np.roll(y, -1) > y @ np.roll(x, -1)
        ways = [1 if turns_from_x_to_y == bool(curves.y_down) else -1]
    else:
        ways = [1, -1]
    for way in ways:
        onward = way * (positions - positions[0])
        if (np.diff(onward % 1 if closed else onward) > _LEAST_APART).all():
            return way
    raise InputError(
        f"on specimen {curves.names[row]!r}, the landmarks {listed(names, 12)} do not follow each other along"
        " the curve in that order"
    )


def _vertex_positions(vertices: Floats, closed: bool) -> Floats:
    line = np.vstack([vertices, vertices[:1]]) if closed else vertices
    lengths = np.append(0, np.hypot(*np.diff(line, axis=0).T).cumsum())
    return lengths[: len(vertices)] / lengths[-1]


def _vertices_between(along: Floats, closed: bool, way: int, first: float, last: float) -> np.ndarray:
    """Return the indices of the vertices at positions `along` that lie between two, in order."""
    onward, span = way * (along - first), way * (last - first)
    if closed:
        onward, span = onward % 1, span % 1 or 1
    inside = np.flatnonzero((onward > _LEAST_APART) & (onward < span - _LEAST_APART))
    return inside[np.argsort(onward[inside], kind="stable")]
