"""A Dask bag as batches: one `Outlines` for each partition, all with the same parts."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from dask.bag import Bag
from dask.sizeof import sizeof

from ..correspondence.sampling import JOINT_OUTLINES, point_counts, sample_rows, sampling_keys
from ..errors import InputError
from ..specimens.ends import choose_ends, stated_ends
from ..specimens.joining import joined
from ..specimens.outlines import Outlines
from ..specimens.parts import EndsLike
from ..specimens.soundness import check_parts_are_shared, checked
from .batches import DaskBatches
from .tasks import applied, each, fetched, kept

_ENOUGH_ALIKE = 5  # specimens with the same parts, to show that these are no slip


def batches_of(bag: Bag, ends: EndsLike, fewest: int) -> tuple[DaskBatches[Outlines], Outlines]:
    """Return the partitions that are not empty, and an empty set with what is known of the whole.

    Bare arrays are named by their place in the whole bag.
    """
    items = kept(each(list, bag.to_delayed()))
    counts = fetched(each(_count, items))
    if sum(counts) < fewest:
        raise InputError(f"the bag has {sum(counts)} outlines, and needs at least {fewest}")
    firsts = np.cumsum([0, *counts]).tolist()
    tasks = kept([applied(_packed, own, first, ends) for own, first in zip(items, firsts, strict=False)])
    examples = fetched(each(_examples, tasks))
    whole, filled = joined(examples)[:0], np.flatnonzero(counts)
    batches: DaskBatches[Outlines] = DaskBatches([tasks[i] for i in filled], [counts[i] for i in filled])
    if any([*examples[i].parts.items()] != [*whole.parts.items()] for i in filled):
        batches = batches.map(lambda batch: batch.with_parts(whole.parts))
    return batches, whole


def checked_ends(batches: DaskBatches[Outlines], whole: Outlines, ends: EndsLike) -> dict[str, str]:
    """Do as `checked` does in one process: return the ends of each part, or refuse a bad specimen."""
    if len(whole.parts) > 1:
        try:
            check_parts_are_shared(joined(batches.fetch(lambda batch: _skeleton(batch, _ENOUGH_ALIKE))))
        except InputError:
            # The message counts the specimens, so it takes them all.
            check_parts_are_shared(joined(batches.fetch(lambda batch: _skeleton(batch, len(batch)))))
    stated = stated_ends(whole, ends)
    chosen = choose_ends(_witnesses(batches, whole, stated) if None in stated.values() else whole, ends)
    batches.fetch(lambda batch: len(checked(batch, chosen, 1, fewest=1)))
    return chosen


def _witnesses(batches: DaskBatches[Outlines], whole: Outlines, stated: dict[str, str | None]) -> Outlines:
    """Return a sample that does not depend on the partitions, to tell the ends that are not stated."""
    kinds = {name: kind or "fixed" for name, kind in stated.items()}
    counts = point_counts(batches, kinds)
    rows, _ = sample_rows(batches, lambda batch: sampling_keys(batch, kinds, counts, 1), JOINT_OUTLINES)
    return replace(joined(batches.fetch(Outlines.__getitem__, rows)), closed=whole.closed)


def _count(items: list[Any]) -> int:
    return sum(len(item) if isinstance(item, Outlines) else 1 for item in items)


def _packed(items: Iterable[Any], first: int, ends: EndsLike) -> Outlines:
    batches: list[Outlines] = []
    for whole, group in groupby(items, lambda item: isinstance(item, Outlines)):
        run = list(group)
        batches += run if whole else [Outlines.from_arrays(run, range(first, first + len(run)), ends=ends)]
        first += _count(run)
    return joined(batches)


def _examples(batch: Outlines) -> Outlines:
    """Return the first specimen, the fullest, and one with each part."""
    has = batch.counts > 0
    return batch[np.unique([0, has.sum(1).argmax(), *has.argmax(0)])] if len(batch) else batch


def _skeleton(batch: Outlines, most: int) -> Outlines:
    """Return the first specimens with each choice of parts, with one point for each part that they have."""
    has, seen, rows = batch.counts > 0, Counter[bytes](), []
    for row, choice in enumerate(map(bytes, has)):
        seen[choice] += 1
        if seen[choice] <= most:
            rows.append(row)
    offsets, parts = np.append(0, has[rows].cumsum()), dict.fromkeys(batch.parts, "points")
    return Outlines(np.zeros((offsets[-1], 2)), offsets, [batch.names[i] for i in rows], parts={**parts})


# A worker spills to disk by these sizes.
@sizeof.register(Outlines)
def _bytes_of_outlines(batch: Outlines) -> int:
    return batch.points.nbytes + 100 * len(batch)
