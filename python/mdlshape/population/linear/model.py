"""The linear model of shape: Procrustes analysis of variance, for any design that a formula can state."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._support.arguments import one_of
from ..._support.atomic import PathLike
from ...errors import InputError, listed
from ...model.groups import Groups
from ...model.results import Result
from ...specimens.packing import Floats
from ...specimens.parts import Parts
from ...specimens.table import as_column
from ..cohort import AUTO, Cohort
from ..design import Design, Term, title
from ..formula import Expression, parse
from ..permutations import PERMUTATIONS, Permuter, RandomState
from ..species_tree import on_tree
from . import methods
from .anova import Anova, Row, implied_errors, without_replicates
from .checks import check_design, choose_factors
from .disparity import Disparity, disparity_of
from .means import Means
from .replicates import Repeatability, repeatability_of

if TYPE_CHECKING:
    from pandas import DataFrame

_MOST_DRAWN = 12


def linear_model(
    result: Result,
    formula: str,
    table: Any = None,
    *,
    ss_type: int = 1,
    error: Mapping[str, str] | None = None,
    individual: Groups = AUTO,
    tree: PathLike | None = None,
    species: str | None = None,
    permutations: int = PERMUTATIONS,
    random_state: RandomState = 0,
    threads: int | None = None,
) -> "LinearModel":
    """Explain shape by the terms of a formula, and test each by permuting a reduced model's residuals.

    Args:
        result: A fitted model, a correspondence or a projection.
        formula: Such as "log(size) + sex * site" or "treatment / family", in the columns of `result.table`.
        table: More columns, as a DataFrame or a mapping, joined by name. They go before the result's own.
        ss_type: 1 adjusts each term for those before it, and 2 for all that do not contain it.
        error: From a term to the term that it is tested against, or to "Residuals". By default
            `treatment / family` tests the treatment against "treatment:family".
        individual: The column that tells which specimens are of one individual, or None. By default it is
            one called "individual" or "subject".
        tree: A Newick file or text, for phylogenetic least squares on the species' means.
        species: The column with the names of the tree's tips. By default the one that has them.
        permutations: How many are made. The least p-value is 1 / (permutations + 1).
        random_state: A seed or generator.
        threads: The most threads to use. The default is all cores.
    """
    one_of("ss_type", ss_type, (1, 2))
    permuter, cohort = Permuter.of(permutations, random_state, threads), Cohort(result, table, individual)
    terms, expressions = parse(formula)
    if not isinstance(error, Mapping | None):
        raise InputError(f"error must map terms to terms, such as {{'a': 'a:b'}}, not {error!r:.60}")
    errors = {
        find_term(terms, a): () if b == "Residuals" else find_term(terms, b) for a, b in (error or {}).items()
    }
    for term in (a for a, b in errors.items() if b and terms.index(b) <= terms.index(a)):
        raise InputError(f"the error term of {title(term)!r} must come after it in the formula")
    for name in {"Residuals", "Individuals", "Total"}.intersection(expressions):
        raise InputError(f"the results have a row called {name!r}, so write I({name}) or C({name})")
    choose_factors(cohort, terms, expressions, errors)
    design = cohort.design({name: each.variable(cohort.column) for name, each in expressions.items()}, terms)
    whitening = None
    if tree is not None:
        design, phylogeny = on_tree(cohort, design, tree, species)
        whitening = phylogeny.whitening
    return fit_design(cohort, design, Anova(permuter, ss_type, errors, whitening), expressions, formula)


def fit_design(
    cohort: Cohort,
    given: Design,
    anova: Anova,
    expressions: dict[str, Expression] | None = None,
    formula: str = "",
    announce: bool = True,
) -> "LinearModel":
    """Test a design, with its replicates taken for what they are."""
    design = without_replicates(given)
    if announce:
        cohort.tell_of_replicates(given, methods.treatment_of_replicates(given, design))
    for name in design.naming_individuals - {cohort.individual, "individual"}:
        cohort.tell(
            f"each group of {name!r} is one individual, so its test shows only that individuals differ"
        )
    implied = implied_errors(design, nested=anova.whitening is None)
    implied = {term: error for term, error in implied.items() if term not in anova.errors}
    errors = {term: error for term, error in (implied | dict(anova.errors)).items() if error}
    anova = Anova(anova.permuter, anova.ss_type, errors, anova.whitening)
    rows = anova.table(design)
    for doubt in [*check_design(design, implied), *anova.doubts]:
        cohort.tell(doubt)
    parts, repeatability = cohort.specimens.parts, repeatability_of(given)
    return LinearModel(formula, cohort, design, anova, expressions or {}, rows, parts, repeatability)


def find_term(terms: list[Term], written: str) -> Term:
    """Return the term that is written so, in any order and with any spaces."""
    for term in terms:
        if set(title(term).replace(" ", "").split(":")) == set(str(written).replace(" ", "").split(":")):
            return term
    raise InputError(f"the model has no term {written!r}; its terms are {listed([*map(title, terms)], 20)}")


@dataclass(frozen=True, eq=False, repr=False)
class LinearModel:
    """What `linear_model` returns.

    Attributes:
        parts: Those of the shapes that it predicts.
        repeatability: Of the specimens that an individual has under the same conditions, or None.
    """

    formula: str
    cohort: Cohort
    design: Design
    anova: Anova
    expressions: dict[str, Expression]
    rows: dict[str, Row]
    parts: Parts
    repeatability: Repeatability | None

    @cached_property
    def table(self) -> "DataFrame":
        """A row for each term, the residuals and the total, with the columns df, SS, MS, R2, F, Z and p."""
        from pandas import DataFrame

        table = DataFrame(list(self.rows.values()), index=list(self.rows)).rename_axis("term")
        table.insert(2, "MS", table["SS"] / table["df"])
        table.insert(3, "R2", table["SS"] / (self.rows["Total"].SS or 1))
        return table

    @property
    def terms(self) -> list[str]:
        """The terms, in the order in which they were fitted."""
        return [title(term) for term in self.design.terms]

    @cached_property
    def fixed_terms(self) -> list[str]:
        """Those that have an `effect` to draw: not individuals or error terms, and of at most 12 groups."""
        design, random, found = self.design, self.anova.random_terms(self.design), []
        for term in (t for t in design.terms if t not in random and design.cells(t).max() < _MOST_DRAWN):
            with suppress(InputError):  # a group of one has no slope
                self.effect(title(term))
                found.append(title(term))
        return found

    def term(self, written: str) -> str:
        """Return the name in `table` of a term that is written in any order."""
        return title(find_term(self.design.terms, written))

    @property
    def notes(self) -> list[str]:
        """The notices that were given: who was left out, and what was done about replicates."""
        return self.cohort.notes

    @property
    def methods(self) -> str:
        """A paragraph for a paper, with the settings, counts, exclusions and references of this analysis."""
        return methods.paragraph(self.cohort, methods.of_anova(self.formula, self.design, self.anova))

    def predict(self, table: Any = None, /, **columns: Any) -> Floats:
        """Return the (rows, marks, 2) shapes that the model expects for some values of its columns.

        They are given as a DataFrame or a mapping in `table`, or by keyword, such as `sex=["f", "m"]`.
        A covariate that is not given stands at its mean, and the levels of such a factor count equally.
        """
        cells = dict(() if table is None else table) | columns
        given = {str(name): as_column(np.atleast_1d(values)) for name, values in cells.items()}
        usable = {name: each for name, each in self.expressions.items() if set(each.titles) <= set(given)}
        used = {column for each in usable.values() for column in each.titles}
        if not usable or not used >= set(columns) or len({len(given[t]) for t in used} - {1}) > 1:
            known = dict.fromkeys(column for each in self.expressions.values() for column in each.titles)
            raise InputError(f"give equally many values of some of the columns {listed([*known], 12)}")
        at = {name: each.variable(given.__getitem__, self.cohort.column) for name, each in usable.items()}
        return self._shapes(self._means.weights(at))

    def effect(self, term: str) -> dict[str, Floats]:
        """Return the (marks, 2) shapes that show a term: for each group, and each end of a covariate."""
        labels, at = self._means.grid(find_term(self.design.terms, term))
        return dict(zip(labels, self._shapes(self._means.weights(at)), strict=True))

    def pairwise(self, term: str) -> "DataFrame":
        """Compare the adjusted mean shapes of each two groups of a factor, or of an interaction of factors.

        `term` is written as in the formula. The columns are first,
        second, distance, Z, p and p_adjusted, which is Holm's.
        """
        pairs = self._means.pairwise(find_term(self.design.terms, term))
        self.cohort.steps.append(methods.PAIRS)
        return pairs

    def disparity(self, term: str) -> Disparity:
        """Compare a term's groups in their Procrustes variance about the shapes that the model expects."""
        found = disparity_of(self.design, self.anova, find_term(self.design.terms, term))
        self.cohort.steps.append(methods.DISPARITY)
        return found

    @cached_property
    def _means(self) -> Means:
        return Means(self.design, self.anova)

    def _shapes(self, weights: Floats) -> Floats:
        return (weights @ self.design.values).reshape(len(weights), -1, 2)

    def __repr__(self) -> str:
        return self.table.to_string(na_rep="", float_format="{:.4g}".format)
