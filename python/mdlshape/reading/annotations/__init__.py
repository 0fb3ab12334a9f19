"""Polygons in JSON: LabelMe, COCO, GeoJSON, 3D Slicer's markups, or plain lists of points."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from ..._support.collector import collector_paused
from ...errors import InputError
from ..arrays import array_outlines
from ..digitised import KEY as DIGITISED
from ..digitised import Digitised
from ..options import Options
from ..records import Record, outline
from ..text import read_text
from .coco import coco_outlines
from .geojson import geojson_outlines
from .items import as_pairs, each
from .labelme import labelme_outlines
from .slicer import slicer_outlines

# Keys that tell the tools whose own JSON is not read, and what to do instead.
_EXPORTS = {
    (
        "_via_settings",
        "shape_attributes",
    ): "the VGG Image Annotator (VIA); use Annotation > Export Annotations (COCO format)",
    ("from_name", "original_width"): "Label Studio; export the project as COCO",
    ("geometryType",): "Supervisely; export the project as COCO",
    ("arcs",): "a program that writes TopoJSON; convert it to GeoJSON, as mapshaper can",
}


@collector_paused()
def read(path: Path, options: Options) -> list[Record]:
    """Read a JSON file, whose keys say which kind it is."""
    text = read_text(path, options.encoding)
    try:
        # JSON has no NaN, but Python and QuPath write it, and only the slower parser takes it.
        data = (json if "NaN" in text or "Infinity" in text else orjson).loads(text)
    except (RecursionError, ValueError) as error:
        raise InputError(f"it is not valid JSON: {error}") from None
    with np.errstate(all="ignore"):
        return _outlines(data, text, path, options)


def _outlines(data: Any, text: str, path: Path, options: Options) -> list[Record]:
    if isinstance(data, dict) and DIGITISED in data:
        return Digitised.from_json(data).records()
    ours = isinstance(data, dict) and {"shapes", "annotations", "features", "markups"} & data.keys()
    for keys, tool in () if ours else _EXPORTS.items():
        if any(f'"{key}"' in text for key in keys):
            raise InputError(f"it cannot be read, since it comes from {tool}")
    if isinstance(data, list) and data and isinstance(data[0], dict):
        if _holds_lists(data[0]) and not {"segmentation", "keypoints"} & data[0].keys():
            return array_outlines(data, path.stem, options)
        data = {"annotations" if {"segmentation", "keypoints"} & data[0].keys() else "features": data}
    if not isinstance(data, dict):
        return array_outlines(data, path.stem, options)
    if "shapes" in data:
        return labelme_outlines(data, options)
    if "markups" in data:
        return slicer_outlines(data["markups"], options)
    if "annotations" in data:
        return coco_outlines(data)
    if "features" in data or "type" in data:
        return geojson_outlines(data, options)
    if len(data) > 2 and all(map(_is_landmark, data.values())):
        return array_outlines(data, path.stem, options)
    if data and all(isinstance(value, list) for value in data.values()):
        records = each(list(data.values()), "entry", lambda points: outline(as_pairs(points)))
        for record, name in zip(records, data, strict=True):
            record.tag.name = name
        return records
    if data and all(isinstance(parts, dict) and _holds_lists(parts) for parts in data.values()):
        named = [(name, one) for name, parts in data.items() for one in array_outlines(parts, name, options)]
        for name, record in named:
            record.tag.name = name
        return [record for _, record in named]
    raise InputError("it is not LabelMe, COCO, GeoJSON or 3D Slicer's markups, nor lists of points")


def _is_landmark(value: object) -> bool:
    """Whether a value is one point, or the null of a missing one."""
    if not isinstance(value, list):
        return value is None
    return len(value) == 2 and not any(isinstance(number, list | dict) for number in value)


def _holds_lists(parts: dict[str, object]) -> bool:
    return all(isinstance(points, list | None) for points in parts.values())
