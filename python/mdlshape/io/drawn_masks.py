"""Drawn shapes that are masks, or that follow the sides of a mask's pixels."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .mask_objects import labelled_objects
from .records import EMPTY_MASK, Record

_LARGEST_STAIRCASE = 20_000_000  # pixels of its box; on a larger object the steps do not show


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
