"""Figures of how the shapes vary."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from .._support.arguments import whole_number
from .._support.palette import BLUE, FAINT, GREY, INK, VERMILION
from ..model import PointDistributionModel
from ..model.results import Fitted, aligned_y_down, as_model
from ..specimens.packing import Floats
from .layout import bent_grids
from .shapes import draw_cards, draw_moves, draw_shapes
from .style import add_legend, chart_axes, draw_outlines, shape_axes, tile

_DEVIATIONS = np.array([-2, -1, 0, 1, 2])
_COLOURS = [BLUE, BLUE, INK, VERMILION, VERMILION]


def modes(model: Fitted, which: Iterable[int] | int | None = None, ax: Axes | None = None) -> Axes:
    """Draw a row for each mode: the shape at ±1 and ±2 standard deviations, over the mean in grey.

    `which` modes are numbered from 1. The default is the first three. Landmarks alone are drawn once for each
    mode, with strokes to where they lie at ±2 standard deviations.
    """
    return _draw_rows(as_model(model), which, ax, with_grids=False)


def grids(model: Fitted, which: Iterable[int] | int | None = None, ax: Axes | None = None) -> Axes:
    """Draw the same as `modes`, each shape on the D'Arcy Thompson grid that takes the mean to it."""
    return _draw_rows(as_model(model), which, ax, with_grids=True)


def variance(model: Fitted, most: int = 10, ax: Axes | None = None) -> Axes:
    """Draw the share of the variance in each of the first modes, and their running total."""
    shares = as_model(model).explained_variance_ratio_[: whole_number("most", most, 1)]
    numbers = np.arange(1, len(shares) + 1)
    ax = chart_axes(ax, "Mode", "Share of the variance")
    ax.bar(numbers, shares, color=BLUE, label="Each mode")
    ax.plot(numbers, np.cumsum(shares), "o-", color=INK, ms=3, lw=1, label="Running total", clip_on=False)
    ax.set_ylim(0, 1)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(frameon=False, fontsize="small", loc="center right")
    return ax


def mode_title(model: PointDistributionModel, number: int, separator: str = " ") -> str:
    """Return a mode's name with its share of the variance."""
    return f"Mode {number}{separator}({model.explained_variance_ratio_[number - 1]:.1%})"


def _draw_rows(
    model: PointDistributionModel, which: Iterable[int] | int | None, ax: Axes | None, with_grids: bool
) -> Axes:
    count, mean, parts = len(model.components_), model.mean_, model.parts_
    which = range(1, min(count, 3) + 1) if which is None else which
    numbers = [
        whole_number("a mode", n, 1, count) for n in (which if isinstance(which, Iterable) else [which])
    ]
    ax = shape_axes(ax, aligned_y_down(model))
    if not numbers:
        draw_shapes(ax, mean[None], parts)
        return ax

    steps = [model.components_[n - 1] * np.sqrt(model.explained_variance_[n - 1]) for n in numbers]
    if not (parts.curves or with_grids):
        return _draw_displacements(ax, model, numbers, 2 * np.array(steps))
    shapes = np.concatenate([mean + _DEVIATIONS[:, None, None] * step for step in steps])
    extents, line_ends = bent_grids(mean, shapes, parts) if with_grids else (shapes, np.empty(0, int))
    low, high = extents.min((0, 1)), extents.max((0, 1))
    cell = np.maximum(high - low, 0.5 * (high - low).max()) + 0.08 * (high - low).max()
    centres = tile(ax, len(shapes), cell, len(_DEVIATIONS))
    shifts = (centres - (low + high) / 2)[:, None]
    if with_grids:
        bent = [line for grid in extents + shifts for line in np.split(grid, line_ends[:-1])]
        draw_outlines(ax, bent, colors=GREY, linewidths=0.4)
    else:
        draw_shapes(ax, mean + shifts, parts, FAINT)
    draw_shapes(ax, shapes + shifts, parts, _COLOURS * len(numbers), 1.3)

    ax.set_axis_on()
    ax.set_frame_on(False)
    ax.tick_params(length=0, labelsize="small", labeltop=True, labelbottom=False)
    ax.set_xticks(centres[: len(_DEVIATIONS), 0], ["−2 SD", "−1 SD", "Mean", "+1 SD", "+2 SD"])
    ax.set_yticks(centres[:: len(_DEVIATIONS), 1], [mode_title(model, n, "\n") for n in numbers])
    return ax


def _draw_displacements(ax: Axes, model: PointDistributionModel, numbers: list[int], steps: Floats) -> Axes:
    extremes = model.mean_ + np.concatenate([-steps, steps])
    low, high = extremes.min((0, 1)), extremes.max((0, 1))
    card = high - low + 0.08 * (high - low).max()
    centres = tile(ax, len(steps), card + card.max() * np.array([0.04, 0.14]))
    means = model.mean_ + (centres - (low + high) / 2)[:, None]
    draw_cards(ax, centres, card)
    for sign, colour in ((-1, BLUE), (1, VERMILION)):
        draw_moves(ax, means, means + sign * steps, model.parts_, colors=colour, linewidths=1.5)
    draw_shapes(ax, means, model.parts_, INK, 1.1)
    for number, (x, y) in zip(numbers, centres, strict=True):
        top = y + card[1] / 2 * (-1 if ax.yaxis_inverted() else 1)
        ax.text(x, top, mode_title(model, number), size="small", ha="center", va="bottom")
    handles = [Line2D([], [], color=colour) for colour in (BLUE, VERMILION)]
    add_legend(ax, handles, ["−2 SD", "+2 SD"], loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return ax
