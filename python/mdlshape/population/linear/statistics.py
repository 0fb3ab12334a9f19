"""The commonest tests of shape: a difference between groups, and a trend with size (allometry)."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._support.rows import Rows
from ...correspondence import Correspondence
from ...correspondence.given import given_marks
from ...errors import InputError, listed
from ...model.groups import Groups
from ...model.results import Result
from ...specimens.packing import Floats
from ...specimens.table import by_specimen
from ..cohort import AUTO, Cohort
from ..design import Design, Variable, cell_means
from ..permutations import PERMUTATIONS, Permuter, RandomState
from .anova import Anova, without_replicates
from .means import Means
from .model import LinearModel, fit_design

_SIZE = "log(size)"


@dataclass(frozen=True, eq=False)
class ShapeTest:
    """The outcome of a permutation test.

    Attributes:
        r_squared: The share of the variance in shape that is explained.
        statistic: Goodall's F, the explained over the residual mean square.
        p_value: The share of the permutations, the actual one too, that explain at least as much.
        permutations: How many were made.
    """

    r_squared: float
    statistic: float
    p_value: float
    permutations: int


@dataclass(frozen=True, eq=False)
class GroupTest(ShapeTest):
    """A `ShapeTest` with the groups' names, their `counts` and their (groups, marks, 2) `means`."""

    groups: list[str]
    counts: Rows
    means: Floats = field(repr=False)


@dataclass(frozen=True, eq=False)
class SizeRegression(ShapeTest):
    """A `ShapeTest` with the line: a shape is `mean + slope * (ln size - the mean of ln size)`.

    Attributes:
        sizes: (outlines,), with NaN for those that have none.
        mean: (marks, 2).
        slope: (marks, 2).
        scores: (outlines,), how far each shape lies from the mean in the direction of the slope.
    """

    sizes: Floats = field(repr=False)
    mean: Floats = field(repr=False)
    slope: Floats = field(repr=False)
    scores: Floats = field(repr=False)

    def predict(self, sizes: ArrayLike) -> Floats:
        """Return the (n, marks, 2) shapes expected at (n,) sizes."""
        logs = _log_of(np.atleast_1d(sizes)) - np.nanmean(np.log(self.sizes))
        return self.mean + logs[:, None, None] * self.slope


def group_test(
    result: Result,
    groups: Groups = None,
    *,
    between: Iterable[object] | None = None,
    individual: Groups = AUTO,
    permutations: int = PERMUTATIONS,
    random_state: RandomState = 0,
    threads: int | None = None,
) -> GroupTest:
    """Test whether groups differ in mean shape.

    The marks were placed with no knowledge of the groups, so the test keeps its false-positive rate.
    `groups` is the title of a column, a Series or a list, and defaults to the labels. `between` picks some of
    them. The other arguments are those of `linear_model`.
    """
    permuter, cohort = Permuter.of(permutations, random_state, threads), Cohort(result, None, individual)
    design = _grouped(cohort, groups, between)
    (factor,) = design.variables.values()
    names, numbers = factor.levels or [], factor.values
    if len(names) == len(design):
        raise InputError("every outline is in a group of its own, so there is no variation within groups")
    means = cell_means(design.values, numbers).reshape(len(names), -1, 2)
    fit = fit_design(cohort, design, Anova(permuter))
    return GroupTest(*_outcome(fit), names, np.bincount(numbers), means)


def size_regression(
    result: Result,
    sizes: Groups = None,
    *,
    individual: Groups = AUTO,
    permutations: int = PERMUTATIONS,
    random_state: RandomState = 0,
    threads: int | None = None,
) -> SizeRegression:
    """Regress shape on the logarithm of size, and test the slope.

    `sizes` is the title of a column, a Series or a list, and defaults to the centroid sizes. The other
    arguments are those of `linear_model`.
    """
    permuter, cohort = Permuter.of(permutations, random_state, threads), Cohort(result, None, individual)
    given, logs = _sizes(cohort, sizes)
    fit = fit_design(cohort, _sized(cohort, logs, {}), Anova(permuter))
    mean, slope = _line(fit.design, fit.anova, float(np.nanmean(logs)))
    scores = np.tensordot(cohort.specimens.aligned - mean, slope) / (np.linalg.norm(slope) or 1)
    return SizeRegression(*_outcome(fit), given, mean, slope, scores)


def size_corrected(
    result: Result, groups: Groups = None, sizes: Groups = None, *, individual: Groups = AUTO
) -> Correspondence:
    """Return the specimens with the shapes that they would have at the mean size, to test, classify or draw.

    The slope is the common one within `groups`, which default to the labels if there are any, so that a
    difference between large and small groups is not mistaken for growth. Specimens with no size are left out.
    `groups` are as in `group_test`, `sizes` as in `size_regression`, and `individual` as in `linear_model`.
    """
    cohort = Cohort(result, None, individual)
    logs, outlines, parts = _sizes(cohort, sizes)[1], cohort.specimens.outlines, cohort.specimens.parts
    others = {} if groups is None and outlines.labels is None else {"group": cohort.groups(groups)}
    design, rows = without_replicates(_sized(cohort, logs, others)), cohort.rows
    slope = _line(design, Anova(Permuter(0, 0, None)), 0)[1]
    shapes = cohort.specimens.aligned[rows] - np.multiply.outer(logs[rows] - logs[rows].mean(), slope)
    factors = np.nan_to_num(cohort.specimens.sizes[rows], nan=1) / np.linalg.norm(shapes, axis=(1, 2))
    shapes *= factors[:, None, None]
    return given_marks(outlines[rows].with_marks(shapes, parts), parts.ends)


def chosen_groups(
    result: Result, groups: Groups, between: Iterable[object] | None
) -> tuple[list[str], Rows, Floats]:
    """Return the names of two or more groups, and the group number and aligned marks of their outlines."""
    design = _grouped(Cohort(result, None, None), groups, between)
    (factor,) = design.variables.values()
    return factor.levels or [], factor.values, design.values.reshape(len(design), -1, 2)


def group_means(shapes: Floats, numbers: Rows) -> Floats:
    """Return the (groups, marks, 2) means of shapes, whose group numbers run from 0 with none missing."""
    return cell_means(shapes.reshape(len(shapes), -1), numbers).reshape(-1, *shapes.shape[1:])


def _grouped(cohort: Cohort, groups: Groups, between: Iterable[object] | None) -> Design:
    factor = cohort.groups(groups)
    if between is not None:
        names = factor.levels or []
        wanted = [*dict.fromkeys(map(str, [between] if isinstance(between, str) else between))]
        if unknown := [name for name in wanted if name not in names]:
            raise InputError(f"there is no group {listed(unknown)}; the groups are {listed(names)}")
        places = np.array([wanted.index(name) if name in wanted else -1 for name in names] + [-1])
        factor = Variable(places[factor.values], wanted)
        cohort.kept &= ~factor.missing
    if len(found := factor.only(np.flatnonzero(cohort.kept & ~factor.missing)).levels or []) < 2:
        raise InputError(f"at least two groups are needed, but there is only {listed(found) or 'none'}")
    name = groups if isinstance(groups, str) else "group"
    return cohort.design({name: factor}, [(name,)])


def _sizes(cohort: Cohort, sizes: Groups) -> tuple[Floats, Floats]:
    sizes = "size" if sizes is None else sizes
    given = cohort.column(sizes) if isinstance(sizes, str) else by_specimen(sizes, cohort.names, "sizes")
    return given, _log_of(given)


def _sized(cohort: Cohort, logs: Floats, others: dict[str, Variable]) -> Design:
    variables = others | {_SIZE: Variable(logs[:, None])}
    design = cohort.design(variables, [(name,) for name in variables])
    if len(design) < 3 or np.ptp(logs[cohort.kept]) < 1e-9:
        raise InputError("a regression on size needs at least three outlines, and sizes that differ")
    return design


def _line(design: Design, anova: Anova, centre: float) -> tuple[Floats, Floats]:
    """Return the (marks, 2) shape at one logarithm of size, and the slope."""
    weights = Means(design, anova).weights({_SIZE: Variable(np.array([[centre], [centre + 1]]))})
    mean, larger = (weights @ design.values).reshape(2, -1, 2)
    return mean, larger - mean


def _outcome(fit: LinearModel) -> tuple[float, float, float, int]:
    row, total = fit.rows[fit.terms[0]], fit.rows["Total"].SS
    return float(row.SS / (total or 1)), float(row.F), row.p, fit.anova.permuter.permutations


def _log_of(sizes: Any) -> Floats:
    if sizes.dtype.kind not in "iuf" or sizes.ndim != 1 or (sizes <= 0).any() or np.isinf(sizes).any():
        raise InputError("sizes must be one number above zero for each outline")
    return np.log(sizes.astype(float))
