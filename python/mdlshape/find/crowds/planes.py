"""An image as the pixel network sees it: at a standard size and contrast, under several blurs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core import find as core
from ...correspondence.procrustes import Complexes, as_complex, as_xy
from ..images import View

WORKING_RADIUS = 7.0
"""Images are resized until the usual object has this radius in pixels, for which the rings are laid out."""

# The deviation of each blur, and the rings that sample it by their radii. Wider rings read stronger blurs,
# so that little falls between their samples. The last spans an object of thrice the usual size.
_RINGS = {0.0: (1.2, 2.2), 0.7: (3, 4.3), 1.3: (6, 8), 2.2: (11,), 4.0: (16, 23)}
_AROUND = 8  # samples on a ring
_NEAREST_RINGS = 5  # lie within the usual object, and set the local contrast
_COLOUR_BLURS = (1.0, 4.0)  # the hue of the pixel, and that of its surroundings
_BRIGHTEST = 0.998  # the quantile that stands for the objects, so that a few hot pixels do not
_BRIGHTNESS = 3  # brings most pixels to about 1, from which a network learns fastest


def _pattern() -> core.RingPattern:
    planes, offsets = [0], [0j]
    rings = [(plane, radius) for plane, radii in enumerate(_RINGS.values()) for radius in radii]
    for number, (plane, radius) in enumerate(rings):
        # Every other ring is turned by half a step, to cover more directions.
        offsets += list(radius * np.exp(2j * np.pi * (np.arange(_AROUND) + number / 2) / _AROUND))
        planes += [plane] * _AROUND
    contrasts, colours = len(planes), range(len(_RINGS), len(_RINGS) + 2 * len(_COLOUR_BLURS))
    planes, offsets = planes + list(colours), offsets + [0j] * len(colours)
    return core.RingPattern(
        np.array(planes, np.int32), np.array(offsets), _NEAREST_RINGS * _AROUND, contrasts
    )


FEATURES = 1 + _AROUND * sum(map(len, _RINGS.values())) + 2 * len(_COLOUR_BLURS) + 2


class Resized(NamedTuple):
    """A view at the working size, less its median.

    Attributes:
        layers: (1 or 3, height, width): the grey, and for an image in colour two differences of its channels.
        factors: (2,): its width and height over the view's.
        contrast: How far its objects lie from the median.
        noise: How far a pixel usually lies from its neighbours.
    """

    layers: NDArray[np.float32]
    factors: Any
    contrast: float
    noise: float

    @classmethod
    def of(cls, view: View, factor: float, in_colour: bool) -> "Resized":
        """Return a view, enlarged by a factor."""
        from PIL import Image
        from scipy import ndimage

        layers = [view.grey.astype(np.float32)]
        if in_colour and view.hues is not None:
            layers += list(view.hues)
        width, height = np.rint(np.multiply(view.grey.shape[::-1], factor)).clip(2).astype(int).tolist()
        resized = np.array(
            [Image.fromarray(one).resize((width, height), Image.Resampling.BICUBIC) for one in layers]
        )
        resized -= np.median(resized, (1, 2), keepdims=True)
        smooth = ndimage.gaussian_filter(resized[0], 1)
        contrast, noise = np.quantile(abs(smooth), _BRIGHTEST), abs(resized[0] - smooth).mean()
        return cls(resized, np.divide((width, height), view.grey.shape[::-1]), float(contrast), float(noise))

    @property
    def shape(self) -> tuple[int, ...]:
        """Its height and width."""
        return self.layers.shape[1:]

    def from_view(self, points: Complexes) -> Complexes:
        """Return where points of the view lie here."""
        return as_complex((as_xy(points) + 0.5) * self.factors - 0.5)

    def to_view(self, points: Complexes) -> Complexes:
        """Undo `from_view`."""
        return as_complex((as_xy(points) + 0.5) / self.factors - 0.5)

    def rings(self, least_contrast: float) -> core.Rings:
        """Return its planes. `least_contrast`, in units of the noise, keeps an empty image dim."""
        from scipy import ndimage

        layers = self.layers / np.float32(max(self.contrast, least_contrast * self.noise) or 1)
        planes = np.zeros((len(_RINGS) + 2 * len(_COLOUR_BLURS), *self.shape), np.float32)
        blurs = [(layers[0], blur) for blur in _RINGS]
        blurs += [(_BRIGHTNESS * hue, blur) for hue in layers[1:] for blur in _COLOUR_BLURS]
        for plane, (layer, blur) in zip(planes, blurs, strict=False):
            ndimage.gaussian_filter(layer, blur, output=plane, mode="nearest", truncate=3)
        return core.Rings(_pattern(), planes.reshape(-1, self.shape[1]), self.shape[0])
