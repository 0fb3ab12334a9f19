"""LabelMe's shapes."""

import base64
import io
from typing import Any

import numpy as np

from ...errors import InputError
from ..images import pillow
from ..masks.objects import piece_outline
from ..options import Options
from ..pieces import drawn_area
from ..polygons import area, ellipse
from ..records import PIECES, Record, as_size, left_out, loose_points
from .items import as_pairs, as_text, each


def labelme_outlines(data: dict[str, Any], options: Options) -> list[Record]:
    """Return the shapes of a file, each an object of the class that its label names."""

    size = as_size(data.get("imageWidth"), data.get("imageHeight"))

    def convert(shape: Any) -> Record:
        record = _shape(shape, size)
        record.scene, record.category, record.instance = "", record.label, as_text(shape.get("group_id"))
        record.image, record.image_size = as_text(data.get("imagePath")), size
        return record

    records = list(each(data["shapes"], "shape", convert))
    # Areas with one label and one group_id are the pieces of one object.
    objects: dict[object, list[Record]] = {}
    for number, record in enumerate(records):
        grouped = (
            record.closed and record.instance and len(record.points) and (abs(record.points) < 1e100).all()
        )
        objects.setdefault((record.label, record.instance) if grouped else number, []).append(record)
    records = []
    for pieces in objects.values():
        largest, *rest = sorted(pieces, key=lambda piece: -area(piece.points)) if pieces[1:] else pieces
        if rest:
            largest.notes += (PIECES,) * (PIECES not in largest.notes)
            largest.other_pieces = rest if options.pieces == "each" or options.wants_parts else ()
        records.append(largest)
    return records


def _shape(shape: Any, size: tuple[float, float]) -> Record:
    """Return one entry of `shapes`. A rectangle is taken for a bounding box, and left out."""
    kind, label = str(shape.get("shape_type") or "polygon").strip().lower(), as_text(shape.get("label"))
    if label == "__ignore__":
        return left_out("shapes labelled __ignore__ were left out")
    if kind in ("rectangle", "oriented_rectangle", "line"):
        return left_out(label=label)
    points = as_pairs(shape["points"])
    if kind in ("point", "points"):
        return loose_points(points, label=label, y_down=True)
    if kind == "circle":
        points = ellipse(points[0], np.hypot(*(points[1] - points[0])))
    elif kind == "mask":
        mask = next(pillow.pages(io.BytesIO(base64.b64decode(shape["mask"])))).pixels
        outline = piece_outline(mask > 0, points[0])
        for piece in (outline, *outline.other_pieces):
            piece.label, piece.at_border = label, None
        return outline
    elif kind not in ("polygon", "linestrip"):
        raise InputError(f"its shape_type is {kind!r}, which LabelMe does not have")
    if kind == "linestrip":
        return Record(points, label=label, closed=False, y_down=True)
    return drawn_area([points], size, label=label, y_down=True)
