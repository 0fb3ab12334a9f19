"""The named parts of a set's specimens, and which of the marks each part holds."""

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


class Parts(Mapping[str, slice]):
    """A mapping from each part's name to its slice of the marks, in the order in which they were given.

    Attributes:
        each: Every `Part`.
        curves: Those that are not loose points.
        ends: The ends of each part, by name.
        mark_count: Over all parts.
    """

    def __init__(self, ends: Mapping[str, str], counts: Iterable[int]) -> None:
        stops = np.cumsum([0, *counts]).tolist()
        self.ends, self.mark_count = dict(ends), stops[-1]
        self.each = [
            Part(name, kind, slice(start, stop))
            for (name, kind), start, stop in zip(ends.items(), stops[:-1], stops[1:], strict=True)
        ]
        self.curves = [part for part in self.each if part.is_curve]
        self._slices = {part.name: part.marks for part in self.each}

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
            marks[..., np.arange(part.size + part.closed) % part.size + part.marks.start, :]
            for part in self.curves
        ]

    def __getitem__(self, name: str) -> slice:
        return self._slices[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._slices)

    def __len__(self) -> int:
        return len(self.each)

    def __repr__(self) -> str:
        return repr(self._slices)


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
