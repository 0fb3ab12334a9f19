"""Mapper's cover: overlapping intervals, or rectangles, over the range of the lens."""

from dataclasses import dataclass

import numpy as np

from ..._support.rows import Rows
from ...specimens.packing import Floats


@dataclass(frozen=True)
class Slices:
    """The samples of each component in each cell. Slice i is `members[offsets[i]:offsets[i + 1]]`.

    Attributes:
        cells: (slices, lens dimensions), the number of each slice's interval in each dimension.
    """

    cells: Rows
    members: Rows
    offsets: Rows


def default_intervals(count: int, dimensions: int) -> int:
    """Return as many intervals as leave enough samples in each overlap to link the cells on either side."""
    fewest, most = (4, 12) if dimensions == 1 else (3, 8)
    return min(max(round(count**0.5 / (2.2 * dimensions)), fewest), most)


def slice_samples(lens: Floats, components: Rows, intervals: int, overlap: float) -> Slices:
    """Cover (n, dimensions) values with equal intervals, each sharing `overlap` of itself with the next.

    Samples with different numbers in `components`, which are less than n, never share a slice.
    """
    members = np.arange(len(lens))
    keys = np.zeros(len(lens), np.int64)
    for values in lens.T:
        first, last = (ends[members] for ends in _intervals_of(values, components, intervals, overlap))
        counts = last - first + 1
        steps = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        members, keys = np.repeat(members, counts), np.repeat(keys * intervals + first, counts) + steps
    order = np.argsort(keys * len(lens) + components[members], kind="stable")
    members, keys = members[order], keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1) | np.diff(components[members], prepend=-1))
    cells = np.column_stack(np.unravel_index(keys[starts], (intervals,) * lens.shape[1]))
    return Slices(cells, members, np.append(starts, len(members)))


def trimmed(values: Floats, components: Rows | None = None) -> Floats:
    """Return (n,) values with the outer hundredth at each end drawn in: of each component, or else of all.

    Intervals over so thin a tail would hold too few samples to link up, and one wild value would squeeze all
    the rest into one interval.
    """
    components = np.zeros(len(values), np.int64) if components is None else components
    order = np.argsort(values)
    ranked = values[order[np.argsort(components[order], kind="stable")]]
    sizes = np.bincount(components)
    ends, tails = np.cumsum(sizes)[components], (sizes[components] + 49) // 100
    low, high = ranked[ends - sizes[components] + tails], ranked[ends - 1 - tails]
    return np.where(high > low, values.clip(low, high), values)


def _intervals_of(values: Floats, components: Rows, intervals: int, overlap: float) -> tuple[Rows, Rows]:
    """Return the first and the last interval that holds each value."""
    values = trimmed(values)
    if np.ptp(values) <= 1e-12 * abs(values).max():
        return np.zeros(len(values), np.int64), np.zeros(len(values), np.int64)
    # Interval i is centred on i.
    places = (values - values.min()) / np.ptp(values) * intervals - 0.5
    if components.any():
        places = trimmed(places, components)
    half_width = 0.5 / (1 - overlap)
    first, last = np.floor(places - half_width) + 1, np.floor(places + half_width)
    return first.clip(0, intervals - 1).astype(np.int64), last.clip(0, intervals - 1).astype(np.int64)
