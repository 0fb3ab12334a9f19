"""Figures of the population: where the specimens lie, how groups differ, and how shape follows size."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogFormatter, MaxNLocator

from .._support.arguments import one_of, real_number, whole_number
from .._support.palette import BLUE, FAINT, GREY, INK, SEQUENTIAL, VERMILION
from ..errors import InputError, listed
from ..model import PointDistributionModel
from ..model.groups import Groups
from ..model.results import Fitted, Result, aligned_y_down, as_model, configurations_of
from ..population.cohort import AUTO, Cohort
from ..population.linear.statistics import SizeRegression, chosen_groups, group_means, size_regression
from ..specimens.packing import Floats
from .scatter import draw_scores
from .shapes import draw_cards, draw_moves, draw_shapes, fill_shapes
from .style import add_legend, chart_axes, draw_outlines, shape_axes
from .variation import mode_title


def morphospace(
    model: Fitted,
    which: tuple[int, int] = (1, 2),
    groups: Groups = None,
    ax: Axes | None = None,
    *,
    regions: str | None = None,
    shapes: str = "grid",
    individual: Groups = AUTO,
) -> Axes:
    """Draw each specimen at its scores on two modes, with the shapes that the model has at such scores.

    Args:
        model: A fitted model or a correspondence.
        which: The modes, numbered from 1.
        groups: The title of a column of the table, a Series or a mapping by name, or a list in order. It
            defaults to the specimens' labels. A column of measurements gets a colour scale.
        ax: Where to draw.
        regions: What to draw round each group: "hulls", "ellipses" that hold 95% of it, or "confidence"
            ellipses of 95% for its mean.
        shapes: "grid" to draw them behind the specimens, or "axes" to draw them along the two axes.
        individual: As in `linear_model`. Confidence counts each once.
    """
    model = as_model(model)
    ax, places = shape_space(model, model.scores_, which, shapes, ax)
    owners = Cohort(model, None, individual).owners if regions == "confidence" else None
    draw_scores(ax, places, model, groups, regions, owners)
    return ax


def shape_space(
    model: PointDistributionModel, scores: Floats, which: tuple[int, int], layout: str, ax: Axes | None
) -> tuple[Axes, Floats]:
    """Return Axes with the model's shapes over the range of (n, modes) scores, and the (n, 2) places."""
    one_of("shapes", layout, ("grid", "axes"))
    if len(model.components_) < 2 or np.shape(which) != (2,):
        raise InputError(
            f"a morphospace needs two modes, not {which!r} of a model with {len(model.components_)}"
        )
    columns = [whole_number("a mode", number, 1, len(model.components_)) - 1 for number in which]
    scores = scores[:, columns]
    ax = chart_axes(ax, *(mode_title(model, column + 1) for column in columns))
    ax.set_aspect("equal", adjustable="datalim")

    spans = np.maximum(np.ptp(scores, axis=0), max(0.4 * np.ptp(scores, axis=0).max(), 1e-6))
    step, middle = spans.max() / 6, (scores.min(0) + scores.max(0)) / 2
    counts = np.round(spans / step).astype(int) + 1
    x, y = (centre + step * (np.arange(n) - (n - 1) / 2) for centre, n in zip(middle, counts, strict=True))
    places = shown = np.stack(np.meshgrid(x, y), -1).reshape(-1, 2)
    if layout == "axes":
        shown = np.r_[np.c_[x, 0 * x], np.c_[0 * y, y]]
        places = np.r_[np.c_[x, 0 * x + y[0] - step], np.c_[0 * y + x[0] - step, y]]
    shapes = model.mean_ + np.tensordot(shown, model.components_[columns], 1)
    scale = np.multiply([1, -1] if aligned_y_down(model) else 1, 0.85 * step / np.ptp(shapes, axis=1).max())
    shifts = places[:, None] - scale * (shapes.min(1, keepdims=True) + shapes.max(1, keepdims=True)) / 2
    shapes, parts = scale * shapes + shifts, model.parts_
    fill_shapes(ax, shapes, parts, "#f2f2f2", zorder=1)
    if not parts.curves:
        draw_cards(ax, places, np.ptp(shapes, axis=1).max(0) + 0.07 * step)
    draw_moves(ax, scale * model.mean_ + shifts, shapes, parts, colors=FAINT, linewidths=0.7, zorder=1)
    draw_shapes(ax, shapes, parts, "#b0b0b0" if layout == "grid" else "#606060", 0.7, zorder=1)
    ax.margins(0.02)
    ax.locator_params(nbins=6)
    return ax, scores


def group_difference(
    result: Result,
    groups: Groups = None,
    between: Iterable[object] | None = None,
    magnify: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw two groups' mean shapes, with a dot at each mark that shows how far apart they are there.

    Args:
        result: A fitted model, a correspondence or a projection.
        groups: As in `morphospace`. Specimens that have no group are left out.
        between: Which two groups, if there are more.
        magnify: How many times the difference is enlarged in the drawing, which says so. The default
            makes it plain to see. The colours give its true size.
        ax: Where to draw.
    """
    names, numbers, shapes = chosen_groups(result, groups, between)
    if len(names) > 2:
        raise InputError(f"pass between, with two of the groups {listed(names)}")
    means = group_means(shapes, numbers)
    middle = means.mean(0)
    distances = np.linalg.norm(means[1] - means[0], axis=1) / np.sqrt(np.mean(np.sum(middle**2, 1)))
    greatest = max(distances.max(), 1e-6)
    magnify = np.clip(0.15 // greatest, 1, 10) if magnify is None else real_number("magnify", magnify, 1)
    drawn = middle + magnify * (means - middle)

    ax = shape_axes(ax, aligned_y_down(result))
    draw_outlines(ax, drawn.swapaxes(0, 1), colors=GREY, linewidths=0.7)
    areas = 3 + 25 * distances / greatest
    dots = ax.scatter(
        middle[:, 0],
        middle[:, 1],
        areas,
        distances,
        cmap=f"{SEQUENTIAL}_r",
        vmin=0,
        vmax=greatest,
        lw=0,
        zorder=3,
    )
    parts = configurations_of(result).parts
    handles = [
        Line2D([], [], color=colour, ls=line if parts.curves else "", marker="." if len(parts.loose) else "")
        for colour, line in ((BLUE, "-"), (VERMILION, "--"))
    ]
    for shape, handle in zip(drawn, handles, strict=True):
        draw_shapes(ax, shape[None], parts, handle.get_color(), 1.3, linestyles=handle.get_linestyle())
    labels = [f"{name} (n = {count:,})" for name, count in zip(names, np.bincount(numbers), strict=True)]
    title = f"Difference drawn ×{magnify:g}" if magnify != 1 else None
    add_legend(ax, handles, labels, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, title=title)
    bar = ax.figure.colorbar(
        dots, ax=ax, shrink=0.6, panchor=False, label="Distance, as a share of the radius"
    )
    bar.locator, bar.formatter = (
        MaxNLocator(5, steps=[1, 2, 5, 10]),
        FuncFormatter(lambda x, _: f"{100 * x:g}%"),
    )
    ax.set_anchor("C")
    return ax


def allometry(
    result: Result,
    regression: SizeRegression | None = None,
    groups: Groups = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each specimen's score along the regression of shape on size, against its size.

    `regression` defaults to `size_regression(result)`, and `groups` to the outlines' labels.
    """
    regression = regression or size_regression(result)
    specimens = configurations_of(result)
    in_unit = specimens.outlines.unit and np.array_equal(regression.sizes, specimens.sizes, equal_nan=True)
    ax = chart_axes(
        ax, f"Size ({specimens.outlines.unit})" if in_unit else "Size", "Shape, along the regression"
    )
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter(LogFormatter())
    ax.xaxis.set_minor_formatter(LogFormatter())
    logs = np.log(regression.sizes)
    ends = np.array([np.nanmin(logs), np.nanmax(logs)])
    ax.plot(np.exp(ends), (ends - np.nanmean(logs)) * np.linalg.norm(regression.slope), color=INK, lw=1)
    draw_scores(ax, np.column_stack([regression.sizes, regression.scores]), result, groups)
    ax.set_title(f"R² = {regression.r_squared:.3f}, p = {regression.p_value:.3g}", size="medium")
    return ax
