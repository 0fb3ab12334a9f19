"""Writing Parquet files, through the library of the `parquet` extra."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..reading.tables.parquet import arrow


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
