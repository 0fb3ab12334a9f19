"""Masks that resizing or plotting has spoilt, so that their outlines would be those of other things."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .options import option
from .polygons import area

RESIZED = (
    "its labels have rims of values between theirs, as resizing with interpolation leaves; resize by"
    f" nearest neighbour, or name the true values with {option('keep')}"
)
FRAMED = (
    "it has a frame round the picture, as a saved figure does; save the mask itself, as plt.imsave"
    " does. If the frame is the object, give layout='mask' (--layout mask)"
)


def has_ramps(values: NDArray[Any]) -> bool:
    """Whether labels mostly meet through a pixel or a few whose values lie between theirs."""
    sample = values[:: max(1, len(values) // 64)].ravel()
    starts = np.flatnonzero(sample[1:] != sample[:-1]) + 1
    rises, widths = sample[starts] > sample[starts - 1], np.diff(starts)
    between = (rises[1:] == rises[:-1]) & (widths <= 3)
    # One band of two or three pixels may be a true class, such as a wall.
    ramps = between & ((widths == 1) | np.roll(between, 1) | np.roll(between, -1))
    return bool(np.count_nonzero(ramps) > 0.2 * len(starts))


def is_frame(points: NDArray[Any], image: NDArray[Any]) -> bool:
    """Whether an outline is a large upright rectangle with a picture inside it."""
    if len(points) < 1.5 * min(image.shape[:2]):
        return False
    x, y = points.T
    left, top, right, bottom = x.min(), y.min(), x.max(), y.max()
    box = (right - left) * (bottom - top)
    if not (0.2 * image.shape[0] * image.shape[1] < box and 0.94 * box < area(points) and min(left, top) > 0):
        return False
    margin = 0.05 * min(right - left, bottom - top) + 2
    inside = image[int(top + margin) : int(bottom - margin), int(left + margin) : int(right - margin)] * 1.0
    contrast = float(image.max()) - float(image.min())
    return bool(inside.size and np.mean(abs(inside - inside[0, 0]) > contrast / 4) > 0.002)
