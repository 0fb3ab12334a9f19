"""How much of each outline lies off the polygon through its marks."""

from typing import NamedTuple

import numpy as np

from .. import _core
from .._support.arguments import thread_count
from ..model.results import Result, configurations_of
from ..specimens.packing import Floats
from ..specimens.survey import packed
from .true_curves import radius_shares


class Missed(NamedTuple):
    """The `mean` and the `greatest` distance on each specimen, as (specimens,) fractions of its radius."""

    mean: Floats
    greatest: Floats


def missed_outline(result: Result, threads: int | None = None) -> Missed:
    """Return how far each specimen's curves stray from the straight lines between their marks.

    No model can see that detail, so ask for more marks if it matters. A specimen's radius is the root mean
    square distance of its points from their centre. Curves count by their marks. What lies beyond free ends
    does not count, nor does a missing curve. Of loose landmarks nothing is missed.
    """
    result = configurations_of(result)
    sums, weights, greatest = np.zeros((3, len(result.outlines)))
    for part, shares in zip(result.parts.each, radius_shares(result).T, strict=True):
        if part.is_curve and len(rows := result.outlines.having(part.name)):
            curves = packed(result.outlines.part(part.name), part.ends)
            positions = np.ascontiguousarray(result.positions[rows, part.marks])
            mean, most = (
                _core.geometry.missed_by_marks(curves, positions, thread_count(threads)).T * shares[rows]
            )
            sums[rows] += part.size * mean
            weights[rows] += part.size
            greatest[rows] = np.maximum(greatest[rows], most)
    return Missed(sums / weights.clip(1), greatest)
