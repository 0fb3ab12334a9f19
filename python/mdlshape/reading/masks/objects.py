"""Which boundaries in a mask are objects, holes and specks; and drawn shapes that are masks too."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._support.collector import collector_paused
from ..._support.rows import Rows
from ...errors import InputError
from ...specimens.parts import UNNAMED
from ..notes import HOLES, PIECES, SEVERAL_OBJECTS, Note
from ..pieces import sizeable
from ..polygons import enclosing
from ..records import Drawn, Frame, Tag, Trace
from .tracing import Boundaries, level_outlines, smooth_outlines, trace

EMPTY_MASK = "the mask is empty: all its pixels have one value"
_SPECKS = Note("specks beside the object were left out")
_FEWEST_PIXELS = 16  # of an object that is far smaller than another
_PINHOLE = 0.01  # of the area of its object

_Soft = tuple[NDArray[Any], float] | None
"""A soft-edged image, and the level at which to trace it."""
_LARGEST_STAIRCASE = 20_000_000  # pixels of its box; on a larger object the steps do not show


@collector_paused()
def labelled_objects(values: NDArray[Any], ground: Any, colour: bool = False) -> list[Drawn]:
    """Return the largest piece of each value of a label image, with its other pieces and its holes."""
    loops = trace(values, ground)
    outer = np.flatnonzero(loops.areas > 0)
    outer = outer[np.lexsort((-loops.areas[outer], loops.values[outer]))]
    labels, firsts, pieces = np.unique(loops.values[outer], return_index=True, return_counts=True)
    kept = np.ones(len(outer), bool)
    for first, count in zip(firsts[pieces > 1].tolist(), pieces[pieces > 1].tolist(), strict=True):
        kept[first : first + count] = sizeable(loops.areas[outer[first : first + count]], _FEWEST_PIXELS)
    places = np.flatnonzero(kept)
    chosen = outer[places]
    # A hole that another class fills is that class's outline.
    holes = np.flatnonzero(loops.areas < 0)
    x, y, across, down = loops.sides[loops.offsets[holes]].T
    holes = holes[values[y + down, x + across] == ground]
    traces = _traces(loops, chosen, holes, values.shape, None)
    holed = set(loops.values[holes].tolist())
    starts = np.searchsorted(places, firsts).tolist()
    frame, objects = Frame(y_down=True, image_size=(values.shape[1], values.shape[0])), []
    for start, end, label, count in zip(
        starts, [*starts[1:], len(places)], labels.tolist(), pieces.tolist(), strict=True
    ):
        name = class_name(label, colour)
        tag = Tag(label=name, notes=(PIECES,) if count > 1 else (), pixel_value=name)
        if label in holed:
            tag.notes += (HOLES,)
        objects.append(
            Drawn(tag, {UNNAMED: traces[start]}, frame, category=name, other_pieces=traces[start + 1 : end])
        )
    return objects


def plain_objects(loops: Boundaries, size: tuple[int, ...], soft: _Soft = None) -> list[Drawn]:
    """Return the objects of a mask that has one value for them all."""
    chosen = np.flatnonzero(sizeable(loops.areas.clip(0), _FEWEST_PIXELS))
    traces = _traces(loops, chosen, np.flatnonzero(loops.areas < 0), size, soft)
    frame = Frame(y_down=True, image_size=(size[1], size[0]))
    objects = [Drawn(Tag(pixel_value=""), {UNNAMED: trace}, frame) for trace in traces]
    notes = {
        _SPECKS: np.count_nonzero(loops.areas > 0) > len(chosen),
        HOLES: (loops.areas < 0).any(),
        SEVERAL_OBJECTS: len(chosen) > 1,
    }
    objects[0].tag.notes = tuple(note for note, applies in notes.items() if applies)
    return objects


def class_name(value: Any, colour: bool) -> str:
    """Return a pixel value as text."""
    return f"#{value:06x}" if colour else str(value).removesuffix(".0")


def _traces(loops: Boundaries, chosen: Rows, holes: Rows, size: tuple[int, ...], soft: _Soft) -> list[Trace]:
    """Return the objects that the `chosen` loops bound, each with its own among the `holes`."""
    x, y = loops.sides[:, :2].T
    on_border = (x == 0) | (y == 0) | (x == size[1] - 1) | (y == size[0] - 1)
    cut = np.logical_or.reduceat(on_border, loops.offsets[:-1])[chosen].tolist()
    traces = [
        Trace(curve, "closed", at_border=flag, from_mask=True)
        for curve, flag in zip(_curves(loops, chosen, soft), cut, strict=True)
    ]
    holes = holes[-loops.areas[holes] >= max(_PINHOLE * loops.areas[chosen].min(), 4)]
    if len(holes):
        curves = _curves(loops, holes, soft)
        # A hole's own edge is inside its object, where its centre may be in another that lies in the hole.
        owners = enclosing([trace.points for trace in traces], [curve[:1] for curve in curves])
        for hole, curve, owner in zip(holes.tolist(), curves, owners, strict=True):
            if owner is not None and -loops.areas[hole] >= _PINHOLE * loops.areas[chosen[owner]]:
                traces[owner] = traces[owner]._replace(holes=(*traces[owner].holes, curve))
    return traces


def _curves(loops: Boundaries, chosen: Rows, soft: _Soft) -> list[NDArray[Any]]:
    return level_outlines(loops, chosen, *soft) if soft else smooth_outlines(loops, chosen)


def piece_outline(
    mask: NDArray[np.bool_], corner: NDArray[Any] | tuple[int, int], frame: Frame, is_cropped: bool = False
) -> Drawn:
    """Return the outline of a mask that is true on one shape, and whose first pixel lies at `corner`.

    The border of a mask that `is_cropped` is not that of its image.
    """
    if not mask.any():
        raise InputError(EMPTY_MASK)
    shape = labelled_objects(mask, False)[0]
    largest, *others = (
        piece._replace(
            points=piece.points + corner,
            holes=tuple(hole + corner for hole in piece.holes),
            at_border=None if is_cropped else piece.at_border,
        )
        for piece in (shape.trace, *shape.other_pieces)
    )
    return Drawn(Tag(notes=shape.tag.notes), {UNNAMED: largest}, frame, other_pieces=others)


def without_staircase(shape: Drawn, surely_traced: bool = False) -> Drawn:
    """Trace a drawn shape that follows the sides of pixels, as ImageJ's wand does, as its mask would be."""
    points = shape.trace.points
    if not shape.frame.corner_origin or len(points) < (4 if surely_traced else 20) or points.item(0) % 1:
        return shape
    rings = [ring for piece in (shape.trace, *shape.other_pieces) for ring in (piece.points, *piece.holes)]
    starts, ends = np.concatenate(rings), np.concatenate([np.roll(ring, -1, axis=0) for ring in rings])
    steps, corner = abs(ends - starts), starts.min(0) - 1
    stairs = surely_traced or np.mean(steps.sum(1) == 1) > 0.25
    if (
        (starts % 1).any()
        or steps.min(1).any()
        or not (stairs and np.ptp(starts, axis=0).prod() < _LARGEST_STAIRCASE)
    ):
        return shape
    # Each upright side switches the pixels to its right between ground and object.
    (x, y), end_y = (starts - corner).astype(int).T, (ends - corner).astype(int)[:, 1]
    switches = np.zeros((y.max() + 1, x.max() + 1), bool)
    np.logical_xor.at(switches, (np.append(y, end_y), np.tile(x, 2)), True)
    mask = np.logical_xor.accumulate(np.logical_xor.accumulate(switches), axis=1)
    if not mask.any():
        return shape
    traced = piece_outline(mask, corner, shape.frame._replace(corner_origin=False), is_cropped=True)
    return replace(
        traced, tag=shape.tag, parts={UNNAMED: traced.trace._replace(at_border=shape.trace.at_border)}
    )
