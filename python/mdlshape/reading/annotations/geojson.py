"""GeoJSON's features, from maps and from QuPath."""

import re
from typing import Any

import numpy as np

from ...errors import InputError, listed
from ...specimens.packing import Floats
from ..masks.objects import without_staircase
from ..options import Options, option
from ..pieces import drawn_area, drawn_lines
from ..records import Record, left_out, loose_points
from ..units import take_as_degrees
from .items import as_pairs, as_text, each

# QuPath has written each of these properties, and at first gave the kind of object as its id.
_QUPATH_PROPERTIES = {"objectType", "object_type", "isLocked", "measurements"}
_QUPATH_ID = re.compile(r"Path[A-Za-z]+Object|TMACoreObject")
_DEGREES_CRS = re.compile(r"CRS84|\b(4326|4269|4258)\b")


def geojson_outlines(data: dict[str, Any], options: Options) -> list[Record]:
    """Return an outline for each feature: its largest outer ring, or its longest line."""
    features = data.get("features", [data])
    in_pixels = isinstance(features, list) and any(map(_is_from_qupath, features))
    y_down = in_pixels or options.y_axis == "down"

    def convert(feature: Any) -> Record:
        facts = feature.get("properties") or {}
        rings, lines, points = _geometry(feature.get("geometry", feature))
        known: dict[str, Any] = {"corner_origin": in_pixels, "is_one": True, "scene": ""}
        if rings:
            outline = without_staircase(drawn_area(rings, **known))
        elif lines:
            outline = drawn_lines(lines, **known)
        else:
            outline = loose_points(np.concatenate(points), **known) if points else left_out()
        outline.y_down = y_down
        outline.notes += ("the nuclei of QuPath's cells were left out",) * ("nucleusGeometry" in feature)
        plain = _plain(facts)
        chosen, own_id = (
            _joined(facts, options.name_column, "name_column"),
            as_text(feature.get("id", plain.get("id"))),
        )
        outline.name = chosen or as_text(plain.get("name"))
        outline.name = outline.name or (None if in_pixels and _QUPATH_ID.fullmatch(own_id or "") else own_id)
        outline.label = as_text(plain.get("label") or plain.get("classification"))
        outline.category = outline.label or as_text(plain.get("name"))
        outline.label = _joined(facts, options.label, "label") if options.label else outline.label
        if (part := as_text(plain.get("part"))) and (rings or lines or points):
            outline.name = chosen or as_text(plain.get("specimen") or plain.get("name"))
            outline.part, outline.specimen, outline.is_outline = part, outline.name, True
            outline.notes = outline.notes if rings or lines else ()
        return outline

    records = list(each(features, "feature", convert))
    if not y_down and _DEGREES_CRS.search(str(data.get("crs") or "CRS84")):
        take_as_degrees(records, options)
    return records


def _joined(facts: dict[str, Any], keys: tuple[str, ...], name: str) -> str | None:
    """Return the properties that an option names, as one text."""
    if not keys:
        return None
    plain = _plain(facts)
    for key in (key for key in keys if key.lower() not in plain):
        raise InputError(f"{option(name)} names {key!r}, but its properties are {listed([*facts], 10)}")
    return "_".join(as_text(plain[key.lower()]) or "" for key in keys) or None


def _plain(facts: dict[str, Any]) -> dict[str, Any]:
    """Return properties by their keys in lower case, with QuPath's class as its name."""
    plain = {key.lower(): value for key, value in facts.items()}
    if isinstance(kind := plain.get("classification"), dict):
        plain["classification"] = kind.get("name") or ": ".join(kind.get("names", ()))
    return plain


def _is_from_qupath(feature: Any) -> bool:
    facts = feature.get("properties") if isinstance(feature, dict) else None
    if not isinstance(facts, dict):
        return False
    by_id = _QUPATH_ID.fullmatch(str(feature.get("id")))
    return bool(by_id or _QUPATH_PROPERTIES & facts.keys() or isinstance(facts.get("classification"), dict))


def _geometry(geometry: Any) -> tuple[list[Floats], list[Floats], list[Floats]]:
    """Return a geometry's rings, its lines and its points, without altitude."""
    if geometry is None:
        return [], [], []
    kind = geometry["type"].strip().lower()
    if kind == "geometrycollection":
        members = [_geometry(member) for member in geometry["geometries"]]
        rings, lines, points = ([piece for member in members for piece in member[k]] for k in range(3))
        return rings, lines, points
    pieces = geometry["coordinates"] if kind.startswith("multi") else [geometry["coordinates"]]
    if kind in ("point", "multipoint"):
        return [], [], [as_pairs(pieces, (2, 3))] if pieces and pieces[0] else []
    if kind in ("polygon", "multipolygon"):
        return [as_pairs(ring, (2, 3)) for rings in pieces for ring in rings], [], []
    if kind in ("linestring", "multilinestring"):
        return [], [as_pairs(line, (2, 3)) for line in pieces], []
    raise InputError(f"its type is {geometry['type']!r}, which GeoJSON does not have")
