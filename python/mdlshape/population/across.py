"""The part of shape that sliding cannot change: each semilandmark's displacement across its curve.

Sliding runs along a curve, so to first order it moves no mark along the normal of the mean shape. It does
change the Procrustes fit, so whatever a shift, turn or scaling would give is projected out as well.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._support.rows import Rows
from ..correspondence.configurations import Configurations
from ..correspondence.positions import Mask
from ..correspondence.procrustes import Complexes, as_complex, as_xy, find_mean, preshapes
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from .design import firsts
from .spans import orthonormal


@dataclass(frozen=True, eq=False)
class Across:
    """Shape with one column for each mark that slides, and two for each that does not.

    Attributes:
        marks: (points,): the marks that are measured.
        mean: (points, 2), of unit size.
        points: (columns,): the place of each column's mark among `marks`.
        directions: (columns,): the unit vector along which each column is measured, as a complex number.
    """

    specimens: Configurations
    marks: Rows
    mean: Floats
    points: Rows
    directions: Complexes

    @cached_property
    def values(self) -> Floats:
        """(specimens, columns): the displacements from the mean, in units of Procrustes distance."""
        return self.measure(self.specimens.modelled_marks())

    def measure(self, shapes: Floats) -> Floats:
        """Return such values for any (shapes, all marks, 2), in any pose."""
        mean, own = as_complex(self.mean), preshapes(shapes[:, self.marks])
        values = self._components(own * _unit(own.conj() @ mean)[:, None] - mean)
        return values - values @ self.similarities @ self.similarities.T

    @cached_property
    def similarities(self) -> Floats:
        """(columns, 4 or fewer): an orthonormal basis of what a shift, turn or scaling would give."""
        mean, shift = as_complex(self.mean), np.full(len(self.mean), len(self.mean) ** -0.5)
        return orthonormal(self._components(np.array([shift, 1j * shift, mean, 1j * mean])).T)

    def displacements(self, values: Floats) -> Floats:
        """Return the (..., points, 2) displacements that (..., columns) values stand for."""
        return as_xy(np.add.reduceat(values * self.directions, firsts(self.points), axis=-1))

    def _components(self, displacements: Complexes) -> Floats:
        return (displacements[:, self.points] * self.directions.conj()).real


def across(specimens: Configurations, rows: Rows, marks: Rows | None = None) -> Across:
    """Return what sliding cannot change of every specimen, about the mean of those in `rows`.

    A block of `marks`, none of which may repeat another, is aligned by itself. The default is all points.
    """
    parts, whole = specimens.parts, as_complex(specimens.modelled_marks()[rows])
    marks = parts.distinct if marks is None else marks
    shapes = preshapes(as_xy(whole[:, marks]))
    start = preshapes(specimens.aligned[rows][:, marks].mean(0, keepdims=True))[0]
    mean = _procrustes_mean(shapes, start)
    turns = _unit(shapes.conj() @ mean)

    # A mark's neighbours give its tangent, even where they lie outside the block.
    before, after = _neighbours(parts)
    chords = whole[:, after[marks]] - whole[:, before[marks]]
    normals = 1j * _unit(turns @ _unit(chords))

    slides = sliding_marks(specimens)[marks]
    points = np.repeat(np.arange(len(marks)), np.where(slides, 1, 2))
    is_second = np.diff(points, prepend=-1) == 0
    directions = np.where(slides[points], normals[points], np.where(is_second, 1j, 1))
    return Across(specimens, marks, as_xy(mean), points, directions)


def sliding_marks(specimens: Configurations) -> Mask:
    """Return (marks,): those on curves, but for fixed ends and marks that a landmark holds in place."""
    parts = specimens.parts
    held = [*parts.loose, *specimens.pinned_marks]
    for curve in parts.curves:
        if curve.ends == "fixed":
            held += [curve.marks.start, curve.marks.stop - 1]
    return ~np.isin(parts.point_of_mark, parts.point_of_mark[held])


def _procrustes_mean(shapes: Complexes, start: Complexes) -> Complexes:
    """Return the mean of (specimens, points) preshapes at unit size, turned to lie as `start` does."""

    def sums_about(mean: Complexes) -> tuple[Complexes, int, complex]:
        return _unit(shapes.conj() @ mean) @ shapes, 0, complex(np.vdot(mean, start))

    return as_complex(find_mean(start, sums_about))


def _neighbours(parts: Parts) -> tuple[Rows, Rows]:
    """Return (marks,) the one before each on its curve, and the one after. An end stands in for itself."""
    before, after = np.arange(parts.mark_count), np.arange(parts.mark_count)
    for curve in parts.curves:
        own = np.arange(curve.marks.start, curve.marks.stop)
        padded = np.pad(own, 1, "wrap") if curve.closed else np.pad(own, 1, "edge")
        before[own], after[own] = padded[:-2], padded[2:]
    return before, after


def _unit(vectors: Complexes) -> Complexes:
    return vectors / abs(vectors).clip(1e-300)
