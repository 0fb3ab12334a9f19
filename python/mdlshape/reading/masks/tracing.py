"""The boundaries of all the objects of a label image, as chains of pixel sides and as smooth curves."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core import geometry
from ..._support import limits
from ..._support.rows import Rows
from ...specimens.packing import Floats

# Smoothing moves a point by at most this many pixels, so that the two sides of a thin limb stay apart.
_LEEWAY = 0.45


@dataclass(frozen=True)
class Boundaries:
    """Closed chains of pixel sides. Loop i has the sides from `offsets[i]` to `offsets[i + 1]`.

    Attributes:
        sides: (sides, 4), the x and y of the object's pixel, and the step to the pixel across the side.
        values: (loops,), the object's value.
        areas: (loops,), the pixels enclosed; negative for a hole.
    """

    sides: NDArray[np.int32]
    offsets: Rows
    values: NDArray[Any]
    areas: Rows


def trace(labels: NDArray[Any], background: Any) -> Boundaries:
    """Return the boundaries of the regions of equal value, which hang together across corners."""
    count = np.count_nonzero(labels[:, 1:] != labels[:, :-1]) + np.count_nonzero(labels[1:] != labels[:-1])
    limits.at_most(limits.BOUNDARY_PIXELS, int(count), "pixels of boundary", "the image")
    ground = _bits(np.array([background], labels.dtype)).item()
    sides, offsets, areas = geometry.trace_labels(_bits(labels), ground)
    x, y = sides[offsets[:-1], :2].T
    return Boundaries(sides, offsets, labels[y, x], areas)


def smooth_outlines(loops: Boundaries, chosen: Rows) -> list[Floats]:
    """Return some loops as curves without the staircase, with a point near each side's middle."""
    # A small object is all corners, and is smoothed less.
    widths = np.clip(np.round(np.diff(loops.offsets)[chosen] / 12) / 2, 0.5, 3.5)
    curves: dict[int, Floats] = {}
    for width in set(widths.tolist()):
        members = np.flatnonzero(widths == width)
        curves.update(
            zip(members.tolist(), _smoothed(loops, chosen[members], np.empty(0), width), strict=True)
        )
    return [curves[i] for i in range(len(chosen))]


def level_outlines(loops: Boundaries, chosen: Rows, image: Floats, level: float) -> list[Floats]:
    """Return some loops with each point where a soft-edged image crosses `level`, between two pixels."""
    inside = loops.sides[:, :2]
    outside = np.clip(inside + loops.sides[:, 2:], 0, np.array(image.shape[::-1]) - 1)
    here, there = image[tuple(inside.T[::-1])], image[tuple(outside.T[::-1])]
    shares = np.divide(here - level, here - there, out=np.full(len(here), 0.5), where=here != there)
    return _smoothed(loops, chosen, shares, 1.0)


def _bits(values: NDArray[Any]) -> NDArray[Any]:
    """Return unsigned integers that are equal where the values are."""
    if values.dtype.kind == "f":
        values = np.add(values, 0.0, dtype=float)  # The sum has no negative zero.
    return np.ascontiguousarray(values).view(f"u{values.itemsize}")


@cache
def _kernel(width: float) -> Floats:
    """Return a Gaussian that is corrected so as not to shrink a curve."""
    reach = int(4 * width + 1)
    gaussian = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    gaussian /= gaussian.sum()
    kernel = 2 * gaussian - np.convolve(gaussian, gaussian, "same")
    return kernel / kernel.sum()


def _smoothed(loops: Boundaries, chosen: Rows, shares: Floats, width: float) -> list[Floats]:
    starts, counts = loops.offsets[chosen], np.diff(loops.offsets)[chosen]
    points = geometry.smooth_boundaries(loops.sides, shares, starts, counts, _kernel(width), _LEEWAY)
    return [points[first:end] for first, end in pairwise([0, *counts.cumsum().tolist()])]
