"""Writing results for the tools that users turn to next."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from hashlib import sha256
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._support.arguments import one_of
from .._support.atomic import PathLike, output_file
from .._support.output_folder import OutputFolder
from ..errors import InputError, notify
from ..model.fourier import fourier_columns
from ..specimens.ends import choose_ends
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import ENDS, UNNAMED, EndsLike, Parts
from .csv_files import write_csv
from .file_names import OUTPUT_FORMATS, TABLE_FORMATS
from .imagej import write_rois
from .results import (
    PointTable,
    frame_columns,
    mark_table,
    names_and_labels,
    specimens_of,
    tables_of,
    write_table,
)
from .tps import sliders, write_tps
from .workbook import write_workbook


def write_tables(
    result: Any, folder: PathLike, formats: str | Iterable[str] = "csv", *, overwrite: bool = False
) -> list[Path]:
    """Write a fitted `ShapeModel`, a `Projection` or a `Correspondence` to a folder, and return the paths.

    Either all the files are written or none. They supersede what this function wrote there for the same kind
    of result. Without "csv", they are added to the files of the same result.

    Args:
        result: What to write.
        folder: Made if it is missing.
        formats: Any of "csv" and "parquet" (each table of `result_tables`), "tps" (`marks.tps`, and
            geomorph's `sliders.csv` if there are curves), "imagej" (`marks_RoiSet.zip`), "xlsx"
            (`scores.xlsx`) and "fourier" (`fourier.csv`, the elliptic Fourier coefficients of closed curves).
        overwrite: Whether to replace files that this function did not write, or that have been changed.
    """
    chosen = [formats] if isinstance(formats, str) else list(formats)
    for name in chosen:
        one_of("formats", name, OUTPUT_FORMATS)
    specimens, tables = specimens_of(result), tables_of(result)
    if specimens is None and set(chosen) - {*TABLE_FORMATS}:
        raise InputError(
            "the marks of all the specimens are not at hand: use model.partitions_.write"
            if result.with_sample().has_specimens
            else "the model was loaded without its specimens, so it has no marks or scores; write only 'csv'"
        )
    writer = f"write_tables for a {'model' if 'modes' in tables else type(result).__name__.lower()}"
    subject = _digest(tables["variance" if specimens is None else "scores"])
    output = OutputFolder(Path(folder), writer, overwrite, None if "csv" in chosen else (), subject)
    with output.writing(() if specimens is None else specimens.outlines.sources) as scratch:
        for name, kind in product(tables, {*chosen} & {*TABLE_FORMATS}):
            write_table(scratch / f"{name}.{kind}", tables[name])
        if {"tps", "imagej"} & {*chosen}:
            marks = specimens.outlines.with_marks(specimens.marks, specimens.parts)
        if "tps" in chosen:
            write_tps(
                scratch / "marks.tps",
                marks,
                specimens.parts,
                specimens.missing,
                distinct=True,
                mirrored=specimens.flipped,
            )
            if specimens.parts.curves:
                held = (*specimens.landmark_marks, *specimens.pinned_marks)
                write_csv(scratch / "sliders.csv", sliders(specimens.parts, held))
        if "imagej" in chosen:
            write_rois(scratch / "marks_RoiSet.zip", marks, specimens.parts)
        if "xlsx" in chosen and not isinstance(scores := tables["scores"], PointTable):
            write_workbook(scratch / "scores.xlsx", scores)
        if "fourier" in chosen:
            _write_fourier(scratch / "fourier.csv", specimens)
        return sorted(output.path / path.name for path in scratch.iterdir())


def _write_fourier(path: Path, specimens: Any) -> None:
    if columns := fourier_columns(specimens):
        write_csv(path, names_and_labels(specimens.outlines) | columns)
    else:
        notify(f"{path.name} was not written: Fourier coefficients describe closed curves, and there is none")


def _digest(table: Any) -> str:
    """Return a digest of a table's titles and cells."""
    digest = sha256()
    for title, cells in table.items():
        numeric = isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf"
        digest.update(ascii(title).encode() + (cells.tobytes() if numeric else ascii(list(cells)).encode()))
    return digest.hexdigest()


def write_marks(
    path: PathLike,
    marks: ArrayLike | Iterable[Mapping[str, ArrayLike]],
    names: Iterable[object] | None = None,
    *,
    labels: Iterable[object] | None = None,
    parts: Parts | None = None,
    ends: EndsLike = None,
    closed: bool | None = None,
    y_down: bool | None = None,
    image_heights: ArrayLike | None = None,
    inputs: Iterable[PathLike] = (),
) -> None:
    """Write (outlines, marks, 2) points atomically, as the path's ending says: .csv, .tps or .zip (ImageJ).

    `parts` is a result's, and divides the marks. Or each specimen is a mapping of parts, with `ends` as in
    `correspond`. `labels` (kept only in CSV), `closed`, `y_down` and `image_heights` are as in `Outlines`.
    The heights keep marks on their images in a format whose y points the other way. No file of `inputs` is
    replaced.
    """
    suffix = Path(path).suffix.lower()
    one_of("the file's ending", suffix, (".csv", ".tps", ".zip"))
    stated = parts is not None or ends is not None or closed is not None
    points, parts = _divided(marks, parts, ends, closed)
    texts = [str(name) for name in (range(len(points)) if names is None else names)]
    groups = None if labels is None else [str(label) for label in labels]
    heights = None if image_heights is None else np.array(image_heights, float, ndmin=1)
    offsets = np.append(0, np.tile([part.size for part in parts.each], len(points)).cumsum())
    known: dict[str, Any] = {"labels": groups, "y_down": y_down, "image_heights": heights}
    outlines = Outlines.from_points(points.reshape(-1, 2), offsets, texts, parts={**parts.ends}, **known)
    with output_file(path, inputs) as scratch:
        write_outlines(scratch, outlines, parts, stated)


def write_outlines(path: Path, outlines: Outlines, parts: Parts, stated: bool = True) -> None:
    """Write specimens whose points are marks, as the path's ending says. A CSV file's ends are `stated`."""
    if path.suffix.lower() == ".csv":
        who = names_and_labels(outlines)
        table = mark_table(
            outlines.points.reshape(len(outlines), -1, 2), parts, who, outlines.y_down, stated=stated
        )
        write_table(path, replace(table, by_outline={**table.by_outline, **frame_columns(outlines)}))
    else:
        (write_tps if path.suffix.lower() == ".tps" else write_rois)(path, outlines, parts)


def _divided(marks: Any, parts: Parts | None, ends: EndsLike, closed: bool | None) -> tuple[Floats, Parts]:
    """Return (outlines, marks, 2) points and their parts."""
    marks = marks if isinstance(marks, np.ndarray) or not isinstance(marks, Iterable) else list(marks)
    if isinstance(marks, list) and marks and isinstance(marks[0], Mapping):
        specimens = Outlines.from_arrays(marks, ends=ends, closed=closed)
        if (unequal := specimens.counts != specimens.counts[0]).any():
            row, column = np.argwhere(unequal)[0]
            who = specimens.describe(row, list(specimens.parts)[column])
            raise InputError(f"marks must be equally many, but {who} has {specimens.counts[row, column]}")
        parts = Parts(choose_ends(specimens, ends), specimens.counts[0])
        return specimens.points.reshape(len(specimens), -1, 2), parts
    points = np.asarray(marks, float)
    if points.ndim != 3 or points.shape[2] != 2 or not points.size:
        raise InputError(f"marks must have the shape (outlines, marks, 2), not {points.shape}")
    if parts is None:
        one_of("ends", ends, (None, *ENDS))
        parts = Parts({UNNAMED: str(ends or ("fixed" if closed is False else "closed"))}, points.shape[1:2])
    if not isinstance(parts, Parts) or parts.mark_count != points.shape[1]:
        raise InputError(f"parts must be those of a result with {points.shape[1]} marks, not {parts!r:.200}")
    return points, parts
