"""Marks that correspond already, such as landmarks that people placed."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._support.arguments import Progress
from ..errors import InputError
from ..specimens.ends import choose_ends
from ..specimens.outlines import Outlines, OutlinesLike, as_outlines
from ..specimens.packing import Floats
from ..specimens.survey import packed
from .result import Correspondence, History


def given_marks(marks: OutlinesLike, ends: str | None) -> Correspondence:
    """Return a result whose marks are the vertices of these outlines, which must have equally many."""
    outlines = as_outlines(marks)
    if len(outlines) < 2:
        raise InputError(f"at least 2 shapes are needed, not {len(outlines)}")
    (ends,) = choose_ends(outlines, ends).values()
    positions, flags = _vertex_positions(outlines, ends, len(outlines[0]))
    points = outlines.points.reshape(len(outlines), -1, 2)
    result = Correspondence(
        outlines=outlines, ends=ends, positions=positions, marks=points, flags=flags, method=Given()
    )
    return replace(result, history=History(np.array([result.description_length])))


@dataclass(frozen=True, eq=False)
class Given:
    """The `Method` of marks that were given."""

    settings: dict[str, Any] = field(default_factory=dict)
    nodes: list[int] = field(default_factory=list)

    def decisions(self, result: Correspondence) -> list[str]:
        """Return a sentence on the marks."""
        return ["Their points were taken as marks that correspond."]

    def resume(
        self, result: Correspondence, passes: int, threads: int | None, progress: Progress | None
    ) -> Correspondence:
        """Return the result as it is, since there is no search to go on with."""
        return result

    def place(
        self,
        result: Correspondence,
        outlines: Outlines,
        known: Floats,
        threads: int | None,
        progress: Progress | None,
    ) -> tuple[Floats, np.ndarray]:
        """Return the positions and flags of new shapes, whose points must be marks too."""
        return _vertex_positions(outlines, result.ends, result.marks.shape[1])


def _vertex_positions(outlines: Outlines, ends: str, count: int) -> tuple[Floats, np.ndarray]:
    for i in np.flatnonzero(np.diff(outlines.offsets) != count)[:1]:
        raise InputError(
            f"{outlines.describe(i)} has {len(outlines[i])} points, but given marks must all number {count}"
        )
    for i in np.flatnonzero(~np.ptp(outlines.points.reshape(-1, count, 2), axis=1).any(1))[:1]:
        raise InputError(f"{outlines.describe(i)} has no size: all its points are in one place")
    indices = np.tile(np.arange(float(count)), (len(outlines), 1))
    return packed(outlines, ends).vertex_positions(indices), np.zeros(len(outlines), np.int32)
