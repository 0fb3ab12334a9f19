"""Turning the match of a fit into a probability and an expected error, by regressions on held-out images."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from ...specimens.packing import Floats
from ..regressions import chance, choice_model, logistic

_LEEWAY = 1.25  # a fit that just misses the tolerance is not counted wrong
_LOOK_ALIKE = 2.5  # deviations below the typical support, which one right fit in 160 is
_EMPTY_LUCK = 2  # deviations that clutter gains in an image with no object, where all the tries go to it
_ANY_EDGES = 0.3  # about the support that a search gets in pictures of other things
_LEAST_SPREAD = 0.01  # of the support, so that a few images that are all alike do not give certainty
# Of the tolerance, in radii: about a rough start's error, and half of that which the coarse stages undo.
_LEAST_TOLERANCE, _MOST_TOLERANCE = 0.06, 0.15
# The means and deviations of the priors, which decide only where a few held-out fits do not. A fit of typical
# support is an object at 150 to 1, and is even at 0.17 less.
_PRESENCE = (5, 30), (5, 20)
# Support weighs about as it does there, and the pose at a little under its face value.
_CHOICE = (25, 2, 0.7, 0), (15, 2, 0.3, 6)
_MISSING = 0.25  # how often a search is taken to have no right candidate, for each time that it has one


class HeldOutFits(NamedTuple):
    """The fits that one search made, or those from starts.

    Attributes:
        evidence: (fits, 3): support, the score of the surroundings, and the log odds of the pose.
        errors: (fits,): the mean distance from the nearest traced object, in its radii.
        overlapping: (fits,): whether its middle is within that object.
        elsewhere: (fits,): whether it fails to follow that object's outline, even roughly.
    """

    evidence: Floats
    errors: Floats
    overlapping: np.ndarray
    elsewhere: np.ndarray


class Calibration(NamedTuple):
    """The models that turn evidence into probabilities and errors.

    Attributes:
        tolerance: The mean distance, in radii, within which a fit is right.
        typical: The mean support of right fits.
        spread: Its standard deviation.
        presence: The log odds that a fit of that support is of an object, and their slope.
        choice: The weights of `HeldOutFits.evidence`, and the log odds that no candidate is right.
        closeness: The log odds that a fit to an object is right: at the typical support from a start, their
            slope, and what is added after a search.
        error: The logarithm of that fit's mean distance, likewise. Only format version 2 has it, for want of
            `MarkErrors`.
        search_share: The share of searches that chose a right fit.
        clutter: The support that the best fit to the ground of an image seldom exceeds.
    """

    tolerance: float
    typical: float
    spread: float
    presence: Floats
    choice: Floats
    closeness: Floats
    error: Floats | None
    search_share: float
    clutter: float = 0.0

    @classmethod
    def of(cls, started: HeldOutFits, searches: Sequence[HeldOutFits]) -> Self:
        """Learn from fits that began near the objects, and from searches."""
        tolerance = tolerance_for(started.errors)
        right = started.evidence[started.errors <= max(tolerance, started.errors.min()), 0]
        typical, spread = float(right.mean()), float(right.std()) + _LEAST_SPREAD
        choice = _choice(searches, typical, tolerance)

        # What a search would answer, and what it would answer if it were told where to look.
        hits, answers = 0, [np.column_stack([started.evidence[:, 0], 0 * started.errors, started.errors])]
        for evidence, errors, overlapping, _ in searches:
            order = np.argsort(-evidence @ choice[:3])
            if len(order) and errors[order[0]] <= _LEEWAY * tolerance:
                hits += 1
            if overlapping.any():
                best = order[overlapping[order]][0]
                answers.append(np.array([evidence[best, 0], 1, errors[best]]))
        supports, searched, errors = np.vstack(answers).T
        terms = np.column_stack([np.ones(len(errors)), supports - typical, searched])
        # Several starts on one object are hardly more evidence than one.
        shares = np.where(searched, 1, min(1, 2 * len(searches) / len(started.errors)))
        # The prior has 99% of typical fits right, and their odds fall by e for each deviation of the support.
        closeness = logistic(
            terms, errors <= _LEEWAY * tolerance, shares, (4.5, 1 / spread, -0.5), (2, 0.5 / spread, 2)
        )
        presence = _presence(right, [started, *searches], typical, spread)
        share = float(hits / len(searches))
        clutter = max(_ANY_EDGES, _clutter(searches, typical - _LOOK_ALIKE * spread) + _EMPTY_LUCK * spread)
        return cls(tolerance, typical, spread, presence, choice, closeness, None, share, clutter)

    def log_odds(self, support: float) -> float:
        """Return the log odds that a fit is of an object, against the best fits to anything else."""
        return float(self.presence[0] + self.presence[1] * (support - self.typical))

    def merits(self, evidence: Floats) -> Floats:
        """Return (fits,): the log odds of each against there being no right candidate."""
        return (evidence - (self.typical, 0, 0)) @ self.choice[:3] - self.choice[3]

    def accuracy(self, support: float, searched: bool) -> tuple[float, float]:
        """Return the chance that a fit to an object is right, and its expected mean distance in radii."""

        def linear(weights: Floats) -> float:
            constant, slope, after_search = weights.tolist()
            return constant + slope * (support - self.typical) + (after_search if searched else 0)

        return chance(linear(self.closeness)), math.nan if self.error is None else math.exp(
            min(0, linear(self.error))
        )


def tolerance_for(errors: Floats) -> float:
    """Return how far a right fit may miss, in radii: a few times as far as most do."""
    return float(np.clip(3 * np.median(errors), _LEAST_TOLERANCE, _MOST_TOLERANCE))


def _presence(right: Floats, trials: Sequence[HeldOutFits], typical: float, spread: float) -> Floats:
    """What lies apart and fits as well may be an object that was not traced, so it is no mistake."""
    # One wrong fit is made up, far below the right ones, in case the searches met none.
    least, wrong = min(np.quantile(right, 0.02), typical - _LOOK_ALIKE * spread), [typical - 6 * spread]
    for evidence, _, overlapping, elsewhere in trials:
        own = evidence[:, 0]
        # Only the best few of a search could be taken for the object.
        wrong += sorted(own[elsewhere & (overlapping | (own < least))])[-2 - len(own) // 8 :]
    terms = np.column_stack([np.ones(len(right) + len(wrong)), np.append(right, wrong) - typical])
    counts = np.array([len(right), len(wrong)])
    shares = np.repeat(min(len(wrong), len(right) / 2) / counts, counts)
    return logistic(terms, np.repeat([True, False], counts), shares, *_PRESENCE)


def _clutter(searches: Sequence[HeldOutFits], look_alike: float) -> float:
    """Return the most support of a fit beside the objects, but for those that may be objects themselves."""
    supports = np.concatenate([trial.evidence[trial.elsewhere & ~trial.overlapping, 0] for trial in searches])
    return float(supports[supports < look_alike].max(initial=-1))


def _choice(searches: Sequence[HeldOutFits], typical: float, tolerance: float) -> Floats:
    """A search chooses among its best right fit, its wrong ones, and none; and again without the first."""
    options = np.full((2 * len(searches), 2 + max(len(trial.errors) for trial in searches), 4), np.nan)
    shares = np.ones(len(options))
    for i, (evidence, errors, *_) in enumerate(searches):
        rows = np.column_stack([evidence - (typical, 0, 0), np.zeros(len(errors))])
        # A fit between one tolerance and one and a half is neither right nor wrong.
        right, rest = rows[errors <= tolerance][:1], np.vstack([(0, 0, 0, 1), rows[errors > 1.5 * tolerance]])
        options[2 * i, : len(right) + len(rest)] = np.vstack([right, rest])
        options[2 * i + 1, : len(rest)], shares[2 * i + 1] = rest, _MISSING * len(right)
    return choice_model(options, shares, *_CHOICE)
