"""TIFF, with the axes and the calibration that ImageJ and OME add to it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import tifffile
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from ..._support import limits
from ..notes import BY_DPI
from ..records import Scale
from ..units import PIXELS, as_scale, in_unit, unit_name
from . import pillow
from .page import IndexTest, Page, Raster

_OURS = (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE)
_SCREEN_DPI = (1, 72, 96)
_UNITS = {2: "in", 3: "cm", 4: "mm", 5: "µm"}


def pages(path: Path, keep_indices: IndexTest = None) -> Iterator[Page]:
    """Yield each plane, with its channels. Thumbnails and the lesser levels of a pyramid are only copies."""
    with tifffile.TiffFile(path) as tiff:
        first = tiff.pages.first
        if first.photometric not in _OURS or first.compression not in tifffile.TIFF.DECOMPRESSORS:
            # Given a path, Pillow maps the file, and then garbles an image that is turned.
            with path.open("rb") as file:
                yield from (replace(p, scale=_scale(tiff, 0)) for p in pillow.pages(file, keep_indices))
            return
        for number, series in enumerate(tiff.series):
            tags, scale = series.keyframe, _scale(tiff, number)
            if tags.is_reduced:
                continue
            limits.at_most(limits.PIXELS, series.size // tags.samplesperpixel, "pixels", "the image")
            axes = [series.axes.index(axis) for axis in "YXCS" if axis in series.axes][:3]
            axes[2:] = [series.axes.index("S")] if "S" in series.axes else axes[2:]
            planes = np.moveaxis(series.asarray(), axes, range(-len(axes), 0))
            # tifffile calls any three or four planes of an array RGB, though it marks them as an array.
            stacked = series.kind == "shaped" and series.axes == "SYX" and keep_indices is not None
            notes = (BY_DPI,) if scale and scale.unit == "in" and not tiff.is_imagej else ()
            for plane in planes.reshape(-1, *planes.shape[-len(axes) :]):
                pixels = pillow.upright(plane, tags.tags.valueof(pillow.ORIENTATION))
                if stacked and len(np.unique(pixels)) < 3 and np.ptp(pixels, axis=2).any():
                    yield from (Page(mask, scale=scale, notes=notes) for mask in np.moveaxis(pixels, 2, 0))
                else:
                    yield Page(*_shown(pixels, tags, keep_indices), scale, notes=notes)


def _shown(pixels: Raster, tags: tifffile.TiffPage, keep_indices: IndexTest) -> tuple[Raster, bool]:
    """Return the pixels as they are meant, and whether any channels are colours."""
    if tags.photometric == PHOTOMETRIC.PALETTE and pixels.ndim == 2 and tags.colormap is not None:
        if not (keep_indices and keep_indices(pixels)):
            return (tags.colormap.T >> 8 * (tags.colormap.max() > 255)).astype(np.uint8)[pixels * 1], True
    elif tags.photometric == PHOTOMETRIC.MINISWHITE and pixels.dtype.kind in "bu" and not keep_indices:
        pixels = ~pixels
    if tags.photometric == PHOTOMETRIC.RGB:
        return pixels[..., :4], True
    if tags.extrasamples in ((EXTRASAMPLE.ASSOCALPHA,), (EXTRASAMPLE.UNASSALPHA,)):
        return pixels[..., [0, 0, 0, 1]], True
    return pixels, pixels.ndim == 2


def _scale(tiff: tifffile.TiffFile, series: int) -> Scale | None:
    """Return the spacing from OME's record, or else from the resolution, in ImageJ's unit or in TIFF's."""
    page = tiff.series[series].keyframe
    images = ElementTree.fromstring(tiff.ome_metadata).findall(".//{*}Pixels") if tiff.ome_metadata else []
    if (said := images[series].attrib if series < len(images) else {}).get("PhysicalSizeX"):
        unit, y_unit = (said.get(f"PhysicalSize{axis}Unit", "µm") for axis in "XY")
        x, y = float(said["PhysicalSizeX"]), float(said.get("PhysicalSizeY", said["PhysicalSizeX"]))
    else:
        across, down = page.resolution
        x, y = 1 / (across or np.inf), 1 / (down or np.inf)
        unit = _UNITS.get(page.resolutionunit, PIXELS)
        unit = str((tiff.imagej_metadata or {}).get("unit", unit))
        unit = PIXELS if unit_name(unit) == "in" and round(across) in _SCREEN_DPI else unit
        y_unit = str((tiff.imagej_metadata or {}).get("yunit", unit))
    y = in_unit(y, y_unit, unit)
    return as_scale(y, x, unit) if page.tags.valueof(pillow.ORIENTATION, 1) > 4 else as_scale(x, y, unit)
