"""Distances between many shapes, and the nearest ones in a library."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core import match as core
from .._support import limits
from .._support.arguments import Progress, thread_count, whole_number
from ..errors import InputError
from ..specimens.outlines import OutlinesLike, as_outlines
from ..specimens.packing import Floats
from .options import set_up

DISTANCES = 1_000_000_000  # of one result


class Nearest(NamedTuple):
    """The neighbours of each query, nearest first, in the order of scikit-learn's `kneighbors`.

    Attributes:
        distances: (queries, k), as `match` gives them.
        indices: (queries, k), into the library.
    """

    distances: Floats
    indices: NDArray[np.int64]


def distance_matrix(
    outlines: OutlinesLike,
    others: OutlinesLike | None = None,
    ends: str | None = None,
    reflect: bool = False,
    *,
    ordered: bool = True,
    rotate: bool = True,
    n_points: int | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Floats:
    """Return the distance of `match` for every pair, as scikit-learn's `metric="precomputed"` takes it.

    The result is (outlines, others). Without `others` it is (outlines, outlines), symmetric, with zeros on
    its diagonal. The options are those of `match`.
    """
    given = [as_outlines(shapes) for shapes in (outlines, others) if shapes is not None]
    limits.at_most(DISTANCES, len(given[0]) * len(given[-1]), "entries", "the distance matrix")
    setup = set_up(given, ends, ordered, reflect, rotate, n_points)
    sets, rules = setup.packed(), setup.rules
    if others is None:
        return core.distances_within(sets[0], rules, thread_count(threads), progress)
    return core.distances_between(sets[0], sets[1], rules, thread_count(threads), progress)


def nearest(
    queries: OutlinesLike,
    library: OutlinesLike | None = None,
    k: int = 5,
    ends: str | None = None,
    reflect: bool = False,
    *,
    ordered: bool = True,
    rotate: bool = True,
    n_points: int | None = None,
    exhaustive: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Nearest:
    """Return each query's `k` nearest shapes in the library, or all of them if it has fewer.

    Without a library, they are its nearest among the other queries. A cascade of cheap tests picks which
    outlines to match in full, and now and then drops a true neighbour; `exhaustive=True` matches every pair,
    as is always done for loose points. The other options are those of `match`.
    """
    given = [as_outlines(shapes) for shapes in (queries, library) if shapes is not None]
    alone = library is None
    setup = set_up(given, ends, ordered, reflect, rotate, n_points)
    k = min(whole_number("k", k, 1), len(given[-1]) - alone)
    if not k:
        raise InputError("there is only one outline, so give a library to search")
    limits.at_most(DISTANCES, len(given[0]) * k, "neighbours", "the result")
    if exhaustive or not ordered:
        distances = distance_matrix(
            given[0], None if alone else given[1], setup.ends, reflect,
            ordered=ordered, rotate=rotate, n_points=n_points, threads=threads, progress=progress,
        )  # fmt: skip
        if alone:
            np.fill_diagonal(distances, np.inf)
        indices = np.argsort(distances, axis=1, kind="stable")[:, :k]
        return Nearest(np.take_along_axis(distances, indices, 1), indices)
    sets, rules = setup.packed(), setup.rules
    return Nearest(
        *core.nearest_outlines(sets[0], sets[-1], k, alone, rules, thread_count(threads), progress)
    )
