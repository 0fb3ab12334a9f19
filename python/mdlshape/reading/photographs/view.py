"""A photograph as the core takes it: 8-bit pixels in the order they are stored, and an overview of them."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..._core import photo
from ...specimens.packing import Floats
from ..images.page import Raster

Bytes = NDArray[np.uint8]

# Objects are found on an overview of at most this size, and their edges on the photograph itself. At a
# quarter of it, small seeds and the gaps between specimens are lost. At four times, it is slower than
# decoding.
_OVERVIEW_PIXELS = 800_000
_CALM_GRAIN = 2.5  # levels. A grainier overview is blurred, so that faint specimens stand out
_ROWS_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class View:
    """A photograph. A camera's is often stored on its side, and turning it would take as long as outlining.

    Attributes:
        pixels: (h, w, 1, 3 or 4), as stored.
        overview: The same, `factor` times smaller.
        upright: (2, 3): the map from a stored column and row to those of the image as it is shown.
        size: The width and height as it is shown.
    """

    pixels: Bytes
    overview: Bytes
    factor: int
    upright: Floats
    size: tuple[int, int]

    @classmethod
    def of(cls, image: Raster, most_pixels: int = _OVERVIEW_PIXELS) -> "View":
        """Return the view of a grey (h, w) or colour (h, w, 3 or 4) image, with an overview of this size."""
        size, upright = (image.shape[1], image.shape[0]), np.eye(2, 3)
        if image.strides[1] < 0:
            image, upright[0] = image[:, ::-1], (-1, 0, size[0] - 1)
        if image.strides[0] < 0:
            image, upright[1] = image[::-1], (0, -1, size[1] - 1)
        if image.strides[0] < image.strides[1]:
            image, upright = image.swapaxes(0, 1), upright[:, [1, 0, 2]]
        pixels = np.ascontiguousarray(_in_8_bits(np.atleast_3d(image)))
        factor = min(math.ceil(math.sqrt(size[0] * size[1] / most_pixels)), max(min(size) // 8, 1))
        overview = pixels
        if factor > 1:
            means = photo.reduced(photo.Pixels(pixels), factor)
            overview = means.reshape(len(means), -1, pixels.shape[2])
        return cls(pixels, _calmed(overview), factor, upright, size)

    def enlarged(self, points: Floats) -> Floats:
        """Return (n, 2) points of the overview as points of `pixels`."""
        return (points + 0.5) * self.factor - 0.5

    def shown(self, points: Floats) -> Floats:
        """Return (n, 2) points of `pixels` as points of the upright image."""
        return points @ self.upright[:, :2].T + self.upright[:, 2]

    def on_overview(self, points: Floats) -> Floats:
        """Return (n, 2) points of the upright image as points of the overview."""
        return ((points - self.upright[:, 2]) @ self.upright[:, :2] + 0.5) / self.factor - 0.5

    def colours_at(self, points: Floats) -> Floats:
        """Return the overview's (n, 3) colours at (n, 2) points of the upright image."""
        x, y = (
            self.on_overview(points).round().clip(0, np.array(self.overview.shape[1::-1]) - 1).astype(int).T
        )
        return as_colours(self.overview[y, x])


def thumbnail(image: Raster, side: int) -> Bytes:
    """Return an image in 8-bit RGB, shrunk to about so many pixels a side if it is far larger."""
    view = View.of(image, 2 * side**2)
    small = view.overview[..., [0, 0, 0] if view.overview.shape[2] == 1 else [0, 1, 2]]
    across, down = view.upright[:, :2].sum(1).astype(int)
    return np.ascontiguousarray((small if view.upright[0, 0] else small.swapaxes(0, 1))[::down, ::across])


def as_colours(pixels: Bytes) -> Floats:
    """Return (..., 3) red, green and blue from (..., 1, 3 or 4) channels."""
    return pixels[..., [0, 0, 0] if pixels.shape[-1] == 1 else [0, 1, 2]].astype(float)


def grain_of(image: Bytes) -> float:
    """Return the deviation of a pixel's brightness from its neighbours', where the image is smooth."""
    rows, columns = max(len(image) // 48, 1), max(image.shape[1] // 48, 2)
    here, beside = image[::rows, :-2:columns, :3], image[::rows, 2::columns, :3]
    steps = np.sort(abs(here.astype(np.int16) - beside).mean(2), axis=None)
    # The mean of the lower three quarters of the steps is 0.75 deviations, and is not rounded as a median is.
    return float(steps[: 3 * len(steps) // 4].mean() / 0.75)


def _calmed(overview: Bytes) -> Bytes:
    if (grain := grain_of(overview)) <= _CALM_GRAIN:
        return overview
    # A Gaussian divides white noise by 3.5 times its deviation. A wider one than this would hide sharp edges.
    sigma = min(max(grain / _CALM_GRAIN / 3.5, 0.6), 1.5)
    planes = [
        photo.blurred(plane.astype(np.float32), sigma) for plane in np.moveaxis(overview[..., :3], 2, 0)
    ]
    return np.dstack([(plane + 0.5).astype(np.uint8) for plane in planes])


def _in_8_bits(image: Raster) -> Bytes:
    """Return deeper pixels stretched over their range, a few rows at a time to save memory."""
    if image.dtype == np.uint8:
        return image
    image = image[..., :3]
    sample = image[:: max(len(image) // 256, 1), :: max(image.shape[1] // 256, 1)].astype(float)
    low, high = np.quantile(np.nan_to_num(sample, posinf=0, neginf=0), (0.0002, 0.9998))
    # Light is measured from black where that is near, so that a shadow keeps its share of it.
    low = 0 if 0 < low < high - low else low
    result = np.empty(image.shape, np.uint8)
    for top in range(0, len(image), _ROWS_AT_ONCE):
        rows = (image[top : top + _ROWS_AT_ONCE].astype(np.float32) - float(low)) * float(
            255 / (high - low or 1)
        )
        result[top : top + _ROWS_AT_ONCE] = np.fmin(np.fmax(rows + 0.5, 0), 255)
    return result
