"""Where the nodes of Mapper's graph are drawn, in the figure and in the report."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from .._support.rows import Rows
from ..specimens.packing import Floats

Cells = Sequence[tuple[int, ...]]
"""Each node's interval in each dimension of the lens."""


def node_sizes(members: Iterable[Rows]) -> Floats:
    """Return the width of each node. Area follows the count of its members, above a least size."""
    counts = np.array([len(rows) for rows in members])
    return 0.25 + 0.5 * np.sqrt(counts / counts.max())


def node_places(cells: Cells, edges: Iterable[Sequence[int]]) -> Floats:
    """Return (nodes, 2) places, at least 1 apart, that follow the lens. An edge begins with its two nodes."""
    places = np.zeros((len(cells), 2))
    if len(cells[0]) == 2:
        by_cell = _by_cell(cells, range(len(cells)))
        side = int(np.ceil(np.sqrt(max(map(len, by_cell.values())))))
        for cell, nodes in by_cell.items():
            offsets = np.column_stack(np.divmod(np.arange(len(nodes)), side))
            places[nodes] = np.multiply(cell, side) + offsets - offsets.max(0) / 2
        return places

    neighbours: list[set[int]] = [set() for _ in cells]
    for first, second, *_ in edges:
        neighbours[first].add(second)
        neighbours[second].add(first)
    # Each part of the graph, the largest first, sinks until it rests on those before.
    skyline = np.zeros(max(cells)[0] + 1)
    for part in sorted(_connected_parts(neighbours), key=len, reverse=True):
        heights = _heights(cells, neighbours, part)
        x, y = np.array([cells[node][0] for node in heights]), np.array([*heights.values()])
        y += np.max(skyline[x] - y)
        np.maximum.at(skyline, x, y + 1)
        places[list(heights)] = np.column_stack([x, y])
    return places


def _connected_parts(neighbours: list[set[int]]) -> list[set[int]]:
    parts: list[set[int]] = []
    seen: set[int] = set()
    for node in range(len(neighbours)):
        if node in seen:
            continue
        part, rim = {node}, {node}
        while rim := {other for own in rim for other in neighbours[own]} - part:
            part |= rim
        parts.append(part)
        seen |= part
    return parts


def _by_cell(cells: Cells, nodes: Iterable[int]) -> dict[tuple[int, ...], list[int]]:
    by_cell = defaultdict(list)
    for node in sorted(nodes):
        by_cell[cells[node]].append(node)
    return dict(sorted(by_cell.items()))


def _heights(cells: Cells, neighbours: list[set[int]], part: Iterable[int]) -> dict[int, float]:
    """Keep each node level with its neighbours in the cell before, as far as the others leave room."""
    heights: dict[int, float] = {}
    for nodes in _by_cell(cells, part).values():
        wanted = np.array(
            [np.mean([heights[n] for n in sorted(neighbours[node]) if n in heights] or [0]) for node in nodes]
        )
        order, steps = np.argsort(wanted, kind="stable"), np.arange(len(nodes))
        spaced = np.maximum.accumulate(wanted[order] - steps) + steps
        heights.update(
            zip(np.take(nodes, order).tolist(), spaced + wanted.mean() - spaced.mean(), strict=True)
        )
    return heights
