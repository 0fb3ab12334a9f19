"""Images as arrays: (height, width) if grey, else (height, width, channels)."""

from collections.abc import Generator
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._support.atomic import PathLike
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
