"""The specimen table as the page shows it: each column as groups, as amounts or as plain text."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._support.rows import Rows, spread_rows
from .._support.short_names import shortened
from ..correspondence import Correspondence
from ..model.groups import Grouping, has_groups, holds_amounts, number_groups, stand_for_groups
from ..specimens.table import as_labels

_MOST_COLUMNS = 100
_MOST_LETTERS = 200
_MOST_IN_LEGEND = 28

LETTERS_IN_SHORT_NAME = 16
"""What a legend, or the narrowest cell of the gallery, has room for."""


@dataclass(frozen=True, eq=False)
class Column:
    """A column's (specimens,) cells, any groups that they stand for, and whether the user gave it."""

    title: str
    cells: NDArray[Any]
    grouping: Grouping | None
    is_given: bool

    @property
    def is_amount(self) -> bool:
        """Whether it holds measurements, which a scale of colours can show."""
        return self.grouping is None and holds_amounts(self.cells)

    def for_page(self, rows: Rows) -> dict[str, Any]:
        """Return some rows for the page's scripts."""
        title = {"title": _cut_short(self.title)}
        if self.grouping:
            names, numbers = self.grouping
            return title | {
                "groups": shortened(names, _MOST_LETTERS),
                "shortGroups": shortened(names, LETTERS_IN_SHORT_NAME),
                "numbers": numbers[rows].tolist(),
            }
        known = self.cells[np.isfinite(self.cells)] if self.is_amount else None
        span = {} if known is None else {"amounts": [float(known.min()), float(known.max())]}
        return title | span | {"texts": self.texts(rows)}

    def texts(self, rows: Rows) -> list[str]:
        """Return some cells as text, with fractions rounded to seven digits."""
        cells = self.cells[rows].tolist()
        rounded = (float(f"{c:.7g}") if isinstance(c, float) and not c.is_integer() else c for c in cells)
        return [*map(_cut_short, as_labels(rounded))]


@dataclass(frozen=True, eq=False)
class ShownColumns:
    """The columns to show, and how many `more` there was no room for."""

    columns: list[Column]
    more: int

    @property
    def colourings(self) -> list[int]:
        """The places of the columns that can colour specimens."""
        return [place for place, column in enumerate(self.columns) if column.grouping or column.is_amount]

    @property
    def first_colouring(self) -> int | None:
        """The place of the first of the user's columns whose groups a legend can tell apart."""
        for place, column in enumerate(self.columns):
            if column.is_given and column.grouping and len(column.grouping[0]) <= _MOST_IN_LEGEND:
                return place
        return None

    def bytes_per_row(self, count: int) -> float:
        """Return about how much of the page one of the `count` rows takes up."""
        rows = spread_rows(count, 200)
        sizes = (4 if own.grouping else len(json.dumps(own.texts(rows))) / len(rows) for own in self.columns)
        return sum(sizes)


def shown_columns(result: Correspondence) -> ShownColumns:
    """Return the labels, the user's other columns, the measures, and the flags that some have."""
    outlines = result.outlines
    titles, columns = list(outlines.facts)[:_MOST_COLUMNS], []
    for title in titles:
        cells = outlines.facts[title]
        labels = [] if holds_amounts(cells) else as_labels(cells.tolist())
        columns.append(Column(title, cells, _grouping(labels, outlines.names), True))
    if outlines.labels is not None:
        # The labels come first, under the title of the column that they were taken from.
        source = next((own for own in columns if as_labels(own.cells.tolist()) == outlines.labels), None)
        grouping = _grouping(outlines.labels, outlines.names) if has_groups(outlines) else None
        title = source.title if source else "label"
        first = (
            source
            if source and not grouping
            else Column(title, np.array(outlines.labels, object), grouping, True)
        )
        columns = [first, *(own for own in columns if own is not source)]
    not_measured = {*outlines.table_columns(), *result.flag_columns(), "size_unit"}
    measures = [pair for pair in result.table_columns().items() if pair[0] not in not_measured]
    columns += [Column(title, cells, None, False) for title, cells in measures[:_MOST_COLUMNS]]
    for title, flags in result.flag_columns().items():
        if flags.any():
            columns.append(Column(title, flags, (["no", "yes"], flags.astype(np.int64)), False))
    return ShownColumns(columns, len(outlines.facts) - len(titles) + len(measures[_MOST_COLUMNS:]))


def _grouping(labels: list[str], names: list[str]) -> Grouping | None:
    grouping = number_groups(labels, names) if stand_for_groups(labels) else None
    return grouping if grouping and np.ptp(grouping[1]) else None


def _cut_short(text: str) -> str:
    return text if len(text) <= _MOST_LETTERS else f"{text[:_MOST_LETTERS]}…"
