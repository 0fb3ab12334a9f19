"""A run of Thodberg's method: its passes, more passes, and new outlines fitted to it."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from .. import _core
from .._support.arguments import Progress, thread_count
from ..correspondence.batch import Batch
from ..correspondence.flags import Flag
from ..correspondence.placer import Placer
from ..correspondence.positions import Mask, marks_at, wound
from ..correspondence.result import Correspondence, History
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from ..specimens.survey import packed
from .nodes import Hierarchy, make_hierarchy
from .starts import typical_starts

OutlineSet = _core.geometry.OutlineSet

# In modes 3 and 4 the probe solver is nearly always this close to the target after so many passes.
_LARGEST_MISS, _SETTLING_PASSES = 0.001, 20
_MOST_SHIFTS = 100  # one is enough, unless free ends cannot follow it


@dataclass(frozen=True, eq=False)
class Published:
    """The `Method` of `optimise` and `optimise_con`: its settings, and what a pass hands to the next.

    Attributes:
        wanted: (nodes,): the target that was asked for.
        parameters: (outlines, nodes), as the next pass finds them.
        target: (nodes,): that of the node cost, which modes 3 and 4 move.
        steps: (nodes,): the probe solver's.
        source: What kind of start the run had.
    """

    settings: dict[str, Any]
    nodes: list[int]
    wanted: Floats
    parameters: Floats
    target: Floats
    steps: Floats
    source: str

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
        core = packed(_oriented(outlines, ends, backwards), ends)
        after, costs, visited, stop = self._search(core, ends, passes, threads, progress)
        if self.settings["mode"] > 2 and self.settings["solver"] == "probe":
            self._end_on_target(core, ends, costs, visited)
        positions = wound(self._hierarchy(ends).positions_from(visited[-1]), ends, backwards)
        return Correspondence(
            outlines=outlines,
            parts=Parts(dict.fromkeys(outlines.parts, ends), [positions.shape[1]]),
            positions=positions,
            marks=marks_at(outlines, ends, positions, threads),
            flags=_flags(backwards),
            search=History(costs, visited),
            stop_reason=stop,
            method=after,
        )

    def decisions(self, result: Correspondence) -> list[str]:
        """Return a sentence on the starts."""
        source = {"result": "an earlier result", "annotation": "the annotation"}.get(self.source)
        return [f"Their starts and directions were taken {f'from {source}' if source else 'as given'}."]

    def before(self, result: Correspondence) -> Correspondence:
        """Return the result as it was before the first pass."""
        visited = result.history.node_parameters
        first = self._from(result.node_parameters if visited is None else visited[0])
        return replace(
            first.run(result.outlines, result.ends, result.reversed, 0, 1, None), title=result.title
        )

    def resume(
        self, result: Correspondence, passes: int, threads: int | None, progress: Progress | None
    ) -> Correspondence:
        """Go on from the last pass, unless the search has converged."""
        if result.stop_reason.startswith("converged") or passes == 0:
            return replace(result, method=replace(self, settings=self._with_more(passes)))
        job = (result.outlines, result.ends, result.reversed, passes, threads, progress)
        if result.history.node_parameters is None:  # as after `evenly_spaced`
            return self._from(result.node_parameters).run(*job)
        more = self.run(*job)
        costs, visited = (
            np.concatenate([getattr(result.history, name), getattr(more.history, name)[1:]])
            for name in ("costs", "node_parameters")
        )
        return replace(more, search=History(costs, visited))

    def without_pose(self, result: Correspondence) -> None:
        """Return None, since the starts were given."""

    def placer(self, result: Correspondence) -> "PublishedPlacer":
        """Return what places marks on new outlines."""
        core = _core.published.learn_atlas(
            packed(_oriented(result.outlines, result.ends, result.reversed), result.ends),
            self._hierarchy(result.ends),
            self.settings["mode"],
            self.settings["sigma_cut"],
            result.node_parameters,
            self.target,
        )
        core["starts"] = typical_starts(core["starts"], result.ends)
        backwards = bool(result.reversed.mean() > 0.5)
        return PublishedPlacer(settings=self.settings, nodes=self.nodes, backwards=backwards, core=core)

    def _search(
        self, core: OutlineSet, ends: str, passes: int, threads: int | None, progress: Progress | None
    ) -> tuple["Published", Floats, Floats, str]:
        parameters, target, steps, costs, visited, stop = _core.published.optimise(
            core,
            self._hierarchy(ends),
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
        after = replace(
            self, settings=self._with_more(passes), parameters=parameters.T, target=target, steps=steps
        )
        return after, np.array(costs), np.array([each.T for each in visited]), stop

    def _end_on_target(self, core: OutlineSet, ends: str, costs: Floats, visited: Floats) -> None:
        """Give late passes that are still off target the shift that the next would begin with, in place."""
        for k in range(max(1, _SETTLING_PASSES - self.settings["passes"]), len(costs)):
            for _ in range(_MOST_SHIFTS):
                held = visited[k, 0] if self.settings["mode"] == 3 else visited[k].mean(0)
                if abs(held - self.wanted).max() < _LARGEST_MISS:
                    break
                no_steps = replace(self._from(visited[k]), steps=np.zeros(len(self.nodes)))
                _, (before, after), (_, visited[k]), _ = no_steps._search(core, ends, 1, 1, None)
                costs[k] += after - before

    def _with_more(self, passes: int) -> dict[str, Any]:
        return self.settings | {"passes": self.settings["passes"] + passes}

    def _from(self, parameters: Floats) -> "Published":
        settings = self.settings | {"passes": 0}
        return replace(self, settings=settings, parameters=parameters, target=self.wanted, steps=np.empty(0))

    def _hierarchy(self, ends: str) -> Hierarchy:
        return make_hierarchy(ends, self.settings["n_marks"], self.nodes)


@dataclass(frozen=True, eq=False, kw_only=True)
class PublishedPlacer(Placer):
    """The `Placer` of a run: its nodes, whether most ran backwards, and what the core has learned."""

    nodes: list[int]
    backwards: bool
    core: dict[str, Any]
    name: ClassVar[str] = "published"
    slides: ClassVar[bool] = True

    def place(
        self, batch: Batch, parts: Parts, threads: int | None, progress: Progress | None
    ) -> tuple[Floats, np.ndarray]:
        """Return the positions and flags of new outlines, which must start and run as most old ones did."""
        outlines = batch.outlines
        ends, backwards = parts.each[0].ends, np.full(len(outlines), self.backwards)
        hierarchy = make_hierarchy(ends, self.settings["n_marks"], self.nodes)
        core = packed(_oriented(outlines, ends, backwards), ends)
        parameters = _core.published.fit(core, hierarchy, self.core, thread_count(threads), progress)
        return wound(hierarchy.positions_from(parameters.T), ends, backwards), _flags(backwards)


def _flags(backwards: Mask) -> np.ndarray:
    return (backwards * Flag.REVERSED).astype(np.int32)


def _oriented(outlines: Outlines, ends: str, backwards: Mask) -> Outlines:
    """Return the outlines with some run backwards. A closed one keeps its first vertex."""
    if not backwards.any():
        return outlines
    return Outlines.from_arrays(
        np.roll(outline[::-1], int(ends == "closed"), axis=0) if turn else outline
        for outline, turn in zip(outlines, backwards, strict=True)
    )
