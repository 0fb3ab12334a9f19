"""Long tables: a row for each point."""

from itertools import islice

import numpy as np

from ..._support.rows import Rows
from ...errors import listed, notify
from ...specimens.packing import Floats
from ..options import Options, option
from ..records import ESTIMATED, NO_POINTS, Record, check_count
from .columns import describe, give_unit, joined_names, own_columns, part_columns, tell_specimens_apart
from .grouping import (
    RowGroups,
    counter_column,
    fill_down,
    group_rows,
    name_columns,
    second_starts,
    with_group_column,
)
from .table import Table, as_text
from .titles import role, words, z_column

_MOST_LANDMARKS = 100


def long_outlines(table: Table, x: int, y: int, options: Options) -> list[Record]:
    """Return the outlines of a long table whose coordinates are in the columns `x` and `y`."""
    z = None if options.xy_columns else z_column(table.titles, x)
    chosen = table.find_names(options.name_column)
    free = [column for column in table.everything if column not in (x, y, z, *chosen, *own_columns(table))]
    counter = counter_column(table, free)
    free = [column for column in free if column != counter]
    names = name_columns(table, free, counter, options)
    parts = part_columns(table, free, options)
    if (
        not options.name_column
        and names
        and all(c > x and table.titles[c] and not role(table.titles[c]) for c in names)
    ):
        guessed = listed([table.titles[column] for column in names])
        notify(
            f"{guessed} was taken to name the outlines; give another or 'none' with {option('name_column')}"
        )
    # With no other names, the curves of a file may be its specimens or its parts.
    objects = names == parts != []
    parts = [] if objects else parts
    names = [column for column in names if column not in parts]
    for column in names + parts:
        fill_down(table, column)
    groups = group_rows(table, with_group_column(table, names + parts, counter), counter)

    check_count(len(groups.starts))
    points = table.matrix([x, y])
    bad_rows = np.empty(0, int) if np.isfinite(points).all() else np.flatnonzero(~np.isfinite(points).all(1))
    ordered, firsts = groups.in_order(points), groups.first_rows()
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
            records[owner].place, records[owner].with_gaps = table.place(row), None
            records[owner].problem = problem or table.bad_cell(row, y if np.isfinite(points[row, 0]) else x)

    if z is not None and table.is_numeric(z):
        blame(
            _changes_within(table, z, groups),
            f"z varies, and outlines are 2D; to ignore z, give {option('xy_columns')}",
        )
    garbled = [record for record in records if record.problem] if z is not None else []
    blame(bad_rows)
    for column in parts:
        for record, part in zip(records, table.texts(column, firsts), strict=True):
            record.part = part
    if counter is not None:
        _place_by_number(records, table.numbers(counter), groups)
    for owner, row in zip(groups.owners(bad_rows).tolist(), bad_rows.tolist(), strict=True):
        record = records[owner]
        record.with_gaps = record.points if record.with_gaps is None else record.with_gaps
        if not all(np.isfinite(points[row, k]) or table.is_missing(row, c) for k, c in enumerate((x, y))):
            garbled.append(record)
    # A word in place of a number is a fault even among landmarks.
    for record in garbled:
        record.with_gaps = None
    blame(table.overlong_rows(), f"there are more cells than the table's {len(table.columns)} columns")
    labels = [table.find(title, "label") for title in options.label]
    for label in labels:
        fill_down(table, label)
        blame(_changes_within(table, label, groups), "its label changes from one point to the next")
    titled = (c for c in table.with_role("label") if c in free and _labels_outlines(table, c, groups))
    labels = labels or [*titled][:1]
    if names and not parts and counter is None and groups.order is None:
        blame(
            second_starts(points, groups.starts),
            "a second outline of the same name seems to begin here; name it, or add a column 'point' that"
            " numbers the points of each",
        )
    extra = [c for c in (*free, *chosen) if c not in parts and (c in names or _is_constant(table, c, groups))]
    describe(records, table, firsts, labels, names, sorted(extra))
    give_unit(records, table, x, y, options)
    if {"mark", "ends", "estimated"} <= {*table.titles}:
        _forget_estimates(records, ordered, table, groups)
    if parts:
        tell_specimens_apart(records)
    for record in records if objects else ():
        record.scene, record.category = "", record.name
    if words(table.titles[y])[:1] in (("row",), ("axis",)) and "y" not in words(table.titles[y]):
        for outline in records:
            outline.y_down = True
    return records


def _forget_estimates(records: list[Record], points: Floats, table: Table, groups: RowGroups) -> None:
    """Make the marks missing again that a marks.csv flags, or a fit would take them for observations."""
    starts = table.changes(column := table.titles.index("estimated"))
    flags = [text.lower() == "true" for text in table.texts(column, starts)]
    estimated = np.repeat(flags, np.diff(starts, append=len(table)))
    points[groups.in_order(estimated)] = np.nan
    for owner in np.unique(groups.owners(np.flatnonzero(estimated))):
        records[owner].notes += (ESTIMATED,)
        if np.isnan(records[owner].points).all():
            records[owner].points = NO_POINTS


def _place_by_number(records: list[Record], numbers: Floats, groups: RowGroups) -> None:
    """Where an outline lacks the rows of some of its part's numbers, keep their places for landmarks."""
    sizes = np.diff(groups.starts, append=len(numbers))
    if sizes.min() == sizes.max() or not np.isfinite(numbers).all():
        return
    own = np.split(groups.in_order(numbers), groups.starts[1:])
    parts: dict[str | None, list[int]] = {}
    for i, record in enumerate(records):
        parts.setdefault(record.part, []).append(i)
    for members in parts.values():
        usual = np.sort(own[members[sizes[members].argmax()]])
        # Outlines of many lengths are no landmarks.
        if 2 * np.sum(sizes[members] == len(usual)) < len(members) and len(usual) > _MOST_LANDMARKS:
            continue
        for i in members:
            if sizes[i] < len(usual) and np.isin(own[i], usual).all():
                records[i].with_gaps = gaps = np.full((len(usual), 2), np.nan)
                gaps[np.searchsorted(usual, own[i])] = records[i].points


def _is_constant(table: Table, column: int, groups: RowGroups) -> bool:
    """Whether no outline has a value in a column but that of its first row. A few that do get a notice."""
    cells = groups.in_order(table.columns[column])
    differs = np.append(False, (cells[1:] != cells[:-1]) & (cells[1:] == cells[1:]))
    differs[groups.starts] = False
    filled = (row for row in np.flatnonzero(differs) if as_text(cells[row]))
    rows = [*islice(filled, len(groups.starts))]
    if 0 < len(rows) < len(groups.starts) and table.titles[column]:
        place = table.place(rows[0] if groups.order is None else groups.order[rows[0]])
        notify(f"column {table.titles[column]!r} was left out, since it changes within an outline at {place}")
    return not rows


def _labels_outlines(table: Table, column: int, groups: RowGroups) -> bool:
    fill_down(table, column)
    return not len(_changes_within(table, column, groups))


def _changes_within(table: Table, column: int, groups: RowGroups) -> Rows:
    """Return the rows at which a column differs from the row before it in the same outline."""
    if groups.order is None:
        return np.setdiff1d(table.changes(column), groups.starts)
    cells = table.columns[column][groups.order]
    differs = (cells[1:] != cells[:-1]) & (cells[1:] == cells[1:])
    return groups.order[np.setdiff1d(np.flatnonzero(differs) + 1, groups.starts)]
