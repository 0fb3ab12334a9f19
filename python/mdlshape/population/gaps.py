"""Single linkage cut at gaps, whose width is judged against the samples' own spacing."""

import numpy as np

from .. import _core
from ..outlines import Floats
from .cover import Cover, Integers
from .samples import Samples

_SMALL_CLUSTER_SLACK = 0.7


def cluster_cells(samples: Samples, cover: Cover, gap: float | None) -> Integers:
    """Return, for each entry of `cover.members`, the first entry of its cluster in that cell."""
    reach = _chance_gaps(samples) if gap is None else np.full(len(samples), gap)
    slack = _SMALL_CLUSTER_SLACK if gap is None else 0

    def link(members: Integers, offsets: Integers) -> Integers:
        return _core.cluster.link_until_gaps(
            samples.table, samples.holds_distances, members, offsets, reach, slack, samples.threads
        )

    if gap is not None:
        return link(cover.members, cover.offsets)
    # A cell that falls between two parts of the set holds only stragglers, whose spacing would hide the gap.
    # So the parts are found first, from all the samples, and are kept apart in every cell.
    parts = link(np.arange(len(samples)), np.array([0, len(samples)]))
    cells = np.repeat(np.arange(len(cover.cells)), np.diff(cover.offsets))
    pieces = cells * len(samples) + parts[cover.members]
    order = np.argsort(pieces, kind="stable")
    offsets = np.flatnonzero(np.diff(pieces[order], prepend=-1, append=-1))
    leaders = np.empty_like(order)
    leaders[order] = order[link(cover.members[order], offsets)]
    return leaders


def _chance_gaps(samples: Samples) -> Floats:
    """Return, for each sample, the widest empty stretch beside it that chance would explain."""
    # The widest of n random stretches grows as ln n. The references are sparser than the samples.
    neighbours = min(4 * np.log(len(samples)), len(samples) / 5) * len(samples.references) / len(samples)
    spacing = samples.mean_distance(nearest=max(4, round(neighbours)))
    if not spacing.any():
        return spacing
    # The floor evens out chance clumps, and the ceiling leaves a far outlier on its own.
    usual, wide = np.quantile(spacing[spacing > 0], [0.5, 0.9])
    return 1.1 * _growth(samples) * spacing.clip(usual, 4 * wide)


def _growth(samples: Samples) -> float:
    """Return how much further away twice as many neighbours lie.

    It is 2 along a curve, and nears 1 in many dimensions, where chance leaves no wide stretches.
    """
    few = samples.only(samples.references[:: 1 + len(samples.references) // 256])
    count = min(max(2, len(few) // 10), 10)
    near, far = few.mean_distance(count).mean(), few.mean_distance(2 * count).mean()
    return far / max(near, far / 2) if far else 1.0
