"""A user's corrections to a fit, from the table that the report saves to what the core takes."""

import csv
import io
import os
import re
from collections import Counter
from pathlib import Path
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


def read_corrections(source: Any, outlines: Outlines) -> list[Correction]:
    """Return the rows of a CSV file or a DataFrame, or refuse any that does not suit these specimens."""
    if source is None:
        return []
    import pandas

    where = os.fspath(source) if isinstance(source, str | os.PathLike) else "the corrections"
    try:
        table = pandas.DataFrame(
            _read_rows(Path(source)) if isinstance(source, str | os.PathLike) else source
        )
    except (OSError, ValueError, TypeError, csv.Error) as error:
        raise InputError(f"cannot read {where}: {getattr(error, 'strerror', None) or error}") from None
    columns = {str(title).strip().casefold(): as_labels(cells) for title, cells in table.items()}
    if len(table.columns) and not {"name", "action"} <= columns.keys():
        raise InputError(
            f"{where} must have the columns 'name' and 'action', not only {listed(list(columns), 9)}"
        )
    counts, corrections = Counter(outlines.names), []
    for number, cells in enumerate(zip(*columns.values(), strict=True), 1):
        try:
            corrections += (
                [_checked(dict(zip(columns, cells, strict=True)), counts, outlines)] if any(cells) else []
            )
        except InputError as error:
            raise InputError(f"{where}, correction {number}: {error}") from None
    return corrections


def rows_named(corrections: list[Correction], outlines: Outlines, action: str | None = None) -> Rows:
    """Return the specimens that have an action or, with none, all that the corrections speak of."""
    names = {row["name"] for row in corrections if action in (None, row["action"])}
    names |= {row["like"] for row in corrections if action is None and row["like"]}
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


def _read_rows(path: Path) -> list[dict[str, str]]:
    text = path.read_text("utf-8-sig")
    if not (header := re.search(r"^(?=.*\bname\b).*\baction\b.*", text, re.IGNORECASE | re.MULTILINE)):
        raise ValueError("no line has the titles 'name' and 'action'")
    titles, *rows = csv.reader(
        io.StringIO(text[header.start() :]), delimiter=max(",;\t", key=header[0].count)
    )
    return [dict(zip(titles, row, strict=False)) for row in rows]


def _checked(cells: dict[str, str], counts: Counter[str], outlines: Outlines) -> Correction:
    row: Correction = {title: unguarded(cells.get(title, "")) for title in _TEXTS}
    row["name"] = row["name"] if counts[row["name"]] else row["name"].strip()
    row["action"] = " ".join(re.split(r"[\s_-]+", row["action"].strip().casefold()))
    if row["action"] not in _ACTIONS:
        raise InputError(f"the action is {cells['action']!r}, not one of {listed(_ACTIONS, 9)}")
    for name in (name for name in (row["name"], row["like"] or row["name"]) if counts[name] != 1):
        raise InputError(f"{'several specimens are' if counts[name] else 'no specimen is'} called {name!r}")
    check_part_names([row["part"]] * bool(row["part"]), outlines.parts, f"specimen {row['name']!r}")
    for title in _NUMBERS:
        text = cells.get(title, "").strip()
        if text and not re.fullmatch(
            r"\d{1,9}(\.0*)?" if title == "mark" else r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?", text
        ):
            raise InputError(f"{title} is {text!r}, which is not a {'whole ' * (title == 'mark')}number")
        row[title] = (int if title == "mark" else float)(float(text.replace(",", "."))) if text else None
    needed = ["mark", "x", "y"] * (row["action"] == "place" or row["x"] is not None)
    for title in (title for title in needed + ["like_x", "like_y"] * bool(row["like"]) if row[title] is None):
        raise InputError(f"to {row['action']} {row['name']!r}, it needs {title}")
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
