"""Putting outlines back on their images: in pixels, with y counted from the top row or from the bottom."""

from dataclasses import replace

import numpy as np

from ..errors import InputError, listed, notify
from .frames import Frames
from .outlines import Outlines
from .packing import Floats


def in_pixels(outlines: Outlines, y_down: bool) -> Outlines:
    """Return the points with any scale undone, and y pointing this way. If it is unknown, it is taken to.

    The centre of the first pixel is (0, 0). Where y has to be turned over in an image of unknown height,
    the shape is kept, with a notice.
    """
    frames = outlines.frames.with_y_down(y_down) if outlines.y_down is None else outlines.frames
    owners = np.repeat(np.arange(len(outlines)), outlines.counts.sum(1))
    x, y = (outlines.points / frames.spacings[owners]).T
    points = np.column_stack(
        [a[owners] * x + b[owners] * y + c[owners] for a, b, c in frames.maps.transpose(1, 2, 0)]
    )
    turned = frames.from_bottom == y_down
    if turned.any():
        rows = turned[owners]
        tops = _top_rows(outlines, turned, np.nanmax(points[rows, 1]))
        points[rows, 1] = tops[owners[rows]] - points[rows, 1]
    plain = replace(Frames.of(len(outlines), y_down=y_down), image_sizes=frames.image_sizes)
    return replace(outlines, points=points, frames=plain, landmarks=None, landmark_names=())


def on_image(outlines: Outlines, which: int, height: int) -> Floats:
    """Return one outline as (n, 2) columns and rows of an image of this height."""
    first, end = outlines.offsets[[which * len(outlines.parts), (which + 1) * len(outlines.parts)]]
    return outlines.frames.to_pixels(outlines.points[first:end], which, height)


def check_image_size(outlines: Outlines, which: int, shape: tuple[int, ...], image: object) -> None:
    """Refuse an outline whose source says that it was traced on an image of another height or width."""
    width, height = outlines.frames.image_sizes[which]
    for word, traced, size in zip(("high", "wide"), (height, width), shape, strict=False):
        if abs(traced - size) >= 1:
            raise InputError(
                f"{outlines.describe(which)} was traced on an image {traced:g} pixels {word}, but"
                f" {image} is {size} {word}, so it would not lie on the object; bring them to one size"
            )


def _top_rows(outlines: Outlines, turned: np.ndarray, highest: float) -> Floats:
    """Return the y about which each outline is turned over."""
    heights = outlines.frames.image_sizes[:, 1]
    if len(unknown := np.flatnonzero(turned & np.isnan(heights))):
        notify(
            "y had to be turned over in images of unknown height, so these keep their shape and size but will"
            f" not lie on their images (a CSV file's do): {listed([outlines.names[i] for i in unknown])}"
        )
    # Morphometric programs take negative coordinates for missing ones.
    return np.where(np.isnan(heights), np.ceil(highest) + 1, heights - 1)
