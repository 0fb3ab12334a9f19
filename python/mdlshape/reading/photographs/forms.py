"""Measures of an outline's form that tell specimens from labels and coins, and the necks where two touch."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...specimens.packing import Floats
from ..polygons import area, evenly_spaced

Ring = NDArray[np.complex128]

_POINTS = 256
_TURNS = np.exp(-2j * np.pi * np.arange(120) / 120)
_SQUARE_TOLERANCE = np.radians(4)  # A label that is seen a little aslant has sides so far from square.
_NARROW = 0.75  # A neck is narrower than this share of the widest place on either side.
_LEAST_PIECE = 0.06  # of the area on one side of a neck


class Form(NamedTuple):
    """The measures of a closed outline. Only the first two depend on its size.

    Attributes:
        thickness: Twice the area over the perimeter: a line's width, or a disc's radius.
        elongation: Its greatest breadth over its least.
        solidity: Its share of its convex hull.
        box_share: Its share of the least rectangle round it.
        squareness: The share of its perimeter that runs along two directions at right angles.
        ellipse_miss: How far it strays from an ellipse, as a share of the radius.
    """

    area: float
    thickness: float
    elongation: float
    solidity: float
    box_share: float
    squareness: float
    ellipse_miss: float

    @property
    def raggedness(self) -> float:
        """Its perimeter over that of a disc of the same area."""
        return float(np.sqrt(self.area / np.pi) / self.thickness)


def as_ring(points: Floats, count: int = _POINTS) -> Ring:
    """Return evenly spaced complex points round a closed (n, 2) outline."""
    return evenly_spaced(np.vstack([points, points[:1]]), count + 1)[:-1]


def as_points(ring: Ring) -> Floats:
    """Return complex points as (n, 2)."""
    return np.column_stack([ring.real, ring.imag])


def inward_normals(ring: Ring) -> Ring:
    """Return the unit normals of a ring that runs clockwise as an image is shown."""
    return 1j * np.exp(1j * np.angle(np.roll(ring, -1) - np.roll(ring, 1)))


def form_of(ring: Ring) -> Form:
    """Return the measures of an evenly spaced ring."""
    size, sides = max(area(as_points(ring)), 1.0), np.roll(ring, -1) - ring
    centred = ring - ring.mean()
    reaches = np.outer(_TURNS, centred).real
    hull, support = centred[reaches.argmax(1)], reaches.max(1)
    breadths = (support + np.roll(support, len(_TURNS) // 2)).clip(1)

    quadrupled = np.exp(4j * np.angle(sides))
    are_along = np.outer(_TURNS, quadrupled).real > np.cos(4 * _SQUARE_TOLERANCE)
    square_sides = quadrupled[are_along[are_along.sum(1).argmax()]]
    main = np.angle(square_sides.sum())
    # The least box lies along the main direction of a clean outline, or along the longest side of the hull.
    chords = np.roll(hull, -1) - hull
    turned = np.outer(np.exp(-1j * np.array([main / 4, np.angle(chords[abs(chords).argmax()])])), centred)

    x, y = centred.real, centred.imag
    conic = np.column_stack([x * x, x * y, y * y, x, y])
    misses = conic @ np.linalg.lstsq(conic, np.ones(len(ring)))[0] - 1
    return Form(
        area=size,
        thickness=2 * size / max(abs(sides).sum(), 1.0),
        elongation=breadths.max() / breadths.min(),
        solidity=min(size / max(area(as_points(hull)), 1.0), 1.0),
        box_share=size / max((np.ptp(turned.real, axis=1) * np.ptp(turned.imag, axis=1)).min(), 1.0),
        squareness=len(square_sides) / len(ring),
        ellipse_miss=float(np.sqrt(np.mean(misses**2)) / 2),
    )


def split_at_neck(points: Floats, ring: Ring) -> tuple[Floats, Floats, float] | None:
    """Return the two sides of an outline's narrowest neck, and its width over the lesser side's, if any."""
    # The largest disc inside the ring that touches point i also touches its partner.
    chords = ring - ring[:, None]
    depths = (chords * inward_normals(ring).conj()[:, None]).real
    discs = np.divide(abs(chords) ** 2, depths, out=np.full(depths.shape, np.inf), where=depths > 1e-9)
    places = np.arange(len(ring))
    partners, widths = discs.argmin(1), discs.min(1).clip(1e-9, abs(chords).max())

    firsts, lasts = np.minimum(places, partners), np.maximum(places, partners)
    between = (firsts[:, None] <= places) & (places <= lasts[:, None])
    widest = np.minimum(np.where(between, widths, 0).max(1), np.where(between, 0, widths).max(1))
    swept = np.append(0, (ring.conj() * np.roll(ring, -1)).imag.cumsum())
    shares = (swept[lasts] - swept[firsts] + (ring[lasts].conj() * ring[firsts]).imag) / swept[-1]
    is_sizeable = np.minimum(shares, 1 - shares) > _LEAST_PIECE
    narrowness = np.where(is_sizeable, widths / widest.clip(1e-9), np.inf)
    if narrowness[best := narrowness.argmin()] > _NARROW:
        return None

    first, last = sorted(_nearest_pair(points, ring[firsts[best]], ring[lasts[best]], abs(ring[1] - ring[0])))
    if min(last - first, len(points) - last + first) < 3:
        return None
    return points[first : last + 1], np.vstack([points[last:], points[: first + 1]]), float(narrowness[best])


def _nearest_pair(points: Floats, one: complex, other: complex, spacing: float) -> tuple[int, int]:
    """Return the two points that lie closest together, of those within two spacings of two places on it."""
    line = points @ [1, 1j]
    reach = max(round(2 * spacing / abs(np.diff(line)).mean()), 1)
    steps = np.unique(np.linspace(-reach, reach, 41).round().astype(int))
    near, far = ((abs(line - place).argmin() + steps) % len(line) for place in (one, other))
    row, column = divmod(int(abs(line[near][:, None] - line[far]).argmin()), len(far))
    return int(near[row]), int(far[column])
