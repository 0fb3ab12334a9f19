"""Bootstrap support for the clusters of a tree.

Marks are never resampled. They are correlated, so more marks on the same curves would give more support.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..._support.rows import Rows
from ...specimens.packing import Floats
from ..design import cell_means

Resample = tuple[Rows, Floats]
"""The leaves that were drawn, and the distances among them in SciPy's condensed form."""

_NEGLIGIBLE = 1e-6  # of the first component's variance


def resampled_specimens(shapes: Floats, owners: Rows, random: np.random.Generator) -> Iterator[Resample]:
    """Yield resamples of (specimens, p) shapes, with individuals drawn and principal components reweighted.

    Drawing individuals alone would never part two nearest neighbours. Weights alone would support any chance
    gap along the first component, and drawing components would often drop the one that a true gap lies on.
    """
    from scipy.spatial.distance import pdist

    scores, spreads, _ = np.linalg.svd(shapes - shapes.mean(0), full_matrices=False)
    scores, count = (scores * spreads)[:, spreads**2 >= _NEGLIGIBLE * spreads[0] ** 2], owners.max() + 1
    while True:
        is_drawn = np.bincount(random.integers(count, size=count), minlength=count) > 0
        drawn = np.flatnonzero(is_drawn[owners])
        yield drawn, pdist(scores[drawn] * np.sqrt(random.exponential(size=scores.shape[1])))


def resampled_means(shapes: Floats, groups: Rows, random: np.random.Generator) -> Iterator[Resample]:
    """Yield resamples of the means of (individuals, p) shapes in their (individuals,) groups."""
    from scipy.spatial.distance import pdist

    means, sizes = cell_means(shapes, groups), np.bincount(groups)
    order = np.argsort(groups, kind="stable")
    order = order[sizes[groups[order]] > 1]
    own = groups[order]
    # Residuals are smaller than errors, since each individual pulls its group's mean towards itself.
    errors = (shapes[order] - means[own]) * np.sqrt(sizes[own] / (sizes[own] - 1))[:, None]
    # A group draws from its own errors, and a group of one from those of all the others.
    starts = np.where(sizes > 1, np.searchsorted(own, np.arange(len(sizes))), 0)
    choices = np.where(sizes > 1, sizes, len(errors))

    # Error lengthens a mean's distances, once in the sample and once more in a resample. Large groups would
    # cluster on that alone, so all distances are lengthened to the same degree.
    squares = np.vecdot(errors, errors)
    spreads = np.where(sizes > 1, np.bincount(own, squares, len(sizes)) / sizes, squares.mean())
    lengthening = 2 * spreads / sizes
    first, second = np.triu_indices(len(sizes), 1)
    evening = 2 * lengthening.max() - lengthening[first] - lengthening[second]
    while True:
        drawn = errors[starts[groups] + random.integers(choices[groups])]
        yield (
            np.arange(len(sizes)),
            np.sqrt(pdist(means + cell_means(drawn, groups), "sqeuclidean") + evening),
        )


def support_of(tree: Floats, method: str, resamples: Iterator[Resample], count: int) -> Floats:
    """Return (leaves - 1,): the share of `count` resamples in which each row of a linkage matrix recurs.

    A resample counts for a cluster if it has two of its members and one other leaf. The cluster recurs if
    the members that were drawn make up a cluster of the resample's tree.
    """
    from scipy.cluster.hierarchy import linkage

    # A set of leaves is known by the sum of their random keys.
    keys = np.random.default_rng(0).integers(2**48, size=len(tree) + 1)
    recurrences, trials = np.zeros(len(tree)), np.zeros(len(tree))
    for drawn, distances in islice(resamples, count):
        if len(drawn) < 3:
            continue
        is_drawn = np.bincount(drawn, minlength=len(keys))
        sizes = _cluster_sums(tree, is_drawn)
        counts = (sizes > 1) & (sizes < len(drawn))
        found = _cluster_sums(linkage(distances, method), keys[drawn])
        recurrences += counts & np.isin(_cluster_sums(tree, np.where(is_drawn, keys, 0)), found)
        trials += counts
    return recurrences / np.where(trials > 0, trials, np.nan)


def _cluster_sums(tree: Floats, values: Rows) -> Rows:
    """Return the sum of the (leaves,) values in each cluster of a linkage matrix."""
    sums = values.tolist()
    for first, second in tree[:, :2].astype(int).tolist():
        sums.append(sums[first] + sums[second])
    return np.array(sums[len(values) :])
