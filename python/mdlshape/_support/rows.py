"""Row numbers, and a choice of rows that is the same at every run."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]


def spread_rows(count: int, most: int, first: Iterable[int] = ()) -> Rows:
    """Return up to `most` of `count` rows, sorted: those in `first`, and a fixed random choice."""
    chosen = np.random.default_rng(0).choice(count, min(count, most), replace=False)
    return np.sort(np.array([*dict.fromkeys([*first, *chosen.tolist()])][:most], np.int64))
