"""Figures of a linear model: the effect of each term, and the differences between its groups."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._support.arguments import real_number
from .._support.palette import BLUE, FAINT, GREY
from ..errors import InputError
from ..model.results import aligned_y_down
from ..population import LinearModel
from ..population.linear.specification import find_term
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from .captions import captioned_cells
from .layout import radius_of
from .matrices import draw_matrix
from .paper import inches_of
from .responses import draw_response
from .shapes import draw_frames, draw_moves, draw_overlaid, draw_shapes
from .style import DASHES, add_legend, chart_axes, literal, new_figure, p_in_words, shape_axes

if TYPE_CHECKING:
    from pandas import DataFrame

# More shapes than there are kinds of dashes cannot be told apart on top of each other.
_MOST_OVERLAID = len(DASHES)
_PLAIN_DIFFERENCE = 0.12  # of the radius
_LEVEL = 0.05
# In inches.
_WIDTH_OF_TILE = 1.1
_WIDTH_OF_CHART, _HEIGHT_OF_CHART = 3, 2.9
_TITLE_AND_LEGEND = 1.1


def effect(fit: LinearModel, term: str, magnify: float | None = None, ax: Axes | None = None) -> Axes:
    """Draw a term's effect: the shape that the model expects of each group, or at each end of a covariate.

    Up to four shapes lie on top of each other. More lie side by side, each over their mean in grey. The
    differences are drawn `magnify` times too large, as the title says. By default they are plain to see.

    If the response is size or a column, the term's groups get box plots, and a covariate gets a trend.
    """
    if fit.response is not None:
        ax = draw_response(fit, find_term(fit.design.terms, term), ax)
        _add_title(ax, fit, term)
        return ax
    expected, parts = fit.effect(term), fit.parts
    shapes = np.array(list(expected.values()))
    middle = shapes.mean(0)
    if magnify is None:
        greatest = np.linalg.norm(shapes - middle, axis=2).max() / radius_of(middle, parts)
        magnify = np.clip(_PLAIN_DIFFERENCE // max(greatest, 1e-6), 1, 10)
    drawn = middle + real_number("magnify", magnify, 1) * (shapes - middle)
    ax = shape_axes(ax, aligned_y_down(fit.cohort.result))
    if len(drawn) > _MOST_OVERLAID:
        _draw_side_by_side(ax, drawn, [*expected], parts)
    else:
        draw_moves(
            ax, np.broadcast_to(middle, drawn.shape), drawn, parts, colors=GREY, linewidths=0.6, zorder=1
        )
        handles = draw_overlaid(ax, drawn, parts)
        columns = int(np.clip(40 // (max(map(len, expected)) + 5), 1, 2 if len(handles) == 4 else 3))
        add_legend(ax, handles, [*expected], loc="upper center", bbox_to_anchor=(0.5, 0), ncols=columns)
    _add_title(ax, fit, term, "" if magnify == 1 else f", drawn ×{magnify:g}")
    return ax


def effects(fit: LinearModel, magnify: float | None = None, width_mm: float = 170) -> Figure:
    """Return a figure with the `effect` of each of a model's `fixed_terms`, laid out for a width."""
    if not fit.fixed_terms:
        raise InputError("the model has no term to draw")
    room, rows = inches_of(width_mm), _rows_of_panels(fit, inches_of(width_mm))
    heights = [height for _, height in rows]
    figure = new_figure(room, sum(heights))
    columns = max(len(terms) for terms, _ in rows)
    grid = figure.add_gridspec(len(rows), columns, height_ratios=heights)
    for row, (terms, _) in enumerate(rows):
        for column, term in enumerate(terms):
            effect(
                fit, term, magnify, figure.add_subplot(grid[row, column] if len(terms) > 1 else grid[row, :])
            )
    return figure


def _rows_of_panels(fit: LinearModel, room: float) -> list[tuple[list[str], float]]:
    """Return the terms in each row of a figure so many inches wide, and the row's height."""
    expected = {term: [*fit.effect(term).values()] for term in fit.fixed_terms}
    few = [term for term, own in expected.items() if len(own) <= _MOST_OVERLAID]
    many = [term for term in expected if term not in few]
    if fit.response is not None:
        return _in_rows(few, room // _WIDTH_OF_CHART, _HEIGHT_OF_CHART) + _in_rows(
            many, 1, 1.3 * _HEIGHT_OF_CHART
        )
    width, height = np.ptp(expected[fit.fixed_terms[0]][0], axis=0)
    tallness = height / width
    narrowest = 3 if width > 1.3 * height or len(few) == 4 else 2.1
    columns = max(min(room // narrowest, len(few)), 1)
    rows = _in_rows(few, columns, min(room / columns * tallness, 2.6) + _TITLE_AND_LEGEND)
    across = max(room // (_WIDTH_OF_TILE / np.sqrt(np.clip(tallness, 0.3, 1))), 2)
    for term in many:
        down = np.ceil(len(expected[term]) / across)
        rows.append(([term], down * room / across * (min(tallness, 1.5) + 0.25) + _TITLE_AND_LEGEND / 2))
    return rows


def _in_rows(terms: list[str], columns: float, height: float) -> list[tuple[list[str], float]]:
    step = max(int(columns), 1)
    return [(terms[first : first + step], height) for first in range(0, len(terms), step)]


def _draw_side_by_side(ax: Axes, shapes: Floats, names: list[str], parts: Parts) -> None:
    shifts, _ = captioned_cells(ax, shapes.reshape(-1, 2), names)
    means = shapes.mean(0) + shifts
    draw_frames(ax, shapes.reshape(-1, 2), shifts, parts)
    draw_shapes(ax, means, parts, FAINT, 0.8)
    draw_moves(ax, means, shapes + shifts, parts, colors=GREY, linewidths=0.6)
    draw_shapes(ax, shapes + shifts, parts, BLUE, 0.9)


def _add_title(ax: Axes, fit: LinearModel, term: str, remark: str = "") -> None:
    row = fit.table.loc[fit.term(term)]
    ax.set_title(f"{literal(term)}{remark}\nR² = {row['R2']:.3f}, {p_in_words(row['p'])}", size="medium")


def pairwise(pairs: "DataFrame", ax: Axes | None = None) -> Axes:
    """Draw the difference between each two groups, with a star where the adjusted p-value is at most 0.05.

    `pairs` is what `LinearModel.pairwise` returns, or the `pairs` of a `Disparity`.
    """
    columns = set(getattr(pairs, "columns", ()))
    if not (columns >= {"first", "second", "p_adjusted"} and columns & {"distance", "difference"}):
        raise InputError(f"expected the table that LinearModel.pairwise returns, not {type(pairs).__name__}")
    measure = "distance" if "distance" in columns else "difference"
    names = [*dict.fromkeys([*pairs["first"], *pairs["second"]])]
    places = {name: place for place, name in enumerate(names)}
    cells = [places[name] - 1 for name in pairs["second"]], [places[name] for name in pairs["first"]]
    values = np.full((len(names) - 1,) * 2, np.nan)
    values[cells], p_values = pairs[measure], pairs["p_adjusted"].to_numpy(float)
    signs = np.select([p_values <= _LEVEL, np.isnan(p_values)], ["*", "†"], "")
    digits = max(1 - int(np.floor(np.log10(np.nanmax(values) or 1))), 0)
    texts = {
        (row, column): f"{values[row, column]:.{digits}f}{sign}"
        for row, column, sign in zip(*cells, signs, strict=True)
    }
    ax = chart_axes(ax, "", "")
    mesh = draw_matrix(ax, values, np.nanmax(values) or 1, names[1:], names[:-1], texts)
    ax.set_frame_on(False)
    ax.figure.colorbar(mesh, ax.inset_axes((1.04, 0.25, 0.035, 0.7)), label=measure.capitalize())
    withheld = ", † no p-value" if "†" in signs else ""
    ax.set_title(f"* adjusted p ≤ {_LEVEL}{withheld}", size="medium")
    return ax
