"""The sample of a large set that is optimised jointly. It does not depend on the order of the set."""

from collections.abc import Mapping

import numpy as np

from .._support.arguments import thread_count
from .._support.rows import Rows
from ..specimens.outlines import Outlines
from ..specimens.survey import packed

JOINT_OUTLINES = 1000
"""The most specimens to optimise jointly. The others are fitted to that one by one."""

_JOINT_CURVES = 4000  # which take some 140 kB each
_FEWEST_SPECIMENS = 50  # however many curves each has
_SPECIMENS_PER_FEATURE = 5


def sample_size(ends: Mapping[str, str]) -> int:
    """Return how many specimens of these parts are optimised jointly, at most."""
    curves = sum(kind != "points" for kind in ends.values())
    return min(JOINT_OUTLINES, max(_JOINT_CURVES // max(curves, 1), _FEWEST_SPECIMENS))


def sampling_keys(
    outlines: Outlines, ends: Mapping[str, str], known: np.ndarray, threads: int | None
) -> Rows:
    """Return a row for each specimen: a key that depends on shape alone, then whether it has each feature.

    The features are its curves, its loose points, and the (specimens, landmarks) flags in `known`.
    """
    keys, features = np.zeros(len(outlines), np.int64), [known]
    for name, kind in ends.items():
        if kind == "points":
            points = outlines.loose_points(name, outlines.point_count(name)) @ [1, 1j]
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


def _hashes_of_points(points: np.ndarray) -> Rows:
    steps = np.nan_to_num(abs(np.diff(points)))
    shares = steps @ np.sqrt(np.arange(steps.shape[1])) / steps.sum(1).clip(1e-300)
    return ((shares * 1e7 + 0.37).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(1)).astype(
        np.int64
    )
