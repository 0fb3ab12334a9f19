"""Hints of where in an image an object is, and the detections that a search answers them with."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .._core import find as core
from ..correspondence.procrustes import Complexes
from ..reading.images.grey import Grey
from .geometry import Box

NOWHERE = np.empty(0, complex)
DETECTORS = ("harris", "log", "dog")
ALL_ANGLES = (-np.pi, np.pi)
SMALLEST = 4.0
"""The least radius that is sought at unusual sizes, in pixels. In less, noise takes any shape."""
FOUND = 0.85
"""The confidence from which a fit is `found`. Most lie near 1, so few of those above it are wrong."""

_SLACK = 0.15  # in radii: how far outside an object a point may lie, and still mean it
_MOST_CORNERS = 200  # each adds a hundred poses to the scan's list
_BLOB_RADIUS = 8  # images are reduced until the smallest object has about this radius in pixels


@dataclass(slots=True)
class Hint:
    """Rough marks, or a box, or points of which one is on the object; or none of these.

    Attributes:
        slack: How many radii the hint may lie outside the object.
        is_evidence: Whether it is of this very image, and not of the frame before.
        radius: The root mean square radius that the start or the box suggests, or 0.
        anchors: The points of which one must lie on the object: their middle, or else the places.
    """

    start: Complexes | None = None
    box: Box | None = None
    places: Complexes = field(default_factory=NOWHERE.copy)
    slack: float = _SLACK
    is_evidence: bool = True
    radius: float = field(init=False, default=0.0)
    anchors: Complexes = field(init=False)

    def __post_init__(self) -> None:
        self.anchors = self.places
        if self.box or self.start is not None:
            low, high = self.box or (0j, 0j)
            middle, self.radius = (
                ((low + high) / 2, abs(high - low) / 3) if self.start is None else core.extent_of(self.start)
            )
            self.anchors = np.array([middle])

    def moved(self, by: complex) -> "Hint":
        """Return it in coordinates that are larger by so much."""
        if not by:
            return self
        start = None if self.start is None else self.start + by
        box = self.box and (self.box[0] + by, self.box[1] + by)
        return Hint(start, box, self.places + by, self.slack, self.is_evidence)

    def miss(self, shape: Complexes) -> float:
        """Return how far the hint lies outside a shape's convex hull, in its radii. It is negative inside."""
        return core.distance_outside(shape, self.anchors) if len(self.anchors) else -np.inf

    def allows(self, shape: Complexes) -> bool:
        """Whether a shape is the object that was meant, and not a neighbour."""
        return self.miss(shape) <= self.slack


class Candidate(NamedTuple):
    """A fitted shape, and how well the image bears it out. `cpp/find/cascade.h` describes the readings."""

    shape: Complexes
    support: float
    readings: Any = None


class Detection(NamedTuple):
    """A shape in an image, and what `Findings` says of it. What it says of each mark may be unknown."""

    shape: Complexes
    status: str
    confidence: float
    error: float = np.nan
    mark_errors: Any = np.nan
    mark_bounds: Any = np.nan
    missing: Any = False


def status_of(confidence: float) -> str:
    """Return the status of an object that is there."""
    return "found" if confidence >= FOUND else "doubtful"


def wider_sizes(smallest: float, largest: float, turn: float, side: int) -> list[tuple[float, float]]:
    """Return the ranges of radii to try at all angles, once the usual ones within a `turn` have failed.

    The first is of those that would fill a fair part of an image with this longer side.
    """
    # Below a 24th of the side, the scan at all angles would take ten times as long as the usual one.
    fair = max(min(smallest, 3 * SMALLEST), side / 24)
    smaller = [(smallest, min(largest, fair))] if smallest < fair and turn < 6 else []
    return [(fair, max(fair, side / 2)), *smaller]


def corners_or_blobs(image: Grey, method: str, smallest: float, largest: float) -> Complexes:
    """Return corners, or light and dark blobs, that an object with a radius in this range might show."""
    from skimage import feature

    # The thresholds are low, on an image of deviation 1, since a point too many only costs time.
    pixel = 1
    while smallest / pixel > 1.5 * _BLOB_RADIUS and min(image.shape) >= 32:
        image, pixel = core.halve(image), 2 * pixel
    standard = (image - image.mean(dtype=float)) / (image.std(dtype=float) or 1)
    if method == "harris":
        response = feature.corner_harris(standard)
        found = feature.corner_peaks(response, min_distance=2, threshold_rel=0.01, num_peaks=_MOST_CORNERS)
    else:
        detect = feature.blob_log if method == "log" else feature.blob_dog
        sigmas = {"min_sigma": max(1, 0.2 * smallest / pixel), "max_sigma": max(2, largest / pixel)}
        found = np.concatenate([detect(sign * standard, **sigmas, threshold=0.15)[:, :2] for sign in (1, -1)])
    return (found[:, 1] + 1j * found[:, 0]) * pixel + (pixel - 1) / 2 * (1 + 1j)
