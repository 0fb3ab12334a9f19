"""Groups that are kept apart from the outlines, in a table of specimens."""

import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import InputError, listed
from .files import check_unpacked_size, reading
from .images import SUFFIXES
from .options import Choice, option
from .records import Record
from .tables.table import Table
from .text import read_text


def read_groups(source: Any, label: Choice | None, encoding: str | None) -> dict[str, str]:
    """Return the group of each name, from a mapping or from a file with a header and a row for each name."""
    if isinstance(source, Mapping):
        return {str(name): str(group) for name, group in source.items()}
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"groups must be a file or a mapping from names, not {type(source).__name__}")
    with reading(source, "a table"):
        table = _table(Path(source), encoding)
        names = [*table.with_role("name"), 0][0]
        others = [column for column in table.everything if column != names]
        columns = (table.with_role("label") or others) if label is None else [table.find(label, "label")]
        if not others:
            raise InputError("it needs a column of names and a column of groups")
        if len(columns) > 1:
            raise InputError(f"pick the groups' column among {table.choices()} with {option('label')}")
        groups: dict[str, str] = {}
        for name, group in zip(table.texts(names), table.texts(columns[0]), strict=True):
            stem, ending = os.path.splitext(name)  # noqa: PTH122 (a name need not be a path)
            if group and groups.setdefault(stem if ending.lower() in SUFFIXES else name, group) != group:
                raise InputError(f"{name!r} is in more than one group")
        return groups


def give_groups(records: list[Record], groups: dict[str, str]) -> None:
    """Label each outline with the group of its name or else of its file. One that has none is bad."""
    for outline in records:
        keys = [outline.name or ""]
        if outline.file:
            keys += [outline.file.stem, outline.file.name]
            keys += [f"{outline.file.parent.name}/{key}" for key in keys]
        outline.label = next((groups[key] for key in keys if key in groups), None)
        if outline.label is None and not outline.problem:
            outline.problem = f"it is given no group; the names that have one are {listed(list(groups), 3)}"


def _table(path: Path, encoding: str | None) -> Table:
    import pandas

    if path.suffix.lower() in (".xlsx", ".xlsm"):
        check_unpacked_size(path)
        frame = pandas.read_excel(path, dtype=str, keep_default_na=False)
    else:
        text = io.StringIO(read_text(path, encoding))
        frame = pandas.read_csv(text, sep=None, engine="python", dtype=str, keep_default_na=False)
    columns = [cells.to_numpy(object) for _, cells in frame.items()]
    return Table(list(map(str, frame.columns)), columns, range(2, len(frame) + 2), "row")
