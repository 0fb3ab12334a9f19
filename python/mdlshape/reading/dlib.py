"""The XML of dlib, imglab and ml-morph: images, their boxes, and the named landmarks in each box."""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from .._support.collector import collector_paused
from ..errors import InputError
from ..specimens.packing import Floats
from ..specimens.parts import UNNAMED
from .notes import Note
from .options import Options
from .records import (
    Fault,
    Frame,
    Record,
    Specimen,
    Tag,
    as_size,
    check_count,
    image_names,
    left_out,
    named_points,
)
from .text import read_text

_NOT_PRESENT = 0x7FFFFFFF  # dlib's OBJECT_PART_NOT_PRESENT
_SIDES = ("width", "height")
_BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")  # dlib does not escape the names of files.
_IGNORED = Note("boxes that are marked 'ignore' were left out")
_NO_LANDMARKS = Note("boxes with no landmarks were left out")


@collector_paused()
def read(path: Path, options: Options) -> list[Record]:
    """Return a specimen for each box, named after its image."""
    # dlib declares ISO-8859-1 whatever it writes. Given text, the parser passes over the declaration.
    text = read_text(path, options.encoding)
    check_count(text.count("<box"))
    try:
        images = ElementTree.fromstring(_BARE_AMPERSAND.sub("&amp;", text.strip())).findall("images/image")
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"it is not valid XML: {error}") from None
    names = image_names(image.get("file", "") for image in images)
    records: list[Record] = []
    for number, image in enumerate(images, 1):
        file, boxes = image.get("file", ""), image.findall("box")
        sides = [
            int(side) if side.isdecimal() else None for side in (image.get(key, "")[:12] for key in _SIDES)
        ]
        frame = Frame(y_down=True, image=file or None, image_size=as_size(*sides))
        for place, box in enumerate(boxes, 1):
            name = names[file] if len(boxes) == 1 or not file else f"{names[file]}_{place}"
            label = box.findtext("label", "").strip() or None
            records.append(_record(box, Tag(name, f"image {number}", label), frame))
    return records


def _record(box: ElementTree.Element, tag: Tag, frame: Frame) -> Record:
    parts = [part.attrib for part in box.iter("part")]
    if box.get("ignore", "0") not in ("0", "false"):
        return left_out(_IGNORED, tag.name)
    try:
        names = tuple([part["name"].strip() for part in parts])
        points = np.array([float(part[axis]) for part in parts for axis in "xy"]).reshape(-1, 2)
    except KeyError as error:
        return Fault(f"one of its parts has no {error}", tag)
    except ValueError as error:
        return Fault(f"one of its parts has {str(error).partition(': ')[2][:40]} in place of a number", tag)
    missing = _are_missing(points)
    if missing.all():
        return left_out(_NO_LANDMARKS, tag.name)
    points[missing] = np.nan
    return Specimen(tag, {UNNAMED: named_points(points, names, if_numbered="points")}, frame)


def _are_missing(points: Floats) -> np.ndarray:
    """ml-morph turns the -1 -1 of a TPS file over like any point, which puts it below the image."""
    x, y = points.T
    missing, coded = x == _NOT_PRESENT, x == -1
    if coded.any():
        missing |= coded & ((y == -1) | (y > y[~coded & ~missing].max(initial=-1)))
    return missing
