"""Trying a fitter on traced images, to learn how far its fits can be believed."""

from collections.abc import Sequence

import numpy as np

from ..._core import find as core
from ..._support.rows import Rows
from ...correspondence.procrustes import Complexes, as_xy
from ...specimens.packing import Floats
from ..geometry import between_outlines, box_round, into_box
from ..hints import Candidate, Hint
from ..images import View, cropped
from ..training_set import TrainingSet
from .calibration import Calibration, HeldOutFits, tolerance_for
from .fitter import CANDIDATES, Fitter
from .mark_errors import MarkTrials
from .starts import fit_from_hint

_ELSEWHERE = 0.15  # in radii, between outlines: the widest tolerance
_COVERED = 0.1, 0.3  # the least and greatest share of the marks that are covered
_LEAST_COVER = 0.15  # in radii, from a cover's middle to its sides: more than the fine patches see
_SEEN_ROUND = 1.2  # radii beyond a shape's box that its coarsest patches see
_LOST = 1.0  # in radii: such a fit is of something else, and says nothing of the marks' errors


def from_starts(
    traced: TrainingSet, rows: Rows, starts: Complexes, fitters: Sequence[Fitter]
) -> list[Candidate]:
    """Return the fit to each object from its start, by its fitter."""
    return [
        fitter.fit(traced.view_of(row), start)
        for row, start, fitter in zip(rows, starts, fitters, strict=True)
    ]


def mark_distances(
    traced: TrainingSet, rows: Rows, fits: Sequence[Candidate], fitters: Sequence[Fitter]
) -> Floats:
    """Return (fits, marks): the distances of the refined fits in radii, and NaN where a mark is not known."""
    return np.array(
        [
            _errors(traced, row, fitter, fitter.refined(traced.view_of(row), fit.shape))
            for row, fit, fitter in zip(rows, fits, fitters, strict=True)
        ]
    )


def compared(fitter: Fitter, fits: Sequence[Candidate], objects: Sequence[Complexes]) -> HeldOutFits:
    """Return how each fit lies to the nearest of its (objects, marks) traced shapes."""
    outcomes = []
    for fit, shapes in zip(fits, objects, strict=True):
        centre = fit.shape.mean()
        true = shapes[abs(shapes.mean(1) - centre).argmin()]
        radius, overlaps = core.extent_of(true)[1], core.distance_outside(true, np.array([centre])) < 0
        error = fitter.distance(fit.shape, true) / radius
        elsewhere = error > _ELSEWHERE and (
            not overlaps or between_outlines(fit.shape, true, fitter.parts) > _ELSEWHERE * radius
        )
        outcomes.append((fit.support, error, overlaps, elsewhere))
    supports, errors, overlapping, elsewhere = np.reshape(outcomes, (-1, 4)).T
    return HeldOutFits(supports[:, None], errors, overlapping > 0, elsewhere > 0)


def searched(view: View, fitter: Fitter, started: HeldOutFits, most: int, threads: int) -> list[Candidate]:
    """Search a view, on past the object's look-alikes until half of the fits are mistakes."""
    supports = started.evidence[:, 0]
    fits, poor, least = [], 0, supports.mean() - 2 * supports.std()
    for start in fitter.propose(view, Hint(), fitter.sizes_in(view), fitter.poses.angles, most, threads):
        fits.append(fitter.fit(view, start))
        if fits[-1].support < least:
            poor += 1
        if len(fits) >= CANDIDATES and 2 * poor >= len(fits):
            break
    return fitter.distinct(fits, tolerance_for(started.errors))


def mark_trials(
    traced: TrainingSet,
    rows: Rows,
    starts: Complexes,
    fitters: Sequence[Fitter],
    calibration: Calibration,
    random: np.random.Generator,
) -> list[MarkTrials]:
    """Fit each object as `locate` does, from its start or box in turn: once clear, and once covered."""
    trials = []
    for number, (row, start, fitter) in enumerate(zip(rows, starts, fitters, strict=True)):
        view, true = traced.view_of(row), traced.shapes[row]
        for own, hidden in (view, np.zeros(len(true), bool)), _covered(view, true, random):
            shift = own.origin - view.origin
            box = box_round(true + shift) if number % 2 else None
            hint = Hint(box=box) if box else Hint(start + shift)
            first = into_box(fitter.poses.in_box, box) if box else start + shift
            # Nearly every covered object would be scanned for, which would double the time of training.
            fit = fit_from_hint(fitter, calibration, own, hint, first, box, scans=own is view)
            fit = fit or fitter.fit(own, first)
            errors = _errors(traced, row, fitter, fitter.refined(own, fit.shape) - shift)
            trials.append(MarkTrials(row, fit.readings, bool(box), False, errors, hidden))
    return trials


def searched_trial(traced: TrainingSet, first: int, fitter: Fitter, fit: Candidate) -> MarkTrials:
    """Return the trial of the fit that a search chose in the view of an object."""
    rows = np.flatnonzero(traced.owners == traced.owners[first])
    row = rows[abs(traced.shapes[rows].mean(1) - fit.shape.mean()).argmin()]
    errors = _errors(traced, row, fitter, fitter.refined(traced.view_of(row), fit.shape))
    return MarkTrials(row, fit.readings, False, True, errors, np.zeros(len(errors), bool))


def stacked(trials: list[MarkTrials]) -> MarkTrials:
    """Return single trials as one, without those that lost their object."""
    means = np.array([np.nanmean(trial.errors) for trial in trials])
    is_clear = np.array([not trial.hidden.any() for trial in trials])
    kept = means <= max(_LOST, np.median(means[is_clear]))
    return MarkTrials(*(np.array(column)[kept] for column in zip(*trials, strict=True)))


def _errors(traced: TrainingSet, row: int, fitter: Fitter, shape: Complexes) -> Floats:
    true = traced.shapes[row]
    return np.where(traced.observed[row], fitter.distances(shape, true) / true.std(), np.nan)


def _covered(view: View, shape: Complexes, random: np.random.Generator) -> tuple[View, np.ndarray]:
    """Return the view round a shape with a square painted over some of it, and which marks that hides."""
    radius, (low, high) = shape.std(), box_round(shape)
    part = cropped(view, (low - _SEEN_ROUND * radius * (1 + 1j), high + _SEEN_ROUND * radius * (1 + 1j)))
    grey, shape = part.grey.copy(), shape + part.origin - view.origin
    middle = random.choice(shape) + radius * _LEAST_COVER * complex(*random.uniform(-0.5, 0.5, 2))
    gaps = abs(as_xy(shape - middle)).max(1)
    reach = max(np.quantile(gaps, random.uniform(*_COVERED)), _LEAST_COVER * radius)
    (left, top), (right, bottom) = (
        np.rint(as_xy(np.array([middle])) + np.array([[-reach], [reach + 1]])).clip(0).astype(int)
    )
    square, some = grey[top:bottom, left:right], part.grey[::4, ::4].ravel()
    kind = random.integers(3)
    if kind == 0:  # a card of any shade
        square[:] = random.uniform(some.min(), some.max())
    elif kind == 1:  # the ground, as where a piece has broken off
        square[:] = np.median(some)
    else:  # clutter: the image itself, upside down
        square[:] = part.grey[::-1, ::-1][top:bottom, left:right]
    return part._replace(grey=grey, pyramid=core.Pyramid(grey)), gaps <= reach
