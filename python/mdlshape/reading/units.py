"""From pixels and degrees to one unit of length for a whole set."""

import math
import re
from typing import Any
from unicodedata import normalize

import numpy as np

from ..errors import InputError, listed, notify
from ..specimens.packing import Floats
from .options import Options, option
from .records import Record, Scale

METRES = {"nm": 1e-9, "µm": 1e-6, "mm": 1e-3, "cm": 1e-2, "in": 0.0254, "m": 1.0, "km": 1e3}
PIXELS = "px"
"""The unit of a scale that says only how oblong the pixels are."""
DEGREES = Scale(1.0, 1.0, "km", applied=True, spherical=True)
"""The scale of longitude and latitude, which `flattened` turns into kilometres."""
BY_DPI = (
    f"sizes follow the dots per inch of TIFF files; if these are not scans, give {option('spacing')} or"
    " scale=False (--no-scale)"
)

_SPELLINGS = {
    **dict.fromkeys(("um", "μm", "micron", "micrometer"), "µm"),
    **dict.fromkeys(("inch", "inche"), "in"),
    **{"nanometer": "nm", "millimeter": "mm", "centimeter": "cm", "meter": "m", "kilometer": "km"},
    "pixel": PIXELS,
}
_EARTH_RADIUS = 6371.0088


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


def give_spacing(records: list[Record], options: Options) -> None:
    """Put the spacing that the user gives, as numbers or as columns of the table, in place of the files'."""
    for title in options.spacing:
        if isinstance(title, str) and records and not any(title in (r.facts or ()) for r in records):
            raise InputError(f"{option('spacing')} is {title!r}, which is neither a number nor a column")
    for record in records:
        cells = [(record.facts or {}).get(s) if isinstance(s, str) else s for s in options.spacing]
        if any(isinstance(cell, str) or (cell is not None and cell < 0) for cell in cells):
            record.problem = f"its spacing is {listed(cells)}, not a positive number"
        elif not (record.scale and record.scale.applied):
            record.scale = as_scale(cells[0], cells[-1], options.unit) or record.scale


def scaling(
    records: list[Record], whole: list[Record], options: Options
) -> tuple[Floats, Floats, dict[str, Any]]:
    """Return (records, 2) factors for the points and for pixels, and the `unit` and `unscaled` of the set."""

    def scale_of(record: Record) -> Scale | None:
        wanted = options.scale or options.spacing or (record.scale and record.scale.applied)
        return record.scale if wanted else None

    unit, ones = unit_name(options.unit), np.ones((len(records), 2))
    stated = {scale.unit: record for record in whole if record.scale and (scale := scale_of(record))}
    units = [name for name in stated if name != PIXELS]
    if unit and not units and any(record.by_value for record in whole):
        raise InputError(f"the masks are in pixels, so {option('unit')} needs {option('spacing')}")
    if not stated:
        return ones, ones, {"unit": unit}
    if not unit and len(by_dpi := {r.scale: r.file for r in whole if BY_DPI in r.notes}) > 1:
        raise InputError(
            f"{listed([*by_dpi.values()], 2)} differ in their dots per inch, which are true of scans and idle"
            f" in photographs; give {option('unit')} to go by them, or scale=False (--no-scale) for pixels"
        )
    # A TPS file does not name its unit, and the user's stands for it.
    named = dict.fromkeys([unit] * bool(unit) + [name or unit for name in units])
    if len(named) > 1 and not named.keys() <= METRES.keys():
        kinds = ", ".join(f"{name or 'an unnamed unit'} in {stated[name].file}" for name in units)
        raise InputError(
            f"the lengths cannot be brought to one unit: {kinds}. {option('unit')} names an unnamed one,"
            f" and may be any of {', '.join(METRES)}"
        )
    unit = next(iter(named), None)
    ratios = {name: in_unit(1, name, unit) for name in units if name and unit}
    scales = [scale_of(record) or Scale(1.0, 1.0, PIXELS) for record in records]
    own = np.array([(scale.x, scale.y) for scale in scales])
    converted = np.array([[ratios.get(scale.unit or "", 1.0)] for scale in scales])
    factors = np.where([[scale.applied] for scale in scales], 1, own) * converted
    known: dict[str, Any] = {"unit": unit}
    if units and (PIXELS in stated or not all(map(scale_of, whole))):
        known["unscaled"] = np.array([scale.unit == PIXELS for scale in scales])
        if bare := [records[i].name for i in np.flatnonzero(known["unscaled"])]:
            notify(f"specimens that have no scale are modelled, but have no size: {listed(bare)}")
    return factors, own * converted, known


def take_as_degrees(records: list[Record], options: Options) -> None:
    """Mark records as longitude and latitude, unless their numbers are whole or too large for that."""
    if not options.scale or options.spacing or any((abs(r.points) > (360, 90)).any() for r in records):
        return
    if any((record.points % 1 > 0).any() for record in records):
        note = "longitude and latitude became kilometres, which scale=False (--no-scale) prevents"
        for record in records:
            record.scale, record.y_down, record.notes = DEGREES, False, (*record.notes, note)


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
