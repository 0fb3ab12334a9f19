"""The geometry and colours that the figures and the report share. It does not import matplotlib."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from .._support.palette import MARK_COLOURS
from .._support.rows import Rows, spread_rows
from ..correspondence.configurations import Configurations
from ..correspondence.pose import aligned_pose
from ..correspondence.positions import Mask
from ..errors import InputError, listed
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from ..warp import thin_plate

_MOST_IN_SPLINE = 130

MISFIT_COLOURS = {2: "#ffe08f", 4: "#fdbb84", 8: "#f98e6d", 16: "#e8566a"}
"""The colour of a misfit of at least so many standard deviations. Less is not shown."""


def gallery_rows(result: Configurations, most: int) -> Rows:
    """Return the outlines to show, if there is room for `most`. Up to a third is kept for outliers."""
    outliers = np.flatnonzero(result.outliers)
    return spread_rows(len(result.outlines), most, outliers[: most // 3].tolist())


def rows_called(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """Return the rows of the specimens that have the `wanted` names."""
    rows = {name: row for row, name in enumerate(names)}
    if absent := [name for name in wanted if name not in rows]:
        raise InputError(f"no specimen is called {listed(absent)}; the names are {listed(names)}")
    return [rows[name] for name in wanted]


def misfit_steps(misfits: Floats) -> Rows:
    """Return how many of the bounds of `MISFIT_COLOURS` each misfit reaches. NaN reaches none."""
    return np.digitize(np.nan_to_num(misfits), list(MISFIT_COLOURS))


def specimens_in_words(count: int, parts: Parts) -> str:
    """Return a count of "outlines" if each is one curve, and else of "specimens"."""
    noun = "outline" if parts.is_one_curve else "specimen"
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def posed_parts(result: Configurations, row: int, most_points: int = 1000) -> list[Floats]:
    """Return a specimen's parts in the pose of its aligned marks, skipping vertices if it has too many.

    Marks stand for loose landmarks and for a missing curve.
    """
    posed, parts = [], result.parts
    pose = aligned_pose(result.marks[row], result.aligned[row])
    edges = result.outlines.offsets[row * len(parts) : (row + 1) * len(parts) + 1].tolist()
    for part, (start, stop) in zip(parts.each, pairwise(edges), strict=True):
        if part.is_curve and stop > start:
            points, most = (
                result.outlines.points[start:stop],
                max(most_points * part.size // parts.mark_count, part.size),
            )
            if len(points) > most:
                points = points[np.linspace(0, len(points) - 1, most).round().astype(int)]
            posed.append(pose(points))
        else:
            posed.append(result.aligned[row, part.marks])
    return posed


def mark_colours(parts: Parts) -> tuple[Rows, Mask]:
    """Return the number of each mark's colour, and which marks of the curves are drawn larger.

    Each curve runs through all the colours. Loose landmarks take them in turn, so that a swap shows.
    """
    numbers, leading = np.zeros(parts.mark_count, np.int64), np.zeros(parts.mark_count, bool)
    numbers[parts.loose] = np.arange(len(parts.loose)) % len(MARK_COLOURS)
    for part in parts.curves:
        # An open curve's last mark would otherwise shift the runs off the halves and quarters.
        runs = np.arange(part.size) * len(MARK_COLOURS) // (part.size - part.size % 2)
        numbers[part.marks] = runs = runs.clip(max=len(MARK_COLOURS) - 1)
        # Several parts have room only for the mark that each curve starts at.
        leading[part.marks.start + np.unique(runs, return_index=True)[1][: 1 if len(parts) > 1 else None]] = (
            True
        )
    return numbers, leading


def landmark_scale(parts: Parts) -> float:
    """Return the factor by which loose landmarks shrink, so that many do not run together like a line."""
    return float(np.clip(np.sqrt(16 / max(len(parts.loose), 1)), 0.4, 1))


def radius_of(shape: Floats, parts: Parts) -> float:
    """Return the root mean square distance of a centred (marks, 2) shape's points from its centre."""
    return float(np.sqrt(np.mean(np.sum(shape[parts.distinct] ** 2, 1))))


def is_joined(parts: Parts) -> bool:
    """Return whether curves or links join the marks, so that a shape is more than a set of points."""
    return bool(parts.curves or len(parts.links))


def landmark_labels(parts: Parts) -> dict[int, str]:
    """Return the names of the landmarks by mark. Where one part holds all, a number stands for no name."""
    marks = np.intersect1d([*parts.loose, *parts.own_names], parts.distinct).astype(int).tolist()
    labels = {mark: parts.mark_names[mark] for mark in marks}
    if len(parts) - len(parts.curves) == 1:
        for number, mark in enumerate(parts.loose.tolist(), 1):
            if mark in labels and mark not in parts.own_names:
                labels[mark] = str(number)
    return labels


def curve_labels(parts: Parts) -> dict[int, str]:
    """Return the names of the curves by their middle marks, unless a specimen is only one curve."""
    return {
        part.marks.start + part.size // 2: f"curve {part.name}" if part.name.isdigit() else part.name
        for part in (parts.curves if len(parts) > 1 else [])
    }


def bent_grids(
    source: Floats, targets: Iterable[Floats], parts: Parts, cells: int = 14
) -> tuple[Floats, Rows]:
    """Return a square grid under the thin-plate spline from `source` marks to each of the target marks.

    The result is the (targets, n, 2) points of the grid's lines, and the row at which each line ends.
    """
    loose = np.intersect1d(parts.loose, parts.distinct)
    # Marks lie much closer together than grid lines. An exact fit to all would only add ripples.
    some = np.union1d(
        parts.distinct[:: 1 + len(parts.distinct) // _MOST_IN_SPLINE],
        loose[:: 1 + len(loose) // _MOST_IN_SPLINE],
    )
    margin = np.ptp(source, axis=0).max() / 26
    left, right, low, high = np.column_stack([source.min(0) - margin, source.max(0) + margin]).flat
    warps = (thin_plate(source[some], target[some], smoothing=1e-3) for target in targets)
    grids = [[line[::2] for line in warp.grid(cells, (left, right, low, high))] for warp in warps]
    return np.array([*map(np.concatenate, grids)]), np.cumsum([*map(len, grids[0])])
