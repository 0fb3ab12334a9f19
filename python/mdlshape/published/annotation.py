"""Reading the points that people have placed on outlines as the node parameters of Thodberg's method."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._support.batches import Batches
from ..correspondence.batch import prepared
from ..correspondence.positions import Mask
from ..errors import InputError
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import steps_between
from .nodes import Hierarchy, node_marks


@dataclass(frozen=True)
class AnnotationReader:
    """Reads annotations of these outlines. Each lists its points in the order of their marks."""

    outlines: Outlines
    ends: str
    n_marks: int
    hierarchy: Hierarchy

    def listed(self, master: Any) -> Any:
        """Return a master as a list, if it is a dict by node."""
        if not isinstance(master, Mapping):
            return master
        nodes = self.hierarchy.nodes
        for node in master.keys() - set(nodes):
            raise InputError(f"master places mark {node!r}, which is not among the nodes {nodes}")
        by_mark = dict(zip(node_marks(master, self.ends, self.n_marks), master.values(), strict=True))
        unknown = [np.nan] * 2 if any(map(np.ndim, master.values())) else np.nan
        return [by_mark.get(mark, unknown) for mark in self._knots()]

    def parameters(self, name: str, annotation: Any) -> tuple[Floats, Mask]:
        """Return (outlines, nodes) parameters, NaN where not placed, and the outlines annotated backwards.

        The annotation is in any form of `correspond`'s landmarks. Errors call it `name`.
        """
        sets, ends = (
            Batches.whole(self.outlines, len(self.outlines)),
            dict.fromkeys(self.outlines.parts, self.ends),
        )
        try:
            given = prepared(sets, ends, annotation, None, 1).items[0].known.positions
        except InputError as error:
            raise InputError(f"{name}: {error}. Indices start at 0") from None
        if np.isnan(given).all():
            raise InputError(f"{name} places no node")
        if self.ends == "closed" and given.shape[1] > 1:
            gaps = abs((given[:, -1] - given[:, 0] + 0.5) % 1 - 0.5)
            if (gaps < 1e-9).any() and not (gaps >= 1e-9).any():
                given = given[:, :-1]
        marks = self._marks_of(name, given.shape[1])
        backwards = ~self._in_order(given)
        given = np.where(backwards[:, None], 1 - given, given)
        self._refuse(name, ~self._in_order(given), "has points that repeat or are out of order along it")

        positions = np.full((len(given), self.n_marks + 1), np.nan)
        positions[:, marks] = self._rising(given)
        if self.ends == "closed":
            positions[:, -1] = positions[:, 0] + 1
        elif self.ends == "fixed":
            inside = (abs(positions[:, [0, -1]] - [0, 1]) > 1e-9).any(1)
            self._refuse(name, inside, "has fixed ends, so the first and last points must be its own")
            positions[:, [0, -1]] = 0, 1
        self._check_levels(name, positions)
        return self.hierarchy.parameters_from(positions), backwards

    def _knots(self) -> list[int]:
        ends = [0] if self.ends == "closed" else [0, self.n_marks]
        return sorted({*ends, *node_marks(self.hierarchy.nodes, self.ends, self.n_marks)})

    def _marks_of(self, name: str, count: int) -> list[int]:
        """Return the marks that so many points stand for: all nodes and ends, or else whole levels."""
        knots = self._knots()
        if count == len(knots):
            return knots
        arcs = steps_between(count, self.ends == "closed")
        if arcs and self.n_marks % arcs == 0:
            marks = [k * self.n_marks // arcs for k in range(count)]
            if name != "master" or set(marks) <= set(knots):
                return marks
        raise InputError(
            f"{name} has {count} distinct points, but needs one for each of the marks {knots}"
            " (None where not known), or for the upper levels of these"
        )

    def _rising(self, given: Floats) -> Floats:
        if self.ends != "closed":
            return given
        first = given[np.arange(len(given)), np.isfinite(given).argmax(1), None]
        return (first + 0.5) % 1 - 0.5 + (given - first) % 1

    def _in_order(self, given: Floats) -> Any:
        rising = self._rising(given)
        return ~(rising[:, 1:] <= np.fmax.accumulate(rising, axis=1)[:, :-1]).any(1)

    def _check_levels(self, name: str, positions: Floats) -> None:
        knots = np.array(self._knots())
        reach = np.gcd(knots, self.n_marks)  # to a node's parents: it halves from each level to the next
        known = np.isfinite(positions[:, knots])
        deepest = np.where(known, reach, self.n_marks).min(1, keepdims=True)
        lacking = ~known & (reach > deepest)
        if lacking.any():
            i, k = np.argwhere(lacking)[0]
            raise InputError(
                f"{name}: {self.outlines.describe(i)} lacks mark {knots[k]} but has marks on a deeper level;"
                " only the deepest level may be given in part"
            )

    def _refuse(self, name: str, bad: Mask, cause: str) -> None:
        if bad.any():
            raise InputError(f"{name}: {self.outlines.describe(bad.argmax())} {cause}")
