"""ImageJ's regions of interest, alone or in the ROI Manager's zip file."""

from math import comb
from pathlib import Path
from typing import Any

import numpy as np
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from .._support.collector import collector_paused
from ..errors import InputError
from ..specimens.packing import Floats
from ..specimens.parts import UNNAMED
from .constants import IMAGEJ_ROI_NAME
from .files import is_hidden, opened_zip, reading
from .gathering import NamedPart, gathered
from .masks.objects import without_staircase
from .notes import Note
from .options import Options
from .pieces import drawn, drawn_area, drawn_lines
from .polygons import ellipse, spline
from .records import Drawn, Fault, Frame, Record, Trace, left_out

_CLOSED = (ROI_TYPE.POLYGON, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED, ROI_TYPE.OVAL)
_OPEN = (ROI_TYPE.POLYLINE, ROI_TYPE.FREELINE)
_SPLINE_FIT = int(ROI_OPTIONS.SPLINE_FIT)
_NO_ROIS = Note("files in a zip that are no ROIs were left out")
_FROM_CORNER, _FROM_CENTRE = Frame(y_down=True, corner_origin=True), Frame(y_down=True)
_CHORDS = 32  # of one stretch of a curve


@collector_paused()
def read(path: Path, options: Options) -> list[Record]:
    """Read a .roi file, or a .zip of them."""
    if path.suffix.lower() == ".roi":
        record, said = _outline(path.read_bytes())
        record.tag.name = None
        if isinstance(record, Drawn):
            record.scene = ""
        return _with_parts_gathered([(record, said)])
    rois, others = [], list[Record]()
    with reading(path, "a zip file"), opened_zip(path) as packed:
        for member in packed.infolist():
            name = member.filename.rpartition("/")[2]
            if not name or is_hidden(name):
                continue
            if name.lower().endswith(".roi"):
                rois.append(roi := _outline(packed.read(member)))
                roi[0].tag.name = roi[0].tag.name or name[:-4]
            else:
                others.append(left_out(_NO_ROIS, name))
    if not rois:
        raise InputError("it holds no ImageJ .roi file; unpack it and give the folder")
    shapes = [record for record, _ in rois if isinstance(record, Drawn)]
    slices, has_areas = {shape.scene for shape in shapes}, any(shape.frame.corner_origin for shape in shapes)
    for shape in shapes:
        shape.category = None if IMAGEJ_ROI_NAME.fullmatch(shape.tag.name or "") else shape.tag.name
        shape.scene = f"{path.stem}_{shape.scene}" if len(slices) > 1 else ""
        # Beside areas, lines and points keep the numbers that ImageJ shows for them.
        if has_areas and shape.trace.ends != "closed":
            shape.frame = _FROM_CORNER
    return _with_parts_gathered(rois) + others


def _with_parts_gathered(rois: list[tuple[Record, dict[str, str]]]) -> list[Record]:
    """Put together the ROIs whose properties name their specimen and part, as `write_marks` does."""
    parts: list[tuple[str, NamedPart]] = []
    rest = []
    for record, said in rois:
        if isinstance(record, Drawn) and "specimen" in said and "part" in said:
            record.tag.name = said["specimen"]
            if said.get("ends") == "free":
                record.parts = {UNNAMED: record.trace._replace(ends="free")}
            parts.append((said["specimen"], (said["part"], record)))
        else:
            rest.append(record)
    return [*gathered(parts), *rest]


def _outline(data: bytes) -> tuple[Record, dict[str, str]]:
    """Return a ROI, and its properties."""
    try:
        roi = ImagejRoi.frombytes(data)
        pieces = _pieces(roi)
    except Exception as error:  # roifile raises errors of many types at damage
        return Fault(f"it is damaged, or is not an ImageJ ROI ({error})"), {}
    said = dict(line.partition(": ")[::2] for line in roi.props.splitlines()) if roi.props else {}
    is_area, is_shifted = roi.roitype in _CLOSED or roi.composite, said.get("shifted") == "0.5"
    if is_shifted:
        pieces = [piece - 0.5 for piece in pieces]
    frame = _FROM_CORNER if is_area and not is_shifted else _FROM_CENTRE
    if is_area:
        shape = without_staircase(drawn_area(pieces, frame), roi.roitype == ROI_TYPE.TRACED)
    elif roi.roitype == ROI_TYPE.POINT:
        shape = drawn(Trace(pieces[0], "points"), frame)
    elif roi.roitype in _OPEN:
        shape = drawn_lines(pieces, frame)
    else:
        return left_out(name=roi.name), said
    shape.tag.name, shape.tag.label = roi.name, str(roi.group) if roi.group else None
    shape.scene = "_".join(map(str, filter(None, (roi.position, roi.z_position, roi.t_position))))
    return shape, said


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
