"""Parquet files, through the library of the `parquet` extra."""

from pathlib import Path
from typing import Any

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
