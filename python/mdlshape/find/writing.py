"""Writing what a finder found: tables, marks, masks, overlays and the contact sheet.

`findings` is a `Findings` throughout, whose `write` calls this module.
"""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import compress, groupby
from pathlib import Path, PurePosixPath
from posixpath import dirname
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._support.arguments import one_of, thread_count
from .._support.atomic import PathLike, user_path
from .._support.output_folder import OutputFolder
from .._support.record import FIND
from .._support.rows import Rows
from .._support.short_names import shortened
from ..errors import InputError
from ..reading.images.collection import Picture
from ..reading.images.orientation import turning
from ..reading.images.specimen_images import pixels_of
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from ..specimens.pixels import in_pixels
from ..writing.csv_files import write_csv
from ..writing.images import write_image
from ..writing.marks import write_outlines
from ..writing.poses import MarkedImage, write_deeplabcut, write_dlib
from .locating import in_threads
from .overlays import Drawn, draw_overlay, draw_sheet, draw_tile

MOST_TILES = 60

_MARK_FILES = {
    "csv": "marks.csv",
    "tps": "marks.tps",
    "imagej": "marks_RoiSet.zip",
    "deeplabcut": "marks_DLC.csv",
    "dlib": "marks.xml",
}
_CAPTION_LETTERS = 30  # as many as fit across a tile
_SHEET, _MARK_ERRORS = "contact_sheet.jpg", "mark_errors.csv"


def check_findings_folder(
    folder: PathLike,
    names: Iterable[str],
    parts: Parts,
    formats: Iterable[str],
    masks: bool,
    overlays: bool,
    inputs: Iterable[PathLike],
    overwrite: bool,
) -> None:
    """Refuse now what `write_findings` would refuse for images of these names."""
    files = ["scores.csv", _MARK_ERRORS, _SHEET] if overlays else ["scores.csv", _MARK_ERRORS]
    for kind in formats:
        one_of("formats", kind, _MARK_FILES)
        files.append(_MARK_FILES[kind])
    for name in names:
        if masks:
            files += _mask_files(name, parts).values()
        if overlays:
            files.append(f"overlays/{name}.jpg")
    for file in files:
        if ".." in Path(file).parts or "//" in file:
            raise InputError(f"{file!r}, which is named after an image or a part, cannot be a file's name")
    subfolders = {f"{dirname(file)}/" for file in files if "/" in file}
    OutputFolder(Path(folder), FIND, overwrite).check([*files, *sorted(subfolders)], inputs)


def write_findings(
    findings: Any,
    folder: PathLike,
    formats: str | Iterable[str],
    masks: bool,
    overlays: bool,
    threads: int | None,
    inputs: Iterable[PathLike],
    overwrite: bool,
) -> None:
    """Do the work of `Findings.write`."""
    chosen, pictures = [formats] if isinstance(formats, str) else list(formats), findings.pictures
    sources = [*inputs, *{picture.path for picture in pictures if picture.path}]
    names = {picture.name for picture in pictures}
    check_findings_folder(folder, names, findings.parts, chosen, masks, overlays, sources, overwrite)
    with OutputFolder(Path(folder), FIND, overwrite).writing(sources) as scratch:
        write_csv(scratch / "scores.csv", findings.table_columns())
        # An outline whose marks all have one error is told in full by its row of the scores.
        if len(rows := np.flatnonzero(findings.found & (np.ptp(findings.mark_errors, axis=1) > 0))):
            write_csv(scratch / _MARK_ERRORS, _rounded(findings.mark_columns(rows)))
        for kind in chosen:
            _write_marks(findings, kind, scratch / _MARK_FILES[kind], Path(folder))
        readable = np.flatnonzero(findings.status != "unreadable")
        write = partial(_write_pictures, findings, scratch, masks, overlays)
        # Stack by stack, since only the last one that was read is kept.
        for _, run in groupby(readable, lambda row: pictures[row].page is not None and pictures[row].source):
            list(in_threads(write, np.unique(findings.images[[*run]]), thread_count(threads)))
        if overlays:
            write_image(scratch / _SHEET, contact_sheet(findings))


def contact_sheet(findings: Any, most: int = MOST_TILES) -> NDArray[np.uint8]:
    """Return an RGB picture of the doubtful fits, the absent ones, and then the least sure of the rest."""
    ranks = np.select([findings.status == status for status in ("doubtful", "absent", "found")], [0, 1, 2], 3)
    order = np.lexsort((-np.nan_to_num(findings.expected_error), findings.confidence.round(2), ranks))
    rows, tiles = order[ranks[order] < 3][:most], {}
    names = dict(zip(rows, shortened(np.take(findings.names, rows).tolist(), _CAPTION_LETTERS), strict=True))
    for _, group in groupby(np.sort(rows), findings.images.__getitem__):
        image = pixels_of(findings.pictures[(own := list(group))[0]])
        for row in own:
            drawn = Drawn(findings.marks[row], findings.status[row], missing=findings.missing[row])
            caption = f"{names[row]}\n{caption_of(findings, row)}"
            tiles[row] = draw_tile(image, findings.parts, drawn, caption, aspect_of(findings, row))
    return draw_sheet([tiles[row] for row in rows])


def caption_of(findings: Any, row: int) -> str:
    """Return a row's status, confidence and expected error in a few words."""
    error = findings.expected_error[row]
    off = f", about {error:.1f} px off" if findings.found[row] and error >= 0 else ""
    if findings.found[row] and (missing := findings.missing[row].sum()):
        off = f", {missing} missing"
    return f"{findings.status[row]} ({findings.confidence[row]:.2f}){off}"


def image_caption(findings: Any, rows: Any) -> str:
    """Return the caption of an image's one object, or a count of its objects."""
    if len(rows) == 1:
        return caption_of(findings, rows[0])
    return ", ".join(f"{count} {status}" for status, count in sorted(Counter(findings.status[rows]).items()))


def aspect_of(findings: Any, row: int) -> float:
    """Return the height of a row's pixels over their width."""
    return scale.y / scale.x if (scale := findings.spacings[row]) else 1.0


def _rounded(columns: dict[str, Any]) -> dict[str, Any]:
    """Return the columns with their pixels to a hundredth."""
    return {
        title: own.round(2) if getattr(own, "dtype", None) == np.float64 else own
        for title, own in columns.items()
    }


def _write_marks(findings: Any, kind: str, path: Path, folder: Path) -> None:
    """Write the marks to a scratch `path`, which will be moved to `folder`."""
    if kind == "deeplabcut":
        images = [_marked(findings, rows, _as_in_project(picture)) for picture, rows in _images(findings)]
        write_deeplabcut(path, images, findings.parts.mark_names)
    elif kind == "dlib":
        images = []
        for picture, rows in _images(findings):
            image = _marked(findings, rows, _seen_from(folder, picture))
            images.append(image._replace(marks={n: _stored(own, picture) for n, own in image.marks.items()}))
        write_dlib(path, images, findings.parts.mark_names)
    elif not findings.found.any():
        path.touch()
    elif kind == "csv":
        write_outlines(path, findings.outlines, findings.parts)
    else:
        write_outlines(path, _with_files(findings) if kind == "tps" else _as_stored(findings), findings.parts)


def _images(findings: Any) -> list[tuple[Picture, Rows]]:
    """Return each picture that could be read, with the rows of the objects that were found in it."""
    each = (findings.rows_of(image) for image in np.unique(findings.images[findings.status != "unreadable"]))
    return [(findings.pictures[rows[0]], rows[findings.found[rows]]) for rows in each]


def _marked(findings: Any, rows: Rows, file: str) -> MarkedImage:
    numbers = findings.objects[rows].tolist()
    likelihoods = np.where(findings.missing[rows], 0, findings.confidence[rows, None])
    return MarkedImage(
        file,
        dict(zip(numbers, findings.known_marks[rows], strict=True)),
        dict(zip(numbers, likelihoods, strict=True)),
    )


def _as_in_project(picture: Picture) -> str:
    """Return the name by which DeepLabCut knows a frame: its path from the folder of the project."""
    if picture.path is None or picture.page is not None:
        return picture.name
    last = picture.path.absolute().parts[-3:]
    return (
        "/".join(last) if last[0] == "labeled-data" else str(PurePosixPath(picture.name).with_name(last[-1]))
    )


def _seen_from(folder: Path, picture: Picture) -> str:
    """Return the path that dlib follows from the folder of its file. On Windows another drive has none."""
    if picture.path is None or picture.page is not None:
        return picture.name
    path, start = picture.path.resolve(), user_path(folder).resolve()
    return Path(os.path.relpath(path, start) if path.drive == start.drive else path).as_posix()


def _stored(marks: Floats, picture: Picture) -> Floats:
    """Return (marks, 2) upright pixels as stored ones: dlib and ImageJ pass over an orientation tag."""
    if picture.path is None or (geometry := picture.geometry()).orientation == 1:
        return marks
    back = np.linalg.inv(turning(geometry.orientation, geometry.size))
    return marks @ back[:2, :2].T + back[:2, 2]


def _as_stored(findings: Any) -> Outlines:
    """ROIs cannot lack a point, so they have the guesses at missing ones, for the user to correct."""
    whole = replace(findings, missing=np.zeros_like(findings.missing))
    outlines, pictures = whole.outlines, compress(findings.pictures, findings.found)
    pixels = in_pixels(outlines, y_down=True)
    marks = map(_stored, pixels.points.reshape(len(outlines), -1, 2), pictures)
    return replace(pixels, points=np.concatenate(list(marks)))


def _with_files(findings: Any) -> Outlines:
    """Return the outlines with the files that show them, by which tpsDig opens each one's picture."""
    pictures = compress(findings.pictures, findings.found)
    files = [each.path.name if each.path and each.page is None else None for each in pictures]
    return replace(findings.outlines, facts={"image": np.array(files, object)})


def _mask_files(name: str, parts: Parts) -> dict[str, str]:
    if len(parts) == 1:
        return {part.name: f"masks/{name}.png" for part in parts.curves}
    return {part.name: f"masks/{part.name}/{name}.png" for part in parts.curves}


def _write_pictures(findings: Any, folder: Path, masks: bool, overlay: bool, image: int) -> None:
    rows = findings.rows_of(image)
    picture = findings.pictures[rows[0]]
    for part, file in _mask_files(picture.name, findings.parts).items() if masks else ():
        labels = findings.label_image(image, part)
        write_image(folder / file, labels if findings.numbered else np.where(labels, 255, 0).astype(np.uint8))
    if overlay:
        tags = [str(number) if findings.numbered else "" for number in findings.objects[rows]]
        objects = [*map(Drawn, findings.marks[rows], findings.status[rows], tags, findings.missing[rows])]
        caption, aspect = image_caption(findings, rows), aspect_of(findings, rows[0])
        (path := folder / "overlays" / f"{picture.name}.jpg").parent.mkdir(parents=True, exist_ok=True)
        draw_overlay(pixels_of(picture), findings.parts, objects, caption, aspect).save(path, quality=90)
