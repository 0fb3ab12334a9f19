"""Whether an image is a photograph or a mask, from a sample of its pixels."""

import numpy as np

from ..images.page import Raster

_SAMPLES = 128  # along each axis
_PATCHY = 0.3  # of the middling pixels are like their neighbours in a label image, and none in a photograph


def is_photograph(image: Raster, lossy: bool) -> bool:
    """Whether a grey or colour image is plainly no mask: its ground has grain, or its objects have shading.

    Real numbers are taken for probabilities, and a clear ground for a cut-out.
    """
    if image.dtype.kind not in "ui" or min(image.shape[:2]) < 2:
        return False
    image = np.atleast_3d(image)
    rows, columns = (max(side // _SAMPLES, 1) for side in image.shape[:2])
    here, beside = image[:-1:rows, :-1:columns], image[:-1:rows, 1::columns]
    if here[..., 3:].size and here[..., 3].min() < here[..., 3].max():
        return False
    is_even = (here == beside).all(2) & (here == image[1::rows, :-1:columns]).all(2)
    colours = here[..., :3].astype(np.float32)
    rim = np.concatenate([colours[0], colours[-1], colours[:, 0], colours[:, -1]])
    distances = np.sqrt(np.mean((colours - np.median(rim, axis=0)) ** 2, axis=2))
    brightness = colours.sum(2)
    is_middling = (brightness > brightness.min()) & (brightness < brightness.max())
    if not is_middling.any() or (not lossy and is_even[is_middling].mean() > _PATCHY):
        return False

    full = 255 if image.dtype.itemsize == 1 else float(colours.max())
    is_object = distances > distances.max() / 2
    if is_object.all() or not is_object.any():
        return False
    ground, objects = distances[~is_object], distances[is_object]
    height = np.median(objects)
    is_grey = bool(np.ptp(colours, axis=2).max() <= 2)
    if is_grey and height > 0.88 * full:
        return False  # It is black and white, as a network's noisy output is.
    has_level_ground = np.mean(ground <= full / 255) > 0.6
    reaches_white = is_grey and np.quantile(objects, 0.9) > 0.9 * full
    has_level_objects = np.mean(abs(objects - height) <= max(0.06 * height, full / 255)) > 0.6
    return not (has_level_ground and (has_level_objects or reaches_white))
