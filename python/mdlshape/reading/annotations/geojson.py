"""GeoJSON's features, from maps and from QuPath."""

import re
from typing import Any

import numpy as np

from ...errors import InputError, listed
from ...specimens.packing import Floats
from ..gathering import NamedPart, gathered
from ..masks.objects import without_staircase
from ..notes import Note
from ..options import Options, option
from ..pieces import drawn, drawn_area, drawn_lines
from ..records import Frame, Record, Trace, left_out, specimens_in
from ..units import take_as_degrees
from .items import as_pairs, as_text, each

# QuPath has written each of these properties, and at first gave the kind of object as its id.
_QUPATH_PROPERTIES = {"objectType", "object_type", "isLocked", "measurements"}
_QUPATH_ID = re.compile(r"Path[A-Za-z]+Object|TMACoreObject")
_NUCLEI = Note("the nuclei of QuPath's cells were left out")
_DEGREES_CRS = re.compile(r"CRS84|\b(4326|4269|4258)\b")


def geojson_outlines(data: dict[str, Any], options: Options) -> list[Record]:
    """Return an outline for each feature: its largest outer ring, or its longest line."""
    features = data.get("features", [data])
    in_pixels = isinstance(features, list) and any(map(_is_from_qupath, features))
    frame = Frame(y_down=in_pixels or options.y_axis == "down", corner_origin=in_pixels)
    parts: list[tuple[str | None, NamedPart]] = []

    def convert(feature: Any) -> Record:
        facts = feature.get("properties") or {}
        plain = _plain(facts)
        chosen, given = _joined(facts, options.name_column, "name_column"), as_text(plain.get("name"))
        own_id = as_text(feature.get("id", plain.get("id")))
        name = chosen or given or (None if in_pixels and _QUPATH_ID.fullmatch(own_id or "") else own_id)
        kind = as_text(plain.get("label") or plain.get("classification"))
        label = _joined(facts, options.label, "label") if options.label else kind
        rings, lines, points = _geometry(feature.get("geometry", feature))
        if rings:
            shape = without_staircase(drawn_area(rings, frame))
        elif lines:
            shape = drawn_lines(lines, frame)
        elif points:
            shape = drawn(Trace(np.concatenate(points), "points"), frame)
        else:
            return left_out(name=name, label=label)
        shape.tag.name, shape.tag.label, shape.category, shape.is_one = name, label, kind or given, True
        if "nucleusGeometry" in feature:
            shape.tag.notes += (_NUCLEI,)
        if part := as_text(plain.get("part")):
            shape.tag.name = chosen or as_text(plain.get("specimen")) or given
            parts.append((shape.tag.name, (part, shape)))
        return shape

    records = each(features, "feature", convert)
    in_parts = {id(shape) for _, (_, shape) in parts}
    records = [*gathered(parts), *(record for record in records if id(record) not in in_parts)]
    if not frame.y_down and _DEGREES_CRS.search(str(data.get("crs") or "CRS84")):
        take_as_degrees(specimens_in(records), options)
    return records


def _joined(facts: dict[str, Any], keys: tuple[str, ...], name: str) -> str | None:
    """Return the properties that an option names, as one text."""
    if not keys:
        return None
    plain = _plain(facts)
    if absent := [key for key in keys if key.lower() not in plain]:
        raise InputError(f"{option(name)} names {absent[0]!r}, but its properties are {listed([*facts], 10)}")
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
