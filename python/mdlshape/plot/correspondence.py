"""Figures that show whether the marks correspond."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._support.palette import GREY, INK, VERMILION
from .._support.rows import Rows, spread_rows
from ..correspondence.configurations import Configurations
from ..errors import InputError
from ..model import PointDistributionModel
from ..model.results import Fitted, Result, aligned_y_down, as_model, configurations_of
from ..specimens.packing import Floats
from .captions import captioned_cells
from .labels import label_points
from .layout import (
    MISFIT_COLOURS,
    curve_labels,
    gallery_rows,
    landmark_labels,
    landmark_scale,
    misfit_steps,
    posed_parts,
    rows_called,
    specimens_in_words,
)
from .shapes import draw_frames, draw_lines, draw_links, draw_marks, draw_moves, draw_shapes, draw_specimens
from .style import add_legend, points_per_unit, shape_axes
from .variation import modes

Which = Sequence[int] | Sequence[str] | slice | None


def marks(result: Result, which: Which = None, ax: Axes | None = None) -> Axes:
    """Draw specimens side by side in their aligned pose, with their marks coloured by index.

    Loose landmarks are diamonds, and what was estimated is hollow or dashed. Where there are no curves, a
    stroke leads to each unlinked landmark from its place in the mean.

    Args:
        result: A fitted model, a correspondence or a projection.
        which: The specimens to draw, by row or name. The default is all, or 100 with any outliers among them.
        ax: Where to draw.
    """
    result = configurations_of(result)
    ax = shape_axes(ax, aligned_y_down(result))
    rows, shapes, width = _side_by_side(result, gallery_rows(result, 100) if which is None else which, ax)
    larger = 2.4 if result.parts.is_one_curve else 1.6
    draw_marks(ax, shapes, result.parts, result.missing[rows], min(width / 45, 3.5), larger)
    return ax


def misfit(result: Result, which: Which = None, ax: Axes | None = None) -> Axes:
    """Draw specimens side by side, with a disc on each mark that lies far from where the model expects it.

    Args:
        result: A fitted model, a correspondence or a projection.
        which: As in `marks`. The default is the 12 with the worst marks, the worst first.
        ax: Where to draw.
    """
    result = configurations_of(result)
    ax = shape_axes(ax, aligned_y_down(result))
    worst = np.argsort(-np.nan_to_num(result.misfits).max(1), kind="stable")[:12]
    rows, shapes, width = _side_by_side(result, worst if which is None else which, ax)
    distinct, unit = result.parts.distinct, min(width / 45, 3)
    steps, points = misfit_steps(result.misfits[rows][:, distinct]), shapes[:, distinct]
    ax.plot(*shapes[:, result.parts.loose].reshape(-1, 2).T, "D", color=INK, ms=0.8 * unit, mew=0)
    discs = [
        ax.plot(*points[steps == step].T, "o", color=colour, ms=unit * (1 + step), mew=0, zorder=1)[0]
        for step, colour in enumerate(MISFIT_COLOURS.values(), 1)
    ]
    labels = [f"{least}+ SD" for least in MISFIT_COLOURS]
    add_legend(ax, discs, labels, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=len(labels))
    return ax


def _side_by_side(result: Configurations, which: Any, ax: Axes) -> tuple[Rows, Floats, float]:
    """Draw specimens' curves and names. Return their rows, their marks as drawn, and a width in points."""
    count, parts = len(result.outlines), result.parts
    whole = specimens_in_words(count, parts)
    if np.asarray(which).dtype.kind == "U":
        which = rows_called(np.atleast_1d(which).tolist(), result.outlines.names)
    try:
        rows = np.atleast_1d(np.arange(count)[which])
        posed = [posed_parts(result, row) for row in rows]
        points = np.vstack([part for specimen in posed for part in specimen])
    except (IndexError, ValueError):
        raise InputError(f"which must pick some of the {whole}, not {which!r:.60}") from None

    shifts, captions = captioned_cells(ax, points, [result.outlines.names[row] for row in rows])
    width = np.ptp(points, axis=0).max() * points_per_unit(ax)
    posed = [[part + shift for part in specimen] for specimen, shift in zip(posed, shifts, strict=True)]
    shapes, line_width = result.aligned[rows] + shifts, min(width / 100, 1)
    draw_specimens(ax, posed, parts, result.missing[rows], line_width)
    draw_links(ax, shapes, parts, colors=GREY, linewidths=line_width)
    draw_frames(ax, points, shifts, parts)
    draw_moves(ax, result.aligned.mean(0) + shifts, shapes, parts, colors=GREY, linewidths=line_width)
    for caption, is_outlier in zip(captions, result.outliers[rows], strict=True):
        caption.set(color=VERMILION if is_outlier else INK, weight="bold" if is_outlier else "normal")
    if len(rows) < count:
        ax.set_title(f"{len(rows):,} of {whole}", size="medium")
    return rows, shapes, width


def aligned(result: Result, ax: Axes | None = None) -> Axes:
    """Draw the aligned marks of all specimens on one another, or of 500 of a larger set, under their mean."""
    result = configurations_of(result)
    rows, parts = spread_rows(len(result.aligned), 500), result.parts
    ax = shape_axes(ax, aligned_y_down(result))
    faint = min(0.6, 2 / np.sqrt(len(rows)))
    draw_shapes(ax, result.aligned[rows], parts, GREY, 0.5, alpha=faint)
    draw_marks(ax, result.aligned[rows], parts, result.missing[rows], 1.4, 2.2, alpha=min(1, 3 * faint))
    draw_shapes(ax, result.aligned.mean(0, keepdims=True), parts, INK, 1.4 if parts.curves else 2, zorder=4)
    return ax


def landmarks(model: Fitted, ax: Axes | None = None) -> Axes:
    """Draw the mean shape with its landmarks named, and its curves too if it has several parts.

    Landmarks are large dots, and the marks that slide along curves are small ones.
    """
    model = as_model(model)
    mean, parts = model.mean_, model.parts_
    ax = shape_axes(ax, aligned_y_down(model))
    ax.margins(*0.15 * np.ptp(mean, axis=0).max() / np.ptp(mean, axis=0).clip(0.1))
    labels = landmark_labels(parts)
    draw_lines(ax, mean[None], parts, GREY, 1)
    ax.plot(*mean[np.setdiff1d(parts.distinct, list(labels))].T, "o", color=GREY, ms=2.5, mew=0)
    ax.plot(*mean[list(labels)].T, "o", color=VERMILION, ms=6 * landmark_scale(parts), mew=0)
    curves = curve_labels(parts)
    lines = [*parts.lines(mean), *mean[parts.links]]
    along_lines = [np.linspace(line[:-1], line[1:], 8).reshape(-1, 2) for line in lines]
    label_points(
        ax,
        mean[[*labels, *curves]],
        [*labels.values(), *curves.values()],
        np.vstack([mean, *along_lines]),
        "small",
    )
    return ax


def overview(result: Result) -> Figure:
    """Return a figure of up to 24 specimens with their marks, beside a model's first modes.

    A projection or a correspondence has its aligned stack in place of the modes.
    """
    # The margins and titles are fixed, since working them out would mean drawing everything twice.
    figure = Figure(figsize=(12, 6))
    with rc_context({"axes.titley": 1}):
        left, right = figure.add_axes((0.01, 0.02, 0.5, 0.91)), figure.add_axes((0.58, 0.02, 0.41, 0.91))
        marks(result, gallery_rows(configurations_of(result), 24).tolist(), left)
    if isinstance(result, PointDistributionModel):
        modes(result, range(1, min(4, len(result.components_)) + 1), right)
    else:
        aligned(result, right)
    return figure
