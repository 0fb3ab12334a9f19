"""The commonest tests of shape: a difference between groups, and a trend with size (allometry)."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._support.rows import Rows
from ...correspondence import Correspondence
from ...correspondence.size_corrected import corrected_for_size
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
from .model import LinearModel
from .specification import settle

_SIZE = "log(size)"


@dataclass(frozen=True, eq=False)
class ShapeTest:
    """The outcome of a permutation test.

    Attributes:
        r_squared: The share of the variance in shape that is explained.
        statistic: Goodall's F, the explained over the residual mean square.
        p_value: The share of the permutations, the actual one too, that explain at least as much. It is
            NaN where no test could keep to its level.
        permutations: How many were made.
        holds: On curves, whether the conclusion is the same however the marks slide. Else None.
        fit: The linear model, with its `table` and `notes`.
    """

    r_squared: float
    statistic: float
    p_value: float
    permutations: int
    holds: bool | None
    fit: LinearModel = field(repr=False)

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        return self.fit.methods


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

    `groups` is the title of a column, a Series or a list, and defaults to the labels. `between` picks some of
    them. The other arguments are those of `linear_model`.
    """
    permuter, cohort = Permuter.of(permutations, random_state, threads), Cohort(result, None, individual)
    design = _grouped(cohort, groups, between)
    (factor,) = design.variables.values()
    names, numbers = factor.levels or [], factor.values
    if len(names) == len(design):
        raise InputError("every outline is in a group of its own, so there is no variation within groups")
    means = cohort.as_shapes(cell_means(design.values, numbers))
    fit = LinearModel(settle(cohort, design, Anova(permuter)))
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
    design = cohort.design_without_copies({_SIZE: Variable(logs[:, None])}, [(_SIZE,)])
    _check_sizes_differ(design)
    fit = LinearModel(settle(cohort, design, Anova(permuter)))
    mean, slope = _line(cohort, fit.design, fit.anova, float(np.nanmean(logs)))
    deviations, direction = map(cohort.specimens.parts.once, (cohort.specimens.aligned - mean, slope))
    scores = np.tensordot(deviations, direction) / (np.linalg.norm(direction) or 1)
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
    sizes = "size" if sizes is None else sizes
    logs, outlines = _sizes(cohort, sizes)[1], cohort.specimens.outlines
    others = {} if groups is None and outlines.labels is None else {"group": cohort.groups(groups)}
    variables = others | {_SIZE: Variable(logs[:, None])}
    design, rows = cohort.design(variables, [(name,) for name in variables]), cohort.rows
    _check_sizes_differ(design)
    averaged = without_replicates(design)
    at_0, at_1 = Means(averaged, Anova(Permuter(0, 0, None))).weights(
        {_SIZE: Variable(np.array([[0.0], [1.0]]))}
    )
    weights = at_1 - at_0
    if averaged.members is not None:
        weights = (weights / np.bincount(averaged.members))[averaged.members]
    column = sizes if isinstance(sizes, str) else None
    return corrected_for_size(cohort.specimens, rows, logs[rows], weights, column)


def chosen_groups(
    result: Result, groups: Groups, between: Iterable[object] | None
) -> tuple[list[str], Rows, Floats]:
    """Return the names of two or more groups, and the group number and aligned marks of their outlines."""
    cohort = Cohort(result, None, None)
    design = _grouped(cohort, groups, between)
    (factor,) = design.variables.values()
    return factor.levels or [], factor.values, cohort.as_shapes(design.values)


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
        cohort.exclusions.append(f"only the groups {listed(wanted, len(wanted))} were compared")
    if len(found := factor.only(np.flatnonzero(cohort.kept & ~factor.missing)).levels or []) < 2:
        raise InputError(f"at least two groups are needed, but there is only {listed(found) or 'none'}")
    name = groups if isinstance(groups, str) else "group"
    return cohort.design_without_copies({name: factor}, [(name,)])


def _sizes(cohort: Cohort, sizes: Groups) -> tuple[Floats, Floats]:
    sizes = "size" if sizes is None else sizes
    given = cohort.column(sizes) if isinstance(sizes, str) else by_specimen(sizes, cohort.names, "sizes")
    return given, _log_of(given)


def _check_sizes_differ(design: Design) -> None:
    if len(design) < 3 or np.ptp(design.variables[_SIZE].values) < 1e-9:
        raise InputError("a regression on size needs at least three outlines, and sizes that differ")


def _line(cohort: Cohort, design: Design, anova: Anova, centre: float) -> tuple[Floats, Floats]:
    """Return the (marks, 2) shape at one logarithm of size, and the slope."""
    weights = Means(design, anova).weights({_SIZE: Variable(np.array([[centre], [centre + 1]]))})
    mean, larger = cohort.as_shapes(weights @ design.values)
    return mean, larger - mean


def _outcome(fit: LinearModel) -> tuple[float, float, float, int, bool | None, LinearModel]:
    row, total = fit.rows[fit.terms[0]], fit.rows["Total"].SS
    r_squared, permutations = float(row.SS / (total or 1)), fit.anova.permuter.permutations
    return r_squared, float(row.F), row.p, permutations, fit.check.verdict(), fit


def _log_of(sizes: Any) -> Floats:
    if sizes.dtype.kind not in "iuf" or sizes.ndim != 1 or (sizes <= 0).any() or np.isinf(sizes).any():
        raise InputError("sizes must be one number above zero for each outline")
    return np.log(sizes.astype(float))
