"""Teaching a network, from traced objects and the ground round them, what it should say of each pixel.

It says whether the pixel is in an object, how deep in it, and which way that object's middle lies. The last
two part objects that touch, as in the deep watershed (Bai and Urtasun 2017).
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..._core import find as core
from ...correspondence.procrustes import Complexes, as_xy
from ..geometry import covered
from .planes import FEATURES, WORKING_RADIUS

CHANCES = 2
"""Of the four outputs, the first two run from 0 to 1."""

_WIDTHS = (FEATURES, 96, 48, 4)  # a network of twice the size finds no more nuclei
_RATE = 4e-3  # at the start; it falls evenly to 0
_STEPS_IN_ROUND, _PIXELS_IN_ROUND = (
    500,
    40_000,
)  # each round draws new pixels, so that none is learned by heart
_POSES = 8  # turned, mirrored, resized and dimmed copies of an image in a round
_RESIZING, _DIMMING = 0.15, 0.3  # deviations of their logarithms
_RIM = 4  # pixels outside an object that count as much as those inside, so that its edge is not biased
# The weight of a pixel of open ground. It is low since ground is plentiful and easy, and since objects that
# were not traced lie there. However large an image, its ground gets at most this share of the lessons.
_GROUND, _MOST_GROUND = 0.04, 0.3
_LOSS_WEIGHTS = np.array([1, 2, 2, 2], np.float32)  # parting objects is harder than telling them from ground


class TracedPixels(NamedTuple):
    """One image's planes, and what is to be said of its pixels.

    Attributes:
        labels: (height, width): each pixel's object, from 1, or 0.
        nearest: (height, width): the nearest object, from 0.
        targets: (pixels, 4).
        weights: (pixels,): how often each is to be drawn.
    """

    rings: core.Rings
    labels: NDArray[np.int32]
    nearest: NDArray[np.int32]
    targets: NDArray[np.float32]
    weights: NDArray[np.float32]

    @classmethod
    def of(cls, rings: core.Rings, size: tuple[int, ...], outlines: Complexes) -> Self:
        """Return those of (objects, marks) outlines in an image of this height and width."""
        from scipy import ndimage

        labels, targets = np.zeros(size, np.int32), np.zeros((*size, 4), np.float32)
        radii = np.full(len(outlines), WORKING_RADIUS)
        for i, outline in enumerate(outlines):
            box, shares = covered([as_xy(outline)], size, 4)
            inside = shares >= min(128, max(1, shares.max()))
            if not inside.any():
                continue
            depths = ndimage.distance_transform_edt(np.pad(inside, 1))[1:-1, 1:-1][inside]
            rows, columns = np.nonzero(inside)
            radii[i], places = np.sqrt(len(rows) / np.pi), columns + 1j * rows
            # A unit vector, but for the middle itself, where it has no direction and so fades.
            ways = (places.mean() - places) / (abs(places.mean() - places) + 0.3 * radii[i])
            labels[box][inside] = i + 1
            targets[box][inside] = np.column_stack([np.ones(len(rows)), depths / depths.max(), as_xy(ways)])
        distances, closest = ndimage.distance_transform_edt(labels == 0, return_indices=True)
        nearest, is_near = (labels[tuple(closest)] - 1).clip(0), distances <= _RIM
        # A small object has few pixels, and matters as much as a large one.
        weights = np.where(is_near, WORKING_RADIUS / radii[nearest].clip(2), 0)
        weights[~is_near] = min(_GROUND, _MOST_GROUND * weights.sum() / max(1, np.sum(~is_near)))
        return cls(rings, labels, nearest, targets.reshape(-1, 4), weights.ravel().astype(np.float32))


def new_network(random: np.random.Generator) -> core.Network:
    """Return one that knows nothing yet."""
    layers = [random.normal(0, inputs**-0.5, (outputs, inputs + 1)) for inputs, outputs in pairwise(_WIDTHS)]
    return core.Network([layer.astype(np.float32) for layer in layers], CHANCES)


def taught(
    network: core.Network,
    images: Sequence[TracedPixels],
    steps: int,
    random: np.random.Generator,
    report: Any,
) -> core.Network:
    """Return the network after so many steps on these images. `report` hears the share that is done."""
    rounds = max(1, round(steps / _STEPS_IN_ROUND))
    sums = [image.weights.cumsum(dtype=float) for image in images]
    totals = np.array([own[-1] for own in sums])
    pixels = min(_PIXELS_IN_ROUND, steps * _PIXELS_IN_ROUND // _STEPS_IN_ROUND)
    for number, rates in enumerate(pairwise(np.linspace(_RATE, 0, rounds + 1)), 1):
        counts = np.ceil(pixels / _POSES * totals / totals.sum()).astype(int)
        lessons = [
            _lessons(image, own.searchsorted(np.sort(random.random(count)) * own[-1]), random)
            for image, own, count in zip(images, sums, counts, strict=True)
            for _ in range(_POSES)
        ]
        features, targets = map(np.vstack, zip(*lessons, strict=True))
        weights = np.tile(_LOSS_WEIGHTS, (len(targets), 1))
        weights[:, CHANCES:] *= targets[:, :1]  # The ground has no middle.
        network = network.taught(
            features, targets, weights, steps // rounds, *rates, int(random.integers(2**32))
        )
        report(number / rounds)
    return network


def _lessons(image: TracedPixels, pixels: Any, random: np.random.Generator) -> tuple[Any, Any]:
    """Return the features and targets of some pixels, in one random pose."""
    turn, mirrored = np.exp(2j * np.pi * random.random()), random.random() < 0.5
    size, gain = np.exp(random.normal(size=2).clip(-2, 2) * (_RESIZING, _DIMMING))
    rows, columns = np.divmod(pixels.astype(np.int32), np.int32(image.labels.shape[1]))
    targets = image.targets[pixels]
    ways = (targets[:, 2] + 1j * targets[:, 3]) / turn
    targets[:, 2], targets[:, 3] = ways.real, -ways.imag if mirrored else ways.imag
    return image.rings.describe(rows, columns, size * turn, mirrored, gain), targets
