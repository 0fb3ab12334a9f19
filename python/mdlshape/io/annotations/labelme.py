"""LabelMe's shapes."""

import base64
import io
from typing import Any

import numpy as np

from ...errors import InputError
from ..images import pillow_pages
from ..masks import piece_outline
from ..polygons import ellipse
from ..records import Record, as_height, left_out, loose_points
from .items import as_pairs, as_text, each


def labelme_outlines(data: dict[str, Any]) -> list[Record]:
    """Return the shapes of a file, each an object of the class that its label names."""

    def convert(shape: Any) -> Record:
        record = _shape(shape)
        record.scene, record.category, record.instance = "", record.label, as_text(shape.get("group_id"))
        record.image, record.image_height = as_text(data.get("imagePath")), as_height(data.get("imageHeight"))
        return record

    return list(each(data["shapes"], "shape", convert))


def _shape(shape: Any) -> Record:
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
        mask = next(pillow_pages(io.BytesIO(base64.b64decode(shape["mask"]))))
        outline = piece_outline(mask > 0)
        outline.points, outline.label, outline.at_border = outline.points + points[0], label, None
        outline.holes = [hole + points[0] for hole in outline.holes]
        return outline
    elif kind not in ("polygon", "linestrip"):
        raise InputError(f"its shape_type is {kind!r}, which LabelMe does not have")
    return Record(points, label=label, closed=kind != "linestrip", y_down=True)
