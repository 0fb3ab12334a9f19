"""What kind of mask an image is (two-valued, soft-edged, labelled or spoilt), and which value is ground."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..notes import PIECES, SEVERAL_OBJECTS
from ..options import Options, option
from ..polygons import area
from ..records import Drawn, Fault
from .objects import EMPTY_MASK, class_name, labelled_objects, plain_objects
from .tracing import trace

_SAMPLE_PIXELS = 4_000_000
PHOTOGRAPH = (
    "it looks like a photograph, not a mask or a label image; save each photograph as a file of its own"
)
RESIZED = (
    "its labels have rims of values between theirs, as resizing with interpolation leaves; resize by"
    f" nearest neighbour, or name the true values with {option('keep')}"
)
FRAMED = (
    "it has a frame round the picture, as a saved figure does; save the mask itself, as plt.imsave"
    " does. If the frame is the object, give layout='mask' (--layout mask)"
)


def mask_outlines(image: NDArray[Any], options: Options, lossy: bool = False) -> list[Drawn] | Fault:
    """Return the outlines in a grey (h, w) or colour (h, w, 3 or 4) image."""
    if (
        image.ndim not in (2, 3)
        or image.shape[2:] not in ((), (3,), (4,))
        or image.dtype.kind not in "biuf"
        or not image.size
    ):
        raise InputError(f"a {image.shape} array of {image.dtype} is not a mask")
    if image.dtype.kind == "f" and not (abs(image) < 1e30).all():
        return Fault("the mask has pixels that are NaN or infinite")
    given, image = image, _one_channel_if_grey(image)
    values = image if image.ndim == 2 else _packed(image)
    low, high = values.min(), values.max()
    if low == high:
        return Fault(EMPTY_MASK)
    if not ((values != low) & (values != high)).any():
        ground = _ground(values)
        records = plain_objects(trace(values != ground, False), values.shape)
        for record in records:
            record.category = record.tag.pixel_value = class_name(
                (low if ground == high else high).item(), image.ndim == 3
            )
    elif lossy or not is_flat(values):
        if not (records := _soft(image)):
            return Fault(PHOTOGRAPH)
    elif has_ramps(values) and not options.keep:
        return Fault(RESIZED)
    else:
        records = labelled_objects(values, _label_ground(values), colour=image.ndim == 3)
    if options.layout != "mask" and any(is_frame(record.trace.points, given) for record in records[:3]):
        return Fault(FRAMED)
    if options.pieces == "largest" and SEVERAL_OBJECTS in records[0].tag.notes:
        records = [max(records, key=lambda record: area(record.trace.points))]
        records[0].tag.notes = (PIECES,)
    return records


def is_flat(values: NDArray[Any]) -> bool:
    """Whether the values between the extremes form patches, as labels do and soft edges do not."""
    step = max(1, values.size // _SAMPLE_PIXELS)
    here = values[:-1:step, :-1]
    between = (here != values.min()) & (here != values.max())
    level = between & (here == values[:-1:step, 1:]) & (here == values[1::step, :-1])
    return bool(np.count_nonzero(level) >= 0.4 * np.count_nonzero(between))


def _one_channel_if_grey(image: NDArray[Any]) -> NDArray[Any]:
    if image.ndim == 2:
        return image
    if image.shape[2] == 4 and image[..., 3].min() == 0 < image[..., 3].max():
        colours = np.where(image[..., 3:] > 0, image[..., :3], 0)
        opaque = _packed(colours)[image[..., 3] > 0]
        # On a clear ground, patches of several colours are labels; anything else is a cut-out.
        if not (
            0 < opaque.min() < opaque.max()
            and len(np.unique(image[..., 3])) == 2
            and is_flat(_packed(colours))
        ):
            return image[..., 3]
        image = colours
    red, green, blue = (image[..., channel] for channel in range(3))
    return red if np.array_equal(red, green) and np.array_equal(red, blue) else image[..., :3]


def _packed(colours: NDArray[Any]) -> NDArray[np.int32]:
    """Return each colour as the number 0xRRGGBB."""
    if colours.dtype != np.uint8:
        colours = np.rint(colours.clip(0) * (255 / max(colours.max(), 1)))
    red, green, blue = (colours[..., channel].astype(np.int32) for channel in range(3))
    return red << 16 | green << 8 | blue


def _rim(image: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def _ground(values: NDArray[Any]) -> Any:
    """Return the value of the four corners or, if they differ, the commonest on the border."""
    corners = values[[0, 0, -1, -1], [0, -1, 0, -1]]
    if (corners == corners[0]).all():
        return corners[0]
    distinct, counts = np.unique(_rim(values), return_counts=True)
    return distinct[counts.argmax()]


def _label_ground(values: NDArray[Any]) -> Any:
    """Return 0, even where the objects crowd it off the border, unless another value surrounds them."""
    rim, ground = _rim(values), _ground(values)
    return 0 if np.mean(rim == 0) > 0.05 or np.mean(rim == ground) < 0.75 else ground


def _soft(image: NDArray[Any]) -> list[Drawn]:
    """Trace a soft-edged or JPEG mask half way between its two levels. A photograph has no such levels."""
    grey = image.astype(np.float32)
    if grey.ndim == 3:
        grey = np.linalg.norm(grey - np.median(_rim(grey), axis=0), axis=2)
    sample = grey[:: max(1, grey.size // _SAMPLE_PIXELS)]
    bright = sample > (sample.min() + sample.max()) / 2
    if bright.any() and not bright.all():
        dark, light = np.median(sample[~bright]), np.median(sample[bright])
        level = (dark + light) / 2
        unsure = np.count_nonzero(abs(sample - level) < (light - dark) / 4)
        if unsure < 0.4 * min(np.count_nonzero(bright), np.count_nonzero(~bright)):
            above = grey > level
            return plain_objects(trace(above != _ground(above), False), grey.shape, (grey, float(level)))
    return []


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
    # An outline that comes this far in has a notch or a round corner, and the ground there is no picture.
    depth = np.min([x - left, right - x, y - top, bottom - y], axis=0).max()
    margin = max(margin, depth + 2)
    inside = image[int(top + margin) : int(bottom - margin), int(left + margin) : int(right - margin)] * 1.0
    contrast = float(image.max()) - float(image.min())
    return bool(inside.size and np.mean(abs(inside - inside[0, 0]) > contrast / 4) > 0.002)
