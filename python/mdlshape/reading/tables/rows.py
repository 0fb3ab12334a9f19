"""The rows of a table, from its text or from a workbook."""

import csv
import re
import warnings
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from ...errors import InputError
from ..files import opened_zip, reading
from .numerals import is_number

Row = Sequence[Any]

HEAD_ROWS = 200
"""The rows among which the header is sought."""

# Commas and spaces also stand inside cells, so they come last.
_SEPARATORS = "\t;|, "
_SAMPLE_LINES = 25
_SAMPLE_CHARACTERS = 400  # of each line
_MOST_LINES = 0.6  # The others may be titles and comments.
_NO_DECIMAL_COMMA = re.compile(r"[^\d\s],|,[^\d\s]")


def separator_of(head: Sequence[str]) -> str:
    """Return the separator under which the first lines of a table hold numbers or, failing that, cells."""
    # A sample from the end is past any titles.
    sample = [line[:_SAMPLE_CHARACTERS].replace('"', "") for line in head if line.strip()][-_SAMPLE_LINES:]
    marks = [mark for mark in _SEPARATORS if any(mark in line for line in sample)]
    if " " in marks and all(map(_NO_DECIMAL_COMMA.search, sample)):
        marks.remove(" ")
    with_numbers, with_cells, shares = {}, {}, {}
    for mark in marks:
        rows = split_rows(sample, mark)[0]
        numbers = [sum(map(is_number, row)) for row in rows]
        with_numbers[mark] = sum(count >= 2 for count in numbers)
        with_cells[mark] = sum(len(row) >= 2 for row in rows)
        shares[mark] = sum(numbers) / max(1, sum(map(len, rows))) if mark in ", " else 1
    if any(with_numbers.values()):
        return max(_likely(with_numbers), key=shares.__getitem__)
    return next(iter(_likely(with_cells)), ",")


def _likely(lines_by_mark: dict[str, int]) -> list[str]:
    return [
        mark for mark, lines in lines_by_mark.items() if lines >= _MOST_LINES * max(lines_by_mark.values())
    ]


def split_rows(text: Sequence[str], separator: str) -> tuple[list[Row], Sequence[int]]:
    """Return the rows, and the line on which each starts."""
    if separator == " ":
        text = [line.replace("\t", " ").strip() for line in text]
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []

    def starts() -> list[int]:
        return [*accumulate((1 + sum(cell.count("\n") for cell in row) for row in rows), initial=1)]

    try:
        rows += reader
    except csv.Error as error:
        raise InputError(f"line {starts()[-1]} is not a row of a table: {error}") from None
    return rows, range(1, len(rows) + 1) if len(rows) == len(text) else starts()[:-1]


def read_sheets(path: Path) -> dict[str, list[Row]]:
    """Return the rows of each sheet, by its title."""
    from openpyxl import load_workbook

    sheets: dict[str, list[Row]] = {}
    with reading(path, "an Excel workbook"), opened_zip(path), path.open("rb") as file:
        # openpyxl warns of styles and extensions that it could not write back.
        warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
        for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()
            sheets[sheet.title] = [["" if cell is None else cell for cell in row] for row in sheet.values]
    return sheets
