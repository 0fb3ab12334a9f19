"""Making one set of the outlines from many files, which may disagree on names, scale and the way y points."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ...errors import InputError, listed, notify
from ...specimens.outlines import Outlines
from ...specimens.packing import Floats
from ...specimens.parts import UNNAMED
from ..options import Options, option
from ..polygons import length
from ..records import Record, by_part, sound
from ..units import DEGREES, flattened, scaling
from .choosing import report_bad
from .naming import distinct_names, facts_of, labels_of


def _report_notes(records: list[Record]) -> None:
    """Give one notice for each kind of note, however many outlines have it."""
    names = defaultdict(list)
    for outline in records:
        for note in outline.notes:
            names[note].append(outline.name)
    for note, those in names.items():
        notify(f"{note}: {listed(those)}")


def assemble(
    records: list[Record], whole: list[Record], options: Options, sources: tuple[Path, ...]
) -> Outlines:
    """Pack the sound outlines into one set, and report the rest.

    What all must agree on is settled by `whole`: `records` itself, or the `representatives` of a larger set.
    """
    report_bad(records, options.skip_bad)
    _report_notes(records)
    records, whole = sound(records), sound(whole)
    if not records:
        return Outlines.from_arrays([], sources=sources)
    y_down, turned = _one_direction(records, whole, options.y_axis)
    factors, scales, known = scaling(records, whole, options)
    factors, scales = (np.where(turned[:, None], array * [1, -1], array) for array in (factors, scales))
    parts = by_part(whole)
    pieces = _pieces(records, list(parts))
    curves = [piece.points for piece in pieces]
    counts, points = np.fromiter(map(len, curves), np.int64).reshape(len(records), -1), np.concatenate(curves)
    offsets, landmarks = np.append(0, counts.cumsum()), _landmarks(records, whole)
    origins = {part.corner_origin for some in parts.values() for part in some}
    if origins == {True}:
        known["pixel_centres"] = np.full(len(records), 0.5)
    elif True in origins:
        points -= np.repeat([0.5 * piece.corner_origin for piece in pieces], counts.ravel())[:, None]
    for row in (row for row, r in enumerate(records) if r.scale == DEGREES) if known["unit"] else ():
        own = slice(offsets[row * len(parts)], offsets[(row + 1) * len(parts)])
        points[own] = flattened(points[own])
    if (factors != 1).any():
        with np.errstate(over="ignore"):
            points *= np.repeat(factors, counts.sum(1), axis=0)
            landmarks = None if landmarks is None else landmarks * factors[:, None]
    flags = [outline.at_border for outline in records]
    widths, heights = (np.array([record.image_size[k] for record in records], float) for k in (0, 1))
    return Outlines.from_points(
        points,
        offsets,
        distinct_names(records, whole),
        labels=labels_of(records, whole, options),
        facts=facts_of(records, whole),
        parts=_ends(parts, options),
        closed=_closed(records, whole) if len(parts) == 1 else None,
        landmarks=landmarks,
        y_down=y_down,
        at_border=None if all(outline.at_border is None for outline in whole) else np.array(flags, bool),
        scales=scales,
        image_heights=heights,
        image_widths=widths,
        sources=sources,
        **known,
    )


def _pieces(records: list[Record], names: list[str]) -> list[Record]:
    """Return each part of each specimen. A missing one has no points."""
    if len(names) == 1:
        return records
    owned, missing = ({part.part or UNNAMED: part for part in r.parts or (r,)} for r in records), Record()
    return [own.get(name, missing) for own in owned for name in names]


def _ends(parts: dict[str, list[Record]], options: Options) -> dict[str, str | None]:
    """Return the ends of each part. An only part has no name, like plain arrays, unless `ends` gives one."""
    ends: dict[str, str | None] = {}
    several = len(parts) > 1
    for name, some in parts.items():
        stated = {record.ends or (_curve_ends(record) if several else None) for record in some}
        if some[0].usually_open and stated == {None} and several:
            stated = {
                "closed" if np.median([_gap(record.points) for record in some[:200]]) < 1.3 else "fixed"
            }
        ends[name] = options.ends_of(name, stated.pop() if len(stated) == 1 else None, several)
    if several:
        return ends
    asked = list(options.ends) if isinstance(options.ends, Mapping) else []
    return {name if name in asked else asked[0] if len(asked) == 1 else UNNAMED: ends[name]}


def _curve_ends(record: Record) -> str | None:
    return {True: "closed", False: "fixed", None: None}[record.closed]


def _gap(points: Floats) -> float:
    """Return the distance between the ends of a curve, in its longest steps. Three points make no ring."""
    if len(points) < 4:
        return np.inf if len(points) else 0
    return length(points[[0, -1]]) / np.hypot(*np.diff(points, axis=0).T).max()


def _one_direction(
    records: list[Record], whole: list[Record], y_axis: str | None
) -> tuple[bool | None, np.ndarray]:
    """Return whether y points down in the set, and which outlines have to be turned over for that."""
    told = y_axis and y_axis == "down"
    directions = [told if outline.y_down is None else outline.y_down for outline in whole]
    if None in directions and len(set(directions)) > 1:
        silent, known = whole[directions.index(None)], next(o for o in whole if o.y_down is not None)
        raise InputError(
            f"y points {'down' if known.y_down else 'up'} in {known.file or known.name}, but"
            f" {silent.file or silent.name} does not say, so they might be pooled as mirror images;"
            f" give 'up' or 'down' for it with {option('y_axis')}"
        )
    turned = np.array([(told if o.y_down is None else o.y_down) != directions[0] for o in records])
    if turned.any():
        way = "down" if directions[0] else "up"
        names = listed([records[i].name for i in np.flatnonzero(turned)])
        notify(f"y was negated, to point {way} as in the first input: {names}")
    return None if directions[0] is None else bool(directions[0]), turned


def _landmarks(records: list[Record], whole: list[Record]) -> Floats | None:
    counts = {len(outline.landmarks) for outline in whole if outline.landmarks is not None}
    if len(counts) > 1:
        notify(f"landmarks were left out, since their number varies from {min(counts)} to {max(counts)}")
    if len(counts) != 1:
        return None
    missing = np.full((counts.pop(), 2), np.nan)
    return np.stack([missing if outline.landmarks is None else outline.landmarks for outline in records])


def _closed(records: list[Record], whole: list[Record]) -> bool | None:
    counts = Counter(outline.closed for outline in whole)
    rarer = counts[True] < counts[False]
    if counts[True] and counts[False] and (names := [o.name for o in records if o.closed is rarer]):
        kind = "closed" if rarer else "open"
        notify(f"the set mixes closed and open outlines; the {kind} ones are {listed(names)}")
    return next(iter(counts)) if len(counts) == 1 else None
