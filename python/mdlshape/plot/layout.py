"""The geometry and colours that the figures and the report share. It does not import matplotlib."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from .._support.palette import MARK_COLOURS
from .._support.rows import Rows, spread_rows
from ..correspondence.configurations import Configurations
from ..correspondence.pose import in_aligned_pose
from ..correspondence.positions import Mask
from ..errors import InputError, listed
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from ..warp import thin_plate

if TYPE_CHECKING:
    import networkx

_MOST_IN_SPLINE = 130

MISFIT_COLOURS = {2: "#ffe08f", 4: "#fdbb84", 8: "#f98e6d", 16: "#e8566a"}
"""The colour of a misfit of at least so many standard deviations. Less is not shown."""


def gallery_rows(result: Configurations, most: int) -> Rows:
    """Return the outlines to show, if there is room for `most`. Up to a third is kept for outliers."""
    outliers = np.flatnonzero(result.outliers)
    return spread_rows(len(result.outlines), most, outliers[: most // 3].tolist())


def rows_called(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """Return the rows of the specimens that have the `wanted` names."""
    rows = {name: row for row, name in enumerate(names)}
    if absent := [name for name in wanted if name not in rows]:
        raise InputError(f"no specimen is called {listed(absent)}; the names are {listed(names)}")
    return [rows[name] for name in wanted]


def misfit_steps(misfits: Floats) -> Rows:
    """Return how many of the bounds of `MISFIT_COLOURS` each misfit reaches. NaN reaches none."""
    return np.digitize(np.nan_to_num(misfits), list(MISFIT_COLOURS))


def specimens_in_words(count: int, parts: Parts) -> str:
    """Return a count of "outlines" if each is one curve, and else of "specimens"."""
    noun = "outline" if parts.is_one_curve else "specimen"
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def posed_parts(result: Configurations, row: int, most_points: int = 1000) -> list[Floats]:
    """Return a specimen's parts in the pose of its aligned marks, skipping vertices if it has too many.

    Marks stand for loose landmarks and for a missing curve.
    """
    posed, parts = [], result.parts
    edges = result.outlines.offsets[row * len(parts) : (row + 1) * len(parts) + 1]
    for part, given, count in zip(parts.each, edges[:-1], np.diff(edges), strict=True):
        if part.is_curve and count:
            most = max(most_points * part.size // parts.mark_count, part.size)
            kept = given + np.linspace(0, count - 1, min(count, most)).round().astype(int)
            posed.append(
                in_aligned_pose(result.outlines.points[kept], result.marks[row], result.aligned[row])
            )
        else:
            posed.append(result.aligned[row, part.marks])
    return posed


def mark_colours(parts: Parts) -> tuple[Rows, Mask]:
    """Return the number of each mark's colour, and which marks of the curves are drawn larger.

    Each curve runs through all the colours. Loose landmarks take them in turn, so that a swap shows.
    """
    numbers, leading = np.zeros(parts.mark_count, np.int64), np.zeros(parts.mark_count, bool)
    numbers[parts.loose] = np.arange(len(parts.loose)) % len(MARK_COLOURS)
    for part in parts.curves:
        # An open curve's last mark would otherwise shift the runs off the halves and quarters.
        runs = np.arange(part.size) * len(MARK_COLOURS) // (part.size - part.size % 2)
        numbers[part.marks] = runs = runs.clip(max=len(MARK_COLOURS) - 1)
        # Several parts have room only for the mark that each curve starts at.
        leading[part.marks.start + np.unique(runs, return_index=True)[1][: 1 if len(parts) > 1 else None]] = (
            True
        )
    return numbers, leading


def landmark_scale(parts: Parts) -> float:
    """Return the factor by which loose landmarks shrink, so that many do not run together like a line."""
    return float(np.clip(np.sqrt(16 / max(len(parts.loose), 1)), 0.4, 1))


def radius_of(shape: Floats, parts: Parts) -> float:
    """Return the root mean square distance of a centred (marks, 2) shape's points from its centre."""
    return float(np.sqrt(np.mean(np.sum(shape[parts.distinct] ** 2, 1))))


def is_joined(parts: Parts) -> bool:
    """Return whether curves or links join the marks, so that a shape is more than a set of points."""
    return bool(parts.curves or len(parts.links))


def landmark_labels(parts: Parts) -> dict[int, str]:
    """Return the names of the landmarks by mark. Where one part holds all, a number stands for no name."""
    marks = np.intersect1d([*parts.loose, *parts.own_names], parts.distinct).astype(int).tolist()
    labels = {mark: parts.mark_names[mark] for mark in marks}
    if len(parts) - len(parts.curves) == 1:
        for number, mark in enumerate(parts.loose.tolist(), 1):
            if mark in labels and mark not in parts.own_names:
                labels[mark] = str(number)
    return labels


def curve_labels(parts: Parts) -> dict[int, str]:
    """Return the names of the curves by their middle marks, unless a specimen is only one curve."""
    return {
        part.marks.start + part.size // 2: f"curve {part.name}" if part.name.isdigit() else part.name
        for part in (parts.curves if len(parts) > 1 else [])
    }


def bent_grids(
    source: Floats, targets: Iterable[Floats], parts: Parts, cells: int = 14
) -> tuple[Floats, Rows]:
    """Return a square grid under the thin-plate spline from `source` marks to each of the target marks.

    The result is the (targets, n, 2) points of the grid's lines, and the row at which each line ends.
    """
    loose = np.intersect1d(parts.loose, parts.distinct)
    # Marks lie much closer together than grid lines. An exact fit to all would only add ripples.
    some = np.union1d(
        parts.distinct[:: 1 + len(parts.distinct) // _MOST_IN_SPLINE],
        loose[:: 1 + len(loose) // _MOST_IN_SPLINE],
    )
    margin = np.ptp(source, axis=0).max() / 26
    left, right, low, high = np.column_stack([source.min(0) - margin, source.max(0) + margin]).flat
    warps = (thin_plate(source[some], target[some], smoothing=1e-3) for target in targets)
    grids = [[line[::2] for line in warp.grid(cells, (left, right, low, high))] for warp in warps]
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
