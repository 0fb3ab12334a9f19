"""The partitions of the points into modules that chance might have drawn, for the test of modularity."""

import numpy as np

from ..._support.rows import Rows
from ...correspondence.procrustes import Complexes
from ...specimens.parts import Parts

NO_MODULE = -1

# Of its length, a stretch keeps this share, and the rest is shared out at random. At 0.7 an open curve
# has too few partitions for a small p, and at 0.3 fewer planted modules are found.
_KEPT_SHARE = 0.5


def scattered(modules: Rows, count: int, random: np.random.Generator) -> Rows:
    """Return (count, points): the (points,) module numbers, permuted among the points that have one."""
    partitions = np.tile(modules, (count, 1))
    used = modules != NO_MODULE
    partitions[:, used] = random.permuted(partitions[:, used], axis=1)
    return partitions


def contiguous(modules: Rows, tour: Rows, is_ring: bool, count: int, random: np.random.Generator) -> Rows:
    """Return (count, points): partitions with as many stretches along a `tour` of the points, cut elsewhere.

    Neighbours covary, so each further cut would raise the covariance between the modules. That is why the
    stretches go round only on a ring.
    """
    if is_ring:
        tour = np.roll(tour, -np.argmax(modules[tour] != np.roll(modules[tour], 1)))
    along = modules[tour]
    starts = np.flatnonzero(np.diff(along, prepend=NO_MODULE - 1))
    shares = np.diff(starts, append=len(tour)) / len(tour)
    # Rows take their numbers from the generator in turn, so the size of a batch changes nothing.
    draws = random.gamma(np.r_[len(shares) * shares, 1], size=(count, len(shares) + 1))
    spare = draws[:, :-1] / draws[:, :-1].sum(1, keepdims=True)
    cuts = np.cumsum(_KEPT_SHARE * shares + (1 - _KEPT_SHARE) * spare, axis=1)[:, :-1]
    turns = np.exp(-draws[:, -1:]) if is_ring else np.zeros((count, 1))  # uniform, from an exponential
    places = ((np.arange(len(tour)) + 0.5) / len(tour) + turns) % 1
    partitions = np.empty((count, len(tour)), np.int64)
    partitions[:, tour] = along[starts][(places[:, :, None] > cuts[:, None]).sum(2)]
    return partitions


def tour_of(parts: Parts, mean: Complexes) -> Rows:
    """Return (points,): all of the (points,) mean shape in an order that keeps neighbours together.

    From the end of each curve it goes on to the nearest end of another. A landmark that lies on no curve
    follows the point nearest to it.
    """
    lines = [parts.point_of_mark[curve.marks] for curve in parts.curves]
    tour = lines.pop(0)
    while lines:
        gaps = abs(mean[[[line[0], line[-1]] for line in lines]] - mean[tour[-1]])
        nearest, end = np.unravel_index(gaps.argmin(), gaps.shape)
        line = lines.pop(int(nearest))
        tour = np.r_[tour, line if end == 0 else line[::-1]]
    tour = np.array([*dict.fromkeys(tour)])
    loose = np.setdiff1d(np.arange(len(mean)), tour)
    return np.insert(tour, abs(mean[loose, None] - mean[tour]).argmin(1) + 1, loose)
