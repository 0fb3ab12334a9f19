"""The report's permutation tests: of each column that stands for groups, and of size."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from ..errors import InputError, collected_notices
from ..model import PointDistributionModel
from ..population import GroupTest, SizeRegression, group_test, size_regression
from .columns import Column

_MOST_TESTS = 20
# Specimens times permutations, over all tests of groups. A limit in seconds would make pages differ.
_MOST_DEALT = 10_000_000
# Sizes that span less are what is left after specimens were scaled alike, as for a Procrustes analysis.
_LEAST_SPAN_OF_SIZES = 1.02


class ShapeTests(NamedTuple):
    """The tests of groups by column, the columns there was no time for, the test of size, and their notes."""

    groups: dict[str, GroupTest]
    untested: list[str]
    size: SizeRegression | None
    notes: dict[str, list[str]]


def shape_tests(model: PointDistributionModel, columns: list[Column], threads: int | None) -> ShapeTests:
    """Return those tests that the set allows. Flags are not tested, since most are found from shape."""
    sizes = model.correspondence_.sizes
    permutations = 999 if len(sizes) <= 2000 else 99
    most = min(max(_MOST_DEALT // (len(sizes) * permutations), 1), _MOST_TESTS)
    grouped = [own for own in columns if own.is_given and own.grouping and len(own.grouping[0]) > 1]
    notes: dict[str, list[str]] = {}
    groups, size = {}, None
    for column in grouped[:most]:
        with _noting(notes, column.title):
            groups[column.title] = group_test(model, column.cells, permutations=permutations, threads=threads)
    if np.fmax.reduce(sizes) > _LEAST_SPAN_OF_SIZES * np.fmin.reduce(sizes):
        with _noting(notes, "log size"):
            size = size_regression(model, permutations=permutations, threads=threads)
    return ShapeTests(groups, [column.title for column in grouped[most:]], size, notes)


@contextmanager
def _noting(notes: dict[str, list[str]], title: str) -> Iterator[None]:
    """Keep a test's notices under its title, or why it could not be made."""
    with collected_notices() as notes[title]:
        try:
            yield
        except InputError as error:
            notes[title].append(f"not tested, since {error}")
