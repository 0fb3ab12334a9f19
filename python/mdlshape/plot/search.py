"""The six figures of Thodberg's software: the course of a search, and what it changed."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from .. import _core
from .._support import defaults
from .._support.arguments import one_of
from .._support.palette import BLUE, GREY, INK, MARK_COLOURS, SKY, VERMILION
from .._support.rows import spread_rows
from ..correspondence import Correspondence
from ..correspondence.pose import in_aligned_pose
from ..errors import InputError, listed
from ..model import PointDistributionModel
from ..model.results import configurations_of
from ..published.nodes import node_marks
from ..published.runs import Published
from .captions import captioned_cells
from .layout import gallery_rows, mark_colours, posed_parts
from .style import (
    add_legend,
    axes_or_new,
    chart_axes,
    draw_outlines,
    literal,
    new_figure,
    points_per_unit,
    shape_axes,
)
from .variation import modes

Searched = Correspondence | PointDistributionModel

_MOST_PANELS = 17
_HISTORY_STYLES: dict[str, dict[str, Any]] = {
    "First outline": {"color": BLUE, "lw": 1.8},
    "Mean": {"color": VERMILION, "lw": 1.8},
    "Target": {"color": INK, "lw": 1, "ls": "--"},
}


def six_figures(result: Searched, beside: ArrayLike | None = None) -> dict[str, Figure]:
    """Return this module's figures by name, in the order of Thodberg's, each under the result's title.

    A result of `correspond` has no history of its nodes, and gets the other five. One of several parts
    has no nodes either. `beside` goes to `nodes`.
    """
    result = _searched(result)
    figures = {}
    can_draw = {
        "node_history": result.history.node_parameters is not None,
        "nodes": result.parts.is_one_curve,
    }
    for draw, heading, size in (
        (node_history, "Node parameters", (9, 7.5)),
        (cost_history, "Total cost", (6, 4)),
        (modes_before, "Modes before the search", (8, 6)),
        (modes_after, "Modes after the search", (8, 6)),
        (mode_costs, "Cost of each mode", (6, 4)),
        (nodes, "Outlines and their nodes", (10, 7.5)),
    ):
        if can_draw.get(draw.__name__, True):
            figure = figures[draw.__name__] = new_figure(*size)
            figure.suptitle(f"{literal(result.title)}\n{heading}".strip())
            ax = figure.add_subplot()
            nodes(result, beside=beside, ax=ax) if draw is nodes else draw(result, ax=ax)
    return figures


def node_history(result: Searched, node: int | None = None, ax: Axes | None = None) -> Axes:
    """Draw a node's parameter on each outline, or on 200 of a larger set, from pass to pass.

    By default the Axes is divided into a panel for each node, or for the first 17 of more.
    """
    result = _searched(result)
    if result.history.node_parameters is None or not isinstance(result.method, Published):
        raise InputError("only a result of optimise or optimise_con has a history of its nodes")
    if node is None:
        return _node_panels(result, axes_or_new(ax))
    one_of("node", node, result.nodes)
    column = result.nodes.index(node)
    values, passes = result.history.node_parameters[:, :, column], np.arange(len(result.history.costs))
    ax = _pass_axes(ax, "Node parameter")
    lines = [np.column_stack([passes, values[:, i]]) for i in spread_rows(values.shape[1], 200)]
    draw_outlines(ax, lines, colors=GREY, linewidths=0.5, alpha=0.7)
    wanted = np.full(len(passes), result.method.wanted[column])
    for (label, style), line in zip(
        _HISTORY_STYLES.items(), (values[:, 0], values.mean(1), wanted), strict=True
    ):
        ax.plot(passes, line, label=label, marker="o" if len(passes) == 1 else "", **style)
    size = result.settings["n_marks"]
    role = {size: " (start)" if result.ends == "closed" else " (end)", size + 1: " (start)"}.get(node, "")
    ax.set_title(f"Node {node}{role}", size="medium")
    return ax


def cost_history(result: Searched, ax: Axes | None = None) -> Axes:
    """Draw the total cost at the start and after each pass."""
    costs = _searched(result).history.costs
    ax = _pass_axes(ax, "Total cost")
    label = f"From {costs[0]:.2f} to {costs[-1]:.2f}"
    add_legend(ax, ax.plot(costs, "o-", color=BLUE, ms=3, clip_on=False), [label], loc="upper right")
    return ax


def modes_before(result: Searched, which: Iterable[int] | int | None = None, ax: Axes | None = None) -> Axes:
    """Draw the `modes` of the marks that the search began with; for `correspond`, of evenly spaced ones."""
    return modes_after(_before(_searched(result)), which, ax)


def modes_after(result: Searched, which: Iterable[int] | int | None = None, ax: Axes | None = None) -> Axes:
    """Draw the `modes` of the marks that the search ended with."""
    return modes(PointDistributionModel.of(_searched(result)), which, ax)


def mode_costs(result: Searched, ax: Axes | None = None) -> Axes:
    """Draw what each of the first 30 modes adds to the description length, before the search and after."""
    result = _searched(result)
    ax = chart_axes(ax, "Principal component", "Cost")
    for state, name, shift, colour in ((_before(result), "Before", -0.2, SKY), (result, "After", 0.2, BLUE)):
        variances = PointDistributionModel.of(state).explained_variance_[:30]
        cut = result.settings.get("sigma_cut", defaults.SIGMA_CUT) ** 2
        costs = _core.mdl.mode_cost(variances * (1 - 1 / len(result.outlines)) / cut)
        label = f"{name}: {state.description_length:.2f} in all"
        ax.bar(np.arange(len(costs)) + 1 + shift, costs, 0.4, color=colour, label=label)
    ax.axhline(1, color=INK, lw=1, ls="--", label="A variance at the cut")
    ax.margins(x=0.01)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.legend(frameon=False, fontsize="small")
    return ax


def nodes(result: Searched, beside: ArrayLike | None = None, ax: Axes | None = None) -> Axes:
    """Draw the outlines, or 100 of a larger set, side by side with their nodes, numbered from 0.

    `beside` is (outlines, k, 2) points to compare the nodes with, such as true marks. They become crosses.
    """
    result = _searched(result)
    if not result.parts.is_one_curve:
        raise InputError(
            f"only a single curve has nodes, but these specimens have the parts {listed(list(result.parts))};"
            " plot.marks draws their marks"
        )
    others = np.empty((len(result.outlines), 0, 2)) if beside is None else np.asarray(beside, float)
    if others.ndim != 3 or others.shape[::2] != (len(result.outlines), 2):
        raise InputError(f"beside must have the shape ({len(result.outlines)}, k, 2), not {others.shape}")
    rows, closed, count = gallery_rows(result, 100), result.parts.each[0].closed, result.marks.shape[1]
    outlines = [posed_parts(result, row)[0] for row in rows]
    ax, points = shape_axes(ax, result.outlines.y_down), np.vstack(outlines)
    shifts, _ = captioned_cells(ax, points, [*map(str, rows)])
    size = min(np.ptp(points, axis=0).max() * points_per_unit(ax) / 16, 7)
    draw_outlines(ax, map(np.add, outlines, shifts), closed, colors=GREY, linewidths=size / 6)
    marks = result.aligned[rows] + shifts
    ax.plot(*marks.reshape(-1, 2).T, "o", color=GREY, ms=size / 3, mew=0)
    for mark in node_marks(result.nodes, result.ends, count if closed else count - 1):
        ax.plot(
            *marks[:, mark].T, "o", color=MARK_COLOURS[mark_colours(result.parts)[0][mark]], ms=size, mew=0
        )
    posed = [in_aligned_pose(others[row], result.marks[row], result.aligned[row]) for row in rows]
    ax.plot(*(np.array(posed) + shifts).reshape(-1, 2).T, "x", color=INK, ms=size, mew=size / 9)
    return ax


def _node_panels(result: Correspondence, ax: Axes) -> Axes:
    shown = result.nodes[:_MOST_PANELS]
    columns = int(np.ceil(np.sqrt(len(shown))))
    width, height = 1 / columns, 0.9 / np.ceil(len(shown) / columns)
    ax.set_axis_off()
    for k, node in enumerate(shown):
        row, column = divmod(k, columns)
        box = ((column + 0.27) * width, 0.94 - (row + 0.84) * height, 0.7 * width, 0.7 * height)
        panel = node_history(result, node, ax.inset_axes(box))
        panel.set(xlabel="Pass" if k + columns >= len(shown) else "", ylabel="", in_layout=False)
        panel.tick_params(labelsize="small")
    handles = [Line2D([], [], **style) for style in _HISTORY_STYLES.values()]
    add_legend(ax, handles, list(_HISTORY_STYLES), loc="upper center", ncols=3, borderaxespad=0)
    return ax


def _pass_axes(ax: Axes | None, ylabel: str) -> Axes:
    ax = chart_axes(ax, "Pass", ylabel)
    ax.margins(x=0)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    return ax


def _searched(result: Searched) -> Correspondence:
    if not isinstance(part := configurations_of(result), Correspondence):
        raise InputError(f"expected a Correspondence or a fitted ShapeModel, not {result!r:.60}")
    if not part.parts.curves:
        raise InputError("loose landmarks do not slide, so there was no search to draw")
    return part


def _before(result: Correspondence) -> Correspondence:
    return result.method.before(result) if isinstance(result.method, Published) else result.evenly_spaced()
