"""The user's table of specimens, joined to them by name."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from ...errors import InputError, listed, notify
from ...specimens.table import as_labels, has_names, is_missing
from ..files import reading, stem_of
from ..images import SUFFIXES
from ..options import SpecimenTable
from ..records import Record, image_stem, sound
from ..tables.columns import joined_labels, typed_cells
from ..tables.table import GAPS, Table, as_text, comparable
from ..tables.titles import role, words

# Titles that tell the outlines of one specimen apart, and so cannot name the rows alone.
_FACTORS = {"replicate", "rep", "repeat", "trial", "side", "view", "visit", "frame", "slice"}
_FILE_TITLES = {"file", "filename", "image", "img"}
_MANY_GROUPS = 20
# What people add to the name of a photograph to name its tracing.
_TRACING = re.compile(r"(?i)[-_ .](masks?|seg|segmentation|labels?|roi|outline)$|^(mask|seg|label)[-_ .]")


def read_groups(
    source: Any, label: tuple[str, ...], encoding: str | None, decimal: str | None
) -> SpecimenTable:
    """Return a table from a file with a header, a DataFrame, a Series, or a mapping from names."""
    if isinstance(source, str | os.PathLike):
        from ..tables.loading import load_table

        with reading(source, "a table"):
            table = load_table(source, encoding, decimal)
            names = _key_column(table) or 0
            columns = [table.texts(c) if c == names else typed_cells(table, c) for c in table.everything]
            return _specimen_table(table, columns, names, label, Path(source).resolve())
    if isinstance(source, Mapping):
        rows = [row if isinstance(row, Mapping) else {"label": row} for row in source.values()]
        titles = list(dict.fromkeys(title for row in rows for title in row))
        columns = [list(source), *([row.get(title) for row in rows] for title in titles)]
        return _specimen_table(Table.of(["", *titles], columns), columns, 0, label)
    if not hasattr(source, "iloc"):
        raise InputError(
            "groups must be a file, a DataFrame, a Series or a mapping from names,"
            f" not {type(source).__name__}"
        )
    frame = source if source.ndim == 2 else source.to_frame(source.name or "label")
    columns = [frame.index.tolist(), *(cells.tolist() for _, cells in frame.items())]
    table = Table.of(["", *frame.columns], columns)
    unnamed = frame.index.name is None and frame.index.dtype.kind in "iu"
    key = _key_column(table) if source.ndim == 2 and (unnamed or "name" in table.titles) else None
    if key is None and unnamed and len(columns) > 2 and _could_be_names(columns[1]):
        key = 1
    by_position = key is None and unnamed
    return _specimen_table(table, columns, key or 0, label, by_position=by_position)


def join_table(records: list[Record], table: SpecimenTable) -> None:
    """Give each specimen the row of its name or else of its image or file. One that has none is bad."""
    by_file = not _FILE_TITLES.isdisjoint(words(table.title))
    rows = [_row_of(record, table, by_file) for record in records]
    specimens = sound(records)
    # Whole numbers are what is left of a DataFrame's row numbers, unless they name some specimens.
    numbered = not has_names(list(table.rows)) or set(rows) == {None}
    if table.by_position and numbered and len(specimens) == len(table.rows) and None in rows:
        places = {id(record): row for row, record in enumerate(specimens)}
        rows = [places.get(id(record)) for record in records]
    spare = _unmatched(rows, table)
    also = f"no specimen is called {listed(spare)}" if spare else f"it has {listed(list(table.rows), 3)}"
    for record, row in zip(records, rows, strict=True):
        record.table_row = row
        if row is not None:
            record.facts = (record.facts or {}) | {
                title: cells[row] for title, cells in table.columns.items()
            }
        elif not record.problem or record.with_gaps is not None:
            record.problem, record.with_gaps = f"the table of groups has no row for it; {also}", None
        if table.labels is not None:
            record.label = None if row is None else table.labels[row]


def report_spare_rows(records: list[Record], table: SpecimenTable) -> None:
    """Give a notice of the rows that match no specimen: a study's table may serve many sets."""
    if spare := _unmatched([record.table_row for record in records], table):
        notify(f"rows of the table of groups match no specimen: {listed(spare)}")


def _unmatched(rows: Sequence[int | None], table: SpecimenTable) -> list[str]:
    taken = set(rows)
    return [name for name, row in table.rows.items() if row not in taken]


def _row_of(record: Record, table: SpecimenTable, by_file: bool) -> int | None:
    # A table may have a row for each individual, say, where the specimens have that column too.
    shared = (record.facts or {}).get(table.title)
    own: list[Any] = [record.name or "", *([] if shared is None else [shared])]
    keys = chain(_file_keys(record), own) if by_file else chain(own, _file_keys(record))
    keys = chain(keys, (_TRACING.sub("", key) for key in chain(own[:1], _file_keys(record))))
    return next((table.rows[key] for key in map(_key, keys) if key in table.rows), None)


def _file_keys(record: Record) -> Iterator[str]:
    if record.file:
        yield f"{stem_of(record.file)}/{record.name}"
        yield f"{record.file.parent.name}/{record.name}"
        yield f"{record.file.parent.name}/{stem_of(record.file)}"
        yield f"{record.file.parent.name}/{record.file.name}"
    if record.image:
        yield image_stem(record.image)
    if record.file:
        yield from (stem_of(record.file), record.file.name)


def _key(name: object) -> str:
    """Return a name as it is matched: without the ending of an image, however its accents are stored."""
    text = comparable(as_text(name))
    return next((text[: -len(ending)] for ending in SUFFIXES if text.lower().endswith(ending)), text)


def _key_column(table: Table) -> int | None:
    titled = [c for c in table.with_role("name") if _FACTORS.isdisjoint(words(table.titles[c]))]
    return min(titled, key=lambda column: table.titles[column].lower() != "name", default=None)


def _could_be_names(cells: list[Any]) -> bool:
    return all(isinstance(cell, str) for cell in cells) and len(set(cells)) == len(cells)


def _specimen_table(
    table: Table,
    columns: list[list[Any]],
    key: int,
    label: tuple[str, ...],
    file: Path | None = None,
    by_position: bool = False,
) -> SpecimenTable:
    names = ["" if is_missing(name) else _key(name) for name in columns[key]]
    rows = {name: row for row, name in enumerate(names) if name}
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        places = " and ".join([table.place(row) for row, name in enumerate(names) if name == repeated[0]][:2])
        raise InputError(f"the table of groups has more than one row for {listed(repeated)}: {places}")
    others = [column for column in table.everything if column != key and table.titles[column]]
    if not (others and rows):
        raise InputError("the table of groups needs a column of names, and another with a title")
    groups = [table.find(title, "label") for title in label] or _label_columns(table, others)
    ours = {c for c, title in ((key, "name"), *((c, "label") for c in groups)) if table.titles[c] == title}
    facts = {
        table.distinct_titles[c]: columns[c] for c in table.everything if table.titles[c] and c not in ours
    }
    # A file's own spelling names its groups: 1.50 and 1.5 may be two.
    spelt = table if file else Table.of(table.titles, [as_labels(cells) for cells in columns])
    labels = [*map(comparable, joined_labels(map(spelt.texts, groups), GAPS if file else ("",)))] or None
    return SpecimenTable(rows, facts, labels, file, table.titles[key], by_position)


def _label_columns(table: Table, others: list[int]) -> list[int]:
    """Return the only column, or the only one whose title says that it holds groups and whose cells agree."""
    titled = [column for column in others if role(table.titles[column]) == "label"]
    plain = [column for column in titled if words(table.titles[column])[0] in ("label", "group")]
    shared = [c for c in titled if len(set(table.texts(c))) <= max(_MANY_GROUPS, len(table) / 2)]
    return next((columns for columns in (others, plain, shared) if len(columns) == 1), [])
