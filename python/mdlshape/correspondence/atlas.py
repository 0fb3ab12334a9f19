"""What gives new specimens their marks and aligns them. It holds no names, tables or outlines."""

from dataclasses import dataclass, replace

import numpy as np

from .._support.arguments import Progress
from ..errors import InputError
from ..specimens.outlines import Outlines, OutlinesLike, as_outlines
from ..specimens.packing import Floats
from ..specimens.parts import UNNAMED, Parts, check_part_names
from ..specimens.soundness import checked
from .batch import Batch
from .envelope import Envelope
from .flags import Flag
from .missing import Imputer, completed
from .placer import Placer
from .positions import observed_marks
from .profiles import turned_over
from .size_correction import SizeCorrection
from .sliding import Sliding, Unslid, held_mask


@dataclass(frozen=True, eq=False, kw_only=True)
class Atlas:
    """All that is learned from a set, but for its modes. Fields that a `Correspondence` has mean the same.

    Attributes:
        y_down: Which way y pointed in the set, as in `Outlines`.
        closed: What the set's source said of its curves, likewise.
    """

    placer: Placer
    slidings: tuple[Sliding, ...]
    size_correction: SizeCorrection | None
    parts: Parts
    landmark_marks: tuple[int, ...]
    pinned_marks: tuple[int, ...]
    imputer: Imputer | None
    envelope: Envelope
    procrustes_mean: Floats
    y_down: bool | None
    closed: bool | None

    @property
    def guided(self) -> list[str]:
        """The curves whose marks images guide."""
        return self.placer.guided(self.parts)

    @property
    def lies_on_curves(self) -> bool:
        """Whether marks lie at their positions along the curves, rather than on the vertices."""
        return self.placer.slides or bool(self.slidings)

    def admit(self, specimens: OutlinesLike, threads: int | None) -> Outlines:
        """Return new specimens with the atlas's parts in its order, or refuse unsound ones."""
        outlines, names = as_outlines(specimens, self.parts.ends), list(self.parts)
        outlines = outlines.in_order_of(self.parts, self.parts.names_of(self.landmark_marks))
        if outlines.closed is not None and self.closed == (not outlines.closed):
            kinds = ("open", "closed") if outlines.closed else ("closed", "open")
            raise InputError("the model is of {} outlines, but these are {}".format(*kinds))
        (first, *others) = outlines.parts
        if len(names) == 1 and not others and UNNAMED in (first, *names):
            outlines = replace(outlines, parts={names[0]: outlines.parts[first]})
        elif names == [UNNAMED] or (first == UNNAMED and not others and UNNAMED not in names):
            advice = "; pick one with part= (--part)" if others else ""
            raise InputError(
                f"the model has {_parts_in_words(names)}, but these specimens have"
                f" {_parts_in_words([first, *others])}{advice}"
            )
        for name in outlines.parts:
            if name not in names and len(owners := outlines.having(name)):
                check_part_names([name], names, f"specimen {outlines.names[owners[0]]!r}")
        outlines = outlines.with_parts({name: outlines.parts.get(name) for name in names})
        for part in self.parts.each:
            if not part.is_curve:
                outlines.loose_points(part.name, part.size)
        if self.placer.slides or not len(outlines):
            checked(outlines, self.parts.ends, threads, fewest=1)
        return outlines

    def check_images(self, given: bool) -> None:
        """Refuse to do without images if they guided the marks, or to take any if there were none."""
        if not given and self.guided:
            raise InputError(
                "images guided the model's marks, so new specimens need theirs too; give images= (--images)"
            )
        if given and not self.placer.channels:
            raise InputError(
                "the model was fitted without images, so they cannot guide new marks; leave them out, or fit"
                " it again with images= (--images)"
            )

    def mark(
        self, batch: Batch, threads: int | None, progress: Progress | None = None
    ) -> tuple[Floats, Floats, np.ndarray]:
        """Return the positions, marks and flags of specimens that were admitted, each found by itself."""
        outlines, parts = batch.outlines, self.parts
        upside_down = self.is_upside_down(outlines)
        upright = replace(batch, outlines=turned_over(outlines)) if upside_down else batch
        positions, flags = self.placer.place(upright, parts, threads, progress)
        mirrored = (flags & Flag.FLIPPED != 0) != upside_down
        for sliding in self.slidings:
            held = held_mask(parts, self.landmark_marks, self.pinned_marks)
            positions = sliding.apply(Unslid(outlines, parts, positions, held, mirrored), threads)
        marks = observed_marks(outlines, parts, positions if self.lies_on_curves else None, threads)
        marks = completed(marks, mirrored, self.imputer)
        if correction := self.size_correction:
            marks = correction.apply(marks, mirrored, parts, correction.log_sizes_of(outlines, marks, parts))
        return positions, marks, flags

    def is_upside_down(self, outlines: Outlines) -> bool:
        """Return whether y is known to point the other way in these specimens."""
        return {outlines.y_down, self.y_down} == {False, True}


def _parts_in_words(names: list[str]) -> str:
    return "one unnamed part" if names == [UNNAMED] else f"the parts {', '.join(map(repr, names))}"
