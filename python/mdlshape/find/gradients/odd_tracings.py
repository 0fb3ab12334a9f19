"""Which tracings disagree with their images or with the rest, as told by fitters that have not seen them."""

from collections.abc import Sequence

import numpy as np

from ..training_set import TrainingSet
from .fitter import Fitter
from .regression import nearest_patches

_SHIFTS = 0.4 * np.exp(
    2j * np.pi * (np.arange(3) + 0.25) / 3
)  # in radii: beyond all but the coarsest patches
# A tracing on its object matches better where it lies than beside it. The upper quartile of that lead stands
# for good tracings even if most are bad. Real ones keep over half of it. In a crowd they may be faint, touch
# others or be cut by the border, and keep only a fifth. Those on bare ground keep next to none.
_GOOD, _LEAST_LEAD, _LEAST_LEAD_IN_CROWD = 0.75, 0.5, 0.2
_NO_LEAD = 0.05  # of a match that runs from 0 to 1: what tracings on noise reach by chance
# A mark that was misplaced, or swapped with another, lies beyond both of these from the fit: times that
# mark's median distance, and in radii. The image also matches better at the fit, as it does not where the
# finder has missed.
_FAR_MEDIANS, _FAR_RADII, _BETTER_MATCH = 6, 0.2, 0.15


def odd_tracings(traced: TrainingSet, fitters: Sequence[Fitter]) -> dict[int, str]:
    """Return why each odd object is so. `fitters` has one for each object, which has not learned from it."""
    mean, stages = fitters[0].prior.mean, fitters[0].stages
    patches = nearest_patches(stages, mean).T
    leads, (distances, matches) = np.zeros(len(fitters)), np.zeros((2, *traced.shapes.shape))
    for row, (fitter, shape) in enumerate(zip(fitters, traced.shapes, strict=True)):
        view, radius = traced.view_of(row), shape.std()
        own, *beside = (
            fitter.cascade.matches(view.pyramid, shape + shift * radius).mean() for shift in (0, *_SHIFTS)
        )
        leads[row] = own - np.mean(beside)
        fit = fitter.fit(view, shape)
        distances[row] = np.where(traced.observed[row], fitter.distances(fit.shape, shape) / radius, 0)
        # How much better each mark's patches match at the fit. With all stages skipped, they only look.
        matches[row] = (fit.readings - fitter.fit(view, shape, skipped=len(stages)).readings)[
            0, patches
        ].mean(0)
    limits, reasons = np.maximum(_FAR_RADII, _FAR_MEDIANS * np.median(distances, 0)), {}
    # Marks that were placed on an outline are not the tracer's, so none of them was misplaced.
    is_clicked = np.isin(np.arange(len(mean)), traced.parts.loose) | (not traced.slides)
    excess = np.where(is_clicked & (matches > _BETTER_MATCH), distances / limits, 0)
    for row in np.flatnonzero((excess > 1).any(1)).tolist():
        mark = excess[row].argmax()
        pixels = distances[row, mark] * traced.marks[row].std()
        name = traced.parts.mark_names[mark]
        reasons[row] = f"the mark {name!r} lies {pixels:.0f} pixels from where the others suggest"
    share = _LEAST_LEAD_IN_CROWD if traced.is_crowded else _LEAST_LEAD
    for row in np.flatnonzero(leads < max(_NO_LEAD, share * np.quantile(leads, _GOOD))).tolist():
        if not _draws_fits(traced, row, fitters[row]):
            reasons[row] = "the image does not show the object there"
    return dict(sorted(reasons.items()))


def _draws_fits(traced: TrainingSet, row: int, fitter: Fitter) -> bool:
    """Whether most fits that start beside a tracing come over half way back, as to a faint object."""
    view, shape = traced.view_of(row), traced.shapes[row]
    shifts = _SHIFTS / 2 * shape.std()
    misses = [abs(fitter.fit(view, shape + shift).shape - shape).mean() / abs(shift) for shift in shifts]
    return bool(np.median(misses) < 0.5)
