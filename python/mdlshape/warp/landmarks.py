"""Checks that landmarks determine a warp."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._support import limits
from ..errors import InputError
from ..specimens.packing import Floats, as_points

LANDMARKS = 5000  # of a warp that bends

# Relative to the landmarks' extent: nearer than this they are at one place, or on one line.
_RESOLUTION = 1e-7


def finite_points(array: ArrayLike, what: str) -> Floats:
    """Return the array as (n, 2) points whose squares are finite."""
    points = as_points(array, what)
    if not abs(points).max(initial=0) < limits.COORDINATE:
        row = np.flatnonzero(~(abs(points) < limits.COORDINATE).all(1))[0]
        raise InputError(
            f"point {row} of {what} is NaN, infinite or too large: {tuple(points[row].tolist())}"
        )
    return points


def paired(source: ArrayLike, target: ArrayLike) -> tuple[Floats, Floats]:
    """Return copies of the landmarks as two (n, 2) arrays."""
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
    for row in np.flatnonzero(apart)[:1]:
        raise InputError(
            f"{side} landmarks {firsts[row]} and {row} are repeated, both at {tuple(points[row].tolist())},"
            f" but are paired with different points; {remedy}"
        )
    return np.sort(kept)


def _places(points: Floats) -> NDArray[np.complex128]:
    cells = np.round((points - points.min(0)) / (_RESOLUTION * np.ptp(points, axis=0).max()))
    return cells[:, 0] + 1j * cells[:, 1]
