"""Figures of a journal's width, whose height suits what they show."""

from collections.abc import Callable
from contextlib import AbstractContextManager

import matplotlib
from matplotlib.axes import Axes
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import FixedLocator

from .._support.arguments import real_number
from .style import LINE_HEIGHT, WIDEST_COLUMN_MM, new_figure, room_of, text_size

# In inches: for a title, the ticks and the name of an axis.
_MARGINS = 0.7
# Heights over widths. Flatter axes have no room for their names, and taller ones none on a page.
_FLATTEST, _TALLEST = 0.3, 1.1


def inches_of(width_mm: float) -> float:
    """Return a figure's width in inches, if it is a sensible one."""
    return real_number("width_mm", width_mm, 20, 2000) / 25.4


def paper_style(width_mm: float) -> AbstractContextManager[None]:
    """Return a context in which text has the size that suits a figure of one column, or of a page's width."""
    # Titles have nothing to avoid above these Axes, and looking for it takes a fifth of the drawing.
    return matplotlib.rc_context({"font.size": 9 if width_mm > WIDEST_COLUMN_MM else 7, "axes.titley": 1})


def paper_figure(draw: Callable[..., Axes], width_mm: float) -> Axes:
    """Call `draw(ax=...)` on a new figure of this width, and give the figure the height that it needs."""
    width = inches_of(width_mm)
    figure = new_figure(width, 0.7 * width)
    ax = draw(ax=figure.add_subplot())
    figure.set_figheight(max(figure.get_figheight(), height_for_rows(ax)))
    layout = ConstrainedLayoutEngine()
    if ax.get_aspect() == 1:
        tallness = ax.get_data_ratio()
        ax.set_aspect("auto")  # The Axes then fills its room, so the margins can be measured.
        layout.execute(figure)
        room = room_of(ax) / 72
        wanted = min(room[0] * max(tallness, _FLATTEST), _TALLEST * width)
        figure.set_figheight(figure.get_figheight() - room[1] + max(wanted, _height_of_legend_beside(ax)))
        layout.execute(figure)
        ax.set_aspect("equal", adjustable="box" if tallness > _FLATTEST else None)
    else:
        layout.execute(figure)
    figure.set_layout_engine("none")  # Saving would lay it out again, for each format.
    return ax


def _height_of_legend_beside(ax: Axes) -> float:
    legend = ax.get_legend()
    if legend is None or (box := legend.get_window_extent()).x0 < ax.bbox.x1:
        return 0
    return box.height / ax.figure.dpi


def height_for_rows(ax: Axes) -> float:
    """Return the inches that a figure needs if each name along its y axis is to have its full size."""
    if not isinstance(ax.yaxis.get_major_locator(), FixedLocator):
        return 0
    return len(ax.get_yticks()) * LINE_HEIGHT * text_size("small") / 72 + _MARGINS
