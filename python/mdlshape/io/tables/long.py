"""Long tables: a row for each point."""

import numpy as np

from ...errors import listed, notify
from ..options import Options, option
from ..records import Record
from .grouping import RowGroups, counter_column, fill_down, group_rows, name_columns, with_group_column
from .table import Rows, Table
from .titles import role, words, z_column

_CLOSED = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_Y_DOWN = {"down": True, "up": False}


def long_outlines(table: Table, x: int, y: int, options: Options) -> list[Record]:
    """Return the outlines of a long table whose coordinates are in the columns `x` and `y`."""
    z = None if options.xy_columns else z_column(table.titles, x)
    chosen = table.find_names(options.name_column)
    facts = table.with_role("closed") + table.with_role("y_axis") + table.with_role("units_per_pixel")
    free = [column for column in table.everything if column not in (x, y, z, *chosen, *facts)]
    counter = counter_column(table, free)
    free = [column for column in free if column != counter]
    names = name_columns(table, free, counter, options)
    parts = [column for column in table.with_role("part") if column in free][:1]
    if (
        not options.name_column
        and names
        and all(c > x and table.titles[c] and not role(table.titles[c]) for c in names)
    ):
        guessed = listed([table.titles[column] for column in names])
        notify(
            f"{guessed} was taken to name the outlines; give another or 'none' with {option('name_column')}"
        )
    if names == parts:
        parts = []
    names = [column for column in names if column not in parts]
    for column in names:
        fill_down(table, column)
    groups = group_rows(table, with_group_column(table, names + parts, counter), counter)

    points = np.column_stack([table.numbers(x), table.numbers(y)])
    bad_rows = np.empty(0, int) if np.isfinite(points).all() else np.flatnonzero(~np.isfinite(points).all(1))
    ordered, firsts = points if groups.order is None else points[groups.order], groups.first_rows()
    ends = [*groups.starts[1:].tolist(), len(table)]
    records = [
        Record(ordered[start:end], name, table.place(row), notes=groups.notes)
        for start, end, name, row in zip(
            groups.starts.tolist(), ends, joined_names(table, names, firsts), firsts.tolist(), strict=True
        )
    ]

    def blame(rows: Rows, problem: str | None = None) -> None:
        owners, firsts = np.unique(groups.owners(rows), return_index=True)
        for owner, row in zip(owners, rows[firsts], strict=True):
            records[owner].place = table.place(row)
            records[owner].problem = problem or table.bad_cell(row, y if np.isfinite(points[row, 0]) else x)

    if z is not None and table.is_numeric(z):
        blame(
            _changes_within(table, z, groups),
            f"z varies, and outlines are 2D; to ignore z, give {option('xy_columns')}",
        )
    blame(bad_rows)
    blame(table.overlong_rows(), f"there are more cells than the table's {len(table.columns)} columns")
    if options.label is not None:
        label = table.find(options.label, "label")
        fill_down(table, label)
        blame(_changes_within(table, label, groups), "its label changes from one point to the next")
        labels = [label]
    else:
        labels = [c for c in table.with_role("label") if c in free and _labels_outlines(table, c, groups)]
    describe(records, table, firsts, labels)
    for column in parts:
        for outline, part in zip(records, table.texts(column, firsts), strict=True):
            outline.part, outline.specimen = part, outline.name
    if words(table.titles[y]) in (("row",), ("axis", "0")):
        for outline in records:
            outline.y_down = True
    return records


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


def describe(records: list[Record], table: Table, rows: Rows, labels: list[int]) -> None:
    """Give each outline its label, closedness, direction of y and scale, from one row each."""
    for column in labels[:1]:
        for outline, text in zip(records, table.texts(column, rows), strict=True):
            outline.label = text
    for column in table.with_role("closed"):
        for outline, text in zip(records, table.texts(column, rows), strict=True):
            outline.closed = _CLOSED.get(text.lower())
    for column in table.with_role("y_axis"):
        for outline, text in zip(records, table.texts(column, rows), strict=True):
            outline.y_down = _Y_DOWN.get(text.lower())
    for column in table.with_role("units_per_pixel"):
        for outline, scale in zip(records, table.numbers(column)[rows].tolist(), strict=True):
            outline.applied_scale = scale if 0 < scale < np.inf else 1.0


def _labels_outlines(table: Table, column: int, groups: RowGroups) -> bool:
    """Whether a column has one value for each outline. One that nearly has is worth a notice."""
    fill_down(table, column)
    rows = _changes_within(table, column, groups)
    if 0 < len(rows) < len(groups.starts):
        title, place = table.titles[column], table.place(rows[0])
        notify(f"column {title!r} gave no labels, since it changes within an outline at {place}")
    return not len(rows)


def _changes_within(table: Table, column: int, groups: RowGroups) -> Rows:
    """Return the rows at which a column differs from the row before it in the same outline."""
    if groups.order is None:
        return np.setdiff1d(table.changes(column), groups.starts)
    cells = table.columns[column][groups.order]
    differs = (cells[1:] != cells[:-1]) & (cells[1:] == cells[1:])
    return groups.order[np.setdiff1d(np.flatnonzero(differs) + 1, groups.starts)]
