"""Estimates of missing landmarks and parts: where the model expects them, given what is there.

The model is a probabilistic PCA (Tipping and Bishop 1999). It is learned from incomplete specimens too, by
estimating and learning in turn.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..specimens.packing import Floats
from .positions import Mask, mirrored_where
from .procrustes import Complexes, as_complex, as_xy
from .spectrum import scaled_modes

_ROUNDS = 6
_MOST_MODES = 40
_SPECIMENS_PER_MODE = 3  # with more modes, a specimen's own estimates would come back to it


@dataclass(frozen=True, eq=False)
class Imputer:
    """The (marks, 2) mean, (modes, marks, 2) modes at one standard deviation, and the noise variance."""

    mean: Floats
    modes: Floats
    noise: float

    @classmethod
    def learn(cls, marks: Floats) -> Self:
        """Learn from (specimens, marks, 2) marks, with NaN where they are missing."""
        shapes = as_complex(marks)
        gaps = np.isnan(shapes)
        mean = as_complex(mean_of_incomplete(marks))
        filled = np.where(gaps, mean, _fitted(shapes, mean))
        for _ in range(_ROUNDS if gaps.any() else 0):
            filled = _fitted(as_complex(cls._of_complete(filled).filled(marks)), mean)
        return cls._of_complete(filled)

    @classmethod
    def _of_complete(cls, aligned: Complexes) -> Self:
        mean = aligned.mean(0)
        deviations = (aligned - mean).view(float) / np.sqrt(len(aligned) - 1)
        rank = max(min(len(aligned) - 1, deviations.shape[1] - 4), 1)
        count = min(len(aligned) // _SPECIMENS_PER_MODE, 2 * rank // 3, _MOST_MODES)
        variances, modes = scaled_modes(deviations)
        noise = float(variances[count:].sum() / (rank - count) + 1e-6 * variances[0] + 1e-20)
        return cls(as_xy(mean), np.ascontiguousarray(modes[:count]).reshape(count, len(mean), 2), noise)

    def filled(self, marks: Floats) -> Floats:
        """Return (specimens, marks, 2) marks with estimates for NaN, in each one's own coordinates."""
        shapes, mean = as_complex(marks).copy(), as_complex(self.mean)
        # The pose is free, and the modes cost what they do in the model.
        directions = np.vstack([as_complex(self.modes), mean, 1j * mean, mean**0, 1j * mean**0])
        costs = np.diag(np.append(np.full(len(self.modes), self.noise), np.full(4, 1e-14)))
        alike: dict[bytes, list[int]] = {}
        for row in np.flatnonzero(np.isnan(shapes).any(1)).tolist():
            alike.setdefault(np.isnan(shapes[row]).tobytes(), []).append(row)
        for rows in alike.values():
            gaps, own = np.isnan(shapes[rows[0]]), shapes[rows]
            factors, shifts = _poses(own, mean)
            seen, misses = directions[:, ~gaps].conj(), ((own - shifts) / factors - mean)[:, ~gaps]
            scores = np.linalg.solve((seen @ seen.conj().T).real + costs, (seen @ misses.T).real)
            shapes[rows] = np.where(gaps, factors * (mean + scores.T @ directions) + shifts, own)
        return as_xy(shapes)


def completed(marks: Floats, mirrored: Mask, imputer: Imputer | None) -> Floats:
    """Return (specimens, marks, 2) marks with estimates for NaN. The `mirrored` ones are mirror images."""
    if imputer is None or not np.isnan(marks).any():
        return marks
    return mirrored_where(mirrored, imputer.filled(mirrored_where(mirrored, marks)))


def mean_of_incomplete(marks: Floats) -> Floats:
    """Return the (marks, 2) mean, of unit norm, of (specimens, marks, 2) marks that have NaN for gaps.

    It grows from the fullest specimen: each round takes in those that overlap what is known.
    """
    shapes = as_complex(marks)
    mean = shapes[np.isnan(shapes).sum(1).argmin()]
    for _ in range(_ROUNDS):
        fits = _fitted(shapes, mean)
        counts = np.isfinite(fits).sum(0)
        mean = np.nansum(fits, 0) * np.where(counts, 1 / counts.clip(1), np.nan)
        mean = (mean - np.nanmean(mean)) / np.sqrt(np.nanvar(mean) * len(mean))
    return as_xy(np.nan_to_num(mean))


def _fitted(shapes: Complexes, mean: Complexes) -> Complexes:
    factors, shifts = _poses(shapes, mean)
    with np.errstate(invalid="ignore"):
        return (shapes - shifts) / factors


def _poses(shapes: Complexes, mean: Complexes) -> tuple[Complexes, Complexes]:
    """Return the (specimens, 1) factors and shifts that lay the mean on the marks that both have, or NaN."""
    both = np.isfinite(shapes + mean)
    counts = both.sum(1, keepdims=True).clip(1)
    own_centres, centres = (np.where(both, z, 0).sum(1, keepdims=True) / counts for z in (shapes, mean))
    own, usual = np.where(both, shapes - own_centres, 0), np.where(both, mean - centres, 0)
    own_size, size = (np.linalg.norm(z, axis=1, keepdims=True) for z in (own, usual))
    scales = np.where(own_size * size > 0, own_size / size.clip(1e-300), np.nan)
    factors = scales * np.exp(1j * np.angle((usual.conj() * own).sum(1, keepdims=True)))
    return factors, own_centres - factors * centres
