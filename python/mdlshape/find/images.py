"""Images made ready for a search: grey, with square pixels, and cropped to where it looks."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core import find as core
from ..correspondence.procrustes import Complexes, as_complex, as_xy
from ..errors import InputError
from ..reading.images.collection import Picture
from ..reading.images.grey import Grey, as_grey
from ..reading.options import Options, option
from ..reading.records import Scale
from ..reading.units import METRES, as_scale
from ..specimens.packing import Floats
from .geometry import Box

_SMALLEST_SIDE = 8  # that of the least image that is read
_MOST_OBLONG = 16  # squaring such pixels takes as many times the memory; thick slices reach about 10
_SQUARE = 0.005  # pixels whose sides differ by less are square, but for the rounding of their spacing


class View(NamedTuple):
    """A crop of an image, in grey and at every octave.

    Attributes:
        origin: Where the whole image's first pixel lies in it.
        whole: The width and height of the whole image, in its pixels.
        zoom: How many of its pixels span one of the training images'.
        hues: (2, height, width): red less green, and green less blue, if they were asked for and it has them.
    """

    grey: Grey
    pyramid: core.Pyramid
    origin: complex
    whole: complex
    zoom: float
    hues: NDArray[np.float32] | None = None


class SearchImage(NamedTuple):
    """An image with square pixels, the weights of its channels, and its `View.zoom`.

    If its pixels were oblong, `stretch` is the (2,) factors for x and y that made them square.
    """

    pixels: NDArray[Any]
    mix: Floats
    zoom: float = 1.0
    stretch: Floats | None = None

    def from_pixels(self, points: Complexes) -> Complexes:
        """Return where points of the image, as it was given, lie here."""
        return points if self.stretch is None else as_complex((as_xy(points) + 0.5) * self.stretch - 0.5)

    def to_pixels(self, points: Complexes) -> Complexes:
        """Undo `from_pixels`."""
        return points if self.stretch is None else as_complex((as_xy(points) + 0.5) / self.stretch - 0.5)

    def view(self, centre: complex = 0j, reach: float = 1e9, hues: bool = False) -> View:
        """Return the part within reach of a point; or all, if that saves little."""
        height, width = self.pixels.shape[:2]
        side, top, left, part = int(2 * reach) + _SMALLEST_SIDE, 0, 0, self.pixels
        if 2 * min(side, height) * min(side, width) <= height * width:
            top = max(0, min(int(centre.imag - reach), height - side))
            left = max(0, min(int(centre.real - reach), width - side))
            part = part[top : top + side, left : left + side]
        # Most photographs are so, and NumPy would take as long over them as a fit does.
        is_packed_rgb = part.dtype == np.uint8 and part.shape[2:] == (3,) and part.strides[1:] == (3, 1)
        grey = core.mixed(part, self.mix) if is_packed_rgb else as_grey(part, self.mix)
        origin, whole = -complex(left, top), complex(width, height)
        return View(grey, core.Pyramid(grey), origin, whole, self.zoom, _hues(part, grey) if hues else None)


def _hues(pixels: NDArray[Any], grey: Grey) -> NDArray[np.float32] | None:
    if pixels.shape[2:] != (3,):
        return None
    channels = np.nan_to_num(pixels.transpose(2, 0, 1).astype(float), posinf=0, neginf=0)
    # `as_grey` rescales floats of an awkward range, and the hues must keep in proportion to it.
    factor = float(grey.max() - grey.min()) / (np.ptp(channels) or 1) if pixels.dtype.kind == "f" else 1
    return (-factor * np.diff(channels, axis=0)).astype(np.float32)


def cropped(view: View, box: Box) -> View:
    """Return the part of a view within a box. A point moves by the difference of their origins."""
    size = np.array(view.grey.shape[::-1])
    low = np.floor(as_xy(np.array(box[:1]))[0]).clip(0, (size - _SMALLEST_SIDE).clip(0)).astype(int)
    high = np.maximum(np.ceil(as_xy(np.array(box[1:]))[0]).astype(int) + 1, low + _SMALLEST_SIDE)
    grey = view.grey[low[1] : high[1], low[0] : high[0]].copy()
    return View(grey, core.Pyramid(grey), view.origin - complex(*low), view.whole, view.zoom)


def halved(view: View) -> View:
    """Return a view with half as many pixels each way. A point z moves to `in_halved(z)`."""
    grey = core.halve(view.grey)
    hues = (
        None if view.hues is None else np.array([core.halve(np.ascontiguousarray(hue)) for hue in view.hues])
    )
    return View(grey, core.Pyramid(grey), in_halved(view.origin), view.whole / 2, view.zoom / 2, hues)


def in_halved(points: Any) -> Any:
    """Return where points lie in a `halved` view."""
    return (points - 0.5 - 0.5j) / 2


def given_scale(spacing: Any, unit: str | None) -> Scale | None:
    """Return the spacing that a user gives, as one number or as two."""
    if spacing is None:
        if unit:
            raise InputError(f"{option('unit')} is that of {option('spacing')}, so it needs that too")
        return None
    sides = Options.of(spacing=spacing).spacing
    if not sides or any(isinstance(side, str) for side in sides):
        raise InputError(f"{option('spacing')} must be one number or two, not {spacing!r}")
    return as_scale(sides[0], sides[-1], unit)


def side_of(scale: Scale | None) -> float:
    """Return the shorter side of a pixel in metres, or NaN."""
    return min(scale.x, scale.y) * METRES.get(scale.unit or "", np.nan) if scale else np.nan


def search_image(
    picture: Picture, pixels: NDArray[Any], scale: Scale | None, mix: Floats, usual_side: float
) -> SearchImage:
    """Return an image as a search takes it. `usual_side` is that of the training images' pixels."""
    if pixels.ndim == 3 and pixels.shape[2] != len(mix):
        if np.ptp(mix):
            raise InputError(
                f"{picture} has {pixels.shape[2]} channels, but the finder mixes {len(mix)}; pick as many, or"
                " one, with channels= (--channel)"
            )
        mix = np.full(pixels.shape[2], 1 / pixels.shape[2])
    zoom, stretch = usual_side / side_of(scale), None
    if scale and abs(np.log(scale.x / scale.y)) > _SQUARE:
        from scipy import ndimage

        if (factors := np.divide((scale.y, scale.x), min(scale.x, scale.y))).max() > _MOST_OBLONG:
            raise InputError(
                f"the pixels of {picture} are {scale.x:g} by {scale.y:g}, which is too oblong to search"
            )
        size, factors = pixels.shape[1::-1], np.append(factors, [1] * (pixels.ndim - 2))
        pixels = ndimage.zoom(pixels, factors, float, order=1, mode="nearest", grid_mode=True)
        stretch = np.divide(pixels.shape[1::-1], size)
    return SearchImage(pixels, mix, zoom if zoom > 0 else 1.0, stretch)
