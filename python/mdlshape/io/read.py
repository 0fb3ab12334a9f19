"""Reading outlines from whatever a user has."""

import os
from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from .. import limits
from ..arguments import one_of
from ..errors import InputError, listed, notify
from ..outlines import Outlines
from . import images
from .assembly import assemble, name_after_file, report_notes
from .choosing import choose_labels, choose_part, choose_sound
from .files import find_files, reading
from .found import Found
from .options import Choice, Options, as_texts, option

# Each module has read(path, options), and is imported when the first file for it is met.
_READERS = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".dat", ".xy", ".tab"), "tables.delimited"),
    **dict.fromkeys((".xlsx", ".xlsm"), "tables.sheets"),
    ".tps": "tps",
    **dict.fromkeys((".roi", ".zip"), "imagej"),
    **dict.fromkeys((".json", ".geojson"), "annotations"),
    ".svg": "svg",
    **dict.fromkeys((".mat", ".npy", ".npz"), "array_files"),
    **dict.fromkeys(images.SUFFIXES, "masks"),
}
# Images that lie beside such files are the photographs that were traced.
_TRACINGS = ("tps", "imagej", "annotations")


def read_outlines(
    source: Any,
    *,
    part: Choice | None = None,
    label: Choice | None = None,
    keep: Choice | Iterable[Choice] | None = None,
    drop: Choice | Iterable[Choice] | None = None,
    skip_bad: bool = False,
    skip_border: bool = False,
    name_column: Choice | Iterable[Choice] | None = None,
    xy_columns: Iterable[Choice] | None = None,
    layout: str | None = None,
    variable: str | None = None,
    y_axis: str | None = None,
    scale: bool = True,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Outlines:
    """Read outlines from tables, TPS files, masks, ImageJ ROIs, JSON, SVG, Matlab and NumPy files.

    Whatever is left out, such as a hole in a mask, is reported with a `Notice`. Columns are picked by title,
    or by number from 1.

    Args:
        source: A file, a folder, a glob pattern, a DataFrame, an array (outlines, a mask or a label image),
            a list of any of these, or a mapping from names to arrays.
        part: Which curve to read where specimens have several: its number from 1 or "landmarks" in a TPS
            file, its name in a table.
        label: The column, or GeoJSON property, that holds each outline's group.
        keep: Read only the outlines with these labels.
        drop: Leave out the outlines with these labels.
        skip_bad: Leave out bad outlines and files, with a notice of each, where they would be an error.
        skip_border: Leave out the objects that the border of their image cuts.
        name_column: The columns, or GeoJSON properties, that name each outline.
        xy_columns: The columns of x and y.
        layout: How a bare matrix holds outlines: one a row ("rows-xyxy", "rows-xxyy"), one a column
            ("columns-xyxy", "columns-xxyy"), one in each two columns ("column-pairs"), or as a "mask".
        variable: The variable of a Matlab or .npz file, or the sheet of a workbook.
        y_axis: "up" or "down", for the inputs that do not say which way y points.
        scale: Whether to multiply by a TPS file's SCALE.
        decimal: "." or ",", for a table that leaves it in doubt.
        encoding: Of text that is neither Unicode nor Western European.

    Returns:
        A sequence of (n, 2) arrays, with their names, labels and landmarks.

    Raises:
        InputError: Naming the file, the line or specimen, and the cause.
    """
    one_of("y_axis", y_axis, (None, "up", "down"))
    options = Options(label, as_texts(name_column), as_texts(xy_columns), layout, variable, decimal, encoding)
    found: list[Found] = []
    sources: list[Path] = []
    for name, item in _items(source):
        file = item if isinstance(item, Path) else None
        sources += [file] if file else []
        try:
            found += _read_one(item, name, options, None if part is None else str(part), skip_bad)
        except InputError as error:
            if not skip_bad:
                raise
            found.append(Found(problem=str(error)))
        limits.at_most(limits.OUTLINES, len(found), "outlines", "the input")

    if part is not None and str(part) != "1" and all(o.part is None and not o.problem for o in found):
        raise InputError(f"{option('part')} is {part!r}, but the input has no parts")
    if label is not None and all(outline.label is None and not outline.problem for outline in found):
        notify(f"{option('label')} picks a column or a property, and the input has none")
    found = choose_labels(found, as_texts(keep), as_texts(drop))
    for outline in found:
        if outline.at_border and skip_border:
            outline.is_outline, outline.notes = False, ("objects that the border cuts were left out",)
        elif outline.at_border:
            outline.notes += (
                f"objects touch the border of their image, which {option('skip_border')} leaves out",
            )
    outlines = [outline for outline in found if outline.is_outline]
    if not outlines:
        reasons = "".join(
            f"; {note}" for note in dict.fromkeys(n for outline in found for n in outline.notes)
        )
        raise InputError(f"there are no outlines in {listed(sources, 3) or 'the input'}{reasons}")
    outlines = choose_sound(outlines, skip_bad)
    report_notes(found)
    return assemble(outlines, y_axis, scale, tuple(sources))


def read_masks(masks: Any, **options: Any) -> Outlines:
    """Trace arrays that are masks or label images: one (h, w), a stack or list, or a mapping from names.

    `read_outlines` does the same for arrays that are plainly masks; this also takes soft ones, such as a
    network's probabilities. The options are those of `read_outlines`.
    """
    return read_outlines(masks, layout="mask", **options)


def _items(source: Any) -> Iterator[tuple[str | None, Any]]:
    """Yield each file, table or array, with the name that a mapping gives it."""
    if isinstance(source, Mapping):
        yield from ((str(name), Path(item) if _is_path(item) else item) for name, item in source.items())
        return
    alone = _is_path(source) or isinstance(source, np.ndarray) or hasattr(source, "columns")
    if not alone and not isinstance(source, Iterable):
        raise InputError(f"expected files, a DataFrame or arrays, not {type(source).__name__}")
    items = [source] if alone else list(source)
    if paths := [item for item in items if _is_path(item)]:
        yield from ((None, path) for path in _files(paths))
    yield from ((None, item) for item in items if hasattr(item, "columns"))
    if arrays := [item for item in items if not _is_path(item) and not hasattr(item, "columns")]:
        yield None, source if alone else arrays


def _is_path(item: Any) -> bool:
    return isinstance(item, str | os.PathLike)


def _files(inputs: list[Any]) -> list[Path]:
    files, named = find_files(inputs, _READERS), set(map(Path, inputs))
    kinds = [_READERS.get(file.suffix.lower()) for file in files]
    traced = {file.parent for file, kind in zip(files, kinds, strict=True) if kind in _TRACINGS}
    photos = {
        f for f, kind in zip(files, kinds, strict=True) if kind == "masks" and f.parent in traced
    } - named
    if photos:
        notify(f"images beside annotation files were not read as masks: {listed(sorted(photos), 2)}")
    return [file for file in files if file not in photos]


def _read_one(item: Any, name: str | None, options: Options, part: str | None, skip_bad: bool) -> list[Found]:
    if isinstance(item, Path):
        with reading(item):
            # A table is the likeliest thing to have an ending of its own.
            reader = _READERS.get(item.suffix.lower(), "tables.delimited")
            found = import_module(f"{__package__}.{reader}").read(item, options)
            for outline in found:
                outline.file = item
            found = choose_part(found, part, skip_bad)
        name_after_file(found, name or item.stem)
        return found
    if hasattr(item, "columns"):
        from .tables.sheets import frame_outlines

        found = choose_part(frame_outlines(item, options), part, skip_bad)
    else:
        from .arrays import array_outlines

        try:
            found = array_outlines(item, name or "mask", options)
        except InputError as error:
            found = [Found(problem=str(error))]
    name_after_file(found, name or "outline")
    return found
