"""The figure of a Mapper graph."""

from typing import TYPE_CHECKING, Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from .._support.palette import FAINT, GREY, INK, PALETTE, SEQUENTIAL
from ..errors import InputError
from ..model.groups import Groups, group_numbers, number_groups
from ..model.results import Result, aligned_y_down, configurations_of
from ..specimens.parts import Parts
from .captions import add_captions
from .mapper_layout import node_places, node_sizes
from .shapes import draw_shapes, fill_shapes
from .style import add_legend, draw_outlines, shape_axes

if TYPE_CHECKING:
    import networkx

_CAPTION_HEIGHT = 0.2  # Nodes lie at least 1 apart, and are at most 0.75 high.
_CIRCLE = np.column_stack([part(np.linspace(0, 2 * np.pi, 48)) for part in (np.cos, np.sin)])


def mapper(
    graph: "networkx.Graph",
    result: Result | None = None,
    groups: Groups = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a Mapper graph along its lens, with each node sized by its count, which is written below it.

    Args:
        graph: From `mdlshape.mapper`.
        result: The model or projection whose scores were mapped. Nodes are then drawn as their mean shapes.
        groups: As in `morphospace`, to colour a node by its commonest. By default the lens colours it.
        ax: Where to draw.
    """
    if "samples" not in getattr(graph, "graph", ()):
        raise InputError("expected a graph from mdlshape.mapper")
    count, members = graph.graph["samples"], [rows for _, rows in graph.nodes("members")]
    if result is None:
        shapes, parts = np.array([_CIRCLE] * len(graph)), Parts({"node": "closed"}, [len(_CIRCLE)])
    elif len((result := configurations_of(result)).aligned) == count:
        flip = [1, -1 if aligned_y_down(result) else 1]
        shapes, parts = np.array([result.aligned[rows].mean(0) for rows in members]) * flip, result.parts
    else:
        raise InputError(f"the graph is of {count:,} samples, but there are {len(result.aligned):,} outlines")
    index = {node: row for row, node in enumerate(graph)}
    edges = [[index[first], index[second]] for first, second in graph.edges]
    places, sizes = node_places([cell for _, cell in graph.nodes("cell")], edges), node_sizes(members)
    shapes -= (shapes.min(1, keepdims=True) + shapes.max(1, keepdims=True)) / 2
    shapes *= (sizes / np.ptp(shapes, axis=1).max(1))[:, None, None]

    ax = shape_axes(ax)
    captions = [[f"{len(rows):,}" for rows in members]]
    if groups is None:
        colours: Any = _lens_colours(ax, graph)
    else:
        if result is None and isinstance(groups, str):
            raise InputError(f"pass the result too, whose table has the column {groups!r}")
        own = None if result is None else group_numbers(result, groups)
        names, numbers = own or number_groups(groups, [*map(str, range(count))])
        counts = [np.bincount(numbers[rows] + 1)[1:] for rows in members]
        commonest = [int(some.argmax()) if len(some) else -1 for some in counts]
        colours = _group_colours(ax, names, commonest)
        if len(names) > len(PALETTE):
            captions.append([names[number] if number >= 0 else "no group" for number in commonest])
    draw_outlines(ax, [places[edge] for edge in edges], colors=GREY, linewidths=0.8, zorder=1)
    placed = shapes + places[:, None]
    if all(part.closed for part in parts.each):
        fill_shapes(ax, placed, parts, colours, zorder=2)
        draw_shapes(ax, placed, parts, INK, 0.5)
    else:
        discs = 0.55 * sizes[:, None, None] * _CIRCLE + places[:, None]
        ax.add_collection(PolyCollection(list(discs), fc="white", zorder=1.5))
        width = 1.5 if parts.is_one_curve else 0.7
        draw_shapes(ax, placed, parts, INK, 1.47 * width)
        draw_shapes(ax, placed, parts, colours, width)
    ax.update_datalim([places.min(0) - 0.6, places.max(0) + 0.6])
    ax.autoscale_view()
    tops = places + np.outer(shapes[..., 1].min(1) - 0.04, [0, 1])
    for line in captions:
        add_captions(ax, tops, line, (1, _CAPTION_HEIGHT))
        tops = tops - (0, _CAPTION_HEIGHT)
    return ax


def _lens_colours(ax: Axes, graph: "networkx.Graph") -> np.ndarray:
    values = np.array([lens[0] for _, lens in graph.nodes("lens")])
    scale = ScalarMappable(Normalize(values.min(), values.max()), matplotlib.colormaps[SEQUENTIAL])
    bar = ax.figure.colorbar(scale, ax=ax, location="bottom", shrink=0.4, pad=0.02, ticks=MaxNLocator(4))
    bar.set_label(graph.graph["lens"][0].capitalize().replace("Mode", "PC"))
    return scale.to_rgba(values)


def _group_colours(ax: Axes, names: list[str], commonest: list[int]) -> list[str]:
    """Return each node's colour. The legend names the groups only if each has a colour of its own."""
    if len(names) <= len(PALETTE):
        handles = [Patch(color=colour) for colour in PALETTE[: len(names)]]
        add_legend(ax, handles, names, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4)
    return [FAINT if number < 0 else PALETTE[number % len(PALETTE)] for number in commonest]
