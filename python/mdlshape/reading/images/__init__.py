"""Images as arrays: (height, width) if grey, else (height, width, channels)."""

from collections.abc import Generator, Iterable
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._support.atomic import PathLike, output_file
from ...errors import InputError
from ..constants import IMAGE_ENDINGS, MEDICAL_ENDINGS
from ..files import ending_of, reading, refuse_foreign
from .page import IndexTest, Page

SUFFIXES = (*IMAGE_ENDINGS, *MEDICAL_ENDINGS)
_TIFF = (".tif", ".tiff")


def read_image(path: PathLike) -> NDArray[Any]:
    """Return a file's one image, in its own number type: grey (h, w), RGB (h, w, 3) or RGBA (h, w, 4)."""
    page = only_page(path)
    image = np.ascontiguousarray(page.pixels)
    if not page.colour and image.shape[2] not in (3, 4):
        raise InputError(f"{path}: it holds {image.shape[2]} channels, not one grey or colour image")
    return image.astype(np.uint8) * 255 if image.dtype == bool else image


def only_page(path: PathLike) -> Page:
    """Return the page of a file that must hold just one."""
    with closing(read_pages(path)) as pages:
        page = next(pages, None)
        if page is None or next(pages, None) is not None:
            raise InputError(f"{path}: it holds {'no image' if page is None else 'a stack, not one image'}")
    return page


def may_be_stack(path: Path) -> bool:
    """Return whether a file may hold several images, as far as can be told without decoding it."""
    if ending_of(path) not in _TIFF:
        return ending_of(path) in (*MEDICAL_ENDINGS, ".gif")
    import tifffile

    with reading(path, "an image"), tifffile.TiffFile(path) as tiff:
        return len(tiff.series) > 1 or any(
            series.size > series.keyframe.size or series.keyframe.imagedepth > 1 for series in tiff.series
        )


def read_pages(path: PathLike, keep_indices: IndexTest = None) -> Generator[Page, None, None]:
    """Yield each image of a file. With `keep_indices` they are masks, whose values are not to be changed."""
    ending = ending_of(Path(path))
    module = "tiff" if ending in _TIFF else "medical" if ending in MEDICAL_ENDINGS else "pillow"
    with reading(path, "an image"):
        refuse_foreign(Path(path))
        yield from import_module(f"{__package__}.{module}").pages(Path(path), keep_indices)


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
        if suffix in _TIFF:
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
