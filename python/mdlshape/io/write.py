"""Writing results for the tools that users turn to next."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._support.arguments import one_of
from .._support.atomic import PathLike, output_file, output_folder
from ..errors import InputError
from ..specimens.outlines import Outlines
from .constants import OUTPUT_FORMATS
from .csv_writing import write_csv, write_long_csv
from .results import PointTable, point_facts, tables_of
from .write_other import write_rois, write_tps, write_workbook


def write_tables(result: Any, folder: PathLike, formats: str | Iterable[str] = "csv") -> list[Path]:
    """Write a fitted `ShapeModel`, a `Projection` or a `Correspondence` to a folder, and return the paths.

    Either all the files are written or none, and none replaces a file that the outlines were read from.

    Args:
        result: What to write.
        folder: Made if it is missing.
        formats: Any of "csv" (each table of `result_tables`), "tps" (`marks.tps`), "imagej"
            (`marks_RoiSet.zip`) and "xlsx" (`scores.xlsx`).
    """
    from ..model.results import configurations_of

    chosen = [formats] if isinstance(formats, str) else list(formats)
    for name in chosen:
        one_of("formats", name, OUTPUT_FORMATS)
    part, tables = configurations_of(result), tables_of(result)
    if "marks" not in tables and set(chosen) - {"csv"}:
        raise InputError("the marks of a model fitted on Dask are partitioned: use model.partitions_.write")
    outlines = part.outlines
    with output_folder(folder, outlines.sources) as scratch:
        for name, table in tables.items() if "csv" in chosen else ():
            if isinstance(table, PointTable):
                write_long_csv(scratch / f"{name}.csv", table.counter, table.points, table.facts)
            else:
                write_csv(scratch / f"{name}.csv", table)
        if "tps" in chosen:
            write_tps(scratch / "marks.tps", outlines.with_marks(part.marks))
        if "imagej" in chosen:
            closed = part.ends == "closed"
            write_rois(scratch / "marks_RoiSet.zip", outlines.with_marks(part.marks), closed)
        if "xlsx" in chosen and not isinstance(scores := tables["scores"], PointTable):
            write_workbook(scratch / "scores.xlsx", scores)
        return sorted(Path(folder, path.name) for path in scratch.iterdir())


def write_marks(
    path: PathLike,
    marks: ArrayLike,
    names: Iterable[object] | None = None,
    *,
    labels: Iterable[object] | None = None,
    closed: bool | None = None,
    y_down: bool | None = None,
    image_heights: ArrayLike | None = None,
    inputs: Iterable[PathLike] = (),
) -> None:
    """Write (outlines, marks, 2) points atomically, as the path's ending says: .csv, .tps or .zip (ImageJ).

    `labels` (kept only in CSV), `closed`, `y_down` and `image_heights` are as in `Outlines`. The heights keep
    marks on their images in a format whose y points the other way. No file of `inputs` is replaced.
    """
    points, suffix = np.asarray(marks, float), Path(path).suffix.lower()
    one_of("the file's ending", suffix, (".csv", ".tps", ".zip"))
    if points.ndim != 3 or points.shape[2] != 2 or not points.size:
        raise InputError(f"marks must have the shape (outlines, marks, 2), not {points.shape}")
    texts = [str(name) for name in (range(len(points)) if names is None else names)]
    if len(texts) != len(points):
        raise InputError(f"there are {len(points)} outlines but {len(texts)} names")
    groups = None if labels is None else [str(label) for label in labels]
    if groups is not None and len(groups) != len(points):
        raise InputError(f"there are {len(points)} outlines but {len(groups)} labels")
    with output_file(path, inputs) as scratch:
        if suffix == ".csv":
            write_long_csv(scratch, "mark", points, point_facts(texts, groups, closed, y_down))
            return
        heights = None if image_heights is None else np.array(image_heights, float, ndmin=1)
        outlines = Outlines.from_arrays(points, texts, y_down=y_down, image_heights=heights)
        if suffix == ".tps":
            write_tps(scratch, outlines)
        else:
            write_rois(scratch, outlines, closed is not False)
