"""Writing what a finder found: tables, marks, masks, overlays and the contact sheet."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import compress, groupby
from pathlib import Path
from posixpath import dirname
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._support.arguments import one_of, thread_count
from .._support.atomic import PathLike
from .._support.output_folder import OutputFolder
from .._support.record import FIND
from .._support.short_names import shortened
from ..errors import InputError
from ..reading.images.specimen_images import pixels_of
from ..specimens.outlines import Outlines
from ..specimens.parts import Parts
from ..writing.csv_files import write_csv
from ..writing.images import write_image
from ..writing.marks import write_outlines
from .locating import in_threads
from .overlays import draw_overlay, draw_sheet, draw_tile

if TYPE_CHECKING:
    from .findings import Findings

MOST_TILES = 60

_MARK_FILES = {"csv": "marks.csv", "tps": "marks.tps", "imagej": "marks_RoiSet.zip"}
_CAPTION_LETTERS = 30  # as many as fit across a tile
_SHEET = "contact_sheet.jpg"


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
    files = ["scores.csv", _SHEET] if overlays else ["scores.csv"]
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
    findings: "Findings",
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
        for kind, path in ((kind, scratch / _MARK_FILES[kind]) for kind in chosen):
            if findings.found.any():
                outlines = _with_files(findings) if kind == "tps" else findings.outlines
                write_outlines(path, outlines, findings.parts)
            else:
                path.touch()
        readable = np.flatnonzero(findings.status != "unreadable")
        write = partial(_write_pictures, findings, scratch, masks, overlays)
        # Stack by stack, since only the last one that was read is kept.
        for _, rows in groupby(readable, lambda row: pictures[row].page is not None and pictures[row].source):
            list(in_threads(write, np.unique(findings.images[[*rows]]), thread_count(threads)))
        if overlays:
            write_image(scratch / _SHEET, contact_sheet(findings))


def contact_sheet(findings: "Findings", most: int = MOST_TILES) -> NDArray[np.uint8]:
    """Return an RGB picture of the doubtful fits, the absent ones, and then the least sure of the rest."""
    ranks = np.select([findings.status == status for status in ("doubtful", "absent", "found")], [0, 1, 2], 3)
    order = np.lexsort((-np.nan_to_num(findings.expected_error), findings.confidence.round(2), ranks))
    rows, tiles = order[ranks[order] < 3][:most], {}
    names = dict(zip(rows, shortened(np.take(findings.names, rows).tolist(), _CAPTION_LETTERS), strict=True))
    for _, group in groupby(np.sort(rows), findings.images.__getitem__):
        image = pixels_of(findings.pictures[(own := list(group))[0]])
        for row in own:
            drawn = findings.marks[row], findings.status[row], ""
            caption = f"{names[row]}\n{caption_of(findings, row)}"
            tiles[row] = draw_tile(image, findings.parts, drawn, caption, aspect_of(findings, row))
    return draw_sheet([tiles[row] for row in rows])


def caption_of(findings: "Findings", row: int) -> str:
    """Return a row's status, confidence and expected error in a few words."""
    error = findings.expected_error[row]
    off = f", about {error:.1f} px off" if findings.found[row] and error >= 0 else ""
    return f"{findings.status[row]} ({findings.confidence[row]:.2f}){off}"


def image_caption(findings: "Findings", rows: Any) -> str:
    """Return the caption of an image's one object, or a count of its objects."""
    if len(rows) == 1:
        return caption_of(findings, rows[0])
    return ", ".join(f"{count} {status}" for status, count in sorted(Counter(findings.status[rows]).items()))


def aspect_of(findings: "Findings", row: int) -> float:
    """Return the height of a row's pixels over their width."""
    return scale.y / scale.x if (scale := findings.spacings[row]) else 1.0


def _with_files(findings: "Findings") -> Outlines:
    """Return the outlines with the files that show them, by which tpsDig opens each one's picture."""
    pictures = compress(findings.pictures, findings.found)
    files = [each.path.name if each.path and each.page is None else None for each in pictures]
    return replace(findings.outlines, facts={"image": np.array(files, object)})


def _mask_files(name: str, parts: Parts) -> dict[str, str]:
    if len(parts) == 1:
        return {part.name: f"masks/{name}.png" for part in parts.curves}
    return {part.name: f"masks/{part.name}/{name}.png" for part in parts.curves}


def _write_pictures(findings: "Findings", folder: Path, masks: bool, overlay: bool, image: int) -> None:
    rows = findings.rows_of(image)
    picture = findings.pictures[rows[0]]
    for part, file in _mask_files(picture.name, findings.parts).items() if masks else ():
        labels = findings.label_image(image, part)
        write_image(folder / file, labels if findings.numbered else (labels > 0) * np.uint8(255))
    if overlay:
        tags = [str(number) if findings.numbered else "" for number in findings.objects[rows]]
        objects = [*zip(findings.marks[rows], findings.status[rows], tags, strict=True)]
        caption, aspect = image_caption(findings, rows), aspect_of(findings, rows[0])
        (path := folder / "overlays" / f"{picture.name}.jpg").parent.mkdir(parents=True, exist_ok=True)
        draw_overlay(pixels_of(picture), findings.parts, objects, caption, aspect).save(path, quality=90)
