"""Images as arrays: (height, width) if grey, else (height, width, channels)."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._support import limits
from .._support.atomic import PathLike, output_file
from ..errors import InputError
from .files import reading

_TIFF = (".tif", ".tiff")
SUFFIXES = (".png", *_TIFF, ".jpg", ".jpeg", ".gif", ".bmp", ".pbm", ".pgm", ".ppm", ".webp")
_PILLOW_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM", "TIFF", "WEBP")

_Test = Callable[[NDArray[Any]], bool]


def read_image(path: PathLike) -> NDArray[Any]:
    """Return a file's one image, in its own number type: grey (h, w), RGB (h, w, 3) or RGBA (h, w, 4)."""
    with closing(read_pages(path)) as pages:
        image = next(pages, None)
        if image is None or next(pages, None) is not None:
            raise InputError(f"{path}: it holds {'no image' if image is None else 'a stack, not one image'}")
    return image.astype(np.uint8) * 255 if image.dtype == bool else image


def read_pages(path: PathLike, keep_indices: _Test | None = None) -> Generator[NDArray[Any], None, None]:
    """Yield each image of a file. A palette image gives its colours, or its indices if they pass the test."""
    with reading(path, "an image"):
        if Path(path).suffix.lower() in _TIFF and (yield from _tiff_pages(path)):
            return
        yield from pillow_pages(path, keep_indices)


def pillow_pages(file: Any, keep_indices: _Test | None = None) -> Iterator[NDArray[Any]]:
    """Yield each image of a path or an open file, through Pillow."""
    from PIL import Image, ImageOps, ImageSequence

    # Pillow's own limit is below a slide scan; ours is checked in its place, before any pixel is decoded.
    Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, limits.PIXELS)
    with Image.open(file, formats=_PILLOW_FORMATS) as opened:
        # A camera's JPEG may carry previews as further frames.
        for page in [opened] if opened.format == "MPO" else ImageSequence.Iterator(opened):
            limits.at_most(limits.PIXELS, page.width * page.height, "pixels", "the image")
            image = ImageOps.exif_transpose(page)
            indexed = image.mode == "P" and keep_indices is not None and keep_indices(np.asarray(image))
            if image.mode in ("P", "LA", "PA", "CMYK", "YCbCr", "LAB") and not indexed:
                image = image.convert("RGBA" if image.has_transparency_data else "RGB")
            pixels = np.asarray(image.convert("L") if image.mode == "1" else image)
            yield pixels.astype(pixels.dtype.newbyteorder("="))


def write_image(path: PathLike, image: ArrayLike, inputs: Iterable[PathLike] = ()) -> None:
    """Write a grey (h, w), RGB or RGBA image in the format of the path's ending, atomically.

    TIFF holds any number type. The others hold 8 bits (PNG also 16 bits of grey): there floats are taken to
    run from 0 to 1, and whole numbers that do not fit are refused.
    """
    pixels, suffix = np.asarray(image), Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"cannot write {path}: an image's name must end in one of {', '.join(SUFFIXES)}")
    shaped = pixels.ndim >= 2 and pixels.shape[2:] in ((), (3,), (4,))
    if not (shaped and pixels.size and pixels.dtype.kind in "biuf"):
        raise InputError(f"cannot write {path}: a {pixels.shape} array of {pixels.dtype} is not an image")
    with output_file(path, inputs) as scratch:
        if suffix in _TIFF:
            import tifffile

            tifffile.imwrite(scratch, pixels, photometric="rgb" if pixels.ndim == 3 else "minisblack")
        else:
            from PIL import Image

            picture = Image.fromarray(_narrowed(pixels, path, deep=suffix == ".png" and pixels.ndim == 2))
            if picture.mode == "RGBA" and suffix in (".jpg", ".jpeg"):
                picture = picture.convert("RGB")
            picture.save(scratch, quality=95, compress_level=3)


def _narrowed(pixels: NDArray[Any], path: PathLike, deep: bool) -> NDArray[Any]:
    if pixels.dtype.kind in "bf":
        return np.rint(np.nan_to_num(pixels * 1.0).clip(0, 1) * 255).astype(np.uint8)
    low, high = pixels.min(), pixels.max()
    if low < 0 or high > (65535 if deep else 255):
        raise InputError(f"cannot write {path}: its format cannot hold values from {low} to {high}; use .tif")
    return pixels.astype(np.uint16 if deep and (high > 255 or pixels.dtype == np.uint16) else np.uint8)


def _tiff_pages(path: PathLike) -> Generator[NDArray[Any], None, bool]:
    """Yield the pages that need tifffile's number types. Return False for a file that is Pillow's to read."""
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        first = tiff.pages.first
        plain = first.photometric in (tifffile.PHOTOMETRIC.MINISBLACK, tifffile.PHOTOMETRIC.RGB)
        if not plain or first.compression not in tifffile.TIFF.DECOMPRESSORS:
            return False
        for series in tiff.series:
            if series.keyframe.is_reduced:
                continue
            limits.at_most(limits.PIXELS, series.size // first.samplesperpixel, "pixels", "the image")
            pixels, axes = series.asarray(), series.axes
            if "S" in axes and pixels.shape[axes.index("S")] in (3, 4):
                pixels = np.moveaxis(pixels, axes.index("S"), -1)
                yield from pixels.reshape(-1, *pixels.shape[-3:])
            else:
                pixels = np.moveaxis(pixels, (axes.index("Y"), axes.index("X")), (-2, -1))
                yield from pixels.reshape(-1, *pixels.shape[-2:])
    return True
