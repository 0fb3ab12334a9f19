"""How much of each outline lies off the polygon through its marks."""

from typing import NamedTuple

from .. import _core
from .._support.arguments import thread_count
from ..model.results import Result, configurations_of
from ..specimens.packing import Floats
from ..specimens.survey import packed


class Missed(NamedTuple):
    """The `mean` and the `greatest` distance on each outline, as (outlines,) fractions of its radius."""

    mean: Floats
    greatest: Floats


def missed_outline(result: Result, threads: int | None = None) -> Missed:
    """Return how far each outline strays from the straight lines between its marks.

    No model can see that detail, so ask for more marks if it matters. An outline's radius is the root mean
    square distance of its points from their centre. What lies beyond free ends does not count.
    """
    result = configurations_of(result)
    outlines = packed(result.outlines, result.ends)
    missed = _core.geometry.missed_by_marks(outlines, result.positions, thread_count(threads))
    return Missed(*missed.T)
