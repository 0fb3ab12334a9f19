"""PNG, JPEG and the other formats that Pillow reads."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from PIL import Image, ImageSequence

from ..._support import limits
from ...errors import InputError
from ..units import PIXELS, as_scale
from .orientation import ORIENTATION, as_orientation, turned_pair, upright
from .page import Geometry, IndexTest, Page, Raster, are_labels

_PLUGINS = ("Png", "Jpeg", "Gif", "Bmp", "Ppm", "Tiff", "WebP")
_PILLOWS_LIMIT = Lock()
_START_OF_SCAN, _END_OF_JPEG = b"\xff\xda", b"\xff\xd9"


def pages(file: Any, keep_indices: IndexTest = None) -> Iterator[Page]:
    """Yield each image of a path or an open file."""
    with opened(file) as image:
        # A camera's JPEG may carry previews as further frames.
        for frame in [image] if image.format == "MPO" else ImageSequence.Iterator(image):
            limits.at_most(limits.PIXELS, frame.width * frame.height, "pixels", "the image")
            geometry = _geometry(frame)
            deep = image.format == "PNG" and image.mode.startswith("RGB") and ";16" in str(image.tile)
            if deep:
                pixels = _deep_colours(file)
            elif image.format in ("JPEG", "MPO") and image.mode in ("L", "RGB"):
                pixels = _jpeg(image)
            else:
                pixels = _pixels(frame, keep_indices)
            # Pillow turns a TIFF itself.
            yield Page.of(
                pixels if image.format == "TIFF" else upright(pixels, geometry.orientation), geometry
            )


def geometries(path: Path) -> list[Geometry]:
    """Return that of each page, without decoding any."""
    with opened(path) as image:
        return [_geometry(image)] * (image.n_frames if image.format == "GIF" else 1)


@contextmanager
def opened(file: Any) -> Iterator[Any]:
    """Open a path or an open file with the plug-in that takes it.

    `Image.open` would refuse a slide scan, unless Pillow's limit were raised for the whole process.
    """
    with file.open("rb") if isinstance(file, Path) else nullcontext(file) as stream:
        top = stream.read(16)
        stream.seek(0)
        for plugin in _PLUGINS:
            import_module(f"PIL.{plugin}ImagePlugin")
            open_as, accepts = Image.OPEN[plugin.upper()]
            if accepts and accepts(top):
                try:
                    with _without_pillows_limit() if plugin == "Jpeg" else nullcontext():
                        image = open_as(stream, "")
                    yield image
                except Image.DecompressionBombError:
                    raise InputError("it has too many pixels for its format; save it as PNG") from None
                return
    raise InputError("it is damaged, or is not an image")


@contextmanager
def _without_pillows_limit() -> Iterator[None]:
    """Pillow 13.1 checks its limit even in a JPEG's header, which decodes nothing. `pages` checks ours."""
    with _PILLOWS_LIMIT:
        usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = usual


def _geometry(image: Image.Image) -> Geometry:
    # A PNG's own method would decode it, to look for a tag after the pixels. Browsers obey none there.
    orientation = as_orientation(Image.Image.getexif(image).get(ORIENTATION))
    # Programs write a resolution whether they know one or not, so only its aspect counts.
    across, down = image.info.get("dpi") or image.info.get("aspect") or (1, 1)
    size = image.size if image.format == "TIFF" else turned_pair(image.size, orientation)
    return Geometry(size, as_scale(*turned_pair((down, across), orientation), PIXELS), orientation)


def _pixels(image: Image.Image, keep_indices: IndexTest) -> Raster:
    indexed = False
    if image.mode == "P" and keep_indices:
        palette = np.reshape(image.getpalette() or [0, 0, 0], (-1, 3))
        indexed = are_labels(np.asarray(image), palette, keep_indices)
    if image.mode in ("P", "LA", "PA", "CMYK", "YCbCr", "LAB") and not indexed:
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    pixels = np.asarray(image.convert("L") if image.mode == "1" else image)
    return pixels.astype(pixels.dtype.newbyteorder("="), copy=keep_indices is None)


def _jpeg(image: Any) -> Raster:
    """Pillow takes three times as long to hand the pixels over, but only it notices a file cut short."""
    from imagecodecs import jpeg8_decode

    image.fp.seek(0)
    data = image.fp.read()
    is_whole = data.endswith(_END_OF_JPEG) or data.rfind(_END_OF_JPEG) > data.rfind(_START_OF_SCAN)
    return jpeg8_decode(data) if is_whole else np.array(image)


def _deep_colours(path: Path) -> Raster:
    """Return a PNG of 16 bits a channel, of which Pillow would keep 8."""
    from imagecodecs import png_decode

    pixels = png_decode(Path(path).read_bytes())
    return pixels[..., [0, 0, 0, 1]] if pixels.shape[2] == 2 else pixels
