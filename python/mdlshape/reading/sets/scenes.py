"""Grouping the objects of a scene, which is one image or drawing, into specimens with named parts."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

import numpy as np

from ...specimens.parts import UNNAMED
from ..pieces import with_pieces_apart
from ..polygons import area, enclosing
from ..records import CUT, HOLES, POINTS, SEVERAL_OBJECTS, Record

Scene = list[Record]


def is_object(record: Record) -> bool:
    """Whether a record is a sound curve, or points, that may be a specimen or a part."""
    usable = record.is_outline or POINTS in record.notes or CUT in record.notes
    return record.scene is not None and record.part is None and usable and not record.problem


def scenes_of(records: Iterable[Record]) -> list[Scene]:
    """Return the objects of each image, page or drawing."""
    scenes: dict[object, Scene] = {}
    for record in filter(is_object, records):
        scenes.setdefault((id(record.file), record.scene, record.image), []).append(record)
    return list(scenes.values())


def with_pieces(scene: Scene, but: Container[str | None] = ()) -> Scene:
    """Return copies of a scene's objects, with each piece of a class as an object of its own."""
    objects = []
    for record in scene:
        whole = replace(record, notes=tuple(note for note in record.notes if note != SEVERAL_OBJECTS))
        whole.other_pieces = () if record.category in but else record.other_pieces
        objects += with_pieces_apart(whole)
    return objects


def enclosing_class(scenes: Sequence[Scene]) -> str | None:
    """Return the class, such as cells, of which a scene may have many, with the other objects inside them."""
    areas: Counter[str | None] = Counter()
    for record in (record for scene in scenes for record in scene if record.closed):
        areas[record.category] += area(record.points)  # type: ignore[assignment]
    if not areas:
        return None
    host = max(areas, key=areas.__getitem__)
    # Like objects that merely overlap do not hold each other.
    if sum(0.9 * areas[host] < total for total in areas.values()) > 1:
        return None
    owners = [owner for scene in scenes for owner in _owners(scene, host)[2]]
    return host if 2 * owners.count(None) < len(owners) else None


def split_scene(scene: Scene, host: str | None) -> list[Scene]:
    """Return a scene's specimens: as the file puts objects together, or each `host` with what it holds."""
    counts = Counter(record.category for record in scene)
    if len(counts) < len(scene) and len({record.instance for record in scene}) > 1:
        instances: dict[str | None, Scene] = {}
        for record in scene:
            instances.setdefault(record.instance, []).append(record)
        return [specimen for some in instances.values() for specimen in split_scene(some, host)]
    if host is None or counts[host] < 2:
        return [scene]
    hosts, others, owners = _owners(scene, host)
    specimens = [[record] for record in hosts]
    for record, owner in zip(others, owners, strict=True):
        if owner is None:
            note = f"objects that lie in no {host!r} were left out"
            specimens.append([replace(record, is_outline=False, ends=None, notes=(note,))])
        else:
            specimens[owner].append(record)
    return specimens


def objects_as_parts(scenes: Sequence[Scene], picked: Sequence[str], apart: bool) -> list[Record]:
    """Return the objects of scenes as parts of specimens. If `apart`, each is a specimen, with its holes."""
    host = None if apart else enclosing_class([with_pieces(scene) for scene in scenes])
    # A class that is seldom in pieces was merely cut by another, and its largest piece stands for it.
    votes: Counter[str | None] = Counter()
    for record in (record for scene in scenes for record in scene):
        votes[record.category] += 1 if record.other_pieces else -1
    whole = {category for category, vote in votes.items() if vote <= 0 and host is None}
    scenes = [with_pieces(scene, whole) for scene in scenes]
    specimens: list[Scene] = []
    for scene in scenes:
        split = [[record] for record in scene] if apart else split_scene(scene, host)
        for number, objects in enumerate(split, 1):
            own = objects[0].instance if len(split) > 1 and objects[0].instance else number
            name = objects[0].name if apart else objects[0].scene if len(split) == 1 else None
            for record in objects:
                record.name, record.specimen = name or f"{record.scene}_{own}", ("object", len(specimens))
                record.category = None if apart else record.category
            specimens.append(_named(objects, host is not None))
    parts = [part for specimen in specimens for part in specimen]
    return _with_holes(parts, picked)


def mostly_holed(scenes: Sequence[Scene]) -> bool:
    """Whether most of the objects have holes."""
    return 2 * sum(bool(record.holes) for scene in scenes for record in scene) > sum(map(len, scenes))


def _owners(scene: Scene, host: str | None) -> tuple[Scene, Scene, list[int | None]]:
    hosts = [record for record in scene if record.category == host and record.ends != "points"]
    others = [record for record in scene if record.category != host or record.ends == "points"]
    seen = [record.points[~np.isnan(record.points).any(1)] for record in others]
    return hosts, others, enclosing([record.points for record in hosts], seen)


def _named(objects: Scene, nested: bool) -> Scene:
    """Name each part after its class. Points of one class are one part, and its curves are numbered."""
    classes: dict[tuple[str | None, bool], Scene] = {}
    for record in objects:
        if not record.is_outline and record.ends != "points":
            return objects
        classes.setdefault((record.category, record.ends == "points"), []).append(record)
    parts = []
    for (category, loose), some in classes.items():
        first = some[0]
        if loose:
            clash = (category, False) in classes and category
            first.part = f"{category} points" if clash else category or "landmarks"
            first.points = np.concatenate([record.points for record in some])
            first.is_outline, first.notes, some = True, (), [first]
        elif len(some) == 1 or nested:
            for record in some:
                record.part = category or UNNAMED
        else:
            if first.by_value or category:
                centres = np.array([record.points.mean(0) for record in some])
                some = [some[i] for i in np.argsort(centres[:, np.ptp(centres, axis=0).argmax()])]
                first.notes += ("objects of one class were numbered from left to right, or from the top",)
            for number, record in enumerate(some, 1):
                record.part = f"{category} ({number})" if category else str(number)
        parts += some
    for part in parts:
        part.label = None if part.label == part.category or part.by_value else part.label
    return parts


def _with_holes(parts: list[Record], picked: Sequence[str]) -> list[Record]:
    """Add the holes that are picked or that most specimens have, numbered from the largest."""

    def hole_name(part: Record, number: int) -> str:
        return f"{part.part} " * (part.part != UNNAMED) + "hole" + f" {number}" * (number > 1)

    counts = Counter(hole_name(part, i + 1) for part in parts for i in range(len(part.holes)))
    owners = Counter(part.part for part in parts)
    result = []
    for part in parts:
        result.append(part)
        holes = [
            replace(part, points=hole, part=name, notes=(), holes=())
            for number, hole in enumerate(sorted(part.holes, key=area, reverse=True), 1)
            if (name := hole_name(part, number)) in picked or 2 * counts[name] > owners[part.part]
        ]
        if holes and len(holes) == len(part.holes):
            part.notes = tuple(note for note in part.notes if note != HOLES)
        result += holes
    return result
