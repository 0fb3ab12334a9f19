"""Files read by the workers, with the decisions that one reader would make for the whole set."""

import heapq
import os
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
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
from ..reading.options import Options
from ..reading.read import read_items
from ..reading.records import NO_POINTS, Record
from ..reading.sets.assembly import assemble
from ..reading.sets.choosing import check_choices
from ..reading.sets.classes import classes_of_files
from ..reading.sets.doubt import judged_objects
from ..reading.sets.naming import folder_names
from ..reading.sources import outline_files
from ..reading.units import BY_DPI
from .splitting import read_split
from .tasks import applied, each, fetched, kept, merged, noticed, together, with_notices

_PARTITIONS = 32  # of a small input
_PARTITION_BYTES = 64_000_000
_FILE_BYTES = 32_000  # what any file counts for, since a small mask can take as long as a table of this size
_LEAST_STRETCH = 4_000_000  # in bytes, of a file that is split
_PARTITION_OUTLINES = 10_000
_NAMES_COMPARED = 1000


def read_bag(source: PathLike | Iterable[PathLike], **options: Any) -> dask.bag.Bag:
    """Have the workers read files, and return a bag with one `Outlines` in each partition.

    Args:
        source: Files, folders or glob patterns, at paths that the workers see too.
        options: Those of `read_outlines`. The bag holds what it would return, in the same order.
    """
    checked = Options.of(**options)
    inputs = [source] if isinstance(source, str | os.PathLike) else list(source)
    files = [file.absolute() for file in outline_files(inputs, checked)]
    images = [file for file in files if checked.wants_parts and file.suffix.lower() in (*SUFFIXES, ".roi")]
    classes = {name for _, name in classes_of_files(images).values()}
    if classes and classes >= {*checked.part}:
        raise InputError("workers read each file alone, so the parts of a specimen must be in one file")
    groups, tasks = zip(*_reading(files, checked), strict=True)
    records = noticed(tasks)
    picked = checked.keep + checked.drop
    whole = merged(
        lambda lists: representatives([*chain(*lists)], picked), each(representatives, records, picked)
    )
    if len({record.point_names for record in whole} - {()}) > 1:
        raise InputError("workers read each file alone, so all must list the same landmarks in one order")
    check_choices(whole, checked, tuple(files))
    whole = _with_parts_in_one_order(whole)
    pairs = zip(records, groups, strict=True)
    batches = noticed([applied(_assemble, own, whole, checked, group) for own, group in pairs])
    return dask.bag.from_delayed(list(map(together, _shared_out(batches))))


def representatives(records: list[Record], picked_labels: tuple[str, ...]) -> list[Record]:
    """Return, without their points, enough outlines to show all that a set may disagree on.

    They are the first of each kind, and those whose names hash lowest, among which repeated names meet.
    The representatives of the partitions' representatives are those of the whole.
    """
    folders = folder_names(records)
    kinds: dict[object, dict[str | None, int]] = {}
    for i, o in enumerate(records):
        label = o.label if o.label in picked_labels else o.label and True
        landmarks = None if o.landmarks is None else len(o.landmarks)
        known: tuple[object, ...] = (
            o.scale and (o.scale.unit, o.scale.applied, BY_DPI in o.notes and o.scale),
            (o.by_value, o.point_names, o.corner_origin, *(part.corner_origin for part in o.parts)),
            o.at_border is None,
            o.part,
            o.problem is None,
            o.ends,
            o.image is None,
        )
        known += (tuple(part.part for part in o.parts), tuple(o.facts or ()))
        firsts = kinds.setdefault((o.is_outline, o.y_down, o.closed, label, landmarks, known), {})
        if len(firsts) < 2:
            firsts.setdefault(folders.get(o.file), i)
    hashes = [zlib.crc32(ascii(outline.name).encode()) for outline in records]
    chosen = {i for firsts in kinds.values() for i in firsts.values()}
    chosen.update(heapq.nsmallest(_NAMES_COMPARED, range(len(records)), hashes.__getitem__))
    judged = set(map(id, judged_objects(records)))
    chosen.update(i for i, record in enumerate(records) if id(record) in judged)
    return [
        records[i] if id(records[i]) in judged else replace(records[i], points=NO_POINTS, specimen=None)
        for i in sorted(chosen)
    ]


def _with_parts_in_one_order(whole: list[Record]) -> list[Record]:
    """A reader orders parts as it first meets them, and each worker has met only its own files."""
    names = list(dict.fromkeys(part.part for record in whole for part in record.parts or (record,)))
    return [replace(r, parts=sorted(r.parts, key=lambda part: names.index(part.part))) for r in whole]


def _reading(files: list[Path], options: Options) -> Iterator[tuple[tuple[Path, ...], Delayed]]:
    """Yield each partition's files, and the task that reads them or a stretch of one."""
    sizes = [file.stat().st_size + _FILE_BYTES for file in files]
    most = min(sum(sizes) // _PARTITIONS, _PARTITION_BYTES)
    split = read_split(files, max(most, _LEAST_STRETCH), options)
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
            delayed(partial(with_notices, read_items, [(None, f) for f in group], options))()
        ]:
            yield group, task


def _shared_out(batches: list[Delayed]) -> list[Delayed]:
    """Return the batches with the large ones divided, so that other workers can help to fit them."""
    tasks = []
    for batch, count in zip(batches, fetched(each(len, batches)), strict=True):
        ends = np.linspace(0, count, max(count // _PARTITION_OUTLINES, 1) + 1).astype(int).tolist()
        tasks += (
            [applied(getitem, batch, slice(*rows)) for rows in pairwise(ends)] if len(ends) > 2 else [batch]
        )
    return kept(tasks)


def _assemble(*arguments: Any) -> tuple[Any, list[str]]:
    return with_notices(assemble, *arguments)


@sizeof.register(Record)
def _bytes_of_record(outline: Record) -> int:
    return outline.points.nbytes + 400
