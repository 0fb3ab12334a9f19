"""Reading outlines from whatever a user has."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..specimens.outlines import Outlines
from ..specimens.parts import EndsLike
from .files import reading, stem_of
from .options import Choice, Options
from .pieces import split_pieces
from .records import Record, check_count
from .sets.assembly import assemble
from .sets.choosing import check_choices, choose_outlines
from .sets.classes import resolve_objects
from .sets.naming import name_after_file
from .sets.parts import gather_parts, line_up_points
from .sources import outline_files, read_file
from .units import give_spacing


def read_outlines(
    source: Any,
    *,
    part: Choice | Iterable[Choice] | None = None,
    objects: str | None = None,
    pieces: str | None = None,
    label: Choice | Iterable[Choice] | None = None,
    groups: Any = None,
    keep: Choice | Iterable[Choice] | None = None,
    drop: Choice | Iterable[Choice] | None = None,
    skip_bad: bool = False,
    skip_border: bool | None = None,
    ends: EndsLike = None,
    name_column: Choice | Iterable[Choice] | None = None,
    xy_columns: Iterable[Choice] | None = None,
    layout: str | None = None,
    variable: str | None = None,
    slices: Choice | Iterable[Choice] | None = None,
    channel: Choice | Iterable[Choice] | None = None,
    image_size: tuple[float, float] | None = None,
    y_axis: str | None = None,
    scale: bool = True,
    spacing: float | str | Iterable[float | str] | None = None,
    unit: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Outlines:
    """Read outlines from tables, masks, drawings, arrays, and the files of digitising and labelling tools.

    Whatever is left out, such as a hole in a mask, is reported with a `Notice`. Columns are picked by title,
    or by number from 1.

    Args:
        source: A file, a folder, a glob pattern, a DataFrame, an array (outlines, a mask or a label image),
            a list of any of these, or a mapping from names to arrays. A specimen of several parts is a
            mapping from their names to arrays.
        part: The part or parts to read, in this order. In a TPS file they are "landmarks" and the curves'
            numbers from 1; elsewhere they are the names, classes or pixel values that the files have.
        objects: Whether the objects of an image or a drawing are the "parts" of a specimen, or "specimens".
        pieces: Of a value or a shape that comes in several, "each" is an object, or only the "largest".
        label: The column, or GeoJSON property, that holds each specimen's group. Several are joined by "_".
        groups: A table with a row for each specimen or image: a CSV or Excel file, a DataFrame, a Series or
            a mapping. It is joined by name, and all its columns are kept. `label` then picks one of them.
        keep: Read only the outlines with these labels.
        drop: Leave out the outlines with these labels.
        skip_bad: Leave out bad outlines and files, with a notice of each, where they would be an error.
            That takes in outlines that could not be given marks, being tangled or without area.
        skip_border: Whether to leave out the objects that the border of their image cuts. By default they
            are left out of images that have several objects.
        ends: As in `correspond`. Parts that are "points" may have missing ones, which become NaN.
        name_column: The columns, or GeoJSON properties, that name each outline.
        xy_columns: The columns of x and y.
        layout: How a bare matrix holds outlines: one a row ("rows-xyxy", "rows-xxyy"), one a column
            ("columns-xyxy", "columns-xxyy"), one in each two columns ("column-pairs"), or as a "mask".
        variable: The variable of a Matlab or .npz file, or the sheet of a workbook.
        slices: The slices or pages of an image to read: numbers from 1, runs such as "3-7", or "all".
        channel: Its channels to read, likewise.
        image_size: The width and height of the images of YOLO labels, if the images are not at hand.
        y_axis: "up" or "down", for the inputs that do not say which way y points.
        scale: Whether to apply what files say of their scale: a TPS file's SCALE, the spacing of an image's
            pixels, and the projection of longitude and latitude.
        spacing: The side of a pixel, or its width and height, in place of what the files say. Each is a
            number, or the title of a column in the table of specimens.
        unit: The unit of the result, such as "mm", and of `spacing` and any scale that does not name one.
        decimal: "." or ",", for a table that leaves it in doubt.
        encoding: Of text that is neither Unicode nor Western European.

    Returns:
        A sequence of specimens, with their names and their table. Each is an (n, 2) array or, if there are
        several parts, a dict of those.

    Raises:
        InputError: Naming the file, the line or specimen, and the cause.
    """
    options = Options.of(**{name: value for name, value in locals().items() if name != "source"})
    items = list(_items(source, options))
    sources = tuple(item for _, item in items if isinstance(item, Path))
    records = read_items(items, options)
    if options.groups_file:
        sources += (options.groups_file,)
    check_choices(records, options, sources)
    outlines = assemble(records, records, options, sources)
    if len(outlines.parts) > 1 and not options.part and not isinstance(ends, Mapping):
        from ..specimens.soundness import check_parts_are_shared

        check_parts_are_shared(outlines)
    if options.groups is not None:
        from .sets.groups import report_spare_rows

        report_spare_rows(records, options.groups)
    return outlines


def read_items(items: Iterable[tuple[str | None, Any]], options: Options) -> list[Record]:
    """Return all that is in files, tables and arrays, each paired with a name or None, and judge it."""
    records: list[Record] = []
    for number, (name, item) in enumerate(items):
        if options.groups_file and isinstance(item, Path) and item.resolve() == options.groups_file:
            continue
        try:
            some = _read_one(item, name, options)
            for record in some:
                record.specimen = None if record.part is None else (number, record.specimen)
            records += some
        except InputError as error:
            if not options.skip_bad:
                raise
            records.append(Record(problem=str(error)))
        check_count(len(records))
    line_up_points(records)
    records = gather_parts(resolve_objects(records, options), options)
    records = split_pieces(records, options)
    if options.groups is not None:
        from .sets.groups import join_table

        join_table(records, options.groups)
    if options.spacing:
        give_spacing(records, options)
    choose_outlines(records, options)
    return records


def read_masks(masks: Any, **options: Any) -> Outlines:
    """Trace arrays that are masks or label images: one (h, w), a stack or list, or a mapping from names.

    `read_outlines` does the same for arrays that are plainly masks; this also takes soft ones, such as a
    network's probabilities. The options are those of `read_outlines`.
    """
    return read_outlines(masks, layout="mask", **options)


def _items(source: Any, options: Options) -> Iterator[tuple[str | None, Any]]:
    """Yield each file, table or array, with the name that a mapping gives it."""
    if isinstance(source, Mapping | list | tuple):
        check_count(len(source))
    if isinstance(source, Mapping):
        yield from ((str(name), Path(item) if _is_path(item) else item) for name, item in source.items())
        return
    alone = _is_path(source) or isinstance(source, np.ndarray) or hasattr(source, "columns")
    if not alone and not isinstance(source, Iterable):
        raise InputError(f"expected files, a DataFrame or arrays, not {type(source).__name__}")
    items = [source] if alone else list(source)
    if paths := [item for item in items if _is_path(item)]:
        yield from ((None, path) for path in outline_files(paths, options))
    yield from ((None, item) for item in items if hasattr(item, "columns"))
    if arrays := [item for item in items if not _is_path(item) and not hasattr(item, "columns")]:
        yield None, source if alone else arrays


def _is_path(item: Any) -> bool:
    return isinstance(item, str | os.PathLike)


def _read_one(item: Any, name: str | None, options: Options) -> list[Record]:
    if isinstance(item, Path):
        with reading(item):
            records = read_file(item, options)
            for outline in records:
                outline.file = item
        name_after_file(records, name or stem_of(item))
        return records
    if hasattr(item, "columns"):
        from .tables.sheets import frame_outlines

        records = frame_outlines(item, options)
    else:
        from .arrays import array_outlines

        try:
            records = array_outlines(item, name or "mask", options)
        except InputError as error:
            records = [Record(problem=str(error))]
    name_after_file(records, name or "outline")
    return records
