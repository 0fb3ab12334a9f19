"""Figures of blocks of marks: how they covary, and whether they are modules."""

import numpy as np
from matplotlib.axes import Axes

from .._support.palette import FAINT, GREY, VERMILION
from .._support.short_names import shortened
from ..model.results import aligned_y_down
from ..population import Covariation, Modularity
from .legends import Key, add_key
from .scatter import draw_groups, draw_points
from .shapes import draw_lines
from .style import chart_axes, literal, p_in_words, shape_axes

_BINS = 40
_MOST_LETTERS = 30


def covariation(found: Covariation, ax: Axes | None = None) -> Axes:
    """Draw the scores of two blocks on the axes along which they covary most."""
    blocks = shortened(found.blocks, _MOST_LETTERS)
    ax = chart_axes(ax, *(f"{literal(block)}, first PLS axis" for block in blocks))
    draw_points(ax, found.scores)
    ax.set_title(f"r = {found.r:.3f}, {p_in_words(found.p_value)}", size="medium")
    return ax


def modularity(found: Modularity, ax: Axes | None = None) -> Axes:
    """Draw the covariance ratio of the modules beside those that chance gives. Modules have a low one."""
    ax = chart_axes(ax, "Covariance ratio (CR)", "Permutations")
    counts, edges = np.histogram(
        found.null, _BINS, (min(found.null.min(), found.CR), max(found.null.max(), found.CR))
    )
    chance, actual = ax.stairs(counts, edges, fill=True, color=GREY), ax.axvline(found.CR, color=VERMILION)
    add_key(ax, Key([(chance, "By chance"), (actual, "These modules")]))
    ax.set_title(f"CR = {found.CR:.3f}, {p_in_words(found.p_value)}", size="medium")
    return ax


def modules(found: Modularity, ax: Axes | None = None) -> Axes:
    """Draw the mean shape, with a colour and a symbol for the marks of each module."""
    ax, specimens = shape_axes(ax, aligned_y_down(found.cohort.result)), found.cohort.specimens
    mean, parts = specimens.aligned[found.cohort.rows].mean(0), specimens.parts
    numbers = np.full(len(parts.distinct), -1)
    for number, marks in enumerate(found.modules.values()):
        numbers[parts.point_of_mark[marks]] = number
    ax.margins(0.06)
    draw_lines(ax, mean[None], parts, FAINT, 1, zorder=1)
    rows = draw_groups(ax, mean[parts.distinct], (list(found.modules), numbers), "no module")
    add_key(ax, Key(rows))
    return ax
