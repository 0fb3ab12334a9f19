"""ImageJ's regions of interest, alone or in the ROI Manager's zip file."""

import zipfile
from pathlib import Path, PurePosixPath

import numpy as np
from roifile import ROI_TYPE, ImagejRoi

from ..errors import InputError
from .files import check_unpacked_size, reading
from .options import Options
from .records import Record, ellipse, largest, left_out

_CLOSED = (ROI_TYPE.POLYGON, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED)
_OPEN = (ROI_TYPE.POLYLINE, ROI_TYPE.FREELINE)


def read(path: Path, options: Options) -> list[Record]:
    """Read a .roi file, or a .zip of them."""
    if path.suffix.lower() == ".roi":
        outline = _outline(path.read_bytes())
        outline.name = None
        return [outline]
    records = []
    with reading(path, "a zip file"), zipfile.ZipFile(path) as packed:
        check_unpacked_size(path)
        for member in packed.infolist():
            inner = PurePosixPath(member.filename)
            if inner.suffix.lower() == ".roi" and not inner.name.startswith("."):
                records.append(outline := _outline(packed.read(member)))
                outline.name = outline.name or inner.stem
    if not records:
        raise InputError("it holds no ImageJ .roi file; unpack it and give the folder")
    return records


def _outline(data: bytes) -> Record:
    try:
        roi = ImagejRoi.frombytes(data)
        pieces = [np.asarray(piece, float) for piece in roi.coordinates(multi=True)]
    except Exception as error:  # roifile raises errors of many types at damage
        return Record(problem=f"it is damaged, or is not an ImageJ ROI ({error})")
    known = {"name": roi.name, "label": str(roi.group) if roi.group else None, "y_down": True}
    if roi.composite or roi.roitype in _CLOSED or roi.roitype in _OPEN:
        return largest(pieces, roi.composite or roi.roitype in _CLOSED, **known)
    if roi.roitype == ROI_TYPE.OVAL:
        box = (roi.left, roi.top, roi.right - roi.left, roi.bottom - roi.top)
        corner, size = np.reshape(
            (roi.xd, roi.yd, roi.widthd, roi.heightd) if roi.subpixelrect else box, (2, 2)
        )
        return largest([ellipse(corner + size / 2, size / 2)], True, **known)
    return left_out(name=roi.name)
