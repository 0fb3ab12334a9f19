"""A set of images as users give it: a folder, files or arrays, each read only when it is needed."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._support import limits
from ..._support.atomic import PathLike
from ...errors import InputError
from ..files import find_files, reading, stem_of
from ..options import as_runs, chosen_numbers
from . import SUFFIXES, may_be_stack, only_page, read_geometries, read_pages
from .page import Geometry, Page

ImagesLike = PathLike | Iterable[ArrayLike | PathLike] | Mapping[Any, ArrayLike | PathLike]

_SMALLEST_SIDE = 8


@dataclass(frozen=True)
class Picture:
    """A named array, or a file that is read each time it is needed, so that many never fill the memory.

    Attributes:
        page: Its place in a stack, from 0, or None if its file holds one image.
        channels: The numbers, from 1, of those to use. With none it must be grey or in colour.
    """

    name: str
    source: Any
    page: int | None = None
    channels: tuple[range, ...] = ()

    @property
    def path(self) -> Path | None:
        """The file, if it is one."""
        return self.source if isinstance(self.source, Path) else None

    def __str__(self) -> str:
        return ("" if self.page is None else f"page {self.page + 1} of ") + str(
            self.path or f"image {self.name!r}"
        )

    def pixels(self) -> NDArray[Any]:
        """Return a grey (h, w) or RGB (h, w, 3) array of numbers, or else the channels that were chosen."""
        return self.read().pixels

    def geometry(self) -> Geometry:
        """Return its size and how it lies, without decoding it."""
        if self.path:
            return _geometries(self.path, _stamp(self.path))[self.page or 0]
        height, width = self.pixels().shape[:2]
        return Geometry((width, height))

    def read(self) -> Page:
        """Return the pixels, with their spacing."""
        try:
            if not self.path:
                page = Page(np.asarray(self.source))
            elif self.page is None:
                page = only_page(self.path)
            else:
                page = _pages(self.path, _stamp(self.path))[self.page]
        except IndexError:
            raise InputError(f"there is no {self}") from None
        except ValueError as error:
            raise InputError(str(error) if self.path else f"{self} is not an array: {error}") from None
        image = page.pixels
        if (
            image.ndim not in (2, 3)
            or image.dtype.kind not in "biuf"
            or (not self.channels and image.shape[2:] not in ((), (1,), (3,), (4,)))
        ):
            advice = "; a finder's channels= (--channel) picks among channels" if image.ndim == 3 else ""
            raise InputError(
                f"{self} is a {image.shape} array of {image.dtype}, not a grey or colour image{advice}"
            )
        if min(image.shape[:2]) < _SMALLEST_SIDE:
            raise InputError(
                f"{self} has the shape {image.shape}; a side needs {_SMALLEST_SIDE} pixels or more"
            )
        if image.size > limits.PIXELS:
            limits.at_most(limits.PIXELS, image.shape[0] * image.shape[1], "pixels", str(self))
        if image.ndim == 2:
            return page
        chosen = [n - 1 for n in chosen_numbers(self.channels, image.shape[2], "channel", self)]
        image = image[..., chosen if self.channels else slice(3)]
        return replace(page, pixels=image[..., 0] if image.shape[2] == 1 else image)


def with_pages(pictures: list[Picture], slices: Any = None, channels: Any = None) -> list[Picture]:
    """Return a picture for each page of the stacks among them, named as the pages of a stack of masks are.

    `slices` and `channels` pick some, by numbers from 1, runs such as "3-7", or "all".
    """
    wanted, chosen, pages = as_runs(slices, "slices"), as_runs(channels, "channel"), []
    for picture in pictures:
        if (count := _page_count(picture.path) if picture.path else 1) == 1:
            pages.append(replace(picture, channels=chosen) if chosen else picture)
            continue
        numbers = chosen_numbers(wanted, count, "slice", picture)
        pages += [Picture(f"{picture.name}_{n}", picture.source, n - 1, chosen) for n in numbers]
    if len(pages) > len(pictures) and len({page.name for page in pages}) < len(pages):
        twice = Counter(page.name for page in pages).most_common(1)[0][0]
        raise InputError(
            f"two images would be called {twice!r}, since a stack's pages are numbered; rename one"
        )
    return pages


def _page_count(path: Path) -> int:
    """A file that cannot be read counts as one image, whose reading then names the fault."""
    with suppress(InputError):
        if may_be_stack(path):
            return len(_geometries(path, _stamp(path)))
    return 1


def _stamp(path: Path) -> tuple[int, ...]:
    with reading(path):
        return path.stat().st_size, path.stat().st_mtime_ns


@lru_cache(maxsize=1)
def _pages(path: Path, stamp: tuple[int, ...]) -> list[Page]:
    """The last stack is kept, since its pages are asked for one by one."""
    return list(read_pages(path))


@lru_cache(maxsize=1)
def _geometries(path: Path, stamp: tuple[int, ...]) -> list[Geometry]:
    return read_geometries(path)


def as_pictures(images: ImagesLike) -> list[Picture]:
    """Return the images of a folder or pattern, or of a sequence or mapping of arrays and files."""
    if isinstance(images, str | os.PathLike):
        images = find_files(images, SUFFIXES)
    if not isinstance(images, Iterable):
        raise InputError(f"expected a sequence of images, not {type(images).__name__}")
    if (
        isinstance(images, np.ndarray)
        and images.dtype != object
        and (images.ndim < 3 or images.shape[2] <= 4)
    ):
        raise InputError(f"expected a sequence of images, not one {images.shape} array; put it in a list")
    items = list(images.values() if isinstance(images, Mapping) else images)
    if not items:
        raise InputError("there are no images")
    sources = [Path(item) if isinstance(item, str | os.PathLike) else item for item in items]
    names = list(map(str, images)) if isinstance(images, Mapping) else _names(sources)
    return list(map(Picture, names, sources))


def _names(sources: list[Any]) -> list[str]:
    """Return each file's stem or, where stems repeat, enough of its path. An array is named by its index."""
    names = [stem_of(item) if isinstance(item, Path) else str(i) for i, item in enumerate(sources)]
    if len(set(names)) == len(names):
        return names
    folders = [item.absolute().parent for item in sources if isinstance(item, Path)]
    root = os.path.commonpath(folders)
    paths = [
        item.absolute().relative_to(root) if isinstance(item, Path) else Path(name)
        for item, name in zip(sources, names, strict=True)
    ]
    names = [(path.parent / stem_of(path)).as_posix() for path in paths]
    return names if len(set(names)) == len(names) else [path.as_posix() for path in paths]
