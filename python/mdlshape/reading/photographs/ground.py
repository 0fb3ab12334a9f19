"""The colour of a photograph's plain ground: a quartic in x and y, fitted robustly from the rim inwards."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...specimens.packing import Floats
from .view import Bytes, as_colours

_SAMPLES = 48  # along each axis
_RIM = 0.1  # of the width and the height. It reaches past a ruler or the edge of a light box
_TERMS = 5  # along each axis, as in the core
_U_POWERS, _V_POWERS = np.divmod(np.arange(_TERMS**2), _TERMS)
# Each round fits up to a degree, and so far in from the rim. Going in by steps follows a lamp's bright spot,
# and does not climb onto a faint specimen.
_ROUNDS = (
    (1, _RIM),
    (2, _RIM),
    (2, _RIM),
    (4, _RIM),
    (4, _RIM),
    (4, 0.16),
    (4, 0.24),
    (4, 0.35),
    (4, 1),
    (4, 1),
)
_FAR = 4  # times the usual miss: beyond this a sample is no ground
_LEAST_MISS = 1.5  # levels. JPEG's blocks stray so far from a ground that has no grain
_STIFFNESS = 0.02  # samples' worth. It keeps the quartic from swinging beneath a large specimen
_DEVIATIONS = 5  # by which a pixel must differ to be no ground: fewer than one in an overview does by chance
_LEAST_DEVIATION = 1.5  # levels, for the same reason as `_LEAST_MISS`
_ROUGHEST = 16  # levels of usual miss. Cloth and sand have under 10, and scenes over 20
_LEAST_SHARE = 0.4  # of the rim that must be ground


@dataclass(frozen=True, eq=False)
class Ground:
    """A ground, as `find_foreground` takes it.

    Attributes:
        terms: (25, 3), of the polynomial.
        whitening: (3, 3): a pixel is no ground if this times its difference is longer than 1.
        colour: (3,), its mean.
        is_plain: Whether it is even enough to outline objects on, and surrounds them.
    """

    terms: Floats
    whitening: Floats
    colour: Floats
    is_plain: bool


def fit_ground(overview: Bytes, sheet: Floats | None = None) -> Ground:
    """Return the ground of an overview, or that of the convex (n, 2) outline of a sheet that lies in it."""
    height, width = overview.shape[:2]
    rows, columns = (np.linspace(0, side - 1, _SAMPLES).round().astype(int) for side in (height, width))
    x, y = (grid.ravel() for grid in np.meshgrid(columns, rows))
    colours = as_colours(overview[y, x])
    u, v = 2 * x / (width - 1) - 1, 2 * y / (height - 1) - 1
    if sheet is None:
        depths = (1 - np.maximum(abs(u), abs(v))) / 2
    else:
        depths = _depths_in(sheet, np.column_stack([x, y]))
    rim = (depths >= 0) & (depths < _RIM)
    basis = np.vander(u, _TERMS, True)[:, _U_POWERS] * np.vander(v, _TERMS, True)[:, _V_POWERS]

    gaps, terms = colours - _commonest(colours[rim]), np.zeros((_TERMS**2, 3))
    for degree, depth in _ROUNDS:
        misses = _levels(gaps)
        reach = _FAR * max(_usual(misses[rim]), _LEAST_MISS)
        weights = (1 - (misses / reach) ** 2).clip(0) ** 2 * ((depths >= 0) & (depths < depth))
        used = degree >= _U_POWERS + _V_POWERS
        weighted = basis[:, used].T * weights
        stiffness = np.diag(_STIFFNESS * (_U_POWERS + _V_POWERS)[used] + 1e-9)
        terms[used] = np.linalg.solve(weighted @ basis[:, used] + stiffness, weighted @ colours)
        gaps = colours - (basis @ terms).clip(0, 255)

    misses = _levels(gaps)
    usual = _usual(misses[rim])
    plain = (misses < _FAR * max(usual, _LEAST_MISS)) & (depths >= 0)
    variances, axes = np.linalg.eigh(gaps[plain].T @ gaps[plain] / max(plain.sum(), 1))
    # One level of grey is a step of the square root of 3 among colours.
    deviations = np.sqrt(variances + 3 * _LEAST_DEVIATION**2)
    is_plain = usual < _ROUGHEST and plain[rim].mean() > _LEAST_SHARE
    colour = np.average(colours, axis=0, weights=weights + 1e-9)
    return Ground(terms, (axes / (_DEVIATIONS * deviations)).T, colour, bool(is_plain))


def _usual(misses: Floats) -> float:
    """Return about the median miss of the ground, though it may be only two fifths of these."""
    return 1.5 * float(np.partition(misses, len(misses) // 3)[len(misses) // 3])


def _levels(gaps: Floats) -> Floats:
    return np.sqrt(np.einsum("...k,...k", gaps, gaps) / 3)


def _commonest(colours: Floats) -> Floats:
    """Return the one of (n, 3) colours that has the nearest third of the others nearest."""
    some = colours[:: max(len(colours) // 100, 1)]
    return some[np.sort(_levels(some[:, None] - some), axis=1)[:, len(some) // 3].argmin()]


def _depths_in(sheet: Floats, points: NDArray[np.int_]) -> Floats:
    """Return how far points lie within a convex outline, as a share of its breadth."""
    angles = np.linspace(0, np.pi, 36, endpoint=False)
    directions = np.array([np.cos(angles), np.sin(angles)])
    reaches = sheet @ directions
    shares = (points @ directions - reaches.min(0)) / np.ptp(reaches, axis=0)
    return np.minimum(shares, 1 - shares).min(1)
