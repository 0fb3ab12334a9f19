"""A few of many records, from which `agree` settles what it would from all."""

import heapq
import zlib
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from ...specimens.parts import CURVE_ENDS
from ..notes import BY_DPI
from ..options import Options
from ..records import Fault, Record, Specimen, specimens_in
from .choosing import is_among
from .doubt import judged_objects
from .landmarks import coded_points
from .naming import folder_names
from .plans import SPECIMENS_JUDGED

_NAMES_COMPARED = 1000
_MOST_LEVELS = 100  # of one column. More are names.


def representatives(records: Sequence[Record], options: Options) -> list[Record]:
    """Return enough records to show all that a set may disagree on.

    They are the first few, the first with each trait, and those whose names hash lowest, among which
    repeated names meet.
    The representatives of the partitions' representatives are those of the whole.
    """
    specimens, folders = specimens_in(records), folder_names([record.tag for record in records])
    chosen = {id(one) for one in judged_objects(specimens)}
    chosen.update(map(id, specimens[:SPECIMENS_JUDGED]))
    chosen.update(map(id, heapq.nsmallest(_NAMES_COMPARED, specimens, _hash_of_name)))
    loose = [
        (one, t)
        for one in specimens
        for t in (*one.parts.values(), one.landmarks)
        if t and t.ends not in CURVE_ENDS
    ]
    for places in coded_points([trace for _, trace in loose]).values():
        chosen.add(id(loose[min(places)][0]))
    seen, levels = set[tuple[str, Hashable]](), Counter[str]()
    for record in records:
        for trait in (("folder", folders.get(record.tag.file)), *_traits(record, options)):
            if trait not in seen and (
                not trait[0].startswith(("folder", "level")) or levels[trait[0]] < _MOST_LEVELS
            ):
                seen.add(trait)
                levels[trait[0]] += 1
                chosen.add(id(record))
    return [record for record in records if id(record) in chosen]


def _hash_of_name(specimen: Specimen) -> int:
    return zlib.crc32(ascii(specimen.tag.name).encode())


def _traits(record: Record, options: Options) -> Iterator[tuple[str, Hashable]]:
    tag = record.tag
    yield "level of the labels", tag.label
    if options.keep or options.drop:
        yield "picked", tag.label if is_among(tag.label, options.keep + options.drop, options) else None
    if not isinstance(record, Specimen):
        yield "no specimen", (tag.notes, isinstance(record, Fault) and (record.option,))
        return
    frame, facts = record.frame, tag.facts or {}
    scale = frame.scale if BY_DPI in tag.notes else frame.scale and (frame.scale.unit,)
    yield "frame", (frame.y_down, frame.corner_origin, frame.image is None, scale)
    yield "tag", (bool(tag.label), tag.pixel_value is None, tag.notes, tuple(facts))
    yield "parts", (tuple(record.parts), record.landmarks and len(record.landmarks.points))
    yield from ((f"level of {title}", cell) for title, cell in facts.items() if isinstance(cell, str))
    for name, trace in record.parts.items():
        yield "part", (name, trace.ends, trace.at_border is None, trace.from_mask, bool(trace.links))
        if trace.ends not in CURVE_ENDS:
            yield "landmarks", (name, len(trace.point_names), bool(np.isnan(trace.points).any()))
            yield from (("landmark", (name, point)) for point in trace.point_names)
