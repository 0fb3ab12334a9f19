"""The covariance ratio (Adams 2016) of many partitions of one covariance matrix."""

from itertools import combinations

import numpy as np

from ..._support.rows import Rows
from ...specimens.packing import Floats

_ANGLES = np.linspace(0, np.pi / 2, 1800, endpoint=False)  # as in geomorph
# Of the squares of the whole matrix. A module with less has nothing left but rounding.
_LEAST_WITHIN = 1e-13


def covariance_ratios(products: Floats, partitions: Rows, similarities: Floats | None = None) -> Floats:
    """Return (partitions,): the covariance between modules over that within them, as a mean over the pairs.

    Args:
        products: (columns, columns): the sums of products of centred values.
        partitions: (partitions, columns): each column's module, numbered from 0.
        similarities: (columns, 4): what a shift, turn or scaling does to the columns. If given, each module
            is first rid of its own, as if it had been aligned by itself.

    Returns:
        NaN for a partition in which some module has no covariance within it.
    """
    squares, variances = products**2, products.diagonal()
    masks = [(partitions == module).astype(float) for module in range(partitions.max() + 1)]
    sums = [mask @ squares for mask in masks]
    bases = [] if similarities is None else [_orthonormal(mask[:, None] * similarities.T) for mask in masks]
    images = [(basis.reshape(-1, len(products)) @ products).reshape(basis.shape) for basis in bases]

    def between(a: int, b: int) -> Floats:
        total = np.vecdot(sums[a], masks[b])
        if bases:
            total -= np.vecdot((images[a] ** 2).sum(1), masks[b]) + np.vecdot(
                (images[b] ** 2).sum(1), masks[a]
            )
            total += ((images[a] @ bases[b].mT) ** 2).sum((1, 2))
        return total.clip(0)

    def within(a: int) -> Floats:
        own = variances
        if bases:
            own = variances - (bases[a] * (2 * images[a] - images[a] @ bases[a].mT @ bases[a])).sum(1)
        total = between(a, a) - np.vecdot(own**2, masks[a])
        return np.where(total > _LEAST_WITHIN * squares.sum(), total, np.nan)

    inside = [within(module) for module in range(len(masks))]
    pairs = combinations(range(len(masks)), 2)
    return np.mean([np.sqrt(between(a, b) / np.sqrt(inside[a] * inside[b])) for a, b in pairs], axis=0)


def typical_angle(products: Floats, modules: Rows, xs: Rows) -> float:
    """Return the turn of the axes at which the ratio of the (columns,) `modules` is its mean over all turns.

    The columns `xs` are each followed by their y. The ratio counts the covariance of a landmark's own x and
    y but not their variances, and so depends a little on how the shapes lie.
    """
    xx, yy, xy = products[xs, xs], products[xs + 1, xs + 1], products[xs, xs + 1]
    turned = (np.outer(np.exp(2j * _ANGLES), (xx - yy) / 2 + 1j * xy)).imag
    masks = (modules == np.arange(modules.max() + 1)[:, None]).astype(float)
    sums = masks @ products**2 @ masks.T
    inside = sums.diagonal() - masks @ products.diagonal() ** 2 + 2 * (turned**2 - xy**2) @ masks[:, xs].T
    first, second = np.triu_indices(len(masks), 1)
    ratios = np.sqrt(sums[first, second] / np.sqrt(inside[:, first] * inside[:, second]).clip(1e-300)).mean(1)
    # The mean is crossed twice. Taking the rising crossing makes the choice the same in every pose.
    is_rising = np.roll(ratios, -1) >= ratios
    return float(_ANGLES[np.where(is_rising, abs(ratios - ratios.mean()), np.inf).argmin()])


def _orthonormal(vectors: Floats) -> Floats:
    """Return orthonormal rows that span each (k, columns) matrix, with zeros for those that add nothing."""
    squares, axes = np.linalg.eigh(vectors @ vectors.mT)
    return (axes / np.sqrt(np.where(squares > 1e-12, squares, np.inf))[:, None]).mT @ vectors
