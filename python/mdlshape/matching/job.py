"""The checks on sets of shapes that are to be matched, and the options that they are matched with."""

from dataclasses import replace
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from .._core import geometry
from .._core import match as core
from .._support.arguments import whole_number
from ..errors import InputError, listed
from ..specimens.outlines import Outlines
from ..specimens.parts import UNNAMED, EndsLike
from ..specimens.soundness import checked
from ..specimens.survey import packed

MOST_POINTS = 2000
_OUTLINE_POINTS, _LOOSE_POINTS = 100, 300


class MatchJob(NamedTuple):
    """The sets as the core is to see them, and how to match them.

    Attributes:
        parts: The ends of each part. Points in no order have no parts.
        point_counts: The number of landmarks in each part that is no curve.
    """

    sets: list[Outlines]
    parts: dict[str, str]
    point_counts: dict[str, int]
    reflect: bool
    rotate: bool
    n_points: int

    @property
    def ends(self) -> Any:
        """A word for one part, a dict for several, and None for points in no order."""
        return self.parts if len(self.parts) > 1 else next(iter(self.parts.values()), None)

    @property
    def curves(self) -> dict[str, str]:
        """The ends of the parts that are curves."""
        return {name: kind for name, kind in self.parts.items() if kind != "points"}

    @property
    def has_layout(self) -> bool:
        """Whether a specimen is more than one curve, so that it counts how its parts or landmarks lie."""
        return len(self.parts) > 1 or bool(self.point_counts)

    def rules(self, ends: str | None, reflect: bool) -> core.LikenessRules:
        """Return the core's rules for one curve, or with no `ends` for points in no order."""
        return core.LikenessRules(ends is not None, ends == "free", self.rotate, reflect, self.n_points)

    def packed(self) -> list[geometry.OutlineSet]:
        """Return the core's view of each set of one part."""
        return [packed(shapes, self.ends or "fixed") for shapes in self.sets]


def match_job(
    sets: list[Outlines], ends: EndsLike, ordered: bool, reflect: bool, rotate: bool, n_points: int | None
) -> MatchJob:
    """Check one or two sets and the options. The second is flipped if its y points the other way."""
    if not all(map(len, sets)):
        raise InputError("there are no outlines to match")
    if n_points is None:
        n_points = _OUTLINE_POINTS if ordered else _LOOSE_POINTS
    n_points = whole_number("n_points", n_points, 8, MOST_POINTS)
    parts: dict[str, str] = {}
    counts: dict[str, int] = {}
    if ordered:
        sets = sets if len(sets) == 1 else _with_like_parts(*sets)
        whole, parts = checked(sets[0] if len(sets) == 1 else _joined(sets, ends), ends, 1, fewest=1)
        counts = {name: whole.point_count(name) for name, kind in parts.items() if kind == "points"}
    elif ends not in (None, "points"):
        raise InputError(f"loose points have no ends; leave out ends={ends!r} or ordered=False")
    else:
        for shapes in sets:
            _check_loose(shapes)
    if not (reflect and rotate):
        _check_direction(sets)
    if are_upside_down(sets):
        sets = [sets[0], replace(sets[1], points=sets[1].points * [1, -1])]
    return MatchJob(sets, parts, counts, bool(reflect), bool(rotate), n_points)


def are_upside_down(sets: list[Outlines]) -> bool:
    """Return whether y is known to point up in one set and down in the other."""
    return {shapes.y_down for shapes in sets} == {True, False}


def _check_direction(sets: list[Outlines]) -> None:
    """Ask which way y points in files that do not say, if the other set does. Arrays are not in doubt."""
    for silent, known in permutations(sets, 2):
        if silent.y_down is None and silent.sources and known.y_down is not None:
            where = known.sources[0] if known.sources else "the other set"
            raise InputError(
                f"y points {'down' if known.y_down else 'up'} in {where}, but {silent.sources[0]} does not"
                " say, so they might be matched as mirror images; give 'up' or 'down' for it with y_axis="
                " (--y-axis)"
            )


def _check_loose(shapes: Outlines) -> None:
    if len(shapes.parts) > 1:
        raise InputError(
            f"points in no order are matched one part at a time, but there are {listed(list(shapes.parts))};"
            " pick one with part= (--part) or outlines.part(name), or leave out ordered=False (--unordered)"
        )
    starts = shapes.offsets[:-1]
    extents = np.maximum.reduceat(shapes.points, starts) - np.minimum.reduceat(shapes.points, starts)
    incomplete = np.isnan(extents[:, 0])
    if incomplete.any():
        i = int(incomplete.argmax())
        raise InputError(f"{shapes.describe(i)} has missing points, which points in no order cannot have")
    sizeless = extents.max(1) < 1e-100
    if sizeless.any():
        i = int(sizeless.argmax())
        raise InputError(f"{shapes.describe(i)} has all its points at one place")
    too_few = np.diff(shapes.offsets) < 3
    if too_few.any():
        i = int(too_few.argmax())
        raise InputError(f"{shapes.describe(i)} has only two points; matching loose points needs three")


def _with_like_parts(first: Outlines, second: Outlines) -> list[Outlines]:
    """Return both sets with the same parts. One may lack some. An only part's name does not count."""
    if len(first.parts) == len(second.parts) == 1:
        name = next((name for name in (*first.parts, *second.parts) if name != UNNAMED), UNNAMED)
        first, second = (
            replace(own, parts=dict(zip([name], own.parts.values(), strict=True))) for own in (first, second)
        )
    fewer, more = sorted((first.parts, second.parts), key=len)
    if fewer.keys() - more.keys():
        sides = ("one unnamed part" if [*own] == [UNNAMED] else listed([*own], 12) for own in (fewer, more))
        raise InputError(
            "the parts differ: one side has {}, and the other {}. A part needs the same name on both; pick"
            " some with part= (--part) or outlines.part(name)".format(*sides)
        )
    parts = {name: kind or fewer.get(name) for name, kind in more.items()}
    return [
        own.with_parts({name: own.parts.get(name) or parts[name] for name in parts})
        for own in (first, second)
    ]


def _joined(sets: list[Outlines], ends: EndsLike) -> Outlines:
    first, second = sets
    known = {first.closed, second.closed} - {None}
    if len(known) > 1 and ends is None:
        raise InputError("one side's outlines are closed and the other's open; set ends to treat them alike")
    for name, kind in first.parts.items():
        if kind != second.parts[name] and ends is None:
            raise InputError(
                f"part {name!r} is {kind!r} on one side and {second.parts[name]!r} on the other; set ends to"
                " treat them alike"
            )
    return Outlines(
        np.concatenate([first.points, second.points]),
        np.concatenate([first.offsets, first.offsets[-1] + second.offsets[1:]]),
        first.names + second.names,
        parts={
            name: "points" if second.parts[name] == "points" else kind for name, kind in first.parts.items()
        },
        closed=known.pop() if len(known) == 1 else None,
    )
