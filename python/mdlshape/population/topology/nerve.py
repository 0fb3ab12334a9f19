"""Mapper (Singh, Mémoli and Carlsson, 2007): a graph that shows the loops, flares and parts of a set."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._support import limits
from ..._support.arguments import real_number, thread_count, whole_number
from ..._support.rows import Rows
from .cover import default_intervals, slice_samples
from .gaps import Linkage
from .lenses import Lens, look_through
from .point_cloud import as_point_cloud

if TYPE_CHECKING:
    import networkx

MOST_MEMBERSHIPS = 100_000_000
OVERLAP = 0.45


@dataclass(frozen=True)
class Nerve:
    """Mapper's graph as plain lists, which spare the report the time of importing networkx.

    Each node has `members`, their `means` under the lens, and a cell. An edge is [node, node, shared count].
    """

    members: list[Rows]
    means: list[tuple[float, ...]]
    cells: list[tuple[int, ...]]
    edges: list[list[int]]
    facts: dict[str, Any]


def mapper(
    points: Any,
    lens: Lens = "distance",
    *,
    intervals: int | None = None,
    overlap: float = OVERLAP,
    gap: float | None = None,
    metric: str | None = None,
    threads: int | None = None,
) -> "networkx.Graph":
    """Slice a set by a lens, cluster each slice, and link the clusters that share a sample.

    Args:
        points: (n, dimensions) coordinates, an (n, n) distance matrix, or a model, for its scores.
        lens: (n,) or (n, 2) values, a name, or two names. The names are "distance" (from the most remote
            sample), "eccentricity", "density", and "mode1", "mode2" and so on for the principal axes.
        intervals: How many intervals cover each dimension of the lens. By default it grows with n.
        overlap: The share of each interval that lies in the next.
        gap: The distance at which single linkage is cut. By default it follows the samples' own spacing.
        metric: "euclidean" or "precomputed". By default a square, symmetric table with a zero diagonal and
            no negative value is taken for distances.
        threads: The most threads to use. The default is all cores.

    Returns:
        A graph in which every sample is in some node. Nodes are numbered from 0 and have "members" (row
        indices), "lens" (the members' mean) and "cell" (the interval numbers). Edges have "shared", a count.
    """
    import networkx

    nerve = nerve_of(points, lens, intervals, overlap, gap, metric, threads)
    graph = networkx.Graph(**nerve.facts)
    for node, (rows, mean, cell) in enumerate(zip(nerve.members, nerve.means, nerve.cells, strict=True)):
        graph.add_node(node, members=rows, lens=mean, cell=cell)
    graph.add_weighted_edges_from(nerve.edges, weight="shared")
    return graph


def nerve_of(
    points: Any,
    lens: Lens,
    intervals: int | None = None,
    overlap: float = OVERLAP,
    gap: float | None = None,
    metric: str | None = None,
    threads: int | None = None,
) -> Nerve:
    """Do the work of `mapper`, whose arguments these are."""
    samples = as_point_cloud(points, metric, thread_count(threads))
    overlap = real_number("overlap", overlap, 0, 0.9)
    values, names = look_through(lens, samples)
    if intervals is None:
        intervals = default_intervals(*values.shape)
    intervals = whole_number("intervals", intervals, 1, 10_000)
    memberships = round(len(samples) / (1 - overlap) ** len(names))
    limits.at_most(MOST_MEMBERSHIPS, memberships, "samples, counting each once a cell", "the cover")

    linkage = Linkage(samples, None if gap is None else real_number("gap", gap, 0))
    slices = slice_samples(values, linkage.components(), intervals, overlap)
    leaders = linkage.leaders(slices.members, slices.offsets)
    firsts, nodes, sizes = np.unique(leaders, return_inverse=True, return_counts=True)
    members = np.split(slices.members[np.argsort(nodes, kind="stable")], np.cumsum(sizes)[:-1])
    means = np.column_stack([np.bincount(nodes, column[slices.members]) / sizes for column in values.T])
    cells = slices.cells[np.searchsorted(slices.offsets, firsts, "right") - 1]

    metric = "precomputed" if samples.holds_distances else "euclidean"
    return Nerve(
        members,
        [tuple(mean) for mean in means.tolist()],
        [tuple(cell) for cell in cells.tolist()],
        _shared_samples(slices.members, nodes),
        {
            "lens": names,
            "intervals": intervals,
            "overlap": overlap,
            "samples": len(samples),
            "metric": metric,
        },
    )


def _shared_samples(members: Rows, nodes: Rows) -> list[list[int]]:
    """Return [node, node, count] for each pair of nodes with members in common."""
    order = np.argsort(members, kind="stable")
    members, nodes, count = members[order], nodes[order], nodes.max() + 1
    pairs, totals = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for step in range(1, np.bincount(members).max()):
        same = members[step:] == members[:-step]
        found, total = np.unique(nodes[:-step][same] * count + nodes[step:][same], return_counts=True)
        pairs.append(found)
        totals.append(total)
    edges, edge_of = np.unique(np.concatenate(pairs), return_inverse=True)
    shared = np.bincount(edge_of, np.concatenate(totals)).astype(np.int64)
    return np.column_stack([*np.divmod(edges, count), shared]).tolist()
