"""Reading outlines from whatever a user has."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .._support.arguments import Progress
from .._support.atomic import PathLike, user_path
from .._support.collector import collector_paused
from ..errors import InputError, Question
from ..specimens.outlines import Outlines
from ..specimens.parts import EndsLike
from .constants import IMAGE_ENDINGS
from .files import ending_of, reading, stem_of
from .options import Choice, Options, option
from .photographs.reader import division_of, photographs_among, read_image_file, with_photographs_settled
from .pieces import split_pieces
from .records import Fault, Record, check_count
from .sets.agreement import agree
from .sets.assembly import assemble, finished
from .sets.choosing import chosen, refuse_emptiness
from .sets.classes import resolve_objects
from .sets.naming import name_after_file
from .sets.problems import conformed
from .sources import outline_files, read_file
from .units import with_spacing

if TYPE_CHECKING:
    from .sets.groups import SpecimenTable


def read_outlines(
    source: Any,
    *,
    part: Choice | Iterable[Choice] | None = None,
    objects: str | None = None,
    pieces: str | None = None,
    label: Choice | Iterable[Choice] | None = None,
    groups: Any = None,
    key: Choice | None = None,
    key_pattern: str | None = None,
    match_case: bool = False,
    keep: Choice | Iterable[Choice] | None = None,
    drop: Choice | Iterable[Choice] | None = None,
    skip_bad: bool = False,
    skip_border: bool | None = False,
    ends: EndsLike = None,
    cut: str | None = None,
    drop_landmarks: Choice | Iterable[Choice] | None = None,
    links: PathLike | Iterable[Iterable[Choice]] | None = None,
    missing: float | str | Iterable[float] | None = None,
    name_column: Choice | Iterable[Choice] | None = None,
    xy_columns: Iterable[Choice] | None = None,
    layout: str | None = None,
    variable: str | None = None,
    slices: Choice | Iterable[Choice] | None = None,
    channel: Choice | Iterable[Choice] | None = None,
    image_size: tuple[float, float] | None = None,
    y_axis: str | None = None,
    traced_on: str | None = None,
    scale: bool = True,
    spacing: float | str | Iterable[float | str] | None = None,
    ruler: str | float | None = None,
    unit: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Outlines:
    """Read outlines from photographs, masks, tables, drawings, arrays, and the files of digitising tools.

    Whatever is left out, such as a hole in a mask, is reported with a `Notice`, and whatever was
    decided is in the result's `decisions`. Columns and landmarks are picked by name, or by number from 1.

    Args:
        source: A file, a folder, a glob pattern, a DataFrame, an array (outlines, a mask or a label image),
            a list of any of these, or a mapping from names to arrays. A specimen of several parts is a
            mapping from their names to arrays.
        part: The part or parts to read, in this order. In a TPS file they are "landmarks" and the curves'
            numbers from 1; elsewhere they are the names, classes or pixel values that the files have.
        objects: Whether the objects of an image or a drawing are the "parts" of a specimen, or "specimens".
        pieces: Of a value or a shape that comes in several, "each" is an object, or only the "largest".
            Likewise of the objects on a photograph, where by default the set tells which are specimens.
        label: The column, or GeoJSON property, that holds each specimen's group. Several are joined by "_".
        groups: A table with a row for each specimen or image: a CSV or Excel file, a DataFrame, a Series or
            a mapping. It is joined by name, and all its columns are kept. `label` then picks one of them.
        key: The column of `groups` that holds the names. By default it is the one whose values match them.
        key_pattern: A regular expression whose first group is the part of a name that `groups` has a row
            for, such as "(.*)_barb" where several files share a row.
        match_case: Whether levels that differ only in their capitals are different levels.
        keep: Read only the outlines with these labels.
        drop: Leave out the outlines with these labels.
        skip_bad: Leave out bad outlines and files, with a notice of each, where they would be an error.
            That takes in outlines that could not be given marks, being tangled or without area.
        skip_border: Whether to leave out the objects that the border of their image cuts.
        ends: As in `correspond`. Parts that are "points" may have missing ones, which become NaN.
        cut: Where to open closed outlines: along the "border" of the image, at their "top", "bottom", "left"
            or "right", or at their "first" point.
        drop_landmarks: The landmarks to leave out.
        links: The pairs of landmarks that figures join, or a file with a pair on each line.
        missing: The numbers that stand for a missing landmark where they are both x and y, or "none".
        name_column: The columns, or GeoJSON properties, that name each outline.
        xy_columns: The columns of x and y.
        layout: How a bare matrix holds outlines: one a row ("rows-xyxy", "rows-xxyy"), one a column
            ("columns-xyxy", "columns-xxyy"), one in each two columns ("column-pairs"), or as a "mask".
        variable: The variable of a Matlab or .npz file, or the sheet of a workbook.
        slices: The slices or pages of an image to read: numbers from 1, runs such as "3-7", or "all".
        channel: Its channels to read, likewise.
        image_size: The width and height of the images of YOLO labels, if the images are not at hand.
        y_axis: "up" or "down", for the inputs that do not say which way y points.
        traced_on: Whether the coordinates are pixels of images that were shown "upright", or as they are
            "stored" whatever their orientation tag says. By default the images themselves are looked at.
        scale: Whether to apply what files say of their scale: a TPS file's SCALE, the spacing of an image's
            pixels, and the projection of longitude and latitude.
        spacing: The side of a pixel, or its width and height, in place of what the files say. Each is a
            number, or the title of a column in the table of specimens.
        ruler: The length of one square of the scale bar on photographs, or of one division of their ruler,
            such as "10 mm". Each photograph gets its own scale.
        unit: The unit of the result, such as "mm", and of `spacing` and any scale that does not name one.
        decimal: "." or ",", for a table that leaves it in doubt.
        encoding: Of text that is neither Unicode nor Western European.
        progress: Called after each file with the fraction done.

    Returns:
        A sequence of specimens, with their names and their table. Each is an (n, 2) array or, if there are
        several parts, a dict of those.

    Raises:
        InputError: Naming the file, the line or specimen, and the cause. It lists all open questions.
    """
    given = {name: value for name, value in locals().items() if name not in ("source", "progress")}
    options, table = checked_options(**given)
    items = list(_items(source, options))
    sources = (*(item for _, item in items if isinstance(item, Path)), *options.own_files)
    with collector_paused():
        records = read_items(items, options, table, is_whole=True, progress=progress)
        photographs = photographs_among(records, options)
        agreed = agree(records, options, sources)
        records = conformed(records, agreed.plans, options)
        refuse_emptiness(records, sources)
        outlines, tally = assemble(records, agreed, options, sources)
    outlines = finished(outlines, tally, len(outlines), options)
    if photographs:
        outlines = replace(outlines, photographs=photographs)
    if len(outlines.parts) > 1 and not options.part and not isinstance(ends, Mapping):
        from ..specimens.soundness import check_parts_are_shared

        check_parts_are_shared(outlines)
    return outlines


def checked_options(groups: Any = None, **given: Any) -> tuple[Options, "SpecimenTable | None"]:
    """Return the options of `read_outlines`, and the table of its `groups`."""
    options = Options.of(**given)
    division_of(options)
    if groups is None:
        if options.key or options.key_pattern:
            raise InputError(
                f"{option('key')} and {option('key_pattern')} are for a table in {option('groups')}"
            )
        return options, None
    from .sets.groups import load_groups

    table = load_groups(groups, options.label, options.encoding, options.decimal)
    return replace(options, label=(), groups_file=table.file), table


def read_items(
    items: Sequence[tuple[str | None, Any]],
    options: Options,
    table: "SpecimenTable | None",
    is_whole: bool = False,
    progress: Progress | None = None,
) -> list[Record]:
    """Return all that is in files, tables and arrays, each paired with a name or None, as the options ask."""
    records: list[Record] = []
    for done, (name, item) in enumerate(items, 1):
        if options.own_files and isinstance(item, Path) and item.resolve() in options.own_files:
            continue
        try:
            records += _read_one(item, name, options)
        except Question as question:
            records.append(Fault(str(question), option=question.option))
        except InputError as error:
            if not options.skip_bad:
                raise
            records.append(Fault(str(error)))
        check_count(len(records))
        if progress:
            progress(done / len(items))
    records = with_photographs_settled(records, options)
    records = split_pieces(resolve_objects(records, options), options)
    if table is not None:
        from .sets.joining import joined_to_table

        records = joined_to_table(records, table, options, is_whole)
    return chosen(with_spacing(records, options), options)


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
        yield from ((str(name), user_path(item) if _is_path(item) else item) for name, item in source.items())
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
            is_image = ending_of(item) in IMAGE_ENDINGS
            records = read_image_file(item, options) if is_image else read_file(item, options)
        for record in records:
            record.tag.file = item
        name_after_file(records, name or stem_of(item))
        return records
    if hasattr(item, "columns"):
        from .tables.sheets import frame_outlines

        records = frame_outlines(item, options)
    else:
        from .arrays import array_outlines

        try:
            records = array_outlines(item, name or "mask", options)
        except Question:
            raise
        except InputError as error:
            records = [Fault(str(error))]
    name_after_file(records, name or "outline")
    return records
