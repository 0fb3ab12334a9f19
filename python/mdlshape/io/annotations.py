"""Polygons in JSON: LabelMe, COCO, GeoJSON, or plain lists of points."""

import base64
import io
import json
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .. import limits
from ..errors import InputError, listed
from ..outlines import Floats
from .arrays import array_outlines
from .found import HOLES, Found, ellipse, image_stem, largest, left_out
from .images import pillow_pages
from .masks import piece_outline
from .options import Options, option
from .text import decoded


def read(path: Path, options: Options) -> list[Found]:
    """Read a JSON file, whose keys say which kind it is."""
    try:
        data = json.loads(str(decoded(path, options.encoding)))
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno}, column {error.colno} is not valid JSON: {error.msg}"
        ) from None
    except (RecursionError, UnicodeError, ValueError) as error:
        raise InputError(str(error) if isinstance(error, InputError) else "it is not valid JSON") from None
    if isinstance(data, list) and data and isinstance(data[0], dict):
        data = {"annotations" if "segmentation" in data[0] else "features": data}
    if not isinstance(data, dict):
        return array_outlines(data, path.stem, options)
    if "shapes" in data:
        return list(_each(data["shapes"], "shape", _labelme))
    if "annotations" in data:
        return _coco(data)
    if "features" in data or "type" in data:
        return _geojson(data.get("features", [data]), options)
    if data and all(isinstance(value, list) for value in data.values()):
        found = list(_each(list(data.values()), "entry", lambda points: Found(_points(points))))
        for outline, name in zip(found, data, strict=True):
            outline.name = name
        return found
    raise InputError("it is not LabelMe, COCO or GeoJSON, nor lists of points")


def _each(items: Any, noun: str, convert: Callable[[Any], Found]) -> Iterator[Found]:
    """Convert each item, so that a malformed one is one bad outline."""
    if not isinstance(items, list):
        raise InputError(f"it has no list of {noun}s")
    for number, item in enumerate(items, 1):
        try:
            with np.errstate(all="ignore"):
                outline = convert(item)
        except KeyError as error:
            outline = Found(problem=f"it has no {error}")
        except (
            ArithmeticError,
            AttributeError,
            IndexError,
            OSError,
            RecursionError,
            TypeError,
            ValueError,
        ) as error:
            outline = Found(
                problem=str(error) if isinstance(error, InputError) else f"it is malformed ({error})"
            )
        outline.place = f"{noun} {number}"
        yield outline


def _points(rows: Any, columns: tuple[int, ...] = (2,)) -> Floats:
    points = np.array(rows, float)
    if points.size and (points.ndim != 2 or points.shape[1] not in columns):
        raise InputError("its points are not pairs of x and y")
    return points[:, :2] if points.size else points.reshape(0, 2)


def _text(value: Any) -> str | None:
    return None if value in (None, "") else str(value).strip()


def _labelme(shape: Any) -> Found:
    kind, label = str(shape.get("shape_type") or "polygon").strip().lower(), _text(shape.get("label"))
    if label == "__ignore__":
        return left_out("shapes labelled __ignore__ were left out")
    if kind in ("rectangle", "oriented_rectangle", "line", "point", "points"):
        return left_out(label=label)
    points = _points(shape["points"])
    if kind == "circle":
        points = ellipse(points[0], np.hypot(*(points[1] - points[0])))
    elif kind == "mask":
        mask = next(pillow_pages(io.BytesIO(base64.b64decode(shape["mask"]))))
        outline = piece_outline(mask > 0)
        outline.points, outline.label, outline.at_border = outline.points + points[0], label, None
        return outline
    elif kind not in ("polygon", "linestrip"):
        raise InputError(f"its shape_type is {kind!r}, which LabelMe does not have")
    return Found(points, label=label, closed=kind != "linestrip", y_down=True)


def _coco(data: dict[str, Any]) -> list[Found]:
    def by_id(key: str, field: str) -> dict[str, str | None]:
        items = data[key] if isinstance(data.get(key), list) else []
        return {
            _text(item.get("id")) or "": _text(item.get(field)) for item in items if isinstance(item, dict)
        }

    images, categories = by_id("images", "file_name"), by_id("categories", "name")

    def convert(annotation: Any) -> Found:
        pieces = annotation.get("segmentation")
        if annotation.get("iscrowd") in (1, "1"):
            outline = left_out("crowds were left out")
        elif not pieces:
            outline = left_out()
        elif isinstance(pieces, dict):
            outline = piece_outline(_run_length_mask(pieces["counts"], *pieces["size"]))
        else:
            outline = largest([np.array(piece, float).reshape(-1, 2) for piece in pieces], True, y_down=True)
        category, image = _text(annotation.get("category_id")), _text(annotation.get("image_id"))
        outline.label = categories.get(category or "") or category
        outline.name = image and image_stem(images.get(image) or image)
        outline.specimen = annotation.get("id")
        return outline

    found = list(_each(data["annotations"], "annotation", convert))
    counts = Counter(outline.name for outline in found)
    for number, outline in enumerate(found, 1):
        if outline.name and counts[outline.name] > 1:
            outline.name += f"_{number if outline.specimen is None else outline.specimen}"
    return found


def _run_length_mask(counts: str | list[int], height: int, width: int) -> Any:
    """Unpack COCO's runs, which go down the columns. As text, each is a difference in signed 5-bit digits."""
    limits.at_most(limits.PIXELS, int(height) * int(width), "pixels", "its mask")
    runs = [] if isinstance(counts, str) else counts
    value = shift = 0
    for digit in (ord(letter) - 48 for letter in counts) if isinstance(counts, str) else ():
        value, shift = value | (digit & 31) << shift, shift + 5
        if not digit & 32 or shift > 60:
            runs.append(value - (digit >> 4 & 1) * (1 << shift) + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    if sum(runs) != height * width or min(runs) < 0:
        raise InputError("the runs of its mask do not fill the image")
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(width, height).T


def _geojson(features: Any, options: Options) -> list[Found]:
    def convert(feature: Any) -> Found:
        facts = feature.get("properties") or {}
        rings, lines, holes = _geometry(feature.get("geometry", feature))
        if not rings and not lines:
            outline = left_out()
        else:
            # QuPath exports pixel coordinates, and is known by this property.
            outline = largest(
                rings or lines, bool(rings), y_down="objectType" in facts or "object_type" in facts
            )
            outline.notes += (HOLES,) * holes
        plain = {key.lower(): value for key, value in facts.items()}
        if isinstance(plain.get("classification"), dict):
            plain["classification"] = plain["classification"].get("name")
        for name, key in [("label", options.label), *(("name_column", key) for key in options.name_column)]:
            if key is not None and str(key).lower() not in plain:
                raise InputError(
                    f"{option(name)} names {key!r}, but its properties are {listed(list(facts), 10)}"
                )
        chosen = "_".join(_text(plain[key.lower()]) or "" for key in options.name_column)
        outline.name = chosen or _text(plain.get("name")) or _text(feature.get("id", plain.get("id")))
        label = (
            plain.get("label", plain.get("classification"))
            if options.label is None
            else plain[str(options.label).lower()]
        )
        outline.label = _text(label)
        return outline

    return list(_each(features, "feature", convert))


def _geometry(geometry: Any) -> tuple[list[Floats], list[Floats], bool]:
    """Return a geometry's outer rings and its lines, without any altitude, and whether it has holes."""
    kind = "point" if geometry is None else geometry["type"].strip().lower()
    if kind == "geometrycollection":
        parts = [_geometry(part) for part in geometry["geometries"]]
        return (
            [r for p in parts for r in p[0]],
            [line for p in parts for line in p[1]],
            any(p[2] for p in parts),
        )
    if kind in ("point", "multipoint"):
        return [], [], False
    pieces = geometry["coordinates"] if kind.startswith("multi") else [geometry["coordinates"]]
    if kind in ("polygon", "multipolygon"):
        return [_points(rings[0], (2, 3)) for rings in pieces], [], any(len(rings) > 1 for rings in pieces)
    if kind in ("linestring", "multilinestring"):
        return [], [_points(line, (2, 3)) for line in pieces], False
    raise InputError(f"its type is {geometry['type']!r}, which GeoJSON does not have")
