"""Tests among specimens that vary unequally. A permutation gives all of them the average spread, so that the
noise of a few that vary more would pass for an effect.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._support.rows import Rows
from ..specimens.packing import Floats
from .design import cell_means
from .permutations import LEVEL
from .spans import Span, Stratum, squares

# A group that is under ten strong, and under a third of another, can vary twice as much without showing it.
# Permutation then gives about 10% false alarms.
_SMALL_GROUP = 10
_IMBALANCE = 3
# Four specimens against many have 3.6 degrees of freedom for their spread, and five have 5.
_LEAST_FREEDOM = 4.5
# A row with less than this share of its variance left in its residual says nothing of its own spread.
_LEAST_LEFT = 0.1
# Along a covariate, so many rows of like weight pool their degrees of freedom. Alone, one far point would
# have so few as to hide any effect.
_POOLED_ROWS = 3

WITHHELD = (
    "no p-value is given for {}, since the test rests on fewer than five individuals against many more. If so"
    " few vary more than the rest, no test keeps to its rate of false alarms"
)


@dataclass(frozen=True, eq=False)
class Spreads:
    """How much each row of a stratum varies about its `full` model.

    The `weights` of a test are (rows,): each row's share in it, times the test's degrees of freedom.
    """

    stratum: Stratum
    full: Span

    @cached_property
    def residuals(self) -> Floats:
        """(rows, p)."""
        return self.full.residuals(self.stratum.values)

    @cached_property
    def left(self) -> Floats:
        """(rows,): the share of each row's variance that is left in its residual."""
        return 1 - 1 / len(self.residuals) - self.full.leverages

    @cached_property
    def variances(self) -> Floats:
        """(rows,). A row that is fitted exactly, as a group of one is, gets the average."""
        own = np.vecdot(self.residuals, self.residuals)
        average = own.sum() / max(self.left.sum(), _LEAST_LEFT)
        return np.where(self.left > _LEAST_LEFT, own / self.left.clip(_LEAST_LEFT), average)

    def are_greater(self, weights: Floats) -> bool:
        """Return whether the rows that weigh most in a test vary more than the rest.

        An excess of under a tenth does little harm and is let pass, as is one that chance would often give.
        """
        shares = weights / weights.sum() - 1 / len(weights)
        by_chance = 1.5 * self.variances.std() * np.linalg.norm(shares)
        return bool(shares @ self.variances > max(by_chance, 0.1 * self.variances.mean(), 1e-20))

    def rest_on_few(self, weights: Floats, counts: Rows | None) -> bool:
        """Return whether a test of groups of these sizes rests on too few rows to tell their spread."""
        return _are_lopsided(counts) and self._freedom(weights, np.arange(len(weights))) < _LEAST_FREEDOM

    def guarded(
        self, p: float, gain: float, weights: Floats, cells: Rows | None, counts: Rows | None
    ) -> float:
        """Return a permutation's p, or Welch's if that is called for and is greater, or NaN if none will do.

        `gain` is the tested sum of squares, and the rows of each of the `cells` share a spread. `counts` are
        the sizes of the groups that are compared. Both are None for a covariate.
        """
        are_greater = self.are_greater(weights)
        if not (are_greater or _are_lopsided(counts)):
            return p
        welch = self._welch_p(gain, weights, cells)
        if self.rest_on_few(weights, counts) and (are_greater or p <= LEVEL < welch):
            return np.nan
        return max(p, welch)

    @cached_property
    def _dimensions(self) -> float:
        return dimensions(self.residuals)

    def _freedom(self, shares: Floats, cells: Rows) -> float:
        """Return Satterthwaite's degrees of freedom for a weighted sum of variances, one for each cell."""
        freedoms = np.bincount(cells, self.left).clip(_LEAST_LEFT)
        return float(shares.sum() ** 2 / np.sum(np.bincount(cells, shares) ** 2 / freedoms))

    def _welch_p(self, gain: float, weights: Floats, cells: Rows | None) -> float:
        """Return p by Welch's test, as Brunner, Dette and Munk (1997) extend it to any term."""
        if cells is None:
            variances = self.variances.clip(1e-100)
            cells = np.argsort(np.argsort(-weights, kind="stable")) // _POOLED_ROWS
        else:
            variances = cell_means(self.variances[:, None], cells)[cells, 0].clip(1e-100)
        expected = weights @ variances
        df = max(expected**2 / (weights @ variances**2), 1)
        return f_tail(gain / expected, df, self._freedom(weights * variances, cells), self._dimensions)


def dimensions(residuals: Floats) -> float:
    """Return how many equal and independent dimensions would vary as (rows, p) residuals do."""
    rows, columns = residuals.shape
    products = residuals.T @ residuals if rows > columns else residuals @ residuals.T
    return max(np.trace(products) ** 2 / max(squares(products), 1e-300), 1)


def f_tail(ratio: float, df: float, freedom: float, dimensions: float) -> float:
    """Return the chance of so great a ratio of mean squares, each a sum over so many `dimensions`."""
    from scipy.special import fdtrc

    return float(fdtrc(df * dimensions, freedom * dimensions, max(ratio, 0)))


def _are_lopsided(counts: Rows | None) -> bool:
    return counts is not None and counts.min() < _SMALL_GROUP and counts.max() > _IMBALANCE * counts.min()
