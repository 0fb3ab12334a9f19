"""DICOM and NIfTI, through the libraries of the `medical` extra."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..._support import limits
from ...errors import InputError
from ..files import extra_library
from ..records import Scale
from ..units import PIXELS, as_scale
from .page import IndexTest, Page


def pages(path: Path, keep_indices: IndexTest = None) -> Iterator[Page]:
    """Yield each frame or slice."""
    return _nifti(path) if ".nii" in path.name[-7:].lower() else _dicom(path, keep_indices)


def _dicom(path: Path, keep_indices: IndexTest) -> Iterator[Page]:
    pydicom = extra_library("pydicom", "medical")
    data = pydicom.dcmread(path, force=True)
    if "Rows" not in data:
        raise InputError("it is not a DICOM image; 3D Slicer can export a structure set as a NIfTI label map")
    depth, kind = int(data.get("NumberOfFrames") or 1), data.get("PhotometricInterpretation")
    limits.at_most(limits.PIXELS, depth * data.Rows * data.Columns, "pixels", "the image")
    if "TransferSyntaxUID" not in data.file_meta:
        data.file_meta.TransferSyntaxUID = pydicom.uid.ImplicitVRLittleEndian
    for frame, pixels in enumerate(data.pixel_array if depth > 1 else [data.pixel_array]):
        if kind == "PALETTE COLOR" and not (keep_indices and keep_indices(pixels)):
            pixels = pydicom.pixels.apply_color_lut(pixels, data)
        elif kind == "MONOCHROME1" and not keep_indices:
            pixels = pixels.max() - pixels + pixels.min()
        yield Page(pixels, scale=_dicom_scale(data, frame), depth=depth)


def _dicom_scale(data: Any, frame: int) -> Scale | None:
    """Return the spacing in the patient, or else on the detector. DICOM gives that of the rows first."""
    groups = [*data.get("PerFrameFunctionalGroupsSequence", [])[frame : frame + 1]]
    groups += data.get("SharedFunctionalGroupsSequence", [])
    measures = [item for group in groups for item in group.get("PixelMeasuresSequence", [])]
    for title in ("PixelSpacing", "ImagerPixelSpacing", "NominalScannedPixelSpacing"):
        for place in (*measures, data):
            if spacing := place.get(title):
                return as_scale(spacing[1], spacing[0], "mm")
    for region in data.get("SequenceOfUltrasoundRegions", []):
        if region.get("PhysicalUnitsXDirection") == region.get("PhysicalUnitsYDirection") == 3:
            return as_scale(abs(region.PhysicalDeltaX), abs(region.PhysicalDeltaY), "cm")
    down, across = data.get("PixelAspectRatio") or (1, 1)
    return as_scale(across, down, PIXELS)


def _nifti(path: Path) -> Iterator[Page]:
    image = extra_library("nibabel", "medical").load(path)
    header, shape = image.header, (*image.shape, 1, 1)
    limits.at_most(limits.PIXELS, np.prod(shape, dtype=object), "pixels", "the image")
    # A single slice may lie across any axis. Those of a volume are taken along the third.
    plane = [axis for axis in range(3) if shape[axis] > 1][:2]
    if len(plane) < 2:
        raise InputError(f"its shape is {image.shape}, which is no image")
    voxels = np.asarray(image.dataobj)
    slices = np.moveaxis(voxels, plane[::-1], (-2, -1)) if voxels.ndim < 4 else voxels.T
    slices = slices.reshape(-1, shape[plane[1]], shape[plane[0]])
    # Slices are seen from the same side of the patient, whichever way a file counts its voxels.
    normal = np.cross(*image.affine[:3, plane].T) * (1, -1, 1)
    if (header["sform_code"] or header["qform_code"]) and normal[abs(normal).argmax()] < 0:
        slices = slices[:, ::-1]
    x, y = (float(str(header.get_zooms()[axis])) for axis in plane)
    unit = header.get_xyzt_units()[0]
    scale = as_scale(x, y, unit if unit != "unknown" else PIXELS if x == y == 1 else "mm")
    for pixels in slices:
        pixels = np.stack([pixels[name] for name in pixels.dtype.names], 2) if pixels.dtype.names else pixels
        yield Page(pixels.astype(pixels.dtype.newbyteorder("=")), scale=scale, depth=len(slices))
