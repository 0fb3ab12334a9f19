"""Phylogenetic signal: whether related species are as alike in shape as Brownian motion would make them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..._support.atomic import PathLike
from ...errors import InputError
from ...model.results import Result
from ...specimens.packing import Floats
from ..cohort import Cohort
from ..permutations import PERMUTATIONS, Permuter, RandomState, effect_size, narrowed, p_value
from ..species_tree import Tree, on_tree
from . import methods


@dataclass(frozen=True, eq=False)
class PhylogeneticSignal:
    """Multivariate K (Adams 2014), which is 1 under Brownian motion, and its test.

    Attributes:
        tree: The `parents` and `lengths` of its nodes, and the nodes that are the `tips` of its `species`.
        shapes: (nodes, marks, 2): the species' means at the tips, and the most likely ancestors elsewhere.
    """

    K: float
    Z: float
    p_value: float
    tree: Tree = field(repr=False)
    shapes: Floats = field(repr=False)
    cohort: Cohort = field(repr=False)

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
    values, count = narrowed(design.values - design.values.mean(0)), len(design)
    if (total := np.vdot(values, values)) < 1e-20:
        raise InputError("all the species have one shape, so there is no signal to measure")
    inverse = phylogeny.whitening @ phylogeny.whitening
    to_root = inverse.sum(0) / inverse.sum()
    expected = (np.trace(phylogeny.shared[phylogeny.tips]) - count / inverse.sum()) / (count - 1)
    contrasts, products = inverse - np.outer(inverse.sum(0), to_root), values @ values.T

    def ratio(order: np.ndarray) -> float:
        about_root = total + count * np.sum((to_root[order] @ values) ** 2)
        return about_root / np.vdot(contrasts[order][:, order], products) / expected

    permuted = (ratio(order) for batch in permuter.batches(count, count) for order in batch.table)
    ratios = np.array([ratio(np.arange(count)), *permuted])
    cohort.steps.append(
        "Phylogenetic signal was measured by multivariate K (Adams 2014b), and tested by"
        f" {permuter.permutations:,} permutations of the shapes of {count:,} species among the tips."
    )
    shapes = phylogeny.ancestors(design.values).reshape(len(phylogeny.parents), -1, 2)
    outcome = float(ratios[0]), effect_size(ratios), p_value(ratios)
    return PhylogeneticSignal(*outcome, phylogeny, shapes, cohort)
