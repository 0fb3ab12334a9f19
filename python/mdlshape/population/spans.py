"""Least squares for the analysis of variance: the spaces that terms span, within and between individuals."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .._support.rows import Rows
from ..specimens.packing import Floats
from .design import Design, Term, cell_means, is_constant
from .tree import Tree

# A factor with more levels is fitted by its cell means, whose cost does not grow with their number.
_MOST_INDICATORS = 64
_COLLINEAR = 1e-9


@dataclass(frozen=True, eq=False)
class Span:
    """An orthonormal (rows, k) `basis`, beside the means of the (rows,) `cells` of one large factor."""

    basis: Floats
    cells: Rows | None = None

    @property
    def rank(self) -> int:
        """The degrees of freedom."""
        return self.basis.shape[1] + (0 if self.cells is None else int(self.cells.max()))

    @property
    def leverages(self) -> Floats:
        """(rows,): how much each row weighs in its own fitted value, apart from the mean of all."""
        of_cells = 0 if self.cells is None else 1 / np.bincount(self.cells)[self.cells] - 1 / len(self.cells)
        return np.vecdot(self.basis, self.basis) + of_cells

    def residuals(self, values: Floats) -> Floats:
        """Return what it leaves of (rows, p) values."""
        values = without_means(values, self.cells)
        fitted = self.basis @ (self.basis.T @ values)
        return np.subtract(values, fitted, out=fitted)  # A million shapes take a gigabyte each time.


@dataclass(frozen=True, eq=False)
class Stratum:
    """A design without what no term is credited with: the mean, or with `within` each individual's mean.

    Attributes:
        nuisance: (rows, k) columns that are in every model.
        tree: That of the rows, if they are related species.
    """

    design: Design
    within: bool = False
    nuisance: Floats | None = None
    tree: Tree | None = None
    _spans: dict[frozenset[Term], Span] = field(default_factory=dict)

    @cached_property
    def values(self) -> Floats:
        """(rows, p)."""
        return self.stripped(self.design.values)

    @property
    def blocks(self) -> Rows | None:
        """(rows,): the individuals, if the rows of each must stay together."""
        return self.design.individuals if self.within else None

    @property
    def freedom(self) -> int:
        """The degrees of freedom that there are to share out."""
        return len(self.design) - 1 - (0 if self.blocks is None else int(self.blocks.max()))

    def stripped(self, columns: Floats) -> Floats:
        """Return (rows, k) columns as this stratum sees them."""
        if self.tree is not None:
            return Span(self.tree.mean_direction).residuals(self.tree.whitened(columns))
        return columns - columns.mean(0) if self.blocks is None else without_means(columns, self.blocks)

    def span(self, terms: Iterable[Term]) -> Span:
        """Return what some terms span."""
        terms = list(terms)
        if (key := frozenset(terms)) not in self._spans:
            self._spans[key] = self._span(terms)
        return self._spans[key]

    def _span(self, terms: list[Term]) -> Span:
        design, cells = self.design, None
        groupings = {term: design.cells(term) for term in terms if design.factors(term) == term}
        finest = max(groupings.values(), key=np.max, default=None)
        plain = self.tree is None and not self.within
        if plain and finest is not None and finest.max() >= _MOST_INDICATORS:
            cells = finest
            terms = [t for t in terms if t not in groupings or not is_constant(groupings[t], finest)]
        fixed = np.empty((len(design), 0)) if self.nuisance is None else self.nuisance
        columns = np.hstack([fixed, *map(design.columns, terms)])
        lengths = np.linalg.norm(columns if self.tree is None else self.tree.whitened(columns), axis=0)
        return Span(orthonormal(without_means(self.stripped(columns / lengths.clip(1e-300)), cells)), cells)


def without_means(values: Floats, cells: Rows | None) -> Floats:
    """Return (rows, p) values less the means of their cells, if there are any."""
    return values if cells is None else values - cell_means(values, cells)[cells]


def orthonormal(columns: Floats) -> Floats:
    """Return a basis for (rows, k) columns, which had about unit length before anything was taken away."""
    basis, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return basis[:, lengths > _COLLINEAR]


def squares(values: Floats) -> float:
    """Return the sum of the squares."""
    return float(np.vdot(values, values))
