"""Learning, from the specimens that have a landmark, how far along the curve its mark tends to miss it.

The marks of those specimens are placed as if they had no landmarks. Each miss is then regressed on several
views of the shape about the mark, and the regressions are averaged by how well they predict a specimen that
is left out. What is kept is one sum over all those specimens, from which none can be had back.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Part
from .positions import Mask, marks_at, runs_backwards
from .procrustes import Complexes, as_complex, as_xy

FEWEST_EXAMPLES = 8
"""With fewer specimens, cross-validation is too noisy to choose by, and the sums would say much of each."""
MOST_EXAMPLES = 128
"""The time goes with the cube of their number, and more gain little."""

# How far a view reaches either way from the mark, in lengths of the curve. The edges of the narrow ones show
# where a corner or a notch has its tip, and the points of the wide one show proportions.
_NARROW_REACHES = (0.015, 0.04, 0.12)
_WIDE_REACH = 0.4
_STEPS = np.linspace(-1, 1, 17)
_MOST_MARKS_VIEWED = 64

# Each view is scaled to a mean square of 1, so these run from following the examples to ignoring them.
_RIDGES = np.array([0.03, 0.1, 0.3, 1, 3, 10, 30])
_OFFSET_VARIANCE = 0.2  # of the miss that all share. It is small, since the mark stands at their median
_ORDINARY_MISS = 1.5  # times the median. Larger ones count less, as in Huber's loss: a mark may be far astray
# A regression's share in the average is its error to the power of minus this for each example. At 1 that is
# the likelihood of Laplace errors, which trusts one of so many candidates too much.
_SHARPNESS = 0.5
# Standard errors that a regression must gain to be used. At 0 it gains 2% more, and does harm more often.
_LEAST_GAIN = 1
_FARTHEST_SHIFT = 5  # times the mean miss, for a shape unlike any example
# The examples have had a say in the marks, and so are missed by less than other specimens. On the hands,
# vertebrae, lungs and fishes of benchmarks/few_landmarks.py the factor is 1.25 to 1.45.
_OPTIMISM = 1.3


class PlacedCurves(NamedTuple):
    """One curve of some specimens, its (specimens, its marks) positions, and which of them are mirrored."""

    curves: Outlines
    part: Part
    positions: Floats
    flipped: Mask

    @property
    def directions(self) -> Floats:
        """(specimens,): 1 where the marks run as the curve was traced, and -1 where they run against it."""
        return np.where(runs_backwards(self.positions, self.part.ends), -1.0, 1.0)

    def moved(self, mark: int, shifts: Floats) -> Floats:
        """Return the (specimens, n) positions that lie `shifts` on from a mark, as the marks run."""
        positions = self.positions[:, [mark]] + self.directions[:, None] * shifts
        return positions % 1 if self.part.closed else positions.clip(0, 1)

    def misses(self, mark: int, known: Floats) -> Floats:
        """Return the (specimens,) shifts that would take a mark to known positions."""
        shifts = (known - self.positions[:, mark]) * self.directions
        return shifts - shifts.round() if self.part.closed else shifts

    def views(self, mark: int) -> list[Complexes]:
        """Return (specimens, n) vectors of unit norm, which change with the pose only by a turn."""
        reaches = np.array([*_NARROW_REACHES, _WIDE_REACH])
        windows = self._points_at(self.moved(mark, np.outer(reaches, _STEPS).ravel()))
        *narrow, wide = np.split(windows, len(reaches), axis=1)
        marks = self._points_at(self.positions[:, :: -(-self.part.size // _MOST_MARKS_VIEWED)])
        views = [*map(np.diff, narrow), wide - wide[:, [len(_STEPS) // 2]], np.diff(marks)]
        return [view / np.linalg.norm(view, axis=1, keepdims=True).clip(1e-300) for view in views]

    def _points_at(self, positions: Floats) -> Complexes:
        points = as_complex(marks_at(self.curves, self.part.ends, np.ascontiguousarray(positions), 1))
        return np.where(self.flipped[:, None], -points.conj(), points)


@dataclass(frozen=True, eq=False)
class LandmarkRegression:
    """What is known of one landmark. Errors are mean distances along the curve, as shares of its length.

    Attributes:
        landmark: Its place among the known landmarks and then the pins.
        examples: How many specimens it was learned from.
        means: (n, 2): the mean of each view in turn, to which a specimen's own is turned.
        weights: (n, 2), by which those give the shift. All are 0 if the regression did not help.
        offset: Added to that.
        plain_error: Expected of the mark as it is placed, and `error` once it has been shifted.
    """

    landmark: int
    examples: int
    means: Floats
    weights: Floats
    offset: float
    plain_error: float
    error: float

    @classmethod
    def learn(cls, landmark: int, placed: PlacedCurves, mark: int, known: Floats) -> Self:
        """Learn from curves whose `mark` was placed with no knowledge of its (specimens,) true positions."""
        misses, views = placed.misses(mark, known), placed.views(mark)
        means = [_mean_of(view) for view in views]
        turned = [_turned_to(mean, view) for mean, view in zip(means, views, strict=True)]
        centres = [own.mean(0) for own in turned]
        deviations = [own - centre for own, centre in zip(turned, centres, strict=True)]
        # The floor keeps the rounding errors of a straight stretch from being taken for its shape.
        spreads = [max(np.sqrt((own**2).sum(1).mean()), 1e-6) for own in deviations]
        features = [own / spread for own, spread in zip(deviations, spreads, strict=True)]

        duals, left_out_misses = _ridge_regressions(features, misses)
        shares, errors = _shares_in_average(misses, left_out_misses)
        plain_error, error, gains = abs(misses).mean(), errors.mean(), abs(misses) - errors
        if not gains.mean() > _LEAST_GAIN * gains.std() / np.sqrt(len(gains)):
            shares, error = np.zeros_like(shares), plain_error
        dual_by_view = np.einsum("vr,vrs->vs", shares, duals)
        weights = np.concatenate(
            [dual @ own / spread for dual, own, spread in zip(dual_by_view, features, spreads, strict=True)]
        )
        offset = _OFFSET_VARIANCE * dual_by_view.sum() - weights @ np.concatenate(centres)
        return cls(
            landmark,
            len(misses),
            as_xy(np.concatenate(means)),
            weights.reshape(-1, 2),
            float(offset),
            float(_OPTIMISM * plain_error),
            float(_OPTIMISM * error),
        )

    @property
    def helps(self) -> bool:
        """Whether it did better in cross-validation than the mark alone."""
        return self.error < self.plain_error

    def predict(self, placed: PlacedCurves, mark: int) -> Floats:
        """Return the (specimens,) positions of the landmark, on curves whose `mark` stands for it."""
        views = placed.views(mark)
        means = np.split(as_complex(self.means), np.cumsum([view.shape[1] for view in views[:-1]]))
        turned = np.hstack([_turned_to(mean, view) for mean, view in zip(means, views, strict=True)])
        # Row by row, so that a specimen's result does not depend on the others to the last bit.
        shifts = (turned * self.weights.ravel()).sum(1) + self.offset
        farthest = _FARTHEST_SHIFT * self.plain_error
        return placed.moved(mark, shifts.clip(-farthest, farthest)[:, None])[:, 0]


def _mean_of(view: Complexes) -> Complexes:
    """Return the Procrustes mean. Turned to lie along x, it keeps nothing of how any specimen lay."""
    mean = np.linalg.eigh(view.T @ view.conj()).eigenvectors[:, -1]
    return mean * np.exp(-1j * np.angle(mean[abs(mean).argmax()]))


def _turned_to(mean: Complexes, view: Complexes) -> Floats:
    turns = np.exp(-1j * np.angle((view * mean.conj()).sum(1, keepdims=True)))
    return as_xy(view * turns).reshape(len(view), -1)


def _ridge_regressions(features: list[Floats], misses: Floats) -> tuple[Floats, Floats]:
    """Return (views, ridges, specimens): the dual coefficients, and each one's miss when it is left out."""
    kernels = np.array([own @ own.T + _OFFSET_VARIANCE for own in features])[:, None]

    def solve(noises: Floats) -> tuple[Floats, Floats]:
        inverses = np.linalg.inv(kernels + (_RIDGES[:, None] * noises)[..., None] * np.eye(len(misses)))
        duals = inverses @ misses
        return duals, duals / np.diagonal(inverses, axis1=-2, axis2=-1)

    sizes = abs(solve(np.ones(len(misses)))[1])
    ordinary = _ORDINARY_MISS * np.median(sizes, axis=-1, keepdims=True) + 1e-12
    return solve(np.maximum(sizes / ordinary, 1))


def _shares_in_average(misses: Floats, left_out_misses: Floats) -> tuple[Floats, Floats]:
    """Return each regression's (views, ridges) share, and by how far their average misses each specimen.

    The rest of the shares goes to making no shift. A specimen has no say in the shares by which it is judged.
    """
    candidates = np.vstack([misses, left_out_misses.reshape(-1, len(misses))])

    def shares_by(totals: Floats) -> Floats:
        totals = totals.clip(1e-300)
        likelihoods = (totals.min(0) / totals) ** (_SHARPNESS * len(misses))
        return likelihoods / likelihoods.sum(0)

    totals = abs(candidates).sum(1)
    errors = abs((shares_by(totals[:, None] - abs(candidates)) * candidates).sum(0))
    return shares_by(totals)[1:].reshape(left_out_misses.shape[:2]), errors
