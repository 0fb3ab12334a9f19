"""CSV, TSV and columns of plain text."""

import csv
import io
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ...errors import InputError
from ..found import Found
from ..options import Options
from ..text import decoded
from ..tps import tps_outlines
from . import table_outlines
from .header import HEAD_ROWS, Header, find_header, table_from_rows, without_clutter
from .numerals import is_number
from .table import Table
from .titles import role

# Past this size pandas repays the time it takes to import.
_LARGE_BYTES = 2_000_000
_TPS_START = re.compile(r"\s*lm3?\s*=", re.IGNORECASE)


def read(path: Path, options: Options) -> list[Found]:
    """Read a table of text, with any usual separator."""
    contents = decoded(path, options.encoding)
    if len(contents.raw) > _LARGE_BYTES:
        with path.open(encoding=contents.encoding, newline="") as file:
            head = list(islice(file, HEAD_ROWS))
        head[0] = head[0].removeprefix("\ufeff")
    else:
        head = list(islice(io.StringIO(str(contents), newline=""), HEAD_ROWS))
    if head and _TPS_START.match(head[0]):
        return tps_outlines(str(contents))
    separator = _separator(head)
    rows, lines = _split(head, separator)
    header = find_header(rows, options.decimal, separator == ",")
    table = None
    if len(contents.raw) > _LARGE_BYTES:
        layout = {"sep": separator.replace(" ", r"\s+"), "encoding": contents.encoding}
        table = _with_pandas(path, layout, header, rows[header.start :], lines[header.start], options)
    if table is None:
        if len(head) == HEAD_ROWS:
            rows, lines = _split(io.StringIO(str(contents), newline=""), separator)
        table = table_from_rows(rows, lines, header, "line")
    return table_outlines(table, options)


def _separator(head: list[str]) -> str:
    """Return the separator under which the lines hold numbers. Commas and spaces also stand inside cells."""
    counts, shares = {}, {}
    # A sample from the end is past any titles.
    sample = [line[:400] for line in head if line.strip()][-25:]
    for separator in "\t;|, ":
        if any(separator in line for line in sample):
            rows = _split([line.replace('"', "") for line in sample], separator)[0]
            numbers = [sum(map(is_number, row)) for row in rows]
            counts[separator] = sum(count >= 2 for count in numbers)
            shares[separator] = sum(numbers) / max(1, sum(map(len, rows))) if separator in ", " else 1
    likely = [separator for separator, count in counts.items() if count >= 0.6 * max(counts.values())]
    return max(likely, key=shares.__getitem__, default=",")


def _split(text: Iterable[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """Return the rows, and the line on which each starts."""
    if separator == " ":
        text = (line.replace("\t", " ").strip() for line in text)
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    rows, lines = [], [1]
    try:
        for row in reader:
            rows.append(row)
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        raise InputError(f"line {lines[-1]} is not a row of a table: {error}") from None
    return rows, lines[:-1]


def _with_pandas(
    path: Path,
    layout: dict[str, str],
    header: Header,
    top: list[list[str]],
    first_line: int,
    options: Options,
) -> Table | None:
    """Return a large table, or None if its rows differ in length."""
    import pandas as pd

    width = len(header.titles)
    if header.ragged and max(map(len, top)) > width:
        return None
    chosen = {str(choice).lower() for choice in (options.label, *options.name_column)}

    def holds_measures(column: int) -> bool:
        title, cells = header.titles[column], [row[column] for row in top if len(row) > column]
        if role(title) not in (None, "order") or chosen & {title.lower(), str(column + 1)}:
            return False
        plain = [is_number(cell) and not re.match(r"\s*0\d", cell) for cell in cells]
        return 2 * sum(plain) > len(plain) and (
            column > 0 or (width < 6 and len(set(cells)) > len(cells) / 3)
        )

    measures = set(filter(holds_measures, range(width)))
    with warnings.catch_warnings(), suppress(pd.errors.ParserError, pd.errors.ParserWarning):
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        warnings.simplefilter("error", pd.errors.ParserWarning)
        frame = pd.read_csv(
            path,
            names=range(width),
            skiprows=first_line - 1,
            index_col=False,
            dtype={column: object for column in range(width) if column not in measures},
            decimal="," if header.decimal == "," and layout["sep"] != "," else ".",
            keep_default_na=False,
            na_values={column: [""] for column in measures},
            skip_blank_lines=False,
            skipinitialspace=True,
            compression=None,
            **layout,
        )
        columns = [frame[column].to_numpy() for column in range(width)]
        lines = range(first_line, first_line + len(frame))
        return without_clutter(Table(header.titles, columns, lines, "line", header.decimal), header.probe)
    return None
