"""Training the search for every object, and choosing between the scan and the map by held-out images."""

from typing import NamedTuple

import numpy as np

from ..._support.rows import Rows, spread_rows
from ...correspondence.procrustes import Complexes
from ...specimens.packing import Floats
from ..gradients.calibration import Calibration
from ..gradients.fitter import Fitter
from ..hints import Hint
from ..images import View, cropped
from ..training_set import TrainingOptions, TrainingSet
from ..validation import Tally
from .map_training import learn_map_search
from .mapping import MapSearch
from .scanning import ScanSearch, ScanTrial

# A scan's time grows with its area in square radii of the smallest objects. A trial in a crowd takes a window
# of at most this side, which holds some dozens of objects, and all trials together some seconds.
_WINDOW_SIDE, _ALL_WINDOWS = 45, 10_000
_GOOD_SCAN = 0.92  # an F1 score that a map would not clearly beat, so that none is trained


class TrialView(NamedTuple):
    """Part of a training image round one object, and the (objects, marks) shapes that were traced in it."""

    row: int
    view: View
    shapes: Complexes


def trial_views(traced: TrainingSet, most: int) -> list[TrialView]:
    """Return some training images to search. A crowd is cut to a window round one of its objects."""
    firsts = np.unique(traced.owners, return_index=True)[1]
    if not traced.is_crowded:
        rows = firsts[spread_rows(len(firsts), most)]
        return [TrialView(row, traced.view_of(row), traced.beside(row)) for row in rows]
    smallest, windows, area = np.quantile(traced.shapes.std(1), 0.01), [], 0.0
    # The largest objects must still fit, with their neighbours.
    reach = max(_WINDOW_SIDE / 2 * smallest, 4 * np.median(traced.shapes.std(1))) * (1 + 1j)
    for owner in np.random.default_rng(0).permutation(len(firsts))[:most]:
        rows, view = np.flatnonzero(traced.owners == owner), traced.views[owner]
        centres = traced.shapes[rows].mean(1)
        middle = abs(centres - centres.mean()).argmin()
        window = cropped(view, (centres[middle] - reach, centres[middle] + reach))
        shapes = traced.shapes[rows] + window.origin - view.origin
        places, size = shapes.mean(1), window.pyramid.size
        inside = (
            (places.real >= 0) & (places.imag >= 0) & (places.real < size.real) & (places.imag < size.imag)
        )
        inside[middle] = True
        windows.append(TrialView(rows[middle], window, shapes[inside]))
        area += window.grey.size / smallest**2
        if area > _ALL_WINDOWS and len(windows) > 1:
            break
    return windows


def learn_crowd_search(
    traced: TrainingSet,
    fitters: list[Fitter],
    folds: Rows,
    rows: Rows,
    scores: Floats,
    calibration: Calibration,
    options: TrainingOptions,
) -> tuple[ScanSearch | MapSearch, Tally | None]:
    """Return the search and, if the images are crowds, how it did on held-out ones.

    `scores` are the held-out proposers' on the objects of `rows`.
    """
    # A tenth more than three deviations, since the scan's steps miss the best pose.
    least_score = float(scores.mean() - 3 * scores.std() - 0.1)
    scan = ScanSearch.by_support(least_score, calibration).kept_to(traced, rows)
    if not traced.is_crowded:
        return scan, None
    trials, windows = [], trial_views(traced, len(traced.views))
    for row, view, shapes in windows:
        fitter = fitters[folds[row]]
        trials.append(ScanTrial(traced.parts, shapes, *scan.fits(fitter, view, Hint(), [], options.threads)))
        options.progress(0.3 * len(trials) / len(windows))
    scan, scanned = scan.taught(trials)
    if scanned.sure_f1 >= _GOOD_SCAN or not (traced.parts.is_one_curve and traced.parts.each[0].closed):
        return scan, scanned
    search, mapped = learn_map_search(traced, fitters, folds, options.between(0.3, 1))
    # Where chance could decide, the map is the faster, but only the scan places marks that the user chose.
    map_wins = mapped.f1 > scanned.sure_f1 if traced.slides else mapped.sure_f1 > scanned.f1
    return (search, mapped) if map_wins else (scan, scanned)
