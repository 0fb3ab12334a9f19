"""Which boundaries in a mask are objects, holes and specks; and drawn shapes that are masks too."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._support.collector import collector_paused
from ..._support.rows import Rows
from ..pieces import sizeable
from ..polygons import enclosing
from ..records import EMPTY_MASK, HOLES, PIECES, SEVERAL_OBJECTS, Record
from .tracing import Boundaries, level_outlines, smooth_outlines, trace

_FEWEST_PIXELS = 16  # of an object that is far smaller than another
_PINHOLE = 0.01  # of the area of its object

_Soft = tuple[NDArray[Any], float] | None
"""A soft-edged image, and the level at which to trace it."""
_LARGEST_STAIRCASE = 20_000_000  # pixels of its box; on a larger object the steps do not show


@collector_paused()
def labelled_objects(values: NDArray[Any], ground: Any, colour: bool = False) -> list[Record]:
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
    records = _records(loops, chosen, smooth_outlines(loops, chosen), values.shape)
    # A hole that another class fills is that class's outline.
    holes = np.flatnonzero(loops.areas < 0)
    x, y, across, down = loops.sides[loops.offsets[holes]].T
    holes = holes[values[y + down, x + across] == ground]
    _add_holes(records, loops, chosen, holes, None)
    holed = set(loops.values[holes].tolist())
    starts = np.searchsorted(places, firsts).tolist()
    for start, end, label, count in zip(
        starts, [*starts[1:], len(places)], labels.tolist(), pieces.tolist(), strict=True
    ):
        outline = records[start]
        outline.label = outline.category = class_name(label, colour)
        if count > 1:
            outline.other_pieces, outline.notes = records[start + 1 : end], (PIECES,)
        if label in holed:
            outline.notes += (HOLES,)
    return [records[start] for start in starts]


def plain_objects(loops: Boundaries, size: tuple[int, ...], soft: _Soft = None) -> list[Record]:
    """Return the objects of a mask that has one value for them all."""
    chosen = np.flatnonzero(sizeable(loops.areas.clip(0), _FEWEST_PIXELS))
    records = _records(loops, chosen, _curves(loops, chosen, soft), size)
    _add_holes(records, loops, chosen, np.flatnonzero(loops.areas < 0), soft)
    notes = {
        "specks beside the object were left out": np.count_nonzero(loops.areas > 0) > len(chosen),
        HOLES: (loops.areas < 0).any(),
        SEVERAL_OBJECTS: len(chosen) > 1,
    }
    records[0].notes += tuple(note for note, applies in notes.items() if applies)
    return records


def class_name(value: Any, colour: bool) -> str:
    """Return a pixel value as text."""
    return f"#{value:06x}" if colour else str(value).removesuffix(".0")


def _add_holes(records: list[Record], loops: Boundaries, chosen: Rows, holes: Rows, soft: _Soft) -> None:
    """Give the objects that the `chosen` loops bound their holes."""
    holes = holes[-loops.areas[holes] >= max(_PINHOLE * loops.areas[chosen].min(), 4)]
    if len(holes):
        curves = _curves(loops, holes, soft)
        # A hole's own edge is inside its object, where its centre may be in another that lies in the hole.
        owners = enclosing([record.points for record in records], [curve[:1] for curve in curves])
        for hole, curve, owner in zip(holes.tolist(), curves, owners, strict=True):
            if owner is not None and -loops.areas[hole] >= _PINHOLE * loops.areas[chosen[owner]]:
                records[owner].holes = [*records[owner].holes, curve]


def _curves(loops: Boundaries, chosen: Rows, soft: _Soft) -> list[NDArray[Any]]:
    return level_outlines(loops, chosen, *soft) if soft else smooth_outlines(loops, chosen)


def _records(
    loops: Boundaries, chosen: Rows, curves: list[NDArray[Any]], size: tuple[int, ...]
) -> list[Record]:
    x, y = loops.sides[:, :2].T
    on_border = (x == 0) | (y == 0) | (x == size[1] - 1) | (y == size[0] - 1)
    cut = np.logical_or.reduceat(on_border, loops.offsets[:-1])[chosen].tolist()
    sides = size[1], size[0]
    return [
        Record(curve, closed=True, y_down=True, at_border=flag, by_value=True, image_size=sides)
        for curve, flag in zip(curves, cut, strict=True)
    ]


def piece_outline(mask: NDArray[np.bool_], corner: NDArray[Any] | tuple[int, int]) -> Record:
    """Return the outline of a mask that is true on one shape, and whose first pixel lies at `corner`."""
    if not mask.any():
        return Record(problem=EMPTY_MASK)
    outline = labelled_objects(mask, False)[0]
    outline.label, outline.category, outline.by_value = None, None, False
    for piece in (outline, *outline.other_pieces):
        piece.points, piece.holes = piece.points + corner, [hole + corner for hole in piece.holes]
    return outline


def without_staircase(shape: Record, surely_traced: bool = False) -> Record:
    """Trace a drawn shape that follows the sides of pixels, as ImageJ's wand does, as its mask would be."""
    points = shape.points
    if not shape.corner_origin or len(points) < (4 if surely_traced else 20) or points.item(0) % 1:
        return shape
    rings = [ring for piece in (shape, *shape.other_pieces) for ring in (piece.points, *piece.holes)]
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
    traced = piece_outline(np.logical_xor.accumulate(np.logical_xor.accumulate(switches), axis=1), corner)
    for piece in (traced, *traced.other_pieces):
        piece.at_border = shape.at_border
    same = {name: getattr(traced, name) for name in ("points", "holes", "other_pieces", "problem")}
    return replace(shape, corner_origin=False, **same)
