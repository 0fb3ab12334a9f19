"""The figure of a Mapper graph."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from .._support.palette import GREY, INK, PALETTE, SEQUENTIAL
from ..errors import InputError
from ..model.groups import number_groups
from ..model.results import Result, aligned_y_down, configurations_of
from .layout import node_places, node_sizes
from .style import add_legend, draw_outlines, literal, points_per_unit, shape_axes

if TYPE_CHECKING:
    import networkx

_CIRCLE = np.column_stack([part(np.linspace(0, 2 * np.pi, 48)) for part in (np.cos, np.sin)])


def mapper(
    graph: "networkx.Graph",
    result: Result | None = None,
    groups: Iterable[object] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a Mapper graph along its lens, with each node sized by its count, which is written below it.

    Args:
        graph: From `mdlshape.mapper`.
        result: The model or projection whose scores were mapped. Nodes are then drawn as their mean outlines.
        groups: A label for each sample, to colour a node by its commonest. By default the lens colours it.
        ax: Where to draw.
    """
    if "samples" not in getattr(graph, "graph", ()):
        raise InputError("expected a graph from mdlshape.mapper")
    count, members = graph.graph["samples"], [rows for _, rows in graph.nodes("members")]
    if result is None:
        shapes, closed = np.array([_CIRCLE] * len(graph)), True
    elif len((result := configurations_of(result)).aligned) == count:
        flip = [1, -1 if aligned_y_down(result) else 1]
        shapes, closed = (
            np.array([result.aligned[rows].mean(0) for rows in members]) * flip,
            result.ends == "closed",
        )
    else:
        raise InputError(f"the graph is of {count:,} samples, but there are {len(result.aligned):,} outlines")
    places, sizes = node_places(graph), node_sizes(graph)
    shapes -= (shapes.min(1, keepdims=True) + shapes.max(1, keepdims=True)) / 2
    shapes *= (sizes / np.ptp(shapes, axis=1).max(1))[:, None, None]

    ax = shape_axes(ax)
    captions = [f"{len(rows):,}" for rows in members]
    if groups is None:
        colours: Any = _lens_colours(ax, graph)
    else:
        names, numbers = number_groups(groups, [*map(str, range(count))])
        commonest = [int(np.bincount(numbers[rows]).argmax()) for rows in members]
        colours = _group_colours(ax, names, commonest)
        if len(names) > len(PALETTE):
            captions = [f"{literal(names[n])}\n{text}" for n, text in zip(commonest, captions, strict=True)]
    index = {node: row for row, node in enumerate(graph)}
    draw_outlines(
        ax, [places[[index[a], index[b]]] for a, b in graph.edges], colors=GREY, linewidths=0.8, zorder=1
    )
    if closed:
        ax.add_collection(
            PolyCollection(
                list(shapes + places[:, None]), facecolors=colours, edgecolors=INK, lw=0.5, zorder=2
            )
        )
    else:
        ax.add_collection(
            PolyCollection(
                list(0.55 * sizes[:, None, None] * _CIRCLE + places[:, None]), fc="white", zorder=1.5
            )
        )
        draw_outlines(ax, shapes + places[:, None], linewidths=2.2)
        draw_outlines(ax, shapes + places[:, None], colors=colours, linewidths=1.5)
    ax.update_datalim([places.min(0) - 0.6, places.max(0) + 0.6])
    ax.autoscale_view()
    if (font_size := min(0.22 * points_per_unit(ax), 8)) >= 4:
        for (x, y), shape, text in zip(places, shapes, captions, strict=True):
            ax.text(x, y + shape[:, 1].min() - 0.04, text, size=font_size, ha="center", va="top")
    return ax


def _lens_colours(ax: Axes, graph: "networkx.Graph") -> np.ndarray:
    values = np.array([lens[0] for _, lens in graph.nodes("lens")])
    scale = ScalarMappable(Normalize(values.min(), values.max()), matplotlib.colormaps[SEQUENTIAL])
    bar = ax.figure.colorbar(scale, ax=ax, location="bottom", shrink=0.4, pad=0.02, ticks=MaxNLocator(4))
    bar.set_label(graph.graph["lens"][0].capitalize())
    return scale.to_rgba(values)


def _group_colours(ax: Axes, names: list[str], commonest: list[int]) -> list[str]:
    """Return each node's colour. The legend names the groups only if each has a colour of its own."""
    if len(names) <= len(PALETTE):
        handles = [Patch(color=colour) for colour in PALETTE[: len(names)]]
        add_legend(ax, handles, names, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4)
    return [PALETTE[number % len(PALETTE)] for number in commonest]
