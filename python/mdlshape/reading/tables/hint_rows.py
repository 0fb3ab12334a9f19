"""Tables of clicks or boxes on images, which tell a finder where to look."""

from pathlib import Path

import numpy as np

from ...errors import InputError
from ..files import reading
from .loading import load_table
from .titles import words, xy_by_title

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")

# The titles of two corners, or of one corner and a size.
_CORNERS = ("left top right bottom", "xmin ymin xmax ymax", "x1 y1 x2 y2")
_SIZES = ("x y width height", "bx by width height", "left top width height", "x y w h")


def hint_rows(path: Path, boxes: bool) -> dict[str, list[list[float]]]:
    """Return, by the name of each image, its x, y points or the left, top, right and bottom of its boxes."""
    with reading(path, "a table"):
        table = load_table(path)
        titles = ["".join(words(title)) for title in table.titles]
        layout = next((each for each in (*_CORNERS, *_SIZES) if {*each.split()} <= {*titles}), "")
        columns = [*map(titles.index, layout.split())] if boxes else xy_by_title(table.titles)
        named = [
            titles.index(title) for title in ("image", "file", "filename", "name", "label") if title in titles
        ]
        if not (columns and named):
            wanted = "left, top, right and bottom" if boxes else "x and y"
            raise InputError(f"it needs the columns image, {wanted}, but has {table.choices()}")
        values = table.matrix(columns)
        if not np.isfinite(values).all():
            row, column = np.argwhere(~np.isfinite(values))[0]
            raise InputError(f"{table.place(row)}: {table.bad_cell(row, columns[column])}")
    if boxes and layout in _SIZES:
        values[:, 2:] += values[:, :2]
    rows: dict[str, list[list[float]]] = {}
    for name, own in zip(table.texts(named[0]), values.tolist(), strict=True):
        rows.setdefault(name, []).append(own)
    return rows
