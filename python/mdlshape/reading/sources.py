"""Which reader takes each file, and which files of a folder hold the outlines."""

import re
from contextlib import closing, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from ..errors import InputError, Question, collected_notices, listed, notify
from .constants import READERS
from .files import ending_of, find_files, refuse_foreign
from .options import Options
from .records import Fault, Record

_TABLES = ("tables.delimited", "tables.sheets", "tables.parquet")
_POSE_TABLE = re.compile(r"\W*(scorer|track\W+frame_idx)\b")  # how those of DeepLabCut and SLEAP begin


def read_file(path: Path, options: Options) -> list[Record]:
    """Return all that is in a file. A table is the likeliest thing to have an ending of its own."""
    if (ending := ending_of(path)) not in READERS:
        refuse_foreign(path)
        if path.is_dir():  # Only the parts of a Parquet table come as their folder.
            ending = ".parquet"
    return import_module(f"{__package__}.{READERS.get(ending, _TABLES[0])}").read(path, options)


def outline_files(inputs: list[Any], options: Options) -> list[Path]:
    """Return the files to read among files, folders and glob patterns. Those that are named are all read."""
    files, named = find_files(inputs, READERS, options.own_files), set(map(Path, inputs))
    if sum(file.suffix.lower() == ".parquet" for file in files) > 1:
        from .tables.parquet import with_parts_joined

        files = with_parts_joined(files, options)
    images = [file for file in files if READERS.get(ending_of(file)) == "masks.stacks"]
    if len(images) in (0, len(files)):
        return files
    others = set(files) - set(images)
    tracings = {file for file in others if _is_tracing(file, options)}
    traced, stems = {file.parent for file in tracings}, {file.stem for file in tracings}
    # A data set has images that nobody has traced yet, and pictures of its labels, in folders of their own.
    data_sets = named & {above for folder in traced for above in folder.parents}
    passed = {
        image
        for image in images
        if image.parent in traced or image.stem in stems or not data_sets.isdisjoint(image.parents)
    }
    tables = {file for file in others - tracings if READERS.get(ending_of(file)) in _TABLES}
    # Beside masks a table holds measurements, and beside photographs it may hold their outlines.
    firsts = {image.parent: image for image in reversed(images)}
    kinds = {
        folder: _images_hold_outlines(firsts[folder], [t for t in tables if t.parent == folder], options)
        for folder in ({t.parent for t in tables} - traced) & firsts.keys()
    }
    passed |= {table for table in tables if kinds.get(table.parent)}
    passed |= {image for image in images if kinds.get(image.parent) is False}
    for kind, some in (
        ("images beside annotation files", passed - others),
        ("tables beside masks or photographs", passed & others),
    ):
        if some - named:
            notify(f"{kind} were not read, but may be named one by one: {listed(sorted(some - named), 2)}")
    return [file for file in files if file not in passed or file in named]


def _is_tracing(file: Path, options: Options) -> bool:
    from .plain import format_of

    if READERS.get(ending_of(file)) in ("imagej", "annotations", "dlib"):
        return True
    with suppress(OSError), file.open(encoding="ascii", errors="ignore") as text:
        top = text.readline(1 << 20) + text.readline(99)
        return bool(format_of(top, file, options) or _POSE_TABLE.match(top))
    return False


def _images_hold_outlines(image: Path, tables: list[Path], options: Options) -> bool | None:
    """Whether a folder's outlines are in its images and not its tables, or None if the image is damaged."""
    from .images import read_pages
    from .masks.kinds import PHOTOGRAPH, is_flat
    from .photographs.recognising import is_lossy, is_photograph

    if options.ruler is not None:
        return True
    with suppress(InputError), closing(read_pages(image, keep_indices=is_flat)) as pages:
        page = next(pages, None)
        is_plainly_photograph = (
            page is not None and page.colour and is_photograph(page.pixels, is_lossy(image))
        )
        if is_plainly_photograph or any(
            isinstance(r, Fault) and r.problem == PHOTOGRAPH for r in read_file(image, options)
        ):
            return not any(_may_hold_outlines(table, options) for table in tables)
        return True
    return None


def _may_hold_outlines(table: Path, options: Options) -> bool:
    """A table of specimens has no columns of x and y. One with any other fault or question may have."""
    try:
        with collected_notices():
            records = read_file(table, options)
    except InputError as error:
        return isinstance(error, Question) and error.option != "xy_columns"
    return not any(isinstance(record, Fault) and record.option == "xy_columns" for record in records)
