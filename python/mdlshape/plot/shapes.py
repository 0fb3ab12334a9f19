"""Drawing specimens part by part: a line through each curve and link, and a point for each loose landmark."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from .._support.palette import FAINT, GREY, INK, MARK_COLOURS, PALETTE
from .._support.rows import Rows
from ..correspondence.positions import Mask
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from .layout import is_joined, landmark_scale, mark_colours
from .style import DASHES, draw_outlines


def draw_shapes(
    ax: Axes, shapes: Floats, parts: Parts, colours: Any = INK, width: float = 1, **style: Any
) -> None:
    """Draw (shapes, marks, 2) marks, in one colour or one for each shape. `style` goes to the lines."""
    draw_lines(ax, shapes, parts, colours, width, **style)
    if len(loose := np.intersect1d(parts.loose, parts.distinct)):
        each = np.broadcast_to(to_rgba_array(colours), (len(shapes), 4)).repeat(len(loose), 0)
        shared: dict[str, Any] = {"alpha": style.get("alpha"), "zorder": style.get("zorder", 2)}
        x, y = shapes[:, loose].reshape(-1, 2).T
        ax.scatter(x, y, (2.6 * width * landmark_scale(parts)) ** 2, each, linewidths=0, **shared)


def draw_overlaid(ax: Axes, shapes: Floats, parts: Parts) -> list[Line2D]:
    """Draw a few (shapes, marks, 2) marks, each in a colour and dashes of its own, and return their keys."""
    handles = []
    for shape, colour, dashes in zip(shapes, PALETTE, DASHES, strict=False):
        draw_shapes(ax, shape[None], parts, colour, 1.2, linestyles=dashes)
        marker = "." if len(parts.loose) else ""
        handles.append(Line2D([], [], color=colour, ls=dashes if is_joined(parts) else "", marker=marker))
    return handles


def draw_lines(ax: Axes, shapes: Floats, parts: Parts, colours: Any, width: float, **style: Any) -> None:
    """Draw the curves and the links of (shapes, marks, 2) marks, in one colour or one for each shape."""
    if parts.curves:
        each = np.broadcast_to(to_rgba_array(colours), (len(shapes), 4)).repeat(len(parts.curves), 0)
        lines = [line for curves in zip(*parts.lines(shapes), strict=True) for line in curves]
        draw_outlines(ax, lines, colors=each, linewidths=width, **style)
    draw_links(ax, shapes, parts, colors=colours, linewidths=0.7 * width, **style)


def draw_links(ax: Axes, shapes: Floats, parts: Parts, **style: Any) -> None:
    """Draw the wireframes of (shapes, marks, 2) marks."""
    if len(parts.links):
        # A shape is one line with a break after each link, which is far quicker than a line for each link.
        breaks = np.full((len(shapes), len(parts.links), 1, 2), np.nan)
        lines = np.concatenate([shapes[:, parts.links], breaks], 2).reshape(len(shapes), -1, 2)
        draw_outlines(ax, lines, **style)


def draw_grids(ax: Axes, grids: Floats, line_ends: Rows, **style: Any) -> None:
    """Draw what `bent_grids` gives."""
    draw_outlines(ax, np.insert(grids, line_ends, np.nan, axis=1), **style)


def fill_shapes(ax: Axes, shapes: Floats, parts: Parts, colours: Any, zorder: float) -> None:
    """Fill the closed curves of (shapes, marks, 2) marks, in one colour or one for each shape."""
    for part in (part for part in parts.curves if part.closed):
        draw_outlines(ax, shapes[:, part.marks], True, colors="none", facecolors=colours, zorder=zorder)


def draw_moves(ax: Axes, origins: Floats, shapes: Floats, parts: Parts, **style: Any) -> None:
    """Draw strokes to (shapes, marks, 2) marks from their `origins`, where no curve or link shows that."""
    unlinked = np.setdiff1d(parts.distinct, parts.links)
    if len(unlinked) and not parts.curves:
        draw_outlines(ax, np.stack([origins, shapes], 2)[:, unlinked].reshape(-1, 2, 2), **style)


def draw_frames(ax: Axes, points: Floats, shifts: Floats, parts: Parts) -> None:
    """Frame (n, 2) points at each of (frames, 1, 2) shifts, if no line shows which points belong together."""
    if not is_joined(parts):
        margin = 0.025 * np.ptp(points, axis=0).max()
        (left, low), (right, high) = points.min(0) - margin, points.max(0) + margin
        corners = np.array([(left, low), (right, low), (right, high), (left, high)])
        draw_outlines(ax, corners + shifts, True, colors=FAINT, linewidths=0.5, zorder=0.5)


def draw_specimens(
    ax: Axes, specimens: Sequence[Sequence[Floats]], parts: Parts, missing: Mask, width: float
) -> None:
    """Draw the curves of `posed_parts`. Those whose (specimens, marks) marks are `missing` are dashed."""
    for column, part in enumerate(parts.each):
        if part.is_curve:
            dashes = ["--" if absent else "-" for absent in missing[:, part.marks.start]]
            curves = [specimen[column] for specimen in specimens]
            draw_outlines(ax, curves, part.closed, colors=GREY, linewidths=width, linestyles=dashes)


def draw_marks(
    ax: Axes, shapes: Floats, parts: Parts, missing: Mask, size: float, larger: float, alpha: float = 1
) -> None:
    """Draw (shapes, marks, 2) marks by their colours: loose landmarks as diamonds, `missing` ones hollow."""
    numbers, leading = mark_colours(parts)
    loose = np.isin(np.arange(parts.mark_count), parts.loose)
    distinct = np.isin(np.arange(parts.mark_count), parts.distinct)
    diamond = size * larger * landmark_scale(parts)
    kinds: list[tuple[Mask, dict[str, Any]]] = [
        (~leading & ~loose, {"marker": "o", "ms": size, "mew": 0, "zorder": 2.5}),
        (leading, {"marker": "o", "ms": size * larger, "mew": size / 6, "zorder": 3}),
        (loose, {"marker": "D", "ms": diamond, "mew": diamond / 7, "zorder": 3.5}),
    ]
    for number, colour in enumerate(MARK_COLOURS):
        solid: dict[str, Any] = {"mec": INK}
        hollow = {"mfc": "white", "mec": colour, "mew": size / 3}
        for kind, style in kinds:
            for which, face in ((~missing, solid), (missing, hollow)):
                if len(points := shapes[which & kind & distinct & (numbers == number)]):
                    ax.plot(*points.T, ls="", color=colour, alpha=alpha, **style | face)
