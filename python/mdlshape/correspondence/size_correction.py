"""Taking the trend with size out of marks, on the specimens that show it and on new ones."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..errors import InputError, listed
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from .positions import Mask, mirrored_where
from .procrustes import aligned_to, as_complex, as_xy


class SizeDesign(NamedTuple):
    """How a set's trend with size is found, whatever its marks.

    Attributes:
        log_sizes: (specimens,).
        weights: (specimens,): the slope is the sum of the aligned marks times these.
        column: The title of the sizes in the table: "size" for centroid sizes, and None for a list.
    """

    log_sizes: Floats
    weights: Floats
    column: str | None


@dataclass(frozen=True, eq=False)
class SizeCorrection:
    """The (marks, 2) `slope` of shapes that are aligned to `mean`, on their log size less `centre`.

    `column` is as in `SizeDesign`, and `unit` is that of the specimens.
    """

    mean: Floats
    slope: Floats
    centre: float
    column: str | None
    unit: str | None

    @classmethod
    def learn(cls, design: SizeDesign, aligned: Floats, mean: Floats, unit: str | None) -> Self:
        """Learn from (specimens, marks, 2) marks that are aligned to the mean."""
        slope = np.tensordot(design.weights, aligned, 1)
        return cls(mean, slope, float(design.log_sizes.mean()), design.column, unit)

    def apply(self, marks: Floats, mirrored: Mask, parts: Parts, log_sizes: Floats) -> Floats:
        """Return the (specimens, marks, 2) marks that they would have at the mean size, as they lie."""
        modelled = mirrored_where(mirrored, marks)
        aligned, sizes = aligned_to(self.mean, modelled, parts)
        shapes = parts.once(aligned - np.multiply.outer(log_sizes - self.centre, self.slope))
        own, fits, shapes = (
            as_complex(parts.once(modelled)),
            as_complex(parts.once(aligned)),
            as_complex(shapes),
        )
        centres = own.mean(1, keepdims=True)
        turns = np.exp(1j * np.angle((fits.conj() * (own - centres)).sum(1)))
        factors = turns * sizes / np.linalg.norm(shapes, axis=1)
        return mirrored_where(mirrored, parts.repeated(as_xy(centres + factors[:, None] * shapes)))

    def log_sizes_of(self, outlines: Outlines, marks: Floats, parts: Parts) -> Floats:
        """Return the (specimens,) log sizes of new specimens, or refuse any that has none to compare."""
        why = "the model's shapes are corrected for size"
        if self.column == "size":
            if outlines.unit != self.unit:
                units = [unit or "no stated unit" for unit in (self.unit, outlines.unit)]
                raise InputError(f"{why} in {units[0]}, but these specimens are in {units[1]}")
            sizes = aligned_to(self.mean, marks, parts)[1]
            if outlines.unscaled is not None:
                sizes[outlines.unscaled] = np.nan
        elif self.column is None:
            raise InputError(
                f"{why} by a list, which says nothing of new specimens; give size_corrected the title of a"
                " column"
            )
        elif self.column in outlines.facts and outlines.facts[self.column].dtype.kind in "iuf":
            sizes = outlines.facts[self.column].astype(float)
        else:
            raise InputError(f"{why} by the column {self.column!r}, so new specimens need its numbers too")
        if lacking := [outlines.names[row] for row in np.flatnonzero(~((sizes > 0) & np.isfinite(sizes)))]:
            raise InputError(f"{why}, but there is no size for {listed(lacking)}")
        return np.log(sizes)
