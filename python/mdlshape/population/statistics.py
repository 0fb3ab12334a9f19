"""Permutation tests on the aligned marks: for a difference between groups, and for a trend with size."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._support.arguments import thread_count, whole_number
from .._support.rows import Rows
from ..errors import InputError, listed
from ..model.groups import group_numbers
from ..model.results import Result, configurations_of
from ..specimens.packing import Floats
from .samples import finite_columns

_PERMUTATIONS = 999


@dataclass(frozen=True, eq=False)
class ShapeTest:
    """The outcome of a permutation test.

    Attributes:
        r_squared: The share of the variance in shape that is explained.
        statistic: Goodall's F, the explained over the residual mean square.
        p_value: The share of the deals, the actual one among them, that explain at least as much.
        permutations: How many random deals were made.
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
        sizes: (outlines,).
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
        logs = np.log(_positive(np.atleast_1d(sizes))) - np.log(self.sizes).mean()
        return self.mean + logs[:, None, None] * self.slope


def group_test(
    result: Result,
    groups: Iterable[object] | None = None,
    *,
    between: Iterable[object] | None = None,
    permutations: int = _PERMUTATIONS,
    random_state: int | np.random.Generator | None = 0,
    threads: int | None = None,
) -> GroupTest:
    """Test whether groups differ in mean shape.

    The marks were placed with no knowledge of the groups, so the test keeps its false-positive rate.

    Args:
        result: A fitted model, a correspondence or a projection.
        groups: The group of each outline. The default is the outlines' labels.
        between: The groups to compare. The default is all.
        permutations: How often the groups are dealt at random. The least p-value is 1 / (permutations + 1).
        random_state: A seed or generator.
        threads: The most threads to use. The default is all cores.
    """
    names, numbers, shapes = chosen_groups(result, groups, between)
    counts = np.bincount(numbers)
    if len(names) == len(shapes):
        raise InputError("every outline is in a group of its own, so there is no variation within groups")
    outcome = _test(
        shapes, numbers, 1 / np.sqrt(counts[numbers]), len(names) - 1, permutations, random_state, threads
    )
    return GroupTest(*outcome, names, counts, group_means(shapes, numbers))


def size_regression(
    result: Result,
    sizes: ArrayLike | None = None,
    *,
    permutations: int = _PERMUTATIONS,
    random_state: int | np.random.Generator | None = 0,
    threads: int | None = None,
) -> SizeRegression:
    """Regress shape on the logarithm of size, and test the slope.

    `sizes` (outlines,) default to the centroid sizes. The other arguments are those of `group_test`.
    """
    shapes = configurations_of(result).aligned
    sizes = _positive(configurations_of(result).sizes if sizes is None else sizes)
    if len(sizes) != len(shapes):
        raise InputError(f"there are {len(shapes):,} outlines but {len(sizes):,} sizes")
    logs = np.log(sizes) - np.log(sizes).mean()
    if len(sizes) < 3 or np.ptp(logs) < 1e-9:
        raise InputError("a regression on size needs at least three outlines, and sizes that differ")
    spread, mean = np.linalg.norm(logs), shapes.mean(0)
    outcome = _test(
        shapes, np.zeros(len(logs), np.int64), logs / spread, 1, permutations, random_state, threads
    )
    slope = np.tensordot(logs / spread**2, shapes, 1)
    scores = (np.tensordot(shapes, slope) - np.vdot(mean, slope)) / (np.linalg.norm(slope) or 1)
    return SizeRegression(*outcome, sizes, mean, slope, scores)


def chosen_groups(
    result: Result, groups: Iterable[object] | None, between: Iterable[object] | None
) -> tuple[list[str], Rows, Floats]:
    """Return the names of two or more groups, and the group number and aligned marks of their outlines."""
    if not (grouping := group_numbers(result, groups)):
        raise InputError("the outlines have no labels; pass groups, with a label for each outline")
    (names, numbers), shapes = grouping, configurations_of(result).aligned
    if between is not None:
        wanted = [*dict.fromkeys(map(str, [between] if isinstance(between, str) else between))]
        if unknown := [name for name in wanted if name not in names]:
            raise InputError(f"there is no group {listed(unknown)}; the groups are {listed(names)}")
        numbers = np.array([wanted.index(name) if name in wanted else -1 for name in names] + [-1])[numbers]
        names = wanted
    numbers, shapes = numbers[numbers >= 0], shapes[numbers >= 0]
    if len(names) < 2:
        raise InputError(f"at least two groups are needed, but there is only {listed(names) or 'none'}")
    return names, numbers, shapes


def group_means(shapes: Floats, numbers: Rows) -> Floats:
    """Return the (groups, marks, 2) means of shapes, whose group numbers run from 0 with none missing."""
    members = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
    return np.array([shapes[rows].mean(0) for rows in members])


def _test(
    shapes: Floats,
    groups: Rows,
    weights: Floats,
    freedom: int,
    permutations: int,
    random_state: int | np.random.Generator | None,
    threads: int | None,
) -> tuple[float, float, float, int]:
    permutations = whole_number("permutations", permutations, 1, 100_000_000)
    seed = int(np.random.default_rng(random_state).integers(2**63))
    values = (shapes - shapes.mean(0)).reshape(len(shapes), -1)
    total = float(np.vdot(values, values))
    if total < 1e-20 * len(shapes):  # copies of one shape, which differ by rounding alone
        return 0.0, 0.0, 1.0, permutations
    sums = _core.cluster.explained_by_chance(
        values, groups, weights, permutations, seed, thread_count(threads)
    )
    share = min(float(sums[0]) / total, 1.0)
    statistic = share / (1 - share) * (len(shapes) - 1 - freedom) / freedom if share < 1 else np.inf
    # A deal that only swaps whole groups ties with the actual one, up to rounding.
    return share, statistic, float(np.mean(sums >= sums[0] * (1 - 1e-10))), permutations


def _positive(sizes: ArrayLike) -> Floats:
    column = finite_columns(sizes, "sizes")
    if column.shape[1] != 1 or column.min() <= 0:
        raise InputError("sizes must be one number above zero for each outline")
    return column[:, 0]
