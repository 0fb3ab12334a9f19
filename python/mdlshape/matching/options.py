"""The checks and choices that all matching starts with."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._core import geometry
from .._core import match as core
from .._support.arguments import whole_number
from ..errors import InputError
from ..specimens.outlines import Outlines
from ..specimens.soundness import checked_curves
from ..specimens.survey import packed

MOST_POINTS = 2000
_OUTLINE_POINTS, _LOOSE_POINTS = 100, 300


class Setup(NamedTuple):
    """The sets as the core is to see them, and how to match them. Loose points have no `ends`."""

    sets: list[Outlines]
    ends: str | None
    rules: core.LikenessRules

    def packed(self) -> list[geometry.OutlineSet]:
        """Return the core's view of each set."""
        return [packed(shapes, self.ends or "fixed") for shapes in self.sets]


def set_up(
    sets: list[Outlines], ends: str | None, ordered: bool, reflect: bool, rotate: bool, n_points: int | None
) -> Setup:
    """Check one or two sets and the options. The second is flipped if its y points the other way."""
    if not all(map(len, sets)):
        raise InputError("there are no outlines to match")
    if n_points is None:
        n_points = _OUTLINE_POINTS if ordered else _LOOSE_POINTS
    n_points = whole_number("n_points", n_points, 8, MOST_POINTS)
    if ordered:
        _, ends = checked_curves(
            sets[0] if len(sets) == 1 else _joined(sets, ends), ends, 1, "matching", fewest=1
        )
    elif ends is not None:
        raise InputError(f"loose points have no ends; leave out ends={ends!r} or ordered=False")
    else:
        for shapes in sets:
            _check_loose(shapes)
    if {shapes.y_down for shapes in sets} == {True, False}:
        sets = [sets[0], replace(sets[1], points=sets[1].points * [1, -1])]
    return Setup(
        sets, ends, core.LikenessRules(bool(ordered), ends == "free", bool(rotate), bool(reflect), n_points)
    )


def _check_loose(shapes: Outlines) -> None:
    starts = shapes.offsets[:-1]
    extents = np.maximum.reduceat(shapes.points, starts) - np.minimum.reduceat(shapes.points, starts)
    for i in np.flatnonzero(extents.max(1) < 1e-100)[:1]:
        raise InputError(f"{shapes.describe(i)} has all its points at one place")
    for i in np.flatnonzero(np.diff(shapes.offsets) < 3)[:1]:
        raise InputError(f"{shapes.describe(i)} has only two points; matching loose points needs three")


def _joined(sets: list[Outlines], ends: str | None) -> Outlines:
    first, second = sets
    known = {first.closed, second.closed} - {None}
    if len(known) > 1 and ends is None:
        raise InputError("one side's outlines are closed and the other's open; set ends to treat them alike")
    return Outlines(
        np.concatenate([first.points, second.points]),
        np.concatenate([first.offsets, first.offsets[-1] + second.offsets[1:]]),
        first.names + second.names,
        closed=known.pop() if len(known) == 1 else None,
    )
