"""How two blocks of marks or columns vary together: partial least squares (Rohlf and Corti 2000)."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._support.atomic import PathLike
from ..correspondence.given import given_marks
from ..errors import InputError, listed
from ..model.groups import Groups
from ..model.results import Result
from ..specimens.packing import Floats
from .cohort import AUTO, Cohort
from .design import Variable
from .linear import methods
from .permutations import PERMUTATIONS, Permuter, RandomState, effect_size, p_value
from .spans import Stratum
from .species_tree import on_tree

Block = str | Sequence[str] | Sequence[int]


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
    methods: str = field(repr=False)


def covariation(
    result: Result,
    first: Block,
    second: Block,
    table: Any = None,
    *,
    individual: Groups = AUTO,
    tree: PathLike | None = None,
    species: str | None = None,
    permutations: int = PERMUTATIONS,
    random_state: RandomState = 0,
    threads: int | None = None,
) -> Covariation:
    """Find how two blocks vary together, and test that by permuting one among the individuals.

    The blocks, `first` and `second`, are each some parts by name, marks by number, or columns of numbers by
    title. Each block of marks is aligned by itself, since aligning them together would make them covary.
    Columns are scaled to unit variance. The other arguments are those of `linear_model`.
    """
    permuter, cohort = Permuter.of(permutations, random_state, threads), Cohort(result, table, individual)
    (a, a_marks), (b, b_marks) = _block(cohort, first), _block(cohort, second)
    if set(a_marks) & set(b_marks):
        raise InputError("the two blocks share marks, and so would covary in any case")
    names = _name(first), _name(second)
    design = cohort.design(
        {"the first block": Variable(a), "the second block": Variable(b)}, [], np.hstack([a, b])
    )
    design, whitening = replace(design, variables={}), None
    if tree is not None:
        design, phylogeny = on_tree(cohort, design, tree, species)
        whitening = phylogeny.whitening
    elif design.individuals is not None:
        cohort.tell_of_replicates(design, "each individual's mean was taken")
        design = design.averaged(design.individuals)
    blocks = np.split(Stratum(design, whitening=whitening).values, [a.shape[1]], axis=1)
    (x, x_axes), (y, y_axes) = map(_principal, blocks)
    if len(design) < 4 or not (x.size and y.size):
        raise InputError("covariation needs at least four individuals, and two blocks that both vary")
    left, covariances, right = np.linalg.svd(x.T @ y, full_matrices=False)
    small, large = sorted((x, y), key=np.size)
    weights, found = np.ascontiguousarray(small.T), [_correlations((small.T @ large)[None], small, large)]
    for batch in permuter.batches(len(x), small.size + small.shape[1] * large.shape[1]):
        found.append(_correlations(batch.products(weights, large), small, large))
    r = np.concatenate(found)
    shapes = [(-1, 2) if marks else (-1,) for marks in (a_marks, b_marks)]
    axes = [v.reshape(s) for v, s in zip((left[:, 0] @ x_axes, right[0] @ y_axes), shapes, strict=True)]
    means = [v.reshape(s) for v, s in zip(np.split(design.values.mean(0), [a.shape[1]]), shapes, strict=True)]
    text = (
        f"The covariation of {names[0]} with {names[1]} was measured by two-block partial least squares"
        f" (Rohlf and Corti 2000){'' if tree is None else ' under Brownian motion on the tree'}, with each"
        f" block of marks aligned by itself, and tested by {permuter.permutations:,} permutations."
    )
    share = float(covariances[0] ** 2 / (covariances @ covariances))
    scores = np.c_[x @ left[:, 0], y @ right[0]]
    outcome = float(r[0]), effect_size(r), p_value(r), share
    return Covariation(*outcome, names, scores, axes, means, methods.paragraph(cohort, text))


def _block(cohort: Cohort, block: Block) -> tuple[Floats, list[int]]:
    """Return the (specimens, k) values of a block, with NaN where it was not observed, and its marks."""
    specimens, parts = cohort.specimens, cohort.specimens.parts
    items: list[Any] = np.atleast_1d(block).tolist()
    if items and all(item in parts for item in items):
        items = [mark for name in items for mark in range(parts.mark_count)[parts[name]]]
    if items and all(isinstance(item, str) for item in items):
        for item in (item for item in items if not (cohort.has(item) or item in specimens.table_columns())):
            raise InputError(f"there is no part or column {item!r}; the parts are {listed(list(parts), 12)}")
        if any(cohort.column(item).dtype.kind not in "biuf" for item in items):
            raise InputError(f"the columns of a block must hold numbers, unlike {listed(items)}")
        columns = np.column_stack([cohort.column(item) for item in items]).astype(float)
        return columns / np.ma.masked_invalid(columns[cohort.kept]).std(0).filled(1).clip(1e-300), []
    if len(set(items)) < 3 or not set(items) <= set(range(parts.mark_count)):
        raise InputError(
            f"a block needs three or more of the marks 0 to {parts.mark_count - 1}, not {block!r:.60}"
        )
    items, values = [int(item) for item in items], np.full((len(cohort.names), 2 * len(items)), np.nan)
    # Estimated marks come from the other block, and would vouch for themselves.
    seen = ~specimens.missing[:, items].any(1) & ~specimens.left_out
    aligned = given_marks(specimens.modelled_marks()[seen][:, items], "points").aligned
    values[seen] = aligned.reshape(len(aligned), -1)
    return values, items


def _name(block: Block) -> str:
    items = np.atleast_1d(block).tolist()
    if isinstance(items[0], str):
        return " + ".join(items)
    return f"{len(items)} marks from {min(items)} to {max(items)}"


def _principal(values: Floats) -> tuple[Floats, Floats]:
    """Return the (rows, k) scores and (k, p) axes in which centred values vary."""
    scores, spreads, axes = np.linalg.svd(values, full_matrices=False)
    kept = spreads > 1e-10
    return scores[:, kept] * spreads[kept], axes[kept]


def _correlations(products: Floats, x: Floats, y: Floats) -> Floats:
    """Return r-PLS for each of the (permutations, k, l) products of two blocks of principal scores."""
    squares, vectors = np.linalg.eigh(products @ products.swapaxes(1, 2))
    left = vectors[:, :, -1]
    right = np.einsum("dk,dkl->dl", left, products)
    return squares[:, -1] / np.sqrt((left**2 @ (x**2).sum(0)) * (right**2 @ (y**2).sum(0))).clip(1e-300)
