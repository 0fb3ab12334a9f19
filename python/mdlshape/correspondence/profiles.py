"""What the images show along each curve, which is all that the core sees of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._support.arguments import Progress
from ..reading.images.collection import ImagesLike, Picture
from ..reading.images.laying import laid_on
from ..reading.images.specimen_images import on_images
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Parts

Pictures = Sequence[Picture]
"""One for each specimen."""

Images = ImagesLike | Pictures | None

Profiles = list[NDArray[np.float32]]
"""One for each curve of each specimen in turn. A missing curve's is empty."""

READING_SHARE = 0.8
"""Roughly how much of the time goes into reading the images, where there are any."""

_CORE_TYPES = (np.uint8, np.uint16, np.float32, np.float64)


def read_profiles(
    pictures: Pictures, outlines: Outlines, parts: Parts, channels: int | None, progress: Progress | None
) -> tuple[Profiles, int | None]:
    """Return the profiles, and the channels of the images. Those must be as many as any that are given."""
    curves = [(k, part.closed) for k, part in enumerate(parts.each) if part.is_curve]
    profiles = [np.empty((0, 0), np.float32)] * (len(outlines) * len(curves))
    outlines = laid_on(outlines, pictures)
    for row, pixels, points in on_images(pictures, outlines, channels, progress):
        pixels = np.atleast_3d(np.require(pixels, None if pixels.dtype in _CORE_TYPES else float, "A"))
        channels, (scale, turn) = pixels.shape[2], _scale_and_turn(outlines.frames.pixels_per_unit(row))
        edges = outlines.offsets[row * len(parts) :]
        for c, (k, closed) in enumerate(curves):
            if len(vertices := outlines.points[edges[k] : edges[k + 1]] @ turn.T):
                shift = points[edges[k] - edges[0]] - scale * vertices[0]
                profile = _core.geometry.read_profile(vertices, closed, pixels, scale, shift)
                profiles[row * len(curves) + c] = profile
    return profiles, channels


def _scale_and_turn(linear: Floats) -> tuple[Floats, Floats]:
    """Return a (2, 2) map to pixels as a rotation, which leaves a profile as it is, and then a (2,) scale."""
    if not (linear[0, 1] or linear[1, 0]):
        return linear.diagonal().copy(), np.eye(2)
    scale = np.linalg.norm(linear, axis=1) * (1, np.sign(np.linalg.det(linear)))
    return scale, linear / scale[:, None]


def picked(pictures: Pictures | None, rows: NDArray[np.integer]) -> Pictures | None:
    """Return the pictures of some rows, if there are any."""
    return pictures and [pictures[row] for row in rows]


def turned_over(outlines: Outlines) -> Outlines:
    """Return specimens with y negated, which still know how they lie on their images."""
    frames = replace(outlines.frames.negated([1, -1]), y_down=not outlines.y_down)
    return replace(outlines, points=outlines.points * [1, -1], frames=frames)
