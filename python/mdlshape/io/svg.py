"""SVG drawings, in the units of their view box."""

import re
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import svgelements as svg

from .._support import limits
from ..specimens.packing import Floats
from .files import reading
from .options import Options
from .polygons import enclosing
from .records import HOLES, PIECES, Record, largest, left_out

_INKSCAPE_LABEL = "{http://www.inkscape.org/namespaces/inkscape}label"
# Drawing programs give every element an id, which says nothing about what it shows.
_AUTOMATIC_ID = re.compile(r"(path|circle|ellipse|polygon|polyline|svg_)[-0-9]+", re.IGNORECASE)
# How far a chord may stray from its curve, as a share of the shape's size.
_TOLERANCE = 2e-4


def read(path: Path, options: Options) -> list[Record]:
    """Read the paths, polygons, polylines, circles and ellipses, with their transforms applied."""
    records = []
    with reading(path, "an SVG drawing"):
        limits.at_most(limits.SVG_ELEMENTS, _expanded_size(path), "elements, with their copies", "it")
        drawing = svg.SVG.parse(str(path), reify=False, on_error="raise")
        to_view_box = ~svg.Matrix(drawing.viewbox_transform)
        for shape in drawing.elements():
            if isinstance(shape, svg.Rect | svg.SimpleLine):
                records.append(left_out(name=shape.id))
            elif isinstance(shape, svg.Shape):
                records.append(_outline(shape, shape.transform * to_view_box))
    outlines = [outline for outline in records if outline.is_outline]
    if len(outlines) == 1:
        outlines[0].name = None
    return records


def _outline(shape: svg.Shape, transform: svg.Matrix) -> Record:
    path = svg.Path(shape.segments(transformed=False))
    pieces = [(points, piece) for piece in path.as_subpaths() if len(points := _flattened(list(piece))) > 1]
    linear = np.array([[transform.a, transform.b], [transform.c, transform.d]])
    rings = [
        p for p, piece in pieces if isinstance(piece[-1], svg.Close) or np.allclose(p[0], p[-1], 0, 1e-9)
    ]
    placed = [points @ linear + (transform.e, transform.f) for points in rings or [p for p, _ in pieces]]
    name = shape.values.get("attributes", {}).get(_INKSCAPE_LABEL) or shape.id
    outline = largest(placed, bool(rings), name=name, y_down=True, scene="")
    outline.category = None if not name or _AUTOMATIC_ID.fullmatch(name) else name
    others = [ring for ring in placed if rings and ring is not outline.points]
    outline.holes = [
        ring for ring, owner in zip(others, enclosing([outline.points], others), strict=True) if owner == 0
    ]
    if others and len(outline.holes) == len(others):
        outline.notes = (HOLES,)
    if len(pieces) > len(placed) == 1:
        outline.notes += (PIECES,)
    return outline


def _flattened(segments: list[svg.PathSegment]) -> Floats:
    """Return points along segments. A curve's error falls with the square of the number of chords."""
    drawn = [segment for segment in segments if not isinstance(segment, svg.Move | svg.Close)]
    if not drawn:
        return np.empty((0, 2))
    probes = [np.asarray(segment.npoint(np.linspace(0, 1, 5)), float) for segment in drawn]
    allowed = _TOLERANCE * np.ptp(np.concatenate(probes), axis=0).max() or 1
    parts = [probes[0][:1]]
    for segment, probe in zip(drawn, probes, strict=True):
        stray = np.hypot(*np.diff(probe, 2, axis=0).T).max() / 8
        chords = int(np.ceil(4 * np.sqrt(stray / allowed) + 1e-9))
        parts.append(
            probe[-1:] if chords <= 1 else np.asarray(segment.npoint(np.linspace(0, 1, chords + 1)[1:]))
        )
    return np.concatenate(parts)


def _expanded_size(path: Path) -> int:
    """Count the elements that there are once each <use> is replaced by what it copies."""
    root = ElementTree.parse(path).getroot()
    by_id = {f"#{element.get('id')}": element for element in root.iter()}

    @cache
    def size(element: ElementTree.Element) -> int:
        links = [by_id[link] for key, link in element.items() if key.endswith("href") and link in by_id]
        return 1 + sum(map(size, [*element, *(links if element.tag.endswith("use") else ())]))

    return size(root)
