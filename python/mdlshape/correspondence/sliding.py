"""Even spacing, and sliding from there by bending energy or Procrustes distance. See cpp/slide/sliding.h."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from .. import _core
from .._support import limits
from .._support.arguments import thread_count
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from .missing import mean_of_incomplete
from .packing import for_core
from .positions import Mask, mirrored_where, observed_marks

SLIDES = ("mdl", "bending", "distance", "none")

_NO_REFERENCE = np.empty((0, 2))


class Unslid(NamedTuple):
    """Specimens whose marks have their starts, ends and directions, and are yet to slide.

    Attributes:
        positions: (specimens, marks).
        held: (marks,) or (specimens, marks): those that stay where they are, besides the ends of open curves.
        mirrored: (specimens,): those whose mirror image is modelled.
    """

    outlines: Outlines
    parts: Parts
    positions: Floats
    held: Mask
    mirrored: Mask

    def for_core(self) -> tuple[_core.mdl.SpecimenSet, _core.slide.SlidingMarks]:
        """Return the core's view of the specimens and of their marks."""
        counted = np.isin(np.arange(self.parts.mark_count), self.parts.distinct)
        held = np.broadcast_to(self.held, self.positions.shape).copy()
        counts = [part.size for part in self.parts.each]
        marks = _core.slide.SlidingMarks(counts, self.positions, held, counted, self.mirrored)
        return for_core(self.outlines, self.parts), marks


@dataclass(frozen=True, eq=False)
class Sliding:
    """A criterion of `SLIDES` other than "mdl", and the (marks, 2) mean that marks slide towards."""

    criterion: str
    reference: Floats

    @classmethod
    def none(cls) -> Self:
        """Return even spacing alone."""
        return cls("none", _NO_REFERENCE)

    @classmethod
    def learn(cls, criterion: str, unslid: Unslid, threads: int | None) -> Self:
        """Learn the reference from a set."""
        if criterion == "none":
            return cls.none()
        if criterion == "bending":
            what = "marks to slide by bending energy"
            limits.at_most(limits.BENDING_MARKS, len(unslid.parts.distinct), what, "each specimen")
        even = observed_marks(unslid.outlines, unslid.parts, cls.none().apply(unslid, threads), threads)
        mean = mean_of_incomplete(mirrored_where(unslid.mirrored, even))
        reference = _core.slide.learn_reference(*unslid.for_core(), criterion, mean, thread_count(threads))
        return cls(criterion, reference)

    def apply(self, unslid: Unslid, threads: int | None) -> Floats:
        """Return the (specimens, marks) positions that each specimen's marks slide to."""
        if not unslid.parts.curves:
            return unslid.positions
        threads = thread_count(threads)
        return _core.slide.slide_marks(*unslid.for_core(), self.criterion, self.reference, threads)


def held_mask(parts: Parts, *marks: tuple[int, ...]) -> Mask:
    """Return (marks,): true of those that are among these indices."""
    return np.isin(np.arange(parts.mark_count), [mark for some in marks for mark in some])
