"""Excel workbooks and DataFrames."""

from pathlib import Path
from typing import Any

import numpy as np

from ..._support.collector import collector_paused
from ...errors import InputError, Question, listed
from ..options import Options, option
from ..records import Record
from . import table_outlines
from .header import find_header, table_from_rows
from .numerals import is_number
from .rows import HEAD_ROWS, read_sheets
from .table import Table
from .titles import deeplabcut_titles


@collector_paused()
def read(path: Path, options: Options) -> list[Record]:
    """Read the one sheet of a workbook that holds numbers, or the sheet that `variable` names."""
    sheets = {
        title: rows
        for title, rows in read_sheets(path).items()
        if any(sum(map(is_number, row)) >= 2 for row in rows[:HEAD_ROWS])
    }
    if not sheets:
        raise InputError("no sheet has rows of x, y numbers")
    title = options.variable or (next(iter(sheets)) if len(sheets) == 1 else None)
    if title not in sheets:
        raise Question(
            f"pick one of the sheets {listed(list(sheets), 10)} with {option('variable')}", "variable"
        )
    rows = sheets[title]
    table = table_from_rows(rows, range(1, len(rows) + 1), find_header(rows, options.decimal), "row")
    return table_outlines(table, options)


def frame_outlines(frame: Any, options: Options) -> list[Record]:
    """Return the outlines of a pandas DataFrame. An index that has a name, or holds text, is a column too."""
    if frame.empty:
        raise InputError("the DataFrame is empty")
    levels = {
        name: list(map(str, frame.columns.get_level_values(name))) for name in frame.columns.names if name
    }
    if {"bodyparts", "coords"} <= levels.keys():
        index = [frame.index.get_level_values(level).to_numpy(object) for level in range(frame.index.nlevels)]
        titles = [""] * len(index) + deeplabcut_titles(levels)
        return table_outlines(Table(titles, index + _columns(frame), range(len(frame)), "row"), options)
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True, names=[name or "name" for name in frame.index.names])
    titles = [
        " ".join(map(str, title)) if isinstance(title, tuple) else str(title) for title in frame.columns
    ]
    return table_outlines(Table(titles, _columns(frame), range(len(frame)), "row", options.decimal), options)


def _columns(frame: Any) -> list[Any]:
    return [
        column.to_numpy()
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"
        else column.astype(object).to_numpy(na_value="")
        for _, column in frame.items()
    ]
