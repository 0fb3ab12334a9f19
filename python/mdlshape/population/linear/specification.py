"""A linear model before it is tested: who is in it, what explains what, and each term's error term."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..._support.arguments import one_of
from ..._support.atomic import PathLike
from ...errors import InputError, listed
from ...specimens.packing import Floats
from ..cohort import Cohort
from ..design import Design, Term, Variable, title
from ..formula import Expression, parse
from ..permutations import Permuter
from ..species_tree import on_tree
from ..versions import Versions
from . import methods
from .anova import Anova, implied_errors, without_replicates
from .checks import check_design, choose_factors
from .means import Means
from .replicates import Repeatability, repeatability_of


@dataclass(frozen=True, eq=False, repr=False)
class Specification:
    """The rows that are tested, and how.

    Attributes:
        versions: Other descriptions of the specimens that the rows come from.
        repeatability: Of the specimens that an individual has under the same conditions, or None.
        expressions: For each variable that a formula gave.
        left_side: The response, unless it is shape.
    """

    cohort: Cohort
    design: Design
    anova: Anova
    versions: Versions
    repeatability: Repeatability | None
    expressions: dict[str, Expression] = field(default_factory=dict)
    left_side: Expression | None = None

    @cached_property
    def means(self) -> Means:
        """The least-squares means."""
        return Means(self.design, self.anova)

    @cached_property
    def fixed_terms(self) -> list[Term]:
        """The terms that have an effect to show, unlike individuals and error terms."""
        random, found = self.anova.random_terms(self.design), []
        for term in (term for term in self.design.terms if term not in random):
            with suppress(InputError):  # a group of one has no slope
                self.means.weights(self.means.grid(term)[1])
                found.append(term)
        return found


def specify(
    cohort: Cohort,
    formula: str,
    permuter: Permuter,
    ss_type: int,
    error: Mapping[str, str] | None,
    tree: PathLike | None = None,
    species: str | None = None,
) -> Specification:
    """Return the model that a formula states. The arguments are those of `linear_model`."""
    one_of("ss_type", ss_type, (1, 2))
    terms, expressions, left_side = parse(formula)
    errors = _error_terms(terms, error)
    if taken := sorted({"Residuals", "Individuals", "Total"}.intersection(expressions)):
        raise InputError(
            f"the results have a row called {taken[0]!r}, so write I({taken[0]}) or C({taken[0]})"
        )
    choose_factors(cohort, terms, expressions, errors)
    variables = {name: each.variable(cohort.column) for name, each in expressions.items()}
    values = None if left_side is None else _response(cohort, left_side)
    design = cohort.design_without_copies(variables, terms, values)
    phylogeny = None
    if tree is not None:
        design, phylogeny = on_tree(cohort, design, tree, species)
    settled = settle(cohort, design, Anova(permuter, ss_type, errors, phylogeny), left_side)
    return replace(settled, expressions=expressions)


def settle(
    cohort: Cohort,
    given: Design,
    anova: Anova,
    left_side: Expression | None = None,
    versions: Versions | None = None,
    announce: bool = True,
) -> Specification:
    """Return the model of a design, with its replicates and nested groups taken for what they are.

    `versions` are given where the design's shapes are not the cohort's own.
    """
    design, versions = without_replicates(given), versions or cohort.versions
    repeatability = repeatability_of(given, versions if left_side is None else None)
    if announce:
        averaged = repeatability if len(design) < len(given) else None
        cohort.tell_of_replicates(given, methods.treatment_of_replicates(design, averaged))
    implied = implied_errors(design, nested=anova.tree is None)
    implied = {term: error for term, error in implied.items() if term not in anova.errors}
    errors = {term: error for term, error in (implied | dict(anova.errors)).items() if error}
    check_design(cohort, design, implied)
    anova = replace(anova, errors=errors, doubts=[])
    return Specification(cohort, design, anova, versions, repeatability, left_side=left_side)


def find_term(terms: list[Term], written: str) -> Term:
    """Return the term that is written so, in any order and with any spaces."""
    for term in terms:
        if set(title(term).replace(" ", "").split(":")) == set(str(written).replace(" ", "").split(":")):
            return term
    raise InputError(f"the model has no term {written!r}; its terms are {listed([*map(title, terms)], 20)}")


def _error_terms(terms: list[Term], error: Mapping[str, str] | None) -> dict[Term, Term]:
    """Return what the user asked each term to be tested against, with () for the residuals."""
    if not isinstance(error, Mapping | None):
        raise InputError(f"error must map terms to terms, such as {{'a': 'a:b'}}, not {error!r:.60}")
    errors = {}
    for written, against in (error or {}).items():
        term = find_term(terms, written)
        errors[term] = () if against == "Residuals" else find_term(terms, against)
        if errors[term] and terms.index(errors[term]) <= terms.index(term):
            raise InputError(f"the error term of {title(term)!r} must come after it in the formula")
    return errors


def _response(cohort: Cohort, left_side: Expression) -> Floats:
    """Return (specimens, 1), and leave out those that have no value."""
    variable: Variable = left_side.variable(cohort.column)
    if variable.levels is not None or variable.values.shape[1] > 1:
        raise InputError(
            f"the response {left_side.text!r} must be one number for each specimen. To tell groups by their"
            " shapes, use classify"
        )
    cohort.require(left_side.text, variable)
    return variable.values
