"""The figure of two matched shapes."""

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
    for side, colour in enumerate((BLUE, VERMILION)):
        for part in match.parts.values() or [match]:
            shape = pose(part.b[np.isfinite(part.b[:, 0])] * flip) if side else part.a
            points = np.vstack([shape, shape[:1]]) if part.ends == "closed" else shape
            ax.plot(*points.T, "-" if part.ends else ".", color=colour)
        has_curves = any(part.ends for part in (match, *match.parts.values()))
        handles += ax.plot([], [], "-" if has_curves else ".", color=colour)
    labels = [names[0], f"{names[1]} (mirrored)" if match.mirrored else names[1]]
    add_legend(ax, handles, labels, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
    ax.set_title(f"distance {match.distance:.3f}")
    return ax
