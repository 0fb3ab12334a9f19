"""A fitted model or a projection, as tables."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..model.point_distribution import PointDistributionModel
from ..model.results import aligned_y_down, configurations_of, is_sample, scores_of
from ..reading.units import PIXELS
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from ..specimens.table import frame_of
from .csv_files import Columns, write_csv, write_long_csv
from .parquet import as_arrow, write_parquet

if TYPE_CHECKING:
    from pandas import DataFrame

_ROWS_IN_GROUP = 2**19


@dataclass(frozen=True)
class PointTable:
    """A long table, with a row for each of (outlines, n, 2) points.

    Attributes:
        by_outline: Columns of (outlines,), of which the first says who each is.
        by_point: Columns of (n,).
        estimated: (outlines, n), true of the points that were not observed, or None.
    """

    points: Floats
    by_outline: Columns
    by_point: Columns
    estimated: NDArray[np.bool_] | None = None

    def columns(self, array: Callable[[Any], Any], some: slice = slice(None)) -> dict[str, Any]:
        """Return the rows of some outlines with a cell in each, as NumPy's or Arrow's kind of `array`."""
        points = self.points[some]
        owners, marks = np.indices(points.shape[:2]).reshape(2, -1)
        first, *rest = ((title, array(cells[some]).take(owners)) for title, cells in self.by_outline.items())
        places = {title: array(cells).take(marks) for title, cells in self.by_point.items()}
        x, y = map(array, points.reshape(-1, 2).T)
        flags = {} if self.estimated is None else {"estimated": array(self.estimated[some].ravel())}
        return dict([first]) | places | {"x": x, "y": y} | flags | dict(rest)


def write_table(path: Path, table: PointTable | Columns) -> None:
    """Write a table as CSV or as Parquet, as the path's ending says."""
    if path.suffix == ".parquet":
        write_parquet(path, _batches(table))
    elif isinstance(table, PointTable):
        write_long_csv(path, table.points, table.by_outline, table.by_point, table.estimated)
    else:
        write_csv(path, table)


def _batches(table: PointTable | Columns) -> Iterator[dict[str, Any]]:
    if isinstance(table, PointTable):
        step = max(_ROWS_IN_GROUP // table.points.shape[1], 1)
        for first in range(0, len(table.points), step):
            yield table.columns(as_arrow, slice(first, first + step))
    else:
        yield {title: as_arrow(cells) for title, cells in table.items()}


def result_tables(result: Any) -> "dict[str, DataFrame]":
    """Return a fitted `ShapeModel`, a `Projection` or a `Correspondence` as DataFrames, by name.

    `marks` and `aligned` have a row for each mark of each specimen, and `scores` a row for each specimen. A
    model adds `mean`, `modes` and `variance`, and `landmarks` is there if any were carried. One whose
    `has_specimens` is false has only those three.
    """
    return {
        name: frame_of(table.columns(_array) if isinstance(table, PointTable) else table)
        for name, table in tables_of(result).items()
    }


def specimens_of(result: Any) -> Any:
    """Return the `Configurations` of a result, or None for a model that has none or only a sample."""
    if not isinstance(result, PointDistributionModel):
        return configurations_of(result)
    specimens = None if result.is_fitted and not result.has_specimens else configurations_of(result)
    return None if is_sample(specimens) else specimens


def tables_of(result: Any) -> dict[str, PointTable | Columns]:
    """Return the tables of a result, without pandas."""
    tables = {} if (specimens := specimens_of(result)) is None else _specimen_tables(result, specimens)
    if isinstance(result, PointDistributionModel):
        parts, modes = result.parts_, [f"PC{i + 1}" for i in range(len(result.components_))]
        y_down = result.y_down
        tables["mean"] = mark_table(result.mean_[None], parts, {"name": ["mean"]}, y_down)
        tables["modes"] = PointTable(result.components_, {"mode": modes}, _places(parts))
        tables["variance"] = {
            "mode": modes,
            "variance": result.explained_variance_,
            "share": result.explained_variance_ratio_,
        }
    return tables


def mark_table(
    marks: Floats, parts: Parts, who: Columns, y_down: bool | None, estimated: Any = None, stated: bool = True
) -> PointTable:
    """Return marks with the columns from which `read_outlines` learns their parts and, if `stated`, ends."""
    by_outline, by_point, kind = dict(who), _places(parts), parts.each[0].ends
    if len(parts) > 1:
        by_point["ends"] = [part.ends for part in parts.each for _ in range(part.size)]
    elif stated:
        if kind != "points":
            by_outline["closed"] = np.full(len(marks), kind == "closed")
        if kind in ("free", "points"):
            by_outline["ends"] = [kind] * len(marks)
    if y_down is not None:
        by_outline["y_axis"] = ["down" if y_down else "up"] * len(marks)
    return PointTable(marks, by_outline, by_point, estimated)


def _specimen_tables(result: Any, specimens: Any) -> dict[str, PointTable | Columns]:
    outlines, parts = specimens.outlines, specimens.parts
    columns, flags = specimens.table_columns(), specimens.measures | specimens.flag_columns()
    who = names_and_labels(outlines)
    estimated = None if parts.is_one_curve else specimens.missing
    marks = mark_table(specimens.marks, parts, who, outlines.y_down, estimated)
    aligned_y = None if outlines.y_down is None else aligned_y_down(result)
    scores = {f"PC{i + 1}": column for i, column in enumerate(scores_of(result).T)}
    tables: dict[str, PointTable | Columns] = {
        "marks": replace(marks, by_outline={**marks.by_outline, **frame_columns(outlines)}),
        "aligned": mark_table(specimens.aligned, parts, who, aligned_y, estimated),
        "scores": {title: cells for title, cells in columns.items() if title not in flags} | scores | flags,
    }
    if (landmarks := specimens.landmarks) is not None and landmarks.size:
        which = {"landmark": np.arange(landmarks.shape[1])} | _mark_names(parts, specimens.landmark_marks)
        tables["landmarks"] = PointTable(landmarks, who, which)
    return tables


def names_and_labels(outlines: Outlines) -> dict[str, Any]:
    """Return the columns that say who each specimen is."""
    return {title: cells for title, cells in outlines.table_columns().items() if title in ("name", "label")}


def frame_columns(outlines: Outlines) -> Columns:
    """Return the columns from which `read_outlines` learns the unit, and the way back to pixels."""
    columns: dict[str, Any] = {}
    frames = outlines.frames
    if outlines.scales is not None or frames.unscaled.any():
        x, y = frames.spacings.T
        columns["units_per_pixel"] = np.where(frames.unscaled & (x == y), np.nan, x)
        columns |= {"units_per_row": y} if (x != y).any() else {}
    if frames.unit or frames.unscaled.any():
        columns["length_unit"] = [PIXELS if bare else frames.unit or "" for bare in frames.unscaled]
    return columns | ({} if outlines.pixel_centres is None else {"pixel_centre": outlines.pixel_centres})


def _places(parts: Parts) -> dict[str, Any]:
    """Return the columns that say which mark each is."""
    names = {"part": [part.name for part in parts.each for _ in range(part.size)]} if len(parts) > 1 else {}
    return names | {"mark": np.arange(parts.mark_count)} | _mark_names(parts, range(parts.mark_count))


def _mark_names(parts: Parts, marks: Iterable[int]) -> dict[str, Any]:
    """Return the column of names, unless all would only repeat the part and the number."""
    return {"mark_name": [parts.mark_names[mark] for mark in marks]} if parts.own_names else {}


def _array(cells: Any) -> NDArray[Any]:
    return np.array(cells, object) if isinstance(cells, list) else cells
