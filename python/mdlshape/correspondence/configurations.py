"""Outlines with marks on them: what a correspondence and a projection have in common."""

from dataclasses import dataclass
from enum import IntFlag
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._support.arguments import thread_count
from ..errors import listed, notify
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.survey import packed

Mask = NDArray[np.bool_]


class Flag(IntFlag):
    """What may be said of an outline. The core sets the same bits."""

    REVERSED = 1
    FLIPPED = 2
    MIRRORED = 4
    AMBIGUOUS = 8
    OUTLIER = 16
    DISORDERED = 32


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Configurations:
    """Outlines and their marks.

    Attributes:
        outlines: As they were given.
        ends: "closed", "fixed" or "free".
        positions: (outlines, marks): each mark's fraction of the way along its outline as given, in [0, 1].
            They fall along an outline that is `reversed`.
        marks: (outlines, marks, 2), in the outlines' own coordinates.
        flags: (outlines,): the bits behind `reversed`, `flipped`, `mirrored`, `ambiguous` and `outliers`.
        landmark_marks: The index of the mark that stands on each known landmark.
    """

    outlines: Outlines
    ends: str
    positions: Floats
    marks: Floats
    flags: NDArray[np.int32]
    landmark_marks: tuple[int, ...] = ()

    @property
    def reversed(self) -> Mask:
        """(outlines,): where the marks run against the order of the vertices."""
        return self.flags & Flag.REVERSED != 0

    @property
    def flipped(self) -> Mask:
        """(outlines,): where the mirror image was modelled, as `reflect=True` allows."""
        return self.flags & Flag.FLIPPED != 0

    @property
    def mirrored(self) -> Mask:
        """(outlines,): those that look like mirror images of the others, and were left so."""
        return self.flags & Flag.MIRRORED != 0

    @property
    def ambiguous(self) -> Mask:
        """(outlines,): those that match almost as well with another start or direction."""
        return self.flags & Flag.AMBIGUOUS != 0

    @property
    def outliers(self) -> Mask:
        """(outlines,): those that match far worse than the rest. They had no say in the others' marks."""
        return self.flags & Flag.OUTLIER != 0

    @property
    def landmarks(self) -> Floats | None:
        """(outlines, landmarks, 2): the known landmarks, carried to every outline, or None."""
        return self.marks[:, self.landmark_marks] if self.landmark_marks else None

    @property
    def aligned(self) -> Floats:
        """(outlines, marks, 2): the full Procrustes fits of the marks to their mean, whose norm is 1."""
        return self._fits[0].reshape(self.marks.shape)

    @property
    def sizes(self) -> Floats:
        """(outlines,): the centroid size of the marks, in the outlines' own units."""
        return self._fits[1]

    def names_where(self, mask: Mask) -> list[str]:
        """Return the names of the outlines where a mask such as `outliers` is true."""
        return [self.outlines.names[i] for i in np.flatnonzero(mask)]

    def notify_of_mirror_images(self) -> None:
        """Warn of the outlines that are `mirrored`."""
        if names := self.names_where(self.mirrored):
            notify(
                f"outline{'s' * (len(names) > 1)} {listed(names)}: the mirror image fits the set much better."
                " To model left and right sides together, use reflect=True (--reflect)"
            )

    def _shapes(self) -> Floats:
        """Return (outlines, 2 marks): the marks as they are modelled, mirrored where flipped."""
        marks = self.marks
        if self.flipped.any():
            marks = np.where(self.flipped[:, None, None], marks * [-1, 1], marks)
        return marks.reshape(len(marks), -1)

    def _target(self, shapes: Floats) -> Floats:
        """Return the (marks, 2) mean that the shapes are fitted to."""
        raise NotImplementedError

    @cached_property
    def _fits(self) -> tuple[Floats, Floats]:
        shapes = self._shapes()
        return _core.geometry.fit_marks(shapes, self._target(shapes))

    def __repr__(self) -> str:
        count, marks = self.positions.shape
        return f"<{type(self).__name__}: {count:,} outlines, {marks} marks, {self.ends} ends>"


def marks_at(outlines: Outlines, ends: str, positions: Floats, threads: int | None = None) -> Floats:
    """Return the (outlines, n, 2) points at (outlines, n) positions."""
    return packed(outlines, ends).points_at(positions, thread_count(threads)).reshape(*positions.shape, 2)


def unwound(positions: Floats, ends: str, backwards: Mask) -> Floats:
    """Return (outlines, P + 1) rising positions, measured the way the marks run and not reduced modulo 1."""
    rising = np.where(backwards[:, None], 1 - positions, positions)
    if ends != "closed":
        return rising
    first = (rising[:, :1] + 0.5) % 1 - 0.5
    return np.hstack([first + (rising - rising[:, :1]) % 1, first + 1])


def wound(rising: Floats, ends: str, backwards: Mask) -> Floats:
    """Return the positions on the outlines as given: the inverse of `unwound`."""
    positions = np.where(backwards[:, None], 1 - rising, rising)
    return positions[:, :-1] % 1 if ends == "closed" else positions.clip(0, 1)
