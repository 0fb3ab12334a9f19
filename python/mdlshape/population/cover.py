"""Mapper's cover: overlapping intervals, or rectangles, over the range of the lens."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..outlines import Floats

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Cover:
    """The cells that hold a sample. Those of cell i are `members[offsets[i]:offsets[i + 1]]`, in order.

    Attributes:
        cells: (cells, lens dimensions), the number of each cell's interval in each dimension.
    """

    cells: Integers
    members: Integers
    offsets: Integers


def default_intervals(count: int, dimensions: int) -> int:
    """Return as many intervals as leave enough samples in each overlap to link the cells on either side."""
    fewest, most = (4, 12) if dimensions == 1 else (3, 8)
    return min(max(round(count**0.5 / (2.2 * dimensions)), fewest), most)


def cover(lens: Floats, intervals: int, overlap: float) -> Cover:
    """Cover (n, dimensions) values with equal intervals, each sharing `overlap` of itself with the next."""
    members = np.arange(len(lens))
    keys = np.zeros(len(lens), np.int64)
    for values in lens.T:
        first, last = (ends[members] for ends in _intervals_of(values, intervals, overlap))
        counts = last - first + 1
        steps = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        members, keys = np.repeat(members, counts), np.repeat(keys * intervals + first, counts) + steps
    order = np.argsort(keys, kind="stable")
    used, starts = np.unique(keys[order], return_index=True)
    cells = np.column_stack(np.unravel_index(used, (intervals,) * lens.shape[1]))
    return Cover(cells, members[order], np.append(starts, len(members)))


def trimmed(values: Floats) -> Floats:
    """Return (n,) values with the outer hundredth at each end drawn in.

    Intervals over so thin a tail would hold too few samples to link up, and one wild value would squeeze all
    the rest into one interval.
    """
    low, high = np.quantile(values, [0.01, 0.99], method="nearest")
    return values.clip(low, high) if high > low else values


def _intervals_of(values: Floats, intervals: int, overlap: float) -> tuple[Integers, Integers]:
    """Return the first and the last interval that holds each value."""
    values = trimmed(values)
    if np.ptp(values) <= 1e-12 * abs(values).max():
        return np.zeros(len(values), np.int64), np.zeros(len(values), np.int64)
    # Interval i is centred on i.
    places = (values - values.min()) / np.ptp(values) * intervals - 0.5
    half_width = 0.5 / (1 - overlap)
    first, last = np.floor(places - half_width) + 1, np.floor(places + half_width)
    return first.clip(0, intervals - 1).astype(np.int64), last.clip(0, intervals - 1).astype(np.int64)
