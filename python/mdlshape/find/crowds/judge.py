"""The chance that a candidate is one whole object, learned from images that may be partly traced."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...specimens.packing import Floats
from ..regressions import chances, logistic

LEAST_ODDS = -0.5
"""Of what `every` returns: a chance of 0.38. An F1 score is greatest at a limit of about half of itself."""

# If fewer of the best candidates lie on a tracing, the rest are taken for objects that were not traced. In
# fully traced micrographs the share is over 0.95, and a tracer who skips a tenth does little harm.
_FULLY_TRACED = 0.85
_WEIGHT_DEVIATION = 1.5  # in log odds, for one deviation of a term
_ENOUGH_OBJECTS = 150  # with fewer a guess is held more firmly, since they show little of how objects vary
_ROUNDS = 12  # of guessing the untraced objects and learning again; the chances have settled by then


class Candidates(NamedTuple):
    """What a search met in held-out images.

    Attributes:
        evidence: (candidates, terms).
        right: (candidates,): whether each is a traced object.
        on_ground: (candidates,): whether it lies off all tracings, and so may be an untraced object.
    """

    evidence: Floats
    right: NDArray[np.bool_]
    on_ground: NDArray[np.bool_]


class Judge(NamedTuple):
    """A logistic model. Its last weight is the constant."""

    weights: Floats

    @classmethod
    def of(cls, trials: list[Candidates], guess: Floats | None = None) -> tuple[Self, float]:
        """Return the judge, and the share of the objects that seem to have been traced (Elkan and Noto 2008).

        `guess` is the weights from which the trials must move it.
        """
        evidence, right, on_ground = map(np.concatenate, zip(*trials, strict=True))
        if not right.any():
            return cls(np.append(np.zeros(evidence.shape[1]), -10)), 1.0
        means, spreads = evidence.mean(0), evidence.std(0) + 1e-3
        terms = np.column_stack([(evidence - means) / spreads, np.ones(len(right))])
        prior, deviations = np.zeros(terms.shape[1]), np.append(np.full(len(means), _WEIGHT_DEVIATION), 5)
        if guess is not None:
            prior = np.append(guess[:-1] * spreads, guess[-1] + guess[:-1] @ means)
            deviations *= min(1, np.sqrt(right.sum() / _ENOUGH_OBJECTS))
        weights = logistic(terms, right, 1, prior, deviations)
        merits = terms @ weights
        best = merits >= np.median(merits[right])
        traced = np.sum(best & right) / np.sum(best & (right | on_ground))
        if traced >= _FULLY_TRACED:
            traced = 1.0
        else:
            # Too high a share would make ground of objects, so it is lowered by its standard error.
            least = traced * (1 - np.sqrt((1 - traced) / (1 + np.sum(best & right))))
            likely = (chances(merits) / least).clip(0, 0.999)
            for _ in range(_ROUNDS):
                untraced = (1 - least) * likely / (1 - least * likely)
                weights = logistic(terms, np.where(on_ground, untraced, right), 1, prior, deviations)
                likely = chances(terms @ weights)
        slopes = weights[:-1] / spreads
        return cls(np.append(slopes, weights[-1] - slopes @ means)), float(traced)

    def log_odds(self, evidence: Floats) -> Floats:
        """Return (candidates,) of (candidates, terms)."""
        return evidence @ self.weights[:-1] + self.weights[-1]
