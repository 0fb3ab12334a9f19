"""Projecting new specimens on a fitted shape model, which gives them its marks and their scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._support.arguments import Progress
from ..correspondence.atlas import Atlas
from ..correspondence.configurations import Configurations
from ..correspondence.envelope import Envelope
from ..correspondence.landmarks import Landmarks
from ..correspondence.outliers import flagged
from ..correspondence.profiles import Pictures
from ..correspondence.sampling import sampling_keys
from ..errors import InputError, listed, notify
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from .modes import Modes

WITNESSES_OF_Y = 32
"""How many outlines are tried both ways up, where files do not say which way y points."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Projection(Configurations):
    """New specimens with the model's marks on them, and their scores. See `Configurations` for the marks.

    Attributes:
        modes: The model's.
        envelope: What the model judges specimens by.
        procrustes_mean: (marks, 2): what the model's shapes are aligned to.
        upside_down: Whether y points the other way than in the model's outlines.
    """

    modes: Modes
    envelope: Envelope
    procrustes_mean: Floats
    upside_down: bool

    @cached_property
    def scores(self) -> Floats:
        """(specimens, modes)."""
        return self.modes.scores(self.aligned)

    def modelled_marks(self) -> Floats:
        """Return (specimens, marks, 2): the marks as they are modelled, with y pointing as in the model."""
        return super().modelled_marks() * [1, -1] if self.upside_down else super().modelled_marks()

    def _envelope(self) -> Envelope:
        return self.envelope

    def _target(self) -> Floats:
        return self.procrustes_mean


def project(
    outlines: Outlines,
    atlas: Atlas,
    modes: Modes,
    landmarks: Landmarks,
    threads: int | None,
    progress: Progress | None = None,
    pictures: Pictures | None = None,
) -> Projection:
    """Fit each specimen that the atlas has admitted by itself."""
    if y_is_in_doubt(outlines, atlas):
        outlines = outlines.with_y_down(settle_y(outlines, atlas, modes, threads))
    projection = unjudged(
        outlines, atlas, modes, *atlas.mark(outlines, landmarks, threads, progress, pictures)
    )
    return flagged(projection, projection.flags)


def unjudged(
    outlines: Outlines, atlas: Atlas, modes: Modes, positions: Floats, marks: Floats, flags: np.ndarray
) -> Projection:
    """Return the projection of what `Atlas.mark` gave, before its outliers are `flagged`."""
    return Projection(
        outlines=outlines,
        parts=atlas.parts,
        positions=positions,
        marks=marks,
        flags=flags,
        landmark_marks=atlas.landmark_marks,
        pinned_marks=atlas.pinned_marks,
        modes=modes,
        envelope=atlas.envelope,
        procrustes_mean=atlas.procrustes_mean,
        upside_down=atlas.is_upside_down(outlines),
    )


def y_is_in_doubt(outlines: Outlines, atlas: Atlas) -> bool:
    """Return whether files do not say which way y points, and it matters. Arrays are taken as they come."""
    silent = bool(outlines.sources) and outlines.y_down is None
    return silent and atlas.y_down is not None and not atlas.placer.settings.get("reflect")


def settle_y(outlines: Outlines, atlas: Atlas, modes: Modes, threads: int | None) -> bool:
    """Return whether y points down, if the shapes lie clearly nearer to the model one way than the other."""
    keys = sampling_keys(outlines, atlas.parts.ends, np.empty((len(outlines), 0), bool), threads)
    few = outlines[np.argsort(keys[:, 0], kind="stable")[:WITNESSES_OF_Y]]
    up, down = (
        ((project(few.with_y_down(way), atlas, modes, None, threads).aligned - modes.mean) ** 2).sum((1, 2))
        for way in (False, True)
    )
    # Of a symmetric kind of shape, the mirror image is as near as the original, give or take the variance.
    gain = np.median(up - down)
    if abs(gain) <= max(modes.total * (0.25 + 2 / np.sqrt(len(few))), 0.25 * np.median(up + down)):
        raise InputError(
            f"y points {'down' if atlas.y_down else 'up'} in the model, but"
            f" {listed(outlines.sources, 1)} does not say, and the shapes could be read either way;"
            " give 'up' or 'down' with y_axis= (--y-axis)"
        )
    notify(f"y was taken to point {'down' if gain > 0 else 'up'}, since the shapes fit the model only so")
    return bool(gain > 0)
