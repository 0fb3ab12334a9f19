"""Specimens as points: by group or on a colour scale, and with a hull or an ellipse round each group."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from .._support.arguments import one_of
from .._support.palette import FAINT, GREY, PALETTE, SEQUENTIAL
from .._support.rows import Rows
from ..model.groups import Grouping, Groups, group_numbers, has_groups, holds_amounts, table_column
from ..model.results import Result, configurations_of
from ..population.design import cell_means
from ..specimens.packing import Floats
from .style import add_legend, draw_outlines, literal

_MARKERS = "o^sD"
_REGIONS = {
    None: None,
    "hulls": None,
    "ellipses": "Ellipses hold 95%\nof each group",
    "confidence": "Ellipses: 95% confidence\nin each group's mean",
}


def draw_scores(
    ax: Axes,
    places: Floats,
    result: Result,
    groups: Groups,
    regions: str | None = None,
    owners: Rows | None = None,
) -> None:
    """Draw a result's specimens at (specimens, 2) places, by groups or by a column of measurements."""
    if isinstance(groups, str) and holds_amounts(amounts := table_column(result, groups)):
        scale, (x, y) = colormaps[SEQUENTIAL].with_extremes(bad=FAINT), places.T
        size, look = _look(ax, places)
        dots = ax.scatter(x, y, size**2, amounts, cmap=scale, plotnonfinite=True, lw=0, zorder=2, **look)
        ax.figure.colorbar(dots, ax=ax, shrink=0.6, label=literal(groups))
        return
    grouped = groups is not None or has_groups(configurations_of(result).outlines)
    grouping = group_numbers(result, groups) if grouped else None
    draw_groups(ax, places, grouping or ([], np.zeros(len(places), np.int64)), regions, owners)


def draw_groups(
    ax: Axes, places: Floats, grouping: Grouping, regions: str | None = None, owners: Rows | None = None
) -> None:
    """Draw (specimens, 2) places by group. An ellipse counts each of the (specimens,) `owners` once."""
    one_of("regions", regions, _REGIONS)
    (names, numbers), (size, look) = grouping, _look(ax, places)
    # Colours and markers repeat at different rates, so neighbours in the legend differ in both.
    styles = len(PALETTE) * len(_MARKERS)
    handles = [
        ax.plot(
            *places[(numbers >= 0) & (numbers % styles == style)].T,
            _MARKERS[style % len(_MARKERS)],
            color=PALETTE[style % len(PALETTE)],
            ms=size,
            mec="white",
            mew=0.3 * (len(places) < 2000),
            **look,
        )[0]
        for style in range(min(max(len(names), 1), styles))
    ]
    for number in range(numbers.max() + 1 if regions else 0):
        points, colour = places[numbers == number], PALETTE[number % len(PALETTE)]
        if regions == "confidence" and owners is not None:
            points = cell_means(points, np.unique(owners[numbers == number], return_inverse=True)[1])
        if len(points) > 2:
            edge = _hull(points) if regions == "hulls" else _ellipse(points, regions == "confidence")
            draw_outlines(ax, [edge], True, colors=colour, facecolors=to_rgba(colour, 0.12), zorder=1.8)
    labels = list(names)
    if (numbers < 0).any():
        handles += ax.plot(*places[numbers < 0].T, "o", ms=size, mfc="none", mec=GREY, zorder=1.5, **look)
        labels.append("no group")
    if len(labels) > 1 and len(names) <= styles:
        beside = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "ncols": 1 + len(names) // 17}
        title = {"title": _REGIONS[regions], "title_fontsize": "small"}
        add_legend(ax, handles, labels, markerscale=6 / size, **beside | title)


def _look(ax: Axes, places: Floats) -> tuple[float, dict[str, Any]]:
    """Return the size of the points, which is less where they are many or the figure is narrow."""
    room = min(ax.figure.bbox.width / ax.figure.dpi / 5.5, 1)
    return float(np.clip(18 * room / len(places) ** 0.28, 1.2, 6)), {
        "alpha": 0.85,
        "rasterized": len(places) > 5000,
    }


def _hull(points: Floats) -> Floats:
    from scipy.spatial import ConvexHull

    return points[ConvexHull(points, qhull_options="QJ").vertices]  # joggled, as points may lie on a line


def _ellipse(points: Floats, of_mean: bool) -> Floats:
    """Return the 95% region of a normal distribution, or Hotelling's for its mean."""
    count, turns = len(points), np.linspace(0, 2 * np.pi, 90)
    variances, axes = np.linalg.eigh(np.cov(points.T))
    squared = (count - 1) / count * (0.05 ** (-2 / (count - 2)) - 1) if of_mean else -2 * np.log(0.05)
    return (
        points.mean(0) + np.c_[np.cos(turns), np.sin(turns)] * np.sqrt(squared * variances.clip(0)) @ axes.T
    )
