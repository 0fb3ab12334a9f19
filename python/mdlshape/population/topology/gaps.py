"""Mapper's clustering: single linkage, cut at gaps that are wide beside the samples' own spacing."""

from dataclasses import replace

import numpy as np

from ... import _core
from ..._support.rows import Rows
from ...specimens.packing import Floats
from .point_cloud import PointCloud

_NEIGHBOURS, _MANY = 6, 16
_LEAP = 4
_MARGIN = 1.25
_SMALL_CLUSTER_SLACK = 0.7


class Linkage:
    """Clusters subsets of the samples, cut at the distance `gap` or, if that is None, at their own gaps."""

    def __init__(self, samples: PointCloud, gap: float | None) -> None:
        self._samples = samples
        self._gap = gap
        self._reach = _chance_gaps(samples) if gap is None else np.full(len(samples), gap)

    def leaders(self, members: Rows, offsets: Rows) -> Rows:
        """Return, for each entry of `members`, the first of its cluster. `offsets` bound the subsets."""
        samples, slack = self._samples, _SMALL_CLUSTER_SLACK if self._gap is None else 0
        return _core.cluster.link_until_gaps(
            samples.table, samples.holds_distances, members, offsets, self._reach, slack, samples.threads
        )

    def components(self) -> Rows:
        """Return a number for each sample, such that samples with different numbers must stay apart.

        A cell between two components holds only stragglers, whose spacing would hide the gap. A given
        gap does not depend on spacing, and needs no such care.
        """
        count = len(self._samples)
        if self._gap is not None:
            return np.zeros(count, np.int64)
        return self.leaders(np.arange(count), np.array([0, count]))


def _chance_gaps(samples: PointCloud) -> Floats:
    """Return, for each sample, the widest empty stretch beside it that chance would explain."""
    # Only a few neighbours are measured, so that a small cluster's spacing is its own.
    rows = samples.references
    own = replace(samples, table=samples.table[np.ix_(rows, rows) if samples.holds_distances else rows])
    means = own.mean_distances(*range(_MANY, 0, -1))[::-1]
    spacing = means[_NEIGHBOURS - 1] if len(own) == len(samples) else samples.mean_distances(_NEIGHBOURS)[0]
    if not spacing.any():
        return spacing
    # The widest of n random stretches has room for a multiple of ln n samples, and for fewer references.
    span = min(8 * np.log(len(samples)), len(samples) / 2.5) * len(samples.references) / len(samples)
    doublings = np.log2(max(span / _NEIGHBOURS, 0.25))
    # The floor evens out chance clumps, and the ceiling leaves a far outlier on its own.
    usual, wide = np.quantile(spacing[spacing > 0], [0.5, 0.9])
    return _MARGIN * _growth(means) ** doublings * spacing.clip(usual, 4 * wide)


def _growth(means: Floats) -> float:
    """Return how much further away twice as many neighbours lie, from mean distances to 1, 2, ... of them.

    It is 2 along a curve, and nears 1 in many dimensions, where chance leaves no wide stretches. A little
    noise hides a curve from the nearest few, so more are measured too, unless they lie in another cluster.
    """
    # A sample is its own nearest, at distance 0. Row k has the sums of the distances to the next k.
    sums = means * np.arange(1, _MANY + 1)[:, None]
    if not (sums := sums[:, sums[_NEIGHBOURS - 1] > 0]).size:
        return 1.0

    def growth(count: int) -> float:
        far, near = sums[count - 1] / (count - 1), sums[count // 2 - 1] / (count // 2 - 1)
        return float(np.median(far / np.clip(near, far / 2, far)))

    # The usual distance to each further neighbour rises smoothly, or leaps where the usual cluster ends.
    rises = np.diff(np.median(np.diff(sums, axis=0), axis=1))
    leaps = rises.max() > _LEAP * np.median(rises)
    return growth(_NEIGHBOURS) if leaps else max(growth(_NEIGHBOURS), growth(_MANY))
