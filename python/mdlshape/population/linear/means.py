"""Least-squares means: the values that a model expects of some groups."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from ...errors import InputError, listed
from ...specimens.packing import Floats
from ..design import Design, Term, Variable, firsts, indicators
from .anova import Anova


@dataclass(frozen=True)
class Means:
    """The means of a design, as weighted sums of its rows."""

    design: Design
    anova: Anova

    def grid(self, term: Term) -> tuple[list[str], dict[str, Variable]]:
        """Return labels and variables for a term's groups, each at both ends of the term's covariates."""
        design, factors = self.design, self.design.factors(term)
        levels, rows = design.cell_levels(factors), firsts(design.cells(term))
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
        return self.adjusted(at)[1]

    def adjusted(self, at: Mapping[str, Variable]) -> tuple[list[Term], Floats]:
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
        design, tree = self.design, self.anova.tree
        columns = np.hstack([np.ones((len(design), 1)), *map(design.columns, terms)])
        pieces = [np.ones((1, 1)), *(design.columns(term, settings) for term in terms)]
        points = np.hstack([np.broadcast_to(piece, (count, piece.shape[1])) for piece in pieces])
        lengths = np.linalg.norm(columns, axis=0).clip(1e-300)
        columns, points = columns / lengths, points / lengths
        if tree is None:
            weights = points @ np.linalg.pinv(columns, 1e-9)
        else:
            weights = points @ tree.whitened(np.linalg.pinv(tree.whitened(columns), 1e-9).T.astype(float)).T
        return weights if np.allclose(weights @ columns, points, atol=1e-6 * abs(points).max()) else None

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
