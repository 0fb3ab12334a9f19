"""Wide tables: a row for each outline."""

from collections.abc import Sequence

import numpy as np

from ...errors import InputError
from ...specimens.parts import UNNAMED
from ...specimens.point_names import numbers_of
from ..layouts import MATRIX_LAYOUTS, layout_note, likeliest_layout, matrix_shapes
from ..options import Options
from ..records import (
    NUMBERED,
    USUALLY_LANDMARKS,
    Flaw,
    Specimen,
    Tag,
    Trace,
    check_count,
    counted_from,
    unpadded,
)
from .columns import described, joined_names, own_columns, part_columns, with_parts_gathered
from .table import Table
from .titles import numbered_columns, role, words

_MORPHOJ_TITLES = (("raw", "coord"), ("proc", "coord"))

Pairs = Sequence[Sequence[int]]
"""The columns of each point's x and y."""


def wide_outlines(table: Table, pairs: dict[str, tuple[int, int]], options: Options) -> list[Specimen]:
    """Return the outlines of a table whose titles name or number its pairs of x and y."""
    columns = [column for pair in pairs.values() for column in pair]
    layout = options.layout
    if layout is None and all(map(table.counts_rows, set(table.everything) - set(columns))):
        # With nothing to name the rows, x1 and y1 may as well be the first outline as the first point.
        layout = likeliest_layout(table.matrix(columns), ("rows-xyxy", "column-pairs"))
    if layout == "column-pairs":
        return _noted(_by_columns(table, columns, layout), layout, options)
    names = tuple(pairs)
    if not numbers_of(names):
        ends = "points"
    else:
        ends = USUALLY_LANDMARKS if {"lm", "landmark"} & {*words(names[0])} else NUMBERED
    return _by_rows(table, list(pairs.values()), ends, names, options)


def matrix_outlines(table: Table, columns: list[int], options: Options) -> list[Specimen]:
    """Return the outlines of a block of numbers whose titles, if it has any, say nothing of its layout."""
    columns = [column for column in columns if role(table.titles[column]) is None]
    columns = (numbered := numbered_columns(table.titles, columns)) or columns
    if len(columns) < 2:
        raise InputError("it has no columns of coordinates")
    named = any(table.texts(column, slice(1)) != [""] for column in range(min(columns)))
    first = table.numbers(columns[0])
    if len(columns) % 2 and np.all(first == np.floor(first)) and len(set(first.tolist())) == len(first):
        columns, named = columns[1:], named or not table.counts_rows(columns[0])
    columns = columns if numbered else list(range(columns[0], columns[-1] + 1))
    # MorphoJ calls its columns RawCoord1 and so on. Each landmark has its x and then its y.
    is_morphoj = words(table.titles[columns[0]])[:2] in _MORPHOJ_TITLES
    stated = options.layout or ("rows-xyxy" if is_morphoj else None)
    layout = matrix_shapes(table.matrix(columns), stated, MATRIX_LAYOUTS[: 2 if named else None])[0]
    if not layout.startswith("rows"):
        return _noted(_by_columns(table, columns, layout), layout, options)
    pairs = matrix_shapes(np.array([columns]), layout)[1][0].tolist()
    ends = USUALLY_LANDMARKS if "coord" in words(table.titles[columns[0]]) else NUMBERED
    specimens = _by_rows(table, pairs, ends, counted_from(1, len(pairs)), options, layout == "rows-xyxy")
    return _noted(specimens, layout, options)


def _noted(specimens: list[Specimen], layout: str, options: Options) -> list[Specimen]:
    if options.layout is None:
        for specimen in specimens:
            specimen.tag.notes += (layout_note(layout),)
    return specimens


def _by_rows(
    table: Table,
    pairs: Pairs,
    ends: str,
    point_names: tuple[str, ...],
    options: Options,
    may_end_early: bool = True,
) -> list[Specimen]:
    check_count(len(table))
    columns = [column for pair in pairs for column in pair]
    shapes = table.matrix(columns).reshape(len(table), -1, 2)
    rows, free = np.arange(len(table)), sorted(set(table.everything) - {*columns, *own_columns(table)})
    parts = part_columns(table, [c for c in free if c not in table.find_names(options.name_column)], options)
    named = _name_columns(table, [column for column in free if column not in parts], parts, options)
    names = joined_names(table, named, rows)
    # A column such as `structure` says only what each specimen is, unless some have several rows.
    parts = parts if options.wants_parts or (named and len(set(names)) < len(names)) else []
    traces = [Trace(shape, ends, point_names) for shape in shapes]
    for row in np.flatnonzero(~np.isfinite(shapes).all((1, 2))).tolist():
        traces[row] = _with_flaw(traces[row], table, row, columns, may_end_early)
    for row in table.overlong_rows():
        traces[row] = traces[row]._replace(flaw=Flaw(table.overlong_problem()))
    labels = [table.find(title, "label") for title in options.label]
    labels = labels or [column for column in table.with_role("label") if column not in parts][:1]
    extra = [column for column in free if column not in parts and (column or not table.counts_rows(column))]
    specimens = described(traces, names, table, rows, pairs[0], labels, named, extra, options)
    return with_parts_gathered(specimens, table.texts(parts[0])) if parts else specimens


def _with_flaw(trace: Trace, table: Table, row: int, columns: list[int], may_end_early: bool) -> Trace:
    """Return a row in which some cells are no numbers: words, gaps, or what fills up a shorter outline."""
    bad = np.flatnonzero(~np.isfinite(trace.points))
    if garbled := [place for place in bad if not table.is_missing(row, columns[place])]:
        return trace._replace(flaw=Flaw(table.bad_cell(row, columns[garbled[0]])))
    shorter = unpadded(trace)
    if len(shorter.points) < len(trace.points) and not may_end_early:
        return trace._replace(flaw=Flaw("its row is shorter than the others"))
    if bad[0] >= shorter.points.size:
        return trace if trace.ends == "points" else shorter
    return shorter._replace(flaw=Flaw(table.bad_cell(row, columns[bad[0]]), is_gap=True))


def _by_columns(table: Table, columns: list[int], layout: str) -> list[Specimen]:
    shapes = matrix_shapes(table.matrix(columns), layout)[1]
    step = 2 if layout == "column-pairs" else 1
    specimens = []
    for shape, column in zip(shapes, columns[::step], strict=True):
        title = table.titles[column]
        if step == 2:
            title = (
                title.removesuffix("x").removesuffix("X").removeprefix("x").removeprefix("X").strip("_.- ")
            )
        specimens.append(
            Specimen(Tag(title or None, f"column {column + 1}"), {UNNAMED: unpadded(Trace(shape))})
        )
    return specimens


def _name_columns(table: Table, free: list[int], parts: list[int], options: Options) -> list[int]:
    if options.name_column:
        return table.find_names(options.name_column)
    filled = [column for column in free if any(table.texts(column))]
    if titled := [column for column in filled if role(table.titles[column]) == "name"]:
        return titled
    candidates = [column for column in filled if column == 0 or not table.is_numeric(column)]
    distinct = [
        c for c in candidates if len(set(zip(*map(table.texts, [c, *parts]), strict=True))) == len(table)
    ]
    return sorted(distinct, key=table.counts_rows)[:1]
