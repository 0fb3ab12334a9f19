"""The one result type of every solver and mode."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Protocol, Self

import numpy as np

from .. import _core
from .._support import defaults, limits
from .._support.arguments import Progress, whole_number
from .._support.rows import Rows, spread_rows
from ..errors import InputError, listed
from ..specimens.packing import Floats
from .atlas import Atlas, Placer, completed, guided_curves
from .configurations import Configurations, Flag, mirrored_where
from .envelope import Envelope
from .missing import Imputer
from .positions import Mask, evenly_spaced, observed_marks, runs_backwards, unwound
from .procrustes import alignment_sums, find_mean, preshapes
from .profiles import Pictures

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

    def placer(self, result: "Correspondence") -> Placer:
        """Return what places marks on new specimens."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Correspondence(Configurations):
    """Corresponding marks on a set of specimens, and how they were found. See `Configurations` for the marks.

    Attributes:
        history: The cost at the start and after each pass.
        stop_reason: Why the search ended.
        method: Its settings and what it learned.
        imputer: What estimates missing marks, if the specimens have more than one curve.
        reference: (marks, 2): the mean to align to, if it is not to be found from these specimens.
        corrections: The rows of the table of corrections that it obeys.
        pictures: Each specimen's image, if any were given: its `path`, and `pixels()` to read it. A saved
            model keeps the paths with its specimens, and no arrays.
        title: For the heading of figures.
    """

    history: History = field(default_factory=lambda: History(np.zeros(1)))
    stop_reason: str = "no search was made"
    method: Method
    imputer: Imputer | None = None
    reference: Floats | None = None
    corrections: list[dict[str, Any]] = field(default_factory=list)
    pictures: Pictures | None = None
    title: str = ""

    @classmethod
    def of_observed(cls, marks: Floats, learned_from: Rows, **fields: Any) -> Self:
        """Return the result of marks that have NaN where they are missing, with estimates from some rows."""
        imputer, flipped = None, fields["flags"] & Flag.FLIPPED != 0
        if not fields["parts"].is_one_curve:
            for part in fields["parts"].each:
                for k in np.flatnonzero(np.isnan(marks[:, part.marks, 0]).all(0))[:1]:
                    raise InputError(f"point {k + 1} of part {part.name!r} is missing on every specimen")
            imputer = Imputer.learn(mirrored_where(flipped[learned_from], marks[learned_from]))
        result = cls(marks=completed(marks, flipped, imputer), imputer=imputer, **fields)
        if "history" in fields:
            return result
        return replace(result, history=History(np.array([result.description_length])))

    @property
    def settings(self) -> dict[str, Any]:
        """The options that the search ran with."""
        return {"ends": self.ends, **self.method.settings}

    @property
    def guided(self) -> list[str]:
        """The curves whose marks the images guided."""
        return guided_curves(self.method.placer(self), self.parts)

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
        if self.history.node_parameters is not None:
            return self.history.node_parameters[-1]
        if not self.nodes:
            return np.empty((len(self.outlines), 0))
        rising = unwound(self.positions, self.ends, self.reversed)
        return _core.published.Hierarchy(self.ends, rising.shape[1] - 1, self.nodes).parameters_from(rising)

    @property
    def cost(self) -> float:
        """The whole cost that the search ended with."""
        return float(self.history.costs[-1])

    @cached_property
    def description_length(self) -> float:
        """The description length of the marks, without the cost's other terms."""
        shapes = self.modelled_marks().reshape(len(self.marks), -1)[~self.left_out]
        return _core.mdl.description_length(shapes, self.settings.get("sigma_cut", defaults.SIGMA_CUT), 1)

    @property
    def decisions(self) -> list[str]:
        """Sentences on what was decided for the user."""
        sentences = list(self.outlines.decisions)
        for kind in dict.fromkeys(self.parts.ends.values()):
            those = [name for name, own in self.parts.ends.items() if own == kind]
            who = "The outlines were" if self.parts.curves else "The points were"
            if len(self.parts) > 1:
                who = f"Part {listed(those)} was" if len(those) == 1 else f"Parts {listed(those)} were"
            sentences.append(f"{who} taken as {_TAKEN_AS[kind]}.")
        sentences += self.method.decisions(self)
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

    def evenly_spaced(self) -> "Correspondence":
        """Return the plain alternative: evenly spaced marks with the same starts, ends and directions."""
        positions = evenly_spaced(self.positions, self.parts)
        marks = observed_marks(self.outlines, self.parts, positions)
        kept = {name: getattr(self, name) for name in ("outlines", "parts", "flags", "method", "title")}
        return Correspondence.of_observed(marks, spread_rows(len(marks), 1000), positions=positions, **kept)

    @cached_property
    def procrustes_mean(self) -> Floats:
        """(marks, 2), of unit norm: in the specimens' usual pose if they have one, else lying flat."""
        if self.reference is not None:
            return self.reference
        shapes = preshapes(self.modelled_marks())
        return find_mean(shapes[0], partial(alignment_sums, shapes, self.flipped, self.left_out, self.parts))

    @cached_property
    def envelope(self) -> Envelope:
        """What specimens are judged by: the model of the typical ones, and the limits of the usual."""
        rows = np.flatnonzero(self._typical())
        return Envelope.learn(mirrored_where(self.flipped[rows], self.marks[rows]), self.missing[rows])

    @cached_property
    def atlas(self) -> Atlas:
        """What gives new specimens marks that correspond to these."""
        return Atlas(
            placer=self.method.placer(self),
            parts=self.parts,
            landmark_marks=self.landmark_marks,
            pinned_marks=self.pinned_marks,
            imputer=self.imputer,
            envelope=self.envelope,
            procrustes_mean=self.procrustes_mean,
            y_down=self.outlines.y_down,
            closed=self.outlines.closed,
        )

    def _envelope(self) -> Envelope:
        return self.envelope

    def _typical(self) -> Mask:
        # Only `correspond` chooses them.
        chosen = super()._typical()
        return chosen if chosen.any() else np.isin(np.arange(len(chosen)), spread_rows(len(chosen), 1000))

    def _target(self) -> Floats:
        return self.procrustes_mean
