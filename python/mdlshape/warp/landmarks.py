"""Pairing source with target landmarks, and checking that they determine a warp."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._support import limits
from ..errors import InputError
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats, Specimen, as_points
from ..specimens.parts import check_part_names

LANDMARKS = 5000  # of a warp that bends

# Relative to the landmarks' extent: nearer than this they are at one place, or on one line.
_RESOLUTION = 1e-7
_MEETING = 0.02  # likewise: parts this near may meet


def finite_points(array: ArrayLike, what: str) -> Floats:
    """Return the array as (n, 2) points whose squares are finite."""
    points = as_points(array, what)
    if not abs(points).max(initial=0) < limits.COORDINATE:
        row = np.flatnonzero(~(abs(points) < limits.COORDINATE).all(1))[0]
        raise InputError(
            f"point {row} of {what} is NaN, infinite or too large: {tuple(points[row].tolist())}"
        )
    return points


def paired(source: Specimen, target: Specimen, bends: bool = True) -> tuple[Floats, Floats]:
    """Return copies of the landmarks as two (n, 2) arrays. Mappings of parts give the points that both have.

    For a warp that `bends`, points of theirs that fall on one place are given once.
    """
    if isinstance(source, Mapping) or isinstance(target, Mapping):
        source, target, owners = _shared_points(source, target)
        rows = ~_repeats(source, target, owners) if bends and len(source) else slice(None)
        source, target = source[rows], target[rows]
    source, target = finite_points(source, "the source"), finite_points(target, "the target")
    if len(source) != len(target):
        raise InputError(f"there are {len(source)} source landmarks but {len(target)} target landmarks")
    if not len(source):
        raise InputError("there are no landmarks")
    return source.copy(), target.copy()


def dimensions(points: Floats) -> int:
    """Return 0 for points at one place, 1 for points on one line, and otherwise 2."""
    spreads = np.linalg.svd(points - points[0], compute_uv=False)
    return int((spreads > _RESOLUTION * spreads[0]).sum())


def require_spread(points: Floats, needed: int, side: str, kind: str) -> None:
    """Refuse landmarks that span fewer than the needed dimensions."""
    if (found := dimensions(points)) < needed:
        fault = "all lie on one line (they are collinear)" if found else "all lie at one point"
        need = "three that are not in line" if needed == 2 else "two that differ"
        raise InputError(f"the {side} landmarks {fault}; the {kind} warp needs {need}")


def distinct_rows(points: Floats, partners: Floats, side: str, remedy: str) -> NDArray[np.intp]:
    """Return the rows left once repeated pairs are dropped. Refuse one point with two different partners."""
    _, kept, groups = np.unique(_places(points), return_index=True, return_inverse=True)
    firsts = kept[groups]
    apart = abs(partners - partners[firsts]).max(1) > 10 * _RESOLUTION * np.ptp(partners, axis=0).max()
    if apart.any():
        row = int(apart.argmax())
        raise InputError(
            f"{side} landmarks {firsts[row]} and {row} are repeated, both at {tuple(points[row].tolist())},"
            f" but are paired with different points; {remedy}"
        )
    return np.sort(kept)


def _shared_points(source: Any, target: Any) -> tuple[Floats, Floats, NDArray[np.intp]]:
    """Return the points that both specimens have, and the number of each one's part."""
    both = Outlines.from_arrays([source, target], ["source", "target"], ends="points")
    (_, names), (side, fewer) = sorted(
        {"the source": source, "the target": target}.items(), key=lambda it: -len(it[1])
    )
    check_part_names(fewer, map(str, names), side)
    counts = both.counts
    unequal = counts.all(0) & (counts[0] != counts[1])
    if unequal.any():
        column = int(unequal.argmax())
        raise InputError(
            f"part {list(both.parts)[column]!r} has {counts[0, column]} source landmarks but"
            f" {counts[1, column]} target landmarks; `correspond` or `match` gives points that correspond"
        )
    points = both.points[np.repeat(np.tile(counts.all(0), 2), counts.ravel())].reshape(2, -1, 2)
    known = np.isfinite(points).all((0, 2))
    return points[0, known], points[1, known], np.repeat(np.arange(len(both.parts)), counts.min(0))[known]


def _repeats(source: Floats, target: Floats, owners: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Return which points repeat an earlier one, as a mark does the landmark that pins it.

    Where parts meet, the gap between their points is small and mostly noise, which an exact warp would twist
    to follow. Between parts that just run side by side it changes by less than half. Within a part, only a
    gap that opens or closes tenfold counts.
    """
    here, there = (
        (points - points.mean(0)) @ [1, 1j] / (np.ptp(points, axis=0).max() or 1)
        for points in (source, target)
    )
    here = max(here, here.conj(), key=lambda side: abs(np.vdot(side, there)))  # The target may be mirrored.
    first, second = np.sort(np.hstack([*_near_pairs(here), *_near_pairs(there)]), axis=0)
    before = (here[second] - here[first]) * np.exp(1j * np.angle(np.vdot(here, there)))
    after = there[second] - there[first]
    allowed = np.minimum(abs(before), abs(after)) * np.where(owners[first] == owners[second], 10, 0.5)
    return np.isin(np.arange(len(source)), second[abs(after - before) >= allowed])


def _near_pairs(points: NDArray[np.complex128]) -> Iterator[NDArray[np.intp]]:
    """Yield the (2, pairs) rows of points that meet. Importing SciPy's tree would outlast the warp."""
    order = np.argsort(points.real)
    ranked = points[order]
    for step in count(1):
        gaps = ranked[step:] - ranked[:-step]
        yield order[np.flatnonzero(abs(gaps) <= _MEETING) + np.array([[0], [step]])]
        if not (gaps.real <= _MEETING).any():
            return


def _places(points: Floats) -> NDArray[np.complex128]:
    cells = np.round((points - points.min(0)) / (_RESOLUTION * np.ptp(points, axis=0).max()))
    return cells[:, 0] + 1j * cells[:, 1]
