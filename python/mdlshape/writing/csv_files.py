"""Writing CSV quickly, with numbers that read back exactly and text that stays text."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from .._support.atomic import PathLike, output_file
from .._support.cell_text import guarded
from ..specimens.table import is_missing

Columns = Mapping[str, Sequence[str] | NDArray[Any]]
"""A table: each column is a list of text or an array, with None or NaN where a cell is empty."""

_NEXT_ROW = b"],["
_CELLS_AT_ONCE = 50_000  # Their text stays in the processor's cache.


def write_csv(path: PathLike, columns: Columns, inputs: Iterable[PathLike] = ()) -> None:
    """Write a table atomically. Each column is a list of text, or a one-dimensional array."""
    with output_file(path, inputs) as scratch, scratch.open("wb") as file:
        file.write(_header(columns))
        step = max(_CELLS_AT_ONCE // len(columns), 200)
        for start in range(0, len(next(iter(columns.values()))), step):
            cells: list[list[bytes]] = []
            pieces = (column[start : start + step] for column in columns.values())
            for floats, group in groupby(pieces, lambda piece: getattr(piece, "dtype", None) == np.float64):
                block = list(group)
                cells += [number_rows(np.column_stack(block))] if floats else map(_cells, block)
            file.write(b"\n".join(map(b",".join, zip(*cells, strict=True))) + b"\n")


def write_long_csv(
    path: Path, points: NDArray[Any], by_outline: Columns, by_point: Columns, estimated: NDArray[Any] | None
) -> None:
    """Write (outlines, n, 2) points, a row each, in the order of `PointTable.columns`."""
    first, *rest = by_outline
    starts = tuple(b",%s," % b",".join(cells) for cells in zip(*map(_cells, by_point.values()), strict=True))
    with path.open("wb", 2**20) as file:
        place = ["x", "y"] if estimated is None else ["x", "y", "estimated"]
        file.write(_header([first, *by_point, *place, *rest]))
        for row, texts in enumerate(zip(*map(_cells, by_outline.values()), strict=True)):
            # An outline's lines are one template, with gaps for what differs from point to point.
            name, *cells = (text.replace(b"%", b"%%") for text in texts)
            begin, end, gaps = name + b"%b", b",".join([b"", *cells]) + b"\n", starts
            if estimated is not None:
                flags = map((b",false", b",true").__getitem__, estimated[row].tolist())
                end, gaps = b"%b" + end, tuple(chain.from_iterable(zip(starts, flags, strict=True)))
            file.write((begin + _numbers(points[row]).replace(_NEXT_ROW, end + begin) + end) % gaps)


def number_rows(numbers: NDArray[Any]) -> list[bytes]:
    """Return each row of a 2D array as exact decimals, with commas between and NaN left empty."""
    return _numbers(numbers).split(_NEXT_ROW)


def _numbers(numbers: NDArray[Any]) -> bytes:
    # JSON spells numbers as CSV does, and orjson writes them twenty times as fast as repr.
    text = orjson.dumps(np.ascontiguousarray(numbers), option=orjson.OPT_SERIALIZE_NUMPY)[2:-2]
    return text.replace(b"null", b"") if b"n" in text else text


def _cells(column: Sequence[str] | NDArray[Any]) -> list[bytes]:
    if isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
        return number_rows(column[:, None])
    return [_quoted(cell) if isinstance(cell, str) else _other_cell(cell) for cell in column]


def _other_cell(cell: object) -> bytes:
    """A column of flags that has gaps is one of objects."""
    if isinstance(cell, bool | np.bool_):
        return b"true" if cell else b"false"
    return b"" if is_missing(cell) else _quoted(str(cell))


def _quoted(text: str) -> bytes:
    return b'"%s"' % guarded(text).replace('"', '""').encode(errors="replace")


def _header(titles: Iterable[str]) -> bytes:
    return b",".join(title.encode() if title.isidentifier() else _quoted(title) for title in titles) + b"\n"
