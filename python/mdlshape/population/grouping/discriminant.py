"""Linear discriminant analysis that holds up when there are more measurements than specimens."""

from functools import cached_property
from typing import Self

import numpy as np

from ...specimens.packing import Floats
from ..design import cell_means

_LEAST_SHRINKAGE = 1e-3  # which keeps directions in which nothing has varied from deciding everything
_ROUNDING = 1e-12  # of the variance between the groups; a variate with less is none


class Discriminant:
    """The groups' pooled covariance is shrunk by the rule of Ledoit and Wolf.

    scikit-learn's own shrinks each group's covariance apart, which fails for groups of a few specimens.
    """

    def fit(self, features: Floats, groups: np.ndarray) -> Self:
        """Learn from (specimens, features) and their (specimens,) groups."""
        from scipy.linalg import cho_factor

        self.classes_, numbers, counts = np.unique(groups, return_inverse=True, return_counts=True)
        self._centre, means = features.mean(0), cell_means(features, numbers)
        self._means, self._priors = means - self._centre, counts / len(features)
        within = features - means[numbers]
        is_wide = within.shape[1] > len(within)
        products = within @ within.T if is_wide else within.T @ within
        shrinkage = max(_ledoit_wolf(within, products), _LEAST_SHRINKAGE)
        freedom = max(len(within) - len(counts), 1)

        # The covariance is `weight` times the sums of products, plus `floor` on its diagonal.
        weight = (1 - shrinkage) / freedom
        self._floor = max(shrinkage * products.trace() / freedom / within.shape[1], 1e-20)
        self._factor = cho_factor(weight * products + self._floor * np.eye(len(products)), check_finite=False)
        self._wide = np.sqrt(weight) * within if is_wide else None
        self._solved_means = self._solved(self._means)
        return self

    @property
    def shares_(self) -> Floats:
        """(variates,): how much of the variance between the groups each canonical variate holds."""
        return self._canonical[0]

    def transform(self, features: Floats) -> Floats:
        """Return the (specimens, variates) canonical variates, in standard deviations within groups."""
        return (features - self._centre) @ self._canonical[1].T

    def squared_distances(self, features: Floats) -> Floats:
        """Return the (specimens, groups) squared Mahalanobis distances from the groups' means."""
        centred = features - self._centre
        squares = np.vecdot(centred, self._solved(centred))[:, None] - 2 * centred @ self._solved_means.T
        return (squares + np.vecdot(self._means, self._solved_means)).clip(1e-300)

    def evidence(self, squared_distances: Floats) -> Floats:
        """Return (specimens, groups): the logarithms of the groups' probabilities, but for a constant."""
        return np.log(self._priors) - squared_distances / 2

    def predict(self, features: Floats) -> np.ndarray:
        """Return the (specimens,) most probable groups."""
        return self.classes_[self.evidence(self.squared_distances(features)).argmax(1)]

    @cached_property
    def _canonical(self) -> tuple[Floats, Floats]:
        """The (variates,) shares, and the (variates, features) axes."""
        weights = np.sqrt(self._priors)[:, None]
        variances, mixes = np.linalg.eigh((weights * self._means) @ (weights * self._solved_means).T)
        count = min(len(weights) - 1, self._means.shape[1])
        variances, mixes = variances[::-1][:count].clip(0), mixes.T[::-1][:count]
        total = max(variances.sum(), 1e-300)
        spreads = np.sqrt(np.where(variances > _ROUNDING * total, variances, np.inf))
        return variances / total, mixes @ (weights * self._solved_means) / spreads[:, None]

    def _solved(self, rows: Floats) -> Floats:
        """Return (rows, features) times the inverse of the covariance."""
        from scipy.linalg import cho_solve

        if self._wide is None:
            return cho_solve(self._factor, rows.T, check_finite=False).T
        # Woodbury's identity, which needs only a matrix as large as the specimens are many.
        mixes = cho_solve(self._factor, self._wide @ rows.T, check_finite=False).T
        return (rows - mixes @ self._wide) / self._floor


def _ledoit_wolf(within: Floats, products: Floats) -> float:
    """Return the shrinkage for centred rows, given the sums of products of their rows or of their columns."""
    lengths, squares = np.vecdot(within, within), np.vdot(products, products)
    noise = lengths @ lengths - squares / len(within)
    unevenness = squares - products.trace() ** 2 / within.shape[1]
    return float(min(noise / unevenness, 1)) if unevenness > 0 else 0.0
