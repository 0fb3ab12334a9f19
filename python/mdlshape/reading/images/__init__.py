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
from .page import Geometry, IndexTest, Page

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
    """Return whether a file's format is one for several images."""
    return ending_of(path) in (*_TIFF, *MEDICAL_ENDINGS, ".gif")


def read_pages(path: PathLike, keep_indices: IndexTest = None) -> Generator[Page, None, None]:
    """Yield each image of a file. With `keep_indices` they are masks, whose values are not to be changed."""
    with reading(path, "an image"):
        yield from _module(Path(path)).pages(Path(path), keep_indices)


def read_geometries(path: Path) -> list[Geometry]:
    """Return what the header of a file says of each of its images."""
    with reading(path, "an image"):
        if not (geometries := _module(path).geometries(path)):
            raise InputError("it holds no image")
        return geometries


def _module(path: Path) -> Any:
    refuse_foreign(path)
    ending = ending_of(path)
    if ending in MEDICAL_ENDINGS:
        return import_module(".nifti" if ending.startswith(".nii") else ".dicom", __package__)
    return import_module(".tiff" if ending in _TIFF else ".pillow", __package__)
