"""The search by model trees or by edges: cheap attempts first, and dearer ones while the fit is in doubt."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..._core import find as core
from ..._core import trees
from ..._support.archive import Contents
from ...correspondence.procrustes import Complexes
from ...specimens.packing import Floats
from ...specimens.parts import Parts
from ..geometry import in_unit_box, into_box
from ..hints import ALL_ANGLES, SMALLEST, Candidate, Detection, Hint, wider_sizes
from ..images import SearchImage, View
from ..shape_prior import ShapePrior

# Finders of format version 1 search by these figures, and must give the marks that they gave. Confidence runs
# from 0 for a fit to clutter to 1 for a typical one, so the three divide the range between those.
ABSENT = 0.4
"""The confidence below which an image is taken not to show the object."""
SURE = 0.7
"""The confidence below which a fit is tried again without the coarsest stages."""
FOUND = 0.65
"""The confidence below which the search is widened, and below which the fit that it ends with is flagged."""

_BESIDE_START = 0.8  # radii from the middle of a start to the middle of the object that is meant
_BESIDE_PLACE = 1.5  # radii from a place on or in an object to its middle
_START_ERROR = 0.4  # in radii: about how far the coarsest stage sees
_START_WORTH = 0.3  # in support: what a fit that has left its start must have over one that has not
_WIDE_LUCK = 0.15  # in support: what the best of many more tries gains by chance


class TrainingSummary(NamedTuple):
    """The poses of the traced objects, and the support that fits had on their images.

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


def core_finder(prior: ShapePrior, parts: Parts, cells: Floats) -> trees.Finder:
    """Return an untrained one. It takes the marks for one line, which loose landmarks close."""
    return trees.Finder(prior.in_core(), cells, parts.each[0].ends in ("closed", "points"))


@dataclass(frozen=True)
class TreeSearch:
    """A core finder with stages of these cell sizes, and what is needed to steer it."""

    finder: trees.Finder
    prior: ShapePrior
    cells: Floats
    summary: TrainingSummary
    has_detector: bool

    @property
    def mean(self) -> Complexes:
        """The mean shape."""
        return self.prior.mean

    def contents(self) -> Contents:
        """Return it as plain arrays."""
        return {
            "prior": self.prior._asdict(),
            "cells": self.cells,
            "habits": np.array(self.summary),
            "trees": self.finder.to_arrays(),
        }

    @classmethod
    def restored(cls, contents: Contents, parts: Parts) -> Self:
        """Undo `contents`. The core checks the prior and the trees."""
        prior, summary = ShapePrior(**contents["prior"]), TrainingSummary(*map(float, contents["habits"]))
        if not (
            prior.mean.dtype == complex
            and np.isfinite(summary).all()
            and 1 <= summary.smallest <= summary.largest < 1e9
            and 0 <= summary.last_angle - summary.first_angle < 7
            and summary.chance < summary.typical
        ):
            raise ValueError("the parts of the finder do not fit together")
        finder = core_finder(prior, parts, contents["cells"])
        finder.restore(**contents["trees"])
        return cls(finder, prior, contents["cells"], summary, len(contents["trees"]["stumps"]) > 0)

    def find(self, image: SearchImage, hint: Hint, threads: int) -> Detection:
        """Return the object that the hint means, or the likeliest one in the image."""
        if (start := hint.start) is None and hint.box:
            turn = np.exp(0.5j * (self.summary.first_angle + self.summary.last_angle))
            start = into_box(in_unit_box(turn * self.mean), hint.box)
        if start is None:
            shape, support, _ = self.anywhere(image.view(), hint.places)
        else:
            view = image.view(start.mean(), 5 * max(start.std(), self.summary.largest))
            shape, support, _ = self.from_start(view, start + view.origin)
            shape = shape - view.origin
        confidence = self.confidence(support) * hint.allows(shape)
        status = "found" if confidence >= FOUND else "doubtful" if confidence >= ABSENT else "absent"
        return Detection(shape, status, confidence)

    def objectives(self, image: core.Pyramid, shape: Complexes) -> Floats:
        """Return (stages,): the mean local objective at a shape."""
        return self.finder.objectives(image, shape)

    def sizes_in(self, size: tuple[int, ...]) -> tuple[float, float]:
        """Return the least and greatest radius to expect in an image of this size."""
        largest = self.summary.largest if self.has_detector else min(size) / 3
        return max(self.summary.smallest, largest / 4), largest

    def confidence(self, support: float) -> float:
        """Return where a fit's support lies from chance (0) to that of the training images (1)."""
        *_, typical, chance = self.summary
        return min(1.0, max(0.0, (support - chance) / (typical - chance)))

    def from_start(self, view: View, start: Complexes) -> Candidate:
        """Return the best fit from a start or, if that is in doubt, from poses round it."""
        image, pyramid = view.grey, view.pyramid
        best = Candidate(*self.finder.fit(pyramid, [start]))
        if 0 < self.confidence(best.support) < SURE:
            best = Candidate(*self.finder.fit(pyramid, [start], rejoin=True))
        if self.confidence(best.support) >= FOUND or not self.has_detector:
            return best

        def strayed(fit: Candidate) -> float:
            """From 0 at the start, through 1/2 at a start's usual error, to 1."""
            squared = np.mean(abs(fit.shape - start) ** 2) / start.var()
            return squared / (squared + _START_ERROR**2)

        centre, size = start.mean(keepdims=True), float(np.clip(start.std(), SMALLEST, max(image.shape)))
        angle = float(np.angle(np.vdot(self.mean, start)))
        for sizes, angles, count in (
            ((size / 1.25, size * 1.25), (angle - 0.6, angle + 0.6), 6),
            ((self.summary.smallest, self.summary.largest), ALL_ANGLES, 12),
        ):
            starts = self.finder.scan(pyramid, sizes, angles, centre, _BESIDE_START, count)
            # The start is evidence too: a fit that has strayed from it needs more support.
            rival = self._race(pyramid, starts)
            best = max(best, rival, key=lambda fit: fit.support - _START_WORTH * strayed(fit))
            if self.confidence(best.support) >= (ABSENT if strayed(best) < 0.75 else FOUND):
                break
        return best

    def anywhere(self, view: View, places: Complexes) -> Candidate:
        """Return the best fit in the image, or beside one of the places if there are any."""
        image, pyramid = view.grey, view.pyramid
        if not self.has_detector:
            shape, support, _ = self._race(pyramid, self._grid(image.shape, places))
            # Nothing says that the strongest edges are the object's, so the fit is at best doubtful.
            most = np.interp((ABSENT + FOUND) / 2, (0, 1), (self.summary.chance, self.summary.typical))
            return Candidate(shape, min(support, float(most)))

        def scan(sizes: tuple[float, float], angles: tuple[float, float], count: int) -> list[Complexes]:
            return self.finder.scan(pyramid, sizes, angles, places, _BESIDE_PLACE, count)

        smallest, largest, first_angle, last_angle, *_ = self.summary
        usual = self._race(pyramid, scan((smallest, largest), (first_angle, last_angle), 16))
        if self.confidence(usual.support) >= FOUND:
            return usual
        wider = wider_sizes(smallest, largest, last_angle - first_angle, max(image.shape))
        starts = [
            start
            for own, count in zip(wider, (24, 16), strict=False)
            for start in scan(own, ALL_ANGLES, count)
        ]
        unusual = self._race(pyramid, starts)
        # So many more tries do better by chance alone.
        return unusual if unusual.support > usual.support + _WIDE_LUCK else usual

    def _race(self, pyramid: core.Pyramid, starts: list[Complexes]) -> Candidate:
        """Return the best fit from many starts. One in doubt is tried again from its own pose."""
        best = Candidate(*self.finder.fit(pyramid, starts)) if starts else Candidate(self.mean, -np.inf)
        if not ABSENT <= self.confidence(best.support) < SURE:
            return best
        start = best.shape.mean() + self.mean * np.vdot(self.mean, best.shape) / len(self.mean)
        again = Candidate(*self.finder.fit(pyramid, [start], rejoin=True))
        return max(best, again, key=lambda fit: fit.support)

    def _grid(self, shape: tuple[int, ...], places: Complexes) -> list[Complexes]:
        """Return starts at many places, sizes and angles, for want of a detector."""
        shares = np.linspace(0.3, 0.7, 5)
        centres = places if len(places) else (shape[1] * shares + 1j * shape[0] * shares[:, None]).ravel()
        sizes = np.geomspace(0.25, 0.7, 4) * min(shape) / abs(self.mean).max()
        steps = np.outer(sizes, np.exp(2j * np.pi * np.arange(12) / 12)).ravel()
        return [centre + step * self.mean for centre in centres[:50] for step in steps]
