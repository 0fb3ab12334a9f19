"""Figures that show whether the marks are right."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from .._support.palette import GREY, INK, MARK_COLOURS, VERMILION
from .._support.rows import spread_rows
from ..errors import InputError
from ..model.results import Result, aligned_y_down, configurations_of
from ..specimens.packing import Floats
from .layout import gallery_rows, mark_runs, posed_outline
from .style import draw_outlines, literal, points_per_unit, shape_axes, tile


def marks(result: Result, which: Sequence[int] | slice | None = None, ax: Axes | None = None) -> Axes:
    """Draw outlines side by side in their aligned pose, with their marks coloured by index.

    Args:
        result: A fitted model, a correspondence or a projection.
        which: The outlines to draw. The default is all, or 100 of a larger set, with outliers among them.
        ax: Where to draw.
    """
    result = configurations_of(result)
    count = len(result.outlines)
    try:
        rows = gallery_rows(result, 100) if which is None else np.atleast_1d(np.arange(count)[which])
        outlines = [posed_outline(result, row) for row in rows]
        low, high = (
            np.min([line.min(0) for line in outlines], 0),
            np.max([line.max(0) for line in outlines], 0),
        )
    except (IndexError, ValueError):
        raise InputError(f"which must pick some of the {count:,} outlines, not {which!r:.60}") from None

    ax = shape_axes(ax, aligned_y_down(result))
    longest = (high - low).max()
    cell = np.maximum(high - low, [0.6 * longest, 0]) + longest * np.array([0.08, 0.22])
    centres = tile(ax, len(rows), cell)
    shifts = centres - (low + high) / 2
    width = longest * points_per_unit(ax)
    outlines = [outline + shift for outline, shift in zip(outlines, shifts, strict=True)]
    draw_outlines(ax, outlines, result.ends == "closed", colors=GREY, linewidths=min(width / 100, 1))
    _draw_marks(ax, result.aligned[rows] + shifts[:, None], min(width / 45, 3.5), 2.4)

    if (font_size := min(width / 9, 8)) >= 3:
        half = max(2, int(cell[0] * points_per_unit(ax) / (1.15 * font_size) - 0.5))
        below = (high - low)[1] / 2 + 0.04 * longest
        flagged = result.outliers
        for row, (x, y) in zip(rows, centres, strict=True):
            name = result.outlines.names[row]
            ax.text(
                x,
                y + (below if ax.yaxis_inverted() else -below),
                literal(name if len(name) <= 2 * half + 1 else f"{name[:half]}…{name[-half:]}"),
                size=font_size,
                color=VERMILION if flagged[row] else INK,
                weight="bold" if flagged[row] else "normal",
                ha="center",
                va="top",
                in_layout=False,
            )
    if len(rows) < count:
        ax.set_title(f"{len(rows):,} of {count:,} outlines", size="medium")
    return ax


def aligned(result: Result, ax: Axes | None = None) -> Axes:
    """Draw the aligned marks of all outlines on one another, or of 500 of a larger set, under their mean."""
    result = configurations_of(result)
    shapes = result.aligned[spread_rows(len(result.aligned), 500)]
    ax = shape_axes(ax, aligned_y_down(result))
    closed, faint = result.ends == "closed", min(0.6, 2 / np.sqrt(len(shapes)))
    draw_outlines(ax, shapes, closed, colors=GREY, linewidths=0.5, alpha=faint)
    _draw_marks(ax, shapes, 1.4, 2.2, alpha=min(1, 3 * faint))
    draw_outlines(ax, [result.aligned.mean(0)], closed, linewidths=1.4, zorder=4)
    return ax


def _draw_marks(ax: Axes, shapes: Floats, size: float, larger: float, alpha: float = 1) -> None:
    runs = mark_runs(shapes.shape[1])
    for run in np.unique(runs):
        own, colour = shapes[:, runs == run], MARK_COLOURS[run]
        ax.plot(*own[:, 1:].reshape(-1, 2).T, "o", color=colour, ms=size, mew=0, alpha=alpha, zorder=2.5)
        ax.plot(
            *own[:, 0].T, "o", color=colour, ms=size * larger, mec=INK, mew=size / 6, alpha=alpha, zorder=3
        )
