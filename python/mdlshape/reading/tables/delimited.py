"""CSV, TSV and columns of plain text."""

import io
import re
import warnings
from contextlib import suppress
from importlib import import_module
from itertools import islice
from pathlib import Path

import numpy as np

from ..._support.collector import collector_paused
from ..notes import Note
from ..options import Options
from ..plain import format_of
from ..records import Record, left_out, outline
from ..text import encoding_of, read_text
from . import table_outlines
from .header import Header, find_header, table_from_rows, without_clutter
from .numerals import is_number
from .rows import HEAD_ROWS, Row, separator_of, split_rows
from .table import Table
from .titles import role, words

# Past this size pandas repays the time it takes to import.
_LARGE_BYTES = 2_000_000
# And it takes as long to set up a column as it does to read this much without it.
_BYTES_FOR_A_COLUMN = 2000
# Fewer in the first _LARGE_BYTES are too few to show where the header ends.
_FEWEST_LINES = 20
_CODE = re.compile(r"0\d")
# Folders hold thousands of files that are only x and y, all with decimal points or all whole. These leave
# nothing to work out, unless they begin with the 0,1 that pandas writes for a header.
_POINT_ROWS = r"(?: *+-?\d++\.\d++(?:e[-+]\d+)?[,; \t] *+-?\d++\.\d++(?:e[-+]\d+)? *+(?:\n|\Z))++"
_WHOLE_ROWS = r"(?: *+-?\d++[,; \t] *+-?\d++ *+(?:\n|\Z))++"
_PLAIN = re.compile(rf'(?ai)(?:"?x"?[,; \t]"?y"?\n|(?!0\W1\n))(?:{_POINT_ROWS}|{_WHOLE_ROWS})\s*')


@collector_paused()
def read(path: Path, options: Options) -> list[Record]:
    """Read a table of text, with any usual separator, or another format of plain text."""
    table = _large_table(path, options) if path.stat().st_size > _LARGE_BYTES else None
    if table is None:
        text = read_text(path, options.encoding)
        if name := format_of(text, path, options):
            return import_module(f"..plain.{name}", __package__).outlines(text, path, options)
        if not text.strip() and "labels" in path.absolute().parts:
            return [left_out(Note("empty files of labels were left out"), name=path.stem)]
        if not options.describe_tables and _PLAIN.fullmatch(text):
            numbers = text.lstrip('xyXY",; \t').replace(",", " ").replace(";", " ").split()
            return [outline(np.array(numbers, float).reshape(-1, 2))]
        all_lines = io.StringIO(text).readlines()
        separator = separator_of(all_lines[:HEAD_ROWS])
        rows, lines = split_rows(all_lines, separator)
        table = table_from_rows(rows, lines, find_header(rows, options.decimal, separator == ","), "line")
    return table_outlines(table, options)


def _large_table(path: Path, options: Options) -> Table | None:
    """Read through pandas. Return None for a table that is short, or does not go on as it began."""
    with path.open("rb") as file:
        top = file.read(_LARGE_BYTES)
    encoding = options.encoding or encoding_of(top)
    head = list(
        islice(io.StringIO(top.decode(encoding, "ignore").removeprefix("\ufeff"), None), HEAD_ROWS + 1)
    )[:-1]
    if len(head) < _FEWEST_LINES or format_of("".join(head), path, options):
        return None
    separator = separator_of(head)
    if path.stat().st_size < _BYTES_FOR_A_COLUMN * head[-1].count(separator):
        return None
    import pandas as pd

    rows, lines = split_rows(head, separator)
    header = find_header(rows, options.decimal, separator == ",")
    columns = range(len(header.titles))
    measures = [c for c in columns if _holds_measures(header, rows[header.start :], c, options)]
    # Filters that are undone afterwards would be undone for other threads too.
    warnings.filterwarnings("ignore", category=pd.errors.DtypeWarning, module=__name__)
    warnings.filterwarnings("error", category=pd.errors.ParserWarning, module=__name__)
    with suppress(pd.errors.ParserError, pd.errors.ParserWarning, UnicodeError):
        frame = pd.read_csv(
            path,
            sep=separator.replace(" ", r"\s+"),
            encoding=encoding,
            compression=None,
            skiprows=lines[header.start] - 1,
            skip_blank_lines=False,
            skipinitialspace=True,
            names=columns,
            index_col=False,
            dtype=dict.fromkeys(set(columns) - set(measures), object),
            decimal="," if header.decimal == "," and separator != "," else ".",
            keep_default_na=False,
            na_values={column: [""] for column in measures},
        )
        numbers = range(lines[header.start], lines[header.start] + len(frame))
        table = Table(header.titles, [frame[c].to_numpy() for c in columns], numbers, "line", header.decimal)
        return without_clutter(table, header.probe)
    return None


def _holds_measures(header: Header, top: list[Row], column: int, options: Options) -> bool:
    """Whether a column may be read as numbers, which would turn the name 007 into 7."""
    title, cells = header.titles[column], [row[column] for row in top if len(row) > column and row[column]]
    chosen = {words(str(choice)) for choice in (*options.label, *options.name_column)}
    if role(title) not in (None, "order") or chosen & {words(title), (str(column + 1),)}:
        return False
    if column == 0 and (len(header.titles) > 5 or 3 * len(set(cells)) < len(cells)):
        return False
    return 2 * sum(is_number(cell) and not _CODE.match(cell) for cell in cells) > len(cells)
