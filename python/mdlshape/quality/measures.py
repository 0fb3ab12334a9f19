"""Compactness, generalisation and specificity (Davies, Twining and Taylor), each beside even spacing."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .._support.arguments import thread_count, whole_number
from .._support.rows import Rows
from ..correspondence import Correspondence
from ..errors import InputError
from ..model.modes import Modes
from ..model.results import Fitted, as_model
from ..specimens.packing import Floats
from .refitting import refitted
from .trial import Trial

FEWEST_OUTLINES = 6
_MODES = 10
_FOLDS = 4
_RANDOM_SHAPES = 96  # for each number of modes, over all folds


@dataclass(frozen=True, eq=False)
class Measure:
    """One measure at each number of `modes`, for the `fitted` marks and for `even` spacing. Lower is better.

    All are (modes,) arrays. The errors are standard errors.
    """

    modes: Rows
    fitted: Floats
    fitted_error: Floats
    even: Floats
    even_error: Floats


@dataclass(frozen=True, eq=False)
class Quality:
    """The three measures. The last two are distances between curves, as fractions of an outline's radius.

    Attributes:
        compactness: The variance in the first modes.
        generalisation: The distance from an unseen outline to the model's version of it.
        specificity: The distance from a random shape of the model to the nearest unseen outline of its fold.
        trained_on: How many outlines each of the trial models was fitted to.
        tested_on: How many unseen outlines were measured, over all folds.
    """

    compactness: Measure
    generalisation: Measure
    specificity: Measure
    trained_on: int
    tested_on: int


def assess(
    model: Fitted,
    *,
    modes: int = _MODES,
    most_trained: int = 150,
    most_tested: int = 40,
    random_state: int | np.random.Generator | None = 0,
    threads: int | None = None,
) -> Quality:
    """Judge a model, beside one of evenly spaced marks from the same starts and directions.

    Distances are to the true outlines, and these take no part in the models that are measured against them:
    a quarter of the set at a time is held out, and the marks are placed afresh on the rest.

    Args:
        model: A fitted model, or a correspondence.
        modes: The greatest number of modes to measure with.
        most_trained: The most outlines to fit each trial model to.
        most_tested: The most outlines to hold out, over all folds.
        random_state: A seed or generator, for the folds and the random shapes.
        threads: The most threads to use. The default is all cores.
    """
    model, threads = as_model(model), thread_count(threads)
    result, random = model.correspondence_, np.random.default_rng(random_state)
    if (count := len(result.outlines)) < FEWEST_OUTLINES:
        raise InputError(f"holding outlines out needs at least {FEWEST_OUTLINES} of them, not {count}")
    order = random.permutation(count)
    tested = order[: whole_number("most_tested", most_tested, 2)]
    folds = np.array_split(tested, min(_FOLDS, -(-_FOLDS * len(tested) // count)))
    trained_on = min(count - len(folds[0]), whole_number("most_trained", most_trained, 3))
    even = result.evenly_spaced()
    compact = _compactness(result, even, min(whole_number("modes", modes, 1), trained_on - 1))
    modes = len(compact.modes)

    fitted_trials, even_trials = [], []
    for test in folds:
        train = np.sort(order[~np.isin(order, test)][:trained_on])
        aligned, unseen = refitted(result, train, test, threads)
        fitted_trials.append(Trial(aligned, modes, unseen, np.arange(len(test)), threads))
        even_trials.append(Trial(even.aligned[train], modes, even, test, threads))
    # Both kinds of marks get the same draws, so that chance affects them alike.
    draws = random.standard_normal((len(folds), _RANDOM_SHAPES // len(folds), modes))
    return Quality(
        compact,
        _averaged(*(map(Trial.generalisation, trials) for trials in (fitted_trials, even_trials))),
        _averaged(*(map(Trial.specificity, trials, draws) for trials in (fitted_trials, even_trials))),
        trained_on,
        len(tested),
    )


def compactness(model: Fitted, modes: int = _MODES) -> Measure:
    """Return the variance in the first modes of a model, and of evenly spaced marks. Nothing is refitted."""
    result = as_model(model).correspondence_
    return _compactness(result, result.evenly_spaced(), whole_number("modes", modes, 1))


def _compactness(result: Correspondence, even: Correspondence, modes: int) -> Measure:
    curves = []
    for aligned in (result.aligned, even.aligned):
        variances = Modes.of(aligned, modes).variances
        # The variance of each of these estimates is 2 λ² / (n - 1).
        curves += [np.cumsum(variances), np.sqrt(2 * np.cumsum(variances**2) / (len(aligned) - 1))]
    return Measure(np.arange(1, len(curves[0]) + 1), *curves)


def _averaged(fitted: Iterable[Floats], even: Iterable[Floats]) -> Measure:
    """Return the measure of each fold's (modes, n) distances."""
    curves = []
    for distances in (np.hstack([*fitted]), np.hstack([*even])):
        curves += [distances.mean(1), distances.std(1, ddof=1) / np.sqrt(distances.shape[1])]
    return Measure(np.arange(1, len(curves[0]) + 1), *curves)
