"""What the columns beside the coordinates say of each outline: its name, label, ends, scale and facts."""

import re
from collections.abc import Iterable, Sequence
from typing import Any
from unicodedata import normalize

import numpy as np

from ..._support.rows import Rows
from ...errors import InputError, listed, notify
from ...specimens.frames import EITHER, LENGTHS
from ...specimens.parts import ENDS, UNNAMED
from ..gathering import gathered
from ..options import Options
from ..records import Frame, Specimen, Tag, Trace
from ..units import as_scale, take_as_degrees
from .numerals import as_numbers, decimal_mark, is_number
from .table import GAPS, MISSING, Table, comparable
from .titles import FRAME_TITLES, unit_of, words

_ENDS_IF_CLOSED = dict.fromkeys(("true", "yes", "1"), "closed") | dict.fromkeys(("false", "no", "0"), "fixed")
_Y_DOWN = {"down": True, "up": False}
_OWN_ROLES = ("closed", "ends", "estimated", *FRAME_TITLES)
# Digits that a number would not give back.
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")


def own_columns(table: Table) -> list[int]:
    """Return the columns that describe the points, as mdlshape writes them, and not the specimens."""
    return [column for role in _OWN_ROLES for column in table.with_role(role)]


def part_columns(table: Table, free: list[int], options: Options) -> list[int]:
    """Return the column of parts, if there is one. Where parts are asked for, a column of classes serves."""
    columns = table.with_role("part")
    if options.wants_parts and options.part != ("1",) and not options.label:
        columns += table.with_role("label")
    return [column for column in columns if column in free][:1]


def joined_names(table: Table, columns: list[int], rows: Rows) -> list[str] | list[None]:
    """Return a name for each of some rows: from one column if that tells them apart, else from all."""
    if not columns:
        return [None] * len(rows)
    texts = [table.texts(column, rows) for column in columns]
    if len(texts) == 1:
        return texts[0]
    whole = list(zip(*texts, strict=True))
    count = len(set(whole))
    return next((names for names in texts if len(set(names)) == count), None) or list(map("_".join, whole))


def joined_labels(columns: Iterable[list[str]], gaps: tuple[str, ...] = GAPS) -> list[str]:
    """Return the group of each row, from one column or several. A gap is no group."""
    return [
        "" if any(t.lower() in gaps for t in row) else "_".join(row) for row in zip(*columns, strict=True)
    ]


def described(
    traces: list[Trace],
    names: Sequence[str | None],
    table: Table,
    rows: Rows,
    xy: Sequence[int],
    labels: list[int],
    name_columns: list[int],
    extra: list[int],
    options: Options,
) -> list[Specimen]:
    """Return a specimen of each trace, with the label, ends, frame and `extra` facts of one row each."""
    specimens = [
        Specimen(Tag(name, table.place(row)), {UNNAMED: trace}, frame)
        for trace, name, row, frame in zip(
            _with_ends(traces, table, rows), names, rows.tolist(), _frames(table, rows, *xy), strict=True
        )
    ]
    for specimen, label in zip(specimens, joined_labels(table.texts(c, rows) for c in labels), strict=False):
        specimen.tag.label = label
    facts = {
        table.distinct_titles[column]: typed_cells(table, column, rows)
        for column in extra
        if table.titles[column]
        and not (column in name_columns and (len(name_columns) == 1 or table.texts(column, rows) == names))
        and not (column in labels and table.titles[column] == "label")
    }
    for specimen, cells in zip(specimens, zip(*facts.values(), strict=True), strict=False):
        specimen.tag.facts = dict(zip(facts, cells, strict=True))
    if words(table.titles[xy[1]])[:1] in (("lat",), ("latitude",)):
        take_as_degrees(specimens, options)
    return specimens


def with_parts_gathered(rows: list[Specimen], parts: list[str]) -> list[Specimen]:
    """Join the parts that share a name. Specimen 1 of one species may follow specimen 1 of another."""
    repeated = len({(row.tag.name, part) for row, part in zip(rows, parts, strict=True)}) < len(rows)
    return gathered(
        ((comparable(row.tag.name or ""), repeated and row.tag.label), (comparable(part or UNNAMED), row))
        for row, part in zip(rows, parts, strict=True)
    )


def _with_ends(traces: list[Trace], table: Table, rows: Rows) -> list[Trace]:
    for role, meanings in ("closed", _ENDS_IF_CLOSED), ("ends", {kind: kind for kind in ENDS}):
        for column in table.with_role(role):
            kinds = (meanings.get(text.lower()) for text in table.texts(column, rows))
            traces = [t._replace(ends=kind) if kind else t for t, kind in zip(traces, kinds, strict=True)]
    return traces


def _frames(table: Table, rows: Rows, x: int, y: int) -> list[Frame]:
    """Return what the titles of x and y, and the columns of `FRAME_TITLES`, say of some rows."""
    units = {unit_of(table.titles[x]), unit_of(table.titles[y])} - {None}
    if len(units) > 1:
        raise InputError(f"{table.titles[x]!r} and {table.titles[y]!r} differ in unit; convert one of them")
    titled_scale = as_scale(1, 1, units.pop(), applied=True) if units else None
    counts_rows = words(table.titles[y])[:1] in (("row",), ("axis",)) and "y" not in words(table.titles[y])
    columns = {role: column for role in FRAME_TITLES for column in table.with_role(role)}

    def frame_of(row: int) -> Frame:
        texts = {role: table.texts(column, slice(row, row + 1))[0] for role, column in columns.items()}
        numbers = {
            role: table.numbers(c)[row]
            for role, c in columns.items()
            if role not in ("y_axis", "length_unit")
        }
        scale = None
        if columns.keys() & {"units_per_pixel", "units_per_row", "length_unit"}:
            across = numbers.get("units_per_pixel", numbers.get("units_per_row", 1))
            scale = as_scale(
                across, numbers.get("units_per_row", across), texts.get("length_unit") or None, applied=True
            )
        y_down = counts_rows or _Y_DOWN.get(texts.get("y_axis", "").lower())
        scale = scale or titled_scale
        are_lengths = scale and scale.unit and not columns.keys() & {"units_per_pixel", "units_per_row"}
        from_corner = bool(numbers.get("pixel_centre") == 0.5)
        return Frame(y_down, scale, from_corner, traced_on=LENGTHS if are_lengths else EITHER)

    if not columns:
        return [frame_of(0)] * len(rows)
    keys = list(zip(*(table.columns[column][rows].tolist() for column in columns.values()), strict=True))
    frames = {key: frame_of(row) for key, row in dict(zip(keys, rows.tolist(), strict=True)).items()}
    return [frames[key] for key in keys]


def typed_cells(table: Table, column: int, rows: Rows | slice = slice(None)) -> list[Any]:
    """Return some cells as numbers or as flags if all are such, and else as text. Missing ones are None.

    Codes such as 007 stay text.
    """
    if table.columns[column].dtype.kind in "iu" and abs(table.columns[column][rows]).max(initial=0) < 1e15:
        return table.columns[column][rows].tolist()
    texts = table.texts(column, rows)
    distinct = {text for text in set(texts) if text.lower() not in GAPS}
    filled = {t for t in distinct if t.lower() not in MISSING and not _SPREADSHEET_ERROR.fullmatch(t)}
    words = sorted(text for text in filled if not is_number(normalize("NFKC", text)))
    values: dict[str, Any] = {}
    if filled and {text.lower() for text in words} <= {"true", "false"} and len(words) == len(filled):
        values = {text: text.lower() == "true" for text in filled}
    elif filled and not words and not any(map(_CODE.fullmatch, filled)):
        # A sheet's or a DataFrame's own numbers are spelt with a point, whatever its text cells have.
        spelt = any(isinstance(cell, str) and cell in filled for cell in table.columns[column][rows].tolist())
        values = _numbers(list(filled), table.decimal if spelt else ".")
    elif 0 < 4 * len(words) < len(filled) - len(words):
        notify(f"column {table.titles[column]!r} was kept as text, since it has {listed(words, 3)}")
    values = values or {text: comparable(text) for text in distinct}
    return [values.get(text) for text in texts]


def _numbers(texts: list[str], decimal: str | None) -> dict[str, Any]:
    numbers = as_numbers(np.array(texts, object), decimal or decimal_mark(texts, comma_separated=True))
    if not np.isfinite(numbers).all():
        return {}
    whole = (numbers == numbers.round()).all() and abs(numbers).max() < 2**53
    return dict(zip(texts, numbers.astype(int if whole else float).tolist(), strict=True))
