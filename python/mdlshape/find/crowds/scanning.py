"""Finding objects of any kind by fitting every pose that the scan proposes, and judging the fits."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..._support.rows import Rows
from ...correspondence.procrustes import Complexes
from ...specimens.packing import Floats
from ...specimens.parts import Parts
from ..geometry import apart, pairs_of
from ..gradients.calibration import Calibration
from ..gradients.fitter import CANDIDATES, Fitter
from ..hints import Candidate, Hint
from ..images import View
from ..training_set import TrainingSet
from ..validation import Tally
from .judge import LEAST_ODDS, Candidates, Judge

_TERMS = 5
_SIZE_MARGIN = 1.3  # beyond the traced radii. A dozen tracings leave about a fifth of their range unseen
_FAINTEST = 0.25  # of the least traced contrast. Histograms of gradients alone cannot tell noise from an edge
_BRIGHTEST = 0.998  # the quantile that stands for an image's objects, so that a few hot pixels do not
_LEVEL_PIXELS = 100_000  # enough to tell that quantile


@dataclass(frozen=True, eq=False)
class ScanSearch:
    """What tells the scan's fits from the ground.

    Attributes:
        least_score: What the proposer is sure to give an object.
        radii: The least and greatest of a fit, in the training images' pixels.
        least_contrast: Of a fit, as `_contrasts` measures it.
        weights: Of the `Judge`.
    """

    least_score: float
    radii: Floats
    least_contrast: float
    weights: Floats

    @classmethod
    def by_support(cls, least_score: float, calibration: Calibration) -> Self:
        """Return one that takes a fit of any size or contrast, if it has the support of an object."""
        weights = np.zeros(_TERMS + 1)
        weights[[0, -1]] = calibration.presence[1], calibration.log_odds(0)
        return cls(least_score, np.array([0, 1e8]), 0.0, weights)

    def kept_to(self, traced: TrainingSet, rows: Rows) -> Self:
        """Return one that keeps to the sizes of the traced objects, and to the contrasts of some."""
        radii = traced.shapes.std(1) / np.array([view.zoom for view in traced.views])[traced.owners]
        owners = traced.owners[rows]
        contrasts = [
            _contrasts(traced.views[i], traced.shapes[rows[owners == i]]).min() for i in np.unique(owners)
        ]
        limits = np.array([radii.min() / _SIZE_MARGIN, radii.max() * _SIZE_MARGIN])
        return replace(self, radii=limits, least_contrast=_FAINTEST * float(min(contrasts)))

    def is_sound(self) -> bool:
        """Whether its parts fit together, as those of a damaged file may not."""
        numbers = np.hstack([self.least_score, self.radii, self.least_contrast, self.weights])
        return len(numbers) == _TERMS + 5 and bool((abs(numbers) < 1e9).all())

    def fits(
        self, fitter: Fitter, view: View, hint: Hint, starts: list[Complexes], threads: int
    ) -> tuple[list[Candidate], Floats]:
        """Return the best fit at each place, from some starts and the scan's, and their evidence."""
        sizes = fitter.sizes_in(view)
        most = CANDIDATES + int(view.grey.size / sizes[0] ** 2)  # three poses for each that could lie there
        scanned = fitter.propose(view, hint, sizes, fitter.poses.angles, most, threads, self.least_score)
        fits = fitter.allowed(view, hint, starts + scanned)
        shapes = np.reshape([fit.shape for fit in fits], (-1, len(fitter.prior.mean)))
        radii, contrasts = shapes.std(1) / view.zoom, _contrasts(view, shapes)
        usual = np.flatnonzero(
            (self.radii[0] <= radii) & (radii <= self.radii[1]) & (contrasts >= self.least_contrast)
        )
        usual = usual[np.argsort([-fits[i].support for i in usual], kind="stable")]
        usual = usual[apart(list(shapes[usual]), fitter.parts, view.grey.shape)]
        fits, sizes = [fits[i] for i in usual], np.log(radii[usual]) - fitter.poses.means[2]
        scores = fitter.proposer.scores(view.pyramid, *fitter.poses_of(fits))
        evidence = [
            np.array([fit.support for fit in fits]),
            scores,
            np.log(contrasts[usual] + 1e-3),
            sizes,
            sizes**2,
        ]
        return fits, np.column_stack(evidence)

    def chosen(self, fits: list[Candidate], evidence: Floats) -> list[tuple[Candidate, float]]:
        """Return those that are likely to be objects, with their log odds."""
        odds = Judge(self.weights).log_odds(evidence)
        return [(fit, own) for fit, own in zip(fits, odds.tolist(), strict=True) if own > LEAST_ODDS]

    def taught(self, trials: list["ScanTrial"]) -> tuple[Self, Tally]:
        """Return one whose judge has learned from held-out scans, and how it does on those."""
        candidates = [trial.candidates() for trial in trials]
        judge, traced_share = Judge.of(candidates, self.weights)
        right = np.concatenate(
            [each.right[judge.log_odds(each.evidence) > LEAST_ODDS] for each in candidates]
        )
        tally = Tally(sum(len(trial.traced) for trial in trials), len(right), int(right.sum()), traced_share)
        return replace(self, weights=judge.weights), tally


@dataclass(frozen=True)
class ScanTrial:
    """What `ScanSearch.fits` gave in a view that the fitter had not seen, and the shapes traced there."""

    parts: Parts
    traced: Complexes
    fits: list[Candidate]
    evidence: Floats

    def candidates(self) -> Candidates:
        """Return the fits as the judge learns from them."""
        shapes = np.reshape([fit.shape for fit in self.fits], (-1, self.traced.shape[1]))
        right = np.zeros(len(shapes), bool)
        right[[i for i, _ in pairs_of(shapes, self.traced, self.parts)]] = True
        gaps = abs(shapes.mean(1)[:, None] - self.traced.mean(1)) / self.traced.std(1)
        # Long objects that lie side by side have their middles only a little further apart than this.
        return Candidates(self.evidence, right, ~right & (gaps > 0.5).all(1))


def _contrasts(view: View, shapes: Complexes) -> Floats:
    """Return (shapes,): the deviation of brightness in and round each, over the range of the whole view."""
    grey, centres = view.grey, shapes.mean(1, keepdims=True)
    places = np.hstack([centres + size * (shapes - centres) for size in (0.3, 0.7, 1.3)])
    rows = np.rint(places.imag).clip(0, grey.shape[0] - 1).astype(int)
    columns = np.rint(places.real).clip(0, grey.shape[1] - 1).astype(int)
    stride = 1 + int(np.sqrt(grey.size / _LEVEL_PIXELS))
    some = grey[::stride, ::stride]
    return grey[rows, columns].std(1, dtype=float) / (
        np.quantile(abs(some - np.median(some)), _BRIGHTEST) or 1
    )
