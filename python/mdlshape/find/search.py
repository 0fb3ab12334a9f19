"""How hard to look: cheap attempts first, and dearer ones only while the fit is in doubt."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._core import find as core
from .pictures import Grey
from .prior import Complexes

FOUND = 0.4
"""The confidence below which an image is taken not to show the object."""
SURE = 0.7
"""The confidence below which a fit is tried again from other starts."""
DOUBTFUL = 0.6
"""The confidence below which the search is widened, and below which the fit that it ends with is flagged."""

ALL_ANGLES = (-np.pi, np.pi)
NOWHERE = np.empty(0, complex)

_BESIDE_START = 0.8  # radii from the middle of a start to the middle of the object that is meant
_BESIDE_PLACE = 1.5  # radii from a place on or in an object to its middle
_SMALLEST = 4.0  # radius in pixels


class Fit(NamedTuple):
    """A shape in an image, and how well the image bears it out."""

    shape: Complexes
    support: float


class Attempt(NamedTuple):
    """Starts, and the confidence after them at which no more are tried."""

    starts: list[Complexes]
    enough: float


class Habits(NamedTuple):
    """What the training images showed.

    Attributes:
        smallest: The least root mean square radius to expect, in pixels.
        largest: The greatest.
        first_angle: The least angle from the mean shape's to expect, in radians.
        last_angle: The greatest.
        typical: The support of a good fit.
        chance: The support of the best fit in clutter.
    """

    smallest: float
    largest: float
    first_angle: float
    last_angle: float
    typical: float
    chance: float


@dataclass(frozen=True)
class Search:
    """A core finder, and what is needed to steer it. `mean` is its mean shape."""

    finder: core.Finder
    mean: Complexes
    habits: Habits
    has_detector: bool

    def confidence(self, support: float) -> float:
        """Return where a fit's support lies from chance (0) to that of the training images (1)."""
        return min(1.0, max(0.0, (support - self.habits.chance) / (self.habits.typical - self.habits.chance)))

    def from_start(self, image: Grey, start: Complexes) -> Fit:
        """Return the best fit from a start or, if that is in doubt, from poses round it."""
        pyramid = core.Pyramid(image)
        return self._best(pyramid, self._round_start(pyramid, image.shape, start))

    def anywhere(self, image: Grey, places: Complexes = NOWHERE) -> Fit:
        """Return the best fit in the image, or beside one of the places if there are any."""
        pyramid = core.Pyramid(image)
        if not self.has_detector:
            shape, support = self._best(pyramid, [Attempt(self._grid(image.shape, places), 0)])
            # Nothing says that the strongest edges are the object's, so the fit is at best doubtful.
            most = np.interp((FOUND + DOUBTFUL) / 2, (0, 1), (self.habits.chance, self.habits.typical))
            return Fit(shape, min(support, float(most)))
        return self._best(pyramid, self._scans(pyramid, image.shape, places))

    def _best(self, pyramid: core.Pyramid, attempts: Iterable[Attempt]) -> Fit:
        best = Fit(self.mean, -np.inf)
        for starts, enough in attempts:
            if starts and (fit := Fit(*self.finder.fit(pyramid, starts))).support > best.support:
                best = fit
            if self.confidence(best.support) >= enough:
                break
        return best

    def _round_start(
        self, pyramid: core.Pyramid, shape: tuple[int, ...], start: Complexes
    ) -> Iterator[Attempt]:
        yield Attempt([start], SURE)
        if self.has_detector:
            centre, size = start.mean(keepdims=True), float(np.clip(start.std(), _SMALLEST, max(shape)))
            angle = float(np.angle(np.vdot(self.mean, start)))
            sizes, angles = (size / 1.25, size * 1.25), (angle - 0.6, angle + 0.6)
            yield Attempt(self.finder.scan(pyramid, sizes, angles, centre, _BESIDE_START, 6), DOUBTFUL)
            sizes = self.habits.smallest, self.habits.largest
            yield Attempt(self.finder.scan(pyramid, sizes, ALL_ANGLES, centre, _BESIDE_START, 12), 0)

    def _scans(self, pyramid: core.Pyramid, shape: tuple[int, ...], places: Complexes) -> Iterator[Attempt]:
        smallest, largest, first_angle, last_angle, *_ = self.habits
        reach = _BESIDE_PLACE
        usual = self.finder.scan(pyramid, (smallest, largest), (first_angle, last_angle), places, reach, 16)
        yield Attempt(usual, DOUBTFUL)
        # Any angle, and any size at which the object would fill a fair part of the image.
        sizes = max(_SMALLEST, max(shape) / 24), max(shape) / 2
        starts = self.finder.scan(pyramid, sizes, ALL_ANGLES, places, reach, 24)
        if smallest < sizes[0] and last_angle - first_angle < 6:
            starts += self.finder.scan(
                pyramid, (smallest, min(largest, sizes[0])), ALL_ANGLES, places, reach, 16
            )
        yield Attempt(starts, 0)

    def _grid(self, shape: tuple[int, ...], places: Complexes) -> list[Complexes]:
        """Return starts at many places, sizes and angles, for want of a detector."""
        shares = np.linspace(0.3, 0.7, 5)
        centres = places if len(places) else (shape[1] * shares + 1j * shape[0] * shares[:, None]).ravel()
        sizes = np.geomspace(0.25, 0.7, 4) * min(shape) / abs(self.mean).max()
        steps = np.outer(sizes, np.exp(2j * np.pi * np.arange(12) / 12)).ravel()
        return [centre + step * self.mean for centre in centres[:50] for step in steps]
