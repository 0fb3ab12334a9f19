"""Geometry-constrained diffusion: warps between outlines that have no landmarks."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._core import warp as core
from .._support import limits
from .._support.arguments import whole_number
from .._support.defaults import N_MARKS
from ..correspondence.positions import marks_at
from ..specimens.outlines import Outlines, OutlinesLike
from ..specimens.packing import Floats
from ..specimens.parts import points_along
from ..specimens.soundness import checked_curves
from .interface import Warp
from .most_likely import brownian

_LEAST_DIFFUSED = 256


@dataclass(frozen=True, eq=False, repr=False)
class Growth:
    """Marks followed through a series of outlines.

    Attributes:
        ends: How the outlines were taken.
        marks: (stages, marks, 2), each on its own outline. `marks[:, i]` is the path of mark i.
    """

    ends: str
    marks: Floats

    def warp(self, first: int = 0, last: int = -1) -> Warp:
        """Return the Brownian warp that takes the marks of the stage `first` to those of `last`."""
        stages = len(self.marks)
        first, last = (whole_number("a stage", stage, -stages, stages - 1) for stage in (first, last))
        return brownian(self.marks[first], self.marks[last])

    def __repr__(self) -> str:
        return f"<Growth: {self.marks.shape[1]:,} marks through {len(self.marks):,} stages>"


def growth(outlines: OutlinesLike, ends: str | None = None, n_marks: int = N_MARKS) -> Growth:
    """Follow even marks from the first outline through the rest, by `diffusion` from each to the next.

    Args:
        outlines: The stages in order, in any pose, traced from any start and in either direction.
        ends: "closed", "fixed" or "free". By default it comes from the outlines.
        n_marks: How many marks; open outlines get one more.
    """
    outlines, ends = checked_curves(outlines, ends, None, "a diffusion warp")
    n_marks = whole_number("n_marks", n_marks, 3, limits.MARKS)
    closed, count = ends == "closed", max(n_marks, _LEAST_DIFFUSED)

    positions = [np.arange(points_along(n_marks, closed)) / n_marks]
    for i in range(1, len(outlines)):
        arrivals = core.diffuse_along(
            outlines[i - 1], outlines[i], closed, points_along(count, closed), ends == "free"
        )
        if closed:
            arrivals = np.append(arrivals, arrivals[0] + np.sign(arrivals[-1] - arrivals[0]))
        departures = positions[-1] % 1 if closed else positions[-1]
        positions.append(np.interp(departures, np.linspace(0, 1, count + 1), arrivals))
    return Growth(ends, marks_at(outlines, ends, np.array(positions), 1))


def diffusion(a: ArrayLike, b: ArrayLike, ends: str | None = None, n_marks: int = N_MARKS) -> Warp:
    """Return the warp of outline a, (n, 2), onto outline b, (m, 2), whose displacement is smoothest along a.

    After a similarity fit, points of a go to their closest points on b, and their displacements diffuse while
    they stay on b. The warp's `source` is marks on a and its `target` is where they end on b. Elsewhere it is
    the Brownian warp through those. `ends` and `n_marks` are as in `growth`.
    """
    return growth(Outlines.from_arrays([a, b], "ab"), ends, n_marks).warp()
