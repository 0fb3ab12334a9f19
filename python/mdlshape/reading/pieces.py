"""Shapes that come in several pieces: which are holes, specks, fragments, or objects of their own."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..specimens.packing import Floats
from .options import Options, option
from .polygons import area, enclosing, length, unslit
from .records import HOLES, NO_POINTS, PIECES, Record


def sizeable(areas: NDArray[Any], least: float = 0) -> NDArray[np.bool_]:
    """Return which pieces are no specks: a tenth of the largest, or many alike, as cells beside a clump."""
    if len(areas) == 1:
        return np.ones(1, bool)
    shares = areas / (areas.max() or 1)
    ordered = np.sort(shares)
    totals = np.append(0, ordered.cumsum())
    company = totals[np.searchsorted(ordered, 2 * shares)] - totals[np.searchsorted(ordered, shares / 2)]
    return (shares >= 0.1) | ((company >= 0.2) & (shares >= 0.01) & (areas >= least))


def drawn_lines(lines: Sequence[Floats], **known: Any) -> Record:
    """Return the longest of a shape's open lines, with the others as its `other_pieces`."""
    records = [Record(line, closed=False, **known) for line in lines or [NO_POINTS]]
    return _largest(records, map(length, lines)) if len(lines) > 1 else records[0]


def drawn_area(rings: Iterable[Floats], size: tuple[float, float] | None = None, **known: Any) -> Record:
    """Return the largest piece that closed rings bound, with its holes and its `other_pieces`.

    `size` is the width and height of the image, if it is known.
    """
    loops = [loop for ring in rings for loop in unslit(ring)] or [NO_POINTS]
    records = [Record(loop, closed=True, at_border=size and _is_cut(loop, size), **known) for loop in loops]
    if len(records) == 1:
        return records[0]
    for record in records:
        if not (abs(record.points) < 1e100).all():
            return record
    records = sorted((r for r in records if len(r.points)), key=lambda r: -area(r.points)) or records[:1]
    loops, outer = [record.points for record in records], dict[int, Record]()
    for i, owner in enumerate(enclosing(loops, [loop[:1] for loop in loops], but_itself=True)):
        if owner in outer and _fits_in(loops[i], loops[owner]):
            outer[owner].holes, outer[owner].notes = [*outer[owner].holes, loops[i]], (HOLES,)
        else:
            outer[i] = records[i]
    return _largest([*outer.values()], (area(record.points) for record in outer.values()))


def split_pieces(records: list[Record], options: Options) -> list[Record]:
    """Make an outline of each piece, where one value or one shape holds several objects.

    It does if its lesser pieces add up to a third of its largest, and then so do the others of its image.
    Where the format calls each shape one object, and most hold several, the user is asked.
    """
    pieced = [record for record in records if record.other_pieces and record.is_outline and not record.part]
    if not pieced or options.pieces == "largest":
        return records
    crowded = [r for r in pieced if 3 * sum(map(_extent, r.other_pieces)) >= _extent(r)]
    scenes = {(record.file, record.scene) for record in crowded}
    shapes = Counter(record.file for record in records if record.is_outline)
    doubts = Counter(record.file for record in crowded)
    for record in crowded if options.pieces is None else ():
        if record.is_one and 2 * doubts[record.file] > shapes[record.file]:
            record.problem = (
                f"it has {len(record.other_pieces) + 1} sizeable pieces; say whether 'each' is an object, or"
                f" only the 'largest', with {option('pieces')}"
            )
    # Values that are picked or dropped are classes, which have many objects.
    classes = bool(options.keep or options.drop)
    split = {
        id(r) for r in pieced if options.pieces or (not r.is_one and (classes or (r.file, r.scene) in scenes))
    }
    return [piece for record in records for piece in (_apart(record) if id(record) in split else [record])]


def with_pieces_apart(record: Record) -> list[Record]:
    """Return copies of a record, one for each of its pieces."""
    notes = tuple(note for note in record.notes if note != PIECES or not record.other_pieces)
    whole = replace(record, notes=notes, other_pieces=())
    return [whole] + [
        replace(whole, points=p.points, holes=p.holes, at_border=p.at_border, notes=(), is_extra=True)
        for p in record.other_pieces
    ]


def _apart(record: Record) -> list[Record]:
    pieces = with_pieces_apart(record)
    pieces[0].notes += (f"each piece became an outline, where {option('pieces')} can keep the 'largest'",)
    for number, piece in enumerate(pieces, 1):
        piece.name = f"{record.name}_{number}"
    return pieces


def _fits_in(hole: Floats, ring: Floats) -> bool:
    return bool((ring.min(0) <= hole.min(0)).all() and (hole.max(0) <= ring.max(0)).all())


def _extent(record: Record) -> float:
    return area(record.points) if record.closed else length(record.points)


def _largest(records: list[Record], extents: Iterable[float]) -> Record:
    sizes = np.nan_to_num(list(extents), nan=1e300, posinf=1e300)
    largest = records[sizes.argmax()]
    largest.other_pieces = [
        r for r, big in zip(records, sizeable(sizes), strict=True) if big and r is not largest
    ]
    largest.notes += (PIECES,) * (len(records) > 1)
    return largest


def _is_cut(ring: Floats, size: tuple[float, float]) -> bool | None:
    """Return True if a side of the ring runs along the border of its image, which it never crosses."""
    x, y = ring.T.tolist()
    if not x or math.isnan(sum(size)) or min(*x, *y, size[0] - max(x), size[1] - max(y)) > 1:
        return None
    margins = np.hstack([ring, size - ring])
    along = (
        (margins <= 1)
        & (np.roll(margins, 1, axis=0) <= 1)
        & (ring != np.roll(ring, 1, axis=0)).any(1)[:, None]
    )
    return True if margins.min() >= -1 and along.any() else None
