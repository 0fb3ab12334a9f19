"""DICOM images and segmentations, through the library of the `medical` extra."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..._support import limits
from ...errors import InputError
from ..files import extra_library
from ..units import PIXELS, as_scale
from .dicom_pixels import stored_frames
from .orientation import standard_orientation, turned_pair, turning, upright
from .page import Geometry, IndexTest, Page, Raster

_CENTIMETRES = 3  # among the units of ultrasound


def pages(path: Path, keep_indices: IndexTest = None) -> Iterator[Page]:
    """Yield each frame in the nearest standard view, or each slice of a segmentation."""
    data = _opened(path, with_pixels=True)
    frames = stored_frames(data)
    if "SegmentSequence" in data:
        yield from _segmented_slices(data, frames)
        return
    for frame, pixels in enumerate(frames):
        geometry = _geometry(data, frame)
        pixels = upright(_values(data, frame, pixels, keep_indices), geometry.orientation)
        yield Page.of(pixels, geometry, depth=len(frames))


def geometries(path: Path) -> list[Geometry]:
    """Return that of each frame, without decoding any."""
    data = _opened(path, with_pixels=False)
    return [_geometry(data, frame) for frame in range(int(data.get("NumberOfFrames") or 1))]


def _opened(path: Path, with_pixels: bool) -> Any:
    data = extra_library("pydicom", "medical").dcmread(path, stop_before_pixels=not with_pixels, force=True)
    if "Rows" not in data:
        raise InputError("it is not a DICOM image; 3D Slicer can export a structure set as a NIfTI label map")
    count = int(data.get("NumberOfFrames") or 1) * data.Rows * data.Columns
    limits.at_most(limits.PIXELS, count, "pixels", "the image")
    return data


def _holders(data: Any, frame: int, group: str) -> list[Any]:
    """Return where a frame's attributes may stand: in its own group, in the shared one, and at the top."""
    own = data.get("PerFrameFunctionalGroupsSequence") or []
    groups = [
        *([own[frame]] if frame < len(own) else []),
        *(data.get("SharedFunctionalGroupsSequence") or []),
    ]
    return [*(item for each in groups for item in each.get(group) or []), data]


def _attribute(data: Any, frame: int, group: str, keyword: str) -> Any:
    values = (holder.get(keyword) for holder in _holders(data, frame, group))
    return next((value for value in values if value is not None), None)


def _values(data: Any, frame: int, pixels: Raster, keep_indices: IndexTest) -> Raster:
    """Return what stored pixels stand for: colours, or values such as Hounsfield units."""
    from pydicom.pixels import apply_color_lut, apply_modality_lut

    kind = data.get("PhotometricInterpretation")
    if kind == "PALETTE COLOR":
        return pixels if keep_indices and keep_indices(pixels) else apply_color_lut(pixels, data)
    if pixels.ndim == 3:
        return pixels
    for holder in _holders(data, frame, "PixelValueTransformationSequence"):
        is_rescaled = holder.get("RescaleSlope") and holder.get("RescaleIntercept") is not None
        if is_rescaled or holder.get("ModalityLUTSequence"):
            pixels = apply_modality_lut(pixels, holder).astype(np.float32)
            break
    return pixels.max() - pixels + pixels.min() if kind == "MONOCHROME1" and not keep_indices else pixels


def _geometry(data: Any, frame: int) -> Geometry:
    across, down, unit = _spacing(data, frame)
    cosines = _attribute(data, frame, "PlaneOrientationSequence", "ImageOrientationPatient")
    if np.size(cosines) != 6 or not np.any(cosines):
        return Geometry((data.Columns, data.Rows), as_scale(across, down, unit))
    axes = np.reshape(cosines, (2, 3)).astype(float)
    orientation = standard_orientation(axes)
    size = turned_pair((data.Columns, data.Rows), orientation)
    geometry = Geometry(size, as_scale(*turned_pair((across, down), orientation), unit), orientation)
    corner = _attribute(data, frame, "PlanePositionSequence", "ImagePositionPatient")
    if np.size(corner) != 3 or unit != "mm" or not geometry.scale:
        return geometry
    stored = np.column_stack([axes.T * (across, down), np.array(corner, float)])
    to_patient = stored @ np.linalg.inv(turning(orientation, size))
    return geometry._replace(to_patient=tuple(to_patient.ravel().tolist()))


def _spacing(data: Any, frame: int) -> tuple[float, float, str]:
    """Return the spacing in the patient, or else on the detector. DICOM gives that of the rows first."""
    for keyword in ("PixelSpacing", "ImagerPixelSpacing", "NominalScannedPixelSpacing"):
        if spacing := _attribute(data, frame, "PixelMeasuresSequence", keyword):
            return float(spacing[1]), float(spacing[0]), "mm"
    for region in data.get("SequenceOfUltrasoundRegions", []):
        if region.get("PhysicalUnitsXDirection") == region.get("PhysicalUnitsYDirection") == _CENTIMETRES:
            return abs(region.PhysicalDeltaX), abs(region.PhysicalDeltaY), "cm"
    down, across = data.get("PixelAspectRatio") or (1, 1)
    return across, down, PIXELS


def _segmented_slices(data: Any, frames: Raster) -> Iterator[Page]:
    """Yield each slice with a channel for each segment. A frame holds one segment, or a map of them all."""
    is_map = data.get("SegmentationType") == "LABELMAP"
    labels = {
        item.SegmentNumber: str(item.get("SegmentLabel") or "").strip() for item in data.SegmentSequence
    }
    labels.pop(0, None)  # the ground of a map
    uses = Counter(labels.values())
    names = tuple(
        label if label and uses[label] == 1 else f"{label} {n}".strip() for n, label in labels.items()
    )
    half = int(data.get("MaximumFractionalValue") or 0) / 2
    slices = _frames_by_slice(data, len(frames))
    for own in slices:
        masks = {number: np.zeros(frames.shape[1:], bool) for number in labels}
        if is_map:
            masks = {number: frames[own[0]] == number for number in labels}
        else:
            masks |= {_segment_of(data, frame): frames[frame] > half for frame in own}
        if len(masks) > len(labels):
            raise InputError("one of its frames belongs to none of its segments")
        geometry = _geometry(data, own[0])
        pixels = upright(np.moveaxis(np.array([*masks.values()]), 0, 2), geometry.orientation)
        yield Page.of(pixels, geometry, colour=False, depth=len(slices), segments=names)


def _segment_of(data: Any, frame: int) -> int:
    return _attribute(data, frame, "SegmentIdentificationSequence", "ReferencedSegmentNumber") or 1


def _frames_by_slice(data: Any, count: int) -> list[list[int]]:
    """Return the frames that lie in each place, in order through the patient. Empty ones may be left out."""
    slices: dict[tuple[Any, ...], list[int]] = {}
    seen: Counter[tuple[Any, ...]] = Counter()
    for frame in range(count):
        place = _place(data, frame)
        # A segment that comes to one place again is of a later time, or the file gives no places.
        seen[place, _segment_of(data, frame)] += 1
        slices.setdefault((place, seen[place, _segment_of(data, frame)]), []).append(frame)
    return [slices[key] for key in sorted(slices, key=lambda key: key[0][0])]


def _place(data: Any, frame: int) -> tuple[float, str]:
    """Return how far along the slices' normal a frame lies or, failing that, which image it was drawn on."""
    corner = _attribute(data, frame, "PlanePositionSequence", "ImagePositionPatient")
    cosines = _attribute(data, frame, "PlaneOrientationSequence", "ImageOrientationPatient")
    if np.size(corner) == 3:
        normal = np.cross(*np.reshape(cosines, (2, 3))) if np.size(cosines) == 6 else (0, 0, 1)
        return round(float(np.dot(normal, np.array(corner, float))), 2), ""
    sources = _attribute(data, frame, "DerivationImageSequence", "SourceImageSequence") or [{}]
    return 0, str([sources[0].get(key) for key in ("ReferencedSOPInstanceUID", "ReferencedFrameNumber")])
