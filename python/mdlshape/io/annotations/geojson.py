"""GeoJSON's features, from maps and from QuPath."""

from typing import Any

import numpy as np

from ...errors import InputError, listed
from ...specimens.packing import Floats
from ..options import Options, option
from ..records import HOLES, Record, largest, left_out, loose_points
from .items import as_pairs, as_text, each


def geojson_outlines(features: Any, options: Options) -> list[Record]:
    """Return an outline for each feature: its largest outer ring, or its longest line."""

    def convert(feature: Any) -> Record:
        facts = feature.get("properties") or {}
        rings, lines, points = _geometry(feature.get("geometry", feature))
        if rings:
            outline = largest([outer for outer, *_ in rings], True)
            outline.holes = next(holes for outer, *holes in rings if outer is outline.points)
            outline.notes += (HOLES,) * any(len(polygon) > 1 for polygon in rings)
        elif lines:
            outline = largest(lines, False)
        else:
            outline = loose_points(np.concatenate(points)) if points else left_out()
        # QuPath exports pixel coordinates, and is known by this property.
        outline.y_down = "objectType" in facts or "object_type" in facts
        plain = {key.lower(): value for key, value in facts.items()}
        if isinstance(plain.get("classification"), dict):
            plain["classification"] = plain["classification"].get("name")
        for name, key in [("label", options.label), *(("name_column", key) for key in options.name_column)]:
            if key is not None and str(key).lower() not in plain:
                raise InputError(
                    f"{option(name)} names {key!r}, but its properties are {listed(list(facts), 10)}"
                )
        chosen = "_".join(as_text(plain[key.lower()]) or "" for key in options.name_column)
        outline.name = chosen or as_text(plain.get("name")) or as_text(feature.get("id", plain.get("id")))
        label = (
            plain.get("label", plain.get("classification"))
            if options.label is None
            else plain[str(options.label).lower()]
        )
        outline.label = as_text(label)
        outline.category = as_text(plain.get("label") or plain.get("classification") or plain.get("name"))
        outline.scene = ""
        if (part := as_text(plain.get("part"))) and (rings or lines or points):
            outline.name = chosen or as_text(plain.get("specimen") or plain.get("name"))
            outline.part, outline.specimen, outline.is_outline = part, outline.name, True
            outline.notes = outline.notes if rings or lines else ()
        return outline

    return list(each(features, "feature", convert))


def _geometry(geometry: Any) -> tuple[list[list[Floats]], list[Floats], list[Floats]]:
    """Return a geometry's polygons, each a ring and its holes, its lines and its points, without altitude."""
    if geometry is None:
        return [], [], []
    kind = geometry["type"].strip().lower()
    if kind == "geometrycollection":
        members = [_geometry(member) for member in geometry["geometries"]]
        return (
            [polygon for member in members for polygon in member[0]],
            [line for member in members for line in member[1]],
            [points for member in members for points in member[2]],
        )
    pieces = geometry["coordinates"] if kind.startswith("multi") else [geometry["coordinates"]]
    if kind in ("point", "multipoint"):
        return [], [], [as_pairs(pieces, (2, 3))] if pieces and pieces[0] else []
    if kind in ("polygon", "multipolygon"):
        return [[as_pairs(ring, (2, 3)) for ring in rings] for rings in pieces], [], []
    if kind in ("linestring", "multilinestring"):
        return [], [as_pairs(line, (2, 3)) for line in pieces], []
    raise InputError(f"its type is {geometry['type']!r}, which GeoJSON does not have")
