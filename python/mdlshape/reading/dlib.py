"""The XML of dlib, imglab and ml-morph: images, their boxes, and the named landmarks in each box."""

import math
import re
from functools import lru_cache
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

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
        file, own = image.get("file", ""), image.findall("box")
        frame = Frame(
            y_down=True, image=file or None, image_size=_size(image.get("width"), image.get("height"))
        )
        for place, box in enumerate(own, 1):
            name = names[file] if len(own) == 1 or not file else f"{names[file]}_{place}"
            label = box.findtext("label", "").strip() or None
            records.append(_record(box, Tag(name, f"image {number}", label), frame))
    return records


@lru_cache(16)
def _size(*sides: str | None) -> tuple[float, float]:
    return as_size(*(int(side[:12]) if side and side.isdecimal() else None for side in sides))


def _record(box: Element, tag: Tag, frame: Frame) -> Record:
    if box.get("ignore", "0") not in ("0", "false"):
        return left_out(_IGNORED, tag.name)
    parts = box.findall("part")
    try:
        names = tuple([part.attrib["name"] for part in parts])
        x, y = ([float(part.attrib[axis]) for part in parts] for axis in "xy")
    except KeyError as error:
        return Fault(f"one of its parts has no {error}", tag)
    except ValueError as error:
        return Fault(f"one of its parts has {str(error).partition(': ')[2][:40]} in place of a number", tag)
    points = np.array([x, y]).T.copy()
    if _NOT_PRESENT in x or -1 in x:
        points[_are_missing(points)] = np.nan
    if not parts or (math.isnan(points.item(0)) and np.isnan(points).all()):
        return left_out(_NO_LANDMARKS, tag.name)
    return Specimen(tag, {UNNAMED: named_points(points, names, if_numbered="points")}, frame)


def _are_missing(points: Floats) -> np.ndarray:
    """ml-morph turns the -1 -1 of a TPS file over like any point, which puts it below the image."""
    x, y = points.T
    absent, coded = x == _NOT_PRESENT, x == -1
    return absent | (coded & ((y == -1) | (y > y[~coded & ~absent].max(initial=-1))))
