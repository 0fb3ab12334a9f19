"""Compactness, generalisation and specificity (Davies, Twining and Taylor), each beside even spacing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .._support.arguments import thread_count, whole_number
from .._support.rows import Rows
from ..correspondence import Correspondence
from ..correspondence.sampling import sampled
from ..errors import InputError
from ..model.modes import Modes
from ..model.randomness import RandomState, as_generator
from ..model.results import Fitted, as_model
from ..specimens.packing import Floats
from .held_out import HeldOutModel
from .refitting import refitted

FEWEST_OUTLINES = 6
_MODES = 10
_FOLDS = 4
_RANDOM_SHAPES = 96  # for each number of modes, over all folds. Several curves, which are slower, get fewer


@dataclass(frozen=True, eq=False)
class Measure:
    """One measure at each number of `modes`, for the `fitted` marks and for `even` spacing. Lower is better.

    All are (modes,) arrays. The errors are standard errors. Loose landmarks alone have no even
    spacing to compare with, and `even` and `even_error` are then None.
    """

    modes: Rows
    fitted: Floats
    fitted_error: Floats
    even: Floats | None = None
    even_error: Floats | None = None


@dataclass(frozen=True, eq=False)
class Quality:
    """The three measures. The last two are distances, as fractions of a specimen's radius.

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
    random_state: RandomState = 0,
    threads: int | None = None,
) -> Quality:
    """Judge a model, beside one of evenly spaced marks from the same starts and directions.

    Distances are to the true outlines, and these take no part in the models that are measured against them:
    a quarter of the set at a time is held out, and the marks are placed afresh on the rest. A curve is
    measured against the same curve, and a loose landmark against the same landmark. What is missing on a
    specimen does not count.

    Args:
        model: A fitted model, or a correspondence.
        modes: The greatest number of modes to measure with.
        most_trained: The most outlines to fit each trial model to.
        most_tested: The most outlines to hold out, over all folds.
        random_state: A seed or generator, for the folds and the random shapes.
        threads: The most threads to use. The default is all cores.
    """
    model, threads = as_model(model), thread_count(threads)
    result, random = model.correspondence_, as_generator(random_state)
    if (count := int(np.sum(~result.left_out))) < FEWEST_OUTLINES:
        raise InputError(f"holding specimens out needs at least {FEWEST_OUTLINES} of them, not {count}")
    order = random.permutation(np.flatnonzero(~result.left_out))
    tested = order[: whole_number("most_tested", most_tested, 2)]
    folds = np.array_split(tested, min(_FOLDS, -(-_FOLDS * len(tested) // count)))
    trained_on = min(count - len(folds[0]), whole_number("most_trained", most_trained, 3))
    even = _evenly_spaced(result)
    compact = _compactness([result, *even], min(whole_number("modes", modes, 1), trained_on - 1))
    modes = len(compact.modes)

    trials, refusals, tested_on = [], [], 0
    for test in folds:
        train = _training_rows(result, order[~np.isin(order, test)], trained_on)
        try:
            aligned, unseen = refitted(result, train, test, threads)
        except InputError as error:  # as when this fold holds the few specimens that have a part
            refusals.append(error)
            continue
        baselines = [HeldOutModel(own.aligned[train], modes, _picked(own, test), threads) for own in even]
        trials.append([HeldOutModel(aligned, modes, unseen, threads), *baselines])
        tested_on += len(test)
    if not trials:
        raise InputError(f"no model could be fitted with specimens held out: {refusals[0]}")
    # Both kinds of marks get the same draws, so that chance affects them alike.
    shapes = _RANDOM_SHAPES // min(len(result.parts.curves) or 1, 4)
    draws = random.standard_normal((len(trials), shapes // len(trials), modes))
    kinds = list(zip(*trials, strict=True))
    return Quality(
        compact,
        _averaged(map(HeldOutModel.generalisation, kind) for kind in kinds),
        _averaged(map(HeldOutModel.specificity, kind, draws) for kind in kinds),
        trained_on,
        tested_on,
    )


def compactness(model: Fitted, modes: int = _MODES) -> Measure:
    """Return the variance in the first modes of a model, and of evenly spaced marks. Nothing is refitted."""
    result = as_model(model).correspondence_
    return _compactness([result, *_evenly_spaced(result)], whole_number("modes", modes, 1))


def _evenly_spaced(result: Correspondence) -> list[Correspondence]:
    return [result.evenly_spaced()] if result.parts.curves else []


def _training_rows(result: Correspondence, rows: Rows, count: int) -> Rows:
    """Return the first of some rows, sorted, with a few more where those lack a part or a landmark."""
    first_marks = [part.marks.start for part in result.parts.curves]
    observed = ~result.missing[np.ix_(rows, [*first_marks, *result.parts.loose])]
    return np.sort(rows[sampled(np.column_stack([np.arange(len(rows)), observed]), count)])


def _picked(result: Correspondence, rows: Rows) -> Correspondence:
    arrays = {name: getattr(result, name)[rows] for name in ("outlines", "positions", "marks", "flags")}
    return replace(result, reference=result.procrustes_mean, **arrays)


def _compactness(results: Sequence[Correspondence], modes: int) -> Measure:
    curves = []
    for result in results:
        aligned = result.aligned[~result.left_out]
        variances = Modes.of(aligned, modes, result.parts).variances
        # The variance of each of these estimates is 2 λ² / (n - 1).
        curves += [np.cumsum(variances), np.sqrt(2 * np.cumsum(variances**2) / (len(aligned) - 1))]
    return Measure(np.arange(1, len(curves[0]) + 1), *curves)


def _averaged(kinds: Iterable[Iterable[Floats]]) -> Measure:
    """Return the measure of each fold's (modes, n) distances, for the fitted marks and any even ones."""
    curves = []
    for distances in (np.hstack([*folds]) for folds in kinds):
        curves += [distances.mean(1), distances.std(1, ddof=1) / np.sqrt(distances.shape[1])]
    return Measure(np.arange(1, len(curves[0]) + 1), *curves)
