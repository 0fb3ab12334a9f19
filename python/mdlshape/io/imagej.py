"""ImageJ's regions of interest, alone or in the ROI Manager's zip file."""

import re
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from roifile import ROI_TYPE, ImagejRoi

from ..errors import InputError
from .files import check_unpacked_size, reading
from .options import Options
from .polygons import ellipse
from .records import Record, largest, left_out, loose_points

_CLOSED = (ROI_TYPE.POLYGON, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED)
_OPEN = (ROI_TYPE.POLYLINE, ROI_TYPE.FREELINE)
# ImageJ names a ROI after its slice and its place, and tells equal names apart by a count.
_AUTOMATIC_NAME = re.compile(r"([0-9]{4,}-){1,2}[0-9]{4,}(-[0-9]+)?")


def read(path: Path, options: Options) -> list[Record]:
    """Read a .roi file, or a .zip of them."""
    if path.suffix.lower() == ".roi":
        outline = _outline(path.read_bytes())
        outline.name, outline.scene = None, ""
        return [outline]
    records = []
    with reading(path, "a zip file"), zipfile.ZipFile(path) as packed:
        check_unpacked_size(path)
        for member in packed.infolist():
            inner = PurePosixPath(member.filename)
            if inner.suffix.lower() == ".roi" and not inner.name.startswith("."):
                records.append(outline := _outline(packed.read(member)))
                outline.name = outline.name or inner.stem
                outline.category = None if _AUTOMATIC_NAME.fullmatch(outline.name) else outline.name
    if not records:
        raise InputError("it holds no ImageJ .roi file; unpack it and give the folder")
    slices = {record.scene for record in records}
    for record in records:
        record.scene = f"{path.stem}_{record.scene}" if len(slices) > 1 else ""
    return records


def _outline(data: bytes) -> Record:
    try:
        roi = ImagejRoi.frombytes(data)
        pieces = [np.asarray(piece, float) for piece in roi.coordinates(multi=True)]
    except Exception as error:  # roifile raises errors of many types at damage
        return Record(problem=f"it is damaged, or is not an ImageJ ROI ({error})")
    known: dict[str, Any] = {"name": roi.name, "label": str(roi.group) if roi.group else None, "y_down": True}
    known["scene"] = "_".join(str(page) for page in (roi.position, roi.z_position, roi.t_position) if page)
    said = dict(line.partition(": ")[::2] for line in roi.props.splitlines())
    if {"specimen", "part"} <= said.keys():
        known |= {"name": said["specimen"], "specimen": said["specimen"], "part": said["part"]}
        if roi.roitype == ROI_TYPE.POINT:
            return Record(pieces[0], ends="points", **known)
        known["ends"] = "free" if said.get("ends") == "free" else None
    if roi.roitype == ROI_TYPE.POINT and not roi.composite:
        return loose_points(pieces[0], **known)
    if roi.composite or roi.roitype in _CLOSED or roi.roitype in _OPEN:
        return largest(pieces, roi.composite or roi.roitype in _CLOSED, **known)
    if roi.roitype == ROI_TYPE.OVAL:
        box = (roi.left, roi.top, roi.right - roi.left, roi.bottom - roi.top)
        corner, size = np.reshape(
            (roi.xd, roi.yd, roi.widthd, roi.heightd) if roi.subpixelrect else box, (2, 2)
        )
        return largest([ellipse(corner + size / 2, size / 2)], True, **known)
    return left_out(name=roi.name)
