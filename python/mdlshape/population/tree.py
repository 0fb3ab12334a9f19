"""How alike a phylogeny makes its species under Brownian motion. See cpp/phylogeny/tree_covariance.h."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import _core
from .._support.arguments import thread_count
from .._support.rows import Rows
from ..errors import InputError, listed
from ..specimens.packing import Floats

_NEGLIGIBLE = 1e-12  # of the longest branch. A shorter one is no more than rounding
# The step and the margin of the integral in `whitened`, in log t. Each leaves an error of about 1e-8.
_STEP, _MARGIN = 0.5, 6


@dataclass(frozen=True, eq=False)
class Tree:
    """The nodes that lead to some species, from their last common ancestor on. A parent precedes its child.

    The species' covariance C has the length of the path from the root that each two have in common.

    Attributes:
        parents: (nodes,), with -1 for the root.
        lengths: (nodes,), of the branch that leads to each.
        tips: (species,): the node of each of `species`.
    """

    parents: Rows
    lengths: Floats
    tips: Rows
    species: list[str]

    @cached_property
    def depths(self) -> Floats:
        """(species,): the diagonal of C."""
        depths = [0.0]
        for parent, length in zip(self.parents[1:].tolist(), self.lengths[1:].tolist(), strict=True):
            depths.append(depths[parent] + length)
        return np.array(depths)[self.tips]

    def whitened(self, values: Floats) -> Floats:
        """Return (species, p) values times the inverse square root of C, which makes their rows independent.

        Contrasts would do that too, but permuting those depends on the order in which the tree is written.
        The symmetric root does not, and is RRPP's. It is 2 / pi times the integral of (C + t^2)^-1 over t.
        """
        covariance = self._covariance
        least_variance = self.lengths[self._has_length].min() / len(self.lengths)
        bounds = np.log([least_variance, self.depths.sum()]) / 2
        t = np.exp(np.arange(bounds[0] - _MARGIN, bounds[1] + _MARGIN + _STEP, _STEP))
        # Below the first t only C counts, and above the last only t, so both tails are geometric series.
        tail = 1 / np.expm1(_STEP)
        inside = covariance.solve(values, np.append(0, t**2), np.append(tail * t[0], t), 1)
        return 2 / np.pi * _STEP * (inside + tail / t[-1] * values)

    def coloured(self, values: Floats) -> Floats:
        """Undo `whitened`."""
        return self._covariance.shared_sums(self.whitened(values))[self.tips]

    @cached_property
    def mean_direction(self) -> Floats:
        """(species, 1): the unit vector that a constant becomes when it is `whitened`."""
        ones = self.whitened(np.ones((len(self.tips), 1)))
        return ones / np.linalg.norm(ones)

    def ancestors(self, values: Floats) -> Floats:
        """Return the (nodes, p) most likely values, given those of the (species, p) tips."""
        root = self._root_weights @ values / self._root_weights.sum()
        return root + self._covariance.shared_sums(self._solved(values - root))

    def signal(self, values: Floats, orders: Rows, threads: int | None) -> Floats:
        """Return (orders,): K of centred (species, p) values whose rows are moved to each order's places."""
        count = len(values)
        contrasts, root = self._covariance.permuted_squares(values, orders, thread_count(threads)).T
        expected = (self.depths.sum() - count / self._root_weights.sum()) / (count - 1)
        return (np.vdot(values, values) + count * root) / contrasts / expected

    @cached_property
    def _root_weights(self) -> Floats:
        return self._solved(np.ones((len(self.tips), 1)))[:, 0]

    def _solved(self, values: Floats) -> Floats:
        return self._covariance.solve(values, np.zeros(1), np.ones(1), 1)

    @cached_property
    def _has_length(self) -> np.ndarray:
        """(nodes,): those whose branches count. That of the root is common to all the species."""
        return (self.lengths > _NEGLIGIBLE * self.lengths[1:].max()) & (self.parents >= 0)

    @cached_property
    def _covariance(self) -> _core.phylogeny.TreeCovariance:
        places = [0]
        for node in range(1, len(self.parents)):
            places.append(node if self._has_length[node] else places[self.parents[node]])
        counts = Counter([0, *(places[tip] for tip in self.tips)])
        alike = [name for name, tip in zip(self.species, self.tips, strict=True) if counts[places[tip]] > 1]
        if alike:
            raise InputError(f"the tree has branches of no length at {listed(alike)}; lengthen or drop them")
        lengths = np.where(self._has_length, self.lengths, 0.0)
        return _core.phylogeny.TreeCovariance(self.parents.tolist(), lengths, self.tips.tolist())
