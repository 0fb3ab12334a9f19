"""Where things go in a picture, for the figures and the report alike."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from .._support.palette import MARK_COLOURS
from .._support.rows import Rows, spread_rows
from ..correspondence.configurations import Configurations
from ..correspondence.pose import in_aligned_pose
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..warp import thin_plate

if TYPE_CHECKING:
    import networkx

_MOST_GROUPS = 200
# Label images with more values than this number their objects, and do not class them.
_MOST_PIXEL_CLASSES = 12


def has_groups(outlines: Outlines) -> bool:
    """Return whether there are labels that stand for groups, rather than for single outlines."""
    labels = outlines.labels or []
    count = len(set(labels))
    if outlines.at_border is not None and count > _MOST_PIXEL_CLASSES:
        pairs = zip(outlines.names, labels, strict=True)
        if all(label.isdigit() and name.endswith(f"_{label}") for name, label in pairs):
            return False
    return 0 < count < len(labels) and count <= _MOST_GROUPS


def gallery_rows(result: Configurations, most: int) -> Rows:
    """Return the outlines to show, if there is room for `most`. Up to a third is kept for outliers."""
    outliers = np.flatnonzero(result.outliers)
    return spread_rows(len(result.outlines), most, outliers[: most // 3].tolist())


def posed_outline(result: Configurations, row: int, most_points: int = 1000) -> Floats:
    """Return an outline in the pose of its aligned marks, with vertices skipped if it has too many."""
    outline = result.outlines[row]
    kept = np.linspace(0, len(outline) - 1, min(len(outline), most_points)).round().astype(int)
    return in_aligned_pose(outline[kept], result.marks[row], result.aligned[row])


def mark_runs(count: int) -> Rows:
    """Return, for each of `count` marks, the number of its colour."""
    # An open outline's last mark would otherwise shift the runs off the halves and quarters.
    steps = count - count % 2
    return np.minimum(np.arange(count) * len(MARK_COLOURS) // steps, len(MARK_COLOURS) - 1)


def bent_grids(source: Floats, targets: Iterable[Floats]) -> tuple[Floats, Rows]:
    """Return a square grid under the thin-plate spline from `source` marks to each of the target marks.

    The result is the (targets, n, 2) points of the grid's lines, and the row at which each line ends.
    """
    # Marks lie much closer together than grid lines. An exact fit to all would only add ripples.
    some = slice(None, None, 1 + len(source) // 130)
    margin = np.ptp(source, axis=0).max() / 26
    left, right, low, high = np.column_stack([source.min(0) - margin, source.max(0) + margin]).flat
    warps = (thin_plate(source[some], target[some], smoothing=1e-3) for target in targets)
    grids = [[line[::2] for line in warp.grid(14, (left, right, low, high))] for warp in warps]
    return np.array([*map(np.concatenate, grids)]), np.cumsum([*map(len, grids[0])])


def node_sizes(graph: "networkx.Graph") -> Floats:
    """Return the width of each of Mapper's nodes. Area follows the count, above a least size."""
    counts = np.array([len(rows) for _, rows in graph.nodes("members")])
    return 0.25 + 0.5 * np.sqrt(counts / counts.max())


def node_places(graph: "networkx.Graph") -> Floats:
    """Return (nodes, 2) places for Mapper's nodes, at least 1 apart, that follow the lens."""
    from networkx import connected_components

    places: dict[int, Floats] = {}
    if len(graph.graph["lens"]) == 2:
        cells = _by_cell(graph, graph)
        side = int(np.ceil(np.sqrt(max(map(len, cells.values())))))
        for cell, nodes in cells.items():
            offsets = np.column_stack(np.divmod(np.arange(len(nodes)), side))
            places.update(zip(nodes, np.multiply(cell, side) + offsets - offsets.max(0) / 2, strict=True))
    else:
        # Each part of the graph, the largest first, sinks until it rests on those before.
        skyline = np.zeros(graph.graph["intervals"])
        for part in sorted(connected_components(graph), key=len, reverse=True):
            heights = _heights(graph, part)
            x, y = np.array([graph.nodes[node]["cell"][0] for node in heights]), np.array([*heights.values()])
            y += np.max(skyline[x] - y)
            np.maximum.at(skyline, x, y + 1)
            places.update(zip(heights, np.column_stack([x, y]), strict=True))
    return np.array([places[node] for node in graph])


def _by_cell(graph: "networkx.Graph", nodes: Iterable[int]) -> dict[tuple[int, ...], list[int]]:
    cells = defaultdict(list)
    for node in sorted(nodes):
        cells[graph.nodes[node]["cell"]].append(node)
    return dict(sorted(cells.items()))


def _heights(graph: "networkx.Graph", part: Iterable[int]) -> dict[int, float]:
    """Keep each node level with its neighbours in the cell before, as far as its fellows leave room."""
    heights: dict[int, float] = {}
    for nodes in _by_cell(graph, part).values():
        wanted = np.array(
            [np.mean([heights[n] for n in graph[node] if n in heights] or [0]) for node in nodes]
        )
        order, steps = np.argsort(wanted, kind="stable"), np.arange(len(nodes))
        spaced = np.maximum.accumulate(wanted[order] - steps) + steps
        heights.update(
            zip(np.take(nodes, order).tolist(), spaced + wanted.mean() - spaced.mean(), strict=True)
        )
    return heights
