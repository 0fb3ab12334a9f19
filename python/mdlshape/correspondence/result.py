"""The one result type of every solver and mode."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np

from .. import _core
from .._support import defaults, limits
from .._support.arguments import Progress, whole_number
from .._support.rows import Rows, spread_rows
from ..errors import InputError, collected_notices, listed
from ..specimens.packing import Floats
from .atlas import Atlas
from .batch import Batch
from .configurations import Configurations
from .copies import first_copies
from .flags import Flag
from .landmarks import KnownLandmarks
from .missing import Imputer, completed
from .pins import Pin
from .placer import Placer
from .positions import mirrored_where, observed_marks, runs_backwards, unwound
from .profiles import Pictures, picked
from .sampling import JOINT_OUTLINES
from .size_correction import SizeCorrection, SizeDesign
from .sliding import Sliding

_SLID = {
    "bending": "The marks on curves were slid to the least bending energy from the mean.",
    "distance": "The marks on curves were slid to the least Procrustes distance from the mean.",
    "none": "The marks on curves were spaced evenly.",
}
_TAKEN_AS = {
    "closed": "closed",
    "fixed": "open, with ends that correspond",
    "free": "open, and the stretch that all share was found",
    "points": "landmarks, which do not slide",
}


@dataclass(frozen=True, eq=False)
class History:
    """The course of a search: at the start, then after each pass.

    Attributes:
        costs: (passes + 1,).
        node_parameters: (passes + 1, outlines, nodes) for the published method, else None.
    """

    costs: Floats
    node_parameters: Floats | None = None


class Method(Protocol):
    """What a result keeps of the method that made it. Each is a dataclass of arrays and plain values."""

    @property
    def settings(self) -> dict[str, Any]:
        """The options that the method ran with."""

    @property
    def nodes(self) -> list[int]:
        """The marks that it moved."""

    def decisions(self, result: "Correspondence") -> list[str]:
        """Return sentences on what it decided for the user."""

    def resume(
        self, result: "Correspondence", passes: int, threads: int | None, progress: Progress | None
    ) -> "Correspondence":
        """Return the result of going on for more passes."""

    def without_pose(self, result: "Correspondence") -> "Correspondence | None":
        """Return the result of pose="any" if it assumed a common pose, and else None."""

    def placer(self, result: "Correspondence") -> Placer:
        """Return what places marks on new specimens."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Correspondence(Configurations):
    """Corresponding marks on a set of specimens, and how they were found. See `Configurations` for the marks.

    Attributes:
        search: The `history` of the search, if one was made.
        stop_reason: Why the search ended.
        method: Its settings and what it learned.
        known: (specimens, landmarks): the positions of those that `landmarks=` gave, with NaN elsewhere.
        slidings: What has moved the marks along their curves since the method placed them, in turn.
        imputer: What estimated the missing marks, if there are any.
        size_design: With `size_correction`, how the marks were corrected for size, if they were.
        whole_count: How many specimens the set has, if these are only a sample of it.
        corrections: The rows of the table of corrections that it obeys.
        pictures: Each specimen's image, if any were given: its `path`, and `pixels()` to read it. A saved
            model keeps the paths with its specimens, and no arrays.
        title: For the heading of figures.
    """

    search: History | None = None
    stop_reason: str = "no search was made"
    method: Method
    known: Floats | None = None
    slidings: tuple[Sliding, ...] = ()
    imputer: Imputer | None = None
    size_design: SizeDesign | None = None
    size_correction: SizeCorrection | None = None
    whole_count: int | None = None
    corrections: list[dict[str, Any]] = field(default_factory=list)
    pictures: Pictures | None = None
    title: str = ""

    @classmethod
    def of_observed(cls, marks: Floats, **fields: Any) -> Self:
        """Return the result of marks that have NaN where they are missing, with estimates for those."""
        imputer, flipped = None, fields["flags"] & Flag.FLIPPED != 0
        if (gaps := np.isnan(marks[..., 0])).any():
            if (unseen := gaps.all(0)).any():
                raise InputError(f"{fields['parts'].describe(unseen.argmax())} is missing on every specimen")
            imputer = _imputer_of(mirrored_where(flipped, marks))
        return cls(marks=completed(marks, flipped, imputer), imputer=imputer, **fields)

    @property
    def settings(self) -> dict[str, Any]:
        """The options that the search ran with."""
        slid = {"slide": self.slidings[-1].criterion} if self.slidings else {}
        return {"ends": self.ends, **self.method.settings, **slid}

    @cached_property
    def placer(self) -> Placer:
        """What finds the marks of any one specimen, before they slide or are corrected for size."""
        return self.method.placer(self)

    @property
    def guided(self) -> list[str]:
        """The curves whose marks the images guided."""
        return self.placer.guided(self.parts)

    @cached_property
    def copies(self) -> Rows:
        """(specimens,): as in `Configurations`, but not where images gave equal outlines other marks."""
        firsts = first_copies(self.outlines)
        if not self.pictures:
            return firsts
        alike = np.isclose(self.positions, self.positions[firsts], rtol=0, atol=0, equal_nan=True).all(1)
        return np.where(alike, firsts, np.arange(len(firsts)))

    @property
    def pins(self) -> list[Pin]:
        """The loose landmarks that hold the `pinned_marks`."""
        return self.placer.pins

    @property
    def landmark_errors(self) -> dict[str, float]:
        """By `mark_names`, how far each landmark is expected to be missed on a specimen that has none.

        It is the mean distance along the curve, as a share of its length, by cross-validation. A landmark
        that fewer than 8 specimens have is not listed.
        """
        repeats = self.parts.repeats
        held = [repeats.get(mark, mark) for mark in (*self.landmark_marks, *self.pinned_marks)]
        return {self.mark_names[held[own.landmark]]: own.error for own in self.placer.regressions}

    @property
    def can_be_corrected(self) -> bool:
        """Whether a table of corrections can change it, which is so of the results of `correspond`."""
        return self.placer.name == "automatic"

    @property
    def batch(self) -> Batch:
        """The specimens with their known landmarks and pictures, to place their marks again."""
        names = self.parts.names_of(self.landmark_marks)
        positions = np.empty((len(self.outlines), 0)) if self.known is None else self.known
        return Batch(
            self.outlines, KnownLandmarks(positions, self.placer.landmark_curves, names), self.pictures
        )

    def guiding_pictures(self) -> Pictures | None:
        """Return the pictures that it takes to place such marks afresh, or None if no images guided them."""
        if self.guided and not self.pictures:
            raise InputError(
                "the images that guided the marks were arrays, which are not saved; fit the model again"
            )
        return self.pictures if self.guided else None

    @property
    def nodes(self) -> list[int]:
        """The marks that the search moved. With P marks, node P is the end and P + 1 an open start."""
        return self.method.nodes

    @cached_property
    def node_parameters(self) -> Floats:
        """(outlines, nodes), in the order of `nodes`, measured the way that the marks run."""
        if self.search and self.search.node_parameters is not None:
            return self.search.node_parameters[-1]
        if not self.nodes:
            return np.empty((len(self.outlines), 0))
        rising = unwound(self.positions, self.ends, self.reversed)
        return _core.published.Hierarchy(self.ends, rising.shape[1] - 1, self.nodes).parameters_from(rising)

    @property
    def history(self) -> History:
        """The cost at the start and after each pass. Without a search it has only the description length."""
        return self.search or History(np.array([self.description_length]))

    @property
    def cost(self) -> float:
        """The whole cost that the search ended with."""
        return float(self.history.costs[-1])

    @cached_property
    def description_length(self) -> float:
        """The description length of the marks, without the cost's other terms."""
        shapes = self.modelled_points().reshape(len(self.marks), -1)[~self.left_out]
        return _core.mdl.description_length(shapes, self.settings.get("sigma_cut", defaults.SIGMA_CUT), 1)

    @property
    def is_sample(self) -> bool:
        """Whether it stands for more specimens than it has."""
        return (self.whole_count or 0) > len(self.outlines)

    @property
    def decisions(self) -> list[str]:
        """Sentences on what was decided for the user."""
        sentences = list(self.outlines.decisions)
        if self.is_sample:
            whole, shown = f"{self.whole_count:,}", f"{len(self.outlines):,}"
            sentences.insert(
                0,
                f"The modes are of all {whole}; the rest is said of a sample of {shown}, which is not"
                " tested.",
            )
        for kind in dict.fromkeys(self.parts.ends.values()):
            those = [name for name, own in self.parts.ends.items() if own == kind]
            who = "The outlines were" if self.parts.curves else "The points were"
            if len(self.parts) > 1:
                who = f"Part {listed(those)} was" if len(those) == 1 else f"Parts {listed(those)} were"
            sentences.append(f"{who} taken as {_TAKEN_AS[kind]}.")
        sentences += self.method.decisions(self)
        if self.slidings and self.parts.curves:
            sentences.append(_SLID[self.slidings[-1].criterion])
        if self.size_design:
            sentences.append("Each shape was corrected to the mean size, by regression on log size.")
        against = np.zeros(len(self.outlines), bool)
        for part in self.parts.curves:
            rows = self.outlines.having(part.name)
            backwards = runs_backwards(self.positions[rows, part.marks], part.ends)
            against[rows] |= backwards != (2 * backwards.sum() > len(rows))
        if against.any():
            sentences.append(f"{against.sum():,} of them had been traced the other way round.")
        if corrected := list(dict.fromkeys(row["name"] for row in self.corrections)):
            sentences.append(f"Corrections were made to {listed(corrected)}.")
        if self.flipped.any():
            sentences.append(f"Mirror images were flipped: {listed(self.names_where(self.flipped))}.")
        return sentences

    def resume(
        self, passes: int, *, threads: int | None = None, progress: Progress | None = None
    ) -> "Correspondence":
        """Return a new result, as if the first call had asked for this many more passes."""
        more = self.method.resume(self, whole_number("passes", passes, 0, limits.PASSES), threads, progress)
        return replace(more, title=self.title)

    def evenly_spaced(self) -> Self:
        """Return the plain alternative: evenly spaced marks with the same starts, ends and landmarks.

        The model of the result spaces the marks of new specimens evenly too.
        """
        if not self.parts.curves:
            return self
        even = self._placed_at(self._even_positions(), (*self.slidings, Sliding.none()))
        return even._corrected(self.size_design)

    def at_mean_size(self, rows: Rows, design: SizeDesign) -> Self:
        """Return some of the specimens with the marks that they would have at their mean size."""
        some = replace(
            self,
            outlines=self.outlines[rows],
            positions=self.positions[rows],
            marks=self.marks[rows],
            flags=self.flags[rows],
            known=None if self.known is None else self.known[rows],
            pictures=picked(self.pictures, rows),
        )
        names = set(some.outlines.names)
        corrections = [own for own in self.corrections if {own["name"], own["like"] or own["name"]} <= names]
        return (
            replace(some, corrections=corrections)
            ._placed_at(some.positions, self.slidings)
            ._corrected(design)
        )

    def without_pose(self) -> "Correspondence | None":
        """Return the result of pose="any" if the specimens were assumed to lie alike, and else None."""
        return self._without_pose

    @cached_property
    def _without_pose(self) -> "Correspondence | None":
        with collected_notices():  # The first fit gave them already.
            other = self.method.without_pose(self)
        if other is None:
            return None
        if len(other.slidings) < len(self.slidings):
            other = other.evenly_spaced()
        return other._corrected(self.size_design)

    def _placed_at(self, positions: Floats, slidings: tuple[Sliding, ...]) -> Self:
        """Return the same specimens with marks at these positions, and nothing of their old marks."""
        is_on_curves = self.placer.slides or bool(slidings)
        kept = (
            *("outlines", "parts", "flags", "landmark_marks", "pinned_marks", "method", "known"),
            *("whole_count", "corrections", "pictures", "title"),
        )
        return self.of_observed(
            observed_marks(self.outlines, self.parts, positions if is_on_curves else None),
            positions=positions,
            slidings=slidings,
            **{name: getattr(self, name) for name in kept},
        )

    def _corrected(self, design: SizeDesign | None) -> Self:
        if design is None:
            return self
        correction = SizeCorrection.learn(design, self.aligned, self.procrustes_mean, self.outlines.unit)
        marks = correction.apply(self.marks, self.flipped, self.parts, design.log_sizes)
        # New specimens have their gaps filled before they are corrected, so by a model of uncorrected ones.
        return replace(
            self, marks=marks, imputer=self._imputer(), size_design=design, size_correction=correction
        )

    def _imputer(self) -> Imputer | None:
        if self.imputer or self.parts.is_one_curve:
            return self.imputer
        return _imputer_of(self.modelled_marks())

    @cached_property
    def atlas(self) -> Atlas:
        """What gives new specimens marks that correspond to these."""
        return Atlas(
            placer=self.placer,
            slidings=self.slidings,
            size_correction=self.size_correction,
            parts=self.parts,
            landmark_marks=self.landmark_marks,
            pinned_marks=self.pinned_marks,
            imputer=self._imputer(),
            envelope=self.envelope,
            procrustes_mean=self.procrustes_mean,
            y_down=self.outlines.y_down,
            closed=self.outlines.closed,
        )


def _imputer_of(marks: Floats) -> Imputer:
    return Imputer.learn(
        marks if len(marks) <= 2 * JOINT_OUTLINES else marks[spread_rows(len(marks), JOINT_OUTLINES)]
    )
