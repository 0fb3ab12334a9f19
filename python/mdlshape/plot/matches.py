"""The picture of a match."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from .._support.palette import BLUE, GREY, VERMILION
from ..matching import Match
from ..warp import similarity
from .style import add_legend, draw_outlines, shape_axes


def matched_pair(
    match: Match, ax: Axes | None = None, names: Sequence[object] = ("a", "b"), y_down: bool | None = False
) -> Axes:
    """Draw b laid over a by the best similarity, with a line between each pair of matched points."""
    ax = shape_axes(ax, y_down)
    flip = np.array([-1 if match.mirrored else 1, 1])
    pose = similarity(match.target * flip, match.source)
    links = np.stack([match.source, pose(match.target * flip)], axis=1)
    draw_outlines(ax, links, colors=GREY, linewidths=0.6)
    handles = []
    for shape, colour in ((match.a, BLUE), (pose(match.b * flip), VERMILION)):
        points = np.vstack([shape, shape[:1]]) if match.ends == "closed" else shape
        handles += ax.plot(*points.T, "-" if match.ends else ".", color=colour)
    labels = [names[0], f"{names[1]}{' (mirrored)' * match.mirrored}"]
    add_legend(ax, handles, labels, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
    ax.set_title(f"distance {match.distance:.3f}")
    return ax
