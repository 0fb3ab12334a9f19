"""Writing sets of ImageJ ROIs."""

import re
import zipfile
from itertools import product
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..reading.images.orientation import turning
from ..specimens.outlines import Outlines
from ..specimens.parts import Parts
from ..specimens.pixels import in_pixels

_WIDE_CHARACTERS = r"[\ud800-\udfff\U00010000-\U0010ffff]"
_ROI_REACH = 30_000  # a ROI's bounds are 16-bit numbers


def write_rois(path: Path, marks: Outlines, parts: Parts) -> None:
    """Write each part's marks as a sub-pixel polygon, polyline or set of points, in pixels with y down."""
    from roifile import ROI_TYPE, ImagejRoi

    pixels = in_pixels(marks, y_down=True).points.reshape(len(marks), -1, 2)
    # ImageJ passes over an orientation tag, and shows the pixels as they are stored.
    orientations = marks.frames.filled("orientations")
    for row in np.flatnonzero(orientations != 1):
        back = np.linalg.inv(turning(int(orientations[row]), marks.frames.image_sizes[row]))
        pixels[row] = pixels[row] @ back[:2, :2].T + back[:2, 2]
    if not abs(pixels).max() < _ROI_REACH:
        raise InputError(
            f"ImageJ ROIs cannot hold coordinates beyond {_ROI_REACH:,}, or missing ones; write CSV or TPS"
        )
    # Shapes that are smaller than a pixel lie on no image, and a shift would round them away.
    on_images = bool(np.ptp(pixels) > 1)
    kinds = {"closed": ROI_TYPE.POLYGON, "points": ROI_TYPE.POINT}
    with zipfile.ZipFile(path, "w") as packed:
        for number, ((specimen, shape), part) in enumerate(
            product(zip(marks.names, pixels, strict=True), parts.each), 1
        ):
            name = f"{specimen} {part.name}" if len(parts) > 1 else specimen
            # ImageJ counts from the corner of a pixel for areas, and from its centre for lines and points.
            shift = 0.5 if (part.closed and on_images) or marks.pixel_centres is not None else 0
            roi = ImagejRoi.frompoints(np.float32(shape[part.marks] + shift), name=_narrow(name))
            roi.roitype = kinds.get(part.ends, ROI_TYPE.POLYLINE)
            said = {} if parts.is_one_curve else {"specimen": specimen, "part": part.name, "ends": part.ends}
            said |= {"shifted": "0.5"} if shift and marks.pixel_centres is None else {}
            roi.props = "".join(f"{key}: {_narrow(' '.join(t.splitlines()))}\n" for key, t in said.items())
            stem = re.sub(r"[^\w-]", "_", name)[:80]
            packed.writestr(zipfile.ZipInfo(f"{number:04}_{stem}.roi"), roi.tobytes())


def _narrow(text: str) -> str:
    # roifile miscounts the characters that take two UTF-16 units.
    return re.sub(_WIDE_CHARACTERS, "?", text)
