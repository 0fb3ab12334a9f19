"""LabelMe's shapes."""

import base64
import io
from typing import Any

import numpy as np

from ...errors import InputError
from ..images import pillow_pages
from ..masks import piece_outline
from ..records import Record, ellipse, left_out
from .items import as_pairs, as_text


def labelme_outline(shape: Any) -> Record:
    """Return one entry of `shapes`. A rectangle is taken for a bounding box, and left out."""
    kind, label = str(shape.get("shape_type") or "polygon").strip().lower(), as_text(shape.get("label"))
    if label == "__ignore__":
        return left_out("shapes labelled __ignore__ were left out")
    if kind in ("rectangle", "oriented_rectangle", "line", "point", "points"):
        return left_out(label=label)
    points = as_pairs(shape["points"])
    if kind == "circle":
        points = ellipse(points[0], np.hypot(*(points[1] - points[0])))
    elif kind == "mask":
        mask = next(pillow_pages(io.BytesIO(base64.b64decode(shape["mask"]))))
        outline = piece_outline(mask > 0)
        outline.points, outline.label, outline.at_border = outline.points + points[0], label, None
        return outline
    elif kind not in ("polygon", "linestrip"):
        raise InputError(f"its shape_type is {kind!r}, which LabelMe does not have")
    return Record(points, label=label, closed=kind != "linestrip", y_down=True)
