"""From the images that users give to the textures of their specimens, one image at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._support.arguments import Progress
from .._support.rows import Rows, spread_rows
from ..correspondence.configurations import Configurations
from ..errors import InputError, listed, notify
from ..reading.images.collection import ImagesLike
from ..reading.images.laying import laid_on
from ..reading.images.specimen_images import on_images, specimen_pictures
from ..specimens.packing import Floats
from ..specimens.pixels import on_image
from ..warp.images import Pixels
from .frame import ReferenceFrame
from .mesh import Mesh

_USUAL_PIXELS = 256, 50_000
_GREATEST_VALUE = 1e18  # Its square must fit single precision.
_LEAST_CONTRAST = 1e-5  # of the level. Textures are held to seven digits.


def apart(images: Any, specimens: Any) -> tuple[Any, Any]:
    """Return images and specimens. If they come in pairs, the second argument is a pipeline's labels."""
    if isinstance(images, Iterator):
        images = list(images)
    if isinstance(images, list | tuple) and images and all(_is_pair(item) for item in images):
        return [image for image, _ in images], [specimen for _, specimen in images]
    if specimens is None:
        raise InputError("give the specimens after their images, or a list of (image, specimen) pairs")
    return images, specimens


def _is_pair(item: object) -> bool:
    return isinstance(item, list | tuple) and len(item) == 2


class TextureSampler:
    """Marked specimens and their pictures.

    Attributes:
        number_types: Those of the pixels that have been read.
    """

    def __init__(self, images: ImagesLike, marked: Configurations, grey: bool) -> None:
        self.pictures, self.grey = specimen_pictures(images, marked.outlines), grey
        self.outlines = laid_on(marked.outlines, self.pictures)
        self.marks = self.outlines.with_marks(marked.marks, marked.parts)
        self.number_types: set[str] = set()

    def usual_pixels(self, mesh: Mesh) -> float:
        """Return how many pixels a mesh covers on a usual image, within what a model has by default."""
        some = self.marks[spread_rows(len(self.marks), 200)]
        marks = some.points.reshape(len(some), -1, 2) / some.frames.spacings[:, None]
        return float(np.clip(np.median([mesh.area(own) for own in marks]), *_USUAL_PIXELS))

    def marked_images(
        self, rows: Rows, channels: int | None, progress: Progress | None
    ) -> Iterator[tuple[int, Pixels, Floats]]:
        """Yield each of some rows, its image and its (marks, 2) marks there. Estimates may lie beyond it."""
        pictures = [self.pictures[row] for row in rows]
        for k, pixels, _ in on_images(pictures, self.outlines[rows], channels, progress):
            yield rows[k], pixels, on_image(self.marks, rows[k], len(pixels))

    def textures(
        self, frame: ReferenceFrame, channels: int | None, as_they_are: bool, progress: Progress | None
    ) -> Iterator[tuple[int, Pixels]]:
        """Yield each one's row and (values,) texture. To be compared `as_they_are`, they must be alike."""
        cut = []
        for row, pixels, marks in self.marked_images(np.arange(len(self.marks)), channels, progress):
            if marks.min() < -2 or (marks > np.add(pixels.shape[1::-1], 1)).any():
                cut.append(self.marks.names[row])
            what = f"the image of {self.marks.describe(row)}, {self.pictures[row]},"
            if as_they_are and (others := self.number_types - {pixels.dtype.name}):
                raise InputError(
                    f"{what} holds {pixels.dtype.name}, but others hold {others.pop()}; with normalise=False"
                    " (--no-normalise) all must be on one scale"
                )
            self.number_types.add(pixels.dtype.name)
            texture = frame.texture(pixels, marks)
            if not abs(texture).max() < _GREATEST_VALUE:
                raise InputError(f"{what} has pixels within the specimen that are NaN, infinite or too large")
            if _is_too_faint(texture, frame, pixels, marks):
                raise InputError(
                    f"{what} varies within the specimen by less than {_LEAST_CONTRAST:g} of its level,"
                    f" {texture.mean():.6g}, which is too faint to model; subtract that level from the images"
                )
            yield row, texture.mean(1) if self.grey and texture.ndim == 2 else texture.ravel()
        if cut:
            notify(f"the edge of the image was repeated to fill what lies beyond it, for {listed(cut)}")


def _is_too_faint(texture: Pixels, frame: ReferenceFrame, pixels: Pixels, marks: Floats) -> bool:
    """Return whether a texture is as good as flat, though its image has more than rounding to show."""
    level = float(texture.flat[0])
    if pixels.itemsize < 4 or np.ptp(texture) >= _LEAST_CONTRAST * abs(level):
        return False
    rounding = max(4 * np.finfo(np.result_type(pixels, np.float32)).eps, 1e-12)
    return bool(np.ptp(frame.texture(pixels.astype(float) - level, marks)) > rounding * abs(level))
