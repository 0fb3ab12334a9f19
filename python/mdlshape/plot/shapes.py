"""Drawing specimens part by part: a line through each curve, and a point for each loose landmark."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from .._support.palette import GREY, INK, MARK_COLOURS
from ..correspondence.positions import Mask
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from .layout import landmark_scale, mark_colours
from .style import draw_outlines


def draw_shapes(
    ax: Axes, shapes: Floats, parts: Parts, colours: Any = INK, width: float = 1, **style: Any
) -> None:
    """Draw (shapes, marks, 2) marks, in one colour or one for each shape. `style` goes to the lines."""
    each = np.broadcast_to(to_rgba_array(colours), (len(shapes), 4))
    if parts.curves:
        lines = [line for curves in zip(*parts.lines(shapes), strict=True) for line in curves]
        draw_outlines(ax, lines, colors=each.repeat(len(parts.curves), 0), linewidths=width, **style)
    if len(loose := parts.loose):
        shared: dict[str, Any] = {"alpha": style.get("alpha"), "zorder": style.get("zorder", 2)}
        x, y = shapes[:, loose].reshape(-1, 2).T
        ax.scatter(
            x,
            y,
            (2.6 * width * landmark_scale(parts)) ** 2,
            each.repeat(len(loose), 0),
            linewidths=0,
            **shared,
        )


def fill_shapes(ax: Axes, shapes: Floats, parts: Parts, colours: Any, zorder: float) -> None:
    """Fill the closed curves of (shapes, marks, 2) marks, in one colour or one for each shape."""
    for part in (part for part in parts.curves if part.closed):
        draw_outlines(ax, shapes[:, part.marks], True, colors="none", facecolors=colours, zorder=zorder)


def draw_moves(ax: Axes, origins: Floats, shapes: Floats, parts: Parts, **style: Any) -> None:
    """Draw strokes to (shapes, marks, 2) marks from their places in `origins`, if no curve shows that."""
    if not parts.curves:
        draw_outlines(ax, np.stack([origins, shapes], 2).reshape(-1, 2, 2), **style)


def draw_cards(ax: Axes, centres: Floats, size: Floats) -> None:
    """Draw a pale rectangle at each of (n, 2) centres, to keep sets of points apart that no curve binds."""
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * size / 2
    draw_outlines(ax, centres[:, None] + corners, True, colors="none", facecolors="#f2f2f2", zorder=0.5)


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
                if len(points := shapes[which & kind & (numbers == number)]):
                    ax.plot(*points.T, ls="", color=colour, alpha=alpha, **style | face)
