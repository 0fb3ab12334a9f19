"""Measures of an outline's form that tell specimens from labels and coins, and the necks where two touch."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...specimens.packing import Floats
from ..polygons import area, evenly_spaced

Ring = NDArray[np.complex128]

_POINTS = 256
_ANGLES = np.linspace(0, 2 * np.pi, 120, endpoint=False)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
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
    return np.ascontiguousarray(ring).view(float).reshape(-1, 2)


def inward_normals(ring: Ring) -> Ring:
    """Return the unit normals of a ring that runs clockwise as an image is shown."""
    return 1j * np.exp(1j * np.angle(np.roll(ring, -1) - np.roll(ring, 1)))


def form_of(ring: Ring) -> Form:
    """Return the measures of an evenly spaced ring."""
    centred, sides = ring - ring.mean(), np.diff(ring, append=ring[0])
    points = as_points(centred)
    size, reaches = max(area(points), 1.0), _DIRECTIONS @ points.T
    hull, support = centred[reaches.argmax(1)], reaches.max(1)
    breadths = support.reshape(2, -1).sum(0).clip(1)

    quadrupled = np.exp(4j * np.angle(sides))
    are_along = np.cos(4 * _SQUARE_TOLERANCE) < _DIRECTIONS @ as_points(quadrupled).T
    square_sides = quadrupled[are_along[np.count_nonzero(are_along, axis=1).argmax()]]
    # The least box lies along the main direction of a clean outline, or along the longest side of the hull.
    chords = np.diff(hull, append=hull[0])
    angles = np.array([np.angle(square_sides.sum()) / 4, np.angle(chords[abs(chords).argmax()])])
    turned = np.exp(-1j * angles)[:, None] * centred

    x, y = points.T / max(support.max(), 1.0)
    conic = np.array([x * x, x * y, y * y, x, y])
    misses = np.linalg.solve(conic @ conic.T + 1e-12 * np.eye(5), conic.sum(1)) @ conic - 1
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
