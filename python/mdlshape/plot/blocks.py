"""Figures of blocks of marks: how they covary."""

from matplotlib.axes import Axes

from .._support.short_names import shortened
from ..population import Covariation
from .scatter import draw_points
from .style import chart_axes, literal, p_in_words

_MOST_LETTERS = 30


def covariation(found: Covariation, ax: Axes | None = None) -> Axes:
    """Draw the scores of two blocks on the axes along which they covary most."""
    blocks = shortened(found.blocks, _MOST_LETTERS)
    ax = chart_axes(ax, *(f"{literal(block)}, first PLS axis" for block in blocks))
    draw_points(ax, found.scores)
    ax.set_title(f"r = {found.r:.3f}, {p_in_words(found.p_value)}", size="medium")
    return ax
