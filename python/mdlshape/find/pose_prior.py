"""The prior on an object's pose: where in their images the traced ones lie, at what size and angle."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from ..correspondence.procrustes import Complexes, as_xy
from ..specimens.packing import Floats
from .geometry import in_unit_box
from .hints import ALL_ANGLES
from .images import View
from .shape_prior import ShapePrior

_STRAYS = 0.1  # the share of objects that may lie anyhow, so that the pose alone never rules one out
_SCAN_ERROR = 0.12  # in radians: about half of the scan's step of 15 degrees
_SIZE_MARGIN, _ANGLE_MARGIN = 1.2, 0.2  # beyond those seen: about one step of the scan
_CHANCE_GAP = 0.01  # a gap among the angles that is likelier than this, if they lay anyhow, means nothing
_SPANS = np.array([1, 1, 3, 2 * np.pi])  # of each measure, if nothing is known
# However alike the training objects lie, the next may differ by a pixel, 5% and a third of a degree.
_LEAST_DEVIATIONS = np.array([0.004, 0.004, 0.05, 0.005])


class PosePrior(NamedTuple):
    """The poses of the traced objects.

    Attributes:
        sizes: The least and greatest root mean square radius to expect, in pixels.
        angles: The least and greatest turn from the mean shape to expect, in radians.
        means: (4,): of x and y as shares of the image, the logarithm of the size, and the angle.
        deviations: (4,), likewise.
        in_box: (marks,): the mean of the shapes, each stretched into the box from 0 to 1 + i.
    """

    sizes: Floats
    angles: Floats
    means: Floats
    deviations: Floats
    in_box: Complexes

    @classmethod
    def of(cls, prior: ShapePrior, shapes: Complexes, views: Sequence[View]) -> Self:
        """Return those of (objects, marks) shapes, each in its view."""
        steps = prior.step_of(shapes)
        poses = np.vstack([*map(_measures, views, shapes.mean(1, keepdims=True), steps)])
        means = np.append(poses[:, :3].mean(0), np.angle(np.exp(1j * poses[:, 3]).sum()))
        # That of one more object, which is wider where there are few.
        deviations = np.sqrt((_from(means, poses) ** 2).mean(0) * (1 + 3 / len(shapes))) + _LEAST_DEVIATIONS
        sizes = (np.exp(np.quantile(poses[:, 2], (0.01, 0.99))) * (1 / _SIZE_MARGIN, _SIZE_MARGIN)).clip(2)
        angles = np.sort(poses[:, 3])
        gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
        turns = angles[gaps.argmax()] + np.array([gaps.max() - 2 * np.pi - _ANGLE_MARGIN, _ANGLE_MARGIN])
        if len(gaps) * (1 - gaps.max() / (2 * np.pi)) ** (len(gaps) - 1) > _CHANCE_GAP:
            turns = np.array(ALL_ANGLES)
        return cls(sizes, turns, means, deviations, in_unit_box(shapes).mean(0))

    def righted(self, steps: Complexes) -> Complexes:
        """Return a scan's steps, drawn to the usual angle as far as that is the surer of the two."""
        off, both = np.angle(steps * np.exp(-1j * self.means[3])), _SCAN_ERROR**2 + self.deviations[3] ** 2
        off = np.where(off**2 < 9 * both, off, 0)  # Beyond three deviations it is not at the usual angle.
        return steps * np.exp(-1j * off * _SCAN_ERROR**2 / both)

    def log_odds(self, view: View, centres: Complexes, steps: Complexes, placed: bool = True) -> Floats:
        """Return (poses,): how much likelier each is than if objects lay anyhow; or but for its place."""
        scores = _from(self.means, _measures(view, centres, steps)) / self.deviations
        ratios = _SPANS / self.deviations * 0.375 * (1 + scores**2 / 4) ** -2.5  # Student's t, with 4 degrees
        groups = ratios[:, 0] * ratios[:, 1], ratios[:, 2], ratios[:, 3]
        return np.log(_STRAYS + (1 - _STRAYS) * np.array(groups if placed else groups[1:])).sum(0)


def _measures(view: View, centres: Complexes, steps: Complexes) -> Floats:
    places = as_xy(centres - view.origin) / (view.whole.real, view.whole.imag)
    return np.column_stack([places, as_xy(np.log(np.atleast_1d(steps) / view.zoom + 1e-9))])


def _from(means: Floats, poses: Floats) -> Floats:
    apart = poses - means
    apart[:, 3] = (apart[:, 3] + np.pi) % (2 * np.pi) - np.pi
    return apart
