"""Images as users give them, and as the core takes them."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._support import limits
from .._support.atomic import PathLike
from ..errors import InputError
from ..specimens.packing import Floats
from .prior import Complexes

Grey = NDArray[np.uint8] | NDArray[np.float32]
ImagesLike = PathLike | Iterable[ArrayLike | PathLike] | Mapping[Any, ArrayLike | PathLike]

EVEN_MIX = np.full(3, 1 / 3)
"""The weights of red, green and blue where nothing is known of the object's colour."""

_SMALLEST_SIDE = 8


@dataclass(frozen=True)
class Picture:
    """A named array, or a file that is read each time it is needed, so that many never fill the memory."""

    name: str
    source: Any

    @property
    def path(self) -> Path | None:
        """The file, if it is one."""
        return self.source if isinstance(self.source, Path) else None

    def __str__(self) -> str:
        return str(self.path or f"image {self.name!r}")

    def pixels(self) -> NDArray[Any]:
        """Return a grey (h, w) or RGB (h, w, 3) array of numbers."""
        from ..io.images import read_image

        what = str(self)
        try:
            image = read_image(self.path) if self.path else np.asarray(self.source)
        except ValueError as error:
            raise InputError(str(error) if self.path else f"{what} is not an array: {error}") from None
        if image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,), (4,)) or image.dtype.kind not in "biuf":
            raise InputError(f"{what} is a {image.shape} array of {image.dtype}, not a grey or colour image")
        if min(image.shape[:2]) < _SMALLEST_SIDE:
            raise InputError(
                f"{what} has the shape {image.shape}; a side needs {_SMALLEST_SIDE} pixels or more"
            )
        limits.at_most(limits.PIXELS, image.shape[0] * image.shape[1], "pixels", what)
        return image if image.ndim == 2 else image[..., 0] if image.shape[2] == 1 else image[..., :3]


def as_pictures(images: ImagesLike) -> list[Picture]:
    """Return the images of a folder or pattern, or of a sequence or mapping of arrays and files."""
    if isinstance(images, str | os.PathLike):
        from ..io.files import find_files
        from ..io.images import SUFFIXES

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


def as_grey(image: NDArray[Any], mix: Floats) -> Grey:
    """Return an image from `Picture.pixels` for the core. Pixels that are not finite take the mean."""
    if image.dtype.kind == "f":
        low, high = image.min(), image.max()
        if not (np.isfinite(low) and np.isfinite(high)):
            finite = np.isfinite(image)
            return as_grey(
                np.where(finite, image, image[finite].mean(dtype=float) if finite.any() else 0), mix
            )
        # The core squares brightnesses in single precision.
        if not 1e-6 < float(high) - float(low) < 1e12 or abs(float(low)) > 100 * (float(high) - float(low)):
            image = (image.astype(float) / 2 - float(low) / 2) / (float(high) / 2 - float(low) / 2 or 1)
    if image.ndim == 3:
        return image.astype(np.float32) @ mix.astype(np.float32)
    return np.ascontiguousarray(image) if image.dtype == np.uint8 else np.ascontiguousarray(image, np.float32)


def cut_round(image: NDArray[Any], centre: complex, reach: float) -> tuple[NDArray[Any], complex]:
    """Return the part of an image within reach of a point, and its corner; or all, if that saves little."""
    height, width = image.shape[:2]
    side = int(2 * reach) + _SMALLEST_SIDE
    if 2 * min(side, height) * min(side, width) > height * width:
        return image, 0j
    top = max(0, min(int(centre.imag - reach), height - side))
    left = max(0, min(int(centre.real - reach), width - side))
    return image[top : top + side, left : left + side], complex(left, top)


def colour_steps(image: NDArray[Any], shape: Complexes) -> Floats:
    """Return (marks, 3): how an RGB image changes across an outline at each mark."""
    across = 0.04j * shape.std() * np.exp(1j * np.angle(np.gradient(shape)))
    sides = np.rint([shape + across, shape - across])
    rows, columns = sides.imag.clip(0, image.shape[0] - 1), sides.real.clip(0, image.shape[1] - 1)
    colours = np.nan_to_num(image[rows.astype(int), columns.astype(int)].astype(float), posinf=0, neginf=0)
    steps = colours[0] - colours[1]
    return steps / (abs(steps).max() or 1)


def best_mix(steps: list[Floats]) -> Floats:
    """Return the weights of red, green and blue that make the most of some images' `colour_steps`."""
    if not any(step.any() for step in steps):
        return EVEN_MIX
    mix = np.linalg.svd(np.concatenate(steps), full_matrices=False).Vh[0]
    return mix / np.copysign(abs(mix).sum(), mix.sum())


def _names(sources: list[Any]) -> list[str]:
    """Return each file's stem or, where stems repeat, enough of its path. An array is named by its index."""
    from ..io.files import stem_of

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
