"""What all figures share: colours, Axes, lines, literal text and saving."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.textpath import text_to_path
from numpy.typing import ArrayLike

from .._support.arguments import one_of, real_number
from .._support.atomic import PathLike, output_file
from .._support.palette import INK
from .._support.short_names import shortened
from ..specimens.packing import Floats

DASHES = "-", "--", "-.", ":"

LINE_HEIGHT = 1.25
"""The height of a line of text, over its size."""

SMALLEST_TEXT = 5
"""In points. Journals accept nothing smaller."""

WIDEST_COLUMN_MM = 110

_MOST_LETTERS_IN_LEGEND = 32
# Glyphs that are fitted to whole pixels can be this much wider than their outlines.
_HINTING = 1.06
# Text stays editable. With a fixed salt and no date, a figure has the same bytes each time.
_SAVING: Any = {"svg.fonttype": "none", "pdf.fonttype": 42, "ps.fonttype": 42, "svg.hashsalt": "mdlshape"}
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def new_figure(width: float, height: float) -> Figure:
    """Return a figure of this size in inches. It needs no display, and pyplot does not know of it."""
    return Figure(figsize=(width, height), layout="constrained")


def axes_or_new(ax: Axes | None) -> Axes:
    """Return the Axes, or that of a new pyplot figure, so that notebooks and `pyplot.show` display it."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(layout="constrained").add_subplot()


def chart_axes(ax: Axes | None, xlabel: str, ylabel: str) -> Axes:
    """Return Axes for numbers: labelled, with no frame at the top and right."""
    ax = axes_or_new(ax)
    ax.spines[["top", "right"]].set_visible(False)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    return ax


def shape_axes(ax: Axes | None, y_down: bool | None = False) -> Axes:
    """Return Axes for shapes: equal aspect, no frame, and upright whichever way y points."""
    ax = axes_or_new(ax)
    ax.set_aspect("equal")
    ax.set_axis_off()
    ax.margins(0.02)
    if y_down:
        ax.yaxis.set_inverted(True)
    return ax


def tile(ax: Axes, count: int, cell: Floats, columns: int | None = None) -> Floats:
    """Fill the Axes with cells of this width and height, and return their centres in reading order.

    By default there are as many columns as make the cells largest.
    """
    row, column = np.divmod(np.arange(count), columns or best_columns(ax, count, cell))
    centres = np.column_stack([column, row if ax.yaxis_inverted() else -row]) * cell
    ax.update_datalim([centres.min(0) - cell / 2, centres.max(0) + cell / 2])
    ax.margins(0)
    ax.autoscale_view()
    return centres


def best_columns(ax: Axes, count: int, cell: Floats) -> int:
    """Return how many columns make cells of these proportions largest."""
    room, options = room_of(ax), np.arange(1, count + 1)
    scales = np.minimum(room[0] / (options * cell[0]), room[1] / (np.ceil(count / options) * cell[1]))
    return int(options[scales.argmax()])


def points_per_unit(ax: Axes) -> float:
    """Return about how many printer's points a unit of the data takes up, at equal aspect."""
    return float(np.min(room_of(ax) / np.abs(ax.viewLim.size)))


def is_narrow(ax: Axes) -> bool:
    """Return whether the figure is no wider than a journal's column."""
    return 25.4 * ax.figure.bbox.width / ax.figure.dpi <= WIDEST_COLUMN_MM


def room_of(ax: Axes) -> Floats:
    """Return the width and height in points that the Axes may fill."""
    return np.multiply(ax.get_position(original=True).size, ax.figure.bbox.size) * 72 / ax.figure.dpi


def draw_outlines(
    ax: Axes, outlines: Iterable[ArrayLike], closed: bool = False, **style: Any
) -> LineCollection:
    """Draw (n, 2) outlines as one artist. `style` goes to matplotlib's `LineCollection`."""
    lines = [np.asarray(outline) for outline in outlines]
    if closed:
        lines = [np.concatenate([line, line[:1]]) for line in lines]
    defaults: dict[str, Any] = {"colors": INK, "linewidths": 1.0, "joinstyle": "round", "capstyle": "round"}
    collection = LineCollection(lines, **defaults | style)
    ax.add_collection(collection)
    ax.autoscale_view()
    return collection


def literal(text: object) -> str:
    """Return a user's text in the form that matplotlib shows as it is, and never as a formula."""
    return _printable(str(text)).replace("$", r"\$")


def _printable(text: str) -> str:
    # A file's name can hold bytes that are no character, which matplotlib refuses.
    return text.encode(errors="backslashreplace").decode().replace("\n", " ")


def text_width(text: str, weight: str | int = "normal") -> float:
    """Return the width of a line of text, over its size. It is far quicker than laying the text out."""
    family = tuple(matplotlib.rcParams["font.family"])
    return _HINTING * sum(_letter_width(letter, family, weight) for letter in _printable(text))


@cache
def _letter_width(letter: str, family: tuple[str, ...], weight: str | int) -> float:
    font = FontProperties(family=list(family), weight=weight, size=1)
    # The bars make spaces and side bearings count.
    around, bars = (text_to_path.get_text_width_height_descent(t, font, False) for t in (f"|{letter}|", "||"))
    return around[0] - bars[0]


def text_size(relative: str) -> float:
    """Return the points of a size such as "small"."""
    return FontProperties(size=relative).get_size_in_points()


def in_points(ax: Axes, places: ArrayLike) -> Floats:
    """Return where (n, 2) places of the data lie on the page, in points."""
    return ax.transData.transform(places) * 72 / ax.figure.dpi


class _BeforeDrawing(Artist):
    zorder = -np.inf

    def __init__(self, action: Callable[[], None]) -> None:
        super().__init__()
        self.action = action
        self.set_in_layout(False)

    def draw(self, renderer: object) -> None:
        self.action()


def before_drawing(ax: Axes, action: Callable[[], None]) -> None:
    """Call `action` whenever the Axes is about to be drawn, since only then are its size and limits known."""
    ax.add_artist(_BeforeDrawing(action))


def size_label(unit: str | None) -> str:
    """Return the label of an axis of centroid size."""
    return f"Centroid size ({unit})" if unit else "Centroid size"


def p_in_words(p_value: float) -> str:
    """Return a p-value for a title."""
    return "no p-value" if np.isnan(p_value) else f"p = {p_value:.3g}"


def add_legend(ax: Axes, handles: Sequence[Artist], labels: Sequence[object], **style: Any) -> Legend:
    """Add a legend whose labels are shown as they are, even those that begin with an underscore."""
    defaults: dict[str, Any] = {"frameon": False, "fontsize": "small"}
    legend = ax.legend(handles, ["-"] * len(handles), **defaults | style)
    short = shortened(map(str, labels), _MOST_LETTERS_IN_LEGEND)
    for text, label in zip(legend.get_texts(), short, strict=True):
        text.set_text(literal(label))
    return legend


def save(
    figure: Figure | Axes,
    path: PathLike,
    dpi: float = 150,
    inputs: Iterable[PathLike] = (),
    *,
    width_mm: float | None = None,
) -> None:
    """Save a figure, or that of an Axes, in the format of the path's suffix, with text that can be edited.

    `width_mm` gives it that width, at which its text keeps its size in points. The file is written whole or
    not at all, and never over one of `inputs`.
    """
    whole: Any = figure.figure.figure
    suffix = Path(path).suffix[1:].lower()
    one_of("the figure's format", suffix, whole.canvas.get_supported_filetypes())
    size = whole.get_size_inches().copy()
    scale = 1 if width_mm is None else real_number("width_mm", width_mm, 20, 2000) / 25.4 / size[0]
    try:
        whole.set_size_inches(scale * size, forward=False)
        with output_file(path, inputs) as scratch, matplotlib.rc_context(_SAVING):
            whole.savefig(scratch, dpi=dpi, metadata=_NO_DATE.get(suffix))
    finally:
        whole.set_size_inches(size, forward=False)
