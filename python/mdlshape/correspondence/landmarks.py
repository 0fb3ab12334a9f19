"""Known landmarks, from the ways users give them to positions along the outlines."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence, Sized
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from .._support.arguments import thread_count
from .._support.batches import Batches
from ..errors import InputError, listed, notify
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats, as_points
from ..specimens.survey import packed
from .positions import marks_at

Landmarks = bool | Iterable[Any] | Mapping[Any, Any] | None

FARTHEST = 0.05
"""How far from its curve a landmark may lie, as a share of the diagonal of the curve's box."""


class KnownLandmarks(NamedTuple):
    """(specimens, landmarks) positions with NaN where unknown, the curve that each lies on, and any names."""

    positions: Floats
    curves: list[str]
    names: Sequence[str] = ()

    @classmethod
    def unknown(cls, specimens: int, curves: list[str]) -> "KnownLandmarks":
        """Return landmarks on these curves that none of so many specimens has."""
        return cls(np.full((specimens, len(curves)), np.nan), curves)

    def on(self, curve: str) -> Floats:
        """Return the positions of one curve's landmarks."""
        return self.positions[:, [k for k, name in enumerate(self.curves) if name == curve]]

    @property
    def are_lacking(self) -> np.ndarray:
        """(specimens,): true of those that have none of the landmarks."""
        return np.isfinite(self.positions).sum(1) == 0


class _Located(NamedTuple):
    """Landmarks' (curves, specimens, landmarks) nearest positions on each curve, and distances from it."""

    outlines: Outlines
    points: Floats
    positions: Floats
    distances: Floats

    def sums(self) -> tuple[Floats, np.ndarray, np.ndarray]:
        """Return (curves, landmarks): how far off they lie in all, and how many lie near and far."""
        return (
            np.fmin(self.distances, FARTHEST).sum(1),
            (self.distances <= FARTHEST).sum(1),
            (self.distances > FARTHEST).sum(1),
        )


def locate_landmarks(
    sets: Batches[Outlines],
    ends: Mapping[str, str],
    landmarks: Landmarks,
    threads: int | None,
    model_curves: list[str] | None,
) -> Batches[tuple[Outlines, KnownLandmarks]]:
    """Return each batch with its landmarks, which may be in any of the forms that `correspond` describes."""

    def without_any() -> Batches[tuple[Outlines, KnownLandmarks]]:
        return sets.map(
            lambda outlines: (outlines, KnownLandmarks.unknown(len(outlines), model_curves or []))
        )

    are_own = isinstance(landmarks, bool | np.bool_ | None)
    if are_own and not landmarks:
        return without_any()
    curves = {name: kind for name, kind in ends.items() if kind != "points"}
    given: list[Any] = [None] * len(sets.counts)
    names: Sequence[str] = ()
    if are_own:
        count, names = _own_count(sets)
        if count == 0 and len(curves) == len(ends):
            raise InputError("landmarks were asked for, but the outlines came with none")
    else:
        given = _by_batch(sets, landmarks)
        count = _given_count(given)
    if count == 0:
        return without_any()
    if not curves:
        raise InputError("landmarks hold marks in place on curves, and these specimens have only points")

    located = sets.map(partial(_located, curves, count, sets.threads_each(threads)), given)
    distances, near, far = located.sum(_Located.sums)
    nearest = distances.argmin(0)
    near, far = near[nearest, range(count)], far[nearest, range(count)]
    used = np.flatnonzero(_usable(near, far, names)) if are_own else np.arange(count)
    used_curves = [list(curves)[c] for c in nearest[used]]
    if model_curves is not None:
        _check_against_model(used_curves, near[used] > 0, model_curves)

    def known(own: _Located) -> tuple[Outlines, KnownLandmarks]:
        positions, strays = (
            own.positions[nearest[used], :, used].T,
            own.distances[nearest[used], :, used].T > FARTHEST,
        )
        if strays.any() and not are_own:
            i, k = np.argwhere(strays)[0]
            point = own.points[i, k].tolist()
            raise InputError(f"landmark {k} of {own.outlines.describe(i)}, at {point}, is not on the outline")
        used_names = [names[k] for k in used.tolist()] if names else ()
        return own.outlines, KnownLandmarks(
            np.where(strays, np.nan, positions), model_curves or used_curves, used_names
        )

    return located.map(known)


def tabulated_points(curves: Outlines, landmarks: Landmarks) -> Floats:
    """Return (specimens, landmarks, 2), with NaN where unknown, from what a user gives for one curve."""
    (given,) = _by_batch(Batches.whole(curves, len(curves)), landmarks)
    vertices, points = _tabulated(curves, given, _given_count([given]))
    rows, columns = np.nonzero(np.isfinite(vertices))
    points[rows, columns] = curves.points[curves.offsets[rows] + vertices[rows, columns].astype(int)]
    return points


def _given_count(given: list[dict[int, Any]]) -> int:
    return max(
        (len(row) if isinstance(row, Sized) else 1 for own in given for row in own.values()), default=0
    )


def _own_count(sets: Batches[Outlines]) -> tuple[int, Sequence[str]]:
    """Return how many landmarks the specimens came with, and their names."""
    kinds = set(
        sets.fetch(
            lambda own: own.landmarks is not None and (own.landmarks.shape[1], tuple(own.landmark_names))
        )
    )
    found = [kind for kind in kinds if kind]
    if len(found) > 1:
        raise InputError(
            "landmarks were asked for, but the outlines came with varying numbers or names of them"
        )
    return found[0] if found else (0, ())


def _usable(near: np.ndarray, far: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """Return which of a source's landmarks to use, from (landmarks,) counts of those on and off outlines."""
    usable = near > far
    if not usable.any():
        raise InputError("none of the landmarks lies on the outlines")
    if not usable.all():
        unused = np.flatnonzero(~usable).tolist()
        which = listed([names[k] for k in unused], 12) if names else f"{unused} (from 0)"
        notify(f"landmarks {which} lie off the outlines: left out")
    if strays := far[usable].sum():
        notify(f"{strays:,} landmarks lie off their outlines and were taken as unknown")
    return usable


def _check_against_model(curves: list[str], are_known: np.ndarray, model_curves: list[str]) -> None:
    if not model_curves:
        raise InputError(
            "the model has no landmarks: only one from correspond takes them, if it was fitted with some"
        )
    if len(curves) != len(model_curves):
        raise InputError(
            f"the model has {len(model_curves)} landmarks, but the new outlines have {len(curves)}"
        )
    for k, (curve, expected) in enumerate(zip(curves, model_curves, strict=True)):
        if curve != expected and are_known[k]:
            raise InputError(f"landmark {k} lies on part {curve!r}, but on {expected!r} in the model")


def _by_batch(sets: Batches[Outlines], landmarks: Any) -> list[dict[int, Any]]:
    """Return for each batch what the user gives of its specimens, by their rows in it."""
    if isinstance(landmarks, Mapping):
        names = chain.from_iterable(sets.fetch(lambda outlines: outlines.names))
        indices: dict[Any, int] = {name: i for i, name in enumerate(names)}
        indices |= {i: i for i in range(sets.total)}
        if unknown := [key for key in landmarks if key not in indices]:
            raise InputError(
                f"landmarks are given for {unknown[0]!r}, which is neither the name nor the index of an"
                " outline"
            )
        rows = {indices[key]: row for key, row in landmarks.items()}
    else:
        rows = dict(enumerate(landmarks if isinstance(landmarks, Iterable) else []))
        if len(rows) != sets.total:
            raise InputError(
                f"landmarks needs an entry for each of the {sets.total} outlines (None where unknown), not"
                f" {len(rows)}; or give a dict such as {{0: [4, 17, 30]}}"
            )
    firsts = np.cumsum([0, *sets.counts]).tolist()
    given: list[dict[int, Any]] = [{} for _ in sets.counts]
    for i, row in rows.items():
        if row is not None:
            batch = bisect_right(firsts, i) - 1
            given[batch][i - firsts[batch]] = row
    return given


def _located(
    curves: Mapping[str, str], count: int, threads: int, outlines: Outlines, given: dict[int, Any] | None
) -> _Located:
    """Locate the landmarks that are `given` by row or, with None, those that the specimens came with."""
    vertices, points = _tabulated(outlines, given or {}, count)
    if given is None and outlines.landmarks is not None:
        points = outlines.landmarks
    positions, distances = np.stack(
        [locate_points(outlines, *curve, points, threads) for curve in curves.items()], axis=1
    )
    if (are_vertices := np.isfinite(vertices)).any():  # which they can be only where there is one curve
        on_vertices = packed(outlines, *curves.values()).vertex_positions(vertices)
        positions[0, are_vertices], distances[0, are_vertices] = on_vertices[are_vertices], 0
    return _Located(outlines, points, positions, distances)


def _tabulated(outlines: Outlines, given: dict[int, Any], count: int) -> tuple[Floats, Floats]:
    """Return (outlines, count) vertex indices and (outlines, count, 2) points, or NaN."""
    vertices, points = np.full((len(outlines), count), np.nan), np.full((len(outlines), count, 2), np.nan)
    for i, row in {i: _row(outlines, i, row) for i, row in given.items()}.items():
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
