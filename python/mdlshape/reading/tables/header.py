"""Finding a table among the titles, comments, units and totals around it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from ...errors import InputError, notify
from .numerals import decimal_mark, is_number
from .rows import HEAD_ROWS, Row
from .table import MISSING, Table, as_text, unmerged
from .titles import deeplabcut_titles, names_coordinates, words

_SAMPLE = 40  # rows of data, and cells of each
_LEVEL_ROWS = 12  # DeepLabCut has four, and people put a few lines above them.
_UNIT = re.compile(
    r"[(\[]?(|-+|[mcµμunk]?m|px|pix|pixels?|in|inch|deg|°|units?|a\.?u\.?)[)\]]?", re.IGNORECASE
)
_TOTALS = ("total", "totals", "grand total", "sum")


@dataclass(frozen=True)
class Header:
    """What the top of a table shows.

    Attributes:
        titles: One for each column, empty where there is none.
        start: The index of the first row below the header.
        probe: A column that holds a number in every row of data.
        ragged: Whether rows may be longer than `titles`.
    """

    titles: list[str]
    start: int
    probe: int
    decimal: str | None
    ragged: bool


def find_header(rows: Sequence[Row], decimal: str | None, comma_separated: bool = False) -> Header:
    """Read the top of a table. A row that may be data, however bad, is never taken for a title."""
    if levels := _deeplabcut_header(rows, decimal, comma_separated):
        return levels
    head: list[Row] = []
    data: list[int] = []
    for i, row in enumerate(rows[:HEAD_ROWS]):
        head.append(trimmed(row))
        # Right below a header, a row that fits it is data even if its name starts like a comment.
        headed = (
            i > 0 and is_comment(row) and len(head[i]) == len(head[i - 1]) and not is_comment(head[i - 1])
        )
        if _has_two_numbers(row) and (headed or not is_comment(row)):
            data.append(i)
        if len(data) == _SAMPLE:
            break
    if not data:
        raise InputError("it has no rows of x, y numbers")
    width = Counter(len(head[i]) for i in data).most_common(1)[0][0]
    first = next(i for i in data if len(head[i]) >= min(width, 6) - 1)
    start, titles = _titles(head, first, width)
    if len(titles) == width - 1 and names_coordinates(titles) and _has_row_names([head[i] for i in data]):
        titles = ["", *titles]
    body = [head[i] for i in data if i >= start]
    if not body:
        raise InputError("it has a header, but no rows of x, y numbers")
    probe = [column for column, cell in enumerate(body[0]) if is_number(cell)][1]
    # Names such as 101 or 1.1 tell nothing of the decimal mark, and mostly stand first.
    cells = (cell for row in body for cell in row[width > 2 : _SAMPLE])
    ragged = not titles and width > 5
    titles = titles or [""] * width
    return Header(titles, start, probe, decimal or decimal_mark(cells, comma_separated), ragged)


def table_from_rows(rows: Sequence[Row], lines: Sequence[int], header: Header, unit: str) -> Table:
    """Return the table below a header."""
    rows, lines = rows[header.start :], lines[header.start :]
    width = max(map(len, rows)) if header.ragged else len(header.titles)
    overlong: list[int] = []
    if {*map(len, rows)} != {width}:
        overlong = [n for n, row in zip(lines, rows, strict=True) if len(row) > width < len(trimmed(row))]
        rows = [row if len(row) == width else [*row, *[""] * width][:width] for row in rows]
    columns = list(np.fromiter(chain.from_iterable(rows), object, len(rows) * width).reshape(-1, width).T)
    titles = header.titles + [""] * (width - len(header.titles))
    return without_clutter(Table(titles, columns, lines, unit, header.decimal, overlong), header.probe)


def without_clutter(table: Table, probe: int) -> Table:
    """Drop empty rows, comments, units, repeats of the header and a last row of totals."""
    keep, gaps = np.ones(len(table), bool), []
    for row in np.flatnonzero(np.isnan(table.numbers(min(probe, len(table.columns) - 1)))):
        cells = [as_text(column[row]) for column in table.columns]
        if not any(cells) or cells == table.titles:
            gaps.append(row)
        elif not (is_comment(cells) or (row == 0 and all(map(_UNIT.fullmatch, cells)))):
            continue
        keep[row] = False
    if not keep.any():
        raise InputError("it has no rows of x, y numbers")
    last = len(keep) - 1 - keep[::-1].argmax()
    firsts = [as_text(cell).lower().rstrip(":") for cell in table.columns[0][max(last - 1, 0) : last + 1]]
    if firsts[-1] in _TOTALS and firsts[0] != firsts[-1] and keep.sum() > 1:
        notify(f"a last row of totals was left out ({table.place(last)})")
        keep[last] = False
    if keep.all():
        return table
    return replace(
        table,
        columns=[column[keep] for column in table.columns],
        lines=np.asarray(table.lines)[keep],
        breaks=np.cumsum(keep)[gaps].tolist(),
    )


def _titles(head: list[Row], first: int, width: int) -> tuple[int, list[str]]:
    """Return the index of the row below the header, and the header's titles if there is one."""
    above = [(i, _uncommented(head[i])) for i in range(first - 1, -1, -1) if head[i]]
    for i, titles in above:
        if names_coordinates(titles) and not (is_comment(head[i]) and len(titles) != width):
            return i + 1, _with_names_above(titles, head[i - 1] if i else [])
    if _numbers_columns(head[first], head[first + 1 :]):
        return first + 1, []
    for i, titles in above:
        if is_comment(head[i]) or len(titles) < max(width - 1, 2) or all(map(_UNIT.fullmatch, titles)):
            continue
        if not any(map(is_number, titles)) and any(map(_is_word, titles)):
            return first, [""] * (width - len(titles)) + titles
        first = i
    # Half of a first point is still a point, where a count of the points would be a whole number.
    if width == 2 and above and len(row := head[above[0][0]]) == 1 and is_number(row[0]):
        first = first if str(row[0]).strip().isdecimal() else above[0][0]
    return first, []


def _with_names_above(titles: list[str], above: Row) -> list[str]:
    """Return titles such as "apex x", if each x and y has its name in the row above, as in a merged cell."""
    xs = [column for column, title in enumerate(titles) if words(title) == ("x",)]
    names = [*map(as_text, above), *[""] * len(titles)]
    if len(xs) < 2 or len({names[x] for x in xs} - {""}) < len(xs):
        return titles
    return [
        f"{name} {title}" if column >= xs[0] and title else title or names[column]
        for column, (title, name) in enumerate(zip(titles, unmerged(names), strict=False))
    ]


def _deeplabcut_header(rows: Sequence[Row], decimal: str | None, comma_separated: bool) -> Header | None:
    """Return a header that has a row for each level of the columns, with the level's name in front."""
    # The name stands above the first column of the index, or in a workbook above the last of its three.
    top = {
        cell.strip().lower(): (i, column + 1)
        for i, row in enumerate(rows[:_LEVEL_ROWS])
        for column, cell in enumerate(row)
        if isinstance(cell, str) and len(cell) < 16
    }
    if not {"bodyparts", "coords"} <= top.keys():
        return None
    last, index_width = top["coords"]
    if index_width > 3:
        raise InputError(
            "the words 'bodyparts' and 'coords' must stand above its images, in the first columns"
        )
    start, width = last + 1, len(trimmed(rows[last]))
    levels = {}
    for level in top.keys() & {"individuals", "bodyparts", "coords"}:
        cells = [*[""] * index_width, *map(as_text, rows[top[level][0]][index_width:]), *[""] * width][:width]
        levels[level] = cells if level == "coords" else unmerged(cells)
    if not any(map(trimmed, rows[start : start + _SAMPLE])):
        raise InputError("it has a header, but no rows of x, y numbers")
    titles = deeplabcut_titles(levels)
    first = next((column for column, title in enumerate(titles) if title), 0)
    cells = [cell for row in rows[start : start + _SAMPLE] for cell in row[first : first + _SAMPLE]]
    return Header(titles, start, first, decimal or decimal_mark(cells, comma_separated), ragged=False)


def _has_two_numbers(row: Row) -> bool:
    return len([*islice(filter(is_number, row[:_SAMPLE]), 2)]) == 2


def _numbers_columns(row: Row, below: list[Row]) -> bool:
    """Whether a row is the 0, 1, ... with which pandas heads columns that have no titles."""
    cells = [as_text(cell) for cell in row]
    numbered = cells[cells[0] == "" :]
    if numbered != [str(i) for i in range(len(numbered))]:
        return False
    return cells[0] == "" or all("." in str(cell) for row in below for cell in row)


def _has_row_names(rows: list[Row]) -> bool:
    """Whether the first cells name the rows, as R writes them, with no title above."""
    firsts = [as_text(row[0]) for row in rows]
    return len(set(firsts)) == len(firsts) and all(text.isdecimal() or not is_number(text) for text in firsts)


def _is_word(text: str) -> bool:
    return text.lower() not in MISSING and any(map(str.isalpha, text))


def trimmed(row: Row) -> Row:
    """Return a row without the empty cells at its end."""
    end = len(row)
    while end and not as_text(row[end - 1]):
        end -= 1
    return row[:end]


def is_comment(row: Row) -> bool:
    """Whether a row starts with a comment sign, and not with a name such as #12 or an error such as #N/A."""
    return bool(row) and bool(re.match(r"(#+|%|//)(\s|$|[A-Za-z][a-z]|[xX]$)|```", as_text(row[0])))


def _uncommented(row: Row) -> list[str]:
    titles = [as_text(cell) for cell in row]
    if is_comment(row):
        first = titles[0].lstrip("#%/ ")
        return [first, *titles[1:]] if first or len(titles) == 1 else titles[1:]
    return titles
