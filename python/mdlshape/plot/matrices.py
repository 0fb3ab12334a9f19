"""A table of numbers as shaded cells, with names along its sides."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.text import Text

from .._support.palette import INK
from ..specimens.packing import Floats
from .captions import name_ticks
from .style import LINE_HEIGHT, before_drawing, in_points, text_size, text_width

# Past this many rows a page has no room for text in the cells, and past the second none for names.
_MOST_WRITTEN = 40
_MOST_NAMED = 200
_DARK = 0.55  # of the scale, past which text must be white


def draw_matrix(
    ax: Axes,
    values: Floats,
    darkest: float,
    rows: Sequence[str],
    columns: Sequence[str],
    texts: Mapping[tuple[int, int], str],
) -> QuadMesh:
    """Shade (n, n) values from 0 to `darkest`, leaving NaN blank, and write `texts` by row and column."""
    edges, is_small = np.arange(len(rows) + 1) - 0.5, len(rows) <= _MOST_WRITTEN
    mesh = ax.pcolormesh(edges, edges, values, cmap="Blues", vmin=0, vmax=darkest, rasterized=not is_small)
    ax.set(aspect="equal", xticks=[], yticks=[], ylim=edges[[-1, 0]])
    if len(rows) <= _MOST_NAMED:
        name_ticks(ax.xaxis, columns)
        name_ticks(ax.yaxis, rows)
    if is_small:
        written = []
        for (row, column), text in texts.items():
            colour = "white" if values[row, column] > _DARK * darkest else INK
            written.append(
                ax.text(column, row, text, ha="center", va="center", color=colour, in_layout=False)
            )
        needed = max(LINE_HEIGHT, 1.1 * max(map(text_width, texts.values())))
        before_drawing(ax, partial(_fit_cells, ax, written, needed, text_size("small")))
    return mesh


def _fit_cells(ax: Axes, texts: list[Text], needed: float, largest: float) -> None:
    size = min(np.ptp(in_points(ax, [(0, 0), (1, 1)]), axis=0).min() / needed, largest)
    for text in texts:
        text.set_fontsize(size)
