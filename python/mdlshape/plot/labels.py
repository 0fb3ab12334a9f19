"""Names beside points, placed so that no two collide at whatever size the figure is drawn."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.text import Annotation

from .._support.palette import INK
from .._support.short_names import shortened
from ..errors import listed, notify
from ..specimens.packing import Floats
from .style import LINE_HEIGHT, SMALLEST_TEXT, before_drawing, in_points, literal, text_size, text_width

# A page has room for no more, and each takes a millisecond to draw.
_MOST_LABELS = 500
_MOST_LETTERS = 24

# Lengths are in points. A label is tried at each gap from its point, in each direction.
_GAPS = np.repeat([4, 10, 16, 25, 36, 50], 12)
_TURNS = np.tile(np.radians([0, 180, 90, 270, 30, 150, 330, 210, 60, 120, 300, 240]), 6)
_DIRECTIONS = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
# Which side or corner of the label faces its point.
_SIDES = np.clip(2 * _DIRECTIONS, -1, 1)
# A label moves this much further to clear one point.
_COST_OF_COVERING = 25
# A line through another label seems to end there, and so misleads.
_COST_OF_CROSSING = 200
_CLEARANCE = 2  # about the radius of a marker
_ALONG_LINE = np.linspace(0.2, 1, 7)


def label_points(
    ax: Axes, places: Floats, names: Sequence[str], avoid: Floats, size: str = "x-small"
) -> list[Annotation]:
    """Write names beside their (n, 2) places, and clear of the (m, 2) places to `avoid` if there is room.

    A name that lies further off gets a line to its point. Crowded names shrink, and a notice lists those that
    still find no room.
    """
    if len(names) > _MOST_LABELS:
        notify(f"only the outermost {_MOST_LABELS} of {len(names):,} points are labelled")
        outermost = np.argsort(-np.linalg.norm(places - places.mean(0), axis=1), kind="stable")[:_MOST_LABELS]
        places, names = places[outermost], [names[row] for row in outermost]
    if not len(names):
        return []
    labels = _Labels(ax, places, names, avoid, size)
    before_drawing(ax, labels.arrange)
    return labels.texts


class _Labels:
    def __init__(self, ax: Axes, places: Floats, names: Sequence[str], avoid: Floats, size: str) -> None:
        self.ax, self.places, self.names = ax, places, names
        self.avoid = np.vstack([places, avoid])
        short = shortened(names, _MOST_LETTERS)
        self.extents = np.array([(text_width(text), LINE_HEIGHT) for text in short])
        self.size = max(text_size(size), SMALLEST_TEXT)
        look: dict[str, Any] = {"color": INK, "ha": "center", "va": "center", "zorder": 5, "in_layout": False}
        self.texts = [
            ax.annotate(literal(text), (x, y), (0, 0), textcoords="offset points", size=self.size, **look)
            for text, (x, y) in zip(short, places, strict=True)
        ]
        self.lines = LineCollection([], colors=INK, linewidths=0.3, zorder=1.9, in_layout=False)
        ax.add_collection(self.lines, autolim=False)
        self.arranged_for = np.full_like(places, np.inf)

    def arrange(self) -> None:
        ax, anchors = self.ax, in_points(self.ax, self.places)
        if np.allclose(anchors, self.arranged_for, rtol=0, atol=0.01):
            return
        self.arranged_for, frame = anchors, ax.bbox.get_points() * 72 / ax.figure.dpi
        in_view = ((anchors >= frame[0]) & (anchors <= frame[1])).all(1)
        # Points that nearly coincide count as one, so that a large set takes no longer.
        obstacles = np.unique(np.round(in_points(ax, self.avoid) / _CLEARANCE) @ [1, 1j]) * _CLEARANCE
        for size in dict.fromkeys([self.size, SMALLEST_TEXT]):
            halves = size * self.extents / 2
            choices = _choose(anchors, halves, np.column_stack([obstacles.real, obstacles.imag]), frame)
            if (choices[in_view] >= 0).all():
                break
        placed = in_view & (choices >= 0)
        reaches = _GAPS[choices, None] * _DIRECTIONS[choices]
        for text, offset, shown in zip(self.texts, reaches + _SIDES[choices] * halves, placed, strict=True):
            text.set_position(offset)
            text.set_fontsize(size)
            text.set_visible(shown)
        ends = ax.transData.inverted().transform((anchors + reaches) * ax.figure.dpi / 72)
        self.lines.set_segments(list(np.stack([self.places, ends], 1)[placed & (_GAPS[choices] > _GAPS[0])]))
        if unplaced := [self.names[row] for row in np.flatnonzero(in_view & ~placed).tolist()]:
            notify(f"there is no room to label {listed(unplaced)}; label fewer, or make the figure wider")


def _choose(anchors: Floats, halves: Floats, obstacles: Floats, frame: Floats) -> np.ndarray:
    """Return for each label the best of the places that are tried, or -1 if none is free.

    Labels have (n, 2) `halves` of a width and height, and must lie between the (2, 2) corners of the `frame`.
    The most crowded choose first.
    """
    choices, centres = np.full(len(anchors), -1), np.full_like(anchors, np.inf)
    crowding = (np.linalg.norm(anchors[:, None] - anchors, axis=2) < _GAPS[-1] / 2).sum(1)
    reaches, on_lines = _GAPS[:, None] * _DIRECTIONS, np.empty((0, 2))
    for label in np.argsort(-crowding, kind="stable"):
        anchor, half = anchors[label], halves[label]
        tried, span = anchor + reaches + _SIDES * half, _GAPS[-1] + 2 * half
        near = (abs(centres - anchor) < span + halves).all(1)
        inside = ((tried - half >= frame[0]) & (tried + half <= frame[1])).all(1)
        free = np.flatnonzero(inside & ~_within(tried, centres[near], halves[near] + half).any(1))
        if not len(free):
            continue
        close = obstacles[(abs(obstacles - anchor) < span).all(1)]
        covered = _within(tried[free], close, half + _CLEARANCE).sum(1)
        # A label with no line must lie nearer to its own point than to another.
        rivals = _within(tried[free], np.delete(anchors, label, 0), half + _GAPS[0] + 1).any(1)
        covered += rivals & (_GAPS[free] == _GAPS[0])
        lines = anchor + reaches[free, None] * _ALONG_LINE[:, None]
        crossed = _within(lines, centres[near], halves[near]).any(1).sum(1)
        crossed += _within(tried[free], on_lines[(abs(on_lines - anchor) < span).all(1)], half).any(1)
        best = np.argmin(_GAPS[free] + _COST_OF_COVERING * covered + _COST_OF_CROSSING * crossed)
        choices[label], centres[label] = free[best], tried[free[best]]
        on_lines = np.vstack([on_lines, lines[best]])
    return choices


def _within(points: Floats, centres: Floats, halves: Floats) -> np.ndarray:
    """Return (..., boxes): whether each of (..., 2) points lies in each of some boxes."""
    across = abs(points[..., :1] - centres[:, 0]) < halves[..., 0]
    return across & (abs(points[..., 1:] - centres[:, 1]) < halves[..., 1])
