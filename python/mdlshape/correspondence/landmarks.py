"""Known landmarks, from the ways users give them to positions along the outlines."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .._support.arguments import thread_count
from ..errors import InputError, notify
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats, as_points
from ..specimens.survey import packed
from .configurations import marks_at

Landmarks = bool | Iterable[Any] | Mapping[Any, Any] | None

_FARTHEST = 0.05  # from the outline, as a share of the diagonal of its box


def landmark_positions(outlines: Outlines, ends: str, landmarks: Landmarks, threads: int | None) -> Floats:
    """Return (outlines, landmarks) positions, with NaN where unknown. `correspond` describes the forms."""
    if isinstance(landmarks, bool | np.bool_ | None):
        return _own_landmarks(outlines, ends, threads) if landmarks else np.empty((len(outlines), 0))
    vertices, points = _tabulated(outlines, _by_outline(outlines, landmarks))
    located, far = locate_points(outlines, ends, points, threads)
    for i, k in np.argwhere(far)[:1]:
        raise InputError(
            f"landmark {k} of {outlines.describe(i)}, at {points[i, k].tolist()}, is not on the outline"
        )
    return np.where(np.isnan(vertices), located, packed(outlines, ends).vertex_positions(vertices))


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


def _own_landmarks(outlines: Outlines, ends: str, threads: int | None) -> Floats:
    if outlines.landmarks is None:
        raise InputError("landmarks were asked for, but the outlines came with none")
    positions, far = locate_points(outlines, ends, outlines.landmarks, threads)
    positions[far] = np.nan
    return positions[:, usable_landmarks(np.isfinite(positions).sum(0), far.sum(0))]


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
    for index in indices[~np.isnan(indices)]:
        if not (index.is_integer() and 0 <= index < len(outlines[i])):
            raise InputError(
                f"{what} has {index:g}, but its vertices are 0 to {len(outlines[i]) - 1} (NaN if unknown)"
            )
    return indices


def locate_points(
    outlines: Outlines, ends: str, points: Floats, threads: int | None
) -> tuple[Floats, np.ndarray]:
    """Return the positions nearest to (outlines, n, 2) points, and which points are far from them."""
    positions = packed(outlines, ends).positions_of(points.reshape(len(points), -1), thread_count(threads))
    misses = np.linalg.norm(marks_at(outlines, ends, np.nan_to_num(positions), threads) - points, axis=2)
    starts = outlines.offsets[:-1]
    boxes = np.maximum.reduceat(outlines.points, starts) - np.minimum.reduceat(outlines.points, starts)
    return positions, misses > _FARTHEST * np.linalg.norm(boxes, axis=1, keepdims=True)
