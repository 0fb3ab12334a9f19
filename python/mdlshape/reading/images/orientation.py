"""The eight ways in which stored pixels may have to be turned, by their codes in TIFF and EXIF."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...specimens.packing import Floats

ORIENTATION = 274
"""The number of the tag."""

VIEWS = np.array([[(0, 1, 0), (0, 0, -1)], [(1, 0, 0), (0, 0, -1)], [(1, 0, 0), (0, 1, 0)]], float)
"""Right and down in sagittal, coronal and axial views, in LPS coordinates, as radiologists see them."""

# Whether rows become columns, and whether x and then y are reversed after that.
_STEPS = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}


def as_orientation(tag: Any) -> int:
    """Return the code that a tag holds. Viewers pass over one that is absent or invalid."""
    return int(tag) if isinstance(tag, int) and tag in _STEPS else 1


def turned_pair(pair: Any, orientation: int) -> tuple[Any, Any]:
    """Return two sizes along the stored x and y as those along the upright x and y, or the other way."""
    across, down = pair
    return (down, across) if _STEPS[orientation][0] else (across, down)


def upright(pixels: NDArray[Any], orientation: int) -> NDArray[Any]:
    """Return stored (h, w, ...) pixels as they are to be seen."""
    swaps, reverses_x, reverses_y = _STEPS[orientation]
    pixels = pixels.swapaxes(0, 1) if swaps else pixels
    return pixels[:: -1 if reverses_y else 1, :: -1 if reverses_x else 1]


def turning(orientation: int, size: Any) -> Floats:
    """Return the (3, 3) map from a stored column, row and 1 to those of the upright image of this size."""
    swaps, *reverses = _STEPS[orientation]
    matrix = np.eye(3)[[1, 0, 2]] if swaps else np.eye(3)
    for axis in np.flatnonzero(reverses):
        matrix[axis] *= -1
        matrix[axis, 2] = size[axis] - 1
    return matrix


def standard_orientation(axes: Floats) -> int:
    """Return the code that shows a slice in the nearest of `VIEWS`, from its (2, 3) unit vectors x and y."""
    likeness = VIEWS[abs(np.cross(*axes)).argmax()] @ axes.T
    # A scanner has chosen how to show an oblique slice, and that holds up to 60 degrees from the view.
    if likeness.diagonal().min() > 0.5:
        return 1
    swaps = bool(abs(likeness[:, ::-1]).trace() > abs(likeness).trace())
    right, down = (likeness[:, ::-1] if swaps else likeness).diagonal()
    return next(code for code, steps in _STEPS.items() if steps == (swaps, right < 0, down < 0))
