"""Masks and label images: what is object, what is ground, and which boundaries are outlines."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._support import limits
from ..errors import InputError
from .classes import MOST_CLASSES
from .images import read_pages
from .options import Options
from .polygons import enclosing
from .records import EMPTY_MASK, HOLES, PIECES, SEVERAL_OBJECTS, Record
from .tracing import Indices, Loops, level_outlines, smooth_outlines, trace

# In a mask of one value, a piece with less than this share of the largest one's area is a speck.
_SPECK = 0.1
_PINHOLE = 0.01  # of the area of its object
_SAMPLE_PIXELS = 4_000_000

_Soft = tuple[NDArray[Any], float] | None
"""A soft-edged image, and the level at which to trace it."""


def read(path: Path, options: Options) -> list[Record]:
    """Read a mask, a label image, or a stack of them."""
    lossy = path.suffix.lower() in (".jpg", ".jpeg")
    return stack_outlines(
        [mask_outlines(page, lossy) for page in read_pages(path, keep_indices=is_flat)], path.stem
    )


def stack_outlines(pages: list[list[Record]], stem: str) -> list[Record]:
    """Name the outlines of one or more images by page and, where a page has several, by label or number."""
    for number, page in enumerate(pages, 1):
        base = stem if len(pages) == 1 else f"{stem}_{number}"
        for i, outline in enumerate(page, 1):
            outline.name = base if len(page) == 1 else f"{base}_{outline.label or i}"
            outline.scene = base
            if len(pages) > 1 and outline.problem == EMPTY_MASK:
                outline.is_outline, outline.notes = False, ("empty pages were left out",)
    return [outline for page in pages for outline in page]


def mask_outlines(image: NDArray[Any], lossy: bool = False) -> list[Record]:
    """Return the outlines in a grey (h, w) or colour (h, w, 3 or 4) image."""
    if (
        image.ndim not in (2, 3)
        or image.shape[2:] not in ((), (3,), (4,))
        or image.dtype.kind not in "biuf"
        or not image.size
    ):
        raise InputError(f"a {image.shape} array of {image.dtype} is not a mask")
    limits.at_most(limits.PIXELS, image.shape[0] * image.shape[1], "pixels", "the image")
    if image.dtype.kind == "f" and not (abs(image) < 1e30).all():
        return [Record(problem="the mask has pixels that are NaN or infinite")]
    image = _one_channel_if_grey(image)
    values = image if image.ndim == 2 else _packed(image)
    low, high = values.min(), values.max()
    if low == high:
        return [Record(problem=EMPTY_MASK)]
    if not ((values != low) & (values != high)).any():
        ground = _ground(values)
        records = _objects(trace(values != ground, False), values.shape)
        for record in records:
            record.category = _class_name((low if ground == high else high).item(), image.ndim == 3)
        return records
    if not lossy and is_flat(values):
        return _labelled(values, _label_ground(values), colour=image.ndim == 3)
    return _soft(image)


def piece_outline(mask: NDArray[np.bool_]) -> Record:
    """Return the outline of a mask that is known to hold one object, where it is true."""
    if not mask.any():
        return Record(problem=EMPTY_MASK)
    outline = _labelled(mask, False)[0]
    outline.label, outline.category, outline.other_pieces = None, None, ()
    return outline


def is_flat(values: NDArray[Any]) -> bool:
    """Whether the values between the extremes form patches, as labels do and soft edges do not."""
    rows = np.arange(0, len(values) - 1, max(1, values.size // _SAMPLE_PIXELS))
    here = values[rows, :-1]
    between = (here != values.min()) & (here != values.max())
    level = between & (here == values[rows, 1:]) & (here == values[rows + 1, :-1])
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
    distinct, counts = np.unique(
        corners if (corners == corners[0]).all() else _rim(values), return_counts=True
    )
    return distinct[counts.argmax()]


def _label_ground(values: NDArray[Any]) -> Any:
    """Return 0, even where the objects crowd it off the border, unless another value surrounds them."""
    rim, ground = _rim(values), _ground(values)
    return 0 if np.mean(rim == 0) > 0.05 or np.mean(rim == ground) < 0.75 else ground


def _labelled(values: NDArray[Any], ground: Any, colour: bool = False) -> list[Record]:
    loops = trace(values, ground)
    outer = np.flatnonzero(loops.areas > 0)
    outer = outer[np.lexsort((-loops.areas[outer], loops.values[outer]))]
    labels, firsts, pieces = np.unique(loops.values[outer], return_index=True, return_counts=True)
    # A class may have many objects, where an object's number has one.
    largest = np.repeat(loops.areas[outer[firsts]], pieces)
    places = np.flatnonzero(loops.areas[outer] >= _SPECK * largest) if len(labels) <= MOST_CLASSES else firsts
    chosen = outer[places]
    records = _records(loops, chosen, smooth_outlines(loops, chosen), values.shape)
    # A hole that another class fills is that class's outline.
    holes = np.flatnonzero(loops.areas < 0)
    x, y = (loops.inside + loops.outward)[loops.offsets[holes]].T if len(holes) else (holes, holes)
    holes = holes[values[y, x] == ground]
    _add_holes(records, loops, chosen, holes, None)
    holed = set(loops.values[holes].tolist())
    starts = np.searchsorted(places, firsts).tolist()
    for start, end, label, count in zip(
        starts, [*starts[1:], len(places)], labels.tolist(), pieces.tolist(), strict=True
    ):
        outline = records[start]
        outline.label = outline.category = _class_name(label, colour)
        if count > 1:
            outline.other_pieces, outline.notes = records[start + 1 : end], (PIECES,)
        if label in holed:
            outline.notes += (HOLES,)
    return [records[start] for start in starts]


def _class_name(value: Any, colour: bool) -> str:
    return f"#{value:06x}" if colour else str(value).removesuffix(".0")


def _add_holes(records: list[Record], loops: Loops, chosen: Indices, holes: Indices, soft: _Soft) -> None:
    """Give the objects that the `chosen` loops bound their holes."""
    holes = holes[-loops.areas[holes] >= max(_PINHOLE * loops.areas[chosen].min(), 4)]
    if len(holes):
        curves = _curves(loops, holes, soft)
        # A hole's own edge is inside its object, where its centre may be in another that lies in the hole.
        owners = enclosing([record.points for record in records], [curve[:1] for curve in curves])
        for hole, curve, owner in zip(holes.tolist(), curves, owners, strict=True):
            if owner is not None and -loops.areas[hole] >= _PINHOLE * loops.areas[chosen[owner]]:
                records[owner].holes = [*records[owner].holes, curve]


def _curves(loops: Loops, chosen: Indices, soft: _Soft) -> list[NDArray[Any]]:
    return level_outlines(loops, chosen, *soft) if soft else smooth_outlines(loops, chosen)


def _soft(image: NDArray[Any]) -> list[Record]:
    """Trace a mask with soft edges or JPEG noise, half way between the ground's level and the object's."""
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
            return _objects(trace(above != _ground(above), False), grey.shape, (grey, float(level)))
    return [Record(problem="it looks like a photograph, not a mask or a label image; segment it first")]


def _objects(loops: Loops, size: tuple[int, ...], soft: _Soft = None) -> list[Record]:
    """Return the objects of a mask that has one value for them all."""
    chosen = np.flatnonzero(loops.areas >= _SPECK * loops.areas.max())
    records = _records(loops, chosen, _curves(loops, chosen, soft), size)
    _add_holes(records, loops, chosen, np.flatnonzero(loops.areas < 0), soft)
    notes = {
        "specks beside the object were left out": np.count_nonzero(loops.areas > 0) > len(chosen),
        HOLES: (loops.areas < 0).any(),
        SEVERAL_OBJECTS: len(chosen) > 1,
    }
    records[0].notes += tuple(note for note, applies in notes.items() if applies)
    return records


def _records(
    loops: Loops, chosen: Indices, curves: list[NDArray[Any]], size: tuple[int, ...]
) -> list[Record]:
    x, y = loops.inside.T
    on_border = (x == 0) | (y == 0) | (x == size[1] - 1) | (y == size[0] - 1)
    cut = np.logical_or.reduceat(on_border, loops.offsets[:-1])[chosen].tolist()
    return [
        Record(curve, closed=True, y_down=True, at_border=flag, image_height=size[0])
        for curve, flag in zip(curves, cut, strict=True)
    ]
