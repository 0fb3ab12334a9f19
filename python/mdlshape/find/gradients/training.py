"""Training the search by gradients, with cross-validation: each piece is also learned without each fold."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..._core import find as core
from ..._support.rows import Rows, spread_rows
from ...correspondence.procrustes import Complexes
from ...specimens.packing import Floats
from ..crowds.training import learn_crowd_search, trial_views
from ..pose_prior import PosePrior
from ..shape_prior import learn_priors
from ..training_set import TrainingOptions, TrainingSet
from ..validation import Validation
from . import refining
from .calibration import Calibration, HeldOutFits
from .fitter import CANDIDATES, Fitter
from .mark_errors import MarkErrors, MarkTrials
from .odd_tracings import odd_tracings
from .regression import learn_stage
from .search import GradientSearch
from .templates import OBJECT_WINDOWS, Template, jittered, learn_templates
from .trials import compared, from_starts, mark_distances, mark_trials, searched, searched_trial, stacked

_FOLDS = 4  # each then learns from 3/4 of the tracings, and errs only a few percent more than the whole
# Cells, in radii. The coarsest patch is two radii wide, and so reaches a start that is a third of one off.
# With a finest of twice this, errors on landmarks are up to 30% larger.
_COARSEST, _FINEST = 0.13, 0.012
_FINEST_PIXELS = 0.5  # a finer cell sees only the interpolation
_LOOSENING = 1.6  # of the modes: the springs are cautious, so the prior must be too
# Of held-out trials. They tell a share to about 5% and a mean error to 3%, in a third of training's time.
_MOST_SEARCHED, _MOST_STARTED, _MOST_FITS = 40, 200, 800  # images, objects, and fits in all those searches
_FEWEST_STARTS = 48  # a few objects are each started several times
_START_ERROR = 0.05  # in radii, of each of the four numbers of a pose: that of the scan's proposals
_GAINS = 0.5, 0.75, 1.0  # shares of the refiner's correction that are tried
_LEAST_GAIN = 0.98  # the refiner must cut the held-out error to this share, to be worth its time
# The margin round the mean shape and the cell of each template, in radii. The proposer takes in the outline's
# edge, and the wider one the neighbours on each side.
_PROPOSER, _CONTEXT = (0.3, 0.22), (2, 0.25)


class Learned(NamedTuple):
    """A search, how well it does, and why some of the traced objects are odd."""

    search: GradientSearch
    validation: Validation
    odd: dict[int, str]


def learn_search(traced: TrainingSet, aligned: Floats, options: TrainingOptions) -> Learned:
    """Train on the traced objects, whose Procrustes fits are `aligned`."""
    # Neighbours in the list are often of one subject, so a fold is a run of images.
    units = traced.owners if len(traced.views) > 1 else np.arange(len(aligned))
    folds = units * min(_FOLDS, units.max() + 1) // (units.max() + 1)
    random, early = np.random.default_rng(options.seed), options.between(0, 0.3 if traced.is_crowded else 1)
    fitters = _learn_fitters(traced, aligned, folds, early.between(0, 0.45), random)
    odd = odd_tracings(traced, [fitters[fold] for fold in folds])

    rows = spread_rows(len(folds), _MOST_STARTED)
    rows = np.repeat(rows, max(1, _FEWEST_STARTS // len(rows)))
    prior = fitters[-1].prior
    poses = np.hstack([jittered(prior, traced.shapes[row], _START_ERROR, 1, random) for row in rows])
    starts = poses[0, :, None] + poses[1, :, None] * prior.mean
    fits = from_starts(traced, rows, starts, [fitters[fold] for fold in folds[rows]])
    # Odd tracings would teach it that a poor fit is a right one. If nearly all are odd, there is no better.
    sound = np.flatnonzero(~np.isin(rows, list(odd) if len(odd) + 2 <= len(set(rows)) else []))
    started = compared(fitters[-1], [fits[i] for i in sound], list(traced.shapes[rows[sound], None]))
    shapes = np.array([fit.shape for fit in fits])
    fitters = _with_refiners(traced, fitters, folds, rows, shapes, early.between(0.45, 0.6))
    fitter, held_out = fitters[-1], [fitters[fold] for fold in folds[rows]]

    context, calibration, chosen = _calibrated(traced, fitters, folds, started, early.between(0.6, 1), random)
    trials = mark_trials(traced, rows, starts, held_out, calibration, random)
    errors = MarkErrors.of(prior.mean, fitter.stages, stacked(trials + chosen), calibration.tolerance)
    scores = [
        own.proposer.scores(traced.view_of(row).pyramid, *pose[:, None])[0]
        for own, row, pose in zip(held_out, rows.tolist(), poses.T, strict=True)
    ]
    crowd, tally = learn_crowd_search(
        traced, fitters, folds, rows, np.array(scores), calibration, options.between(0.3, 1)
    )

    everywhere, pixels = [fitter] * len(rows), traced.marks[rows].std(1, keepdims=True)
    unseen = mark_distances(traced, rows, fits, held_out) * pixels
    seen = mark_distances(traced, rows, from_starts(traced, rows, starts, everywhere), everywhere) * pixels
    radius, known = float(np.median(traced.marks.std(1))), np.isfinite(unseen).sum(0)
    validation = Validation(
        error=float(np.nanmean(unseen)),
        seen_error=float(np.nanmean(seen)),
        search_share=calibration.search_share,
        tolerance=calibration.tolerance * float(np.exp(fitter.poses.means[2])),
        radius=radius,
        odd_share=len(odd) / len(folds),
        mark_errors=tuple((np.nansum(unseen, 0) / np.where(known, known, np.nan)).tolist()),
    )
    if tally:
        validation = validation._replace(
            recall=tally.recall, precision=tally.precision, traced_share=tally.traced_share
        )
    search = GradientSearch(
        fitter, context, calibration, crowd, traced.is_crowded, errors, validation.is_sound
    )
    return Learned(search, validation, odd)


def _learn_fitters(
    traced: TrainingSet, aligned: Floats, folds: Rows, options: TrainingOptions, random: np.random.Generator
) -> list[Fitter]:
    """Return one without each fold, and then one from all."""
    count, views = folds.max() + 1, [traced.views[owner] for owner in traced.owners]
    subsets = [np.flatnonzero(folds != fold) for fold in range(count + 1)]
    priors = learn_priors(aligned, traced.parts, subsets)
    priors = [prior._replace(modes=_LOOSENING * prior.modes) for prior in priors]
    whole, parts = priors[-1], traced.parts
    examples = [*map(core.Example, (view.pyramid for view in views), traced.shapes, traced.observed, folds)]
    # There are at least two stages, and each has about half the cell of the one before.
    finest = min(max(_FINEST, _FINEST_PIXELS / np.median(traced.shapes.std(1))), _COARSEST / 1.5)
    cells = np.geomspace(_COARSEST, finest, 1 + int(np.log2(_COARSEST / finest) + 0.6)).tolist()
    shares = pairwise(np.linspace(0, 1, len(cells) + 1).tolist())
    stages = [
        learn_stage(cell, whole.mean, parts, examples, count, options.between(*next(shares)))
        for cell in cells
    ]
    blank, rows = Template.around(whole.mean, *_PROPOSER), spread_rows(len(folds), OBJECT_WINDOWS)
    proposers = learn_templates(blank, traced, whole, rows, folds, random)
    poses = [PosePrior.of(whole, traced.shapes[subset], [views[i] for i in subset]) for subset in subsets]
    return [
        Fitter(parts, priors[i], [stage[i] for stage in stages], poses[i], proposers[i], traced.slides)
        for i in range(count + 1)
    ]


def _with_refiners(
    traced: TrainingSet,
    fitters: list[Fitter],
    folds: Rows,
    rows: Rows,
    fits: Complexes,
    options: TrainingOptions,
) -> list[Fitter]:
    """Return the fitters with a last step, if that brings the held-out `fits` to these rows closer."""
    prior, true, known = fitters[-1].prior, traced.shapes[rows], traced.observed[rows]
    if traced.slides or len(folds) < refining.FEWEST_TRACINGS or len(prior.mean) > refining.MOST_MARKS:
        return fitters
    misses, finest = (fits - true) / prior.step_of(true)[:, None], fitters[-1].stages[-1].cell
    refinements = refining.learn_refinements(traced, prior, finest, misses, folds, options)
    tried = [replace(fitter, refinement=each) for fitter, each in zip(fitters, refinements, strict=True)]
    moves = [
        tried[folds[row]].refined(traced.view_of(row), fit) - fit for row, fit in zip(rows, fits, strict=True)
    ]
    errors = {gain: abs(fits + gain * np.array(moves) - true)[known].mean() for gain in (0, *_GAINS)}
    gain = min(_GAINS, key=errors.__getitem__)
    if errors[gain] > _LEAST_GAIN * errors[0]:
        return fitters
    return [
        replace(fitter, refinement=each.times(gain))
        for fitter, each in zip(fitters, refinements, strict=True)
    ]


def _calibrated(
    traced: TrainingSet,
    fitters: list[Fitter],
    folds: Rows,
    started: HeldOutFits,
    options: TrainingOptions,
    random: np.random.Generator,
) -> tuple[Template, Calibration, list[MarkTrials]]:
    """Search held-out images. Return the template of the surroundings, the calibration and the choices."""
    fitter, windows = fitters[-1], trial_views(traced, _FOLDS if traced.is_crowded else _MOST_SEARCHED)
    firsts, searches = np.array([window.row for window in windows]), []
    for row, view, shapes in windows:
        fits = searched(view, fitters[folds[row]], started, _MOST_FITS // len(windows), options.threads)
        trial = compared(fitter, fits, [shapes] * len(fits))
        shift = traced.view_of(row).origin - view.origin
        searches.append(([fit._replace(shape=fit.shape + shift) for fit in fits], trial))
        options.progress(len(searches) / len(windows))
    mistakes = [
        fitter.poses_of([fit for fit, wrong in zip(fits, trial.elsewhere, strict=True) if wrong][:CANDIDATES])
        for fits, trial in searches
    ]
    blank = Template.around(fitter.prior.mean, *_CONTEXT)
    contexts = learn_templates(blank, traced, fitter.prior, firsts, folds, random, mistakes)
    trials = [
        trial._replace(evidence=fitters[fold].evidence(traced.view_of(row), fits, contexts[fold]))
        for row, fold, (fits, trial) in zip(firsts, folds[firsts], searches, strict=True)
    ]
    calibration, chosen = Calibration.of(started, trials), []
    for row, (fits, _), trial in zip(firsts, searches, trials, strict=True):
        if fits and trial.overlapping[best := calibration.merits(trial.evidence).argmax()]:
            chosen.append(searched_trial(traced, row, fitters[folds[row]], fits[best]))
    return contexts[-1], calibration, chosen
