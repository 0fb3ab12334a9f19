"""TIFF, with the axes and the calibration that ImageJ and OME add to it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from ..._support import limits
from ..notes import BY_DPI, Note
from ..records import Scale
from ..units import PIXELS, as_scale, in_unit, unit_name
from . import pillow
from .ome import Ome, Plane
from .orientation import ORIENTATION, as_orientation, turned_pair, upright
from .page import Geometry, IndexTest, Page, Raster, are_labels

_OURS = (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE)
_SCREEN_DPI = (1, 72, 96)
# What cameras, scanners and editors write. Any other number to the centimetre is a calibration.
_USUAL_DPI = (72, 96, 100, 120, 144, 150, 180, 200, 220, 240, 300, 350, 400, 600, 720, 800, 1200, 2400)
_UNITS = {2: "in", 3: "cm", 4: "mm", 5: "µm"}
_PAGE_NUMBER = 297


class _Image:
    """The pages that hold an image or a stack: a series of tifffile's, or the channels of one slice.

    Attributes:
        tags: Those of its first page.
        number: Its place among the images of OME's record, or None.
        channel: As in `Page`.
    """

    def __init__(
        self, source: Any, number: int | None = None, channel: tuple[int, int] | None = None
    ) -> None:
        self.source, self.number, self.channel = source, number, channel
        first = source[0] if isinstance(source, list) else source
        self.tags, self.axes, self.shape = first.keyframe, first.axes, first.shape
        if isinstance(source, list) and len(source) > 1:
            self.axes, self.shape = "C" + self.axes, (len(source), *self.shape)

    @property
    def plane_axes(self) -> list[int]:
        """The axes of y, x and any samples or else channels."""
        return [
            self.axes.index(axis)
            for axis in ("Y", "X", "S" if "S" in self.axes else "C")
            if axis in self.axes
        ]

    def __len__(self) -> int:
        return math.prod(self.shape) // (math.prod(self.shape[axis] for axis in self.plane_axes) or 1)

    def planes(self) -> Raster:
        """Return (planes, h, w) or (planes, h, w, channels)."""
        if not isinstance(self.source, list):
            pixels = self.source.asarray()
        else:
            pixels = np.reshape([page.asarray() for page in self.source], self.shape)
        axes = self.plane_axes
        planes = np.moveaxis(pixels, axes, range(-len(axes), 0))
        return planes.reshape(-1, *planes.shape[-len(axes) :])


def pages(path: Path, keep_indices: IndexTest = None) -> Iterator[Page]:
    """Yield each plane, with its channels. Thumbnails and the lesser levels of a pyramid are only copies."""
    with tifffile.TiffFile(path) as tiff:
        ome, first = Ome(tiff, path), tiff.pages.first
        if first.photometric not in _OURS or first.compression not in tifffile.TIFF.DECOMPRESSORS:
            yield from _through_pillow(path, tiff, keep_indices)
            return
        images = _images(tiff, ome)
        count = sum(math.prod(image.shape) // image.tags.samplesperpixel for image in images)
        limits.at_most(limits.PIXELS, count, "pixels", "the image")
        for image in images:
            geometry, notes = _geometry(
                tiff, image.tags, None if image.number is None else ome.scale(image.number)
            )
            # tifffile calls any three or four planes of an array RGB, though it marks them as an array.
            stacked = tiff.is_shaped and image.axes == "SYX" and keep_indices is not None
            for plane in image.planes():
                pixels = upright(plane, geometry.orientation)
                if stacked and len(np.unique(pixels)) < 3 and np.ptp(pixels, axis=2).any():
                    yield from (Page.of(mask, geometry, notes=notes) for mask in np.moveaxis(pixels, 2, 0))
                else:
                    pixels, colour = _shown(pixels, image.tags, keep_indices)
                    yield Page.of(pixels, geometry, colour=colour, notes=notes, channel=image.channel)


def geometries(path: Path) -> list[Geometry]:
    """Return that of each page, without decoding any."""
    with tifffile.TiffFile(path) as tiff:
        ome, each = Ome(tiff, path), []
        for image in _images(tiff, ome):
            stated = None if image.number is None else ome.scale(image.number)
            each += [_geometry(tiff, image.tags, stated)[0]] * len(image)
        return each


def _images(tiff: tifffile.TiffFile, ome: Ome) -> list[_Image]:
    # tifffile would give each file of a set the planes of them all.
    if ome.is_set and (planes := ome.own_planes()):
        return _slices_of_set(tiff, ome, planes)
    # A program that gives its pages a structure describes it, and to look for one is slow.
    is_described = tiff.pages.first.description or tiff.flags - {"uniform"}
    if is_described and not ome.is_set and tiff.series[0].kind not in ("generic", "uniform"):
        return [_Image(one, number) for number, one in enumerate(tiff.series) if not one.keyframe.is_reduced]
    # It would also sort plain pages by their sizes, and give them all the first one's resolution.
    plain = [page for page in _all_pages(tiff) if not (page.is_reduced or page.is_mask)]
    numbers = [page.tags.valueof(_PAGE_NUMBER) for page in plain]
    if all(isinstance(number, tuple) for number in numbers) and len(set(numbers)) == len(numbers):
        plain.sort(key=lambda page: page.tags.valueof(_PAGE_NUMBER))
    return list(map(_Image, plain))


def _all_pages(tiff: tifffile.TiffFile) -> list[tifffile.TiffPage]:
    return [page.aspage() for page in tiff.pages]


def _slices_of_set(tiff: tifffile.TiffFile, ome: Ome, planes: list[Plane]) -> list[_Image]:
    slices: dict[object, list[Plane]] = {}
    for plane in planes:
        slices.setdefault((plane.image, plane.moment), []).append(plane)
    images = []
    for own in slices.values():
        own.sort(key=lambda plane: plane.channel)
        number, count = own[0].image, ome.channel_count(own[0].image)
        own_pages = [tiff.pages[plane.page].aspage() for plane in own]
        if len(own) == count:
            images.append(_Image(own_pages, number))
        else:
            images += [
                _Image(page, number, (p.channel + 1, count)) for page, p in zip(own_pages, own, strict=True)
            ]
    return images


def _through_pillow(path: Path, tiff: tifffile.TiffFile, keep_indices: IndexTest) -> Iterator[Page]:
    # Given a path, Pillow maps the file, and then garbles an image that is turned.
    with path.open("rb") as file:
        for page, tags in zip(pillow.pages(file, keep_indices), _all_pages(tiff), strict=False):
            if not tags.is_reduced:
                geometry, notes = _geometry(tiff, tags, None)
                yield replace(page, scale=geometry.scale, orientation=geometry.orientation, notes=notes)


def _shown(pixels: Raster, tags: tifffile.TiffPage, keep_indices: IndexTest) -> tuple[Raster, bool]:
    """Return the pixels as they are meant, and whether any channels are colours."""
    if tags.photometric == PHOTOMETRIC.PALETTE and pixels.ndim == 2 and tags.colormap is not None:
        # The standard has 16 bits a colour, and some programs write 8.
        palette = tags.colormap.T >> 8 if tags.colormap.max() > 255 else tags.colormap.T
        if not (keep_indices and are_labels(pixels, palette, keep_indices)):
            return palette.astype(np.uint8)[pixels.astype(int)], True
    elif tags.photometric == PHOTOMETRIC.MINISWHITE and pixels.dtype.kind in "bu" and not keep_indices:
        pixels = ~pixels
    if tags.photometric == PHOTOMETRIC.RGB:
        return pixels[..., :4], True
    if tags.extrasamples in ((EXTRASAMPLE.ASSOCALPHA,), (EXTRASAMPLE.UNASSALPHA,)):
        return pixels[..., [0, 0, 0, 1]], True
    return pixels, pixels.ndim == 2


def _geometry(
    tiff: tifffile.TiffFile, tags: tifffile.TiffPage, stated: Scale | None
) -> tuple[Geometry, tuple[Note, ...]]:
    """Return a page's geometry with the scale that OME has `stated`, or else with its resolution."""
    orientation = as_orientation(tags.tags.valueof(ORIENTATION))
    scale = stated or _resolution(tags, tiff.imagej_metadata or {})
    is_dpi = scale and not stated and scale.unit == "in" and not tiff.is_imagej
    scale = scale and as_scale(*turned_pair((scale.x, scale.y), orientation), scale.unit)
    size = turned_pair((tags.imagewidth, tags.imagelength), orientation)
    return Geometry(size, scale, orientation), (BY_DPI,) if is_dpi else ()


def _resolution(tags: tifffile.TiffPage, imagej: dict[str, Any]) -> Scale | None:
    across, down = tags.resolution
    unit = str(imagej.get("unit", _UNITS.get(tags.resolutionunit, PIXELS)))
    if unit == "cm" and not imagej and _as_dpi(across) and _as_dpi(down):
        across, down, unit = _as_dpi(across), _as_dpi(down), "in"
    if unit_name(unit) == "in" and round(across) in _SCREEN_DPI:
        return as_scale(down, across, PIXELS)
    y = in_unit(1 / (down or np.inf), str(imagej.get("yunit", unit)), unit)
    return as_scale(1 / (across or np.inf), y, unit)


def _as_dpi(per_centimetre: float) -> int:
    """Return the usual resolution that this is, or 0. Some programs round it, or cut it to a whole number."""
    for dpi in _USUAL_DPI:
        exact = dpi / 2.54
        if abs(per_centimetre - exact) < 0.06 or per_centimetre in (int(exact), round(exact)):
            return dpi
    return 0
