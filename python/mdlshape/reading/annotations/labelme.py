"""LabelMe's shapes."""

import base64
import io
from typing import Any

import numpy as np

from ...errors import InputError
from ...specimens.frames import UPRIGHT
from ...specimens.parts import UNNAMED
from ..images import pillow
from ..masks.objects import piece_outline
from ..notes import PIECES, Note
from ..options import Options
from ..pieces import drawn, drawn_area, extent
from ..polygons import ellipse
from ..records import Drawn, Frame, Record, Trace, as_size, left_out
from .items import as_pairs, as_text, each

_IGNORED = Note("shapes labelled __ignore__ were left out")


def labelme_outlines(data: dict[str, Any], options: Options) -> list[Record]:
    """Return the shapes of a file, each an object of the class that its label names."""
    size = as_size(data.get("imageWidth"), data.get("imageHeight"))
    frame = Frame(y_down=True, image=as_text(data.get("imagePath")), image_size=size, traced_on=UPRIGHT)
    records: list[Record] = []
    # Areas with one label and one group_id are the pieces of one object.
    objects: dict[tuple[str | None, str], Drawn] = {}
    for record in each(data["shapes"], "shape", lambda shape: _labelled(shape, frame)):
        if isinstance(record, Drawn) and record.instance and _is_sound_area(record.trace):
            first = objects.setdefault((record.category, record.instance), record)
            if first is not record:
                _add_piece(first, record.trace, options.pieces == "each" or options.wants_parts)
                continue
        records.append(record)
    return records


def _is_sound_area(trace: Trace) -> bool:
    return trace.ends == "closed" and len(trace.points) > 0 and bool((abs(trace.points) < 1e100).all())


def _add_piece(shape: Drawn, piece: Trace, keep_lesser: bool) -> None:
    largest, lesser = sorted((shape.trace, piece), key=extent, reverse=True)
    shape.parts = {UNNAMED: largest}
    shape.other_pieces = [*shape.other_pieces, lesser] if keep_lesser else ()
    if PIECES not in shape.tag.notes:
        shape.tag.notes += (PIECES,)


def _labelled(entry: Any, frame: Frame) -> Record:
    """Return one entry of `shapes`. A rectangle is taken for a bounding box, and left out."""
    kind, label = str(entry.get("shape_type") or "polygon").strip().lower(), as_text(entry.get("label"))
    if label == "__ignore__":
        return left_out(_IGNORED)
    if kind in ("rectangle", "oriented_rectangle", "line"):
        return left_out(label=label)
    shape = _shape(entry, kind, frame)
    shape.tag.label, shape.category, shape.instance = label, label, as_text(entry.get("group_id"))
    return shape


def _shape(entry: Any, kind: str, frame: Frame) -> Drawn:
    points = as_pairs(entry["points"])
    if kind in ("point", "points", "linestrip"):
        return drawn(Trace(points, "fixed" if kind == "linestrip" else "points"), frame)
    if kind == "polygon":
        return drawn_area([points], frame)
    if kind == "circle":
        return drawn_area([ellipse(points[0], np.hypot(*(points[1] - points[0])))], frame)
    if kind == "mask":
        mask = next(pillow.pages(io.BytesIO(base64.b64decode(entry["mask"])))).pixels
        return piece_outline(mask > 0, points[0], frame, is_cropped=True)
    raise InputError(f"its shape_type is {kind!r}, which LabelMe does not have")
