"""Writing CSV quickly, with numbers that read back exactly and text that stays text."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from .._support.atomic import PathLike, output_file
from .._support.cell_text import guarded

Columns = Mapping[str, Sequence[str] | NDArray[Any]]
"""A table: each column is a list of text or an array, with None or NaN where a cell is empty."""

_ROWS_AT_ONCE = 20_000


def write_csv(path: PathLike, columns: Columns, inputs: Iterable[PathLike] = ()) -> None:
    """Write a table atomically. Each column is a list of text, or a one-dimensional array."""
    with output_file(path, "write_csv", inputs) as scratch, scratch.open("wb") as file:
        file.write(_header(columns))
        for start in range(0, len(next(iter(columns.values()))), _ROWS_AT_ONCE):
            cells: list[list[bytes]] = []
            pieces = (column[start : start + _ROWS_AT_ONCE] for column in columns.values())
            for floats, group in groupby(pieces, lambda piece: getattr(piece, "dtype", None) == np.float64):
                block = list(group)
                cells += [number_rows(np.column_stack(block))] if floats else map(_cells, block)
            file.write(b"\n".join(map(b",".join, zip(*cells, strict=True))) + b"\n")


def write_long_csv(
    path: Path, points: NDArray[Any], by_outline: Columns, by_point: Columns, estimated: NDArray[Any] | None
) -> None:
    """Write (outlines, n, 2) points, a row each, in the order of `PointTable.columns`."""
    first, *rest = by_outline
    count = points.shape[1]
    starts = [b",%s," % b",".join(cells) for cells in zip(*map(_cells, by_point.values()), strict=True)]
    step = max(1, _ROWS_AT_ONCE // count)
    with path.open("wb") as file:
        file.write(_header([first, *by_point, "x", "y", *["estimated"] * (estimated is not None), *rest]))
        for start in range(0, len(points), step):
            rows = number_rows(points[start : start + step].reshape(-1, 2))
            if estimated is not None:
                flags = estimated[start : start + step].ravel().tolist()
                rows = [
                    row + (b",true" if flag else b",false") for row, flag in zip(rows, flags, strict=True)
                ]
            names, *others = (_cells(column[start : start + step]) for column in by_outline.values())
            for i, (name, *cells) in enumerate(zip(names, *others, strict=True)):
                end = b",".join([b"", *cells]) + b"\n"
                lines = map(bytes.__add__, starts, rows[i * count : (i + 1) * count])
                file.write(name + (end + name).join(lines) + end)


def number_rows(numbers: NDArray[Any]) -> list[bytes]:
    """Return each row of a 2D array as exact decimals, with commas between and NaN left empty."""
    # JSON spells numbers as CSV does, and orjson writes them twenty times as fast as repr.
    text = orjson.dumps(np.ascontiguousarray(numbers), option=orjson.OPT_SERIALIZE_NUMPY)
    return text[2:-2].replace(b"null", b"").split(b"],[")


def _cells(column: Sequence[str] | NDArray[Any]) -> list[bytes]:
    if isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
        return number_rows(column[:, None])
    return [b"" if text is None else _quoted(str(text)) for text in column]


def _quoted(text: str) -> bytes:
    return b'"%s"' % guarded(text).replace('"', '""').encode(errors="replace")


def _header(titles: Iterable[str]) -> bytes:
    return b",".join(title.encode() if title.isidentifier() else _quoted(title) for title in titles) + b"\n"
