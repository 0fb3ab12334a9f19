"""Other descriptions of the same specimens, on which a test is made again to check it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from .._support.rows import Rows
from ..correspondence.configurations import Configurations
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from .across import across, sliding_marks

EVEN = "even"
"""The semilandmarks are evenly spaced."""
ACROSS = "across"
"""Only their displacements across the curves count."""
MARKS = "marks"
"""The marks are as they were placed. This checks a test that is itself made across the curves."""
ANY_POSE = "any_pose"
"""The specimens were matched with no regard to how they were laid out."""

# The Gaussian's deviation, as a share of the sliding marks. It takes off seven tenths of independent noise,
# and a seventh of the variance of the fourth harmonic. Half of it would leave most of the noise.
_SMOOTHING = 1 / 64


class _Across(NamedTuple):
    """The `values` about the mean of some `rows`, and the mark of each of their columns."""

    rows: Rows
    values: Floats
    marks: Rows


# Making these takes about as long as a simple test, so they are kept for as long as their specimens are.
_EVEN: WeakKeyDictionary[Configurations, Configurations] = WeakKeyDictionary()
_ACROSS: WeakKeyDictionary[Configurations, _Across] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Versions:
    """The versions of some specimens, each made on first use. `rows` are those that are analysed."""

    specimens: Configurations
    rows: Rows

    @property
    def even(self) -> Configurations:
        """The specimens with evenly spaced marks."""
        if self.specimens not in _EVEN:
            _EVEN[self.specimens] = self.specimens.evenly_spaced()
        return _EVEN[self.specimens]

    @property
    def across(self) -> Floats:
        """(specimens, k): the part of shape that sliding cannot change."""
        return self._across.values

    @cached_property
    def smooth_across(self) -> Floats:
        """(specimens, k): that part, smoothed along each curve to take off most jitter and pixels."""
        marks = self._across.marks
        slides = sliding_marks(self.specimens)[marks]
        smooth, deviation = self.across.copy(), _SMOOTHING * slides.sum()
        for curve in self.specimens.parts.curves:
            columns = np.flatnonzero(slides & (curve.marks.start <= marks) & (marks < curve.marks.stop))
            steps = abs(marks[columns, None] - marks[columns])
            if curve.closed:
                steps = np.minimum(steps, curve.size - steps)
            kernel = np.exp(-0.5 * (steps / deviation) ** 2)
            smooth[:, columns] = smooth[:, columns] @ (kernel / kernel.sum(0))
        return smooth

    @property
    def _across(self) -> _Across:
        found = _ACROSS.get(self.specimens)
        if found is None or not np.array_equal(found.rows, self.rows):
            made = across(self.specimens, self.rows)
            found = _ACROSS[self.specimens] = _Across(self.rows, made.values, made.marks[made.points])
        return found

    @property
    def any_pose(self) -> Configurations | None:
        """The fit that assumes no common pose, if this one assumed it without evidence."""
        return self.specimens.without_pose()


def points_of(specimens: Configurations) -> Floats:
    """Return the (specimens, 2 * points) aligned marks, with a point that has several marks only once."""
    return specimens.parts.once(specimens.aligned).reshape(len(specimens.marks), -1)


def as_shapes(values: Floats, parts: Parts) -> Floats:
    """Return (..., 2 * points) values as (..., marks, 2) shapes: the inverse of `points_of`."""
    return parts.repeated(values.reshape(*values.shape[:-1], -1, 2))
