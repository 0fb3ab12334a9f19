"""Loading a table with a header, such as one of specimens or corrections. It need hold no numbers."""

import io
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..._support.atomic import PathLike
from ...errors import InputError
from ..files import reading
from ..text import read_text
from .header import is_comment, trimmed
from .numerals import is_number
from .rows import HEAD_ROWS, Row, read_sheets, separator_of, split_rows
from .table import Table, as_text
from .titles import role


def load_table(path: PathLike, encoding: str | None = None, decimal: str | None = None) -> Table:
    """Return the table of a text file or a workbook. It may have no rows.

    Titles and comments above it, empty rows and repeats of its header are passed over. Errors name the file.
    """
    with reading(path, "a table"):
        if Path(path).suffix.lower() in (".xlsx", ".xlsm"):
            rows = next((rows for rows in read_sheets(Path(path)).values() if _usual_width(rows)[1]), [])
            return _below_header(rows, range(1, len(rows) + 1), "row", decimal)
        text = io.StringIO(read_text(Path(path), encoding)).readlines()
        return _below_header(*split_rows(text, separator_of(text[:HEAD_ROWS])), "line", decimal)


def _below_header(rows: list[Row], lines: Sequence[int], unit: str, decimal: str | None) -> Table:
    width = _usual_width(rows)[0]
    filled = [(line, list(trimmed(row))) for line, row in zip(lines, rows, strict=True)]
    # R writes no title above its row names.
    start = next((i for i, (_, row) in enumerate(filled) if _is_header(row, width - 1)), len(filled))
    header = filled[start][1] if start < len(filled) else []
    body = [(line, row) for line, row in filled[start + 1 :] if row and row != header and not _is_remark(row)]
    # Units stand below the header, with no name beside them.
    if (
        len(body) > 1
        and not as_text(body[0][1][0])
        and not any(map(is_number, body[0][1]))
        and _key_is_first(header)
    ):
        del body[0]
    if not header:
        raise InputError("it needs a header with the titles of two columns or more")
    has_row_names = bool(body) and all(len(row) == len(header) + 1 for _, row in body)
    titles = [*map(as_text, ["", *header] if has_row_names else header)]
    for line, row in body:
        if len(row) > len(titles):
            raise InputError(f"{unit} {line} has more cells than the table's {len(titles)} columns")
    columns = list(zip(*(row + [""] * (len(titles) - len(row)) for _, row in body), strict=True))
    table = Table.of(titles, columns or [()] * len(titles))
    table.lines, table.unit, table.decimal = [line for line, _ in body], unit, decimal
    return table


def _usual_width(rows: list[Row]) -> tuple[int, int]:
    """Return the commonest number of cells past one, and how many of the first rows have it."""
    widths = Counter(len(trimmed(row)) for row in rows[:HEAD_ROWS])
    return next(((width, count) for width, count in widths.most_common() if width > 1), (2, 0))


def _key_is_first(header: Row) -> bool:
    roles = [role(as_text(title)) for title in header]
    return roles[0] == "name" or "name" not in roles


def _is_header(row: Row, least: int) -> bool:
    return len(row) >= max(least, 2) and not is_comment(row)


def _is_remark(row: Row) -> bool:
    return len(row) == 1 and is_comment(row)
