"""The named parts of a set's specimens, and which of the marks each part holds."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._support.arguments import one_of
from .._support.rows import Rows
from ..errors import InputError, listed

CURVE_ENDS = ("closed", "fixed", "free")
ENDS = (*CURVE_ENDS, "points")

UNNAMED = "outline"
"""The name of the only part of specimens that come as plain arrays."""

EndsLike = str | Mapping[str, str] | None
"""One word for all parts, a word for each of some parts, or None to leave it to the input."""


def points_along(steps: int, closed: bool) -> int:
    """Return how many points cut a curve into so many steps. A closed curve's last step ends at its first."""
    return steps if closed else steps + 1


def steps_between(points: int, closed: bool) -> int:
    """Undo `points_along`."""
    return points if closed else points - 1


class Part(NamedTuple):
    """A curve whose `ends` are "closed", "fixed" or "free", or loose "points", and its slice of the marks."""

    name: str
    ends: str
    marks: slice

    @property
    def closed(self) -> bool:
        """Whether the last mark is joined to the first."""
        return self.ends == "closed"

    @property
    def is_curve(self) -> bool:
        """Whether marks that follow each other are neighbours."""
        return self.ends != "points"

    @property
    def size(self) -> int:
        """The number of marks."""
        return self.marks.stop - self.marks.start

    @property
    def steps(self) -> int:
        """The number of steps between a curve's marks, which is its `n_marks`."""
        return steps_between(self.size, self.closed)


class Parts(Mapping[str, slice]):
    """A mapping from each part's name to its slice of the marks, in the order in which they were given.

    Attributes:
        each: Every `Part`.
        curves: Those that are not loose points.
        ends: The ends of each part, by name.
        mark_count: Over all parts.
        mark_names: For each mark its landmark's own name, or else its part and its number there, from 1.
        own_names: By mark, the names that the source gave.
        links: (links, 2): the pairs of marks that figures join, besides the neighbours along a curve.
        repeats: From each mark that is the same point as another, such as the end of a curve that lies on a
            landmark, to that other mark.
        distinct: (points,): the marks that are no repeats. Only these count in alignments and tests.
        point_of_mark: (marks,): each mark's place among those. It expands `shape[distinct]` to all marks.
    """

    def __init__(
        self,
        ends: Mapping[str, str],
        counts: Iterable[int],
        own_names: Mapping[int, str] | None = None,
        links: Iterable[Iterable[str | int]] = (),
        repeats: Mapping[int, int] | None = None,
    ) -> None:
        stops = np.cumsum([0, *counts]).tolist()
        self.ends, self.mark_count = dict(ends), stops[-1]
        self.each = [
            Part(name, kind, slice(start, stop))
            for (name, kind), start, stop in zip(ends.items(), stops[:-1], stops[1:], strict=True)
        ]
        self.curves = [part for part in self.each if part.is_curve]
        self._slices = {part.name: part.marks for part in self.each}
        self.own_names, self.repeats = dict(own_names or {}), dict(repeats or {})
        self.mark_names = _mark_names(self.each, self.own_names)
        self.links = np.array([self.marks_called(pair, "a link") for pair in links], np.int64).reshape(-1, 2)
        originals = np.arange(self.mark_count)
        originals[list(self.repeats)] = list(self.repeats.values())
        self.distinct, self.point_of_mark = np.unique(originals, return_inverse=True)

    def names_of(self, marks: Iterable[int]) -> list[str]:
        """Return the names that the source gave these marks, or none if it gave none."""
        return [self.own_names[mark] for mark in marks if mark in self.own_names]

    def describe(self, mark: int | np.integer) -> str:
        """Return the words for one mark in a message."""
        if mark in self.own_names:
            return f"the landmark {self.mark_names[mark]!r}"
        part = next(part for part in self.each if mark < part.marks.stop)
        return f"point {mark - part.marks.start + 1} of part {part.name!r}"

    def once(self, marks: NDArray[Any]) -> NDArray[Any]:
        """Return (..., marks, 2) marks as (..., points, 2), without the repeats."""
        return marks.take(self.distinct, axis=-2) if self.repeats else marks

    def repeated(self, points: NDArray[Any]) -> NDArray[Any]:
        """Undo `once`."""
        return points.take(self.point_of_mark, axis=-2) if self.repeats else points

    def marks_called(self, names: Iterable[str | int], what: str) -> list[int]:
        """Return the marks that have these `mark_names`. A number is the index of a mark, from 0.

        An error calls the names' owner `what`.
        """
        indices = {name: mark for mark, name in enumerate(self.mark_names)}
        marks = []
        for name in names:
            if isinstance(name, str) and name in indices:
                marks.append(indices[name])
            elif isinstance(name, int | np.integer) and 0 <= name < self.mark_count:
                marks.append(int(name))
            else:
                close = "".join(f" Is {like!r} meant?" for like in get_close_matches(str(name), indices, 1))
                raise InputError(
                    f"{what} has the mark {name!r}, but the marks are {listed(self.mark_names, 12)}.{close}"
                )
        return marks

    @property
    def ends_as_given(self) -> Any:
        """The ends as `correspond` takes them: a word for one part, and a dict for several."""
        return self.each[0].ends if len(self.each) == 1 else dict(self.ends)

    @property
    def loose(self) -> Rows:
        """(loose marks,): the indices of the marks that lie on no curve."""
        return np.flatnonzero(np.repeat([not p.is_curve for p in self.each], [p.size for p in self.each]))

    @property
    def is_one_curve(self) -> bool:
        """Whether a specimen is a single curve and nothing else."""
        return len(self.each) == len(self.curves) == 1

    def lines(self, marks: NDArray[np.float64]) -> list[NDArray[np.float64]]:
        """Return the line through each curve of (..., marks, 2) marks. A closed one ends where it began."""
        return [
            marks[..., np.arange(part.steps + 1) % part.size + part.marks.start, :] for part in self.curves
        ]

    def __getitem__(self, name: str) -> slice:
        return self._slices[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._slices)

    def __len__(self) -> int:
        return len(self.each)

    def __repr__(self) -> str:
        return repr(self._slices)


def _mark_names(parts: list[Part], own_names: Mapping[int, str]) -> list[str]:
    uses = Counter(own_names.values())
    names = []
    for part in parts:
        stem = "landmark" if part.name == UNNAMED and not part.is_curve else part.name
        for number, mark in enumerate(range(part.marks.start, part.marks.stop), 1):
            if mark not in own_names:
                names.append(f"{stem}_{number}")
            elif uses[own_names[mark]] > 1:
                names.append(f"{stem}_{own_names[mark]}")
            else:
                names.append(own_names[mark])
    return names


def check_part_names(given: Iterable[object], parts: Iterable[str], what: str) -> None:
    """Refuse a name that is not among the parts. The message calls the names' owner `what`."""
    names = list(parts)
    for name in (str(name) for name in given if str(name) not in names):
        close = "".join(f" Is {like!r} meant?" for like in get_close_matches(name, names, 1))
        raise InputError(f"{what} has the part {name!r}, but the parts are {listed(names, 12)}.{close}")


def with_asked_ends(stated: Mapping[str, str | None], asked: EndsLike) -> dict[str, str | None]:
    """Return the ends that a source states for its parts, overruled by those that the user asks for.

    One word for several parts is meant for the curves: it does not join up what the source calls points.
    """
    if isinstance(asked, Mapping):
        check_part_names(asked, stated, "ends")
        for name, kind in asked.items():
            one_of(f"ends of part {name!r}", kind, ENDS)
        return {**stated, **{str(name): kind for name, kind in asked.items()}}
    one_of("ends", asked, (None, *ENDS))
    several = len(stated) > 1
    return {name: kind if several and kind == "points" else asked or kind for name, kind in stated.items()}
