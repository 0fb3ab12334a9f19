"""New outlines, as a finished model sees them."""

from dataclasses import dataclass, replace
from functools import cached_property

from ..arguments import Progress
from ..correspondence import Correspondence
from ..correspondence.ends import checked
from ..correspondence.given import Given
from ..correspondence.landmarks import Landmarks, landmark_positions
from ..correspondence.marked import Marked, marks_at
from ..errors import InputError
from ..outlines import Floats, OutlinesLike, as_outlines
from .modes import Modes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Projection(Marked):
    """New outlines with the model's marks on them, and their scores. See `Marked` for the marks.

    Attributes:
        modes: The model's.
        procrustes_mean: (marks, 2): what the model's shapes are aligned to.
        upside_down: Whether y points the other way than in the model's outlines.
    """

    modes: Modes
    procrustes_mean: Floats
    upside_down: bool

    @cached_property
    def scores(self) -> Floats:
        """(outlines, modes)."""
        return self.modes.scores(self.aligned)

    def _shapes(self) -> Floats:
        shapes = super()._shapes()
        return (
            (shapes.reshape(self.marks.shape) * [1, -1]).reshape(shapes.shape) if self.upside_down else shapes
        )

    def _target(self, shapes: Floats) -> Floats:
        return self.procrustes_mean


def project(
    outlines: OutlinesLike,
    learned: Correspondence,
    modes: Modes,
    landmarks: Landmarks,
    threads: int | None,
    progress: Progress | None,
) -> Projection:
    """Fit each outline by itself to what was learned."""
    outlines, ends = as_outlines(outlines), learned.ends
    if outlines.closed is not None and learned.outlines.closed == (not outlines.closed):
        kinds = ("open", "closed") if outlines.closed else ("closed", "open")
        raise InputError("the model is of {} outlines, but these are {}".format(*kinds))
    if not (isinstance(learned.method, Given) and len(outlines)):
        checked(outlines, ends, threads, fewest=1)
    upside_down = {outlines.y_down, learned.outlines.y_down} == {False, True}
    known = landmark_positions(outlines, ends, landmarks, threads)
    seen = replace(outlines, points=outlines.points * [1, -1]) if upside_down else outlines
    positions, flags = learned.method.place(learned, seen, known, threads, progress)
    return Projection(
        outlines=outlines,
        ends=ends,
        positions=positions,
        marks=marks_at(outlines, ends, positions, threads),
        flags=flags,
        landmark_marks=learned.landmark_marks,
        modes=modes,
        procrustes_mean=learned.procrustes_mean,
        upside_down=upside_down,
    )
