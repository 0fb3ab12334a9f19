"""Thodberg's method as published, in its four modes. Starts and directions are taken as given."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core, defaults
from ..arguments import Progress, one_of, thread_count, whole_number
from ..errors import InputError
from ..outlines import Floats, Outlines, OutlinesLike
from .automatic import checked_mark_count, checked_sigma_cut
from .ends import checked, packed
from .marked import Flag, Mask, marks_at, wound
from .nodes import Hierarchy, first_parameters, make_hierarchy, wanted_parameters
from .result import STOP_REASONS, Correspondence, History


def optimise(
    outlines: OutlinesLike, ends: str | None = None, solver: str = "probe", **options: Any
) -> Correspondence:
    """Run mode 1, where the first outline is frozen and there is no node cost. See `optimise_con`."""
    return _start(outlines, ends, 1, solver, **options)


def optimise_con(
    outlines: OutlinesLike, ends: str | None = None, mode: int = 2, solver: str = "probe", **options: Any
) -> Correspondence:
    """Run mode 2, 3 or 4, where a node cost holds the mean node parameters near a target."""
    one_of("mode (mode 1 is `optimise`)", mode, (2, 3, 4))
    return _start(outlines, ends, mode, solver, **options)


def _start(
    outlines: OutlinesLike,
    ends: str | None,
    mode: int,
    solver: str,
    n_marks: int = defaults.N_MARKS,
    nodes: Iterable[int] | None = None,
    sigma_cut: float = defaults.SIGMA_CUT,
    passes: int = defaults.PASSES,
    skip: tuple[float, float] = defaults.SKIP,
    target: ArrayLike | None = None,
    initial: Correspondence | ArrayLike | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Correspondence:
    one_of("solver", solver, ("probe", "gradient"))
    n_marks, passes = checked_mark_count(n_marks), whole_number("passes", passes, 0, 1_000_000)
    outlines, ends = checked(outlines, ends, threads)
    hierarchy = make_hierarchy(ends, n_marks, nodes)
    wanted = wanted_parameters(hierarchy, skip, target)
    parameters, backwards = first_parameters(hierarchy, outlines, ends, wanted, initial)
    settings = {
        "mode": int(mode),
        "solver": solver,
        "n_marks": n_marks,
        "sigma_cut": checked_sigma_cut(sigma_cut),
        "passes": 0,
    }
    method = Published(settings, hierarchy.nodes, wanted, parameters, wanted, np.empty(0))
    return method.run(outlines, ends, backwards, passes, threads, progress)


@dataclass(frozen=True, eq=False)
class Published:
    """The `Method` of `optimise` and `optimise_con`: its settings, and what a pass hands to the next."""

    settings: dict[str, Any]
    nodes: list[int]
    wanted: Floats
    parameters: Floats
    target: Floats
    steps: Floats

    def run(
        self,
        outlines: Outlines,
        ends: str,
        backwards: Mask,
        passes: int,
        threads: int | None,
        progress: Progress | None,
    ) -> Correspondence:
        """Return the result of this many passes from here."""
        hierarchy = self._hierarchy(ends)
        parameters, target, steps, costs, visited, stop = _core.mdl.optimise(
            packed(_oriented(outlines, ends, backwards), ends),
            hierarchy,
            self.settings["mode"],
            self.settings["solver"] == "gradient",
            self.settings["sigma_cut"],
            self.wanted,
            self.parameters,
            self.target,
            self.steps,
            passes,
            thread_count(threads),
            progress,
        )
        history = History(np.array(costs), np.array([each.T for each in visited]))
        positions = wound(hierarchy.positions_from(visited[-1].T), ends, backwards)
        settings = self.settings | {"passes": self.settings["passes"] + passes}
        return Correspondence(
            outlines=outlines,
            ends=ends,
            positions=positions,
            marks=marks_at(outlines, ends, positions, threads),
            flags=(backwards * Flag.REVERSED).astype(np.int32),
            history=history,
            stop_reason=STOP_REASONS[stop],
            method=replace(self, settings=settings, parameters=parameters.T, target=target, steps=steps),
        )

    def decisions(self, result: Correspondence) -> list[str]:
        """Return a sentence on the starts."""
        return ["Their starts and directions were taken as given."]

    def resume(
        self, result: Correspondence, passes: int, threads: int | None, progress: Progress | None
    ) -> Correspondence:
        """Go on from the last pass, unless the search has converged."""
        if result.stop_reason in STOP_REASONS[1:] or passes == 0:
            return result
        more = self.run(result.outlines, result.ends, result.reversed, passes, threads, progress)
        costs, visited = (
            np.concatenate([getattr(result.history, name), getattr(more.history, name)[1:]])
            for name in ("costs", "node_parameters")
        )
        return replace(more, history=History(costs, visited))

    def place(
        self,
        result: Correspondence,
        outlines: Outlines,
        known: Floats,
        threads: int | None,
        progress: Progress | None,
    ) -> tuple[Floats, np.ndarray]:
        """Return the positions and flags of new outlines, which must start and run as most old ones did."""
        if known.size:
            raise InputError("only a model from correspond takes landmarks")
        ends, hierarchy = result.ends, self._hierarchy(result.ends)
        backwards = np.full(len(outlines), result.reversed.mean() > 0.5)
        parameters = _core.mdl.fit_published(
            packed(_oriented(outlines, ends, backwards), ends),
            packed(_oriented(result.outlines, ends, result.reversed), ends),
            hierarchy,
            self.settings["mode"],
            self.settings["sigma_cut"],
            result.node_parameters,
            self.target,
            thread_count(threads),
            progress,
        )
        flags = (backwards * Flag.REVERSED).astype(np.int32)
        return wound(hierarchy.positions_from(parameters.T), ends, backwards), flags

    def _hierarchy(self, ends: str) -> Hierarchy:
        return make_hierarchy(ends, self.settings["n_marks"], self.nodes)


def _oriented(outlines: Outlines, ends: str, backwards: Mask) -> Outlines:
    """Return the outlines with some run backwards. A closed one keeps its first vertex."""
    if not backwards.any():
        return outlines
    return Outlines.from_arrays(
        np.roll(outline[::-1], int(ends == "closed"), axis=0) if turn else outline
        for outline, turn in zip(outlines, backwards, strict=True)
    )
