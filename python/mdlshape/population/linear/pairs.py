"""Tests of each two groups of a term: what they share, and the test of the distance between their means."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ..._support import limits
from ..._support.arguments import whole_number
from ..._support.rows import Rows
from ...errors import InputError, listed
from ...specimens.packing import Floats
from ...specimens.table import frame_of
from ..cohort import Cohort
from ..design import MOST_ENTRIES, Design, Term, cell_means, is_constant, title
from ..permutations import LEVEL, Permuter, effect_size, narrowed, p_value
from ..self_check import SelfCheck
from ..spans import Stratum
from ..spreads import Spreads
from .anova import Anova
from .means import Means

if TYPE_CHECKING:
    from pandas import DataFrame

# Holm's method needs 20 permutations a pair for p to reach 0.05 at all. Twice that leaves room for a tie.
_PERMUTATIONS_PER_PAIR = 40
_MOST_UNASKED_PERMUTATIONS = 10_000  # enough for 22 groups. The time grows with the square of the pairs


@dataclass(frozen=True, eq=False)
class Pairs:
    """Each two of a term's groups, by their places among its `labels`, and the permutations to test them."""

    term: Term
    labels: list[str]
    first: Rows
    second: Rows
    permuter: Permuter

    @classmethod
    def of(cls, design: Design, term: Term, permuter: Permuter, permutations: int | None) -> "Pairs":
        """Return the pairs. `permutations` default to the permuter's, or to as many as the pairs need."""
        if design.factors(term) != term:
            raise InputError(f"only groups can be compared in pairs, and {title(term)!r} has a covariate")
        labels = [":".join(levels) for levels in zip(*design.cell_levels(term).values(), strict=True)]
        count = len(labels) * (len(labels) - 1) // 2
        if permutations is None:
            needed = _PERMUTATIONS_PER_PAIR * count - 1
            is_raised = permuter.permutations < needed < _MOST_UNASKED_PERMUTATIONS
            permutations = needed if is_raised else permuter.permutations
        permutations = whole_number("permutations", permutations, 1, MOST_ENTRIES)
        limits.at_most(MOST_ENTRIES, count * permutations, "pairs times permutations", repr(title(term)))
        return cls(
            term, labels, *np.triu_indices(len(labels), 1), replace(permuter, permutations=permutations)
        )

    @property
    def names(self) -> list[str]:
        """Such as "female and male"."""
        return [
            f"{self.labels[a]} and {self.labels[b]}" for a, b in zip(self.first, self.second, strict=True)
        ]

    def table(
        self, cohort: Cohort, measure: dict[str, Floats], by_chance: Floats, check: SelfCheck, if_no_p: str
    ) -> "DataFrame":
        """Return a row for each pair, given a column of what differs and its (pairs, permutations + 1) test.

        `if_no_p` is what to tell of pairs that have no p-value, with a place for their names.
        """
        p, labels = check.p_values, np.array(self.labels, object)
        if np.isnan(p).any():
            withheld = np.array(self.names, object)[np.isnan(p)].tolist()
            cohort.tell_of_step(if_no_p.format(f"the pair {listed(withheld)}"))
        if len(p) > LEVEL * (self.permuter.permutations + 1):
            cohort.warn(
                f"{len(p):,} pairs need {20 * len(p):,} permutations for an adjusted p of 0.05. Give them"
                " with permutations= (--permutations)"
            )
        pairs = {"first": labels[self.first].tolist(), "second": labels[self.second].tolist()} | measure
        tests = {"Z": [effect_size(pair) for pair in by_chance], "p": p, "p_adjusted": holm(p)}
        return frame_of(pairs | tests | check.columns())


def independent_units(design: Design, anova: Anova, term: Term) -> tuple[Rows, bool]:
    """Return (rows,) numbers for the rows, individuals or families, and whether the term varies within them.

    If it does, each unit's residuals get a random sign. Otherwise units are permuted whole.
    """
    if design.individuals is not None and not is_constant(design.cells(term), design.individuals):
        return design.individuals, True
    if term in anova.errors:
        return design.cells(anova.errors[term]), False
    return np.arange(len(design)) if design.individuals is None else design.individuals, False


def mean_distances(
    design: Design, anova: Anova, pairs: Pairs, null: list[Term] | None
) -> tuple[Floats, Floats]:
    """Return the (pairs, permutations + 1) distances between means, the actual ones first, and their p.

    The residuals of the `null` model are permuted. By default that is the model without the term's factors.
    """
    means, first, second = Means(design, anova), pairs.first, pairs.second
    terms, weights = means.adjusted(means.grid(pairs.term)[1])
    values = narrowed(design.values - design.values.mean(0))

    def distances(means: Floats) -> Floats:
        gram = means @ means.swapaxes(1, 2)
        squares = gram[:, first, first] + gram[:, second, second] - 2 * gram[:, first, second]
        return np.sqrt(squares.clip(0))

    actual, stratum = weights @ values, Stratum(design, tree=anova.tree)
    if null is None:
        null = [other for other in terms if set(other).isdisjoint(pairs.term)]
    residuals = stratum.span(null).residuals(stratum.stripped(values))
    if anova.tree is not None:
        weights = anova.tree.coloured(weights.T).T
    under_null = actual - weights @ residuals
    units, paired = independent_units(design, anova, pairs.term)
    if not paired and units.max() + 1 < len(design):
        weights = (cell_means(weights.T, units) * np.bincount(units)[:, None]).T
        residuals = cell_means(residuals, units)
    width = len(weights) * max(*residuals.shape, len(weights))
    batches = anova.permuter.batches(len(residuals), width, units if paired else None)
    permuted = [distances(under_null + batch.products(weights, residuals)) for batch in batches]
    each = np.vstack([distances(actual[None]), *permuted]).T
    p = np.array([p_value(pair) for pair in each])
    if not paired and anova.tree is None:
        among = Stratum(design.averaged(units))
        p = _guarded(Spreads(among, among.span(terms)), pairs, weights, each[:, 0], p)
    return each, p


def holm(p_values: Floats) -> Floats:
    """Return p-values adjusted by Holm's method, which bounds the chance of any false alarm among them.

    Those that are NaN stay so, and do not count.
    """
    order = np.argsort(p_values, kind="stable")
    remaining = np.isfinite(p_values).sum() - np.arange(len(order))
    return np.maximum.accumulate(p_values[order] * remaining).clip(max=1)[np.argsort(order)]


def _guarded(spreads: Spreads, pairs: Pairs, weights: Floats, distances: Floats, p_values: Floats) -> Floats:
    cells = spreads.stratum.design.cells(pairs.term)
    counts, guarded = np.bincount(cells), []
    for a, b, distance, p in zip(pairs.first, pairs.second, distances, p_values, strict=True):
        shares = (weights[a] - weights[b]) ** 2
        gain = distance**2 / shares.sum()
        guarded.append(spreads.guarded(p, gain, shares / shares.sum(), cells, counts[[a, b]]))
    return np.array(guarded)
