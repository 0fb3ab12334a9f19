"""How two blocks of marks or columns vary together: partial least squares (Rohlf and Corti 2000)."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._support.arguments import one_of
from ..._support.atomic import PathLike
from ...correspondence.configurations import Configurations
from ...errors import InputError
from ...model.groups import Groups
from ...model.results import Result
from ...specimens.packing import Floats
from ...specimens.table import frame_of
from ..across import Across, across, sliding_marks
from ..cohort import AUTO, Cohort
from ..linear import methods
from ..permutations import PERMUTATIONS, Permuter, RandomState, effect_size, p_value
from ..self_check import ACROSS, EVEN, SelfCheck, Version, self_check
from .blocks import Block, BlockLike, chosen_blocks, compared_rows

if TYPE_CHECKING:
    from pandas import DataFrame

ALIGNMENTS = ("apart", "together")


@dataclass(frozen=True, eq=False)
class Covariation:
    """The pair of axes along which two blocks covary most.

    Attributes:
        r: The correlation of the scores on them, which is known as r-PLS.
        share: Their share of the squared covariance between the blocks.
        blocks: The blocks' names.
        scores: (individuals, 2).
        axes: For each block a unit vector: (marks, 2) for a shape, and (columns,) for columns.
        means: For each block its mean, likewise.
        marks: For each block the indices of those marks.
        methods: A paragraph for a paper.
    """

    r: float
    Z: float
    p_value: float
    share: float
    blocks: tuple[str, str]
    scores: Floats = field(repr=False)
    axes: list[Floats] = field(repr=False)
    means: list[Floats] = field(repr=False)
    marks: list[list[int]] = field(repr=False)
    methods: str = field(repr=False)
    check: SelfCheck = field(repr=False)

    @property
    def holds(self) -> bool | None:
        """Whether the conclusion is the same with the marks placed otherwise, or None if none slides."""
        return self.check.verdict()

    @property
    def table(self) -> "DataFrame":
        """One row, with `first`, `second`, `r`, `share`, `Z`, `p`, and on curves those of the self-check."""
        row = {"first": self.blocks[0], "second": self.blocks[1], "r": self.r, "share": self.share}
        row |= {"Z": self.Z, "p": self.p_value}
        return frame_of({title: [cell] for title, cell in row.items()} | self.check.columns())


def covariation(
    result: Result,
    first: BlockLike,
    second: BlockLike | None = None,
    table: Any = None,
    *,
    align: str = "apart",
    individual: Groups = AUTO,
    tree: PathLike | None = None,
    species: str | None = None,
    permutations: int = PERMUTATIONS,
    random_state: RandomState = 0,
    threads: int | None = None,
) -> Covariation:
    """Find how two blocks vary together, and test that by permuting one among the individuals.

    Args:
        result: A fitted model, a correspondence or a projection.
        first: Parts and marks by name and marks by index, or a mask over the marks, or columns of numbers by
            title. Columns are scaled to unit variance.
        second: Likewise. The default is all the other marks.
        table: More columns. It and the arguments after `align` are those of `linear_model`.
        align: With "apart", each block of marks is aligned by itself, and a semilandmark counts only across
            its curve. "together" takes the coordinates of the whole shape's alignment, as geomorph's
            integration.test does. That alignment, and any sliding, make even independent blocks covary.
    """
    one_of("align", align, ALIGNMENTS)
    permuter, cohort = Permuter.of(permutations, random_state, threads), Cohort(result, table, individual)
    blocks = chosen_blocks(cohort, [first, second])
    names = blocks[0].name, blocks[1].name

    def rows_of(tables: list[_Table]) -> list[_Principal]:
        values, mean = compared_rows(cohort, np.hstack([each.values for each in tables]), tree, species)
        cut = [tables[0].values.shape[1]]
        return [*map(_Principal.of, np.split(values, cut, axis=1), np.split(mean, cut), names)]

    def retest(version: Version) -> list[float]:
        tables = [_table(cohort, version.specimens, block, align, version.name == ACROSS) for block in blocks]
        x, y = rows_of(tables)
        return [p_value(_permuted_correlations(x.scores, y.scores, version.permuter))]

    tables = [_table(cohort, cohort.specimens, block, align) for block in blocks]
    x, y = rows_of(tables)
    r = _permuted_correlations(x.scores, y.scores, permuter)
    slides = any(sliding_marks(cohort.specimens)[block.marks].any() for block in blocks)
    versions = [EVEN] if align == "apart" else [EVEN, ACROSS]
    check = self_check(
        cohort, permuter, ["the covariation"], [p_value(r)], retest, versions if slides else []
    )

    left, covariances, right = np.linalg.svd(x.scores.T @ y.scores, full_matrices=False)
    text = (
        f"The covariation of {names[0]} with {names[1]} was measured by two-block partial least squares"
        f" (Rohlf and Corti 2000){'' if tree is None else ' under Brownian motion on the tree'}, and tested"
        f" by {permuter.permutations:,} permutations.{_of_blocks(blocks, align, slides)}"
    )
    return Covariation(
        r=float(r[0]),
        Z=effect_size(r),
        p_value=float(check.p_values[0]),
        share=float(covariances[0] ** 2 / (covariances @ covariances)),
        blocks=names,
        scores=np.c_[x.scores @ left[:, 0], y.scores @ right[0]],
        axes=[tables[0].change(left[:, 0] @ x.axes), tables[1].change(right[0] @ y.axes)],
        means=[tables[0].origin + tables[0].change(x.mean), tables[1].origin + tables[1].change(y.mean)],
        marks=[block.marks.tolist() for block in blocks],
        methods=methods.paragraph(cohort, text),
        check=check,
    )


@dataclass(frozen=True, eq=False)
class _Table:
    """A block's (specimens, k) values, as changes from an `origin` that is (marks, 2) or (columns,)."""

    values: Floats
    origin: Floats
    frame: Across | None = None

    def change(self, values: Floats) -> Floats:
        """Return (k,) values in the form of the origin."""
        return self.frame.displacements(values) if self.frame else values.reshape(self.origin.shape)


def _table(
    cohort: Cohort, specimens: Configurations, block: Block, align: str, only_across: bool = False
) -> _Table:
    if block.titles:
        columns = np.column_stack([cohort.column(title) for title in block.titles]).astype(float)
        spreads = columns[cohort.kept].std(0)
        varies = np.ptp(columns[cohort.kept], axis=0) > 0
        return _Table(columns / np.where(varies, spreads, np.inf), np.zeros(len(block.titles)))
    if align == "apart":
        frame = across(specimens, cohort.rows, block.marks)
        return _Table(frame.values, frame.mean, frame)
    origin = np.zeros((len(block.marks), 2))
    if only_across:
        whole = across(specimens, cohort.rows)
        return _Table(whole.values[:, np.isin(whole.marks[whole.points], block.marks)], origin)
    return _Table(specimens.aligned[:, block.marks].reshape(len(specimens.marks), -1), origin)


@dataclass(frozen=True, eq=False)
class _Principal:
    """The (rows, k) scores of a block on the (k, p) axes in which it varies, and its (p,) mean."""

    scores: Floats
    axes: Floats
    mean: Floats

    @classmethod
    def of(cls, centred: Floats, mean: Floats, name: str) -> "_Principal":
        scores, spreads, axes = np.linalg.svd(centred, full_matrices=False)
        kept = spreads > 1e-10
        if not kept.any():
            raise InputError(
                f"the block {name!r} does not vary. A stretch of a curve needs five marks to have a shape"
            )
        return cls(scores[:, kept] * spreads[kept], axes[kept], mean)


def _permuted_correlations(x: Floats, y: Floats, permuter: Permuter) -> Floats:
    """Return r-PLS of two blocks of principal scores, and then that of each permutation."""
    small, large = sorted((x, y), key=np.size)
    weights, found = np.ascontiguousarray(small.T), [_correlations((small.T @ large)[None], small, large)]
    for batch in permuter.batches(len(x), small.size + small.shape[1] * large.shape[1]):
        found.append(_correlations(batch.products(weights, large), small, large))
    return np.concatenate(found)


def _correlations(products: Floats, x: Floats, y: Floats) -> Floats:
    """Return r-PLS for each of the (permutations, k, l) products of two blocks of principal scores."""
    squares, vectors = np.linalg.eigh(products @ products.swapaxes(1, 2))
    left = vectors[:, :, -1]
    right = np.einsum("dk,dkl->dl", left, products)
    return squares[:, -1] / np.sqrt((left**2 @ (x**2).sum(0)) * (right**2 @ (y**2).sum(0))).clip(1e-300)


def _of_blocks(blocks: list[Block], align: str, slides: bool) -> str:
    """Return the sentences on how the blocks were prepared, each after a space."""
    text = " Columns were scaled to unit variance." if any(block.titles for block in blocks) else ""
    if all(block.titles for block in blocks):
        return text
    if align == "together":
        return f"{text} The marks kept the alignment of the whole shape."
    text += " Each block of marks was aligned by itself, as one alignment makes blocks covary (Cardini 2019)."
    if slides:
        text += " Since sliding does too, only the semilandmarks' displacements across the curves were used."
    return text
