"""The dendrogram of a hierarchical clustering."""

import numpy as np
from matplotlib.axes import Axes

from .._support.palette import INK
from ..errors import InputError
from ..model.groups import Grouping, Groups, group_numbers, has_groups
from ..population import Clustering
from ..specimens.packing import Floats
from .captions import name_ticks
from .labels import label_points
from .legends import Key, add_key
from .paper import height_for_rows
from .scatter import draw_groups
from .style import chart_axes, draw_outlines

# A figure with more names would be over half a metre high.
_MOST_NAMED = 150
# Trees are usually published with the support of just those clusters that most resamples have.
_LEAST_SUPPORT = 0.5
_SUPPORTS_IN_LARGE_TREE = 20


def dendrogram(found: Clustering, groups: Groups = None, ax: Axes | None = None) -> Axes:
    """Draw the tree of a clustering, with each cluster's bootstrap support in percent if it is 50 or more.

    A tree of over 150 leaves has no names, and support only on the 20 clusters nearest to its root.
    If the leaves are specimens, `groups` colours them as in `morphospace`.
    """
    from scipy.cluster.hierarchy import leaves_list

    if not isinstance(found, Clustering):
        raise InputError(f"expected what population.cluster returns, not {type(found).__name__}")
    grouping = _tip_groups(found, groups)
    is_new, count, order = ax is None, len(found.names), leaves_list(found.linkage)
    nodes, forks = _layout(found.linkage, order)
    ax = chart_axes(ax, f"Height, by {found.method} linkage of Procrustes distances", "")
    draw_outlines(ax, forks, colors=INK, linewidths=0.8 if count <= _MOST_NAMED else 0.4, clip_on=False)
    height = nodes[:, 0].max() or 1
    ax.set(xlim=(1.04 * height, -0.02 * height), ylim=(count - 0.3, -0.7), yticks=[])
    ax.spines["left"].set_visible(False)
    ax.yaxis.tick_right()
    ax.tick_params(axis="y", length=0)
    if count <= _MOST_NAMED:
        name_ticks(ax.yaxis, [found.names[leaf] for leaf in order])
    if np.isfinite(found.support).any():
        _write_support(ax, found.support, nodes[count:], forks)
    if grouping:
        add_key(ax, Key(draw_groups(ax, nodes[:count], grouping)), below=True)
    if is_new:
        ax.figure.figure.set_figheight(max(ax.figure.figure.get_figheight(), height_for_rows(ax)))
    return ax


def _write_support(ax: Axes, support: Floats, nodes: Floats, forks: Floats) -> None:
    shown, note = (
        np.flatnonzero(support >= _LEAST_SUPPORT),
        f"Bootstrap support is given from {_LEAST_SUPPORT:.0%} up",
    )
    if len(support) >= _MOST_NAMED:
        shown = shown[shown >= len(support) - _SUPPORTS_IN_LARGE_TREE]
        note += f", on the top {_SUPPORTS_IN_LARGE_TREE} clusters"
    uprights = np.linspace(forks[:, 1], forks[:, 2], 15).reshape(-1, 2)
    # Rounded down, so that 100 means every resample.
    percents = [str(int(round(100 * share, 6))) for share in support[shown]]
    for text in label_points(ax, nodes[shown], percents, uprights):
        text.set_bbox({"facecolor": "white", "linewidth": 0, "pad": 0.3})
    ax.set_xlabel(f"{ax.get_xlabel()}\n{note}")


def _tip_groups(found: Clustering, groups: Groups) -> Grouping | None:
    specimens = found.cohort.specimens
    if found.of_groups and groups is not None:
        raise InputError("the leaves of this tree are groups already, so groups cannot colour them")
    if found.of_groups or (groups is None and not has_groups(specimens.outlines)):
        return None
    grouping = group_numbers(specimens, groups)
    return grouping and (grouping[0], grouping[1][found.cohort.rows])


def _layout(linkage: Floats, order: np.ndarray) -> tuple[Floats, Floats]:
    """Return the (nodes, 2) heights and rows of the leaves and clusters, and each cluster's (4, 2) fork."""
    nodes, forks = np.zeros((len(order) + len(linkage), 2)), []
    nodes[order, 1] = np.arange(len(order))
    for cluster, (first, second, height, _) in enumerate(linkage, len(order)):
        a, b = nodes[int(first)], nodes[int(second)]
        nodes[cluster] = height, (a[1] + b[1]) / 2
        forks.append([a, (height, a[1]), (height, b[1]), b])
    return nodes, np.array(forks)
