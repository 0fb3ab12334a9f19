"""PNG, JPEG and the other formats that Pillow reads."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageSequence

from ..._support import limits
from ...errors import InputError
from ..units import PIXELS, as_scale
from .page import IndexTest, Page, Raster

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM", "TIFF", "WEBP")
ORIENTATION = 274
"""The tag, in TIFF and EXIF, that says how the stored pixels are turned. From 5 on, rows are columns."""


def pages(file: Any, keep_indices: IndexTest = None) -> Iterator[Page]:
    """Yield each image of a path or an open file."""
    with _opened(file) as opened:
        # A camera's JPEG may carry previews as further frames.
        for frame in [opened] if opened.format == "MPO" else ImageSequence.Iterator(opened):
            limits.at_most(limits.PIXELS, frame.width * frame.height, "pixels", "the image")
            across, down = frame.info.get("dpi") or frame.info.get("aspect") or (1, 1)
            deep = opened.format == "PNG" and opened.mode.startswith("RGB") and ";16" in str(opened.tile)
            pixels = _deep_colours(file) if deep else _pixels(frame, keep_indices)
            # Pillow turns a TIFF as it loads it, and then drops the tag.
            orientation = frame.getexif().get(ORIENTATION, 1)
            # Programs write a resolution whether they know one or not, so only its aspect counts.
            sides = (across, down) if orientation in (5, 6, 7, 8) else (down, across)
            yield Page(upright(pixels, orientation), scale=as_scale(*sides, PIXELS))


def image_size(path: Path) -> tuple[int, int]:
    """Return the width and height of an upright image, without decoding it."""
    with _opened(path) as opened:
        turned = opened.format != "TIFF" and opened.getexif().get(ORIENTATION, 1) > 4
        return (opened.height, opened.width) if turned else opened.size


def upright(pixels: Raster, orientation: int | None) -> Raster:
    """Return (h, w, ...) pixels as their `ORIENTATION` says that they are seen."""
    pixels = pixels.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else pixels
    return pixels[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]


def _opened(file: Any) -> Any:
    # Pillow's own limit is below a slide scan; ours is checked in its place, before any pixel is decoded.
    Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, limits.PIXELS)
    try:
        return Image.open(file, formats=_FORMATS)
    except Image.DecompressionBombError:
        raise InputError(f"the image has too many pixels; the limit is {limits.PIXELS:,}") from None


def _pixels(image: Image.Image, keep_indices: IndexTest) -> Raster:
    indexed = image.mode == "P" and keep_indices is not None and keep_indices(np.asarray(image))
    if image.mode in ("P", "LA", "PA", "CMYK", "YCbCr", "LAB") and not indexed:
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    pixels = np.asarray(image.convert("L") if image.mode == "1" else image)
    return pixels.astype(pixels.dtype.newbyteorder("="), copy=keep_indices is None)


def _deep_colours(path: Path) -> Raster:
    """Return a PNG of 16 bits a channel, of which Pillow would keep 8."""
    from imagecodecs import png_decode

    pixels = png_decode(Path(path).read_bytes())
    return pixels[..., [0, 0, 0, 1]] if pixels.shape[2] == 2 else pixels
