"""Synthetic images whose true marks are known, for examples and tests."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._support.arguments import real_number, whole_number
from ..specimens.packing import Floats
from .drawing import coverage
from .prior import Complexes, as_xy


class Scenes(NamedTuple):
    """Synthetic images.

    Attributes:
        images: (images, size, size).
        marks: (images, marks, 2): x, y of points that correspond, on closed outlines.
    """

    images: NDArray[np.uint8]
    marks: Floats


def fish_scenes(
    count: int, seed: int = 0, *, size: int = 160, n_marks: int = 32, turn: float = 0.4, empty: bool = False
) -> Scenes:
    """Return synthetic images of a striped fish among pebbles, unevenly lit and noisy.

    The fish vary in depth, bend, fin and tail. Stripes and pebbles give edges that are not the outline.

    Args:
        count: How many images.
        seed: Of the random numbers.
        size: The side of an image in pixels.
        n_marks: How many marks on each outline.
        turn: The largest angle by which a fish is turned, in radians.
        empty: Leave the fish out. The marks say where they would have been.
    """
    count, size = whole_number("count", count, 1), whole_number("size", size, 32, 4096)
    n_marks, turn = whole_number("n_marks", n_marks, 3), real_number("turn", turn, 0)
    random = np.random.default_rng(seed)
    images, marks = [], []
    for _ in range(count):
        form = random.normal(size=4).clip(-2, 2)
        centre = size * complex(*random.uniform(0.4, 0.6, 2))
        step = size * random.uniform(0.22, 0.3) * np.exp(1j * random.uniform(-turn, turn))
        marks.append(centre + step * _fish(form, n_marks))
        images.append(_paint(None if empty else centre + step * _fish(form, 200), step, size, random))
    return Scenes(np.array(images), as_xy(np.array(marks)))


def _fish(form: Floats, count: int) -> Complexes:
    depth, bend, fin, tail = form
    angle = np.arange(count) * (2 * np.pi / count)
    x = np.cos(angle)
    waist = (
        1 - 0.7 * np.exp(-(((x + 0.62) / 0.25) ** 2)) + (1.1 + 0.2 * tail) * np.exp(-(((x + 1) / 0.2) ** 2))
    )
    back = 0.2 * np.exp(-(((angle - 4.85 - 0.1 * fin) / 0.25) ** 2))
    return x + 1j * ((0.42 + 0.05 * depth) * np.sin(angle) * waist - back + 0.08 * bend * x**2)


def _paint(
    fish: Complexes | None, step: complex, size: int, random: np.random.Generator
) -> NDArray[np.uint8]:
    from PIL import Image

    def cover(outline: Complexes) -> Floats:
        return coverage(as_xy(outline), size, size) / 255

    pixels = np.arange(size) + 1j * np.arange(size)[:, None]
    mottle = Image.fromarray(random.normal(0, 12, (12, 12)).astype(np.float32))
    image = 90 + np.asarray(mottle.resize((size, size), Image.Resampling.BICUBIC), float)
    circle = np.exp(2j * np.pi * np.arange(24) / 24)
    for _ in range(7):
        pebble = (circle + 0.3 * circle.conj()) * random.uniform(0.04, 0.1) * random.choice(circle)
        image += cover(size * (complex(*random.random(2)) + pebble)) * (random.uniform(40, 190) - image)
    if fish is not None:
        stripes = np.tanh(3 * np.sin(11 * (pixels / step).real + random.uniform(0, 7)))
        image += cover(fish) * (random.uniform(145, 175) + 25 * stripes - image)
    image *= 1 + ((pixels / size - 0.5 - 0.5j) * complex(*random.normal(0, 0.25, 2))).real
    return np.rint(image + random.normal(0, 6, image.shape)).clip(0, 255).astype(np.uint8)
