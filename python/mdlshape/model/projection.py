"""New outlines, as a finished model sees them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._support.arguments import Progress
from ..correspondence import Correspondence
from ..correspondence.automatic import sampling_order
from ..correspondence.configurations import Configurations, marks_at
from ..correspondence.given import Given
from ..correspondence.landmarks import Landmarks, landmark_positions
from ..errors import InputError, listed, notify
from ..specimens.outlines import Outlines, OutlinesLike, as_outlines
from ..specimens.packing import Floats
from ..specimens.soundness import checked
from .modes import Modes

WITNESSES_OF_Y = 32
"""How many outlines are tried both ways up, where files do not say which way y points."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Projection(Configurations):
    """New outlines with the model's marks on them, and their scores. See `Configurations` for the marks.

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
    outlines = as_outlines(outlines)
    if outlines.closed is not None and learned.outlines.closed == (not outlines.closed):
        kinds = ("open", "closed") if outlines.closed else ("closed", "open")
        raise InputError("the model is of {} outlines, but these are {}".format(*kinds))
    if not (isinstance(learned.method, Given) and len(outlines)):
        checked(outlines, learned.ends, threads, fewest=1)
    if y_is_in_doubt(outlines, learned):
        outlines = replace(outlines, y_down=settle_y(outlines, learned, modes, threads))
    return place(outlines, learned, modes, landmarks, threads, progress)


def place(
    outlines: Outlines,
    learned: Correspondence,
    modes: Modes,
    landmarks: Landmarks,
    threads: int | None,
    progress: Progress | None = None,
) -> Projection:
    """Do as `project` does, for outlines that have been checked."""
    upside_down = {outlines.y_down, learned.outlines.y_down} == {False, True}
    known = landmark_positions(outlines, learned.ends, landmarks, threads)
    seen = replace(outlines, points=outlines.points * [1, -1]) if upside_down else outlines
    positions, flags = learned.method.place(learned, seen, known, threads, progress)
    return Projection(
        outlines=outlines,
        ends=learned.ends,
        positions=positions,
        marks=marks_at(outlines, learned.ends, positions, threads),
        flags=flags,
        landmark_marks=learned.landmark_marks,
        modes=modes,
        procrustes_mean=learned.procrustes_mean,
        upside_down=upside_down,
    )


def y_is_in_doubt(outlines: Outlines, learned: Correspondence) -> bool:
    """Return whether files do not say which way y points, and it matters. Arrays are taken as they come."""
    silent = bool(outlines.sources) and outlines.y_down is None
    return silent and learned.outlines.y_down is not None and not learned.settings.get("reflect")


def settle_y(outlines: Outlines, learned: Correspondence, modes: Modes, threads: int | None) -> bool:
    """Return whether y points down, if the shapes lie clearly nearer to the model one way than the other."""
    few = outlines[
        np.argsort(sampling_order(outlines, learned.ends, threads), kind="stable")[:WITNESSES_OF_Y]
    ]
    up, down = (
        ((place(replace(few, y_down=way), learned, modes, None, threads).aligned - modes.mean) ** 2).sum(
            (1, 2)
        )
        for way in (False, True)
    )
    # Of a symmetric kind of shape, the mirror image is as near as the original, give or take the variance.
    gain = np.median(up - down)
    if abs(gain) <= max(modes.total * (0.25 + 2 / np.sqrt(len(few))), 0.25 * np.median(up + down)):
        raise InputError(
            f"y points {'down' if learned.outlines.y_down else 'up'} in the model, but"
            f" {listed(outlines.sources, 1)} does not say, and the shapes could be read either way;"
            " give 'up' or 'down' with y_axis= (--y-axis)"
        )
    notify(f"y was taken to point {'down' if gain > 0 else 'up'}, since the shapes fit the model only so")
    return bool(gain > 0)
