"""COCO's annotations, as polygons or as runs of pixels."""

from collections import Counter
from typing import Any

import numpy as np

from ..._support import limits
from ...errors import InputError
from ...specimens.packing import Floats
from ..masks.objects import piece_outline, without_staircase
from ..pieces import drawn_area
from ..records import Record, as_size, check_count, image_stem, left_out, loose_points
from .items import as_text, each

_SHARED_WITH_KEYPOINTS = ("name", "place", "scene", "instance", "image", "image_size", "corner_origin")


def coco_outlines(data: dict[str, Any]) -> list[Record]:
    """Return an outline for each annotation, named after its image and labelled with its category."""

    def by_id(key: str) -> dict[str | None, dict[str, Any]]:
        items = data[key] if isinstance(data.get(key), list) else []
        return {as_text(item.get("id")): item for item in items if isinstance(item, dict)}

    images, categories = by_id("images"), by_id("categories")
    # CVAT and others call every mask a crowd, since COCO's own masks were. CVAT adds `attributes`.
    annotations = data["annotations"] if isinstance(data["annotations"], list) else []
    check_count(len(annotations))
    has_singles = any(isinstance(item, dict) and not _is_crowd(item) for item in annotations)

    keypoints: list[tuple[Record, Floats]] = []

    def convert(annotation: Any) -> Record:
        pieces = annotation.get("segmentation")
        category, image = as_text(annotation.get("category_id")), as_text(annotation.get("image_id"))
        about = images.get(image, {})
        size = as_size(about.get("width"), about.get("height"))
        crowd = _is_crowd(annotation) and "attributes" not in annotation and has_singles
        if crowd:
            outline = left_out("crowds were left out")
        elif not pieces:
            outline = left_out()
        elif isinstance(pieces, dict):
            outline = _traced(_runs(pieces["counts"]), *pieces["size"])
            size = as_size(*pieces["size"][::-1])
        else:
            rings = [np.array(r, float).reshape(-1, 2) for r in (pieces if _is_nested(pieces) else [pieces])]
            outline = without_staircase(drawn_area(rings, size, y_down=True, corner_origin=True))
        outline.is_one, outline.instance = True, as_text(annotation.get("id"))
        outline.image, outline.image_size = as_text(about.get("file_name")), size
        outline.label = outline.category = as_text(categories.get(category, {}).get("name")) or category
        outline.name = image and image_stem(outline.image or image)
        outline.scene = outline.name or ""
        if annotation.get("keypoints") and not crowd:
            keypoints.append((outline, np.array(annotation["keypoints"], float).reshape(-1, 3)))
        return outline

    records = list(each(data["annotations"], "annotation", convert))
    counts = Counter(outline.name for outline in records)
    for number, outline in enumerate(records, 1):
        if outline.name and counts[outline.name] > 1:
            outline.name += f"_{outline.instance or number}"
    # An annotation's number joins its keypoints to its outline, and nothing else.
    for number, outline in enumerate(records, 1):
        outline.instance = (outline.instance or str(number)) if keypoints else None
    return records + _keypoints(keypoints)


def _is_crowd(annotation: dict[str, Any]) -> bool:
    return annotation.get("iscrowd") in (1, "1")


def _is_nested(polygons: list[Any]) -> bool:
    """Whether a segmentation is a list of polygons, and not one polygon's numbers or points."""
    return isinstance(polygons[0], list) and any(len(item) != 2 for item in polygons)


def _keypoints(annotations: list[tuple[Record, Floats]]) -> list[Record]:
    """Return the keypoints of annotations. A flag of 0 is a point with no place, and 1 a hidden one."""
    several = len({owner.category for owner, _ in annotations}) > 1
    records = []
    for owner, rows in annotations:
        if not owner.is_outline:
            owner.notes = ()
        if (seen := rows[:, 2:] > 0).any():
            shared = {field: getattr(owner, field) for field in _SHARED_WITH_KEYPOINTS}
            category = f"{owner.category} " * several + "keypoints"
            records.append(
                loose_points(np.where(seen, rows[:, :2], np.nan), category=category, y_down=True, **shared)
            )
    return records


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


def _traced(runs: list[int], height: int, width: int) -> Record:
    """Trace runs of ground and object by turns, which go down the columns. Empty ones are not unpacked."""
    limits.at_most(limits.PIXELS, int(height) * int(width), "pixels", "its mask")
    if sum(runs) != height * width or min(runs) < 0:
        raise InputError("the runs of its mask do not fill the image")
    before = max(0, runs[0] // height - 1)
    runs[0] -= before * height
    if len(runs) % 2:
        runs[-1] -= max(0, runs[-1] // height - 1) * height
    return piece_outline(np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(-1, height).T, (before, 0))
