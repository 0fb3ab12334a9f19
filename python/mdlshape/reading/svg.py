"""SVG drawings, in the units of their view box."""

import io
import re
from collections.abc import Iterator
from copy import copy
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import svgelements as svg

from .._support import limits
from ..specimens.packing import Floats
from .files import reading
from .notes import PIECES, Note
from .options import Options
from .pieces import drawn_area, drawn_lines
from .polygons import evenly_spaced, length
from .records import Drawn, Fault, Frame, LeftOut, Record, left_out

_INKSCAPE_LABEL = "{http://www.inkscape.org/namespaces/inkscape}label"
# Drawing programs give every element an id, which says nothing about what it shows.
_AUTOMATIC_ID = re.compile(r"(path|circle|ellipse|polygon|polyline|svg_)[-0-9]+", re.IGNORECASE)
# How far a chord may stray from its curve, as a share of the shape's size.
_TOLERANCE = 2e-4
# Black, spelt as no program spells it, so that a fill which nobody chose can be told.
_UNSTATED_FILL = "bLaCk"
_HIDDEN = Note("shapes that are not drawn were left out")
_MASKED = Note("masks were not applied, so shapes may have parts that are not seen")
_CLIPPED = "a clipping path cuts it; in the drawing program, release the clip or intersect the two"
_Y_DOWN = Frame(y_down=True)
_FRAME = ("x", "y", "width", "height", "viewBox")


def read(path: Path, options: Options) -> list[Record]:
    """Read the paths, polygons, polylines, circles and ellipses that a browser draws, where it draws them."""
    records: list[Record] = []
    with reading(path, "an SVG drawing"):
        root = ElementTree.parse(path).getroot()
        limits.at_most(limits.SVG_ELEMENTS, _expanded_size(root), "elements, with their copies", "it")
        text = ElementTree.tostring(_simplified(root))
        drawing = svg.SVG.parse(io.BytesIO(text), reify=False, on_error="raise")
        to_view_box = ~svg.Matrix(drawing.viewbox_transform)
        for shape, clipped in _shapes(drawing):
            style = shape.values
            if style.get("visibility") in ("hidden", "collapse") or style.get("opacity") == "0":
                records.append(left_out(_HIDDEN, name=shape.id))
            elif isinstance(shape, svg.Rect | svg.SimpleLine):
                records.append(left_out(name=shape.id))
            else:
                outline = _outline(shape, shape.transform * to_view_box)
                if style.get("mask", "none") != "none":
                    outline.tag.notes += (_MASKED,)
                is_cut = len(outline.trace.points) and any(
                    _cuts(owner, outline.trace.points, to_view_box) for owner in clipped
                )
                records.append(Fault(_CLIPPED, outline.tag) if is_cut else outline)
    outlines = [record for record in records if not isinstance(record, LeftOut)]
    if len(outlines) == 1:
        outlines[0].tag.name = None
    if re.search(rb'display(:\s*|=")none', text):
        records.append(left_out(_HIDDEN, name=path.stem))
    return records


def _shapes(element: Any, clipped: tuple[Any, ...] = ()) -> Iterator[tuple[svg.Shape, tuple[Any, ...]]]:
    """Yield each shape, with those of itself and its groups that have a clipping path."""
    if isinstance(getattr(element, "clip_path", None), svg.ClipPath):
        clipped += (element,)
    if isinstance(element, svg.Shape):
        yield element, clipped
    for child in element if isinstance(element, list) else ():
        yield from _shapes(child, clipped)


def _cuts(owner: Any, points: Floats, to_view_box: svg.Matrix) -> bool:
    """Whether an element's clipping path hides any of an outline. Most only frame the drawing."""
    from skimage.measure import points_in_poly

    line = np.append(points @ [1, 1j], evenly_spaced(points, 200))
    # A shape may be its own clipping path.
    near = np.add.outer(line, 10 * _TOLERANCE * np.ptp(points, axis=0).max() * 1j ** np.arange(4))
    seen = np.zeros(len(line), bool)
    for clip, _ in _shapes(owner.clip_path):
        area = _outline(clip, clip.transform * to_view_box * owner.transform * to_view_box)
        for piece in (area.trace, *area.other_pieces):
            inside = [
                points_in_poly(near.view(float).reshape(-1, 2), p) for p in (piece.points, *piece.holes)
            ]
            seen |= np.logical_xor.reduce(inside).reshape(near.shape).any(1)
    return not seen.all()


def _simplified(root: Element) -> Element:
    """Spell out what svgelements would draw wrongly: markers, masks, symbols, switches and clips."""
    root.attrib.setdefault("fill", _UNSTATED_FILL)
    elements = [(element.tag.rpartition("}")[2], element) for element in root.iter()]
    symbols = {f"#{element.get('id')}": element for tag, element in elements if tag == "symbol"}
    canvas = svg.Viewbox(
        root.get("viewBox") or f"0 0 {_side(root, 'width', 300)} {_side(root, 'height', 150)}"
    )
    for tag, element in elements:
        symbol = next((symbols[link] for link in _links(element) if link in symbols), None)
        if tag == "use" and symbol is not None and symbol.get("viewBox"):
            port = [_side(element, key, canvas.width if key == "x" else canvas.height, 0) for key in "xy"]
            for key, whole in ("width", canvas.width), ("height", canvas.height):
                port.append(_side(element if element.get(key) else symbol, key, whole))
            box = svg.Viewbox(symbol.get("viewBox"))
            aspect = symbol.get("preserveAspectRatio")
            fitted = svg.Viewbox.viewbox_transform(*port, box.x, box.y, box.width, box.height, aspect)
            element.attrib |= {"transform": f"{element.get('transform', '')} {fitted}", "x": "0", "y": "0"}
        elif tag == "switch":
            element[:] = [
                child
                for child in element
                if "requiredExtensions" not in child.attrib
                and "en" in child.get("systemLanguage", "en")
                and not child.tag.endswith(("title", "desc"))
            ][:1]
    for element in (element for tag, element in elements if tag in ("marker", "mask", "symbol")):
        group = Element("g", {key: value for key, value in element.items() if key not in _FRAME})
        group[:], element[:], element.tag, element.attrib = element[:], [group], "defs", {}
    # A clipping path must come before its use, and takes nothing from the groups that it lies in.
    clips = [copy(element) for tag, element in elements if tag == "clipPath"]
    for element in (element for tag, element in elements if tag == "clipPath"):
        element.tag, element.attrib = "defs", {}
    root[:0] = clips
    return root


def _side(element: Element, key: str, whole: float, default: str | float = "100%") -> float:
    return svg.Length(element.get(key, default)).value(ppi=96, relative_length=whole)


def _outline(shape: svg.Shape, transform: svg.Matrix) -> Drawn:
    path = svg.Path(shape.segments(transformed=False))
    linear = np.array([[transform.a, transform.b], [transform.c, transform.d]])
    fill = shape.values.get("fill")
    rings: list[Floats] = []
    lines: list[Floats] = []
    for piece in path.as_subpaths():
        if len(points := _flattened(list(piece))) > 1:
            gap = 0 if isinstance(piece[-1], svg.Close) else length(points[[0, -1]]) / (length(points) or 1)
            # A fill closes a path. One that nobody chose does so only if the path comes most of the way back.
            filled = gap < (0.5 if fill == _UNSTATED_FILL else 1 - 1e-9) and shape.fill.alpha
            (rings if gap < 1e-9 or filled else lines).append(points @ linear + (transform.e, transform.f))
    name = shape.values.get("attributes", {}).get(_INKSCAPE_LABEL) or shape.id
    outline = drawn_area(rings, _Y_DOWN) if rings else drawn_lines(lines, _Y_DOWN)
    outline.tag.name = name
    outline.category = None if not name or _AUTOMATIC_ID.fullmatch(name) else name
    if rings and lines and PIECES not in outline.tag.notes:
        outline.tag.notes += (PIECES,)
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


def _links(element: Element) -> list[str]:
    return [link for key, link in element.items() if key.endswith("href")]


def _expanded_size(root: Element) -> int:
    """Count the elements that there are once each <use> is replaced by what it copies."""
    by_id = {f"#{element.get('id')}": element for element in root.iter()}

    @cache
    def size(element: Element) -> int:
        copied = [by_id[link] for link in _links(element) if link in by_id and element.tag.endswith("use")]
        return 1 + sum(map(size, [*element, *copied]))

    return size(root)
