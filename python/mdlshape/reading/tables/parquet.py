"""Parquet files, through the library of the `parquet` extra."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..._support import limits
from ..files import extra_library, reading
from ..options import Options
from ..records import Record
from .sheets import frame_outlines


def arrow() -> Any:
    """Return pyarrow, with its `parquet`, or say how to install it."""
    extra_library("pyarrow.parquet", "parquet")
    return extra_library("pyarrow", "parquet")


def read(path: Path, options: Options) -> list[Record]:
    """Read a long or a wide table."""
    parquet = arrow().parquet
    with reading(path, "a Parquet file"), path.open("rb") as file:
        facts = parquet.read_metadata(file)
        limits.at_most(
            limits.UNPACKED_BYTES, 8 * facts.num_rows * facts.num_columns, "bytes when unpacked", "it"
        )
        # As categories, a name is held once and not on each of its rows.
        frame = parquet.ParquetFile(file, read_dictionary=facts.schema.names).read().to_pandas()
    return frame_outlines(frame, options)


def as_arrow(cells: Any) -> Any:
    """Return a column of numbers, flags or text as an Arrow array, with nulls for None and NaN."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf":
        return arrow().array(cells, from_pandas=True)
    return arrow().array(
        [None if text is None else str(text).encode(errors="replace") for text in cells], "string"
    )


def write_parquet(path: Path, batches: Iterable[dict[str, Any]]) -> None:
    """Write batches of rows, of which each maps titles to Arrow arrays and becomes a row group."""
    tables = map(arrow().table, batches)
    first = next(tables)
    # Measurements do not repeat, so looking them up in a dictionary only takes time.
    repeating = [field.name for field in first.schema if field.type != "double"]
    with (
        path.open("wb") as file,
        arrow().parquet.ParquetWriter(file, first.schema, use_dictionary=repeating) as out,
    ):
        out.write_table(first)
        for table in tables:
            out.write_table(table)
