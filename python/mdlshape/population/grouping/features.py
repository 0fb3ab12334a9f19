"""The features by which shapes are classified, which are meant to say nothing of who traced them.

Tracings differ in two ways. Jitter and pixels add fine detail, which a low-pass filter takes off. Smoothing
and sparse vertices blunt the corners, so each specimen's bluntness is measured and regressed out.
"""

from collections.abc import Callable

import numpy as np

from ..._support.rows import Rows, spread_rows
from ...correspondence.configurations import Configurations
from ...correspondence.procrustes import Complexes, as_complex, as_xy
from ...specimens.packing import Floats
from ...specimens.parts import Part, Parts
from ..across import across

# Of a closed curve. More let jitter through, and fewer lose the detail that tells real groups apart.
_HARMONICS = 18
# The unit of bluntness: a Gaussian's deviation, as a share of the way round the longest curve.
_BLUNTING = 0.01
# The deviation of bluntness that tracers can cause. A set that has more differs in truth, and keeps most.
_REACH_OF_TRACERS = 1.5
_RIDGE = 0.03  # in mean variances. A third of it, or thrice it, lets strong smoothing through.
_MOST_SLOPE = 3  # times the effect of blunting alone. At 2, shapes with sharp corners show their smoothing.
# Of the spread, for the marks, the distances among a few, and the short chords that show bending. Angles
# would show it better, but jitter inflates them.
_SHARES = np.array([1, 1, 0.5])
_CHORD_STEPS = 3
_SPREAD_MARKS = 16  # which have 120 distances, about as many as the marks have coordinates
_LEAST_DISTANCE = 1e-3  # in shapes of unit size; the logarithm of less would be mostly noise
_MOST_LEARNED_FROM = 5000  # specimens, which is plenty for a few slopes and spreads


class Features:
    """What to measure on aligned shapes, learned from some `rows` of a set but not from their groups.

    Landmarks alone have only their coordinates. With curves there are also distances between marks, which
    hold where unlike shapes were aligned badly.
    """

    def __init__(self, specimens: Configurations, rows: Rows) -> None:
        self._parts = specimens.parts
        if not self._parts.curves:
            return
        rows = rows[spread_rows(len(rows), _MOST_LEARNED_FROM)]
        self._across = across(specimens, rows)
        shapes = specimens.aligned[rows]
        values = self._across.measure(shapes)
        self._centre = values.mean(0)
        blunt_shapes = _blunted(shapes, self._parts)
        blunting = self._across.measure(blunt_shapes).mean(0) - self._centre
        self._gauge = _matched_filter(values - self._centre, blunting)
        bluntness = (values - self._centre) @ self._gauge

        blocks, blunted = self._blocks(shapes), self._blocks(blunt_shapes)
        slopes = [_slopes(bluntness, *pair) for pair in zip(blocks, blunted, strict=True)]
        share_of_tracers = _REACH_OF_TRACERS**2 / max(bluntness.var(), _REACH_OF_TRACERS**2)
        self._slopes = share_of_tracers * np.concatenate(slopes)

        spreads = np.array([np.sqrt(block.var(0).sum()) for block in blocks])
        self._weights = np.repeat(_SHARES / spreads.clip(1e-6), [block.shape[1] for block in blocks])

    def of(self, aligned: Floats) -> Floats:
        """Return (specimens, features) for (specimens, marks, 2) aligned shapes."""
        if not self._parts.curves:
            return self._parts.once(aligned).reshape(len(aligned), -1)
        bluntness = (self._across.measure(aligned) - self._centre) @ self._gauge
        return (np.hstack(self._blocks(aligned)) - np.outer(bluntness, self._slopes)) * self._weights

    @property
    def methods(self) -> str:
        """The sentences for a paper, each after a space."""
        if not self._parts.curves:
            return ""
        return (
            " The logarithms of distances between marks were further features."
            " So that the manner of tracing would not be learned, each curve was first low-pass filtered at"
            f" {_HARMONICS} harmonics, displacements along it were halved, and the bluntness of its corners"
            " was regressed out."
        )

    def _blocks(self, aligned: Floats) -> list[Floats]:
        """Return the blocks of features that `_SHARES` weighs."""
        shapes = _low_passed(aligned, self._parts)
        # Sliding holds some information, and more noise. Half of it gives fewer errors than all or none.
        unslid = self._across.mean + self._across.displacements(self._across.measure(shapes))
        points = (self._parts.once(shapes) + unslid) / 2
        some = as_complex(points[:, :: max(points.shape[1] // _SPREAD_MARKS, 1)])
        first, second = np.triu_indices(some.shape[1], 1)
        lines = map(as_complex, self._parts.lines(shapes))
        chords = np.hstack([line[:, _CHORD_STEPS:] - line[:, :-_CHORD_STEPS] for line in lines])
        logs = [np.log(abs(spans) + _LEAST_DISTANCE) for spans in (some[:, first] - some[:, second], chords)]
        return [points.reshape(len(points), -1), *logs]


def _slopes(bluntness: Floats, features: Floats, blunted: Floats) -> Floats:
    """Return the (p,) slopes of (rows, p) features on (rows,) centred bluntness.

    They are fitted, since marks slide in answer to blunting. But whatever else happens to go with bluntness
    in this set is in them too, so they may not be much greater than the effect of blunting alone.
    """
    slopes = bluntness @ features / max(float(bluntness @ bluntness), 1e-12)
    most = _MOST_SLOPE * float(np.linalg.norm((blunted - features).mean(0)))
    length = float(np.linalg.norm(slopes))
    return slopes * most / length if length > most else slopes


def _matched_filter(centred: Floats, signal: Floats) -> Floats:
    """Return the (p,) weights that best measure how much of a (p,) signal each of the (rows, p) holds."""
    products = centred.T @ centred
    ridge = max(_RIDGE * products.trace() / len(products), 1e-12)
    weights = np.linalg.solve(products + ridge * np.eye(len(products)), signal)
    return weights / max(float(weights @ signal), 1e-12)


def _low_passed(shapes: Floats, parts: Parts) -> Floats:
    return _filtered(shapes, parts, lambda curve, harmonics: np.exp(-((harmonics / _HARMONICS) ** 4)))


def _blunted(shapes: Floats, parts: Parts) -> Floats:
    """Return the shapes with all their curves smoothed over the same distance."""
    rounds = {}
    for curve, line in zip(parts.curves, parts.lines(shapes), strict=True):
        length = abs(np.diff(as_complex(line))).sum(1).mean()
        rounds[curve.name] = length if curve.closed else 2 * length
    deviation = _BLUNTING * max(rounds.values())

    def gains(curve: Part, harmonics: Floats) -> Floats:
        return np.exp(-2 * (np.pi * harmonics * deviation / rounds[curve.name]) ** 2)

    return _filtered(shapes, parts, gains)


def _filtered(shapes: Floats, parts: Parts, gains: Callable[[Part, Floats], Floats]) -> Floats:
    """Return (specimens, marks, 2) shapes at unit size, with each harmonic of each curve times its gain."""
    points = as_complex(shapes).copy()
    for curve in parts.curves:
        own = points[:, curve.marks]
        chord, loop = _as_loop(own, curve.closed)
        harmonics = abs(np.fft.fftfreq(loop.shape[1], 1 / loop.shape[1])).astype(float)
        own[:] = chord + np.fft.ifft(np.fft.fft(loop) * gains(curve, harmonics))[:, : curve.size]
    return as_xy(points / np.linalg.norm(points[:, parts.distinct], axis=1, keepdims=True))


def _as_loop(curves: Complexes, closed: bool) -> tuple[Complexes, Complexes]:
    """Return each curve's chord, and the rest as a periodic signal. Filtering that moves no open end."""
    if closed:
        return np.zeros_like(curves), curves
    chord = np.linspace(curves[:, 0], curves[:, -1], curves.shape[1], axis=1, dtype=complex)
    rest = curves - chord
    return chord, np.hstack([rest, -rest[:, -2:0:-1]])
