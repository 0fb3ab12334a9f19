"""Shapes that come in several pieces: which are holes, specks, fragments, or objects of their own."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..specimens.packing import Floats
from ..specimens.parts import UNNAMED
from .notes import EACH_PIECE, HOLES, PIECES
from .options import Options, option
from .polygons import area, enclosing, length, unslit
from .records import NO_POINTS, Drawn, Fault, Frame, Record, Tag, Trace


def sizeable(areas: NDArray[Any], least: float = 0) -> NDArray[np.bool_]:
    """Return which pieces are no specks: a tenth of the largest, or many alike, as cells beside a clump."""
    if len(areas) == 1:
        return np.ones(1, bool)
    shares = areas / (areas.max() or 1)
    ordered = np.sort(shares)
    totals = np.append(0, ordered.cumsum())
    company = totals[np.searchsorted(ordered, 2 * shares)] - totals[np.searchsorted(ordered, shares / 2)]
    return (shares >= 0.1) | ((company >= 0.2) & (shares >= 0.01) & (areas >= least))


def drawn(trace: Trace, frame: Frame) -> Drawn:
    """Return an object of one piece."""
    return Drawn(Tag(), {UNNAMED: trace}, frame)


def drawn_lines(lines: Sequence[Floats], frame: Frame) -> Drawn:
    """Return the longest of a shape's open lines, with the others as its `other_pieces`."""
    return _largest([Trace(line, "fixed") for line in lines or [NO_POINTS]], frame)


def drawn_area(rings: Iterable[Floats], frame: Frame) -> Drawn:
    """Return the largest piece that closed rings bound, with its holes and its `other_pieces`."""
    loops = [loop for ring in rings for loop in unslit(ring)] or [NO_POINTS]
    traces = [Trace(loop, "closed", at_border=_is_cut(loop, frame.image_size)) for loop in loops]
    if len(traces) == 1:
        return drawn(traces[0], frame)
    for trace in traces:
        if not (abs(trace.points) < 1e100).all():
            return drawn(trace, frame)
    traces = sorted((trace for trace in traces if len(trace.points)), key=extent, reverse=True) or traces[:1]
    loops, outer = [trace.points for trace in traces], dict[int, Trace]()
    for i, owner in enumerate(enclosing(loops, [loop[:1] for loop in loops], but_itself=True)):
        if owner in outer and _fits_in(loops[i], loops[owner]):
            outer[owner] = outer[owner]._replace(holes=(*outer[owner].holes, loops[i]))
        else:
            outer[i] = traces[i]
    shape = _largest([*outer.values()], frame)
    if shape.trace.holes:
        shape.tag.notes += (HOLES,)
    return shape


def extent(trace: Trace) -> float:
    """Return the area of a closed piece, or the length of an open one."""
    return area(trace.points) if trace.ends == "closed" else length(trace.points)


def split_pieces(records: list[Record], options: Options) -> list[Record]:
    """Make an outline of each piece, where one value or one shape holds several objects.

    It does if its lesser pieces add up to a third of its largest, and then so do the others of its image.
    Where the format calls each shape one object, and most hold several, the user is asked.
    """
    pieced = [record for record in records if isinstance(record, Drawn) and record.other_pieces]
    if not pieced or options.pieces == "largest":
        return records
    crowded = {id(one): one for one in pieced if 3 * sum(map(extent, one.other_pieces)) >= extent(one.trace)}
    crowded_scenes = {(one.tag.file, one.scene) for one in crowded.values()}
    crowded_counts = Counter(one.tag.file for one in crowded.values())
    counts = Counter(record.tag.file for record in records if isinstance(record, Drawn))
    # Values that are picked or dropped are classes, which have many objects.
    are_classes = bool(options.keep or options.drop)

    def read(shape: Drawn) -> Sequence[Record]:
        file = shape.tag.file
        if options.pieces or (not shape.is_one and (are_classes or (file, shape.scene) in crowded_scenes)):
            return _as_specimens(shape)
        if id(shape) in crowded and 2 * crowded_counts[file] > counts[file]:
            question = (
                f"it has {len(shape.other_pieces) + 1} sizeable pieces; say whether 'each' is an object, or"
                f" only the 'largest', with {option('pieces')}"
            )
            return [Fault(question, shape.tag, "pieces")]
        return [shape]

    replaced = {id(shape): read(shape) for shape in pieced}
    return [piece for record in records for piece in replaced.get(id(record), (record,))]


def with_pieces_apart(shape: Drawn) -> list[Drawn]:
    """Return copies of an object, one for each of its pieces."""
    notes = tuple(note for note in shape.tag.notes if note != PIECES or not shape.other_pieces)
    return [
        replace(shape, tag=replace(shape.tag, notes=own), parts={UNNAMED: trace}, other_pieces=())
        for trace, own in [(shape.trace, notes), *((piece, ()) for piece in shape.other_pieces)]
    ]


def _as_specimens(shape: Drawn) -> list[Drawn]:
    pieces = with_pieces_apart(shape)
    for number, piece in enumerate(pieces, 1):
        piece.tag.name = f"{shape.tag.name}_{number}"
    for piece in pieces[1:]:
        piece.tag.notes = (EACH_PIECE,)
    return pieces


def _fits_in(hole: Floats, ring: Floats) -> bool:
    return bool((ring.min(0) <= hole.min(0)).all() and (hole.max(0) <= ring.max(0)).all())


def _largest(traces: list[Trace], frame: Frame) -> Drawn:
    if len(traces) == 1:
        return drawn(traces[0], frame)
    sizes = np.nan_to_num(list(map(extent, traces)), nan=1e300, posinf=1e300)
    others = [traces[i] for i in np.flatnonzero(sizeable(sizes)) if i != sizes.argmax()]
    return Drawn(Tag(notes=(PIECES,)), {UNNAMED: traces[sizes.argmax()]}, frame, other_pieces=others)


def _is_cut(ring: Floats, size: tuple[float, float]) -> bool | None:
    """Return True if a side of the ring runs along the border of its image, which it never crosses."""
    if not len(ring) or math.isnan(sum(size)):
        return None
    x, y = ring.T.tolist()
    if min(*x, *y, size[0] - max(x), size[1] - max(y)) > 1:
        return None
    margins = np.hstack([ring, size - ring])
    along = (
        (margins <= 1)
        & (np.roll(margins, 1, axis=0) <= 1)
        & (ring != np.roll(ring, 1, axis=0)).any(1)[:, None]
    )
    return True if margins.min() >= -1 and along.any() else None
