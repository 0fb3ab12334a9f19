"""The user's table of specimens: loading it, and telling its names, its groups and its other columns."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..._support.atomic import user_path
from ...errors import InputError, listed
from ...specimens.table import as_labels, is_missing
from ..files import reading
from ..images import SUFFIXES
from ..tables.columns import joined_labels, typed_cells
from ..tables.loading import load_table
from ..tables.table import GAPS, Table, as_text, comparable
from ..tables.titles import role, words

# Titles that tell the outlines of one specimen apart, and so cannot name the rows alone.
_FACTORS = {"replicate", "rep", "repeat", "trial", "side", "view", "visit", "frame", "slice"}
_MANY_GROUPS = 20


class KeyedTable(NamedTuple):
    """The row of each name, the cells of each column by title, and the group of each row if it has one."""

    rows: dict[str, int]
    columns: dict[str, list[Any]]
    labels: list[str] | None


@dataclass(frozen=True)
class SpecimenTable:
    """The table that `groups` gives.

    Attributes:
        usual_key: The column that holds the names, by its title or its place.
        label: The titles of the columns that the user says hold the groups.
        by_position: Whether the usual key is only a DataFrame's row numbers.
    """

    table: Table
    usual_key: int
    label: tuple[str, ...]
    file: Path | None = None
    by_position: bool = False

    def names(self, column: int) -> list[str]:
        """Return a column's cells as names are matched."""
        return ["" if is_missing(cell) else name_key(cell) for cell in self.table.columns[column].tolist()]

    def keyed(self, key: int) -> KeyedTable:
        """Return the table with its names in this column."""
        with reading(self.file or "groups"):
            return self._keyed(key)

    def _keyed(self, key: int) -> KeyedTable:
        table, names = self.table, self.names(key)
        rows = {name: row for row, name in enumerate(names) if name}
        if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
            places = [table.place(row) for row, name in enumerate(names) if name == repeated[0]]
            raise InputError(
                f"the table of groups has more than one row for {listed(repeated)}:"
                f" {' and '.join(places[:2])}"
            )
        titled = [column for column in table.everything if table.titles[column]]
        others = [column for column in titled if column != key]
        if not (others and rows):
            raise InputError("the table of groups needs a column of names, and another with a title")
        groups = [table.find(title, "label") for title in self.label] or _label_columns(table, others)
        ours = {
            c for c, title in ((key, "name"), *((c, "label") for c in groups)) if table.titles[c] == title
        }
        columns = {table.distinct_titles[c]: self._cells(c, c == key) for c in titled if c not in ours}
        # A file's own spelling names its groups: 1.50 and 1.5 may be two.
        spelt = [
            table.texts(c) if self.file else [*map(as_text, as_labels(table.columns[c]))] for c in groups
        ]
        labels = [*map(comparable, joined_labels(spelt, GAPS if self.file else ("",)))]
        return KeyedTable(rows, columns, labels or None)

    def _cells(self, column: int, is_key: bool) -> list[Any]:
        if not self.file:
            return self.table.columns[column].tolist()
        return self.table.texts(column) if is_key else typed_cells(self.table, column)


def load_groups(
    source: Any, label: tuple[str, ...], encoding: str | None, decimal: str | None
) -> SpecimenTable:
    """Return a table from a file with a header, a DataFrame, a Series, or a mapping from names."""
    if isinstance(source, str | os.PathLike):
        table = load_table(path := user_path(source), encoding, decimal)
        return SpecimenTable(table, titled_key(table) or 0, label, path.resolve())
    if isinstance(source, Mapping):
        rows = [row if isinstance(row, Mapping) else {"label": row} for row in source.values()]
        titles = list(dict.fromkeys(title for row in rows for title in row))
        columns = [list(source), *([row.get(title) for row in rows] for title in titles)]
        return SpecimenTable(Table.of(["", *titles], columns), 0, label)
    if not hasattr(source, "iloc"):
        raise InputError(
            "groups must be a file, a DataFrame, a Series or a mapping from names,"
            f" not {type(source).__name__}"
        )
    frame = source if source.ndim == 2 else source.to_frame(source.name or "label")
    columns = [frame.index.tolist(), *(cells.tolist() for _, cells in frame.items())]
    table = Table.of(["", *frame.columns], columns)
    unnamed = frame.index.name is None and frame.index.dtype.kind in "iu"
    key = titled_key(table) if source.ndim == 2 and (unnamed or "name" in table.titles) else None
    if key is None and unnamed and len(columns) > 2 and _could_be_names(columns[1]):
        key = 1
    return SpecimenTable(table, key or 0, label, by_position=key is None and unnamed)


def read_groups(source: Any, label: tuple[str, ...], encoding: str | None, decimal: str | None) -> KeyedTable:
    """Return such a table with its names in the usual column."""
    table = load_groups(source, label, encoding, decimal)
    return table.keyed(table.usual_key)


def name_key(name: object) -> str:
    """Return a name as it is matched: without the ending of an image, however its accents are stored."""
    text = comparable(as_text(name))
    if not text.lower().endswith(SUFFIXES):
        return text
    return next(text[: -len(ending)] for ending in SUFFIXES if text.lower().endswith(ending))


def titled_key(table: Table) -> int | None:
    """Return the column whose title says that it holds names."""
    titled = [c for c in table.with_role("name") if _FACTORS.isdisjoint(words(table.titles[c]))]
    return min(titled, key=lambda column: table.titles[column].lower() != "name", default=None)


def _could_be_names(cells: list[Any]) -> bool:
    return all(isinstance(cell, str) for cell in cells) and len(set(cells)) == len(cells)


def _label_columns(table: Table, others: list[int]) -> list[int]:
    """Return the only column, or the only one whose title says that it holds groups and whose cells agree."""
    titled = [column for column in others if role(table.titles[column]) == "label"]
    plain = [column for column in titled if words(table.titles[column])[0] in ("label", "group")]
    shared = [c for c in titled if len(set(table.texts(c))) <= max(_MANY_GROUPS, len(table) / 2)]
    return next((columns for columns in (others, plain, shared) if len(columns) == 1), [])
