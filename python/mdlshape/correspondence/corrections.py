"""A user's corrections to a fit, from the table that the report saves to what the core takes."""

import os
import re
from typing import Any

import numpy as np

from .._support.cell_text import unguarded
from .._support.rows import Rows
from ..errors import InputError, listed
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Part, Parts, check_part_names
from ..specimens.table import as_labels
from .landmarks import FARTHEST, locate_points

Correction = dict[str, Any]
"""A row of the table, with "" for an empty text and None for an empty number."""

CoreCorrection = tuple[str, int, int, int, float]

_TEXTS, _NUMBERS = ("name", "action", "part", "like"), ("mark", "x", "y", "like_x", "like_y")
_OF_SPECIMENS = {"mirror": "flip", "no mirror": "unflip", "leave out": "leave out"}
_OF_CURVES = ("turn", "reverse", "place")
_ACTIONS = (*_OF_CURVES, *_OF_SPECIMENS, "keep")


class CorrectionTable:
    """The rows of a CSV file, a DataFrame or a result's `corrections`, or of None, not yet checked."""

    def __init__(self, source: Any) -> None:
        self._where = os.fspath(source) if isinstance(source, str | os.PathLike) else "the corrections"
        columns = {title.strip().casefold(): cells for title, cells in _columns_of(source).items()}
        if columns and not {"name", "action"} <= columns.keys():
            raise InputError(
                f"{self._where} must have the columns 'name' and 'action', not only"
                f" {listed(list(columns), 9)}"
            )
        self._rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]

    @property
    def names(self) -> set[str]:
        """The names of the specimens that it speaks of, without the spaces round them."""
        return {row.get(title, "").strip() for row in self._rows for title in ("name", "like")} - {""}

    def checked(self, outlines: Outlines) -> list[Correction]:
        """Return the rows, or refuse one that does not suit the specimens that have its `names`."""
        # A spreadsheet shows no spaces round a name, so they do not count.
        named: dict[str, list[str]] = {}
        for name in outlines.names if self._rows else ():
            named.setdefault(name.strip(), []).append(name)
        corrections = []
        for number, cells in enumerate(self._rows, 1):
            if not "".join(cells.values()).strip():
                continue
            try:
                corrections.append(_checked(cells, named, outlines))
            except InputError as error:
                raise InputError(f"{self._where}, correction {number}: {error}") from None
        return corrections


def rows_named(corrections: list[Correction], outlines: Outlines) -> Rows:
    """Return all the specimens that the corrections speak of."""
    names = {row["name"] for row in corrections} | {row["like"] for row in corrections if row["like"]}
    return np.flatnonzero([name in names for name in outlines.names] if names else [])


def for_core(
    corrections: list[Correction], outlines: Outlines, parts: Parts, before: Floats
) -> list[CoreCorrection]:
    """Return the corrections as the core takes them, given the (specimens, marks) positions without any."""
    rows = {name: row for row, name in enumerate(outlines.names)}
    # A specimen's side has to be settled before its curves.
    found: list[CoreCorrection] = [
        (_OF_SPECIMENS[own["action"]], rows[own["name"]], 0, 0, 0.0)
        for own in corrections
        if own["action"] in _OF_SPECIMENS
    ]
    for own in (own for own in corrections if own["action"] in _OF_CURVES):
        row, part = rows[own["name"]], _curve_of(own, outlines, rows[own["name"]], parts)
        who, positions = outlines.describe(row, part.name), before[:, part.marks]
        if own["x"] is None:
            if part.closed and own["action"] == "reverse":
                raise InputError(
                    f"{who} is closed, so its marks run one way round; to change that, mirror it"
                )
            mark, position = 0, positions[row, part.size // 2 if part.closed else -1]
        else:
            mark, position = own["mark"], _located(outlines, row, part, own["x"], own["y"])
            if own["like"]:
                there = _located(outlines, rows[own["like"]], part, own["like_x"], own["like_y"])
                misses = abs(positions[rows[own["like"]]] - there)
                misses = np.minimum(misses, 1 - misses) if part.closed else misses
                # The marks may since have been numbered otherwise.
                mark = mark if mark < part.size and misses[mark] < 0.01 else int(misses.argmin())
            if mark >= part.size:
                raise InputError(
                    f"a correction names mark {mark} of {who}, whose marks are 0 to {part.size - 1}"
                )
        found.append(
            ("place" if own["action"] == "place" else "turn", row, parts.curves.index(part), mark, position)
        )
    # A placed mark is no wish to reverse an open curve.
    turned = {own[1:3] for own in found if own[0] == "turn"}
    for row, curve in sorted({own[1:3] for own in found if own[0] == "place"} - turned):
        if not (part := parts.curves[curve]).closed:
            found.append(("turn", row, curve, 0, before[row, part.marks.start]))
    return found


def check_obeyed(
    corrections: list[CoreCorrection], outlines: Outlines, parts: Parts, positions: Floats
) -> None:
    """Refuse a result in which a mark is not where it was placed, or a curve is not turned as it was."""
    for action, row, curve, mark, position in (own for own in corrections if own[0] in _OF_CURVES):
        part = parts.curves[curve]
        miss, who = abs(positions[row, part.marks.start + mark] - position), outlines.describe(row, part.name)
        miss = min(miss, 1 - miss) if part.closed else miss
        if action == "place" and miss > 1e-4:
            raise InputError(
                f"mark {mark} of {who} cannot go where it was placed: that is too near another placed mark, a"
                " landmark or a fixed end, or on the wrong side of one"
            )
        if miss > 0.25:
            raise InputError(
                f"{who} cannot be turned as the corrections say: another of them, a landmark or start='given'"
                " (--start given) holds it"
            )


def _columns_of(source: Any) -> dict[str, list[str]]:
    if source is None or (isinstance(source, list) and not source):
        return {}
    if isinstance(source, str | os.PathLike):
        from ..reading.tables.loading import load_table

        table = load_table(source)
        return {title: list(table.texts(column)) for column, title in enumerate(table.titles)}
    import pandas

    try:
        frame = pandas.DataFrame(source)
    except (ValueError, TypeError) as error:
        raise InputError(f"cannot read the corrections: {error}") from None
    return {str(title): [unguarded(cell) for cell in as_labels(cells)] for title, cells in frame.items()}


def _checked(cells: dict[str, str], named: dict[str, list[str]], outlines: Outlines) -> Correction:
    row: Correction = {title: cells.get(title, "") for title in _TEXTS}
    row["action"] = " ".join(re.split(r"[\s_-]+", row["action"].strip().casefold()))
    if row["action"] not in _ACTIONS:
        raise InputError(f"the action is {cells['action']!r}, not one of {listed(_ACTIONS, 9)}")
    for title in ("name", "like") if row["like"] else ("name",):
        if len(found := named.get(row[title].strip(), [])) != 1:
            raise InputError(
                f"{'several specimens are' if found else 'no specimen is'} called {row[title]!r}"
            )
        row[title] = found[0]
    check_part_names([row["part"]] if row["part"] else [], outlines.parts, f"specimen {row['name']!r}")
    for title in _NUMBERS:
        text = cells.get(title, "").strip()
        if text and not re.fullmatch(
            r"\d{1,9}(\.0*)?" if title == "mark" else r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?", text
        ):
            kind = "whole number" if title == "mark" else "number"
            raise InputError(f"{title} is {text!r}, which is not a {kind}")
        row[title] = (int if title == "mark" else float)(float(text.replace(",", "."))) if text else None
    needed = ["mark", "x", "y"] if row["action"] == "place" or row["x"] is not None else []
    if row["like"]:
        needed += ["like_x", "like_y"]
    if absent := [title for title in needed if row[title] is None]:
        raise InputError(f"to {row['action']} {row['name']!r}, it needs {absent[0]}")
    return row


def _curve_of(correction: Correction, outlines: Outlines, row: int, parts: Parts) -> Part:
    curves = [part for part in parts.curves if correction["part"] in ("", part.name)]
    if len(curves) != 1 or row not in outlines.having(curves[0].name):
        raise InputError(
            f"to {correction['action']} {outlines.describe(row)}, the column 'part' must name a curve of it"
        )
    return curves[0]


def _located(outlines: Outlines, row: int, part: Part, x: float, y: float) -> float:
    position, distance = locate_points(
        outlines[row : row + 1], part.name, part.ends, np.array([[[x, y]]]), 1
    ).flat
    if not distance <= FARTHEST:
        raise InputError(
            f"a correction has the point {(x, y)}, which is not on {outlines.describe(row, part.name)}"
        )
    return float(position)
