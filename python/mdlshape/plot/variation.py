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
from .layout import bent_grids, is_joined
from .shapes import draw_frames, draw_grids, draw_moves, draw_shapes
from .style import add_legend, chart_axes, shape_axes, tile

_DEVIATIONS = np.array([-2, -1, 0, 1, 2])
_COLOURS = [BLUE, BLUE, INK, VERMILION, VERMILION]


Numbers = Iterable[int] | int
"""Of PCs, from 1."""


def modes(model: Fitted, which: Numbers | None = None, ax: Axes | None = None, *, flip: Numbers = ()) -> Axes:
    """Draw a row for each PC: the shape at ±1 and ±2 standard deviations, over the mean in grey.

    `which` PCs are numbered from 1. The default is the first three. Those in `flip` have their sign reversed.
    Landmarks alone get one panel for each PC, with their wireframes or strokes at ±2 standard deviations.
    """
    return _draw_rows(as_model(model), which, flip, ax, with_grids=False)


def grids(model: Fitted, which: Numbers | None = None, ax: Axes | None = None, *, flip: Numbers = ()) -> Axes:
    """Draw the same as `modes`, each shape on the D'Arcy Thompson grid that takes the mean to it."""
    return _draw_rows(as_model(model), which, flip, ax, with_grids=True)


def variance(model: Fitted, most: int = 10, ax: Axes | None = None) -> Axes:
    """Draw the share of the variance in each of the first PCs, and their running total."""
    shares = as_model(model).explained_variance_ratio_[: whole_number("most", most, 1)]
    numbers = np.arange(1, len(shares) + 1)
    ax = chart_axes(ax, "Principal component", "Share of the variance")
    ax.bar(numbers, shares, color=BLUE, label="Each PC")
    ax.plot(numbers, np.cumsum(shares), "o-", color=INK, ms=3, lw=1, label="Running total", clip_on=False)
    ax.set_ylim(0, 1)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(frameon=False, fontsize="small", loc="center right")
    return ax


def mode_title(model: PointDistributionModel, number: int, separator: str = " ") -> str:
    """Return a PC's name with its share of the variance."""
    return f"PC{number}{separator}({model.explained_variance_ratio_[number - 1]:.1%})"


def mode_signs(model: PointDistributionModel, flip: Numbers) -> Floats:
    """Return (modes,): −1 for the PCs to `flip`, and 1 for the rest."""
    signs = np.ones(len(model.components_))
    signs[[number - 1 for number in _checked(model, flip, "a PC to flip")]] = -1
    return signs


def _checked(model: PointDistributionModel, numbers: Numbers, what: str) -> list[int]:
    each = numbers if isinstance(numbers, Iterable) else [numbers]
    return [whole_number(what, number, 1, len(model.components_)) for number in each]


def _draw_rows(
    model: PointDistributionModel, which: Numbers | None, flip: Numbers, ax: Axes | None, with_grids: bool
) -> Axes:
    mean, parts = model.mean_, model.parts_
    numbers = _checked(
        model, range(1, min(len(model.components_), 3) + 1) if which is None else which, "a PC"
    )
    deviations = mode_signs(model, flip) * np.sqrt(model.explained_variance_)
    ax = shape_axes(ax, aligned_y_down(model))
    if not numbers:
        draw_shapes(ax, mean[None], parts)
        return ax

    steps = [model.components_[n - 1] * deviations[n - 1] for n in numbers]
    if not (parts.curves or with_grids):
        return _draw_displacements(ax, model, numbers, 2 * np.array(steps))
    shapes = np.concatenate([mean + _DEVIATIONS[:, None, None] * step for step in steps])
    extents, line_ends = bent_grids(mean, shapes, parts) if with_grids else (shapes, np.empty(0, int))
    low, high = extents.min((0, 1)), extents.max((0, 1))
    cell = np.maximum(high - low, 0.5 * (high - low).max()) + 0.08 * (high - low).max()
    centres = tile(ax, len(shapes), cell, len(_DEVIATIONS))
    shifts = (centres - (low + high) / 2)[:, None]
    if with_grids:
        draw_grids(ax, extents + shifts, line_ends, colors=GREY, linewidths=0.4)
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
    frame = high - low + 0.08 * (high - low).max()
    centres = tile(ax, len(steps), frame + frame.max() * np.array([0.04, 0.14]))
    shifts = (centres - (low + high) / 2)[:, None]
    means = model.mean_ + shifts
    draw_frames(ax, extremes.reshape(-1, 2), shifts, model.parts_)
    for shapes, colour in ((means - steps, BLUE), (means + steps, VERMILION)):
        if is_joined(model.parts_):
            draw_shapes(ax, shapes, model.parts_, colour, 1.1, zorder=2.5)
        draw_moves(ax, means, shapes, model.parts_, colors=colour, linewidths=1.5)
    draw_shapes(ax, means, model.parts_, FAINT if is_joined(model.parts_) else INK, 1.1)
    for number, (x, y) in zip(numbers, centres, strict=True):
        top = y + frame[1] / 2 * (-1 if ax.yaxis_inverted() else 1)
        ax.text(x, top, mode_title(model, number), size="small", ha="center", va="bottom")
    handles = [Line2D([], [], color=colour) for colour in (BLUE, VERMILION)]
    add_legend(ax, handles, ["−2 SD", "+2 SD"], loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return ax
