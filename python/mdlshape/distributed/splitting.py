"""A large table, cut between specimens so that several workers can read it.

The reader settles some things by looking at a whole table. So the stretches are compared once they are read,
and a table whose stretches disagree, or share a name, is left to one worker after all.
"""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from hashlib import blake2b
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from dask.delayed import Delayed, delayed

from ..errors import InputError, notify
from ..reading.constants import READERS
from ..reading.files import ending_of
from ..reading.options import Options
from ..reading.read import read_items
from ..reading.records import Drawn, Record, Trace, specimens_in
from ..reading.sets.groups import SpecimenTable
from ..reading.tables.parquet import arrow, name_titles
from ..reading.tables.rows import separator_of
from .tasks import applied, each, fetched, kept, with_notices

Read = tuple[list[Record], list[str]]
"""Records, and the notices that were given while they were read."""

_PLACE = re.compile(r"\b(line|row) (\d+)")
_LONGEST_LINE = 1 << 24


class _Traits(NamedTuple):
    """Of a stretch: its rows, hashes of its names, its columns, and which of those hold text or numbers."""

    rows: int
    names: np.ndarray
    columns: tuple[object, ...]
    kinds: set[tuple[str, bool]]


def read_split(
    files: list[Path], size: int, options: Options, groups: SpecimenTable | None
) -> dict[Path, list[Delayed]]:
    """Return the tasks that give `Read`, for each file that can be cut about every `size` bytes."""
    cuts = {file: own for file in files if len(own := _cuts(file, size, options)) > 2}
    stretches = [(file, *ends) for file, own in cuts.items() for ends in pairwise(own)]
    read = kept([delayed(partial(_read, *stretch, options, groups))() for stretch in stretches])
    results, found = zip(read, fetched(each(_traits, read)), strict=True), {}
    for file, own in cuts.items():
        tasks, traits = zip(*(next(results) for _ in own[1:]), strict=True)
        if _agree(traits):
            above = np.cumsum([0, *(one.rows for one in traits)]).tolist()
            found[file] = [
                applied(_in_file, task, file, rows) for task, rows in zip(tasks, above, strict=False)
            ]
        else:
            notify(f"{file} was read by one worker, since its stretches could not be read each by itself")
    return found


def _cuts(file: Path, size: int, options: Options) -> list[int]:
    """Return the bytes of a text, or the rows of a Parquet file, where stretches start, and then its end."""
    cutter = {"tables.delimited": _cuts_in_text, "tables.parquet": _cuts_in_parquet}.get(
        READERS.get(ending_of(file), "")
    )
    # What is wrong with a file is for the reader to say.
    with suppress(OSError, ValueError, csv.Error):
        if cutter and file.stat().st_size > 2 * size and file.resolve() not in options.own_files:
            return sorted({*cutter(file, size, options)})
    return []


def _name_columns(titles: list[str], options: Options) -> list[int]:
    return [titles.index(title) for title in name_titles(titles, options)]


def _cuts_in_text(file: Path, size: int, options: Options) -> Iterator[int]:
    with file.open("rb") as text:
        header = text.readline(_LONGEST_LINE).decode("utf-8-sig", "replace")
        separator = separator_of([header])
        columns = _name_columns(next(csv.reader([header], delimiter=separator)), options)
        if not columns:
            return
        yield from (text.tell(), end := file.stat().st_size)
        for start in range(size, end - size // 2, size):
            text.seek(start)
            text.readline(_LONGEST_LINE)
            before = None
            while (at := text.tell()) < start + size and (line := text.readline(_LONGEST_LINE)):
                cells = next(csv.reader([line.decode("latin-1")], delimiter=separator), [])
                # A name may stand on only the first row of its outline.
                if any(name := [cells[c].strip() for c in columns if c < len(cells)]):
                    if before not in (None, name):
                        yield at
                        break
                    before = name


def _cuts_in_parquet(file: Path, size: int, options: Options) -> Iterator[int]:
    table = arrow().parquet.ParquetFile(file)
    facts, titles = table.metadata, table.schema_arrow.names
    if columns := [titles[c] for c in _name_columns(titles, options)]:
        yield from (0, facts.num_rows)
        starts, step = _group_starts(table), max(facts.num_row_groups * size // file.stat().st_size, 1)
        for group in range(step, facts.num_row_groups, step):
            names = table.read_row_group(group, columns).to_pandas()
            yield from starts[group] + np.flatnonzero((names != names.iloc[0]).any(axis=1))[:1]


def _group_starts(table: Any) -> np.ndarray:
    return np.cumsum([0, *(table.metadata.row_group(i).num_rows for i in range(table.num_row_groups))])


def _read(
    file: Path, start: int, end: int, options: Options, groups: SpecimenTable | None
) -> tuple[Read, int] | None:
    """Return what a stretch holds as a file of its own, and its rows; or None if it cannot be read so."""
    with TemporaryDirectory() as folder, suppress(InputError):
        copy = Path(folder, file.name)
        if ending_of(file) == ".parquet":
            table = arrow().parquet.ParquetFile(file)
            starts, rows = _group_starts(table), end - start
            own = np.flatnonzero((starts[1:] > start) & (starts[:-1] < end)).tolist()
            arrow().parquet.write_table(table.read_row_groups(own).slice(start - starts[own[0]], rows), copy)
        else:
            with file.open("rb") as source, copy.open("wb") as target:
                target.write(source.readline())
                source.seek(start)
                target.write(text := source.read(end - start))
            if text.count(b'"') % 2:  # It was cut within a cell.
                return None
            rows = text.count(b"\n")
        return with_notices(read_items, [(None, copy)], options, groups), rows
    return None


def _traits(stretch: tuple[Read, int] | None) -> _Traits | None:
    """Return None for a stretch of which the reader said or guessed what depends on where it begins."""
    if stretch is None:
        return None
    (records, notices), rows = stretch
    if any(map(_PLACE.search, notices)) or any(
        r.tag.notes or isinstance(r, Drawn) or not r.tag.file for r in records
    ):
        return None
    names = b"".join(
        blake2b(ascii(name).encode(), digest_size=8).digest() for name in {r.tag.name for r in records}
    )
    facts = [record.tag.facts or {} for record in records]
    kinds = {
        (title, isinstance(cell, str)) for own in facts for title, cell in own.items() if cell is not None
    }
    columns = {title for own in facts for title in own}, any(r.tag.label is not None for r in records)
    return _Traits(rows, np.frombuffer(names, np.int64), columns, kinds)


def _agree(traits: tuple[_Traits, ...]) -> bool:
    if not all(traits) or any(one.columns != traits[0].columns for one in traits):
        return False
    names = np.concatenate([one.names for one in traits])
    kinds = set().union(*(one.kinds for one in traits))
    return len(np.unique(names)) == len(names) and len(dict(kinds)) == len(kinds)


def _in_file(stretch: tuple[Read, int], file: Path, above: int) -> Read:
    """Return a stretch's records with their places in the file, which has so many rows `above` it."""
    (records, notices), _ = stretch

    def moved(place: str) -> str:
        return _PLACE.sub(lambda found: f"{found[1]} {int(found[2]) + above}", place)

    def with_flaw_moved(trace: Trace) -> Trace:
        return (
            trace._replace(flaw=trace.flaw._replace(place=moved(trace.flaw.place))) if trace.flaw else trace
        )

    placed = [
        replace(record, tag=replace(record.tag, file=file, place=moved(record.tag.place)))
        for record in records
    ]
    for specimen in specimens_in(placed):
        specimen.parts = {name: with_flaw_moved(trace) for name, trace in specimen.parts.items()}
    return placed, notices
