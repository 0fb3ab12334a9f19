"""The CSV files of napari's shapes."""

import numpy as np

from ..pieces import drawn, drawn_area
from ..polygons import ellipse
from ..records import Drawn, Fault, Frame, Record, Trace, left_out
from .table import Table

NAPARI_TITLES = ["index", "shape-type", "vertex-index", "axis-0", "axis-1"]


def napari_outlines(table: Table) -> list[Record]:
    """Return each shape by its type. The last two axes are y and x, and any others say on which slice."""
    axes = [column for column, title in enumerate(table.titles) if title.startswith("axis-")]
    starts = table.changes(0)
    shapes = np.split(table.matrix(axes), starts[1:])
    frame, records = Frame(y_down=True), []
    for rows, kind, start in zip(shapes, table.texts(1, starts), starts, strict=True):
        points = rows[:, :-3:-1].copy()
        if len(bad := np.argwhere(~np.isfinite(rows))):
            row, column = start + bad[0, 0], axes[bad[0, 1]]
            record: Record = Fault(f"at {table.place(row)} {table.bad_cell(row, column)}")
        elif not np.array_equal(rows[1:, :-2], rows[:-1, :-2]):
            record = Fault("it runs through several slices, and outlines are 2D")
        elif kind == "ellipse" and len(points) == 4:
            # The points are the corners of its box, which may be turned.
            record = drawn_area(
                [points.mean(0) + ellipse(np.zeros(2), np.ones(2)) @ (points[[1, 3]] - points[0]) / 2], frame
            )
        elif kind in ("rectangle", "line"):
            record = left_out()
        else:
            record = (
                drawn_area([points], frame) if kind == "polygon" else drawn(Trace(points, "fixed"), frame)
            )
        record.tag.name, record.tag.place = table.texts(0, start[None])[0], table.place(start)
        if isinstance(record, Drawn):
            record.scene = "_".join(f"{place:g}" for place in rows[0, :-2])
        records.append(record)
    return records
