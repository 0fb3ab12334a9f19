"""Reading outlines from files."""

import csv
from collections.abc import Iterable

from ..atomic import PathLike
from ..outlines import Outlines
from .files import find_files, reading
from .write_csv import unguarded


def read_outlines(source: PathLike | Iterable[PathLike]) -> Outlines:
    """Read long CSV files: the name in the first column, and columns x, y and perhaps label."""
    paths = find_files(source, (".csv",))
    points: dict[str, list[tuple[float, float]]] = {}
    labels: dict[str, str] = {}
    for path in paths:
        with reading(path, "a long table"), path.open(newline="", encoding="utf-8-sig") as file:
            for row in csv.DictReader(file):
                name = unguarded(next(iter(row.values())))
                points.setdefault(name, []).append((float(row["x"]), float(row["y"])))
                if "label" in row:
                    labels[name] = unguarded(row["label"])
    return Outlines.from_arrays(points.values(), points, labels.values() or None, sources=tuple(paths))
