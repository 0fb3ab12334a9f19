"""Gathering the records of parts into specimens, with the parts that the user picks."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..._support import limits
from ...errors import listed, notify
from ...specimens.parts import UNNAMED
from ..options import Options
from ..records import Record


def gather_parts(records: list[Record], options: Options) -> list[Record]:
    """Return a record for each specimen, in the place of its first part. Different parts are never pooled."""
    parts = [record for record in records if record.part is not None and record.is_outline]
    if not parts:
        return records
    if options.objects == "specimens":
        return [_as_specimen(record) for record in records if not (record.on_request and record.part)]
    chosen = options.part or _usual_parts(parts, options)
    limits.at_most(limits.PARTS, len(chosen), "differently named parts", "the input")
    specimens: dict[object, list[Record]] = {}
    for part in parts:
        specimens.setdefault(part.specimen, []).append(part)
    places = {name: place for place, name in enumerate(chosen)}
    varying: dict[str, list[str | None]] = {}
    gathered = []
    for record in records:
        if record.part is None or not record.is_outline:
            gathered.append(record)
        elif own := specimens.pop(record.specimen, None):
            gathered.append(_specimen(own, places, varying))
    # One record of each part that is not picked stays, so that a misspelt choice can be told what there is.
    unpicked = {part.part: part for part in reversed(parts) if part.part not in places}
    gathered += (replace(part, is_outline=False, notes=()) for part in reversed(unpicked.values()))
    # A column that differs in most specimens tells of their parts. One that differs in few has a slip.
    for title, names in varying.items():
        if 2 * len(names) < len(gathered):
            notify(f"column {title!r} was left out, since it differs between the parts of {listed(names)}")
    for record in gathered if varying else ():
        record.facts = {title: fact for title, fact in (record.facts or {}).items() if title not in varying}
    return gathered


def line_up_points(records: list[Record]) -> None:
    """Put landmarks that have names in one order, with NaN for those that a specimen lacks."""
    named = [record for record in records if record.point_names]
    fullest_first = sorted(named, key=lambda record: -len(record.point_names))
    order = (*dict.fromkeys(name for record in fullest_first for name in record.point_names),)
    for record in named:
        points = dict(zip(record.point_names, record.points, strict=True))
        if len(points) < len(record.points):
            record.problem = "two of its landmarks have one name"
        record.points = np.array([points.get(name, (np.nan, np.nan)) for name in order])
        record.point_names = order


def part_sizes(records: Sequence[Record]) -> dict[str, int]:
    """Return the number of points that each part has where it first appears, picked or not."""
    sizes: dict[str, int] = {}
    for record in records:
        for part in record.parts or (record,):
            if part.part is not None:
                sizes.setdefault(part.part, len(part.points))
    return sizes


def _usual_parts(parts: list[Record], options: Options) -> tuple[str, ...]:
    usual = dict.fromkeys(part.part or UNNAMED for part in parts if not part.on_request)
    if len(usual) == 1 and not options.wants_parts:
        return tuple(usual)
    return tuple(dict.fromkeys(part.part or UNNAMED for part in parts))


def _as_specimen(record: Record) -> Record:
    if record.part is None:
        return record
    name, label = f"{record.name}_{record.part}", record.label or record.part
    return replace(record, name=name, label=label, part=None, landmarks=None)


def _specimen(own: list[Record], places: dict[str, int], varying: dict[str, list[str | None]]) -> Record:
    """Return one specimen of the parts that have `places`. Facts that its parts differ in join `varying`."""
    parts = [part for part in own if part.part in places and (len(part.points) or part.problem)]
    if not parts:
        wanted = " or ".join(map(repr, list(places)[:5]))
        return replace(own[0], with_gaps=None, problem=f"it has no part {wanted}")
    if len(places) == len(parts) == 1:
        return parts[0]
    parts.sort(key=lambda part: places[part.part or UNNAMED])
    first = parts[0]
    specimen = replace(first, place=own[0].place, part=None, parts=parts, with_gaps=None, problem=None)
    specimen.notes = tuple(dict.fromkeys(note for part in own if part.part in places for note in part.notes))
    labels = {part.label for part in parts if part.label}
    specimen.label = labels.pop() if len(labels) == 1 else None
    if "landmarks" in places:
        specimen.landmarks = None
    for before, part in pairwise(parts):
        specimen.at_border = specimen.at_border or part.at_border
        if part.part == before.part:
            specimen.place, specimen.problem = part.place, f"it has the part {part.part!r} twice"
        if part.facts != first.facts:
            facts = dict(specimen.facts or {})
            for title, fact in (part.facts or {}).items():
                if facts.get(title) is None:
                    facts[title] = fact
                elif fact not in (None, facts[title]) and varying.setdefault(title, [])[-1:] != [first.name]:
                    varying[title].append(first.name)
            specimen.facts = facts
    return specimen
