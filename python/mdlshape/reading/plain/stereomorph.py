"""StereoMorph's shape files: named landmarks and curves in pixels, and a scale."""

import re
from pathlib import Path

from ...errors import InputError
from ...specimens.packing import Floats
from ...specimens.parts import UNNAMED
from ..notes import Note
from ..options import Options
from ..records import USUALLY_OPEN, Frame, Record, Specimen, Tag, Trace, left_out, named_points
from ..units import as_scale
from .numbers import numbers_in

# An element that holds only text. Early versions wrote few attributes, or none.
_ELEMENT = re.compile(r"<([^<>/]+?)((?: [\w.]+=[^<>]*)?)>([^<]*)</")
_NOT_DIGITISED = Note("files with no landmark or curve, such as those of rulers, were left out")


def outlines(text: str, path: Path, options: Options) -> list[Record]:
    """Return the landmarks, and each curve, as the parts of one specimen."""
    if "</shapes>" not in text:
        raise InputError("it is cut short: it has no </shapes>")
    elements = {match[1].strip(): match for match in _ELEMENT.finditer(text) if match[3].strip()}
    curves = re.search(r"<curves\.pixel\b[^>]*>(.*?)</curves\.pixel>", text, re.DOTALL)
    parts = {
        match[1].strip(): Trace(points, USUALLY_OPEN)
        for match in (_ELEMENT.finditer(text, *curves.span(1)) if curves else ())
        if len(points := _matrix(match)[0])
    }
    if match := elements.get("landmarks.pixel"):
        landmarks = named_points(*_matrix(match))
        parts = {"landmarks": landmarks._replace(ends="points"), **parts} if parts else {UNNAMED: landmarks}
    if not parts and re.search(r"<(landmarks|curves)\b[^>]*>\s*(?:<[^/][^>]*>\s*)*[^<\s]", text):
        raise InputError("it has no landmarks.pixel or curves.pixel; StereoMorph's 3D shapes cannot be read")
    if not parts:
        return [left_out(_NOT_DIGITISED, path.stem)]
    scaling, unit = elements.get("scaling"), elements.get("scaling.units")
    side = numbers_in(scaling[3], text.count("\n", 0, scaling.start()) + 1)[:1].sum() if scaling else 0
    return [Specimen(Tag(), parts, Frame(y_down=True, scale=as_scale(side, side, unit and unit[3])))]


def _matrix(match: re.Match[str]) -> tuple[Floats, tuple[str, ...]]:
    """Return a matrix's points, and the names of its rows if it has any."""
    line, said = match.string.count("\n", 0, match.end(2)) + 2, re.sub("['\"]", "", match[2].lower())
    if "type=array" in said or re.search(r"ncol=(?!2\b)", said):
        raise InputError(f"{match[1]} at line {line - 1} is 3D or from several cameras, and outlines are 2D")
    rows = [row.strip() for row in match[3].strip().split("\n") if row.strip()]
    cells = [row.rsplit(maxsplit=2) for row in (rows[1:] if "colnames=true" in said else rows)]
    named = "rownames=true" in said
    numbers = numbers_in("\n".join(" ".join(row[1:] if named else row) for row in cells), line)
    if len(numbers) != 2 * len(cells) or (named and any(row[0].count("\t") for row in cells)):
        raise InputError(f"the rows of {match[1]} from line {line} are not x and y")
    return numbers.reshape(-1, 2), tuple(row[0] for row in cells) if named else ()
