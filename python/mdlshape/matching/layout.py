"""How the parts of specimens lie, compared by a Procrustes fit that needs no correspondence along curves.

A loose landmark enters by its place, and a curve by its centre and its moments up to the third. These do not
depend on how it was traced, and a turn of the specimen by z multiplies each by a power of z.
"""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from ..correspondence.procrustes import Complexes, as_complex
from ..errors import InputError
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats

_LANDMARK_WEIGHT = 0.125  # beside a whole curve, as in the pose that `correspond` finds
_POWERS = np.arange(4)
_NEWTON_STEPS = 4
_ROUNDING = 1e-13  # of a squared distance


class Layouts(NamedTuple):
    """A row for each specimen, with a column for each landmark and each curve. Missing ones hold zeros.

    Attributes:
        names: Of the specimens.
        weights: (specimens, columns).
        places: (specimens, columns), about the specimen's centre.
        moments: (4, specimens, columns), as lengths: a curve's radius, the side to which it tapers, its long
            axis, and the corners that it would have as a triangle.
    """

    names: np.ndarray
    weights: Floats
    places: Complexes
    moments: Complexes

    @classmethod
    def of(cls, specimens: Outlines, ends: Mapping[str, str], counts: Mapping[str, int]) -> Self:
        """Describe a set. `counts` is the number of points in each part of loose ones."""
        columns, weights = [], []
        for name, kind in ends.items():
            own = np.zeros((5, len(specimens), counts.get(name, 1)), complex)
            if kind == "points":
                own[0] = as_complex(specimens.loose_points(name, counts[name]))
            else:
                own[0] = np.nan
                own[:, specimens.having(name), 0] = _moments(specimens.part(name), kind == "closed")
            columns.append(own)
            weights.append(np.isfinite(own[0]) * (_LANDMARK_WEIGHT if kind == "points" else 1.0))
        values, weight = np.nan_to_num(np.dstack(columns)), np.hstack(weights)
        values[0] -= (values[0] * weight).sum(1, keepdims=True) / weight.sum(1, keepdims=True).clip(1e-300)
        values[:, weight == 0] = 0
        values /= abs(values).max((0, 2), keepdims=True).clip(1e-300)
        return cls(np.array(specimens.names, object), weight, values[0], values[1:])

    def rows(self, which: slice | np.ndarray) -> "Layouts":
        """Return some of the specimens."""
        return Layouts(self.names[which], self.weights[which], self.places[which], self.moments[:, which])

    def mirrored(self) -> "Layouts":
        """Return the layouts with y negated."""
        return self._replace(places=self.places.conj(), moments=self.moments.conj())


def fit_layouts(a: Layouts, b: Layouts, rotate: bool) -> tuple[Floats, Floats]:
    """Return (a, b) Procrustes distances over what both have, and the angles that turn each b onto each a."""

    def summed(of_a: np.ndarray, of_b: np.ndarray) -> np.ndarray:
        return (of_a * a.weights) @ np.where(b.weights > 0, of_b, 0).swapaxes(-1, -2)

    ones_a, ones_b = np.ones_like(a.weights), np.ones_like(b.weights)
    total = summed(ones_a, ones_b)
    sum_a, sum_b, weight = summed(a.places, ones_b), summed(ones_a, b.places), total.clip(1e-300)
    size_a = summed(_squares(a), ones_b) - abs(sum_a) ** 2 / weight
    size_b = summed(ones_a, _squares(b)) - abs(sum_b) ** 2 / weight
    incomparable = (total < 3 * _LANDMARK_WEIGHT) | (np.minimum(size_a, size_b) < _ROUNDING)
    if incomparable.any():
        i, j = np.argwhere(incomparable)[0]
        raise InputError(
            f"specimens {a.names[i]!r} and {b.names[j]!r} cannot be compared: they need a curve in common,"
            " or three landmarks that are not at one place"
        )
    products = summed(a.moments.conj(), b.moments)
    products[1] += summed(a.places.conj(), b.places) - sum_a.conj() * sum_b / weight
    likeness, angles = _highest(products) if rotate else (products.real.sum(0), np.zeros(total.shape))
    squares = 2 - 2 * likeness / np.sqrt(size_a * size_b)
    return np.sqrt(np.where(squares > _ROUNDING, squares, 0)), angles


def _squares(layouts: Layouts) -> Floats:
    return abs(layouts.places) ** 2 + (abs(layouts.moments) ** 2).sum(0)


def _highest(products: Complexes) -> tuple[Floats, Floats]:
    """Return the peak of the real part of the sum of products[k] exp(i k angle), and its angle."""
    if not products[2:].any():
        return products[0].real + abs(products[1]), -np.angle(products[1])
    # Newton's method starts from every peak of every term.
    angles = np.array([(2 * np.pi * j - np.angle(products[k])) / k for k in (1, 2, 3) for j in range(k)])
    least_bend = 0.25 * np.tensordot(_POWERS**2, abs(products), 1) + 1e-300

    def terms() -> Complexes:
        turns = np.exp(1j * angles)
        return np.array([products[k] * turns**k for k in _POWERS.tolist()])

    for _ in range(_NEWTON_STEPS):
        now = terms()
        bend = np.maximum(np.tensordot(_POWERS**2, now.real, 1), least_bend)
        angles -= np.tensordot(_POWERS, now.imag, 1) / bend
    heights = terms().real.sum(0)
    return heights.max(0), np.take_along_axis(angles, heights.argmax(0)[None], 0)[0]


def _moments(curves: Outlines, closed: bool) -> Complexes:
    """Return (5, curves): the centre and the `moments`, over the length of each curve."""
    starts, lasts = curves.offsets[:-1], curves.offsets[1:] - 1
    points = as_complex(curves.points)
    steps = np.roll(points, -1) - points
    steps[lasts] = points[starts] - points[lasts] if closed else 0
    lengths, counts = abs(steps), curves.counts[:, 0]
    shares = lengths / np.repeat(np.add.reduceat(lengths, starts), counts)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values.mean(0) * shares, starts)

    # Two Gauss points on each edge integrate a cubic exactly.
    nodes = points + steps * (0.5 + np.array([[-1], [1]]) / np.sqrt(12))
    centres = mean(nodes)
    nodes -= np.repeat(centres, counts)
    radii = np.sqrt(mean(abs(nodes) ** 2))
    nodes /= np.repeat(radii, counts)
    return np.array(
        [centres, radii, *(radii * mean(z) for z in (abs(nodes) ** 2 * nodes, nodes**2, nodes**3))]
    )
