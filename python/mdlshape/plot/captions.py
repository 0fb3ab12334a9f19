"""Names under cells and along axes, made to fit their room at whatever size the figure is drawn."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Text

from .._support.short_names import FEWEST_LETTERS, shortened
from ..specimens.packing import Floats
from .style import (
    LINE_HEIGHT,
    SMALLEST_TEXT,
    before_drawing,
    best_columns,
    in_points,
    literal,
    room_of,
    text_size,
    text_width,
    tile,
)

# In points. Smaller text is a smudge, even on a screen that can enlarge it.
_SMALLEST_DRAWN = 3
_SHARE_OF_CELL = 0.94
_MOST_LETTERS_AT_TICK = 28
_MOST_LEVEL_LETTERS = 60  # in all the names along x. More are slanted.


def captioned_cells(ax: Axes, points: Floats, names: Sequence[str]) -> tuple[Floats, list[Text]]:
    """Fill the Axes with a cell for each name, each with room for all the (n, 2) points and a caption.

    Return the (names, 1, 2) shifts that take the points into each cell, and the captions.
    """
    size, middle = np.ptp(points, axis=0), (points.min(0) + points.max(0)) / 2
    cell = np.maximum(size, [0.6 * size.max(), 0]) + size.max() * np.array([0.08, 0.22])
    columns, (width, height) = best_columns(ax, len(names), cell), room_of(ax)
    # Width that the Axes has to spare goes to the captions.
    filling = width / height * np.ceil(len(names) / columns) * cell[1] / columns
    cell[0] = np.clip(filling, cell[0], 1.5 * cell[0])
    centres, down = tile(ax, len(names), cell, columns), np.array([0, 1 if ax.yaxis_inverted() else -1])
    centres = centres - 0.08 * size.max() * down
    tops = centres + (size[1] / 2 + 0.04 * size.max()) * down
    return (centres - middle)[:, None], add_captions(ax, tops, names, (cell[0], 0.15 * size.max()))


def add_captions(ax: Axes, tops: Floats, names: Sequence[str], room: Sequence[float]) -> list[Text]:
    """Write names under their (n, 2) places, each within `room`: a width and a height in the data's units.

    They shrink to fit, and are then shortened.
    """
    texts = [
        ax.text(x, y, literal(name), ha="center", va="top", size="small", in_layout=False)
        for (x, y), name in zip(tops, names, strict=True)
    ]
    before_drawing(ax, partial(_fit_captions, ax, texts, names, room, text_size("small")))
    return texts


def _fit_captions(
    ax: Axes, texts: list[Text], names: Sequence[str], room: Sequence[float], largest: float
) -> None:
    width, height = np.ptp(in_points(ax, [(0, 0), room]), axis=0) * (_SHARE_OF_CELL, 1)
    size, most = min(largest, height / LINE_HEIGHT), max(map(len, names), default=0)
    while True:
        short = shortened(names, most)
        widths = (text_width(own, text.get_fontweight()) for own, text in zip(short, texts, strict=True))
        fitting = width / max([0.1, *widths])
        if fitting >= min(size, SMALLEST_TEXT) or most <= FEWEST_LETTERS:
            break
        most = min(most - 1, int(most * fitting / min(size, SMALLEST_TEXT)) + 1)
    size = min(size, fitting)
    for text, own in zip(texts, short, strict=True):
        text.set_text(literal(own))
        text.set_fontsize(size)
        text.set_visible(size >= _SMALLEST_DRAWN)


def name_ticks(axis: Axis, names: Sequence[str]) -> None:
    """Put names at 0, 1, 2 and so on along an axis. They shrink where they would touch."""
    short = shortened(names, _MOST_LETTERS_AT_TICK)
    ticks, texts = range(len(names)), [*map(literal, short)]
    if axis is axis.axes.yaxis:
        axis.set_ticks(ticks, texts, size="small")
        step, needed = (0, 1), LINE_HEIGHT
    elif len(short) * max(map(len, short)) <= _MOST_LEVEL_LETTERS:
        axis.set_ticks(ticks, texts, size="small")
        step, needed = (1, 0), max(map(text_width, short)) + 0.5
    else:
        axis.set_ticks(ticks, texts, size="small", rotation=45, ha="right", rotation_mode="anchor")
        step, needed = (1, 0), LINE_HEIGHT * np.sqrt(2)
    before_drawing(axis.axes, partial(_fit_ticks, axis, step, needed, text_size("small")))


def _fit_ticks(axis: Axis, step: tuple[int, int], needed: float, largest: float) -> None:
    size = min(np.ptp(in_points(axis.axes, [(0, 0), step]), axis=0).max() / needed, largest)
    for text in axis.get_ticklabels():
        text.set_fontsize(size)
        text.set_alpha(1 if size >= _SMALLEST_DRAWN else 0)
