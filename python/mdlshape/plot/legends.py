"""The legend of a figure of points: beside a wide figure, and below a narrow one."""

from dataclasses import dataclass, field
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from .style import LINE_HEIGHT, add_legend, is_narrow, text_size

Row = tuple[Artist | None, str]
"""A sample and its name. A row with no sample is a heading."""

_ROWS_BESIDE = 20
_LETTERS_ACROSS_COLUMN = 55
_LETTERS_IN_SAMPLE = 6


@dataclass
class Key:
    """The rows for the colours, those for any symbols and special specimens, and what any regions mean."""

    colours: list[Row] = field(default_factory=list)
    others: list[Row] = field(default_factory=list)
    note: str | None = None


def add_key(ax: Axes, key: Key, below: bool = False) -> None:
    """Add the legend, if there is anything to explain. It goes `below` if the side is taken."""
    rows = key.colours + key.others
    if not rows and not key.note:
        return
    if below or is_narrow(ax):
        widest = max((len(name) for _, name in rows), default=0) + _LETTERS_IN_SAMPLE
        columns = max(_LETTERS_ACROSS_COLUMN // widest, 1)
        if key.colours and any(sample is None for sample, _ in key.others):
            rows, columns = _in_two_columns(key.colours, key.others), 2
        lines = 2.3 + LINE_HEIGHT * len(
            ax.get_xlabel().splitlines()
        )  # of the ticks, their gaps and the name of the axis
        drop = lines * text_size("medium") if ax.axison else 0
        under = offset_copy(ax.transAxes, ax.figure.figure, y=-drop, units="points")
        place: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": under}
        note = key.note and key.note.replace("\n", " ")
    else:
        columns, note = 1 + len(rows) // (_ROWS_BESIDE + 1), key.note
        place = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "alignment": "left"}
    samples = [sample or Line2D([], [], ls="") for sample, _ in rows]
    look = {"title": note, "title_fontsize": "small", "handlelength": 1, "columnspacing": 1}
    legend = add_legend(ax, samples, [name for _, name in rows], ncols=columns, **place, **look)
    for text, (sample, _) in zip(legend.get_texts(), rows, strict=True):
        text.set_fontweight("bold" if sample is None else "normal")


def _in_two_columns(first: list[Row], second: list[Row]) -> list[Row]:
    blanks: list[Row] = [(None, "")] * abs(len(first) - len(second))
    return first + blanks + second if len(first) < len(second) else first + second + blanks
