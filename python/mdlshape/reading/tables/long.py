"""Long tables: a row for each point."""

from itertools import islice, pairwise

import numpy as np

from ..._support.rows import Rows
from ...errors import listed, notify
from ...specimens.packing import Floats
from ...specimens.point_names import numbers_of
from ..notes import ESTIMATED, Note
from ..options import Options, option
from ..records import (
    NO_POINTS,
    NUMBERED,
    USUALLY_LANDMARKS,
    Drawn,
    Flaw,
    Specimen,
    Trace,
    check_count,
    counted_from,
)
from .columns import described, joined_names, own_columns, part_columns, with_parts_gathered
from .grouping import (
    RowGroups,
    counter_column,
    fill_down,
    group_rows,
    name_columns,
    second_starts,
    with_group_column,
)
from .point_names import grouped_by_names, point_name_column
from .table import Table, as_text
from .titles import role, words, z_column

_MOST_LANDMARKS = 1000
_SECOND_OUTLINE = (
    "a second outline of the same name seems to begin here; name it, or add a column 'point' that numbers"
    " the points of each"
)

PointNames = list[tuple[str, ...]]
"""The names of each outline's points."""


def long_outlines(table: Table, x: int, y: int, options: Options) -> list[Specimen]:
    """Return the outlines of a long table whose coordinates are in the columns `x` and `y`."""
    z = None if options.xy_columns else z_column(table.titles, x)
    chosen = table.find_names(options.name_column)
    labels = [table.find(title, "label") for title in options.label]
    free = [column for column in table.everything if column not in (x, y, z, *chosen, *own_columns(table))]
    naming = point_name_column(table, [column for column in free if column not in labels], chosen)
    counter = counter_column(table, free)
    free = [column for column in free if column not in (naming, counter)]
    # A marks.csv numbers its marks in order, and has names for those on curves too.
    by_names = naming is not None and not (counter is not None and table.titles[counter] == "mark")
    names = name_columns(table, free, None if by_names else counter, options)
    parts = part_columns(table, free, options)
    # With no other names, the curves of a file may be its specimens or its parts.
    are_objects = names == parts != []
    parts = [] if are_objects else parts
    names = [column for column in names if column not in parts]
    for column in names + parts + labels:
        fill_down(table, column)

    if naming is not None and by_names:
        groups, point_names = grouped_by_names(table, with_group_column(table, names + parts, None), naming)
    else:
        groups = group_rows(table, with_group_column(table, names + parts, counter), counter)
        point_names = _point_names(table, groups, counter, naming)
    check_count(len(groups.starts))
    points, firsts = table.matrix([x, y]), groups.first_rows()
    flaws = _flaws(table, groups, points, x, y, z, labels)
    if names and not parts and naming is None and counter is None and groups.order is None:
        _blame(flaws, table, groups, second_starts(points, groups.starts), _SECOND_OUTLINE)
    ordered = groups.in_order(points)
    estimated = _forget_estimates(ordered, table, groups)
    counts_points = counter is not None and not {"point", "pt"}.isdisjoint(words(table.titles[counter]))
    is_napari_points = table.titles[:3] == ["index", "axis-0", "axis-1"]
    usual = USUALLY_LANDMARKS if by_names or is_napari_points else NUMBERED if counts_points else None
    edges = pairwise([*groups.starts.tolist(), len(table)])
    traces = [
        Trace(ordered[start:end], "points" if by_names and not numbers_of(own) else usual, own, flaws.get(i))
        for i, ((start, end), own) in enumerate(zip(edges, point_names, strict=True))
    ]
    for owner in (owner for owner in estimated if np.isnan(traces[owner].points).all()):
        traces[owner] = Trace(NO_POINTS)

    titled = (c for c in table.with_role("label") if c in free and _labels_outlines(table, c, groups))
    labels = labels or [*titled][:1]
    extra = [c for c in (*free, *chosen) if c not in parts and (c in names or _is_constant(table, c, groups))]
    own_names = joined_names(table, names, firsts)
    specimens = described(traces, own_names, table, firsts, (x, y), labels, names, sorted(extra), options)
    if notes := (*groups.notes, *_guessed_names(table, names, x, options)):
        for specimen in specimens:
            specimen.tag.notes += notes
    for owner in estimated:
        specimens[owner].tag.notes += (ESTIMATED,)
    if are_objects:
        return [Drawn(one.tag, one.parts, one.frame, category=one.tag.name) for one in specimens]
    return with_parts_gathered(specimens, table.texts(parts[0], firsts)) if parts else specimens


def _guessed_names(table: Table, names: list[int], x: int, options: Options) -> tuple[Note, ...]:
    """Tell the user if only columns after the coordinates, whose titles say nothing, name the outlines."""
    titles = tuple(table.titles[column] for column in names)
    if options.name_column or not names or min(names) < x or not all(titles) or any(map(role, titles)):
        return ()
    notify(
        f"{listed(titles)} was taken to name the outlines; give another or 'none' with"
        f" {option('name_column')}"
    )
    return (
        Note("", f"The column {listed(titles)} was taken to name the outlines.", ("name_column", titles)),
    )


def _point_names(table: Table, groups: RowGroups, counter: int | None, naming: int | None) -> PointNames:
    """Return the names or the numbers of each outline's points, by which landmarks are matched."""
    edges = list(pairwise([*groups.starts.tolist(), len(table)]))
    if naming is not None:
        cells = groups.in_order(table.columns[naming])
        names = [tuple(cells[start:end].tolist()) for start, end in edges]
        texts = {own: tuple(map(as_text, own)) for own in set(names)}
        return [texts[own] for own in names]
    # A count of marks or of rows may run on from one part or specimen to the next.
    if counter is None or table.titles[counter] == "mark":
        return [()] * len(edges)
    numbers = groups.in_order(table.numbers(counter))
    firsts, lasts = numbers[groups.starts], numbers[np.append(groups.starts[1:], len(table)) - 1]
    runs_on = len(edges) > 1 and (firsts[1:] > lasts[:-1]).all()
    if runs_on or not (0 <= numbers.min() <= numbers.max() <= _MOST_LANDMARKS) or (numbers % 1).any():
        return [()] * len(edges)
    return [
        counted_from(first, end - start)
        if last - first == end - start - 1
        else tuple(f"{n:g}" for n in numbers[start:end])
        for (start, end), first, last in zip(edges, firsts.astype(int).tolist(), lasts.tolist(), strict=True)
    ]


def _flaws(
    table: Table, groups: RowGroups, points: Floats, x: int, y: int, z: int | None, labels: list[int]
) -> dict[int, Flaw]:
    """Return the first flaw of each outline that has one. A word in place of a number goes before a gap."""
    flaws: dict[int, Flaw] = {}
    bad = np.empty((0, 2), int) if np.isfinite(points).all() else np.argwhere(~np.isfinite(points))
    for owner, (row, axis) in zip(groups.owners(bad[:, 0]).tolist(), bad.tolist(), strict=True):
        column = (x, y)[axis]
        is_gap = table.is_missing(row, column)
        if owner not in flaws or (flaws[owner].is_gap and not is_gap):
            flaws[owner] = Flaw(table.bad_cell(row, column), table.place(row), is_gap)
    if z is not None and table.is_numeric(z):
        problem = f"z varies, and outlines are 2D; to ignore z, give {option('xy_columns')}"
        _blame(flaws, table, groups, _changes_within(table, z, groups), problem)
    _blame(flaws, table, groups, table.overlong_rows(), table.overlong_problem())
    for label in labels:
        problem = "its label changes from one point to the next"
        _blame(flaws, table, groups, _changes_within(table, label, groups), problem)
    return flaws


def _blame(flaws: dict[int, Flaw], table: Table, groups: RowGroups, rows: Rows, problem: str) -> None:
    owners, firsts = np.unique(groups.owners(rows), return_index=True)
    for owner, row in zip(owners.tolist(), rows[firsts], strict=True):
        flaws[owner] = Flaw(problem, table.place(row))


def _forget_estimates(points: Floats, table: Table, groups: RowGroups) -> list[int]:
    """Make the marks that a marks.csv flags missing again, since they are no observations. Return whose."""
    if not {"mark", "ends", "estimated"} <= {*table.titles}:
        return []
    starts = table.changes(column := table.titles.index("estimated"))
    flags = [text.lower() == "true" for text in table.texts(column, starts)]
    estimated = np.repeat(flags, np.diff(starts, append=len(table)))
    points[groups.in_order(estimated)] = np.nan
    return np.unique(groups.owners(np.flatnonzero(estimated))).tolist()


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
