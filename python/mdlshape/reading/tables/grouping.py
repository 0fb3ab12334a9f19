"""Which rows of a long table make up each outline."""

from dataclasses import dataclass

import numpy as np

from ..._support import limits
from ..._support.rows import Rows
from ...errors import InputError
from ...specimens.packing import Floats
from ..notes import Note
from ..options import Options
from ..records import check_count
from .table import Table

_BY_EMPTY_ROWS = Note(
    "empty rows were taken to separate outlines", "Empty rows were taken to separate outlines."
)


@dataclass(frozen=True)
class RowGroups:
    """Outline i has the rows `order[starts[i]:starts[i + 1]]`. An `order` of None is the table's own."""

    starts: Rows
    order: Rows | None = None
    notes: tuple[Note, ...] = ()

    def in_order(self, cells: np.ndarray) -> np.ndarray:
        """Return a column's cells outline by outline."""
        return cells if self.order is None else cells[self.order]

    def first_rows(self) -> Rows:
        """Return the first row of each outline."""
        return self.starts if self.order is None else self.order[self.starts]

    def owners(self, rows: Rows) -> Rows:
        """Return the outline to which each of some rows belongs."""
        places = rows if self.order is None or not len(rows) else np.argsort(self.order)[rows]
        return np.searchsorted(self.starts, places, "right") - 1


def counter_column(table: Table, free: list[int]) -> int | None:
    """Return the column that numbers the points. One that starts again tells more than one that runs on."""
    titled = [c for c in table.with_role("order") if c in free and table.is_numeric(c)]
    counters = titled or [column for column in free if table.counts_rows(column)]
    counters = counters or [column for column in free if _numbers_points(table, column, free)]
    return min(counters, key=lambda column: table.numbers(column)[-1], default=None)


def _numbers_points(table: Table, column: int, free: list[int]) -> bool:
    """Whether each specimen's rows have the same few whole numbers from 0 or 1, once each, in any order."""
    if not table.is_numeric(column):
        return False
    numbers = table.numbers(column)
    if numbers.min() not in (0, 1) or (numbers % 1).any():
        return False
    count = np.ptp(numbers) + 1
    starts, _ = key_codes(table, [other for other in free if other != column and table.in_runs(other)])
    lengths = np.diff(starts, append=len(table))
    # A few specimens may lack some of their points.
    if len(starts) < 2 or count < 3 or np.median(lengths) < 0.8 * count:
        return False
    return len(np.unique(np.repeat(starts, lengths) * (count + 1) + numbers)) == len(table)


def name_columns(table: Table, free: list[int], counter: int | None, options: Options) -> list[int]:
    """Return the columns that tell one specimen from another."""
    if options.name_column:
        return table.find_names(options.name_column)
    titled = [column for column in table.with_role("name") if column in free]
    filled = [
        column for column in titled if len(table.changes(column)) > 1 or table.texts(column, slice(1))[0]
    ]
    if titled and not filled and counter is None:
        raise InputError(f"column {table.titles[titled[0]]!r} is empty, so the outlines cannot be told apart")
    if named := [column for column in filled if table.in_runs(column) or _repeats(table, column)]:
        return named
    varied = [column for column in free if len(table.changes(column)) > 1]
    keys = [c for c in varied if table.numbers_groups(c) or (not table.is_numeric(c) and table.in_runs(c))]
    if counter is not None and len(falls := _falls(table.numbers(counter))):
        keys = [column for column in keys if np.isin(table.changes(column)[1:], falls).all()]
    if not keys and 0 in varied and not table.is_numeric(0) and _repeats(table, 0):
        return [0]
    return keys


def fill_down(table: Table, column: int) -> None:
    """Where a name stands only on the first row of each outline, copy it to the empty cells below."""
    starts = table.changes(column)
    named = np.array(table.texts(column, starts), object) != ""
    lengths = np.diff(starts, append=len(table))
    if named[0] and not named.all() and (lengths[named] == 1).all():
        starts = starts[named]
        table.replace(column, np.repeat(table.columns[column][starts], np.diff(starts, append=len(table))))


def key_codes(table: Table, keys: list[int]) -> tuple[Rows, list[int]]:
    """Return the rows at which the text in the `keys` columns changes, and a number for each such text."""
    for column in (column for column in keys if len(table.changes(column)) > limits.OUTLINES):
        check_count(len(set(table.columns[column][table.changes(column)].tolist())))
    starts = np.unique(np.concatenate([[0], *map(table.changes, keys)]))
    seen: dict[tuple[str, ...], int] = {}
    texts = zip(*(table.texts(column, starts) for column in keys), strict=True)
    return starts, [seen.setdefault(key, len(seen)) for key in texts] or [0]


def group_rows(table: Table, keys: list[int], counter: int | None) -> RowGroups:
    """Group the rows by the text in the `keys` columns, and put each group in the order of `counter`."""
    starts, codes = key_codes(table, keys)
    lengths = np.diff(starts, append=len(table))
    scattered = max(codes) + 1 < len(codes)
    if counter is not None:
        numbers = table.numbers(counter)
        falls = np.setdiff1d(_falls(numbers), starts)
        if scattered or len(falls):
            row_codes = np.repeat(codes, lengths)
            order = np.lexsort((numbers, row_codes))
            same, ordered = np.diff(row_codes[order]) == 0, numbers[order]
            if (ordered[1:] > ordered[:-1])[same].all():
                return RowGroups(np.append(0, np.flatnonzero(~same) + 1), order)
            if 2 * len(falls) < len(table) and (lengths >= 3).any():
                return RowGroups(_with_restarts(starts, falls, numbers))
    if scattered and (lengths < 3).any():
        row_codes = np.repeat(codes, lengths)
        order = np.argsort(row_codes, kind="stable")
        return RowGroups(np.flatnonzero(np.diff(row_codes[order], prepend=-1)), order)
    if not keys and counter is None:
        blocks = np.unique([0, *table.breaks, len(table)])
        if len(blocks) > 2 and np.diff(blocks).min() >= 3:
            return RowGroups(blocks[:-1], notes=(_BY_EMPTY_ROWS,))
    return RowGroups(starts)


def second_starts(points: Floats, starts: Rows) -> Rows:
    """Return the rows at which a run of one name, that is far longer than most, begins a second outline."""
    counts = np.diff(starts, append=len(points))
    usual = np.median(counts)
    suspects = np.flatnonzero((counts >= 24) & ((counts > 1.4 * usual) | (len(counts) < 3)))
    found = []
    for start, count in zip(starts[suspects].tolist(), counts[suspects].tolist(), strict=True):
        line = np.nan_to_num(points[start : start + count]).clip(-1e100, 1e100) @ [1, 1j]
        steps, middle = abs(np.diff(line)), np.arange(count // 4, 3 * count // 4)
        step = np.quantile(steps, 0.9)
        # Two rings each come back to their start, and two open curves are joined by a leap back.
        rings = (abs(line[middle] - line[0]) <= 1.5 * step) & (abs(line[middle + 1] - line[-1]) <= 1.5 * step)
        again = (steps[middle] > 8 * step) & (abs(line[-1] - line[0]) > 4 * step)
        again &= abs(count - 2 * usual) <= 0.1 * count and np.sum(steps > 8 * step) == 1 and len(counts) > 2
        rings &= (steps[middle] > 3 * step) | (len(counts) > 2)
        found += (start + middle[rings | again][:1] + 1).tolist()
    return np.array(found, int)


def with_group_column(table: Table, keys: list[int], counter: int | None) -> list[int]:
    """Add any column of groups to the keys: specimen 1 of one species may follow specimen 1 of another."""
    if counter is None and keys:
        for column in table.with_role("label"):
            if column not in keys and np.diff(table.changes(column), append=len(table)).min() >= 3:
                return [*keys, column]
    return keys


def _repeats(table: Table, column: int) -> bool:
    """Whether a column has few enough values to name outlines whose rows are scattered."""
    return 2 * len(set(table.columns[column].tolist())) <= len(table)


def _falls(numbers: Floats) -> Rows:
    return np.flatnonzero(numbers[1:] <= numbers[:-1]) + 1


def _with_restarts(starts: Rows, falls: Rows, numbers: Floats) -> Rows:
    """Start a new outline wherever the count starts again, unless that only closes the outline."""
    restarts = falls[(numbers[falls] <= numbers[0]) & (numbers[falls] < numbers[falls - 1])]
    restarts = restarts[~np.isin(restarts + 1, [*starts, len(numbers)])]
    repeated = np.append(numbers[1:] == numbers[:-1], False)
    return np.union1d(starts, restarts + repeated[restarts])
