"""The linear model of shape: Procrustes analysis of variance, for any design that a formula can state."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..._support.atomic import PathLike
from ...errors import InputError, listed
from ...model.groups import Groups
from ...model.results import Result
from ...specimens.packing import Floats
from ...specimens.parts import Parts
from ...specimens.table import as_column
from ..cohort import AUTO, Cohort
from ..design import Design, title
from ..formula import parse
from ..permutations import PERMUTATIONS, Permuter, RandomState
from ..self_check import ACROSS, EVEN, MARKS, SelfCheck, Version, self_check
from ..spreads import WITHHELD
from ..versions import as_shapes
from . import methods
from .anova import Anova, Row
from .disparity import TOO_FEW, Disparity, Scatter, disparity_table, with_reversals
from .pairs import Pairs, mean_distances
from .specification import Specification, find_term, specify

if TYPE_CHECKING:
    from pandas import DataFrame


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
            A left side names another response than shape, as in "log(size) ~ sex".
        table: More columns, as a DataFrame or a mapping, joined by name. They go before the result's own.
        ss_type: 1 adjusts each term for those before it, and 2 for all that do not contain it.
        error: From a term to the term that it is tested against, or to "Residuals". By default
            `treatment / family` tests the treatment against "treatment:family".
        individual: The column that tells which specimens are of one individual, or None. By default it is
            one called "individual" or "subject". "site:individual" is for numbers that restart at each site.
        tree: A Newick or NEXUS file or text, for phylogenetic least squares on the species' means.
        species: The column with the names of the tree's tips. By default the one that has them.
        permutations: How many are made. The least p-value is 1 / (permutations + 1).
        random_state: A seed or generator.
        threads: The most threads to use. The default is all cores.
    """
    permuter, cohort = Permuter.of(permutations, random_state, threads), Cohort(result, table, individual)
    return LinearModel(specify(cohort, formula, permuter, ss_type, error, tree, species), formula)


class LinearModel:
    """What `linear_model` returns.

    Attributes:
        formula: As it was given.
        response: Its left side, or None for shape.
        rows: By term, the df, SS, F, Z and p. The p-value is NaN where no test could keep to its level.
        parts: Those of the shapes that it predicts.
        repeatability: Of the specimens that an individual has under the same conditions, or None.
    """

    def __init__(self, specification: Specification, formula: str = "", parts: Parts | None = None) -> None:
        """Test each term. `parts` are given where the shapes are not the cohort's own."""
        self.specification, self.formula = specification, formula
        self.cohort, self.design, self.anova = specification.cohort, specification.design, specification.anova
        self.expressions, self.repeatability = specification.expressions, specification.repeatability
        self.response = None if specification.left_side is None else specification.left_side.text
        self._versions = specification.versions
        self.parts = parts or self.cohort.specimens.parts
        self.rows: dict[str, Row] = self.anova.table(self.design)
        for doubt in self.anova.doubts:
            self.cohort.tell(doubt)

        def p_values(rows: dict[str, Row]) -> list[float]:
            return [rows[term].p for term in self.terms]

        self.check = self._checked(
            "The test" if len(self.terms) == 1 else "The test of each term",
            self.terms,
            p_values(self.rows),
            self.anova.permuter,
            lambda _, design, anova: p_values(anova.table(design)),
        )
        for term, p in zip(self.terms, self.check.p_values.tolist(), strict=True):
            self.rows[term] = self.rows[term]._replace(p=p)

    @cached_property
    def table(self) -> "DataFrame":
        """A row for each term, the residuals and the total, with the columns df, SS, MS, R2, F, Z and p.

        On curves it also has p_even and p_across, and whether the conclusion `holds` with those.
        """
        from pandas import DataFrame, Series

        table = DataFrame(list(self.rows.values()), index=list(self.rows)).rename_axis("term")
        table.insert(2, "MS", table["SS"] / table["df"])
        table.insert(3, "R2", table["SS"] / (self.rows["Total"].SS or 1))
        for name, cells in self.check.columns().items():
            table[name] = Series(cells, self.terms)
        return table

    @property
    def terms(self) -> list[str]:
        """The terms, in the order in which they were fitted."""
        return [title(term) for term in self.design.terms]

    @property
    def fixed_terms(self) -> list[str]:
        """Those that have an `effect` to draw, unlike individuals and error terms."""
        return [title(term) for term in self.specification.fixed_terms]

    @property
    def group_terms(self) -> list[str]:
        """Those of them that have no covariate, and so can be compared in pairs."""
        return [title(term) for term in self.specification.fixed_terms if self.design.factors(term) == term]

    def term(self, written: str) -> str:
        """Return the name in `table` of a term that is written in any order."""
        return title(find_term(self.design.terms, written))

    @property
    def notes(self) -> list[str]:
        """The notices that were given: who was left out, what was done about replicates, and any doubts."""
        return self.cohort.notes

    @property
    def methods(self) -> str:
        """A paragraph for a paper, with the settings, counts, exclusions and references of this analysis."""
        return methods.paragraph(self.cohort, methods.of_anova(self.response, self.design, self.anova))

    def predict(self, table: Any = None, /, **columns: Any) -> Floats:
        """Return the (rows, marks, 2) shapes that the model expects for some values of its columns.

        They are given as a DataFrame or a mapping in `table`, or by keyword, such as `sex=["f", "m"]`.
        A covariate that is not given stands at its mean, and the levels of such a factor count equally.
        Of another response it returns (rows,) values.
        """
        cells = dict(() if table is None else table) | columns
        given = {str(name): as_column(np.atleast_1d(values)) for name, values in cells.items()}
        usable = {name: each for name, each in self.expressions.items() if set(each.titles) <= set(given)}
        used = {column for each in usable.values() for column in each.titles}
        if not usable or not used >= set(columns) or len({len(given[t]) for t in used} - {1}) > 1:
            known = dict.fromkeys(column for each in self.expressions.values() for column in each.titles)
            raise InputError(f"give equally many values of some of the columns {listed([*known], 12)}")
        at = {name: each.variable(given.__getitem__, self.cohort.column) for name, each in usable.items()}
        return self._expected(self.specification.means.weights(at))

    def effect(self, term: str) -> dict[str, Floats]:
        """Return the (marks, 2) shape, or the response, for each group and each end of a covariate."""
        means = self.specification.means
        labels, at = means.grid(find_term(self.design.terms, term))
        return dict(zip(labels, self._expected(means.weights(at)), strict=True))

    def pairwise(self, term: str, *, null: str | None = None, permutations: int | None = None) -> "DataFrame":
        """Compare the adjusted means of each two groups of a factor, or of an interaction of factors.

        Args:
            term: As it is written in the formula.
            null: The formula of the model whose residuals are permuted, in terms of this one. By default it
                lacks all of the term's factors. RRPP's default lacks only the last term.
            permutations: By default the model's, or up to 10,000 if Holm's method needs more.

        Returns:
            A row for each pair, with first, second, distance, Z, p and p_adjusted, which is Holm's.
        """
        terms = self.design.terms
        pairs = Pairs.of(self.design, find_term(terms, term), self.anova.permuter, permutations)
        null_terms = None if null is None else [find_term(terms, title(own)) for own in parse(null).terms]
        each, p = mean_distances(self.design, self.anova.with_permuter(pairs.permuter), pairs, null_terms)
        self.cohort.steps += [methods.NEW_PARAGRAPH, methods.of_pairs(pairs.term, null_terms, pairs.permuter)]
        check = self._checked(
            f"The test of each pair of {title(pairs.term)!r}",
            pairs.names,
            p,
            pairs.permuter,
            lambda _, design, anova: mean_distances(design, anova, pairs, null_terms)[1],
        )
        return pairs.table(self.cohort, {"distance": each[:, 0]}, each, check, WITHHELD)

    def disparity(self, term: str, *, permutations: int | None = None) -> Disparity:
        """Compare a term's groups in their Procrustes variance about the shapes that the model expects.

        The arguments are those of `pairwise`.
        """
        pairs = Pairs.of(self.design, find_term(self.design.terms, term), self.anova.permuter, permutations)
        scatter = tested = Scatter.of(self.design, self.anova, pairs.term)
        variances, others = scatter.variances, {}
        on_curves = self.response is None and bool(self._versions.specimens.parts.curves)
        if on_curves:
            design = self.design.with_values(self._versions.smooth_across[self._versions.rows])
            tested = Scatter.of(design, self.anova, pairs.term)
            others[ACROSS] = tested.variances
        each, p = tested.differences(pairs, pairs.permuter)
        self.cohort.steps += [
            methods.NEW_PARAGRAPH,
            methods.of_disparity(self.response, self.anova, on_curves),
        ]

        def retest(version: str, design: Design, anova: Anova) -> Floats:
            other = scatter if version == MARKS else Scatter.of(design, anova, pairs.term)
            if version == EVEN:
                others[EVEN] = other.variances
            return other.differences(pairs, anova.permuter)[1]

        what = f"The test of disparity by {title(pairs.term)!r}"
        check = self._checked(what, pairs.names, p, pairs.permuter, retest, (EVEN, MARKS))
        check = with_reversals(self.cohort, check, pairs, variances, others)
        differences = {"difference": abs(variances[pairs.first] - variances[pairs.second])}
        return Disparity(
            disparity_table(scatter, pairs, others),
            pairs.table(self.cohort, differences, each, check, TOO_FEW),
        )

    def _checked(
        self,
        what: str,
        names: Sequence[str],
        p_values: ArrayLike,
        permuter: Permuter,
        test: Callable[[str, Design, Anova], ArrayLike],
        against: tuple[str, ...] = (EVEN, ACROSS),
    ) -> SelfCheck:
        """Make a test again on each version of the response. Of other responses, only size rests on marks."""
        left_side, cohort = self.specification.left_side, self.cohort
        if left_side is not None:
            is_of_marks = "size" in left_side.titles and not cohort.has_own_sizes
            against = (EVEN,) if is_of_marks else ()

        def retest(version: Version) -> ArrayLike:
            def column(title: str) -> np.ndarray:
                return version.specimens.sizes if title == "size" else cohort.column(title)

            values = version.values() if left_side is None else left_side.variable(column).values
            design = self.design.with_values(values[self._versions.rows])
            return test(version.name, design, self.anova.with_permuter(version.permuter))

        return self_check(cohort, permuter, names, p_values, retest, against, what, self._versions)

    def _expected(self, weights: Floats) -> Floats:
        values = weights @ self.design.values
        return as_shapes(values, self.parts) if self.response is None else values[:, 0]

    def __repr__(self) -> str:
        return self.table.to_string(na_rep="", float_format="{:.4g}".format)
