"""Phylogenetic signal: whether related species are as alike in shape as Brownian motion would make them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._support.atomic import PathLike
from ..errors import InputError
from ..model.results import Result
from ..specimens.packing import Floats
from . import methods
from .permutations import PERMUTATIONS, Dealer, RandomState, effect_size, narrowed, p_value
from .study import Study
from .trees import Tree, on_tree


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
    study: Study = field(repr=False)

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        return methods.paragraph(self.study)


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
    """Measure the phylogenetic signal, and test it by dealing the species' mean shapes among the tips.

    The arguments are those of `linear_model`.
    """
    dealer, study = Dealer.of(permutations, random_state, threads), Study(result, table, None)
    design, phylogeny = on_tree(study, study.design({}, []), tree, species)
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

    dealt = (ratio(order) for deal in dealer.deals(count, count) for order in deal.table)
    ratios = np.array([ratio(np.arange(count)), *dealt])
    study.steps.append(
        "Phylogenetic signal was measured by multivariate K (Adams 2014b), and tested by"
        f" {dealer.permutations:,} permutations of the shapes of {count:,} species among the tips."
    )
    shapes = phylogeny.ancestors(design.values).reshape(len(phylogeny.parents), -1, 2)
    outcome = float(ratios[0]), effect_size(ratios), p_value(ratios)
    return PhylogeneticSignal(*outcome, phylogeny, shapes, study)
