"""What the columns beside the coordinates say of each outline: its name, label, ends, scale and facts."""

import re
from collections.abc import Iterable
from typing import Any
from unicodedata import normalize

import numpy as np

from ..._support.rows import Rows
from ...errors import InputError, listed, notify
from ...specimens.parts import ENDS, UNNAMED
from ..options import Options
from ..records import Record
from ..units import as_scale, take_as_degrees
from .numerals import as_numbers, decimal_mark, is_number
from .table import GAPS, MISSING, Table, comparable
from .titles import FRAME_TITLES, unit_of, words

_CLOSED = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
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


def give_unit(records: list[Record], table: Table, x: int, y: int, options: Options) -> None:
    """Give the outlines the unit that the titles of x and y state: one of length, or degrees."""
    units = {unit_of(table.titles[x]), unit_of(table.titles[y])} - {None}
    if words(table.titles[y])[:1] in (("lat",), ("latitude",)):
        take_as_degrees(records, options)
    elif len(units) > 1:
        raise InputError(f"{table.titles[x]!r} and {table.titles[y]!r} differ in unit; convert one of them")
    for unit in units:
        for record in records:
            record.scale = record.scale or as_scale(1, 1, unit, applied=True)


def describe(
    records: list[Record], table: Table, rows: Rows, labels: list[int], names: list[int], extra: list[int]
) -> None:
    """Give each outline its label, ends, direction of y, scale, and `extra` facts, from one row each."""
    for record, label in zip(records, joined_labels(table.texts(c, rows) for c in labels), strict=False):
        record.label = label
    for column in table.with_role("closed"):
        for record, text in zip(records, table.texts(column, rows), strict=True):
            record.closed = _CLOSED.get(text.lower())
    for column in table.with_role("ends"):
        for record, text in zip(records, map(str.lower, table.texts(column, rows)), strict=True):
            if text in ENDS:
                record.ends, record.closed = text, None if text == "points" else text == "closed"
    for column in table.with_role("y_axis"):
        for record, text in zip(records, table.texts(column, rows), strict=True):
            record.y_down = _Y_DOWN.get(text.lower())
    for column in table.with_role("pixel_centre"):
        for record, centre in zip(records, table.numbers(column)[rows].tolist(), strict=True):
            record.corner_origin = centre == 0.5
    sides = [table.numbers(c)[rows].tolist() for role in FRAME_TITLES[1:3] for c in table.with_role(role)]
    units = [table.texts(column, rows) for column in table.with_role("length_unit")]
    if sides or units:
        sides, units = sides or [[1.0] * len(rows)], units or [[""] * len(rows)]
        for record, x, y, unit in zip(records, sides[0], sides[-1], units[0], strict=True):
            record.scale = as_scale(x, y, unit or None, applied=True)
    given = [record.name for record in records]
    facts = {
        table.distinct_titles[column]: typed_cells(table, column, rows)
        for column in extra
        if table.titles[column]
        and not (column in names and (len(names) == 1 or table.texts(column, rows) == given))
        and not (column in labels and table.titles[column] == "label")
    }
    for record, cells in zip(records, zip(*facts.values(), strict=True), strict=False):
        record.facts = dict(zip(facts, cells, strict=True))


def tell_specimens_apart(records: list[Record]) -> None:
    """Join the parts that share a name. Specimen 1 of one species may follow specimen 1 of another."""
    repeated = len({(record.name, record.part) for record in records}) < len(records)
    for record in records:
        record.part = comparable(record.part or UNNAMED)
        record.specimen = (comparable(record.name or ""), repeated and record.label)


def typed_cells(table: Table, column: int, rows: Rows | slice = slice(None)) -> list[Any]:
    """Return some cells as numbers or as flags if all are such, and else as text. Missing ones are None.

    Codes such as 007 stay text.
    """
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
