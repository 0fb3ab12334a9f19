"""Grouping the objects of a scene, which is one image or drawing, into specimens with named parts."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

import numpy as np

from ...specimens.parts import UNNAMED
from ..gathering import of_parts
from ..notes import HOLES, SEVERAL_OBJECTS, Note
from ..pieces import with_pieces_apart
from ..polygons import area, enclosing
from ..records import Drawn, Record, Trace, left_out

Scene = list[Drawn]

_NUMBERED_BY_PLACE = Note(
    "objects of one class were numbered from left to right, or from the top",
    "Objects of one class were numbered by their place in the image.",
)


def is_loose(shape: Drawn) -> bool:
    """Whether an object is points, and no curve."""
    return shape.trace.ends == "points"


def scenes_of(records: Iterable[Record]) -> list[Scene]:
    """Return the objects of each image, page or drawing."""
    scenes: dict[object, Scene] = {}
    for record in records:
        if isinstance(record, Drawn):
            scenes.setdefault((id(record.tag.file), record.scene, record.frame.image), []).append(record)
    return list(scenes.values())


def categories_in(scene: Scene) -> frozenset[str | None]:
    """Return the classes that a scene has."""
    return frozenset([shape.category for shape in scene])


def with_pieces(scene: Scene, but: Container[str | None] = ()) -> Scene:
    """Return copies of a scene's objects, with each piece of a class as an object of its own."""
    whole = (replace(shape, other_pieces=()) if shape.category in but else shape for shape in scene)
    return [piece for shape in whole for piece in with_pieces_apart(shape)]


def enclosing_class(scenes: Sequence[Scene]) -> str | None:
    """Return the class, such as cells, of which a scene may have many, with the other objects inside them."""
    areas: dict[str | None, float] = defaultdict(float)
    for shape in (shape for scene in scenes for shape in scene if shape.trace.ends == "closed"):
        areas[shape.category] += area(shape.trace.points)
    if not areas:
        return None
    host = max(areas, key=areas.__getitem__)
    # Like objects that merely overlap do not hold each other.
    if sum(0.9 * areas[host] < total for total in areas.values()) > 1:
        return None
    owners = [owner for scene in scenes for owner in _owners(scene, host)[2]]
    return host if 2 * owners.count(None) < len(owners) else None


def split_scene(scene: Scene, host: str | None) -> tuple[list[Scene], Scene]:
    """Return a scene's specimens, and the objects that are in none.

    A specimen is what the file puts together, or each `host` with what it holds.
    """
    counts = Counter(shape.category for shape in scene)
    if len(counts) < len(scene) and len({shape.instance for shape in scene}) > 1:
        instances: dict[str | None, Scene] = {}
        for shape in scene:
            instances.setdefault(shape.instance, []).append(shape)
        splits = [split_scene(some, host) for some in instances.values()]
        return [one for some, _ in splits for one in some], [one for _, some in splits for one in some]
    if host is None or counts[host] < 2:
        return [scene], []
    hosts, others, owners = _owners(scene, host)
    specimens, strays = [[shape] for shape in hosts], list[Drawn]()
    for shape, owner in zip(others, owners, strict=True):
        (strays if owner is None else specimens[owner]).append(shape)
    return specimens, strays


def objects_as_parts(scenes: Sequence[Scene], picked: Sequence[str], apart: bool) -> list[Record]:
    """Return the objects of scenes as parts of specimens. If `apart`, each is a specimen, with its holes."""
    host = None if apart else enclosing_class([with_pieces(scene) for scene in scenes])
    # A class that is seldom in pieces was merely cut by another, and its largest piece stands for it.
    votes: Counter[str | None] = Counter()
    for shape in (shape for scene in scenes for shape in scene):
        votes[shape.category] += 1 if shape.other_pieces else -1
    whole = {category for category, vote in votes.items() if vote <= 0 and host is None}
    stray = Note(f"objects that lie in no {host!r} were left out")
    specimens: list[list[tuple[str, Drawn]]] = []
    rest: list[Record] = []
    for scene in (with_pieces(scene, whole) for scene in scenes):
        split, strays = ([[shape] for shape in scene], []) if apart else split_scene(scene, host)
        rest += (left_out(stray, shape.tag.name) for shape in strays)
        for number, objects in enumerate(split, 1):
            first = objects[0]
            name = first.scene if len(split) == 1 else f"{first.scene}_{first.instance or number}"
            for shape in objects:
                shape.tag.notes = tuple(note for note in shape.tag.notes if note != SEVERAL_OBJECTS)
                if apart:
                    shape.category = None
                else:
                    shape.tag.name = name
            specimens.append(_named(objects, host is not None))
    return [*(of_parts(parts, picked) for parts in _with_holes(specimens, picked)), *rest]


def mostly_holed(scenes: Sequence[Scene]) -> bool:
    """Whether most of the objects have holes."""
    return 2 * sum(bool(shape.trace.holes) for scene in scenes for shape in scene) > sum(map(len, scenes))


def _owners(scene: Scene, host: str | None) -> tuple[Scene, Scene, list[int | None]]:
    hosts = [shape for shape in scene if shape.category == host and not is_loose(shape)]
    others = [shape for shape in scene if shape.category != host or is_loose(shape)]
    seen = [shape.trace.points[~np.isnan(shape.trace.points).any(1)] for shape in others]
    return hosts, others, enclosing([shape.trace.points for shape in hosts], seen)


def _named(objects: Scene, nested: bool) -> list[tuple[str, Drawn]]:
    """Name each part after its class. Points of one class are one part, and its curves are numbered."""
    classes: dict[tuple[str | None, bool], Scene] = {}
    for shape in objects:
        classes.setdefault((shape.category, is_loose(shape)), []).append(shape)
        if shape.tag.label == shape.category or shape.tag.pixel_value is not None:
            shape.tag.label, shape.tag.pixel_value = None, None
    parts = []
    for (category, loose), some in classes.items():
        first = some[0]
        if loose:
            if len(some) > 1:
                first.parts = {UNNAMED: Trace(np.concatenate([one.trace.points for one in some]), "points")}
            clash = category and (category, False) in classes
            parts.append((f"{category} points" if clash else category or "landmarks", first))
        elif len(some) == 1 or nested:
            parts += [(category or UNNAMED, shape) for shape in some]
        else:
            if first.trace.from_mask or category:
                centres = np.array([shape.trace.points.mean(0) for shape in some])
                some = [some[i] for i in np.argsort(centres[:, np.ptp(centres, axis=0).argmax()])]
                first.tag.notes += (_NUMBERED_BY_PLACE,)
            parts += [(f"{category} ({n})" if category else str(n), shape) for n, shape in enumerate(some, 1)]
    return parts


def _with_holes(
    specimens: list[list[tuple[str, Drawn]]], picked: Sequence[str]
) -> list[list[tuple[str, Drawn]]]:
    """Add the holes that are picked or that most specimens have, numbered from the largest."""
    everything = [part for parts in specimens for part in parts]
    counts = Counter(
        _hole_name(name, i + 1) for name, shape in everything for i in range(len(shape.trace.holes))
    )
    owners = Counter(name for name, _ in everything)

    def with_its_holes(name: str, shape: Drawn) -> list[tuple[str, Drawn]]:
        holes = [
            (own, replace(shape, parts={UNNAMED: shape.trace._replace(points=hole, holes=())}))
            for number, hole in enumerate(sorted(shape.trace.holes, key=area, reverse=True), 1)
            if (own := _hole_name(name, number)) in picked or 2 * counts[own] > owners[name]
        ]
        if holes and len(holes) == len(shape.trace.holes):
            shape.tag.notes = tuple(note for note in shape.tag.notes if note != HOLES)
        return [(name, shape), *holes]

    return [[one for part in parts for one in with_its_holes(*part)] for parts in specimens]


def _hole_name(part: str, number: int) -> str:
    name = "hole" if part == UNNAMED else f"{part} hole"
    return name if number == 1 else f"{name} {number}"
