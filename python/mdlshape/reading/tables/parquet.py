"""Parquet files, and folders that are one table in parts, through the library of the `parquet` extra."""

import re
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from ..._support import limits
from ...errors import InputError, listed, notify
from ..files import extra_library, is_hidden, natural_order, reading
from ..options import Options
from ..records import Record
from .sheets import frame_outlines
from .titles import role, words

# As Spark, Dask, Arrow, DuckDB and Polars name the parts of a table.
_PART = re.compile(r"(?i)part[-._]?\d.*|data_\d+|[0-9a-f]{32}-\d+|\d{8}")


def arrow() -> Any:
    """Return pyarrow, with its `parquet`, or say how to install it."""
    extra_library("pyarrow.parquet", "parquet")
    return extra_library("pyarrow", "parquet")


def read(path: Path, options: Options) -> list[Record]:
    """Read a long or a wide table from a file, or from all the parts in a folder."""
    files, pyarrow = _parts_in(path) if path.is_dir() else [path], arrow()
    with reading(path, "a Parquet file"):
        sizes = [
            8 * facts.num_rows * facts.num_columns for facts in map(pyarrow.parquet.read_metadata, files)
        ]
        limits.at_most(limits.UNPACKED_BYTES, sum(sizes), "bytes when unpacked", "it")
        frame = pyarrow.concat_tables(map(_table, files), promote_options="permissive").to_pandas()
    return frame_outlines(frame, options)


def with_parts_joined(files: list[Path], options: Options) -> list[Path]:
    """Return the files, with a folder in the place of all its parts if they cut a specimen in two."""
    by_folder: dict[Path, list[Path]] = {}
    for file in files:
        if file.suffix.lower() == ".parquet":
            by_folder.setdefault(file.parent, []).append(file)
    joined = {
        file: folder
        for folder, own in by_folder.items()
        if len(own) > 1
        and set(own) == set(_parts_in(folder))
        and _share_specimens(_parts_in(folder), options)
        for file in own
    }
    return list(dict.fromkeys(joined.get(file, file) for file in files))


def name_titles(titles: list[str], options: Options) -> list[str]:
    """Return the titles of the columns that may name specimens."""
    chosen = {words(title) for title in options.name_column}
    return [title for title in titles if (words(title) in chosen if chosen else role(title) == "name")]


def _parts_in(folder: Path) -> list[Path]:
    files = (
        file for file in folder.iterdir() if file.suffix.lower() == ".parquet" and not is_hidden(file.name)
    )
    return sorted(files, key=natural_order)


def _share_specimens(files: list[Path], options: Options) -> bool:
    """Whether a specimen runs on from one file into the next or, in a writer's parts, is in any two."""
    parquet = arrow().parquet
    # What is wrong with a file is for `read` to say.
    with suppress(OSError, ValueError, NotImplementedError):
        titles = {tuple(parquet.read_schema(file).names) for file in files}
        if len(titles) > 1 or not (columns := name_titles(list(*titles), options)):
            return False
        names = []
        for file in files:
            if (table := parquet.ParquetFile(file).read(columns)).num_rows:
                ends = table.take([0, table.num_rows - 1]).to_pylist()
                names.append((*ends, table.group_by(columns).aggregate([]).to_pylist()))
        if all(_PART.fullmatch(file.stem) for file in files):
            every = [tuple(name.values()) for *_, own in names for name in own]
            return len(set(every)) < len(every)
        # Files of one specimen each may well all call it 1.
        return any(len(own) > 1 for *_, own in names) and any(a[1] == b[0] for a, b in pairwise(names))
    return False


def _table(path: Path) -> Any:
    """Return the plain columns. Lists of x and y become rows, and other lists and structures are left out."""
    pyarrow = arrow()
    with path.open("rb") as file:
        fields = list(pyarrow.parquet.read_schema(file))
        nested = [field.name for field in fields if pyarrow.types.is_nested(field.type)]
        listed_axes = [title for title in nested if words(title) in (("x",), ("y",))]
        plain = [field.name for field in fields if field.name not in nested]
        # As categories, a name is held once and not on each of its rows.
        table = pyarrow.parquet.ParquetFile(file, read_dictionary=plain).read([*plain, *listed_axes])
    if others := [title for title in nested if title not in listed_axes]:
        notify(f"columns of lists or structures were left out: {listed(others)}")
    return _unnested(table, listed_axes) if listed_axes else table


def _unnested(table: Any, axes: list[str]) -> Any:
    compute = extra_library("pyarrow.compute", "parquet")
    owners = [compute.list_parent_indices(table[title].combine_chunks()) for title in axes]
    if not owners[0].equals(owners[-1]):
        raise InputError("its lists of x and y differ in length")
    long = table.drop_columns(axes).take(owners[0])
    if not any(role(title) == "name" for title in long.column_names):
        long = long.append_column("name", compute.add(owners[0], 1))
    for title in axes:
        long = long.append_column(title, compute.list_flatten(table[title]))
    return long
