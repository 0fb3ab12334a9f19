"""Wide tables: a row for each outline."""

import numpy as np

from ...errors import InputError
from ..layouts import MATRIX_LAYOUTS, likeliest_layout, matrix_shapes
from ..options import Options
from ..records import Record, check_count, padded
from .columns import describe, give_unit, joined_names, own_columns, part_columns, tell_specimens_apart
from .table import Table
from .titles import numbered_columns, role


def wide_outlines(table: Table, pairs: list[tuple[int, int]], options: Options) -> list[Record]:
    """Return the outlines of a table whose titles number its pairs of x and y."""
    columns = [column for pair in pairs for column in pair]
    layout = options.layout
    if layout is None and all(map(table.counts_rows, set(table.everything) - set(columns))):
        # With nothing to name the rows, x1 and y1 may as well be the first outline as the first point.
        layout = likeliest_layout(table.matrix(columns), ("rows-xyxy", "column-pairs"))
    if layout == "column-pairs":
        return _by_columns(table, columns, layout)
    return _by_rows(table, pairs, options)


def matrix_outlines(table: Table, columns: list[int], options: Options) -> list[Record]:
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
    layout = matrix_shapes(table.matrix(columns), options.layout, MATRIX_LAYOUTS[: 2 if named else None])[0]
    if not layout.startswith("rows"):
        return _by_columns(table, columns, layout)
    pairs = matrix_shapes(np.array([columns]), layout)[1][0]
    records = _by_rows(table, pairs.tolist(), options)
    for record in records:
        if layout == "rows-xxyy" and len(record.points) < len(pairs):
            record.with_gaps, record.problem = None, record.problem or "its row is shorter than the others"
    return records


def _by_rows(table: Table, pairs: list[tuple[int, int]], options: Options) -> list[Record]:
    check_count(len(table))
    columns = [column for pair in pairs for column in pair]
    shapes = table.matrix(columns).reshape(len(table), -1, 2)
    rows, free = np.arange(len(table)), sorted(set(table.everything) - {*columns, *own_columns(table)})
    parts = part_columns(table, [c for c in free if c not in table.find_names(options.name_column)], options)
    named = _name_columns(table, [column for column in free if column not in parts], parts, options)
    names = joined_names(table, named, rows)
    # A column such as `structure` says only what each specimen is, unless some have several rows.
    parts = parts if options.wants_parts or (named and len(set(names)) < len(names)) else []
    records = [
        Record(shape, name, table.place(row))
        for row, (shape, name) in enumerate(zip(shapes, names, strict=True))
    ]
    for row in np.flatnonzero(~np.isfinite(shapes).all((1, 2))):
        record = records[row] = padded(shapes[row], names[row], table.place(row))
        gaps = [(i, table.is_missing(row, columns[i])) for i in np.flatnonzero(~np.isfinite(shapes[row]))]
        record.with_gaps = shapes[row] if all(missing for _, missing in gaps) else None
        faults = [i for i, missing in gaps if not missing] or [i for i, _ in gaps if i < record.points.size]
        record.problem = table.bad_cell(row, columns[faults[0]]) if faults else None
    for row in table.overlong_rows():
        records[row].with_gaps = None
        records[row].problem = f"there are more cells than the table's {len(table.columns)} columns"
    labels = [table.find(title, "label") for title in options.label]
    labels = labels or [column for column in table.with_role("label") if column not in parts][:1]
    extra = [column for column in free if column not in parts and (column or not table.counts_rows(column))]
    describe(records, table, rows, labels, named, extra)
    give_unit(records, table, *pairs[0], options)
    for column in parts:
        for record, part in zip(records, table.texts(column), strict=True):
            record.part = part
        tell_specimens_apart(records)
    return records


def _by_columns(table: Table, columns: list[int], layout: str) -> list[Record]:
    shapes = matrix_shapes(table.matrix(columns), layout)[1]
    step = 2 if layout == "column-pairs" else 1
    records = []
    for shape, column in zip(shapes, columns[::step], strict=True):
        title = table.titles[column]
        if step == 2:
            title = (
                title.removesuffix("x").removesuffix("X").removeprefix("x").removeprefix("X").strip("_.- ")
            )
        records.append(padded(shape, title or None, f"column {column + 1}"))
    return records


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
