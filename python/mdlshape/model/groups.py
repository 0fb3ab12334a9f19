"""Labels as numbered groups, for figures and tests."""

from collections.abc import Iterable

import numpy as np

from .._support.rows import Rows
from ..errors import InputError
from .results import Result, configurations_of


def group_numbers(result: Result, groups: Iterable[object] | None) -> tuple[list[str], Rows] | None:
    """Return `number_groups` of the groups or else of the outlines' labels, if there are any."""
    outlines = configurations_of(result).outlines
    labels = outlines.labels if groups is None else groups
    return None if labels is None else number_groups(labels, len(outlines))


def number_groups(labels: Iterable[object], count: int) -> tuple[list[str], Rows]:
    """Return the groups' names, sorted, and the place among them of each of `count` labels."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputError(f"groups must have a label for each outline, not {labels!r:.60}")
    if len(texts := [str(label) for label in labels]) != count:
        raise InputError(f"there are {count:,} outlines but {len(texts):,} group labels")
    numbers = {name: number for number, name in enumerate(sorted(set(texts)))}
    return list(numbers), np.array([numbers[text] for text in texts], np.int64)
