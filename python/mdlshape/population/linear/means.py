"""Least-squares means: the values that a model expects of some groups, and tests of their distances."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from ..._support import limits
from ..._support.rows import Rows
from ...errors import InputError, listed, notify
from ...specimens.packing import Floats
from ...specimens.table import frame_of
from ..design import Design, Term, Variable, cell_means, firsts, indicators, is_constant, title
from ..permutations import effect_size, is_noisier, narrowed, p_value
from ..spans import Stratum
from .anova import Anova

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_GROUPS = 200


@dataclass(frozen=True)
class Means:
    """The means of a design, as weighted sums of its rows."""

    design: Design
    anova: Anova

    def grid(self, term: Term) -> tuple[list[str], dict[str, Variable]]:
        """Return labels and variables for a term's groups, each at both ends of the term's covariates."""
        design, factors = self.design, self.design.factors(term)
        levels, rows = design.cell_levels(factors), firsts(design.cells(term))
        limits.at_most(MOST_GROUPS, len(rows), "groups", repr(title(term)))
        choices = [[(":".join(own[k] for own in levels.values()), row) for k, row in enumerate(rows)]]
        covariates = [name for name in term if name not in factors]
        for name in covariates:
            values = design.variables[name].values[:, 0]
            choices.append([(f"least {name}", values.argmin()), (f"greatest {name}", values.argmax())])
        points = list(product(*choices))
        first, *others = np.array([[row for _, row in point] for point in points]).T
        picks = zip([*factors, *covariates], [first] * len(factors) + others, strict=True)
        at = {name: design.variables[name].only(picked) for name, picked in picks}
        return [", ".join(label for label, _ in point if label) for point in points], at

    def weights(self, at: Mapping[str, Variable]) -> Floats:
        """Return (points, rows): the weights that give the expected values where some variables are set."""
        return self._adjusted(at)[1]

    def _adjusted(self, at: Mapping[str, Variable]) -> tuple[list[Term], Floats]:
        """Return the terms that the means rest on, and the weights.

        Besides those that are set, they are all that can stand at their average. A factor that is nested in
        those or is random cannot, and is left to the residuals.
        """
        design, random = self.design, self.anova.random_terms(self.design)
        settings = {name: self._setting(name, at.get(name)) for name in design.variables}
        count = max(len(variable.values) for variable in at.values())
        terms = [term for term in design.terms if set(term) <= set(at)]
        if (weights := self._solved(terms, settings, count)) is None:
            raise InputError(
                f"no specimen has such a combination of {listed(list(at))}, so no shape is expected"
            )
        for term in (t for t in design.terms if t not in random and not set(t) <= set(at)):
            if (better := self._solved([*terms, term], settings, count)) is not None:
                terms, weights = [*terms, term], better
        return terms, weights

    def _solved(self, terms: list[Term], settings: dict[str, Floats], count: int) -> Floats | None:
        """Return the weights under some terms, or None if the data do not decide them."""
        design, whitening = self.design, self.anova.whitening
        columns = np.hstack([np.ones((len(design), 1)), *map(design.columns, terms)])
        pieces = [np.ones((1, 1)), *(design.columns(term, settings) for term in terms)]
        points = np.hstack([np.broadcast_to(piece, (count, piece.shape[1])) for piece in pieces])
        lengths = np.linalg.norm(columns, axis=0).clip(1e-300)
        columns, points = columns / lengths, points / lengths
        if whitening is None:
            weights = points @ np.linalg.pinv(columns, 1e-9)
        else:
            weights = points @ np.linalg.pinv(whitening @ columns, 1e-9) @ whitening
        return weights if np.allclose(weights @ columns, points, atol=1e-6 * abs(points).max()) else None

    def pairwise(self, term: Term, of_spreads: bool = False) -> "DataFrame":
        """Test each distance between a term's groups, on the residuals of the model without its factors.

        Pairs that vary more than the rest are tested by random signs too, unless the values are `of_spreads`.
        """
        design, permuter = self.design, self.anova.permuter
        if design.factors(term) != term:
            raise InputError(f"only groups can be compared in pairs, and {title(term)!r} has a covariate")
        labels, at = self.grid(term)
        (terms, weights), values = self._adjusted(at), narrowed(design.values - design.values.mean(0))
        first, second = np.triu_indices(len(labels), 1)

        def distances(means: Floats) -> Floats:
            gram = means @ means.swapaxes(1, 2)
            squares = gram[:, first, first] + gram[:, second, second] - 2 * gram[:, first, second]
            return np.sqrt(squares.clip(0))

        def permuted(blocks: Rows | None) -> Floats:
            width = len(labels) * max(*residuals.shape, len(labels))
            batches = permuter.batches(len(residuals), width, blocks)
            return np.vstack([actual, *(distances(own.products(weights, residuals)) for own in batches)]).T

        actual, null = distances((weights @ values)[None]), Stratum(design, whitening=self.anova.whitening)
        others = [other for other in terms if set(other).isdisjoint(term)]
        residuals = null.span(others).residuals(null.stripped(values))
        if null.whitening is not None:
            weights = np.asarray(np.linalg.solve(null.whitening, weights.T).T, float)
        error, blocks = self.anova.errors.get(term), design.individuals
        units = blocks if error is None else design.cells(error)
        if blocks is not None and not is_constant(design.cells(term), blocks):
            units = None
        if units is not None:
            weights = (cell_means(weights.T, units) * np.bincount(units)[:, None]).T
            residuals, blocks = cell_means(residuals, units), None
        each = permuted(blocks)
        if len(each) > 0.05 * (permuter.permutations + 1):
            notify(f"{len(each):,} pairs need {20 * len(each):,} permutations for an adjusted p of 0.05")
        p = np.array([p_value(pair) for pair in each])
        if blocks is None and null.whitening is None and not of_spreads:
            among = null if units is None else Stratum(design.averaged(units))
            spreads = among.spreads(among.span(terms))
            contrasts = (weights[a] - weights[b] for a, b in zip(first, second, strict=True))
            if any(noisy := [is_noisier(spreads, contrast**2) for contrast in contrasts]):
                by_signs = [p_value(pair) for pair in permuted(np.arange(len(spreads)))]
                p = np.where(noisy, np.maximum(p, by_signs), p)
        pairs = {"first": np.array(labels)[first], "second": np.array(labels)[second], "distance": each[:, 0]}
        return frame_of(pairs | {"Z": [effect_size(pair) for pair in each], "p": p, "p_adjusted": holm(p)})

    def _setting(self, name: str, given: Variable | None) -> Floats:
        own = self.design.variables[name]
        if given is None:
            count = len(own.levels or ())
            return np.full((1, count), 1 / count) if count else own.values.mean(0)[None]
        is_alike = (own.levels is None) == (given.levels is None)
        if given.missing.any() or not (is_alike and np.isfinite(given.values).all()):
            raise InputError(f"the values for {name!r} are missing, or are not of the kind that was fitted")
        if own.levels is None or given.levels is None:
            return given.values
        if unknown := [level for level in given.levels if level not in own.levels]:
            raise InputError(f"{name!r} has no group {listed(unknown)}; it has {listed(own.levels, 12)}")
        codes = np.array([own.levels.index(level) for level in given.levels])[given.values]
        return indicators(codes, np.arange(len(own.levels)))


def holm(p_values: Floats) -> Floats:
    """Return p-values adjusted by Holm's method, which bounds the chance of any false alarm among them."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted[np.argsort(order)]
