"""NIfTI, through the library of the `medical` extra."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..._support import limits
from ...errors import InputError
from ..files import extra_library
from ..units import PIXELS, as_scale, in_unit
from .orientation import turning, upright
from .page import Geometry, IndexTest, Page

_ROWS_REVERSED = 4


def pages(path: Path, keep_indices: IndexTest = None) -> Iterator[Page]:
    """Yield each slice."""
    image, plane = _opened(path)
    voxels, each = np.asarray(image.dataobj), _geometries(image, plane)
    slices = np.moveaxis(voxels, plane[::-1], (-2, -1)) if voxels.ndim < 4 else voxels.T
    slices = slices.reshape(-1, *each[0].size[::-1])
    depth = (*image.shape, 1)[3 - sum(plane)]
    for number, (pixels, geometry) in enumerate(zip(slices, each, strict=True)):
        pixels = np.stack([pixels[name] for name in pixels.dtype.names], 2) if pixels.dtype.names else pixels
        pixels = upright(pixels, geometry.orientation).astype(pixels.dtype.newbyteorder("="))
        volume = (number // depth + 1, number % depth + 1) if len(each) > depth else None
        yield Page.of(pixels, geometry, depth=len(each), volume=volume)


def geometries(path: Path) -> list[Geometry]:
    """Return that of each page, without decoding any."""
    return _geometries(*_opened(path))


def _opened(path: Path) -> tuple[Any, list[int]]:
    """Return the image, and the axes of its slices. A single one may lie across any; else the first two."""
    image = extra_library("nibabel", "medical").load(path)
    limits.at_most(limits.PIXELS, np.prod(image.shape, dtype=object), "pixels", "the image")
    plane = [axis for axis, length in enumerate(image.shape[:3]) if length > 1][:2]
    if len(plane) < 2 or min(image.shape) < 1:
        raise InputError(f"its shape is {image.shape}, which is no image")
    return image, plane


def _geometries(image: Any, plane: list[int]) -> list[Geometry]:
    header, shape = image.header, (*image.shape, 1)
    size, across = (shape[plane[0]], shape[plane[1]]), 3 - sum(plane)
    x, y = (float(str(header.get_zooms()[axis])) for axis in plane)
    unit = header.get_xyzt_units()[0]
    scale = as_scale(x, y, unit if unit != "unknown" else PIXELS if x == y == 1 else "mm")
    count = int(np.prod(shape)) // (size[0] * size[1])
    if not (header["sform_code"] or header["qform_code"]):
        return [Geometry(size, scale)] * count
    # NIfTI counts towards the right and the front, where DICOM counts away from them.
    affine = image.affine[:3] * [[-1], [-1], [1]] * (1 if unit == "unknown" else in_unit(1, unit, "mm"))
    # Slices are seen from the same side of the patient, whichever way a file counts its voxels.
    normal = np.cross(*affine[:, plane].T) * (-1, 1, 1)
    orientation = _ROWS_REVERSED if normal[abs(normal).argmax()] < 0 else 1
    to_stored, each = np.linalg.inv(turning(orientation, size)), []
    for number in range(count):
        corner = affine[:, 3] + number % shape[across] * affine[:, across]
        to_patient = np.column_stack([affine[:, plane], corner]) @ to_stored
        each.append(Geometry(size, scale, orientation, tuple(to_patient.ravel().tolist())))
    return each
