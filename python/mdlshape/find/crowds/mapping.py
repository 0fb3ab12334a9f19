"""Finding objects that were traced as one closed outline, from a network's map of the pixels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..._core import find as core
from ...correspondence.procrustes import Complexes
from ...specimens.packing import Floats
from ..hints import Detection, status_of
from ..images import View
from ..regressions import chances
from .judge import LEAST_ODDS, Judge
from .pixel_network import CHANCES
from .planes import FEATURES, Resized
from .regions import EVIDENCE, Regions

_SHIFTS = 256  # starts tried round an outline: a step is then under a pixel of the map


class Outlined(NamedTuple):
    """An object's marks in a view, and the log odds that they are right."""

    shape: Complexes
    log_odds: float


@dataclass(frozen=True, eq=False)
class MapSearch:
    """The pixel network, and the judge of the regions that it shows.

    Attributes:
        layers: Of the network, as `cpp/find/network.h` describes them.
        factor: By which a training image is enlarged for it.
        least_contrast: As in `Resized.rings`.
        in_colour: Whether it learned from hues too.
        radii: The least and greatest of a region, in the map's pixels.
        weights: Of the `Judge`.
        errors: (2, 3): the weights of `error_terms` in the logarithms of a mark's mean and 95% distance.
        polishes: Whether the cascade brought held-out outlines closer, as it does for large objects.
    """

    layers: list[Any]
    factor: float
    least_contrast: float
    in_colour: bool
    radii: Floats
    weights: Floats
    errors: Floats
    polishes: bool

    @cached_property
    def network(self) -> core.Network:
        """The core's network, which checks its arrays."""
        return core.Network(self.layers, CHANCES)

    def is_sound(self) -> bool:
        """Whether its parts fit together, as those of a damaged file may not."""
        shapes = self.weights.shape, self.errors.shape, self.radii.shape
        numbers = np.hstack([self.weights, self.errors.ravel(), self.radii, self.least_contrast])
        return (
            self.network.predict(np.zeros((FEATURES, 1), np.float32)).shape == (4, 1)
            and shapes == ((EVIDENCE + 1,), (2, 3), (2,))
            and bool((abs(numbers) < 1e9).all())
            and 0 < self.factor < 4
        )

    def outlines(self, view: View, mean: Complexes, threads: int) -> list[Outlined]:
        """Return every object in a view, with marks like those of the mean shape."""
        resized = Resized.of(view, self.factor / view.zoom, self.in_colour)
        outputs = resized.rings(self.least_contrast).map(self.network, threads)
        return self.chosen(Regions(outputs.reshape(*resized.shape, -1)), resized, mean)

    def chosen(self, regions: Regions, resized: Resized, mean: Complexes) -> list[Outlined]:
        """Return the likeliest set of a map's regions."""
        odds = Judge(self.weights).log_odds(regions.evidence)
        is_usual = (self.radii[0] <= regions.radii) & (regions.radii <= self.radii[1])
        best = regions.best(np.where(is_usual, chances(odds) - chances(np.array(LEAST_ODDS)), 0))
        return [Outlined(marks_on(resized.to_view(regions.outline(i)), mean), odds[i]) for i in best]

    def error_terms(self, found: Outlined, zoom: float) -> Floats:
        """Return (3,). `zoom` is that of the view in which it was found."""
        return np.array([1, np.log(found.shape.std() * self.factor / zoom), found.log_odds])

    def judged(self, found: Outlined, zoom: float) -> Detection:
        """Return it with its status, and with errors that are the same for all its marks."""
        mean, bound = np.exp((self.errors @ self.error_terms(found, zoom)).clip(max=0)) * found.shape.std()
        confidence, each = float(chances(np.array(found.log_odds))), np.ones(len(found.shape))
        return Detection(found.shape, status_of(confidence), confidence, mean, mean * each, bound * each)


def marks_on(outline: Complexes, mean: Complexes) -> Complexes:
    """Return marks on a closed line, spaced as the mean shape's, from the start that is most like it."""
    ring = np.append(mean, mean[0])
    if _area(outline) * _area(ring) < 0:
        outline = outline[::-1]
    along, wanted, even = _positions(outline), _positions(ring), np.arange(_SHIFTS) / _SHIFTS
    own, usual = np.interp(even, along, outline), np.interp(even, wanted, ring)
    likeness = np.fft.ifft(np.fft.fft(own - own.mean()) * np.fft.fft(usual).conj())
    marks = np.interp((wanted[:-1] + even[abs(likeness).argmax()]) % 1, along, outline)
    # The map is no finer than this, and the marks of thousands of objects then take half the room in a file.
    return np.asarray(marks, complex).round(2)


def _positions(line: Complexes) -> Floats:
    lengths = np.append(0, abs(np.diff(line)).cumsum())
    return lengths / lengths[-1]


def _area(ring: Complexes) -> float:
    return float(np.vdot(ring[:-1], ring[1:]).imag / 2)
