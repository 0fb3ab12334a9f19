"""The analysis of variance of a design: which model each term is added to, and what it is tested against."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...errors import InputError, listed
from ...specimens.packing import Floats
from ..design import Design, Term, title
from ..permutations import LEVEL, TIE, Permuter, Step, effect_size, p_value, permuted_squares
from ..spans import Stratum, squares
from ..spreads import WITHHELD, Spreads
from ..tree import Tree

_ROUNDING = 1e-24  # of the sum of the values' squares
_WELCH = (
    "the specimens that weigh most in the test of {!r} may vary more than the rest, so its p-value is that of"
    " Welch's test. Permutation gives {:.3g}, but can take such variation for an effect"
)


class Row(NamedTuple):
    """A row of the table. Residuals have no test."""

    df: int
    SS: float
    F: float = np.nan
    Z: float = np.nan
    p: float = np.nan


@dataclass(frozen=True, eq=False)
class Anova:
    """How a design is to be tested.

    Attributes:
        errors: For some terms, the term whose mean square they are tested against.
        tree: That of the rows, if they are related species.
        doubts: Filled with what the user must be told.
        gives_z: Whether effect sizes are worked out.
    """

    permuter: Permuter
    ss_type: int = 1
    errors: Mapping[Term, Term] = field(default_factory=dict)
    tree: Tree | None = None
    doubts: list[str] = field(default_factory=list)
    gives_z: bool = True

    def table(self, design: Design) -> dict[str, Row]:
        """Return a row for each term, then the residuals and the total."""
        whole = Stratum(design, tree=self.tree)
        rows: dict[str, Row] = {}
        for stratum, tested, rest in self.strata(whole):
            for name, row in self._rows(stratum, tested, rest).items():
                rows[name] = row._replace(SS=row.SS * (len(design) / len(stratum.design)))
        rows = {title(term): rows[title(term)] for term in design.terms} | rows
        return rows | {"Total": Row(whole.freedom, squares(whole.values))}

    def with_permuter(self, permuter: Permuter) -> "Anova":
        """Return the same analysis with other permutations, for its p-values alone."""
        return replace(self, permuter=permuter, doubts=[], gives_z=False)

    def random_terms(self, design: Design) -> list[Term]:
        """Return the terms whose groups are a random sample: individuals, and error terms."""
        return [t for t in design.terms if t in self.errors.values() or design.naming_individuals & set(t)]

    def strata(self, whole: Stratum) -> list[tuple[Stratum, list[Term], str]]:
        """Return the strata, the terms that each tests, and the name of its residuals.

        With replicates, some terms are tested on the individuals' means, and those that vary within
        individuals on the rest.
        """
        design, individuals = whole.design, whole.design.individuals
        if individuals is None or design.naming_individuals:
            return [(whole, design.terms, "Residuals")]
        inner = [term for term in design.terms if design.within.intersection(term)]
        outer = [term for term in design.terms if term not in inner]
        # Individuals that lack a side, say, have means that hold some of its effect.
        columns = {name: design.variables[name].columns() for name in design.within}
        # About the usual individual, so that those who lack nothing get zeros.
        centred = {
            name: own - np.median(replace(design, values=own).averaged(individuals).values, axis=0)
            for name, own in columns.items()
        }
        lopsided = np.hstack([np.empty((len(design), 0)), *(design.columns(term, centred) for term in inner)])
        nuisance = replace(design, values=lopsided).averaged(individuals).values
        nuisance = nuisance[:, abs(nuisance).max(0) > 1e-9 * abs(lopsided).max(0)]
        means = design.averaged(individuals).with_terms(outer)
        between = Stratum(means, nuisance=nuisance), outer, "Individuals" if inner else "Residuals"
        return [between, (Stratum(design, within=True), inner, "Residuals")] if inner else [between]

    def step(self, stratum: Stratum, term: Term) -> Step:
        """Return the model that a term is added to, and the model with it."""
        before = self._reduced(stratum.design, term)
        reduced, larger = stratum.span(before), stratum.span([*before, term])
        if reduced.rank == larger.rank:
            raise InputError(_confounded(stratum, term, before))
        return reduced, larger

    def _rows(self, stratum: Stratum, tested: list[Term], rest: str) -> dict[str, Row]:
        design, full = stratum.design, stratum.span(stratum.design.terms)
        steps = [self.step(stratum, term) for term in tested]
        if (freedom := stratum.freedom - full.rank) < 1 and tested:
            raise InputError(
                f"the terms leave no variation to test against: they take all {stratum.freedom:,} degrees of"
                f" freedom of {len(design):,} specimens or individuals. Drop a term, or a factor that puts"
                " each in a group of its own"
            )
        left = {
            id(span): squares(span.residuals(stratum.values)) for step in [*steps, [full]] for span in step
        }
        rows = {rest: Row(freedom, left[id(full)])}
        if not tested:
            return rows
        actual = np.array([[max(left[id(a)] - left[id(b)], 0), left[id(full)]] for a, b in steps])
        sums = np.dstack([actual, permuted_squares(stratum, steps, full, self.permuter, stratum.blocks)])
        # Copies of one shape differ by rounding alone, and so do the residuals of a perfect fit.
        noise = max(_ROUNDING * squares(design.values), 1e-11 * squares(stratum.values), 1e-300)
        gains, residual = np.where(sums[:, 0] > noise, sums[:, 0], 0), sums[:, 1].clip(noise) / freedom
        spreads = None if stratum.within or stratum.tree is not None else Spreads(stratum, full)
        dfs = [larger.rank - reduced.rank for reduced, larger in steps]
        for k, term in enumerate(tested):
            if (error := self.errors.get(term)) is not None and error not in tested:
                raise InputError(
                    f"{title(term)!r} cannot be tested against {title(error)!r}, since one of them varies"
                    " within individuals and the other between them"
                )
            below = residual[k] if error is None else gains[(e := tested.index(error))].clip(noise) / dfs[e]
            ratios = gains[k] / dfs[k] / below
            z = effect_size(ratios) if self.gives_z else np.nan
            if error is None:
                p = self._p(term, ratios)
                if spreads is not None:
                    p = self._guarded(spreads, term, steps[k], gains[k, 0], p)
            else:
                among = replace(self, errors={})._rows(self.units(design, term, error), [term], "")
                units = among[title(term)]
                # Individuals differ so much that permuting single rows would give a Z that belies p.
                z, p = units.Z if design.naming_individuals.intersection(error) else z, units.p
            rows[title(term)] = Row(dfs[k], gains[k, 0], ratios[0], z, p)
        return rows

    def _reduced(self, design: Design, term: Term) -> list[Term]:
        """Return the terms that a term is adjusted for."""
        if self.ss_type == 1:
            return design.terms[: design.terms.index(term)]
        own = (term, self.errors.get(term, term))
        return [t for t in design.terms if not any(t == each or design.contains(t, each) for each in own)]

    def _p(self, term: Term, ratios: Floats) -> float:
        ties = np.mean(ratios >= ratios.max() * (1 - TIE))
        if ratios.any() and ties > max(LEVEL, 3 / len(ratios)):
            self.doubts.append(
                f"there were too few individuals to permute for {title(term)!r}: whatever its effect, its"
                f" p-value could not fall below about {ties:.2f}"
            )
        return p_value(ratios)

    def _guarded(self, spreads: Spreads, term: Term, step: Step, gain: float, permuted: float) -> float:
        design, (reduced, larger) = spreads.stratum.design, step
        counts = design.counts(term)
        cells = None if counts is None else design.cells(term)
        p = spreads.guarded(permuted, gain, larger.leverages - reduced.leverages, cells, counts)
        if np.isnan(p):
            self.doubts.append(WITHHELD.format(repr(title(term))))
        elif permuted <= LEVEL < p:
            self.doubts.append(_WELCH.format(title(term), permuted))
        return p

    def units(self, design: Design, term: Term, error: Term) -> Stratum:
        """Return whole cells of the error term, such as families, whose members are not exchangeable."""
        terms = [t for t in design.terms if t == term or (t != error and not design.contains(t, error))]
        if design.factors(error) != error or self.tree is not None:
            raise InputError(
                f"the error term {title(error)!r} must be made of factors, and cannot take a tree"
            )
        # What does not vary between the units cannot be adjusted for, and need not be.
        return Stratum(design.averaged(design.cells([*error, *term])).with_terms(terms))


def without_replicates(design: Design) -> Design:
    """Return the design with the mean of the rows that an individual has under the same conditions."""
    if design.individuals is None:
        return design
    cells = design.replicates
    named = [term for term in design.terms if design.naming_individuals.intersection(term)]
    return (
        design if any(design.cells(term).max() == cells.max() for term in named) else design.averaged(cells)
    )


def implied_errors(design: Design, nested: bool) -> dict[Term, Term]:
    """Return the error terms that follow from individuals, and any `nested` groups, being a random sample."""
    named = [t for t in design.terms if design.naming_individuals.intersection(t) and design.factors(t) == t]
    errors: dict[Term, Term] = {}
    for place, term in enumerate(design.terms):
        inner = design.within.intersection(term)
        for error in named:
            fits = design.contains(error, term) if term in named else inner <= set(error)
            if fits and design.terms.index(error) > place:
                errors.setdefault(term, error)
    for term, outer in design.nestings().items() if nested else ():
        if bool(design.within.intersection(term)) == bool(design.within.intersection(outer)):
            errors.setdefault(outer, term)
    return errors


def _confounded(stratum: Stratum, term: Term, before: list[Term]) -> str:
    if stratum.span([term]).rank == stratum.span([]).rank:
        return f"{title(term)!r} does not vary among the specimens that are tested"
    culprits = [t for t in before if stratum.span([t, term]).rank == stratum.span([t]).rank] or before
    return (
        f"{title(term)!r} is confounded with {listed([title(t) for t in culprits])}: it adds nothing to"
        " them, so their effects cannot be told apart. Drop it, or if one is nested in the other, write a / b"
    )
