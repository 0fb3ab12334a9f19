"""From pixels and degrees to one unit of length for a whole set."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from ..errors import InputError, Question, listed
from ..specimens.packing import Floats
from .notes import BY_DPI, Note
from .options import Options, option
from .records import Fault, Record, Scale, Specimen, specimens_in

METRES = {"nm": 1e-9, "µm": 1e-6, "mm": 1e-3, "cm": 1e-2, "in": 0.0254, "m": 1.0, "km": 1e3}
PIXELS = "px"
"""The unit of a scale that says only how oblong the pixels are."""
DEGREES = Scale(1.0, 1.0, "km", applied=True, spherical=True)
"""The scale of longitude and latitude, which `flattened` turns into kilometres."""
_SPELLINGS = {
    **dict.fromkeys(("um", "μm", "micron", "micrometer"), "µm"),
    **dict.fromkeys(("inch", "inche"), "in"),
    **{"nanometer": "nm", "millimeter": "mm", "centimeter": "cm", "meter": "m", "kilometer": "km"},
    "pixel": PIXELS,
}
_EARTH_RADIUS = 6371.0088
_PROJECTED = Note(
    "longitude and latitude became kilometres, which scale=False (--no-scale) prevents",
    "Longitudes and latitudes were projected stereographically about each specimen's middle.",
)


class Unit(NamedTuple):
    """The unit of a set, and whether any file states a length, so that the others' specimens have no size."""

    name: str | None
    is_stated: bool


def unit_name(text: str | None) -> str | None:
    """Return the symbol of a unit, however it is spelt."""
    # ImageJ writes letters beyond ASCII as escapes.
    text = re.sub(r"\\u([0-9A-Ca-c][0-9A-Fa-f]{3})", lambda code: chr(int(code[1], 16)), text or "")
    word = normalize("NFKC", text).strip().lower().replace("metre", "meter").removesuffix("s")
    return _SPELLINGS.get(word, word if word in METRES else text.strip() or None)


def in_unit(length: float, unit: str, wanted: str) -> float:
    """Return a length in another unit."""
    given, asked = unit_name(unit) or "", unit_name(wanted) or ""
    if given != asked and not {given, asked} <= METRES.keys():
        raise InputError(f"lengths in {unit!r} cannot be converted to {wanted!r}")
    return length if given == asked else length * METRES[given] / METRES[asked]


def as_scale(x: Any, y: Any, unit: str | None = None, applied: bool = False) -> Scale | None:
    """Return the scale that a file states, or None if it says nothing: 0, NaN, or square pixels."""
    x, y, unit = float(x or 0), float(y or 0), unit and unit_name(unit)
    if not (0 < x < math.inf and 0 < y < math.inf):
        return None
    if unit == PIXELS:
        return None if math.isclose(x, y, rel_tol=1e-3) else Scale(1.0, y / x, PIXELS, applied)
    return Scale(x, y, unit, applied)


def with_spacing(records: list[Record], options: Options) -> list[Record]:
    """Put the user's spacing, or none, in place of the files' scales. It may name columns of the table."""
    if options.scale and not options.spacing:
        return records
    specimens = specimens_in(records)
    for title in options.spacing:
        if isinstance(title, str) and specimens and not any(title in (s.tag.facts or ()) for s in specimens):
            raise InputError(f"{option('spacing')} is {title!r}, which is neither a number nor a column")
    return [_spaced(record, options) if isinstance(record, Specimen) else record for record in records]


def _spaced(specimen: Specimen, options: Options) -> Record:
    tag, own = specimen.tag, specimen.frame.scale
    cells = [(tag.facts or {}).get(side) if isinstance(side, str) else side for side in options.spacing]
    if any(isinstance(cell, str) or (cell is not None and cell < 0) for cell in cells):
        return Fault(f"its spacing is {listed(cells)}, not a positive number", tag)
    if not (own and own.applied):
        scale = (as_scale(cells[0], cells[-1], options.unit) or own) if cells else None
        specimen.frame = specimen.frame._replace(scale=scale)
        tag.notes = tuple(note for note in tag.notes if note != BY_DPI)
    return specimen


def dpi_question(files: Sequence[object]) -> Question:
    """Return the error for TIFF files whose resolutions differ."""
    return Question(
        f"{listed(files, 2)} differ in their dots per inch, which are true of scans and idle in photographs;"
        f" give {option('unit')} to go by them, or scale=False (--no-scale) for pixels",
        "unit",
    )


def common_unit(files: Mapping[Scale | None, object], asked: str | None = None) -> Unit:
    """Return the unit that the user asks for, or else the first of these scales, each with its file."""
    stated = {scale.unit: file for scale, file in files.items() if scale and scale.unit != PIXELS}
    unit = unit_name(asked)
    # A TPS file does not name its unit, and the user's stands for it.
    named = dict.fromkeys([*([unit] if unit else []), *(name or unit for name in stated)])
    if len(named) > 1 and not named.keys() <= METRES.keys():
        kinds = ", ".join(f"{name or 'an unnamed unit'} in {file}" for name, file in stated.items())
        raise Question(
            f"the lengths cannot be brought to one unit: {kinds}. {option('unit')} names an unnamed one,"
            f" and may be any of {', '.join(METRES)}",
            "unit",
        )
    return Unit(next(iter(named), None), bool(stated))


def scale_factors(scales: Sequence[Scale | None], unit: Unit) -> tuple[Floats, Floats, np.ndarray]:
    """Return (specimens, 2) factors into the unit, for the files' numbers and for pixels; and `unscaled`."""
    places = {scale: place for place, scale in enumerate(dict.fromkeys(scales))}
    table = np.empty((len(places), 5))
    for given, place in places.items():
        scale = given or Scale(1.0, 1.0, PIXELS)
        ratio = in_unit(1, scale.unit, unit.name) if unit.name and scale.unit and scale.unit != PIXELS else 1
        x, y = scale.x * ratio, scale.y * ratio
        table[place] = *((ratio, ratio) if scale.applied else (x, y)), x, y, scale.unit == PIXELS
    own = table[list(map(places.__getitem__, scales))]
    return own[:, :2], own[:, 2:4], (own[:, 4] > 0) & unit.is_stated


def take_as_degrees(specimens: Sequence[Specimen], options: Options) -> None:
    """Mark specimens as longitude and latitude, unless their numbers are whole or too large for that."""
    curves = [trace.points for specimen in specimens for trace in specimen.parts.values()]
    if not options.scale or options.spacing or any((abs(points) > (360, 90)).any() for points in curves):
        return
    if any((points % 1 > 0).any() for points in curves):
        for specimen in specimens:
            specimen.frame = specimen.frame._replace(scale=DEGREES, y_down=False)
            specimen.tag.notes += (_PROJECTED,)


def flattened(degrees: Floats) -> Floats:
    """Return (n, 2) longitudes and latitudes as kilometres east and north of their middle.

    The projection is stereographic, which keeps angles, and the Earth is taken for a sphere.
    """
    longitude, latitude = np.radians(degrees).T
    around = np.cos(latitude) * np.exp(1j * longitude)
    around *= np.exp(-1j * np.angle(np.nanmean(around)))
    upward = around.real + 1j * np.sin(latitude)
    upward *= np.exp(-1j * np.angle(np.nanmean(upward)))
    return 2 * _EARTH_RADIUS * np.column_stack([around.imag, upward.imag]) / (1 + upward.real[:, None])
