"""Placing marks afresh on some of the outlines, by the method that placed them on all."""

import numpy as np

from .._support.rows import Rows
from ..correspondence import Correspondence, correspond
from ..correspondence.pipeline import Automatic
from ..correspondence.profiles import picked
from ..errors import collected_notices
from ..estimator import ShapeModel
from ..model import Projection
from ..published.optimising import optimise_in_mode
from ..published.runs import Published
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from .true_curves import true_curves


def refitted(result: Correspondence, train: Rows, test: Rows, threads: int) -> tuple[Floats, Projection]:
    """Return the aligned marks of a new fit to the rows `train`, and its projection of the rows `test`."""
    outlines, settings, method = result.outlines, result.settings, result.method
    pictures = result.guiding_pictures()
    with collected_notices():  # the first fit gave these already
        if isinstance(method, Automatic):
            known = _known_landmarks(result, train)
            images = picked(pictures, train)
            learned = correspond(outlines[train], threads=threads, images=images, landmarks=known, **settings)
            unseen, known = outlines[test], _known_landmarks(result, test, fill=False)
        elif isinstance(method, Published):
            settings = method.settings | {
                "ends": result.ends,
                "nodes": method.nodes,
                "target": method.wanted,
                "threads": threads,
            }
            learned = optimise_in_mode(_retraced(result, train), **settings)
            unseen, known = _retraced(result, test), None
        else:
            learned = ShapeModel.from_marks(outlines[train], result.ends).correspondence_
            unseen, known = outlines[test], None
        model = ShapeModel.from_correspondence(learned, 1).set_params(threads=threads)
        return learned.aligned, model.project(unseen, images=picked(pictures, test), landmarks=known)


def _known_landmarks(result: Correspondence, rows: Rows, fill: bool = True) -> Floats | None:
    """Return the landmarks that the user gave. With `fill`, carried ones stand in for any that no row has."""
    if result.landmarks is None:
        return None
    known = np.isfinite(result.batch.known.positions[rows])
    known |= fill & ~known.any(0)
    return np.where(known[..., None], result.landmarks[rows], np.nan)


def _retraced(result: Correspondence, rows: Rows) -> Outlines:
    """Return outlines that start and run as their marks do, since the published method does not look."""
    if (curve := result.parts.each[0]).closed:
        return Outlines.from_arrays(true_curves(result, curve, rows))
    return Outlines.from_arrays(result.outlines[row][:: -1 if result.reversed[row] else 1] for row in rows)
