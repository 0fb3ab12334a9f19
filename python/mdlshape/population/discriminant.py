"""Linear discriminant analysis that holds up when there are more measurements than specimens."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.covariance import ledoit_wolf_shrinkage

from ..specimens.packing import Floats
from .design import cell_means

_LEAST_SHRINKAGE = 1e-3  # which keeps directions in which nothing has varied from deciding everything


class Discriminant(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier. The groups' pooled covariance is shrunk by the rule of Ledoit and Wolf.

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
            self._axes, spreads, _ = np.linalg.svd(within.T, full_matrices=False)
            squares = spreads**2
        variances = squares.clip(0) / max(len(within) - len(counts), 1)
        shrinkage = max(ledoit_wolf_shrinkage(within, assume_centered=True), _LEAST_SHRINKAGE)
        self._floor = max(shrinkage * variances.sum() / within.shape[1], 1e-20)
        self._gains = ((1 - shrinkage) * variances + self._floor) ** -0.5 - self._floor**-0.5
        self._means, self._priors = self._whitened(means), counts / len(within)
        _, spreads, variates = np.linalg.svd(self._means * self._priors[:, None] ** 0.5, full_matrices=False)
        self._variates = variates[: len(counts) - 1]
        self.shares_ = spreads[: len(counts) - 1] ** 2 / max(spreads @ spreads, 1e-300)
        return self

    def transform(self, features: Floats) -> Floats:
        """Return the (specimens, variates) canonical variates, in standard deviations within groups."""
        return self._whitened(features) @ self._variates.T

    def squared_distances(self, features: Floats) -> Floats:
        """Return the (specimens, groups) squared Mahalanobis distances from the groups' means."""
        white = self._whitened(features)
        return ((white**2).sum(1)[:, None] - 2 * white @ self._means.T + (self._means**2).sum(1)).clip(1e-300)

    def decision_function(self, features: Floats) -> Floats:
        """Return (specimens, groups): the logarithms of the groups' probabilities, but for a constant."""
        return np.log(self._priors) - self.squared_distances(features) / 2

    def predict(self, features: Floats) -> np.ndarray:
        """Return the (specimens,) most probable groups."""
        return self.classes_[self.decision_function(features).argmax(1)]

    def _whitened(self, features: Floats) -> Floats:
        centred = features - self._centre
        return centred * self._floor**-0.5 + (centred @ self._axes * self._gains) @ self._axes.T
