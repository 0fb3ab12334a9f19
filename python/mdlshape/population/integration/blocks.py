"""The blocks of an analysis: the marks or columns that a user names, and the rows that are compared."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np

from ..._support.atomic import PathLike
from ..._support.rows import Rows
from ...errors import InputError, listed
from ...specimens.packing import Floats
from ...specimens.parts import Parts
from ..cohort import Cohort
from ..design import Variable
from ..spans import Stratum
from ..species_tree import on_tree

BlockLike = str | Iterable[str | int]
"""Names of parts and marks, and indices of marks from 0; or a mask over the marks; or titles of columns."""

_LEAST_POINTS = 3  # two have no shape
_LEAST_ROWS = 4


@dataclass(frozen=True, eq=False)
class Block:
    """Some `marks`, or else the `titles` of some columns."""

    name: str
    marks: Rows
    titles: list[str] = field(default_factory=list)


def chosen_blocks(cohort: Cohort, given: Iterable[BlockLike | None]) -> list[Block]:
    """Return the blocks, with each point once, and leave out the specimens that lack any of them.

    None stands for all the points that the blocks before it leave.
    """
    parts, blocks = cohort.specimens.parts, list[Block]()
    for each in given:
        blocks.append(_rest(parts, blocks) if each is None else _block(cohort, each))
    for first, second in combinations(blocks, 2):
        if shared := [parts.mark_names[mark] for mark in np.intersect1d(first.marks, second.marks)]:
            raise InputError(f"two blocks share marks, and so would covary in any case: {listed(shared)}")
        if shared := [title for title in first.titles if title in second.titles]:
            raise InputError(f"two blocks share the column {listed(shared)}, and so would covary in any case")
    blocks = _with_points_of_their_own(cohort, blocks)

    for block in blocks:
        if not block.titles and len(block.marks) < _LEAST_POINTS:
            raise InputError(
                f"a block needs three or more points of its own, but {block.name!r} has {len(block.marks)}"
            )
        for title in block.titles:
            cohort.require(title, Variable(cohort.column(title).astype(float)[:, None]))
        # Estimated marks come from the other blocks, and would vouch for themselves.
        estimated = np.any(cohort.specimens.missing[:, block.marks], axis=1)
        cohort.leave_out(estimated, f"for want of some marks of {block.name!r}")
    return blocks


def compared_rows(
    cohort: Cohort, values: Floats, tree: PathLike | None, species: str | None
) -> tuple[Floats, Floats]:
    """Return (specimens, p) values as centred, independent rows, and their (p,) mean.

    There is a row for each individual or, on a tree, for each species.
    """
    design, phylogeny = cohort.design({}, [], values), None
    if tree is not None:
        design, phylogeny = on_tree(cohort, design, tree, species)
    elif design.individuals is not None:
        cohort.tell_of_replicates(design, "each individual's mean was taken")
        design = design.averaged(design.individuals)
    if len(design) < _LEAST_ROWS:
        who = "individuals" if tree is None else "species"
        raise InputError(f"blocks can be compared only among four or more {who}, not {len(design)}")
    return Stratum(design, tree=phylogeny).values, design.values.mean(0)


def _block(cohort: Cohort, given: BlockLike) -> Block:
    parts = cohort.specimens.parts
    items = _items(given, parts)
    if not items:
        raise InputError("a block is empty; give it parts, marks or columns")
    others = [item for item in items if isinstance(item, str) and item not in parts]
    unmarked = [item for item in others if item not in parts.mark_names]
    if not unmarked:
        marks = [mark for item in items for mark in _marks_of(item, parts)]
        return Block(_name(items, parts), np.array(marks))

    titles = [item for item in others if cohort.has(item) or item in cohort.specimens.table_columns()]
    if unknown := [item for item in unmarked if item not in titles]:
        raise InputError(
            f"there is no part, mark or column {listed(unknown)}; the parts are {listed(list(parts), 12)},"
            f" and the marks are {listed(parts.mark_names, 12)}"
        )
    if len(titles) < len(items):
        raise InputError(f"a block is either marks or columns, but this has marks beside {listed(titles)}")
    if texts := [title for title in titles if cohort.column(title).dtype.kind not in "biuf"]:
        raise InputError(f"the columns of a block must hold numbers, unlike {listed(texts)}")
    return Block(" + ".join(titles), np.empty(0, np.int64), titles)


def _items(given: BlockLike, parts: Parts) -> list[Any]:
    items = [given] if isinstance(given, str) or not np.iterable(given) else list(given)
    items = [item.item() if isinstance(item, np.generic) else item for item in items]
    if not any(isinstance(item, bool) for item in items):
        return items
    if len(items) != parts.mark_count:
        raise InputError(f"a mask needs a value for each of the {parts.mark_count} marks, not {len(items)}")
    return np.flatnonzero(items).tolist()


def _marks_of(item: Any, parts: Parts) -> Iterable[int]:
    if isinstance(item, str):
        return (
            range(parts.mark_count)[parts[item]] if item in parts else parts.marks_called([item], "a block")
        )
    if not (isinstance(item, int) and 0 <= item < parts.mark_count):
        raise InputError(f"the marks are numbered from 0 to {parts.mark_count - 1}, so none is {item!r:.60}")
    return [item]


def _name(items: list[Any], parts: Parts) -> str:
    """Return the items by name, with a run of three or more marks as its first and last."""
    runs: list[list[Any]] = []
    for item in items:
        if isinstance(item, str) and item in parts:
            runs.append([item])
            continue
        (mark,) = _marks_of(item, parts)
        if runs and runs[-1][-1] == mark - 1:
            runs[-1].append(mark)
        else:
            runs.append([mark])
    words: list[str] = []
    for run in runs:
        names = [item if isinstance(item, str) else parts.mark_names[item] for item in run]
        words += [f"{names[0]} to {names[-1]}"] if len(names) > 2 else names
    return " + ".join(words)


def _rest(parts: Parts, blocks: list[Block]) -> Block:
    taken = np.concatenate([parts.point_of_mark[block.marks] for block in blocks])
    return Block("the rest", np.delete(parts.distinct, taken))


def _with_points_of_their_own(cohort: Cohort, blocks: list[Block]) -> list[Block]:
    """Return the blocks with one mark for each point, and without the points at which two of them meet."""
    parts = cohort.specimens.parts
    originals = parts.distinct[parts.point_of_mark]
    points = [np.array([*dict.fromkeys(originals[block.marks])], np.int64) for block in blocks]
    is_shared = np.bincount(np.concatenate(points), minlength=parts.mark_count) > 1
    if names := [parts.mark_names[mark] for mark in np.flatnonzero(is_shared)]:
        cohort.tell(f"the blocks meet at {listed(names, 12)}, which therefore counted in neither")
    return [replace(block, marks=own[~is_shared[own]]) for block, own in zip(blocks, points, strict=True)]
