"""Keeping objects' identities from frame to frame. A single image is a run of one frame.

Each tracker's `next` returns the fits in a frame by their objects' numbers, which count from 1.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Self

import numpy as np

from ..correspondence.procrustes import Complexes
from ..errors import InputError
from .gradients.search import GradientSearch
from .hints import Detection, Hint
from .images import SearchImage
from .trees.search import TreeSearch

_FARTHEST_STEP = 1.5  # radii that an object's middle may move between frames; its neighbour's lies at 2
_REMEMBERED = 5  # frames in which an object of a crowd may go unseen: a blur or a crossing lasts a few


@dataclass
class HintTracker:
    """The objects that hints mean, or else the first that is found. Each is looked for where it last was."""

    search: GradientSearch | TreeSearch
    threads: int
    last: dict[int, tuple[Complexes, SearchImage]] = field(default_factory=dict)
    is_hinted: bool = False

    def twin(self) -> Self:
        """Return one that goes on from here by itself."""
        return replace(self, last=dict(self.last))

    def next(self, image: SearchImage, hints: list[Hint]) -> dict[int, Detection]:
        """Return the fits in the next frame. New hints go to the objects that lie nearest them."""
        self.is_hinted |= bool(hints)
        if not (hints or self.last):
            hints = [Hint()]
        found = [self.search.find(image, hint, self.threads) for hint in hints]
        known = {number: shape for number, (shape, _) in self.last.items()}
        numbers = _numbers(found, known, count(max(known, default=0) + 1), np.inf)
        fits = dict(zip(numbers, found, strict=True))
        fits |= {number: self._followed(image, *self.last[number]) for number in known if number not in fits}
        for number, fit in fits.items():
            if fit.status == "found" or (fit.status == "doubtful" and (self.is_hinted or self.last)):
                self.last[number] = fit.shape, image
        return dict(sorted(fits.items()))

    def _followed(self, image: SearchImage, shape: Complexes, before: SearchImage) -> Detection:
        fit = self.search.find(image, Hint(shape, is_evidence=False), self.threads)
        if fit.status != "absent":
            return fit
        nearby = Hint(places=shape.mean(keepdims=True), slack=_FARTHEST_STEP, is_evidence=False)
        moved = self.search.find(image, nearby, self.threads)
        # What lay there already is another object.
        earlier = self.search.find(before, Hint(moved.shape, is_evidence=False), self.threads)
        return moved if earlier.status == "absent" else fit


@dataclass
class CrowdTracker:
    """Every object. Those of one frame take the numbers of the nearest ones in the frames before."""

    search: GradientSearch | TreeSearch
    threads: int
    last: dict[int, tuple[Complexes, int]] = field(default_factory=dict)  # with the frames since it was seen
    unused: Iterator[int] = field(default_factory=lambda: count(1))

    def twin(self) -> Self:
        """Return one that goes on from here by itself, and gives no number that this one does."""
        return replace(self)

    def next(self, image: SearchImage, hints: list[Hint]) -> dict[int, Detection]:
        """Return the fits in the next frame, or an absent one numbered 0."""
        if not isinstance(self.search, GradientSearch):
            raise InputError('only a finder with the objective "gradients" can find every object; train one')
        known = {number: shape for number, (shape, _) in self.last.items()}
        found = self.search.find_every(image, (*hints, Hint())[0], list(known.values()), self.threads)
        found.sort(key=lambda fit: (round(fit.shape.imag.min()), fit.shape.real.mean()))
        fits = dict(zip(_numbers(found, known, self.unused, _FARTHEST_STEP), found, strict=True))
        self.last = {
            number: (shape, age + 1) for number, (shape, age) in self.last.items() if age < _REMEMBERED
        }
        self.last |= {number: (fit.shape, 0) for number, fit in fits.items()}
        return dict(sorted(fits.items())) or {0: self.search.nothing(image.view(), Hint())}


def _numbers(
    fits: list[Detection], known: dict[int, Complexes], unused: Iterator[int], reach: float
) -> list[int]:
    """Give fits the numbers of known objects within `reach` radii, so that they move least; or new ones."""
    numbers = {}
    if fits and known:
        from scipy.optimize import linear_sum_assignment

        now, before = np.array([fit.shape for fit in fits]), np.array([*known.values()])
        shifts, growths = abs(now.mean(1)[:, None] - before.mean(1)), now.std(1)[:, None] - before.std(1)
        steps = np.hypot(shifts, growths) / before.std(1)
        pairs, names = linear_sum_assignment(np.minimum(steps, reach) ** 2), list(known)
        numbers = {
            row: names[column] for row, column in zip(*pairs, strict=True) if steps[row, column] < reach
        }
    return [numbers.get(row) or next(unused) for row in range(len(fits))]
