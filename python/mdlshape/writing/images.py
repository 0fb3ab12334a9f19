"""Writing an array as an image file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._support.atomic import PathLike, output_file
from ..errors import InputError
from ..reading.constants import IMAGE_ENDINGS


def write_image(path: PathLike, image: ArrayLike, inputs: Iterable[PathLike] = ()) -> None:
    """Write a grey (h, w), RGB or RGBA image in the format of the path's ending, atomically.

    TIFF holds any number type. The others hold 8 bits (PNG also 16 bits of grey): there floats are taken to
    run from 0 to 1, and whole numbers that do not fit are refused.
    """
    pixels, suffix = np.asarray(image), Path(path).suffix.lower()
    if suffix not in IMAGE_ENDINGS:
        raise InputError(
            f"cannot write {path}: an image's name must end in one of {', '.join(IMAGE_ENDINGS)}"
        )
    shaped = pixels.ndim >= 2 and pixels.shape[2:] in ((), (3,), (4,))
    if not (shaped and pixels.size and pixels.dtype.kind in "biuf"):
        raise InputError(f"cannot write {path}: a {pixels.shape} array of {pixels.dtype} is not an image")
    with output_file(path, inputs) as scratch:
        if suffix in (".tif", ".tiff"):
            import tifffile

            tifffile.imwrite(scratch, pixels, photometric="rgb" if pixels.ndim == 3 else "minisblack")
        elif suffix == ".png":
            from imagecodecs import PNG, png_encode

            # Pillow tries every filter on every row, which takes three times as long.
            narrow = np.ascontiguousarray(_narrowed(pixels, path, deep=pixels.ndim == 2))
            room = 3 * narrow.nbytes + 1024  # The encoder's own estimate is too small for narrow noise.
            scratch.write_bytes(png_encode(narrow, level=1, filter=PNG.FILTER.UP, out=room))
        else:
            from PIL import Image

            picture = Image.fromarray(_narrowed(pixels, path, deep=False))
            if picture.mode == "RGBA" and suffix in (".jpg", ".jpeg"):
                picture = picture.convert("RGB")
            picture.save(scratch, quality=95)


def _narrowed(pixels: NDArray[Any], path: PathLike, deep: bool) -> NDArray[Any]:
    if pixels.dtype.kind in "bf":
        return np.rint(np.nan_to_num(pixels * 1.0).clip(0, 1) * 255).astype(np.uint8)
    low, high = pixels.min(), pixels.max()
    if low < 0 or high > (65535 if deep else 255):
        raise InputError(f"cannot write {path}: its format cannot hold values from {low} to {high}; use .tif")
    return pixels.astype(np.uint16 if deep and (high > 255 or pixels.dtype == np.uint16) else np.uint8)
