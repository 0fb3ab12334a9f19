"""StereoMorph's shape files: named landmarks and curves in pixels, and a scale."""

import re
from pathlib import Path

from ...errors import InputError
from ...specimens.packing import Floats
from ...specimens.parts import UNNAMED
from ..options import Options
from ..records import USUALLY_OPEN, Frame, Record, Specimen, Tag, Trace, named_points
from ..units import as_scale
from .numbers import numbers_in

_MATRIX = re.compile(r"<([^<>]+?) type=matrix([^>]*)>([^<]*)<")


def outlines(text: str, path: Path, options: Options) -> list[Record]:
    """Return the landmarks, and each curve, as the parts of one specimen."""

    def inside(tag: str) -> re.Match[str] | None:
        return re.search(rf"<{tag} type=[^>]*>(.*?)</{tag}>", text, re.DOTALL)

    scaling, unit, curves = inside("scaling"), inside("scaling.units"), inside("curves.pixel")
    side = numbers_in(scaling[1], text.count("\n", 0, scaling.start()) + 1)[:1].sum() if scaling else 0
    parts = {
        match[1]: Trace(points, USUALLY_OPEN)
        for match in (_MATRIX.finditer(text, *curves.span(1)) if curves else ())
        if len(points := _matrix(match)[0])
    }
    if match := next((match for match in _MATRIX.finditer(text) if match[1] == "landmarks.pixel"), None):
        landmarks = named_points(*_matrix(match))
        parts = {"landmarks": landmarks._replace(ends="points"), **parts} if parts else {UNNAMED: landmarks}
    if not parts:
        raise InputError("it has no landmarks.pixel or curves.pixel; StereoMorph's 3D shapes cannot be read")
    return [Specimen(Tag(), parts, Frame(y_down=True, scale=as_scale(side, side, unit and unit[1])))]


def _matrix(match: re.Match[str]) -> tuple[Floats, tuple[str, ...]]:
    """Return a matrix's points, and the names of its rows if it has any."""
    line, named = match.string.count("\n", 0, match.end(2)) + 2, "rownames=TRUE" in match[2]
    rows = [row.strip() for row in match[3].strip().split("\n") if row.strip()]
    cells = [row.rsplit(maxsplit=2) for row in (rows[1:] if "colnames=TRUE" in match[2] else rows)]
    numbers = numbers_in("\n".join(" ".join(row[1:] if named else row) for row in cells), line)
    if not re.search(r"ncol=2\b", match[2]) or len(numbers) != 2 * len(cells):
        raise InputError(f"the rows of {match[1]} from line {line} are not x and y")
    return numbers.reshape(-1, 2), tuple(row[0] for row in cells) if named else ()
