"""How two groups differ in shape, and how shape follows size."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, NullLocator

from .._support.arguments import real_number
from .._support.palette import GREY, INK, SEQUENTIAL
from .._support.short_names import shortened
from ..errors import InputError, listed
from ..model.groups import Groups
from ..model.results import Result, aligned_y_down, configurations_of
from ..population.linear.statistics import SizeRegression, chosen_groups, group_means, size_regression
from .layout import radius_of
from .legends import add_key
from .scatter import draw_scores
from .shapes import draw_overlaid
from .style import add_legend, chart_axes, draw_outlines, literal, p_in_words, shape_axes, size_label

# Sizes that span less than this factor have too few powers of ten for ticks, and get evenly spaced ones.
_WIDE_RANGE = 10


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
        raise InputError(f"pass between (--between), with two of the groups {listed(names)}")
    means = group_means(shapes, numbers)
    middle = means.mean(0)
    parts = configurations_of(result).parts
    distances = np.linalg.norm(means[1] - means[0], axis=1)[parts.distinct] / radius_of(middle, parts)
    greatest = max(distances.max(), 1e-6)
    magnify = np.clip(0.15 // greatest, 1, 10) if magnify is None else real_number("magnify", magnify, 1)
    drawn = middle + magnify * (means - middle)

    ax = shape_axes(ax, aligned_y_down(result))
    draw_outlines(ax, drawn.swapaxes(0, 1)[parts.distinct], colors=GREY, linewidths=0.7)
    areas = (3 if parts.curves else 20) + 25 * distances / greatest
    dots = ax.scatter(
        middle[parts.distinct, 0],
        middle[parts.distinct, 1],
        areas,
        distances,
        cmap=f"{SEQUENTIAL}_r",
        vmin=0,
        vmax=greatest,
        lw=0,
        zorder=3 if parts.curves else 1,
    )
    handles = draw_overlaid(ax, drawn, parts)
    labels = [
        f"{name} (n = {n:,})" for name, n in zip(shortened(names, 20), np.bincount(numbers), strict=True)
    ]
    title = f"Difference drawn ×{magnify:g}" if magnify != 1 else None
    add_legend(ax, handles, labels, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, title=title)
    bar = ax.figure.colorbar(
        dots, ax=ax, shrink=0.6, panchor=False, label="Distance, as a\nshare of the radius"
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
    *,
    symbols: Groups = None,
) -> Axes:
    """Draw each specimen's score along the regression of shape on size, against its size.

    `regression` defaults to `size_regression(result)`, and `groups` and `symbols` are as in `morphospace`.
    """
    regression = regression or size_regression(result)
    specimens = configurations_of(result)
    size = "Size"
    if np.array_equal(regression.sizes, specimens.sizes, equal_nan=True):
        size = size_label(specimens.outlines.unit)
    ax = chart_axes(ax, literal(size), "Shape, along the regression")
    ax.set_xscale("log")
    if np.nanmax(regression.sizes) < _WIDE_RANGE * np.nanmin(regression.sizes):
        ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        ax.xaxis.set_minor_locator(NullLocator())
    else:
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        ax.xaxis.set_minor_formatter(NullFormatter())
    ax.xaxis.set_major_formatter("{x:g}")
    logs = np.log(regression.sizes)
    ends = np.array([np.nanmin(logs), np.nanmax(logs)])
    ax.plot(np.exp(ends), (ends - np.nanmean(logs)) * np.linalg.norm(regression.slope), color=INK, lw=1)
    ax.set_title(f"R² = {regression.r_squared:.3f}, {p_in_words(regression.p_value)}", size="medium")
    places = np.column_stack([regression.sizes, regression.scores])
    add_key(ax, draw_scores(ax, places, result, groups, symbols))
    return ax
