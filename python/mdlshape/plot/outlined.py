"""What was outlined on photographs."""

from matplotlib.axes import Axes

from .._support.arguments import whole_number
from ..reading.photographs import photographs_of
from ..specimens.outlines import Outlines
from ..writing.contact_sheet import doubtful_first, draw_sheet
from .style import new_figure


def photographs(outlines: Outlines, most: int = 15, ax: Axes | None = None) -> Axes:
    """Draw the outlines and rulers on the photographs that they were read from, with the doubtful first."""
    every = photographs_of(outlines)
    shown = doubtful_first(every)[: whole_number("most", most, 1, 600)]
    sheet = draw_sheet(shown, any(each.ruler for each in every))
    ax = ax or new_figure(sheet.shape[1] / 120, sheet.shape[0] / 120).add_subplot()
    ax.imshow(sheet)
    ax.set_axis_off()
    return ax
