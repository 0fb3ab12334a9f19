"""Loose landmarks that lie on a curve of their specimen, and so hold one of its marks in place."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..specimens.outlines import Outlines
from .landmarks import FARTHEST, KnownLandmarks, locate_points

ON_A_CURVE = 0.02
"""A point this near to a curve on most specimens lies on it, but for the clicking. It is a share of the
diagonal of the curve's box."""

_LEAST_APART = 0.02  # as a share of its length. Nearer landmarks count as one
_MOST_ON_A_CURVE = 64


class Pin(NamedTuple):
    """Landmark `number`, from 0, of a part of loose points lies on a curve."""

    part: str
    number: int
    curve: str


def find_pins(outlines: Outlines, ends: Mapping[str, str], known: KnownLandmarks, threads: int) -> list[Pin]:
    """Return the landmarks that lie on a curve on most specimens, and not where another does."""
    pins: list[Pin] = []
    loose = [name for name, kind in ends.items() if kind == "points"]
    for curve in (name for name in ends if name not in loose):
        taken = list(known.on(curve).T)
        for part in loose:
            points = outlines.loose_points(part, outlines.point_count(part))
            positions, distances = locate_points(outlines, curve, ends[curve], points, threads)
            for number in np.flatnonzero(2 * (distances < ON_A_CURVE).sum(0) > np.isfinite(distances).sum(0)):
                apart = abs(np.reshape(taken, (-1, len(points))) - positions[:, number])
                apart = np.minimum(apart, 1 - apart) if ends[curve] == "closed" else apart
                twin = 2 * (apart < _LEAST_APART).sum(1) > np.isfinite(apart).sum(1)
                if not twin.any() and len(taken) < _MOST_ON_A_CURVE:
                    taken.append(positions[:, number])
                    pins.append(Pin(part, int(number), curve))
    return pins


def with_pins(
    known: KnownLandmarks, outlines: Outlines, ends: Mapping[str, str], pins: list[Pin], threads: int
) -> KnownLandmarks:
    """Return known landmarks followed by the pins. One that lies far off its curve does not hold it."""
    positions = np.full((len(outlines), len(pins)), np.nan)
    for part, curve in dict.fromkeys((pin.part, pin.curve) for pin in pins):
        if len(outlines.having(part)):
            columns = [k for k, pin in enumerate(pins) if (pin.part, pin.curve) == (part, curve)]
            points = outlines.loose_points(part, outlines.point_count(part))[
                :, [pins[k].number for k in columns]
            ]
            nearest, distances = locate_points(outlines, curve, ends[curve], points, threads)
            positions[:, columns] = np.where(distances <= FARTHEST, nearest, np.nan)
    return KnownLandmarks(
        np.hstack([known.positions, positions]), [*known.curves, *(pin.curve for pin in pins)]
    )
