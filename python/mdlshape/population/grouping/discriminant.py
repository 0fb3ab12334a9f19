"""Linear discriminant analysis that holds up when there are more measurements than specimens."""

from typing import Self

import numpy as np

from ...specimens.packing import Floats
from ..design import cell_means

_LEAST_SHRINKAGE = 1e-3  # which keeps directions in which nothing has varied from deciding everything
_ROUNDING = 1e-12


class Discriminant:
    """The groups' pooled covariance is shrunk by the rule of Ledoit and Wolf.

    scikit-learn's own shrinks each group's covariance apart, which fails for groups of a few specimens.

    Attributes:
        shares_: (variates,): how much of the variance between the groups each canonical variate holds.
    """

    def fit(self, features: Floats, groups: np.ndarray) -> Self:
        """Learn from (specimens, features) and their (specimens,) groups."""
        self.classes_, numbers, counts = np.unique(groups, return_inverse=True, return_counts=True)
        self._centre, means = features.mean(0), cell_means(features, numbers)
        within = features - means[numbers]
        if len(within) > within.shape[1]:
            squares, self._axes = np.linalg.eigh(within.T @ within)
        else:
            squares, scores = np.linalg.eigh(within @ within.T)  # thrice as fast as an SVD
            kept = squares > _ROUNDING * squares[-1]
            squares, self._axes = squares[kept], within.T @ (scores[:, kept] / np.sqrt(squares[kept]))
        variances = squares.clip(0) / max(len(within) - len(counts), 1)
        shrinkage = max(_ledoit_wolf(within, squares), _LEAST_SHRINKAGE)
        self._floor = max(shrinkage * variances.sum() / within.shape[1], 1e-20)
        self._gains = ((1 - shrinkage) * variances + self._floor) ** -0.5 - self._floor**-0.5
        self._means, self._priors = self._whitened(means - self._centre), counts / len(within)
        _, spreads, variates = np.linalg.svd(self._means * self._priors[:, None] ** 0.5, full_matrices=False)
        self._variates = self._whitened(variates[: len(counts) - 1])  # The whitening is symmetric.
        self.shares_ = spreads[: len(counts) - 1] ** 2 / max(spreads @ spreads, 1e-300)
        return self

    def transform(self, features: Floats) -> Floats:
        """Return the (specimens, variates) canonical variates, in standard deviations within groups."""
        return features @ self._variates.T - self._centre @ self._variates.T

    def squared_distances(self, features: Floats) -> Floats:
        """Return the (specimens, groups) squared Mahalanobis distances from the groups' means."""
        white = self._whitened(features - self._centre)
        return ((white**2).sum(1)[:, None] - 2 * white @ self._means.T + (self._means**2).sum(1)).clip(1e-300)

    def evidence(self, squared_distances: Floats) -> Floats:
        """Return (specimens, groups): the logarithms of the groups' probabilities, but for a constant."""
        return np.log(self._priors) - squared_distances / 2

    def predict(self, features: Floats) -> np.ndarray:
        """Return the (specimens,) most probable groups."""
        return self.classes_[self.evidence(self.squared_distances(features)).argmax(1)]

    def _whitened(self, centred: Floats) -> Floats:
        return centred * self._floor**-0.5 + (centred @ self._axes * self._gains) @ self._axes.T


def _ledoit_wolf(within: Floats, squares: Floats) -> float:
    """Return the shrinkage for centred rows, given the eigenvalues of their sums of products."""
    lengths = np.vecdot(within, within)
    noise = lengths @ lengths - squares @ squares / len(within)
    unevenness = squares @ squares - squares.sum() ** 2 / within.shape[1]
    return float(min(noise / unevenness, 1)) if unevenness > 0 else 0.0
