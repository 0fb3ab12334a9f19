"""Labels and columns of the specimen table as numbered groups, for figures and tests."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .._support.rows import Rows
from ..errors import InputError, listed
from ..specimens.table import as_labels, by_specimen
from .results import Result, configurations_of

Groups = Iterable[Any] | str | None
"""The title of a column of `result.table`, a Series or a mapping by name, or a list in order."""

Grouping = tuple[list[str], Rows]
"""The groups' names, sorted, and (specimens,) places among them, with -1 for a specimen that has no group."""


def group_numbers(result: Result, groups: Groups) -> Grouping | None:
    """Return the groups, which default to the specimens' labels, or None if there are neither."""
    specimens = configurations_of(result)
    if isinstance(groups, str):
        if groups not in (columns := specimens.table_columns()):
            raise InputError(f"the table has no column {groups!r}; it has {listed(list(columns), 20)}")
        groups = columns[groups]
    labels = specimens.outlines.labels if groups is None else groups
    return None if labels is None else number_groups(labels, specimens.outlines.names)


def number_groups(labels: Iterable[object], names: Sequence[str]) -> Grouping:
    """Return the groups of the specimens with these names. A missing or blank label is no group."""
    texts = as_labels(by_specimen(labels, names, "groups").tolist())
    numbers = {name: number for number, name in enumerate(sorted(filter(str.strip, set(texts))))}
    return list(numbers), np.array([numbers.get(text, -1) for text in texts], np.int64)
