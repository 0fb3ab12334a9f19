"""The small regressions that turn evidence into chances and distances. Priors keep them sane on few cases."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..specimens.packing import Floats

_MOST_STEPS = 40  # Newton's method needs under ten from a fair prior, and damping slows it far from one
_SETTLED = 1e-6  # a change of the log likelihood that changes no chance in its third digit


def chance(log_odds: float) -> float:
    """Return the probability that has these log odds."""
    return 1 / (1 + math.exp(min(50, -log_odds)))


def chances(log_odds: Floats) -> Floats:
    """Return `chance` of each."""
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def choice_model(options: Floats, shares: Floats, prior: ArrayLike, deviations: ArrayLike) -> Floats:
    """Return the likeliest weights under which each of (choices, options, terms) fell on its first option.

    NaN fills the options that a choice lacks. Each choice counts as its share of one.
    """
    lacking, options = np.isnan(options[..., 0]), np.nan_to_num(options - options[:, :1])

    def derivatives(weights: Floats) -> tuple[Floats, Floats]:
        merits = np.where(lacking, -np.inf, options @ weights)
        likely = np.exp(merits - merits.max(1, keepdims=True))
        likely /= likely.sum(1, keepdims=True)
        means = np.einsum("co,cot->ct", likely, options)
        apart = (options - means[:, None]).reshape(-1, len(weights))
        return shares @ means, (apart.T * (likely * shares[:, None]).ravel()) @ apart

    return _minimised(derivatives, prior, deviations)


def logistic(terms: Floats, happened: Any, shares: Any, prior: ArrayLike, deviations: ArrayLike) -> Floats:
    """Return the weights of (cases, terms) in the log odds. Where unknown, `happened` may be a chance."""

    def derivatives(weights: Floats) -> tuple[Floats, Floats]:
        likely = chances(terms @ weights)
        return (shares * (likely - happened)) @ terms, (terms.T * (shares * likely * (1 - likely))) @ terms

    return _minimised(derivatives, prior, deviations)


def log_mean(terms: Floats, values: Floats, shares: Any, prior: ArrayLike, deviations: ArrayLike) -> Floats:
    """Return the weights in the logarithm of the mean of values that scatter in proportion to their size."""

    def derivatives(weights: Floats) -> tuple[Floats, Floats]:
        ratios = values * np.exp(-terms @ weights)
        return (shares * (1 - ratios)) @ terms, (terms.T * (shares * np.maximum(ratios, 1))) @ terms

    return _minimised(derivatives, prior, deviations, damped=False)


def quantile(
    terms: Floats, values: Floats, level: float, shares: Any, prior: ArrayLike, deviations: ArrayLike
) -> Floats:
    """Return the weights of the plane below which a share `level` of the values lie. They are logarithms."""
    blur = 0.05  # rounds the corner of the loss, so that it has a curvature; it moves a distance by under 1%

    def derivatives(weights: Floats) -> tuple[Floats, Floats]:
        above = values - terms @ weights
        below = chances(-above / blur)
        # The curvature of the parabola that touches the loss from above, so that no step overshoots.
        curvatures = 0.5 / np.maximum(abs(above), 2 * blur)
        return (shares * (below - level)) @ terms, (terms.T * (shares * curvatures)) @ terms

    return _minimised(derivatives, prior, deviations, damped=False)


def _minimised(derivatives: Any, prior: ArrayLike, deviations: ArrayLike, damped: bool = True) -> Floats:
    """Newton's method on a loss and a Gaussian prior. Damping keeps it from overshooting."""
    start, holds = np.array(prior, float), 1 / np.square(deviations)
    weights = start.copy()
    for _ in range(_MOST_STEPS):
        gradient, curvature = derivatives(weights)
        gradient = gradient + holds * (weights - start)
        step = np.linalg.solve(curvature + np.diag(holds), gradient)
        gain = abs(gradient @ step)
        weights -= step / (1 + np.sqrt(gain / max(1, np.trace(curvature) / 100))) if damped else step
        if gain < _SETTLED:
            break
    return weights
