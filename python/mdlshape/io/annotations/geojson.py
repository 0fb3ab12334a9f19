"""GeoJSON's features, from maps and from QuPath."""

from typing import Any

from ...errors import InputError, listed
from ...specimens.packing import Floats
from ..options import Options, option
from ..records import HOLES, Record, largest, left_out
from .items import as_pairs, as_text, each


def geojson_outlines(features: Any, options: Options) -> list[Record]:
    """Return an outline for each feature: its largest outer ring, or its longest line."""

    def convert(feature: Any) -> Record:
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
        chosen = "_".join(as_text(plain[key.lower()]) or "" for key in options.name_column)
        outline.name = chosen or as_text(plain.get("name")) or as_text(feature.get("id", plain.get("id")))
        label = (
            plain.get("label", plain.get("classification"))
            if options.label is None
            else plain[str(options.label).lower()]
        )
        outline.label = as_text(label)
        return outline

    return list(each(features, "feature", convert))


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
        return [as_pairs(rings[0], (2, 3)) for rings in pieces], [], any(len(rings) > 1 for rings in pieces)
    if kind in ("linestring", "multilinestring"):
        return [], [as_pairs(line, (2, 3)) for line in pieces], False
    raise InputError(f"its type is {geometry['type']!r}, which GeoJSON does not have")
