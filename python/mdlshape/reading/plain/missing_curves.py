"""Which curves a specimen lacks, in a format that tells curves apart only by their order."""

from collections import Counter
from itertools import combinations
from math import comb

import numpy as np

from ..polygons import evenly_spaced
from ..records import Record

_MOST_CHOICES = 2000
_SPECIMENS_COMPARED = 20
_POINTS_A_CURVE = 8


def renumber_curves(specimens: list[list[Record]], in_order_if_unclear: bool) -> None:
    """Give the curves of specimens that have fewer than most the numbers of those that they look like."""
    counts = Counter(map(len, specimens))
    usual = max(counts, key=lambda count: (counts[count], count), default=0)
    if not any(0 < count < usual for count in counts):
        return
    whole = [curves for curves in specimens if len(curves) == usual and _usable(curves)][:_SPECIMENS_COMPARED]
    for curves in (curves for curves in specimens if 0 < len(curves) < usual):
        if places := _likeliest_places(curves, whole):
            for curve, place in zip(curves, places, strict=True):
                curve.part = str(place + 1)
        elif not in_order_if_unclear:
            curves[0].problem = (
                f"it has {len(curves)} of the {usual} curves, and which it lacks is unclear;"
                " write POINTS=0 in the place of a missing curve"
            )


def _usable(curves: list[Record]) -> bool:
    return all(len(curve.points) > 1 and np.all(abs(curve.points) < 1e100) for curve in curves)


def _likeliest_places(curves: list[Record], whole: list[list[Record]]) -> tuple[int, ...]:
    """Return the one choice of places that the numbers of points allow, or that fits far better than any."""
    if not whole or not _usable(curves) or comb(len(whole[0]), len(curves)) > _MOST_CHOICES:
        return ()
    choices = list(combinations(range(len(whole[0])), len(curves)))
    sizes, own = {tuple(len(c.points) for c in some) for some in whole}, [len(c.points) for c in curves]
    if len(sizes) == 1:
        usual = sizes.pop()
        choices = [places for places in choices if [usual[i] for i in places] == own] or choices
    if len(choices) == 1:
        return choices[0]
    misfits = np.min([_misfits(curves, other, choices) for other in whole], axis=0)
    best, second = np.argsort(misfits)[:2]
    return choices[best] if 4 * misfits[best] < misfits[second] - 1e-9 else ()


def _misfits(curves: list[Record], other: list[Record], choices: list[tuple[int, ...]]) -> np.ndarray:
    """Return the squared Procrustes distance to another specimen under each choice, with the landmarks."""
    own, theirs = (
        np.array([evenly_spaced(c.points, _POINTS_A_CURVE) for c in some]) for some in (curves, other)
    )
    shapes = np.vstack([own.ravel(), theirs[choices].reshape(len(choices), -1)])
    first, second = curves[0].landmarks, other[0].landmarks
    if first is not None and second is not None and first.shape == second.shape:
        pair = np.array([first, second]) @ [1, 1j]
        shapes = np.hstack([shapes, np.repeat(pair[:, np.isfinite(pair).all(0)], [1, len(choices)], axis=0)])
    shapes -= shapes.mean(1, keepdims=True)
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True).clip(1e-300)
    return 1 - abs(shapes[1:] @ shapes[0].conj()) ** 2
