"""Files read by the workers, with the decisions that one reader would make for the whole set."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, pairwise
from operator import getitem
from pathlib import Path
from typing import Any

import dask.bag
import numpy as np
from dask.delayed import Delayed, delayed
from dask.sizeof import sizeof

from .._support.atomic import PathLike
from ..errors import InputError
from ..reading.images import SUFFIXES
from ..reading.notes import Note
from ..reading.options import Options
from ..reading.read import checked_options, read_items
from ..reading.records import Record, Specimen
from ..reading.sets.agreement import Agreement, agree
from ..reading.sets.assembly import assemble, finished
from ..reading.sets.classes import classes_of_files
from ..reading.sets.groups import SpecimenTable
from ..reading.sets.problems import conformed
from ..reading.sets.representatives import representatives
from ..reading.sources import outline_files
from ..specimens.outlines import Outlines
from .splitting import read_split
from .tasks import applied, each, fetched, kept, merged, noticed, together, with_notices

_PARTITIONS = 32  # of a small input
_PARTITION_BYTES = 64_000_000
_FILE_BYTES = 32_000  # what any file counts for, since a small mask can take as long as a table of this size
_LEAST_STRETCH = 4_000_000  # in bytes, of a file that is split
_PARTITION_OUTLINES = 10_000


def read_bag(source: PathLike | Iterable[PathLike], **options: Any) -> dask.bag.Bag:
    """Have the workers read files, and return a bag with one `Outlines` in each partition.

    Args:
        source: Files, folders or glob patterns, at paths that the workers see too.
        options: Those of `read_outlines`. The bag holds what it would return, in the same order.
    """
    checked, table = checked_options(**options)
    inputs = [source] if isinstance(source, str | os.PathLike) else list(source)
    files = [file.absolute() for file in outline_files(inputs, checked)]
    images = [file for file in files if checked.wants_parts and file.suffix.lower() in (*SUFFIXES, ".roi")]
    classes = {name for _, name in classes_of_files(images).values()}
    if classes and classes >= {*checked.part}:
        raise InputError("workers read each file alone, so the parts of a specimen must be in one file")
    groups, tasks = zip(*_reading(files, checked, table), strict=True)
    records = noticed(tasks)
    whole = merged(
        lambda lists: representatives([*chain(*lists)], checked), each(representatives, records, checked)
    )
    agreed = agree(whole, checked, tuple(files))
    pairs = zip(records, groups, strict=True)
    assembled = noticed([applied(_assemble, own, agreed, checked, group) for own, group in pairs])
    counts, tallies = zip(*fetched(each(lambda pair: (len(pair[0]), pair[1]), assembled)), strict=True)
    if not sum(counts):
        raise InputError("no outline of the input can be used")
    tally = sum(tallies, Counter[Note]())
    batches = each(lambda pair: finished(pair[0], tally, sum(counts), checked), assembled)
    return dask.bag.from_delayed(list(map(together, _shared_out(batches, counts))))


def _reading(
    files: list[Path], options: Options, table: SpecimenTable | None
) -> Iterator[tuple[tuple[Path, ...], Delayed]]:
    """Yield each partition's files, and the task that reads them or a stretch of one."""
    sizes = [file.stat().st_size + _FILE_BYTES for file in files]
    most = min(sum(sizes) // _PARTITIONS, _PARTITION_BYTES)
    split = read_split(files, max(most, _LEAST_STRETCH), options, table)
    groups: list[list[Path]] = []
    filled = most
    for file, size in zip(files, sizes, strict=True):
        if filled >= most or file in split:
            groups.append([])
            filled = 0
        groups[-1].append(file)
        filled += size
    for group in map(tuple, groups):
        for task in split.get(group[0]) or [
            delayed(partial(with_notices, read_items, [(None, f) for f in group], options, table))()
        ]:
            yield group, task


def _shared_out(batches: list[Delayed], counts: Iterable[int]) -> list[Delayed]:
    """Return the batches with the large ones divided, so that other workers can help to fit them."""
    tasks = []
    for batch, count in zip(batches, counts, strict=True):
        ends = np.linspace(0, count, max(count // _PARTITION_OUTLINES, 1) + 1).astype(int).tolist()
        tasks += (
            [applied(getitem, batch, slice(*rows)) for rows in pairwise(ends)] if len(ends) > 2 else [batch]
        )
    return kept(tasks)


def _assemble(
    records: list[Record], agreed: Agreement, options: Options, files: tuple[Path, ...]
) -> tuple[tuple[Outlines, Counter[Note]], list[str]]:
    return with_notices(lambda: assemble(conformed(records, agreed.plans, options), agreed, options, files))


@sizeof.register(Specimen)
def _bytes_of_specimen(specimen: Specimen) -> int:
    return sum(trace.points.nbytes + 400 for trace in specimen.parts.values())
