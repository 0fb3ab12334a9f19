"""Writing landmarks for the tools that learn to place them: DeepLabCut's CSV and dlib's XML."""

import csv
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from .._support.cell_text import guarded
from ..specimens.packing import Floats
from ..specimens.point_names import numbers_of

_SCORER = "mdlshape"


class MarkedImage(NamedTuple):
    """An image's file, and its objects by their numbers.

    Attributes:
        marks: Each is (marks, 2) in pixels, with NaN for the missing ones.
        likelihoods: Each is (marks,), from 0 to 1.
    """

    file: str
    marks: dict[int, Floats]
    likelihoods: dict[int, Floats]


def write_deeplabcut(path: Path, images: Sequence[MarkedImage], names: Sequence[str]) -> None:
    """Write a row for each image, as DeepLabCut writes its predictions. Several objects are individuals."""
    numbers = sorted({number for image in images for number in image.marks}) or [1]
    columns = [
        (_SCORER, f"individual{number}", guarded(name), coordinate)
        for number in numbers
        for name in names
        for coordinate in ("x", "y", "likelihood")
    ]
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        for level, *cells in zip(("scorer", "individuals", "bodyparts", "coords"), *columns, strict=True):
            if level != "individuals" or len(numbers) > 1:
                writer.writerow([level, *cells])
        for image in images:
            values = np.full((len(numbers), len(names), 3), np.nan)
            for number, marks in image.marks.items():
                values[numbers.index(number)] = np.column_stack([marks, image.likelihoods[number]])
            values[np.isnan(values).any(2)] = np.nan
            cells = ["" if math.isnan(value) else value for value in values.ravel().tolist()]
            writer.writerow([guarded(image.file), *cells])


def write_dlib(path: Path, images: Sequence[MarkedImage], names: Sequence[str]) -> None:
    """Write a box round each object, with its marks as parts. dlib takes only whole pixels."""
    # ml-morph wants bare numbers, and dlib orders its parts as text.
    if numbers := numbers_of(tuple(names)):
        names = [str(number).zfill(len(str(max(numbers)))) for number in numbers]
    dataset = ElementTree.Element("dataset")
    ElementTree.SubElement(dataset, "name").text = _SCORER
    listing = ElementTree.SubElement(dataset, "images")
    for image in images:
        element = ElementTree.SubElement(listing, "image", file=image.file)
        for marks in image.marks.values():
            known = np.flatnonzero(~np.isnan(marks).any(1))
            points = np.rint(marks[known]).astype(int)
            (left, top), (width, height) = points.min(0), np.ptp(points, axis=0) + 1
            sides = {"top": top, "left": left, "width": width, "height": height}
            box = ElementTree.SubElement(element, "box", {key: str(side) for key, side in sides.items()})
            for mark, (x, y) in zip(known.tolist(), points.tolist(), strict=True):
                ElementTree.SubElement(box, "part", name=names[mark], x=str(x), y=str(y))
    ElementTree.indent(dataset)
    ElementTree.ElementTree(dataset).write(path, "utf-8", xml_declaration=True)
