"""Specimens with their marks, parts and table: what figures, tests and writers take from any result."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from .._support.batches import Batches
from .._support.rows import Rows, spread_rows
from ..specimens.measures import free_title, measure_columns
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from ..specimens.table import as_frame
from .copies import first_copies
from .envelope import Envelope, Measures
from .flags import Flag
from .positions import Mask, mirrored_where, observed_marks
from .procrustes import aligned_to, alignment_sums, find_mean, preshapes
from .sampling import JOINT_OUTLINES
from .sliding import Sliding, Unslid, held_mask

if TYPE_CHECKING:
    from pandas import DataFrame

NO_COMMON_PLAN = (
    "Most of these shapes match about as well from another start or direction, so they have no common plan"
    " or are symmetric. The scores describe their form, but a mark is not the same anatomy on each."
)
_FEW_ENOUGH_TO_LOOK_AT = 10


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Configurations:
    """Specimens and their marks, which morphometricians call configurations of landmarks and semilandmarks.

    Attributes:
        outlines: The specimens as they were given.
        parts: From each part's name to its slice of the marks. It also has their ends.
        positions: (specimens, marks): each mark's fraction of the way along its curve as given, in [0, 1].
            They fall along a curve that was traced the other way. Loose and missing marks have NaN.
        marks: (specimens, marks, 2), in the specimens' own coordinates, with estimates for missing ones.
        flags: (specimens,): the bits behind `reversed`, `flipped`, `mirrored`, `ambiguous` and `outliers`.
        landmark_marks: The index of the mark that stands on each landmark that `landmarks=` gave.
        pinned_marks: Those of the marks that a loose landmark holds in place, since it lies on their curve.
        reference: (marks, 2): the mean to align to, if it is not to be found from these specimens.
        judged_by: Likewise the `envelope`.
    """

    outlines: Outlines
    parts: Parts
    positions: Floats
    marks: Floats
    flags: NDArray[np.int32]
    landmark_marks: tuple[int, ...] = ()
    pinned_marks: tuple[int, ...] = ()
    reference: Floats | None = None
    judged_by: Envelope | None = None

    @property
    def ends(self) -> Any:
        """For one part "closed", "fixed", "free" or "points", and for several a dict of those."""
        return self.parts.ends_as_given

    @property
    def mark_names(self) -> list[str]:
        """For each mark its landmark's own name, or else its part and its number there, from 1."""
        return self.parts.mark_names

    @property
    def reversed(self) -> Mask:
        """(specimens,): where the marks of a curve run against the order of its vertices."""
        return self.flags & Flag.REVERSED != 0

    @property
    def flipped(self) -> Mask:
        """(specimens,): where the mirror image was modelled, as `reflect=True` allows."""
        return self.flags & Flag.FLIPPED != 0

    @property
    def mirrored(self) -> Mask:
        """(specimens,): those that look like mirror images of the others, and were left so."""
        return self.flags & Flag.MIRRORED != 0

    @property
    def ambiguous(self) -> Mask:
        """(specimens,): those that match almost as well with another start or direction."""
        return self.flags & (Flag.AMBIGUOUS | Flag.DISORDERED) != 0

    @property
    def lacks_common_plan(self) -> bool:
        """Whether most are `ambiguous`, and too many to look at one by one, as cells are."""
        return bool(self.ambiguous.sum() > max(len(self.flags) / 2, _FEW_ENOUGH_TO_LOOK_AT))

    @property
    def outliers(self) -> Mask:
        """(specimens,): those that lie further from the model than 99% of sound specimens do."""
        return self.flags & Flag.OUTLIER != 0

    @property
    def left_out(self) -> Mask:
        """(specimens,): those that have scores, but no say in the mean, the modes or the tests."""
        return self.flags & Flag.LEFT_OUT != 0

    @cached_property
    def missing(self) -> Mask:
        """(specimens, marks): the marks that were not observed, but estimated from the model."""
        missing = np.isnan(self.positions)
        for part in self.parts.each:
            if not part.is_curve:
                missing[:, part.marks] = np.isnan(self.outlines.loose_points(part.name, part.size)[..., 0])
        return missing

    @property
    def estimated(self) -> Mask:
        """(specimens,): those that have `missing` marks."""
        return np.any(self.missing, axis=1)

    @cached_property
    def copies(self) -> Rows:
        """(specimens,): the row of the first specimen with just the same points, usually its own."""
        return first_copies(self.outlines)

    @property
    def landmarks(self) -> Floats | None:
        """(specimens, landmarks, 2): the known landmarks, carried to every specimen, or None."""
        return self.marks[:, self.landmark_marks] if self.landmark_marks else None

    @property
    def aligned(self) -> Floats:
        """(specimens, marks, 2): the marks after Procrustes alignment to their mean, whose norm is 1."""
        return self._fits[0]

    @property
    def sizes(self) -> Floats:
        """(specimens,): the centroid size of the marks, in `outlines.unit`. It is NaN for the `unscaled`."""
        unscaled = self.outlines.unscaled
        return self._fits[1] if unscaled is None else np.where(unscaled, np.nan, self._fits[1])

    @property
    def distances(self) -> Floats:
        """(specimens,): the distance within the model: the root mean square score, in deviations."""
        return self.model_measures.distances

    @property
    def residuals(self) -> Floats:
        """(specimens,): the distance from the model, as the share of its size that the main modes leave."""
        return self.model_measures.residuals

    @property
    def misfits(self) -> Floats:
        """(specimens, marks): each mark's miss of where the rest put it, over the usual; NaN if missing."""
        return self.model_measures.misfits

    @cached_property
    def model_measures(self) -> Measures:
        """Those three. A specimen that the model was learned from is measured as if it had been held out."""
        marks, missing, typical = self.modelled_points(), self.missing[:, self.parts.distinct], self.typical
        pieces = (slice(first, first + 4096) for first in range(0, len(marks), 4096))
        measures = [self.envelope.measure(marks[some], missing[some], typical[some]) for some in pieces]
        distances, residuals, misfits = map(np.concatenate, zip(*measures, strict=True))
        return Measures(distances, residuals, self.parts.repeated(misfits[..., None])[..., 0])

    @property
    def typical(self) -> Mask:
        """(specimens,): those that the envelope is learned from."""
        chosen = self.flags & Flag.TYPICAL != 0
        if self.judged_by is None and not chosen.any():  # Only `correspond` chooses them.
            chosen[spread_rows(len(chosen), JOINT_OUTLINES)] = True
        return chosen

    @cached_property
    def envelope(self) -> Envelope:
        """What specimens are judged by: the model of the typical ones, and the limits of the usual."""
        return self.judged_by or self.envelope_of(self.typical)

    def envelope_of(self, chosen: Mask) -> Envelope:
        """Return the envelope of some of the specimens."""
        marks = self.parts.once(mirrored_where(self.flipped[chosen], self.marks[chosen]))
        return Envelope.learn(marks, self.missing[chosen][:, self.parts.distinct])

    @cached_property
    def procrustes_mean(self) -> Floats:
        """(marks, 2), of unit norm: in the specimens' usual pose if they have one, else lying flat."""
        if self.reference is not None:
            return self.reference
        return procrustes_mean_of(Batches.whole(self, len(self.marks)), self.parts)

    @property
    def table(self) -> "DataFrame":
        """By name, a row for each specimen: `name`, `label`, the user's columns, `size`, measures, flags."""
        return as_frame(self.table_columns())

    def table_columns(self) -> dict[str, Any]:
        """Return the columns of `table`, without pandas."""
        unit = (
            {"size_unit": np.full(len(self.marks), self.outlines.unit, object)} if self.outlines.unit else {}
        )
        return (
            self.outlines.table_columns() | {"size": self.sizes} | unit | self.measures | self.flag_columns()
        )

    @cached_property
    def measures(self) -> dict[str, Floats]:
        """(specimens,) by title: each curve's area, length and the like, then `distance` and `residual`."""
        ours = {"distance": self.distances, "residual": self.residuals}
        return measure_columns(self.outlines, self.parts.ends, ~np.isnan(self.sizes)) | {
            free_title(title, self.outlines): values for title, values in ours.items()
        }

    def flag_columns(self) -> dict[str, Mask]:
        """Return every (specimens,) flag, by its title in tables."""
        border = self.outlines.at_border
        return ({} if border is None else {"at_border": border}) | {
            "outlier": self.outliers,
            "left_out": self.left_out,
            "ambiguous": self.ambiguous,
            "mirrored": self.mirrored,
            "flipped": self.flipped,
            "reversed": self.reversed,
            "estimated": self.estimated,
        }

    def names_where(self, mask: Mask) -> list[str]:
        """Return the names of the specimens where a mask such as `outliers` is true."""
        return [self.outlines.names[i] for i in np.flatnonzero(mask)]

    def notices(self) -> dict[str, Mask]:
        """Return what users must be told, with a place for names, and the specimens that it is true of."""
        return {
            "{}: the mirror image fits the set much better. To model left and right sides together, use"
            " reflect=True (--reflect)": self.mirrored,
            "{} would make up the first mode alone, and so was left out of the model and the tests, as"
            " keep_outliers=False (--drop-outliers) asks": self.flags & Flag.DOMINATING != 0,
            "{}: an earlier specimen has just the same points. Such copies stay in the model, but tests do"
            " not count them as independent": self.copies != np.arange(len(self.flags)),
            "missing landmarks or parts were estimated from the model for {}": self.estimated,
            "landmarks lie in another order along a curve of {} than on the rest, so they do not pin it"
            " there. Check for swapped landmarks": self.flags & Flag.DISORDERED != 0,
        }

    def evenly_spaced(self) -> Self:
        """Return the plain alternative: evenly spaced marks with the same starts, ends and landmarks."""
        positions = self._even_positions()
        marks = observed_marks(self.outlines, self.parts, positions)
        return replace(self, positions=positions, marks=np.where(np.isnan(marks), self.marks, marks))

    def without_pose(self) -> Self | None:
        """Return the result of pose="any" if the specimens were assumed to lie alike, and else None."""
        return None

    def modelled_marks(self) -> Floats:
        """Return (specimens, marks, 2): the marks as they are modelled, mirrored where flipped."""
        return mirrored_where(self.flipped, self.marks)

    def modelled_points(self) -> Floats:
        """Return (specimens, points, 2): those marks without the ones that repeat another."""
        return self.parts.once(self.modelled_marks())

    def _even_positions(self) -> Floats:
        held = held_mask(self.parts, self.landmark_marks, self.pinned_marks)
        return Sliding.none().apply(
            Unslid(self.outlines, self.parts, self.positions, held, self.flipped), None
        )

    @cached_property
    def _fits(self) -> tuple[Floats, Floats]:
        return aligned_to(self.procrustes_mean, self.modelled_marks(), self.parts)

    def __repr__(self) -> str:
        count, marks = self.positions.shape
        if len(self.parts) > 1:
            return f"<{type(self).__name__}: {count:,} specimens, {marks} marks, {len(self.parts)} parts>"
        return f"<{type(self).__name__}: {count:,} outlines, {marks} marks, {self.ends} ends>"


def procrustes_mean_of(batches: Batches[Any], parts: Parts) -> Floats:
    """Return the `procrustes_mean` of a set whose batches are `Configurations`."""
    shapes = batches.map(lambda own: (preshapes(own.modelled_points()), own.flipped, own.left_out))
    start = shapes.merge(lambda own: own[0][0], lambda firsts: firsts[0])
    mean = find_mean(start, lambda mean: shapes.sum(lambda own: alignment_sums(parts, mean, *own)))
    return parts.repeated(mean)
