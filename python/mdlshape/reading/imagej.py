"""ImageJ's regions of interest, alone or in the ROI Manager's zip file."""

import re
from math import comb
from pathlib import Path
from typing import Any

import numpy as np
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from .._support.collector import collector_paused
from ..errors import InputError
from ..specimens.packing import Floats
from .files import is_hidden, opened_zip, reading
from .masks.objects import without_staircase
from .options import Options
from .pieces import drawn_area, drawn_lines
from .polygons import ellipse, spline
from .records import Record, left_out, loose_points

_CLOSED = (ROI_TYPE.POLYGON, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED, ROI_TYPE.OVAL)
_OPEN = (ROI_TYPE.POLYLINE, ROI_TYPE.FREELINE)
# ImageJ names a ROI after its slice and its place, and tells equal names apart by a count.
_AUTOMATIC_NAME = re.compile(r"([0-9]{4,}-){1,2}[0-9]{4,}(-[0-9]+)?")
_SPLINE_FIT = int(ROI_OPTIONS.SPLINE_FIT)
_CHORDS = 32  # of one stretch of a curve


@collector_paused()
def read(path: Path, options: Options) -> list[Record]:
    """Read a .roi file, or a .zip of them."""
    if path.suffix.lower() == ".roi":
        outline = _outline(path.read_bytes())
        outline.name, outline.scene = None, ""
        return [outline]
    records, others = [], []
    with reading(path, "a zip file"), opened_zip(path) as packed:
        for member in packed.infolist():
            name = member.filename.rpartition("/")[2]
            if not name or is_hidden(name):
                continue
            if name.lower().endswith(".roi"):
                records.append(outline := _outline(packed.read(member)))
                outline.name = outline.name or name[:-4]
                outline.category = None if _AUTOMATIC_NAME.fullmatch(outline.name) else outline.name
            else:
                others.append(left_out("files in a zip that are no ROIs were left out", name=name))
    if not records:
        raise InputError("it holds no ImageJ .roi file; unpack it and give the folder")
    slices, areas = {record.scene for record in records}, any(record.corner_origin for record in records)
    for record in records:
        # Beside areas, lines and points keep the numbers that ImageJ shows for them.
        record.corner_origin |= areas and not record.closed
        record.scene = f"{path.stem}_{record.scene}" if len(slices) > 1 else ""
    return records + others


def _outline(data: bytes) -> Record:
    try:
        roi = ImagejRoi.frombytes(data)
        pieces = _pieces(roi)
    except Exception as error:  # roifile raises errors of many types at damage
        return Record(problem=f"it is damaged, or is not an ImageJ ROI ({error})")
    known: dict[str, Any] = {"name": roi.name, "label": str(roi.group) if roi.group else None, "y_down": True}
    known["scene"] = "_".join(map(str, filter(None, (roi.position, roi.z_position, roi.t_position))))
    said = dict(line.partition(": ")[::2] for line in roi.props.splitlines()) if roi.props else {}
    is_area = roi.roitype in _CLOSED or roi.composite
    if said.get("shifted") == "0.5":
        pieces = [piece - 0.5 for piece in pieces]
    else:
        known["corner_origin"] = is_area
    if "specimen" in said and "part" in said:
        known |= {"name": said["specimen"], "specimen": said["specimen"], "part": said["part"]}
        if roi.roitype == ROI_TYPE.POINT:
            return Record(pieces[0], ends="points", **known)
        known["ends"] = "free" if said.get("ends") == "free" else None
    if is_area:
        outline = drawn_area(pieces, **known)
        return without_staircase(outline, roi.roitype == ROI_TYPE.TRACED)
    if roi.roitype == ROI_TYPE.POINT:
        return loose_points(pieces[0], **known)
    return drawn_lines(pieces, **known) if roi.roitype in _OPEN else left_out(name=roi.name)


def _pieces(roi: ImagejRoi) -> list[Floats]:
    """Return the curves that ImageJ draws."""
    if roi.multi_coordinates is not None:
        return _path_rings(roi.multi_coordinates.tolist())
    if roi.roitype == ROI_TYPE.OVAL:
        box = (roi.left, roi.top, roi.right - roi.left, roi.bottom - roi.top)
        corner, size = np.reshape(
            (roi.xd, roi.yd, roi.widthd, roi.heightd) if roi.subpixelrect else box, (2, 2)
        )
        return [ellipse(corner + size / 2, size / 2)]
    points = np.asarray(roi.coordinates(), float)
    fitted = int(roi.options) & _SPLINE_FIT and len(points) > 2
    return [spline(points, roi.roitype in _CLOSED, 0.5, _CHORDS) if fitted else points]


def _path_rings(path: list[float]) -> list[Floats]:
    """Return the rings of a Java path: 0 moves, 1 to 3 draw a Bézier curve of that degree, and 4 closes."""
    rings: list[list[Any]] = []
    at, along = 0, np.linspace(0, 1, _CHORDS + 1)[1:, None]
    while at < len(path):
        degree = int(path[at])
        numbers = path[at + 1 : at + 1 + (2, 2, 4, 6, 0)[degree]]
        at += 1 + len(numbers)
        if degree == 0:
            rings.append([numbers])
        elif degree == 1:
            rings[-1].append(numbers)
        elif numbers:
            k, controls = np.arange(degree + 1), np.reshape([*rings[-1][-1], *numbers], (-1, 2))
            weights = [comb(degree, i) for i in k] * along**k * (1 - along) ** (degree - k)
            rings[-1] += (weights @ controls).tolist()
    return [np.array(ring, float) for ring in rings]
