"""Phylogenetic signal: whether related species are as alike in shape as Brownian motion would make them."""

from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from ..._support.atomic import PathLike
from ...errors import InputError
from ...model.results import Result
from ...specimens.packing import Floats
from ..cohort import Cohort
from ..permutations import PERMUTATIONS, Permuter, RandomState, effect_size, narrowed, p_value
from ..self_check import EVEN, SelfCheck, Version, self_check
from ..species_tree import on_tree
from ..tree import Tree
from . import methods


@dataclass(frozen=True, eq=False)
class PhylogeneticSignal:
    """Multivariate K (Adams 2014), which is 1 under Brownian motion, and its test.

    Attributes:
        K: On curves, of the part of shape that sliding cannot change, since marks that slide inflate it.
        K_of_marks: Of all the aligned marks, as geomorph has it. On landmarks the two are the same.
        check: On curves, the p-value with evenly spaced marks, and whether the conclusion holds.
        tree: The `parents` and `lengths` of its nodes, and the nodes that are the `tips` of its `species`.
        shapes: (nodes, marks, 2): the species' means at the tips, and the most likely ancestors elsewhere.
    """

    K: float
    Z: float
    p_value: float
    K_of_marks: float
    check: SelfCheck = field(repr=False)
    tree: Tree = field(repr=False)
    shapes: Floats = field(repr=False)
    cohort: Cohort = field(repr=False)

    @property
    def holds(self) -> bool | None:
        """On curves, whether the conclusion is the same with evenly spaced marks. Else None."""
        return self.check.verdict()

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        return methods.paragraph(self.cohort)


def phylogenetic_signal(
    result: Result,
    tree: PathLike,
    table: Any = None,
    *,
    species: str | None = None,
    permutations: int = PERMUTATIONS,
    random_state: RandomState = 0,
    threads: int | None = None,
) -> PhylogeneticSignal:
    """Measure the phylogenetic signal, and test it by permuting the species' means among the tips.

    `result`, `tree`, `species` and the other arguments are those of `linear_model`.
    """
    permuter, cohort = Permuter.of(permutations, random_state, threads), Cohort(result, table, None)
    design, phylogeny = on_tree(cohort, cohort.design({}, []), tree, species)
    has_curves = bool(cohort.specimens.parts.curves)
    measured = design.with_values(cohort.versions.across[cohort.rows]) if has_curves else design
    ratios = _ratios(measured.values, phylogeny, permuter)
    of_what = " on the semilandmarks' displacements across the curves and any landmarks" if has_curves else ""
    cohort.steps.append(
        f"Phylogenetic signal was measured by multivariate K (Adams 2014b){of_what}, and tested by"
        f" {permuter.permutations:,} permutations of the shapes of {len(design):,} species among the tips."
    )

    def retest(version: Version) -> list[float]:
        values = design.with_values(version.values()[cohort.rows]).values
        return [p_value(_ratios(values, phylogeny, version.permuter))]

    check = self_check(cohort, permuter, ["K"], [p_value(ratios)], retest, [EVEN], "The test of the signal")
    (of_marks,) = _ratios(design.values, phylogeny, replace(permuter, permutations=0))
    shapes = cohort.as_shapes(phylogeny.ancestors(design.values))
    outcome = float(ratios[0]), effect_size(ratios), float(check.p_values[0]), float(of_marks)
    return PhylogeneticSignal(*outcome, check, phylogeny, shapes, cohort)


def _ratios(shapes: Floats, tree: Tree, permuter: Permuter) -> Floats:
    """Return (permutations + 1,): K for the (species, k) shapes as they are, and then permuted."""
    values, count = narrowed(shapes - shapes.mean(0)), len(shapes)
    if np.vdot(values, values) < 1e-20:
        raise InputError("all the species have one shape, so there is no signal to measure")
    orders = chain([np.arange(count)[None]], (batch.table for batch in permuter.batches(count, count)))
    return np.concatenate([tree.signal(values, batch, permuter.threads) for batch in orders])
