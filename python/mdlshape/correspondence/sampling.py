"""The sample of a large set that is optimised jointly. It does not depend on the order of the set."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from .._support.arguments import thread_count
from .._support.batches import Batches
from .._support.rows import Rows
from ..specimens.outlines import Outlines
from ..specimens.survey import packed

JOINT_OUTLINES = 1000
"""The most specimens to optimise jointly. The others are fitted to that one by one."""

# The other kinds of sliding learn only a mean shape, which so many give to a tenth of a standard deviation.
_FOR_A_MEAN = 100
_JOINT_CURVES = 4000  # which take some 140 kB each
_FEWEST_SPECIMENS = 50  # however many curves each has
_SPECIMENS_PER_FEATURE = 50  # enough to learn a landmark that few have


def sample_size(ends: Mapping[str, str], slide: str) -> int:
    """Return how many specimens of these parts a placer is learned from, at most."""
    curves = sum(kind != "points" for kind in ends.values())
    most = JOINT_OUTLINES if slide == "mdl" or not curves else _FOR_A_MEAN
    return min(most, max(_JOINT_CURVES // max(curves, 1), _FEWEST_SPECIMENS))


def sample_rows(
    batches: Batches[Any], keys_of: Callable[[Any], Rows], size: int
) -> tuple[list[Rows], list[Rows]]:
    """Return for each batch its rows that are `sampled` from the whole set, rising, and their ranks there.

    `keys_of` gives the `sampling_keys` of a batch.
    """

    def lowest(table: Rows) -> Rows:
        return table[sampled(table[:, 2:], size)]

    def candidates(batch: Any, number: int) -> Rows:
        keys = keys_of(batch)
        return lowest(np.column_stack([np.full(len(keys), number), np.arange(len(keys)), keys]))

    numbers = range(len(batches.counts))
    chosen = batches.merge(candidates, lambda tables: lowest(np.vstack(tables)), numbers)
    ranks = np.lexsort((chosen[:, 1], chosen[:, 0]))
    by_batch = [ranks[chosen[ranks, 0] == number] for number in numbers]
    return [chosen[own, 1] for own in by_batch], by_batch


def point_counts(sets: Batches[Outlines], ends: Mapping[str, str]) -> dict[str, int]:
    """Return how many points each part of loose ones has on most of the specimens that have it."""
    counts = {}
    for name in (name for name, kind in ends.items() if kind == "points"):
        tally = sum(sets.fetch(partial(_tally_of_counts, name)), Counter[int]())
        counts[name] = max(sorted(tally), key=tally.__getitem__, default=0)
    return counts


def sampling_keys(
    outlines: Outlines,
    ends: Mapping[str, str],
    loose_counts: Mapping[str, int],
    threads: int | None,
    known: np.ndarray | None = None,
) -> Rows:
    """Return a row for each specimen: a key that depends on shape alone, then whether it has each feature.

    The features are its curves, its loose points, and the (specimens, landmarks) flags in `known`.
    """
    keys, features = np.zeros(len(outlines), np.int64), [] if known is None else [known]
    for name, kind in ends.items():
        if kind == "points":
            points = outlines.loose_points(name, loose_counts[name]) @ [1, 1j]
            features.append(np.isfinite(points))
            keys ^= _hashes_of_points(points)
        else:
            features.append(outlines.counts[:, [list(outlines.parts).index(name)]] > 0)
            keys[outlines.having(name)] ^= packed(outlines.part(name), kind).shape_hashes(
                thread_count(threads)
            )
    return np.column_stack([keys, *features])


def sampled(keys: Rows, size: int) -> Rows:
    """Return the rows of the sample, in order: those with the lowest keys, and a few that have each feature.

    Those that are chosen from a piece of a set take in all that would be chosen of it from the whole.
    """
    order = np.argsort(keys[:, 0], kind="stable")
    has = keys[order, 1:] > 0
    needed = np.any(has & (has.cumsum(0) <= _SPECIMENS_PER_FEATURE), axis=1)
    return order[needed | (np.arange(len(order)) < size)]


def _tally_of_counts(part: str, outlines: Outlines) -> Counter[int]:
    counts = outlines.counts[outlines.having(part), list(outlines.parts).index(part)]
    return Counter(dict(zip(*(own.tolist() for own in np.unique(counts, return_counts=True)), strict=True)))


def _hashes_of_points(points: np.ndarray) -> Rows:
    steps = np.nan_to_num(abs(np.diff(points)))
    shares = steps @ np.sqrt(np.arange(steps.shape[1])) / steps.sum(1).clip(1e-300)
    return ((shares * 1e7 + 0.37).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(1)).astype(
        np.int64
    )
