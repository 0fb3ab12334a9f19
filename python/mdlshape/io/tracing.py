"""The boundaries of all the objects of a label image, in one pass over its pixels.

Contour libraries trace one level at a time, which costs pixels times objects. Here every side that a pixel
shares with another value is found at once, and each is linked to the next side round the same object.
"""

from array import array
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._support import limits
from ..specimens.packing import Floats

Indices = NDArray[np.intp]

# The way out of a pixel through its top, right, bottom and left. Along side k one walks in direction k + 1.
_OUTWARD = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])
# Smoothing moves a point by at most this many pixels, so that the two sides of a thin limb stay apart.
_LEEWAY = 0.45


@dataclass(frozen=True)
class Loops:
    """Closed chains of pixel sides. Loop i has the sides from `offsets[i]` to `offsets[i + 1]`.

    Attributes:
        inside: (sides, 2), the x and y of the object's pixel.
        outward: (sides, 2), the step to the pixel across the side.
        values: (loops,), the object's value.
        areas: (loops,), the pixels enclosed; negative for a hole.
    """

    inside: Indices
    outward: Indices
    offsets: Indices
    values: NDArray[Any]
    areas: Indices


def trace(labels: NDArray[Any], background: Any) -> Loops:
    """Return the boundaries of the regions of equal value, which hang together across corners."""
    padded = np.full(np.add(labels.shape, 2), background, labels.dtype)
    padded[1:-1, 1:-1] = labels
    width, pixels = padded.shape[1], padded.ravel()
    steps = _OUTWARD @ (1, width)
    across, down = pixels[:-1] != pixels[1:], pixels[:-width] != pixels[width:]
    count = int(np.count_nonzero(across) + np.count_nonzero(down))
    limits.at_most(limits.BOUNDARY_PIXELS, count, "pixels of boundary", "the image")
    lefts, uppers = np.flatnonzero(across), np.flatnonzero(down)
    sides = np.concatenate([4 * (uppers + width), 4 * lefts + 1, 4 * uppers + 2, 4 * (lefts + 1) + 3])
    sides = np.sort(sides[pixels[sides >> 2] != background], kind="stable")

    # At the end of a side the boundary turns out round a diagonal neighbour, runs straight on, or turns in.
    pixel, side = sides >> 2, sides & 3
    ahead = pixel + steps[(side + 1) & 3]
    diagonal, value = ahead + steps[side], pixels[pixel]
    onward = np.where(pixels[ahead] == value, 4 * ahead + side, 4 * pixel + ((side + 1) & 3))
    onward = np.where(pixels[diagonal] == value, 4 * diagonal + ((side - 1) & 3), onward)
    # Every loop has a stretch of top sides, and is entered where its first such stretch begins.
    begins = (side == 0) & ((pixels[pixel - 1] != value) | (pixels[pixel - 1 - width] == value))
    order, offsets = _cycles(np.searchsorted(sides, onward), np.flatnonzero(begins))

    y, x = np.divmod(pixel[order], width)
    outward = _OUTWARD.take(side[order], axis=0)
    areas = np.add.reduceat(outward[:, 0] * (x + (outward[:, 0] > 0)), offsets[:-1]) if len(x) else x
    return Loops(np.column_stack([x - 1, y - 1]), outward, offsets, value[order[offsets[:-1]]], areas)


def smooth_outlines(loops: Loops, chosen: Indices) -> list[Floats]:
    """Return some loops as curves without the staircase, with a point near each side's middle."""
    middles = loops.inside + 0.5 * loops.outward
    counts = np.diff(loops.offsets)[chosen]
    # A small object is all corners, and is smoothed less.
    widths = np.clip(np.round(counts / 12) / 2, 0.5, 3.5)
    curves: dict[int, Floats] = {}
    for width in set(widths.tolist()):
        members = np.flatnonzero(widths == width)
        smoothed = _smoothed(middles, loops.offsets[chosen[members]], counts[members], width)
        curves.update(zip(members.tolist(), smoothed, strict=True))
    return [curves[i] for i in range(len(chosen))]


def level_outlines(loops: Loops, chosen: Indices, image: Floats, level: float) -> list[Floats]:
    """Return some loops with each point where a soft-edged image crosses `level`, between two pixels."""
    outside = np.clip(loops.inside + loops.outward, 0, np.array(image.shape[::-1]) - 1)
    here, there = image[tuple(loops.inside.T[::-1])], image[tuple(outside.T[::-1])]
    share = np.divide(here - level, here - there, out=np.full(len(here), 0.5), where=here != there)
    counts = np.diff(loops.offsets)[chosen]
    return _smoothed(loops.inside + share[:, None] * loops.outward, loops.offsets[chosen], counts, 1.0)


def _cycles(following: Indices, seeds: Indices) -> tuple[Indices, Indices]:
    """Return a permutation's elements cycle by cycle, and where each cycle starts. It is used up."""
    onward, order, offsets = following.data, array("q"), [0]
    for here in seeds.tolist():
        if onward[here] >= 0:
            while (after := onward[here]) >= 0:
                order.append(here)
                onward[here] = -1
                here = after
            offsets.append(len(order))
    return np.asarray(order), np.array(offsets)


@cache
def _kernel(width: float) -> Floats:
    """Return a Gaussian that is corrected so as not to shrink a curve."""
    reach = int(4 * width + 1)
    gaussian = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    gaussian /= gaussian.sum()
    kernel = 2 * gaussian - np.convolve(gaussian, gaussian, "same")
    return kernel / kernel.sum()


def _smoothed(points: Floats, starts: Indices, counts: Indices, width: float) -> list[Floats]:
    """Smooth closed runs of points."""
    kernel = _kernel(width)
    reach = len(kernel) // 2
    # All the runs are convolved as one, each wrapped round by the kernel's reach.
    lengths = counts + 2 * reach
    firsts = np.cumsum(lengths) - lengths
    along = np.arange(lengths.sum()) - np.repeat(firsts + reach, lengths)
    wrapped = points.view(complex).ravel()[np.repeat(starts, lengths) + along % np.repeat(counts, lengths)]
    shift = (
        np.convolve(wrapped.real, kernel, "same") + 1j * np.convolve(wrapped.imag, kernel, "same") - wrapped
    )
    shift *= _LEEWAY / np.maximum(_LEEWAY, abs(shift))
    smooth = (wrapped + shift).view(float).reshape(-1, 2)
    return [
        smooth[first : first + count]
        for first, count in zip((firsts + reach).tolist(), counts.tolist(), strict=True)
    ]
