"""The column of a long table that names its landmarks, and which rows then make up each specimen."""

from itertools import pairwise

import numpy as np

from ..._support.rows import Rows
from ...specimens.point_names import numbers_of
from .grouping import RowGroups, key_codes
from .table import Table, as_text, comparable
from .titles import role, words

_LANDMARK_WORDS = {"landmark", "lm", "keypoint", "bodypart"}
_MOST_ROWS = 200  # of one specimen's landmarks, in a column whose title does not say that it names them


def point_name_column(table: Table, free: list[int], chosen: list[int]) -> int | None:
    """Return the column of the landmarks' names, or of numbers whose title says that they are landmarks'.

    `chosen` are the columns that the user says name the specimens.
    """
    titled = [
        column for column in table.with_role("order") if column in free and table.texts(column, slice(1))[0]
    ]
    if named := [column for column in titled if not table.is_numeric(column)]:
        return named[0]
    keys = chosen or [column for column in table.with_role("name") if column in free]
    keys = keys or [column for column in free if not table.is_numeric(column) and table.in_runs(column)]
    for column in free:
        may_name = role(table.titles[column]) in (None, "label") or words(table.titles[column]) == ("name",)
        if may_name and _names_points(table, column, [key for key in keys if key != column]):
            return column
    return next((c for c in titled if not _LANDMARK_WORDS.isdisjoint(words(table.titles[c]))), None)


def grouped_by_names(table: Table, keys: list[int], column: int) -> tuple[RowGroups, list[tuple[str, ...]]]:
    """Return the rows of each specimen, in any order that they come, and the names of its points."""
    names, points = _coded(table, column)
    starts, codes = key_codes(table, keys)
    owners = np.repeat(codes, np.diff(starts, append=len(table)))
    order = np.argsort(owners, kind="stable")
    starts = _with_repeats_apart(np.flatnonzero(np.diff(owners[order], prepend=-1)), points[order])
    # Points that are only numbered may be a curve, which runs in the order of their numbers.
    if numbers := numbers_of(names):
        groups = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(table)))
        order = order[
            np.argsort(groups * (max(numbers) + 1) + np.take(numbers, points[order]), kind="stable")
        ]
    ordered = points[order].tolist()
    lists = [tuple(ordered[start:end]) for start, end in pairwise([*starts.tolist(), len(table)])]
    spelt = {own: tuple(names[point] for point in own) for own in set(lists)}
    return RowGroups(starts, order), [spelt[own] for own in lists]


def _coded(table: Table, column: int) -> tuple[tuple[str, ...], Rows]:
    """Return the texts that a column has, and the place of each row's among them."""
    cells = table.columns[column]
    if cells.dtype == object:
        places = {cell: place for place, cell in enumerate(dict.fromkeys(cells.tolist()))}
        distinct, codes = list(places), np.fromiter(map(places.__getitem__, cells.tolist()), int, len(cells))
    else:
        values, codes = np.unique(cells, return_inverse=True)
        distinct = values.tolist()
    texts = [comparable(as_text(cell)) for cell in distinct]
    names = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    return tuple(names), np.array([names[text] for text in texts])[codes]


def _names_points(table: Table, column: int, keys: list[int]) -> bool:
    """Whether a column of text tells the rows of each specimen apart, with the same few words in all."""
    if table.is_numeric(column):
        return False
    top = table.texts(column, slice(_MOST_ROWS))
    if len(top) < 3 or not all(top) or 2 * sum(a == b for a, b in pairwise(top)) > len(top):
        return False
    names, points = _coded(table, column)
    if len(names) == len(table):
        return len(table) <= _MOST_ROWS
    pairs = set(zip(points.tolist(), *(table.columns[key].tolist() for key in keys), strict=True))
    # A slip may have repeated a name, which is then reported.
    return len(pairs) > 0.9 * len(table) >= 1.5 * len(names)


def _with_repeats_apart(starts: Rows, points: Rows) -> Rows:
    """Add the rows at which a list of landmarks begins anew, under one name or under none."""
    owners = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(points)))
    pairs = np.sort(owners * (points.max() + 1) + points, kind="stable")
    edges, added = np.append(starts, len(points)), []
    for owner in np.unique(pairs[1:][pairs[1:] == pairs[:-1]] // (points.max() + 1)):
        own, seen, firsts = points[edges[owner] : edges[owner + 1]].tolist(), set[int](), [0]
        for row, point in enumerate(own):
            if point in seen:
                seen.clear()
                firsts.append(row)
            seen.add(point)
        # One name too many is a slip, and no second specimen.
        if 4 * len(set(own)) <= 3 * len(own) and 2 * np.diff(firsts, append=len(own)).min() > len(set(own)):
            added += [edges[owner] + row for row in firsts[1:]]
    return np.union1d(starts, np.array(added, int))
