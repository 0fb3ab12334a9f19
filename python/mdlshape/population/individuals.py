"""Which specimens are of one individual, and whether a column of their numbers leaves that in doubt."""

from collections.abc import Mapping

import numpy as np

from .._support.rows import Rows
from ..specimens.packing import Floats
from .design import Design, Variable, crossed, is_constant
from .spans import Stratum, squares
from .spreads import dimensions, f_tail

TITLES = ("individual", "subject")

# How often numbers that start again in each group pass for the same individuals. At a tenth of this, small
# studies with true repeats would be asked needlessly.
_BY_CHANCE = 0.005


def owners_of(who: Variable, copies: Rows) -> Rows:
    """Return (specimens,) numbers that are alike for the specimens of an individual, and for exact copies."""
    rows = np.arange(len(copies))
    owners = np.where(who.missing, who.values.max() + 1 + rows, who.values)
    if (copies == rows).all():
        return owners
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(rows)), (owners, owners[copies])), shape=(owners.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][owners].astype(np.int64)


def columns_in_doubt(who: Variable, factors: Mapping[str, Variable], shapes: Floats) -> list[str]:
    """Return the factors in whose groups the individuals' numbers may start again, as at each of two sites.

    The numbers recur in such groups, and yet the (specimens, k) shapes that share one are not plainly alike.
    """
    known = np.flatnonzero(~who.missing)
    who, shapes = who.only(known), shapes[known]
    factors = {title: Variable(f.values[known] + 1, ["", *(f.levels or [])]) for title, f in factors.items()}
    # Individuals of one sex, say, are alike at both sites without being the same.
    shared = [
        factor
        for factor in factors.values()
        if is_constant(factor.values, who.values) and 2 * len(set(factor.values)) <= len(who.levels or [])
    ]
    doubtful = []
    for title, factor in factors.items():
        rows = np.flatnonzero(factor.values > 0)
        if len(rows) and _may_start_again(shapes[rows], [own.only(rows) for own in (*shared, factor, who)]):
            doubtful.append(title)
    return doubtful


def _may_start_again(shapes: Floats, factors: list[Variable]) -> bool:
    """The last two factors are the groups and the individuals, and the others are adjusted for."""
    *_, groups, who = factors
    if is_constant(groups.values, who.values):
        return False
    variables = {str(place): factor for place, factor in enumerate(factors)}
    design = Design(shapes, variables, [(name,) for name in variables])
    stratum = Stratum(design.averaged(crossed([groups.values, who.values], len(design))))
    without, full = stratum.span(design.terms[:-1]), stratum.span(design.terms)
    df, freedom = full.rank - without.rank, stratum.freedom - full.rank
    if df < 1 or freedom < 1:  # No two numbers share two groups, as when each row has a file name.
        return False
    residuals = full.residuals(stratum.values)
    left = max(squares(residuals), 1e-300)
    ratio = (squares(without.residuals(stratum.values)) - left) / df / (left / freedom)
    return f_tail(ratio, df, freedom, dimensions(residuals)) > _BY_CHANCE
