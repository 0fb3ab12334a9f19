"""The design of a linear model: its factors, covariates and terms, and the columns that they make."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._support import limits
from .._support.rows import Rows
from ..specimens.packing import Floats

Term = tuple[str, ...]
"""The names of the variables that a term multiplies."""

MOST_ENTRIES = 250_000_000


@dataclass(frozen=True, eq=False)
class Variable:
    """A covariate, whose `values` are (rows, k), or a factor, whose (rows,) `values` count its `levels`.

    Missing values are NaN and -1.
    """

    values: np.ndarray
    levels: list[str] | None = None

    @property
    def missing(self) -> np.ndarray:
        """(rows,)."""
        return self.values < 0 if self.levels is not None else np.isnan(self.values).any(1)

    def columns(self) -> Floats:
        """Return (rows, k): a covariate's values, or an indicator for each level."""
        return self.values if self.levels is None else indicators(self.values, np.arange(len(self.levels)))

    def only(self, rows: Rows) -> "Variable":
        """Return some rows, without the levels that they lack."""
        if self.levels is None:
            return Variable(self.values[rows])
        used, codes = np.unique(self.values[rows], return_inverse=True)
        return Variable(codes, [self.levels[level] for level in used])

    def averaged(self, cells: Rows) -> "Variable":
        """Return a row for each cell. A factor that varies within cells becomes the shares of its levels."""
        if self.levels is not None and is_constant(self.values, cells):
            return Variable(self.values[firsts(cells)], self.levels)
        return Variable(cell_means(self.columns(), cells))

    def varies_within(self, cells: Rows) -> bool:
        """Return whether it varies more within cells than between them."""
        if self.levels is not None and is_constant(self.values, cells):
            return False
        centred = self.columns() - self.columns().mean(0)
        return bool(2 * np.sum((centred - cell_means(centred, cells)[cells]) ** 2) > np.sum(centred**2))


@dataclass(frozen=True, eq=False)
class Design:
    """(rows, p) `values`, what is to explain them, and the (rows,) `individuals` where some repeat.

    If its rows are means, `members` has the row that each specimen went into.
    """

    values: Floats
    variables: dict[str, Variable]
    terms: list[Term]
    individuals: Rows | None = None
    members: Rows | None = None

    def __len__(self) -> int:
        return len(self.values)

    def factors(self, names: Iterable[str]) -> Term:
        """Return those of the variables that are factors."""
        return tuple(name for name in names if self.variables[name].levels is not None)

    def cells(self, names: Iterable[str]) -> Rows:
        """Return (rows,) numbers for the combinations of these factors' levels."""
        return crossed([self.variables[name].values for name in self.factors(names)], len(self))

    def counts(self, term: Term) -> Rows | None:
        """Return the number of rows in each of a term's `cells`, or None if it has a covariate."""
        return np.bincount(self.cells(term)) if self.factors(term) == term else None

    def cell_levels(self, factors: Term) -> dict[str, list[str]]:
        """Return each factor's level in each of their `cells`."""
        rows, each = firsts(self.cells(factors)), {name: self.variables[name] for name in factors}
        return {name: [(own.levels or [])[code] for code in own.values[rows]] for name, own in each.items()}

    def is_complete(self, names: Iterable[str]) -> bool:
        """Return whether every combination of these factors' levels occurs."""
        return self.cells(names).max() + 1 == math.prod(len(self.variables[n].levels or "1") for n in names)

    def columns(self, term: Term, at: Mapping[str, Floats] | None = None) -> Floats:
        """Return a term's columns, one for each cell and covariate.

        `at` stands in for the `Variable.columns` of some variables, or of all, with any number of rows.
        """
        at, rows = at or {}, firsts(self.cells(term))
        product = np.ones((1, len(rows)))
        for name in self.factors(term):
            codes = self.variables[name].values
            product = product * (at[name][:, codes[rows]] if name in at else indicators(codes, codes[rows]))
        for name in (name for name in term if name not in self.factors(term)):
            product = np.hstack([product * x[:, None] for x in at.get(name, self.variables[name].values).T])
        return product

    def averaged(self, cells: Rows) -> "Design":
        """Return the design with one row, their mean, for the rows of each cell."""
        if cells.max() + 1 == len(self):
            return self
        variables = {name: variable.averaged(cells) for name, variable in self.variables.items()}
        kept = self.individuals is not None and is_constant(self.individuals, cells)
        owners = repeating(self.individuals[firsts(cells)]) if self.individuals is not None and kept else None
        members = cells if self.members is None else cells[self.members]
        return Design(cell_means(self.values, cells), variables, self.terms, owners, members)

    def with_values(self, values: Floats) -> "Design":
        """Return the design with other (specimens, k) values, which are averaged as its own were."""
        return replace(self, values=values if self.members is None else cell_means(values, self.members))

    def with_terms(self, terms: Iterable[Term]) -> "Design":
        """Return the design with other terms."""
        return replace(self, terms=list(terms))

    @cached_property
    def within(self) -> set[str]:
        """The variables that vary mostly within individuals, such as the side or the age."""
        if (owners := self.individuals) is None:
            return set()
        return {name for name, variable in self.variables.items() if variable.varies_within(owners)}

    @cached_property
    def replicates(self) -> Rows:
        """(rows,) numbers, which are alike for the rows that an individual has under the same conditions."""
        codes = [np.arange(len(self)) if self.individuals is None else self.individuals]
        for name, own in self.variables.items():
            if own.levels is not None:
                codes.append(own.values)
            elif name in self.within:
                codes.append(np.unique(own.values, axis=0, return_inverse=True)[1].ravel())
        return crossed(codes, len(self))

    @cached_property
    def naming_individuals(self) -> set[str]:
        """The factors that have a level for each individual."""
        if (owners := self.individuals) is None:
            return set()
        codes = {name: self.variables[name].values for name in self.factors(self.variables)}
        return {name for name, own in codes.items() if is_constant(own, owners) and is_constant(owners, own)}

    def nestings(self) -> dict[Term, Term]:
        """Return the terms of factors that are nested, as a:b is by `a / b`, and what each is nested in."""
        found = {}
        for place, term in enumerate(self.terms):
            outer = tuple(name for name in term if any(name in other for other in self.terms[:place]))
            if outer != term and outer in self.terms and self.factors(term) == term:
                found[term] = outer
        return found

    def contains(self, outer: Term, inner: Term) -> bool:
        """Return whether a term is an interaction of another, or is nested in it."""
        cells, implied = self.cells(outer), set(outer)
        implied |= {name for name in self.factors(inner) if is_constant(self.variables[name].values, cells)}
        return outer != inner and set(inner) <= implied


def title(term: Term) -> str:
    """Return a term as it is written."""
    return ":".join(term)


def interaction(factors: list[Variable]) -> Variable:
    """Return the factor whose levels are the combinations of others', such as "female:lake"."""
    known = ~np.any([factor.missing for factor in factors], axis=0)
    cells = crossed([known.astype(np.int64), *(factor.values + 1 for factor in factors)], len(known))
    rows = firsts(cells)
    levels = [":".join((f.levels or [])[f.values[row]] for f in factors) for row in rows[known[rows]]]
    return Variable(np.where(known, cells - (len(rows) - len(levels)), -1), levels)


def crossed(factors: Iterable[Rows], count: int) -> Rows:
    """Return (count,) numbers from 0 for the combinations of some factors' codes, in sorted order."""
    cells = np.zeros(count, np.int64)
    for codes in factors:
        cells = np.unique(cells * (codes.max() + 1) + codes, return_inverse=True)[1]
    return cells


def firsts(cells: Rows) -> Rows:
    """Return the first row of each cell."""
    rows = np.full(cells.max() + 1, len(cells))
    np.minimum.at(rows, cells, np.arange(len(cells)))
    return rows


def is_constant(codes: Rows, cells: Rows) -> bool:
    """Return whether all the rows of each cell have one code."""
    return bool((codes == codes[firsts(cells)][cells]).all())


def repeating(codes: Rows) -> Rows | None:
    """Return codes numbered from 0, or None if no two are alike."""
    distinct, numbers = np.unique(codes, return_inverse=True)
    return numbers if len(distinct) < len(codes) else None


def indicators(codes: Rows, levels: Rows) -> Floats:
    """Return (rows, levels), with 1 where a row has that level."""
    limits.at_most(MOST_ENTRIES, len(codes) * len(levels), "specimens times groups", "a term of the model")
    return (codes[:, None] == levels).astype(float)


def cell_means(values: Floats, cells: Rows) -> Floats:
    """Return the (cells, p) means of (rows, p) values."""
    counts = np.bincount(cells)
    sums = np.add.reduceat(values[np.argsort(cells, kind="stable")], np.cumsum(counts) - counts)
    return sums / counts[:, None]
