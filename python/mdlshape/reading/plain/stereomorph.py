"""StereoMorph's shape files: named landmarks and curves in pixels, and a scale."""

import re
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...specimens.packing import Floats
from ..options import Options
from ..records import Record
from ..units import as_scale
from .numbers import numbers_in

_MATRIX = re.compile(r"<([^<>]+?) type=matrix([^>]*)>([^<]*)<")


def outlines(text: str, path: Path, options: Options) -> list[Record]:
    """Return the landmarks, and each curve, as the parts of one specimen."""

    def inside(tag: str) -> re.Match[str] | None:
        return re.search(rf"<{tag} type=[^>]*>(.*?)</{tag}>", text, re.DOTALL)

    scaling, unit, curves = inside("scaling"), inside("scaling.units"), inside("curves.pixel")
    side = numbers_in(scaling[1], text.count("\n", 0, scaling.start()) + 1)[:1].sum() if scaling else 0
    known: dict[str, Any] = {"y_down": True, "scale": as_scale(side, side, unit and unit[1])}
    records = [
        Record(_matrix(match)[1], part=match[1], usually_open=True, **known)
        for match in (_MATRIX.finditer(text, *curves.span(1)) if curves else ())
    ]
    for match in (match for match in _MATRIX.finditer(text) if match[1] == "landmarks.pixel"):
        names, points = _matrix(match)
        known |= {"part": "landmarks", "ends": "points"} if records else {}
        records.insert(0, Record(points, point_names=(*names,), **known))
    if not records:
        raise InputError("it has no landmarks.pixel or curves.pixel; StereoMorph's 3D shapes cannot be read")
    return records


def _matrix(match: re.Match[str]) -> tuple[list[str], Floats]:
    """Return the names of a matrix's rows, if it has any, and its points."""
    line, named = match.string.count("\n", 0, match.end(2)) + 2, "rownames=TRUE" in match[2]
    rows = [row.strip() for row in match[3].strip().split("\n") if row.strip()]["colnames=TRUE" in match[2] :]
    cells = [row.rsplit(maxsplit=2) for row in rows]
    numbers = numbers_in("\n".join(" ".join(row[named:]) for row in cells), line)
    if not re.search(r"ncol=2\b", match[2]) or len(numbers) != 2 * len(rows):
        raise InputError(f"the rows of {match[1]} from line {line} are not x and y")
    return [row[0] for row in cells] if named else [], numbers.reshape(-1, 2)
