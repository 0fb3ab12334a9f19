"""Whether blocks of marks are modules: whether they covary less than other such blocks would."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._support.atomic import PathLike
from ..._support.rows import Rows
from ...correspondence.configurations import Configurations
from ...correspondence.procrustes import as_complex
from ...errors import InputError, listed
from ...model.groups import Groups
from ...model.results import Result
from ...specimens.packing import Floats
from ...specimens.table import frame_of
from ..across import across, sliding_marks
from ..cohort import AUTO, Cohort
from ..linear import methods
from ..permutations import PERMUTATIONS, Permuter, RandomState, effect_size, p_value
from ..self_check import EVEN, SelfCheck, Version, self_check
from .blocks import BlockLike, chosen_blocks, compared_rows
from .covariance_ratio import covariance_ratios, typical_angle
from .partitions import NO_MODULE, contiguous, scattered, tour_of

if TYPE_CHECKING:
    from pandas import DataFrame

_ENTRIES_AT_ONCE = 2**14  # partitions times columns, so that the arrays stay in the cache


@dataclass(frozen=True, eq=False)
class Modularity:
    """How far some blocks of marks vary apart from each other.

    Attributes:
        CR: The covariance ratio: the covariance between the modules over that within them.
        Z: That in standard deviations of the ratios by chance. It is negative for modules.
        p_value: The share of the partitions by chance whose ratio is as low.
        modules: From each module's name to the indices of its marks.
        null: (permutations,): the ratios by chance.
        methods: A paragraph for a paper.
    """

    CR: float
    Z: float
    p_value: float
    modules: dict[str, list[int]] = field(repr=False)
    null: Floats = field(repr=False)
    methods: str = field(repr=False)
    check: SelfCheck = field(repr=False)
    cohort: Cohort = field(repr=False)

    @property
    def holds(self) -> bool | None:
        """Whether the conclusion is the same with evenly spaced marks, or None if none slides."""
        return self.check.verdict()

    @property
    def table(self) -> "DataFrame":
        """One row, with `modules`, `CR`, `Z`, `p`, and on curves those of the self-check."""
        row = {"modules": "; ".join(self.modules), "CR": self.CR, "Z": self.Z, "p": self.p_value}
        return frame_of({title: [cell] for title, cell in row.items()} | self.check.columns())


def modularity(
    result: Result,
    first: BlockLike,
    second: BlockLike | None = None,
    *more: BlockLike,
    table: Any = None,
    individual: Groups = AUTO,
    tree: PathLike | None = None,
    species: str | None = None,
    permutations: int = PERMUTATIONS,
    random_state: RandomState = 0,
    threads: int | None = None,
) -> Modularity:
    """Test whether two or more blocks of marks covary less than blocks drawn by chance.

    The blocks are marks as in `covariation`, and `second` defaults to all the other marks. On landmarks this
    is geomorph's modularity.test. On curves, neighbouring marks covary whether or not there are modules, so
    chance draws other stretches of the curves. Each is aligned by itself, and a semilandmark counts only
    across its curve. The other arguments are those of `linear_model`.
    """
    permuter, cohort = Permuter.of(permutations, random_state, threads), Cohort(result, table, individual)
    blocks, parts = chosen_blocks(cohort, [first, second, *more]), cohort.specimens.parts
    if titles := [title for block in blocks for title in block.titles]:
        raise InputError(f"modules are made of marks, unlike the column {listed(titles)}")
    modules = np.full(len(parts.distinct), NO_MODULE)
    for number, block in enumerate(blocks):
        modules[parts.point_of_mark[block.marks]] = number
    slides = bool(sliding_marks(cohort.specimens)[parts.distinct][modules != NO_MODULE].any())

    def ratios_of(specimens: Configurations, permuter: Permuter) -> Floats:
        return _permuted_ratios(cohort, specimens, modules, slides, tree, species, permuter)

    def retest(version: Version) -> list[float]:
        return [_p_value(ratios_of(version.specimens, version.permuter))]

    ratios = ratios_of(cohort.specimens, permuter)
    check = self_check(
        cohort, permuter, ["the modules"], [_p_value(ratios)], retest, [EVEN] if slides else []
    )
    names = [block.name for block in blocks]
    marks = [np.flatnonzero(modules[parts.point_of_mark] == number).tolist() for number in range(len(blocks))]
    return Modularity(
        CR=float(ratios[0]),
        Z=effect_size(ratios),
        p_value=float(check.p_values[0]),
        modules=dict(zip(names, marks, strict=True)),
        null=ratios[1:],
        methods=methods.paragraph(cohort, _sentences(names, len(ratios) - 1, slides, tree is not None)),
        check=check,
        cohort=cohort,
    )


def _permuted_ratios(
    cohort: Cohort,
    specimens: Configurations,
    modules: Rows,
    slides: bool,
    tree: PathLike | None,
    species: str | None,
    permuter: Permuter,
) -> Floats:
    """Return the ratio of the (points,) `modules`, and then those by chance."""
    frame, parts = across(specimens, cohort.rows), specimens.parts
    values = compared_rows(cohort, frame.values, tree, species)[0]
    xs = np.flatnonzero(np.diff(frame.points) == 0)
    angle = typical_angle(values.T @ values, modules[frame.points], xs)
    values = _turned(values, xs, angle)
    products = values.T @ values
    similarities = _turned(frame.similarities.T, xs, angle).T if slides else None

    found = [covariance_ratios(products, modules[None, frame.points], similarities)]
    sizes = [_log_sizes(modules[None])]
    if np.isnan(found[0][0]):
        raise InputError("a module does not vary. A stretch of a curve needs five marks to have a shape")
    tour = tour_of(parts, as_complex(frame.mean)) if slides else None
    is_ring = len(parts.curves) > 1 or any(curve.closed for curve in parts.curves)
    random, step = np.random.default_rng(permuter.seed), max(_ENTRIES_AT_ONCE // len(products), 64)
    with permuter.limited():
        for start in range(0, permuter.permutations, step):
            count = min(step, permuter.permutations - start)
            if tour is None:
                partitions = scattered(modules, count, random)
            else:
                partitions = contiguous(modules, tour, is_ring, count, random)
            found.append(covariance_ratios(products, partitions[:, frame.points], similarities))
            sizes.append(_log_sizes(partitions))
    ratios = np.concatenate(found)
    is_defined = ~np.isnan(ratios)
    return _at_the_first_sizes(ratios[is_defined], np.concatenate(sizes)[is_defined])


def _log_sizes(partitions: Rows) -> Floats:
    """Return (partitions,): the sum of the logarithms of the modules' numbers of points."""
    sizes = [(partitions == module).sum(1) for module in range(partitions.max() + 1)]
    return np.log(np.maximum(sizes, 1)).sum(0)


def _at_the_first_sizes(ratios: Floats, log_sizes: Floats) -> Floats:
    """Return the ratios without their trend in the modules' sizes, which leaves the first as it is."""
    if np.ptp(log_sizes) < 1e-9:
        return ratios
    slope = np.polyfit(log_sizes, np.log(ratios.clip(1e-12)), 1)[0]
    return ratios * np.exp(slope * (log_sizes[0] - log_sizes))


def _turned(values: Floats, xs: Rows, angle: float) -> Floats:
    """Return (rows, columns) values with each x in `xs`, and the y after it, turned by an angle."""
    turned, points = values.copy(), (values[:, xs] + 1j * values[:, xs + 1]) * np.exp(1j * angle)
    turned[:, xs], turned[:, xs + 1] = points.real, points.imag
    return turned


def _p_value(ratios: Floats) -> float:
    return p_value(1 / ratios.clip(1e-12))


def _sentences(names: list[str], count: int, slides: bool, on_tree: bool) -> str:
    text = (
        f"The modularity of {len(names)} blocks ({'; '.join(names)}) was measured by the covariance ratio"
        f" (Adams 2016){' under Brownian motion on the tree' if on_tree else ''}."
    )
    if not slides:
        return f"{text} It was tested against {count:,} random partitions of the landmarks."
    return (
        f"{text} Each module was aligned by itself (Cardini 2019), and only the semilandmarks' displacements"
        " across the curves were used. Since neighbouring marks covary in any case (Klingenberg 2009), the"
        f" ratio was tested against {count:,} random partitions into as many unbroken stretches, with their"
        " ratios adjusted for their lengths."
    )
