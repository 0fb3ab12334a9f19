"""Whether an image is a photograph or a mask, from a sample of its pixels."""

from functools import reduce
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..images.page import Raster

_SAMPLES = 128  # along each axis
_PATCHY = 0.3  # of the middling pixels are like their neighbours in a label image, and few in a photograph
_FEWEST_SHADES = 32  # of a photograph

_Values = NDArray[np.float32]


def is_lossy(path: Path) -> bool:
    """Whether a file's format spoils a mask's values."""
    return path.suffix.lower() in (".jpg", ".jpeg")


def is_photograph(image: Raster, lossy: bool) -> bool:
    """Whether a grey or colour image is plainly no mask: its ground has grain, or its objects have shading.

    Real numbers are taken for probabilities, and a clear ground for a cut-out.
    """
    if image.dtype.kind not in "ui" or min(image.shape[:2]) < 3:
        return False
    image = np.atleast_3d(image)
    rows, columns = (max(side // _SAMPLES, 1) for side in image.shape[:2])
    here = image[:-1:rows, 1:-1:columns]
    if here.shape[2] == 4 and here[..., 3].min() < here[..., 3].max():
        return False
    colours = here[..., :3].astype(np.float32)
    neighbours = np.array(
        [image[:-1:rows, :-2:columns], image[:-1:rows, 2::columns], image[1::rows, 1:-1:columns]]
    )
    steps = reduce(np.maximum, np.moveaxis(abs(neighbours[..., :3].astype(np.float32) - colours), 3, 0))
    full = 255 if image.dtype.itemsize == 1 else float(colours.max())
    return (lossy or not _has_labels(colours, steps)) and not _has_two_levels(colours, steps, full)


def _has_labels(colours: _Values, steps: _Values) -> bool:
    """Whether pixels form patches. `steps` are those to the left, to the right and down."""
    brightness = colours.sum(2)
    is_middling = (brightness > brightness.min()) & (brightness < brightness.max())
    if is_middling.any() and np.mean(steps[1:].max(0)[is_middling] == 0) < _PATCHY:
        return False
    # A photograph's ground can be patchy too, but its many shades differ only by a level or two.
    is_small = (steps > 0) & (steps <= 2)
    is_shaded = is_small.sum() > 0.8 * np.sum(steps > 0) or np.mean(is_small[0] & is_small[1]) > 0.02
    return not (is_shaded and len(set(brightness.ravel().tolist())) >= _FEWEST_SHADES)


def _has_two_levels(colours: _Values, steps: _Values, full: float) -> bool:
    """Whether it is a mask whose edges are soft, or ripple as JPEG's do. `full` is the level of white."""
    rim = np.concatenate([colours[0], colours[-1], colours[:, 0], colours[:, -1]])
    distances = np.sqrt(np.mean((colours - np.sort(rim, axis=0)[len(rim) // 2]) ** 2, axis=2))
    is_object = distances > distances.max() / 2
    if is_object.all() or not is_object.any():
        return True
    ground, objects = distances[~is_object], np.sort(distances[is_object])
    usual, high = objects[len(objects) // 2], objects[9 * len(objects) // 10]
    is_grey = abs(colours - colours[..., :1]).max() <= 2
    if is_grey and usual > 0.88 * full:
        return True  # It is black and white, as a network's noisy output is.
    if np.mean(ground <= full / 255) < 0.6:
        return False
    is_level = np.mean(abs(objects - usual) <= max(0.06 * usual, full / 255)) > 0.6
    is_smooth = np.mean(steps[1:].max(0)[is_object] == 0) > 0.25
    return bool((is_level and is_smooth) or (is_grey and high > 0.9 * full))
