"""The parts of a set whose marks are placed: the marks' names and links, and which of them are one point."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from .._support.rows import Rows, spread_rows
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Part, Parts
from .pins import ON_A_CURVE
from .positions import observed_marks
from .procrustes import as_complex

_SPECIMENS_ASKED = 25  # whose median is steady enough


def named_parts(
    parts: Parts,
    outlines: Outlines,
    positions: Floats | None,
    landmark_names: Mapping[int, str] | None = None,
) -> Parts:
    """Return plain parts with their names, links and repeats.

    `positions` are as in `observed_marks`, and `landmark_names` are by the marks on curves.
    """
    counts = [part.size for part in parts.each]
    names = outlines.laid_out(parts.ends, counts).own_names | dict(landmark_names or {})
    # A link to a landmark that is no mark, since it was not asked for, has nothing to join.
    present = set(Parts(parts.ends, counts, names).mark_names)
    links = [link for link in outlines.links if present.issuperset(link)]
    return Parts(parts.ends, counts, names, links, _repeats(parts, outlines, positions))


def _repeats(parts: Parts, outlines: Outlines, positions: Floats | None) -> dict[int, int]:
    """Return the marks of curves that lie on a loose landmark, or on the end of an earlier curve."""
    if len(parts) == 1 or not parts.curves:
        return {}
    rows = _fullest_rows(parts, outlines)
    marks = observed_marks(outlines[rows], parts, None if positions is None else positions[rows])
    shapes = as_complex(marks)
    diagonals = {
        part.name: np.linalg.norm(np.ptp(marks[:, part.marks], axis=1), axis=1) for part in parts.curves
    }
    repeats: dict[int, int] = {}

    def join(original: int, curve: Part, candidates: list[int]) -> None:
        distances = abs(shapes[:, candidates] - shapes[:, [original]]) / diagonals[curve.name][:, None].clip(
            1e-300
        )
        if len(seen := distances[np.isfinite(distances[:, 0])]):
            usual = np.median(seen, axis=0)
            if usual.min() < ON_A_CURVE:
                repeats.setdefault(candidates[usual.argmin()], original)

    for landmark in parts.loose.tolist():
        for curve in parts.curves:
            join(landmark, curve, list(range(curve.marks.start, curve.marks.stop)))
    for earlier, later in combinations([curve for curve in parts.curves if not curve.closed], 2):
        for end in _ends_of(earlier):
            if end not in repeats:
                join(end, later, _ends_of(later))
    return repeats


def _fullest_rows(parts: Parts, outlines: Outlines) -> Rows:
    """Return some of the specimens that have loose landmarks, as only a few may, or else some of any."""
    has_any = np.zeros(len(outlines), bool)
    for part in parts.each:
        if not part.is_curve:
            has_any |= np.isfinite(outlines.loose_points(part.name, part.size)).any(axis=(1, 2))
    rows = np.flatnonzero(has_any) if has_any.any() else np.arange(len(outlines))
    return rows[spread_rows(len(rows), _SPECIMENS_ASKED)]


def _ends_of(curve: Part) -> list[int]:
    return [curve.marks.start, curve.marks.stop - 1]
