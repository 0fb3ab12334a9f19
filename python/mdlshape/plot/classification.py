"""Figures of a classification: the canonical variates and the confusion matrix."""

import numpy as np
from matplotlib.axes import Axes

from .._support.palette import PALETTE
from ..population import Classification
from .legends import Key, add_key
from .matrices import draw_matrix
from .scatter import draw_groups, draw_regions
from .style import add_legend, chart_axes


def canonical_variates(
    found: Classification, regions: str | None = "ellipses", ax: Axes | None = None
) -> Axes:
    """Draw held-out specimens on the first two canonical variates, or a histogram if there are two groups.

    `regions` is as in `morphospace`.
    """
    titles = [
        f"Canonical variate {k + 1} ({share:.1%})" for k, share in enumerate(found.discriminant.shares_)
    ]
    if len(titles) > 1:
        ax = chart_axes(ax, *titles[:2])
        ax.set_aspect("equal", adjustable="datalim")
        places, owners = found.variates[:, :2], found.cohort.owners[found.cohort.rows]
        rows = draw_groups(ax, places, (found.groups, found.numbers))
        note = draw_regions(ax, places, found.numbers, np.zeros_like(found.numbers), regions, owners)
        add_key(ax, Key(rows, note=note))
        return ax
    ax, scores = chart_axes(ax, "Canonical variate", "Specimens"), found.variates[:, 0]
    edges = np.histogram_bin_edges(scores, int(np.clip(1.5 * len(scores) ** 0.5, 8, 60)))
    handles = [
        ax.stairs(
            np.histogram(scores[found.numbers == k], edges)[0], edges, fill=True, color=PALETTE[k], alpha=0.55
        )
        for k in range(len(found.groups))
    ]
    add_legend(ax, handles, found.groups)
    ax.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    return ax


def confusion(found: Classification, ax: Axes | None = None) -> Axes:
    """Draw the cross-validated confusion matrix, shaded by the share of each true group."""
    counts, ax = found.confusion.to_numpy(), chart_axes(ax, "Predicted", "True group")
    texts = {(row, column): f"{counts[row, column]:,}" for row, column in np.argwhere(counts)}
    draw_matrix(ax, counts / counts.sum(1, keepdims=True), 1, found.groups, found.groups, texts)
    ax.set_title(f"{found.accuracy:.1%} right in cross-validation", size="medium")
    return ax
