"""COCO's annotations, as polygons or as runs of pixels."""

from collections import Counter
from typing import Any

import numpy as np

from ..._support import limits
from ...errors import InputError
from ..masks.objects import piece_outline, without_staircase
from ..notes import Note
from ..pieces import drawn, drawn_area
from ..records import Drawn, Frame, Record, Tag, Trace, as_size, check_count, image_stem, left_out
from .items import as_text, each

_CROWDS = Note("crowds were left out")


def coco_outlines(data: dict[str, Any]) -> list[Record]:
    """Return each annotation's outline and keypoints, with its image's name and its category's label."""

    def by_id(key: str) -> dict[str | None, dict[str, Any]]:
        items = data[key] if isinstance(data.get(key), list) else []
        return {as_text(item.get("id")): item for item in items if isinstance(item, dict)}

    images, categories = by_id("images"), by_id("categories")
    # CVAT and others call every mask a crowd, since COCO's own masks were. CVAT adds `attributes`.
    annotations = data["annotations"] if isinstance(data["annotations"], list) else []
    check_count(len(annotations))
    has_singles = any(isinstance(item, dict) and not _is_crowd(item) for item in annotations)

    keypoints: list[tuple[Record, Drawn]] = []

    def convert(annotation: Any) -> Record:
        category, image = as_text(annotation.get("category_id")), as_text(annotation.get("image_id"))
        about, kind = images.get(image, {}), categories.get(category, {})
        file, label = as_text(about.get("file_name")), as_text(kind.get("name")) or category
        name = image and image_stem(file or image)
        if _is_crowd(annotation) and "attributes" not in annotation and has_singles:
            return left_out(_CROWDS, name, label)
        frame = Frame(True, None, True, file, as_size(about.get("width"), about.get("height")))
        shape = _segment(annotation["segmentation"], frame) if annotation.get("segmentation") else None
        points = (
            drawn(_keypoints(annotation["keypoints"], kind), frame) if annotation.get("keypoints") else None
        )
        if points and np.isnan(points.trace.points).all():
            points = None
        for one in filter(None, (shape, points)):
            one.tag.name, one.tag.label, one.category, one.scene = name, label, label, name or ""
            one.is_one, one.instance = True, as_text(annotation.get("id"))
        record = shape or points or left_out(name=name, label=label)
        if points:
            keypoints.append((record, points))
        return record

    records = each(data["annotations"], "annotation", convert)
    counts = Counter(record.tag.name for record in records)
    for number, record in enumerate(records, 1):
        own = (record.instance if isinstance(record, Drawn) else None) or str(number)
        if record.tag.name and counts[record.tag.name] > 1:
            record.tag.name += f"_{own}"
        # An annotation's number joins its keypoints to its outline, and nothing else.
        if isinstance(record, Drawn):
            record.instance = own if keypoints else None
    several = len({points.category for _, points in keypoints}) > 1
    for owner, points in keypoints:
        points.category = f"{points.category} keypoints" if several else "keypoints"
        points.tag = Tag(owner.tag.name, owner.tag.place)
        if owner is not points and isinstance(owner, Drawn):
            points.instance, points.frame = (
                owner.instance,
                points.frame._replace(image_size=owner.frame.image_size),
            )
            records.append(points)
    return records


def _segment(pieces: Any, frame: Frame) -> Drawn:
    if isinstance(pieces, dict):
        frame = frame._replace(corner_origin=False, image_size=as_size(*pieces["size"][::-1]))
        height, width = pieces["size"]
        return _traced(_runs(pieces["counts"]), height, width, frame)
    rings = [np.array(ring, float).reshape(-1, 2) for ring in (pieces if _is_nested(pieces) else [pieces])]
    return without_staircase(drawn_area(rings, frame))


def _is_crowd(annotation: dict[str, Any]) -> bool:
    return annotation.get("iscrowd") in (1, "1")


def _is_nested(polygons: list[Any]) -> bool:
    """Whether a segmentation is a list of polygons, and not one polygon's numbers or points."""
    return isinstance(polygons[0], list) and any(len(item) != 2 for item in polygons)


def _keypoints(numbers: list[float], category: dict[str, Any]) -> Trace:
    """Return keypoints with their category's names and links. A flag of 0 is no place, and 1 a hidden one."""
    rows = np.array(numbers, float).reshape(-1, 3)
    points, names = (
        np.where(rows[:, 2:] > 0, rows[:, :2], np.nan),
        tuple(map(str, category.get("keypoints") or ())),
    )
    if names and len(names) != len(rows):
        raise InputError(f"it has {len(rows)} keypoints, but its category names {len(names)}")
    # COCO's own skeletons count from 1, and those of some tools from 0.
    skeleton = category.get("skeleton") or ()
    by_number = dict(enumerate(names, 0 if any(0 in pair for pair in skeleton) else 1))
    links = tuple((by_number[a], by_number[b]) for a, b in skeleton if a in by_number and b in by_number)
    return Trace(points, "points", names, links=links)


def _runs(counts: str | list[int]) -> list[int]:
    """Return a mask's runs. As text they have signed 5-bit digits, and all but three are differences."""
    if not isinstance(counts, str):
        return counts
    runs: list[int] = []
    value = shift = 0
    for digit in (ord(letter) - 48 for letter in counts):
        value, shift = value | (digit & 31) << shift, shift + 5
        if not digit & 32 or shift > 60:
            runs.append(value - (digit >> 4 & 1) * (1 << shift) + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


def _traced(runs: list[int], height: int, width: int, frame: Frame) -> Drawn:
    """Trace runs of ground and object by turns, which go down the columns. Empty ones are not unpacked."""
    limits.at_most(limits.PIXELS, int(height) * int(width), "pixels", "its mask")
    if sum(runs) != height * width or min(runs) < 0:
        raise InputError("the runs of its mask do not fill the image")
    before = max(0, runs[0] // height - 1)
    runs[0] -= before * height
    if len(runs) % 2:
        runs[-1] -= max(0, runs[-1] // height - 1) * height
    return piece_outline(
        np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(-1, height).T, (before, 0), frame
    )
