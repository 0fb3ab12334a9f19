"""Labels and columns of the specimen table as numbered groups, for figures and tests."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._support.rows import Rows
from ..errors import InputError, listed
from ..specimens.levels import tidied_levels
from ..specimens.outlines import Outlines
from ..specimens.table import as_column, as_labels, by_specimen
from .results import Result, configurations_of

_MOST_GROUPS = 200
# More numbers than this measure or count things, and do not class them.
_MOST_NUMBERED_GROUPS = 12

Groups = Iterable[Any] | str | None
"""The title of a column of `result.table`, a Series or a mapping by name, or a list in order."""

Grouping = tuple[list[str], Rows]
"""The groups' names, sorted, and (specimens,) places among them, with -1 for a specimen that has no group."""


def group_numbers(result: Result, groups: Groups) -> Grouping | None:
    """Return the groups, which default to the specimens' labels, or None if there are neither."""
    specimens = configurations_of(result)
    labels = specimens.outlines.labels if groups is None else groups
    if isinstance(labels, str):
        labels = table_column(result, labels)
    return None if labels is None else number_groups(labels, specimens.outlines.names)


def number_groups(labels: Iterable[object], names: Sequence[str]) -> Grouping:
    """Return the groups of the specimens with these names. A blank label or a dash is no group.

    Labels that differ only in case or spaces are one group.
    """
    cells = tidied_levels(by_specimen(labels, names, "groups").tolist(), "groups")[0]
    return number_texts(as_labels(cells))


def number_texts(texts: list[str]) -> Grouping:
    """Return the groups that some texts name, as they are spelt. A blank text is no group."""
    numbers = {
        name: number for number, name in enumerate(sorted(filter(str.strip, set(texts)), key=_natural))
    }
    return list(numbers), np.array([numbers.get(text, -1) for text in texts], np.int64)


def _natural(text: str) -> tuple[list[str | int], str]:
    """Return the key that puts "site 2" before "site 10"."""
    pieces = re.split(r"([0-9]{1,18})", text)
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], text


def table_column(result: Result, title: str) -> NDArray[Any]:
    """Return a (specimens,) column of `result.table`."""
    if title not in (columns := configurations_of(result).table_columns()):
        raise InputError(f"the table has no column {title!r}; it has {listed(list(columns), 20)}")
    return as_column(columns[title])


def holds_amounts(column: NDArray[Any]) -> bool:
    """Return whether a column's numbers are measurements, and not a few codes that specimens share."""
    if column.dtype.kind not in "iuf":
        return False
    known = column[np.isfinite(column)]
    return len(np.unique(known)) > max(1, min(_MOST_NUMBERED_GROUPS, len(known) - 1))


def stand_for_groups(labels: Iterable[str]) -> bool:
    """Return whether labels stand for groups, rather than for single specimens."""
    known = [*filter(str.strip, labels)]
    return 0 < len(set(known)) <= min(len(known) - 1, _MOST_GROUPS)


def has_groups(outlines: Outlines) -> bool:
    """Return whether a set's own labels stand for groups. The values of a label image may number objects."""
    labels = outlines.labels or []
    if outlines.at_border is not None and len(set(labels)) > _MOST_NUMBERED_GROUPS:
        pairs = zip(outlines.names, labels, strict=True)
        if all(label.isdigit() and name.endswith(f"_{label}") for name, label in pairs):
            return False
    return stand_for_groups(labels)
