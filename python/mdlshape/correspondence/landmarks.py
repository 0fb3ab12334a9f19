"""Known landmarks, from the ways users give them to positions along the outlines."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from .._support.arguments import thread_count
from ..errors import InputError, notify
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats, as_points
from ..specimens.survey import packed
from .positions import marks_at

Landmarks = bool | Iterable[Any] | Mapping[Any, Any] | None

FARTHEST = 0.05
"""How far from its curve a landmark may lie, as a share of the diagonal of the curve's box."""


class KnownLandmarks(NamedTuple):
    """(specimens, landmarks) positions, with NaN where unknown, and the curve that each lies on."""

    positions: Floats
    curves: list[str]

    def on(self, curve: str) -> Floats:
        """Return the positions of one curve's landmarks."""
        return self.positions[:, [k for k, name in enumerate(self.curves) if name == curve]]


def known_landmarks(
    outlines: Outlines,
    ends: Mapping[str, str],
    landmarks: Landmarks,
    threads: int | None,
    curves: list[str] | None = None,
) -> KnownLandmarks:
    """Return landmarks in any of the forms that `correspond` describes.

    Each belongs to the curve that it lies nearest to, unless a model has their `curves` already.
    """
    all_curves = {name: kind for name, kind in ends.items() if kind != "points"}
    has_loose = len(all_curves) < len(ends)
    own = isinstance(landmarks, bool | np.bool_ | None)
    if own and (not landmarks or (has_loose and outlines.landmarks is None)):
        return KnownLandmarks(np.full((len(outlines), len(curves or ())), np.nan), curves or [])
    if not all_curves:
        raise InputError("landmarks hold marks in place on curves, and these specimens have only points")
    known = (
        _own_landmarks(outlines, all_curves, threads)
        if own
        else _given(outlines, all_curves, landmarks, threads)
    )
    if curves is None:
        return known
    if not known.curves:
        return known_landmarks(outlines, ends, None, threads, curves)
    if not curves:
        raise InputError(
            "the model has no landmarks: only one from correspond takes them, if it was fitted with some"
        )
    if len(known.curves) != len(curves):
        raise InputError(
            f"the model has {len(curves)} landmarks, but the new outlines have {len(known.curves)}"
        )
    for k in np.flatnonzero(np.not_equal(known.curves, curves) & np.isfinite(known.positions).any(0))[:1]:
        raise InputError(f"landmark {k} lies on part {known.curves[k]!r}, but on {curves[k]!r} in the model")
    return KnownLandmarks(known.positions, curves)


def _given(
    outlines: Outlines, curves: Mapping[str, str], landmarks: Any, threads: int | None
) -> KnownLandmarks:
    vertices, points = _tabulated(outlines, _by_outline(outlines, landmarks))
    known, far = on_nearest_curves(outlines, curves, points, threads)
    for i, k in np.argwhere(far)[:1]:
        raise InputError(
            f"landmark {k} of {outlines.describe(i)}, at {points[i, k].tolist()}, is not on the outline"
        )
    if np.isnan(vertices).all():
        return known
    on_vertices = packed(outlines, *curves.values()).vertex_positions(vertices)
    return known._replace(positions=np.where(np.isnan(vertices), known.positions, on_vertices))


def usable_landmarks(near: np.ndarray, far: np.ndarray) -> np.ndarray:
    """Return which of a source's landmarks to use, from (landmarks,) counts of those on and off outlines."""
    usable = near > far
    if not usable.any():
        raise InputError("none of the landmarks lies on the outlines")
    if not usable.all():
        notify(f"landmarks {np.flatnonzero(~usable).tolist()} (from 0) lie off the outlines: left out")
    if strays := far[usable].sum():
        notify(f"{strays:,} landmarks lie off their outlines and were taken as unknown")
    return usable


def _own_landmarks(outlines: Outlines, curves: Mapping[str, str], threads: int | None) -> KnownLandmarks:
    if outlines.landmarks is None:
        raise InputError("landmarks were asked for, but the outlines came with none")
    known, far = on_nearest_curves(outlines, curves, outlines.landmarks, threads)
    usable = np.flatnonzero(usable_landmarks(np.isfinite(known.positions).sum(0), far.sum(0)))
    return KnownLandmarks(known.positions[:, usable], [known.curves[k] for k in usable])


def _by_outline(outlines: Outlines, landmarks: Iterable[Any] | Mapping[Any, Any]) -> dict[int, Any]:
    if isinstance(landmarks, Mapping):
        indices: dict[Any, int] = {name: i for i, name in enumerate(outlines.names)}
        indices |= {i: i for i in range(len(outlines))}
        for key in landmarks.keys() - indices.keys():
            raise InputError(
                f"landmarks are given for {key!r}, which is neither the name nor the index of an outline"
            )
        return {indices[key]: value for key, value in landmarks.items() if value is not None}
    rows = list(landmarks) if isinstance(landmarks, Iterable) else []
    if len(rows) != len(outlines):
        raise InputError(
            f"landmarks needs an entry for each of the {len(outlines)} outlines (None where unknown), not"
            f" {len(rows)}; or give a dict such as {{0: [4, 17, 30]}}"
        )
    return {i: row for i, row in enumerate(rows) if row is not None}


def _tabulated(outlines: Outlines, given: dict[int, Any]) -> tuple[Floats, Floats]:
    """Return (outlines, landmarks) vertex indices and (outlines, landmarks, 2) points, or NaN."""
    rows = {i: _row(outlines, i, row) for i, row in given.items()}
    count = max(map(len, rows.values()), default=0)
    vertices, points = np.full((len(outlines), count), np.nan), np.full((len(outlines), count, 2), np.nan)
    for i, row in rows.items():
        if len(row) not in (0, count):
            raise InputError(
                f"{outlines.describe(i)} has {len(row)} landmarks, not {count}; put NaN for a missing one"
            )
        (vertices if row.ndim == 1 else points)[i, : len(row)] = row
    return vertices, points


def _row(outlines: Outlines, i: int, row: Any) -> Floats:
    what = f"the landmark list of {outlines.describe(i)}"
    try:
        if np.ndim(row) != 1 or np.iscomplexobj(row):
            return as_points(row, what)
        indices = np.asarray(row, float)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be vertex indices, or x, y pairs with NaN where unknown") from None
    if len(outlines.parts) > 1 and not np.isnan(indices).all():
        raise InputError(f"{what} must be x, y pairs, since it has several parts")
    for index in indices[~np.isnan(indices)]:
        if not (index.is_integer() and 0 <= index < len(outlines[i])):
            raise InputError(
                f"{what} has {index:g}, but its vertices are 0 to {len(outlines[i]) - 1} (NaN if unknown)"
            )
    return indices


def on_nearest_curves(
    outlines: Outlines, curves: Mapping[str, str], points: Floats, threads: int | None
) -> tuple[KnownLandmarks, np.ndarray]:
    """Return (specimens, n, 2) points as landmarks, and which lie too far off their curve."""
    positions, distances = np.stack(
        [locate_points(outlines, *curve, points, threads) for curve in curves.items()], axis=1
    )
    nearest = np.fmin(distances, FARTHEST).sum(1).argmin(0)
    positions, far = (
        array[nearest, :, np.arange(len(nearest))].T for array in (positions, distances > FARTHEST)
    )
    return KnownLandmarks(np.where(far, np.nan, positions), [list(curves)[c] for c in nearest]), far


def locate_points(outlines: Outlines, curve: str, ends: str, points: Floats, threads: int | None) -> Floats:
    """Return (2, specimens, n): the nearest positions to (specimens, n, 2) points, and the distances.

    These are shares of the diagonal of the curve's box. Both are NaN where the point or curve is missing.
    """
    located, own, rows = np.full((2, *points.shape[:2]), np.nan), outlines.part(curve), outlines.having(curve)
    if len(rows) and points.size:
        positions = packed(own, ends).positions_of(points[rows].reshape(len(rows), -1), thread_count(threads))
        misses = np.linalg.norm(marks_at(own, ends, np.nan_to_num(positions), threads) - points[rows], axis=2)
        boxes = np.maximum.reduceat(own.points, own.offsets[:-1]) - np.minimum.reduceat(
            own.points, own.offsets[:-1]
        )
        located[:, rows] = positions, misses / np.linalg.norm(boxes, axis=1, keepdims=True)
    return located
