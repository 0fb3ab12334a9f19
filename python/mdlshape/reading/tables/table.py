"""A table's columns, whatever they were read from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from ..._support.cell_text import unguarded
from ..._support.rows import Rows
from ...errors import InputError, listed
from ...specimens.levels import DASHES
from ...specimens.packing import Floats
from ..options import Choice, option
from .numerals import as_numbers
from .titles import role, words

_NOT_PLAIN = re.compile("['\\0]")


@dataclass
class Table:
    """Columns of numbers, or of cells as they were written.

    Attributes:
        titles: One for each column, empty where there is none.
        lines: For each row, its number in the source.
        unit: What the source calls a row.
        overlong: The lines that had more cells than there are columns.
        breaks: The rows that came after an empty row or a repeat of the header.
    """

    titles: list[str]
    columns: list[NDArray[Any]]
    lines: Sequence[int] | Rows
    unit: str
    decimal: str | None = None
    overlong: Sequence[int] = ()
    breaks: Sequence[int] = ()
    _numbers: dict[int, Floats] = field(default_factory=dict, init=False)
    _changes: dict[int, Rows] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, titles: Iterable[object], columns: Sequence[Sequence[Any]]) -> "Table":
        """Return a table of columns that are lists."""
        cells = [np.fromiter(column, object, len(column)) for column in columns]
        return cls([str(title) for title in titles], cells, range(len(columns[0])), "row")

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def everything(self) -> range:
        """The numbers of all the columns."""
        return range(len(self.columns))

    @cached_property
    def distinct_titles(self) -> list[str]:
        """The titles, with the number of its column after any that repeats an earlier one."""
        firsts = {title: column for column, title in reversed(list(enumerate(self.titles)))}
        return [title if firsts[title] == c else f"{title} ({c + 1})" for c, title in enumerate(self.titles)]

    def is_missing(self, row: int | np.integer, column: int) -> bool:
        """Whether a cell is empty, or says NA or the like."""
        return as_text(self.columns[column][row]).lower() in MISSING

    def numbers(self, column: int) -> Floats:
        """Return a column as floats, NaN where a cell is not a number."""
        if column not in self._numbers:
            self._numbers[column] = as_numbers(self.columns[column], self.decimal)
        return self._numbers[column]

    def matrix(self, columns: Iterable[int]) -> Floats:
        """Return the (rows, columns) `numbers` of some columns."""
        return np.column_stack([*map(self.numbers, columns)])

    def texts(self, column: int, rows: Rows | slice = slice(None)) -> list[str]:
        """Return some cells of a column as text."""
        cells = self.columns[column][rows].tolist()
        if self.columns[column].dtype.kind in "iu":
            return list(map(str, cells))
        # Most columns are plain text, which needs no look at each cell.
        if set(map(type, cells)) == {str} and not _NOT_PLAIN.search("".join(cells)):
            return list(map(str.strip, cells))
        return list(map(as_text, cells))

    def changes(self, column: int) -> Rows:
        """Return the rows at which a column's text differs from the row above, and row 0."""
        if column not in self._changes:
            cells = self.columns[column]
            rows = np.append(0, np.flatnonzero(cells[1:] != cells[:-1]) + 1)
            if cells.dtype.kind not in "iu":
                texts = np.array(list(map(comparable, self.texts(column, rows))), object)
                rows = rows[np.append(True, texts[1:] != texts[:-1])]
            self._changes[column] = rows
        return self._changes[column]

    def replace(self, column: int, cells: NDArray[Any]) -> None:
        """Give a column new cells."""
        self.columns[column] = cells
        self._numbers.pop(column, None)
        self._changes.pop(column, None)

    def place(self, row: int | np.integer) -> str:
        """Return the words for a row in a message."""
        return f"{self.unit} {self.lines[int(row)]}"

    def bad_cell(self, row: int | np.integer, column: int) -> str:
        """Return the words for a cell that should have been a number."""
        text, title = as_text(self.columns[column][row]), self.titles[column] or f"column {column + 1}"
        return f"{title} is {text[:40]!r}, not a finite number" if text else f"{title} is missing"

    def overlong_rows(self) -> Rows:
        """Return the rows that had more cells than there are columns."""
        return np.flatnonzero(np.isin(self.lines, self.overlong)) if self.overlong else np.empty(0, int)

    def overlong_problem(self) -> str:
        """Return the words for such a row."""
        return f"there are more cells than the table's {len(self.columns)} columns"

    def choices(self) -> str:
        """Return the columns, as a user may name them."""
        return listed([title or column + 1 for column, title in enumerate(self.titles)], 10)

    def find(self, wanted: Choice, option_name: str) -> int:
        """Return the column that a user names by its title, or by its number from 1."""
        text = str(wanted).strip()
        for column in sorted(self.everything, key=lambda column: self.titles[column] != text):
            if self.titles[column] == text or words(self.titles[column]) == words(text) != ():
                return column
        if re.fullmatch("[0-9]{1,9}", text) and 1 <= int(text) <= len(self.columns):
            return int(text) - 1
        raise InputError(f"{option(option_name)} names {text!r}, but the columns are {self.choices()}")

    def find_names(self, wanted: tuple[str, ...]) -> list[int]:
        """Return the columns that a user says name the outlines. "none" says that there is no such column."""
        return [
            self.find(title, "name_column") for title in wanted if title != "none" or title in self.titles
        ]

    def with_role(self, wanted: str) -> list[int]:
        """Return the columns whose titles give them a role."""
        return [column for column, title in enumerate(self.titles) if role(title) == wanted]

    def is_numeric(self, column: int) -> bool:
        """Whether most of the cells that are filled in, near the top of a column, are numbers."""
        top = self.columns[column][:200]
        finite = np.isfinite(as_numbers(top, self.decimal))
        return sum(as_text(cell).lower() not in MISSING for cell in top[~finite].tolist()) < finite.sum()

    def counts_rows(self, column: int) -> bool:
        """Whether a column counts up in ones from 0 or 1, perhaps starting again."""
        if not self.is_numeric(column):
            return False
        values = self.numbers(column)[:10_000]
        with np.errstate(all="ignore"):
            rises = np.diff(values) == 1
        return bool(
            values[0] in (0, 1)
            and 2 * rises.sum() > len(rises)
            and np.mean(rises | (values[1:] == values[0])) > 0.9
        )

    def in_runs(self, column: int) -> bool:
        """Whether a column usually keeps its value for as many rows as a polygon needs."""
        starts = self.changes(column)
        return bool(2 * np.sum(np.diff(starts, append=len(self)) >= 3) >= len(starts))

    def numbers_groups(self, column: int) -> bool:
        """Whether a column holds whole numbers that keep their value for rows on end."""
        values = self.numbers(column)
        return bool(np.all(values == np.floor(values))) and self.in_runs(column)


GAPS = ("", "na", "nan", "n/a", "#n/a")
MISSING = (*GAPS, *DASHES, "null", "none")  # among numbers. Among words, these may be genotypes or treatments


def unmerged(texts: Iterable[str]) -> list[str]:
    """Return cells with each empty one filled from the one before, as a workbook's merged cells are meant."""
    filled: list[str] = []
    for text in texts:
        filled.append(text or (filled[-1] if filled else ""))
    return filled


def comparable(text: str) -> str:
    """Return text in one spelling, however its accents and spaces are stored."""
    return text if text.isascii() else normalize("NFC", text).replace("\xa0", " ")


def as_text(cell: Any) -> str:
    """Return a cell as the text that a spreadsheet would show."""
    if isinstance(cell, str):
        text = cell.strip().strip("\0")
        return unguarded(text) if "'" in text else text
    if isinstance(cell, float):
        return "" if cell != cell else str(int(cell) if cell.is_integer() else cell)
    return "" if cell is None else str(cell)
