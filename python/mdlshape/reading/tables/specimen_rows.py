"""A table with a row for each specimen, from a text file or a workbook. It need hold no numbers."""

import io
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ...errors import InputError
from ..text import read_text
from .delimited import split_rows
from .header import HEAD_ROWS, Row, is_comment, trimmed
from .numerals import is_number
from .sheets import read_sheets
from .table import Table, as_text
from .titles import role


def specimen_rows(path: Path, encoding: str | None, decimal: str | None) -> Table:
    """Return the table below any titles and comments, without its empty rows and repeats of its header."""
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        rows = next((rows for rows in read_sheets(path).values() if _usual_width(rows)[1]), [])
        lines: Sequence[int] = range(1, len(rows) + 1)
        unit = "row"
    else:
        text = io.StringIO(read_text(path, encoding)).readlines()
        head = [line for line in text[:HEAD_ROWS] if line.strip()]
        # A comma may be a decimal mark, and a space part of a name, so they come last.
        shares = {
            mark: _usual_width(split_rows(head, mark)[0], False)[1] / max(len(head), 1) for mark in "\t;|, "
        }
        separator = next(mark for mark, share in shares.items() if share >= 0.6 * max(shares.values()))
        (rows, lines), unit = split_rows(text, separator), "line"
    width = _usual_width(rows)[0]
    filled = [(line, [*map(as_text, trimmed(row))]) for line, row in zip(lines, rows, strict=True)]
    # R writes no title above its row names.
    start = next((i for i, (_, row) in enumerate(filled) if _is_header(row, width - 1)), len(filled))
    header = filled[start][1] if start < len(filled) else []
    body = [(line, row) for line, row in filled[start + 1 :] if row and row != header and not _is_remark(row)]
    # Units stand below the header, with no name beside them.
    if body and not body[0][1][0] and not any(map(is_number, body[0][1])) and _key_is_first(header):
        del body[0]
    if not body:
        raise InputError("it needs a header, and a row for each specimen with its name and another column")
    titles = [""] * all(len(row) == len(header) + 1 for _, row in body) + header
    for line, row in body:
        if len(row) > len(titles):
            raise InputError(f"{unit} {line} has more cells than the table's {len(titles)} columns")
    columns = list(zip(*(row + [""] * (len(titles) - len(row)) for _, row in body), strict=True))
    table = Table.of(titles, columns)
    table.lines, table.unit, table.decimal = [line for line, _ in body], unit, decimal
    return table


def _usual_width(rows: list[Row], trim: bool = True) -> tuple[int, int]:
    """Return the commonest number of cells past one, and how many of the first rows have it."""
    widths = Counter(len(trimmed(row) if trim else row) for row in rows[:HEAD_ROWS])
    return next(((width, count) for width, count in widths.most_common() if width > 1), (2, 0))


def _key_is_first(header: list[str]) -> bool:
    return role(header[0]) == "name" or "name" not in map(role, header)


def _is_header(row: list[str], least: int) -> bool:
    return len(row) >= max(least, 2) and not is_comment(row)


def _is_remark(row: list[str]) -> bool:
    return len(row) == 1 and is_comment(row)
