"""The folder of partitioned results: each table of a set, in numbered parts."""

import re
from pathlib import Path

from ..errors import InputError

PARTS = "parts"
OUTLINE_TABLES = ["marks.csv", "aligned.csv", "scores.csv", "landmarks.csv"]

_PART = re.compile(r"(marks|marks_RoiSet|aligned|scores|landmarks|sliders)-[0-9]{5,}\.\w+|\.DS_Store")


def part_name(table: Path, number: int, count: int) -> str:
    """Return the file name of one of a table's `count` parts. The names sort in the order of the parts."""
    return f"{table.stem}-{number:0{max(5, len(str(count)))}}{table.suffix}"


def earlier_parts(folder: Path, needed: bool) -> list[str]:
    """Return [PARTS] if the folder has such results. If the place is `needed`, refuse anything else in it."""
    parts = folder / PARTS
    if not parts.exists():
        return []
    ours = [_PART.fullmatch(path.name) for path in parts.iterdir()] if parts.is_dir() else [None]
    if needed and not all(ours):
        raise InputError(f"{parts} holds files that mdlshape did not write; choose another folder")
    return [PARTS] if ours and all(ours) else []
