"""The one result type of every solver and mode."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from .. import _core
from .._support import defaults, limits
from .._support.arguments import Progress, whole_number
from ..errors import listed
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import ENDS
from .configurations import Configurations, marks_at, unwound, wound

STOP_REASONS = (  # in the order of the core's enum
    "made all its passes",
    "converged: further steps gain next to nothing",
    "converged: no step lowers the cost",
)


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

    def place(
        self,
        result: "Correspondence",
        outlines: Outlines,
        known: Floats,
        threads: int | None,
        progress: Progress | None,
    ) -> tuple[Floats, np.ndarray]:
        """Return the positions and flags of new outlines, given their `known` landmarks' positions."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Correspondence(Configurations):
    """Corresponding marks on a set of outlines, and how they were found. See `Configurations` for the marks.

    Attributes:
        history: The cost at the start and after each pass.
        stop_reason: Why the search ended.
        method: Its settings and what it learned.
        title: For the heading of figures.
    """

    history: History = field(default_factory=lambda: History(np.zeros(1)))
    stop_reason: str = "no search was made"
    method: Method
    title: str = ""

    @property
    def settings(self) -> dict[str, Any]:
        """The options that the search ran with."""
        return {"ends": self.ends, **self.method.settings}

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
        return _core.mdl.Hierarchy(ENDS.index(self.ends), rising.shape[1] - 1, self.nodes).parameters_from(
            rising
        )

    @property
    def cost(self) -> float:
        """The whole cost that the search ended with."""
        return float(self.history.costs[-1])

    @cached_property
    def description_length(self) -> float:
        """The description length of the marks, without the cost's other terms."""
        return _core.mdl.description_length(
            self._shapes(), self.settings.get("sigma_cut", defaults.SIGMA_CUT), 1
        )

    @property
    def decisions(self) -> list[str]:
        """Sentences on what was decided for the user."""
        kind = {
            "closed": "The outlines were taken as closed.",
            "fixed": "The outlines were taken as open, with ends that correspond.",
            "free": "The outlines were taken as open, and the part that they share was found.",
        }[self.ends]
        sentences = [kind, *self.method.decisions(self)]
        if against := min(self.reversed.sum(), (~self.reversed).sum()):
            sentences.append(f"{against:,} of them had been traced the other way round.")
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
        rising = unwound(self.positions, self.ends, self.reversed)
        positions = wound(
            np.linspace(rising[:, 0], rising[:, -1], rising.shape[1], axis=1), self.ends, self.reversed
        )
        marks = marks_at(self.outlines, self.ends, positions)
        even = replace(
            self, positions=positions, marks=marks, landmark_marks=(), stop_reason="no search was made"
        )
        return replace(even, history=History(np.array([even.description_length])))

    @cached_property
    def procrustes_mean(self) -> Floats:
        """(marks, 2), of unit norm: in the outlines' usual pose if they have one, else lying flat."""
        shapes = self._shapes()
        mean = _core.geometry.mean_of_marks(shapes) @ [1, 1j]
        factors = np.ascontiguousarray(shapes).view(complex)[~self.flipped] @ mean.conj()
        return upright(mean, len(factors), np.exp(1j * np.angle(factors)).sum())

    def _target(self, shapes: Floats) -> Floats:
        return self.procrustes_mean


def upright(mean: np.ndarray, count: int, directions: complex) -> Floats:
    """Return a complex mean as (marks, 2), given the sum of `count` outlines' unit turns away from it."""
    posed = abs(directions) > 0.3 * count
    mean = mean * np.exp(1j * (np.angle(directions) if posed else -np.angle(mean @ mean) / 2))
    return np.column_stack([mean.real, mean.imag])
