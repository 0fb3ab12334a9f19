"""Figures of one number for each specimen or group: box plots, trends and disparity."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from .._support.palette import BLUE, GREY, INK, PALETTE
from ..errors import InputError
from ..population import Disparity, LinearModel
from ..population.design import Term, title
from .captions import name_ticks
from .legends import Key, add_key
from .scatter import draw_groups, point_look
from .style import add_legend, chart_axes, literal, size_label

_WIDTH_OF_BOX = 0.6


def draw_response(fit: LinearModel, term: Term, ax: Axes | None) -> Axes:
    """Draw the values that a model explains: in boxes by a term's groups, or against its covariate."""
    factors = fit.design.factors(term)
    names = [":".join(levels) for levels in zip(*fit.design.cell_levels(factors).values(), strict=True)]
    if factors == term:
        ax = chart_axes(ax, "", _response_label(fit))
        _draw_boxes(ax, fit, term, names)
    else:
        covariates = [name for name in term if name not in factors]
        ax = chart_axes(ax, literal(covariates[0]), _response_label(fit))
        _draw_trends(ax, fit, term, covariates, names or [""])
    return ax


def _response_label(fit: LinearModel) -> str:
    if fit.response == "size" and not fit.cohort.has_own_sizes:
        return literal(size_label(fit.cohort.specimens.outlines.unit))
    return literal(fit.response)


def _draw_boxes(ax: Axes, fit: LinearModel, term: Term, names: list[str]) -> None:
    """The last factor of an interaction gives the colours, so that its levels can be followed across."""
    values, cells = fit.design.values[:, 0], fit.design.cells(term)
    levels = fit.design.variables[term[-1]].levels or []
    places = [levels.index(level) for level in fit.design.cell_levels(term)[term[-1]]]
    colours = np.array([to_rgba(PALETTE[place % len(PALETTE)]) for place in places])
    drawn = ax.boxplot(
        [values[cells == cell] for cell in range(len(names))],
        positions=range(len(names)),
        widths=_WIDTH_OF_BOX,
        patch_artist=True,
        manage_ticks=False,
        showfliers=False,
        showcaps=False,
        medianprops={"color": INK, "linewidth": 1.4, "solid_capstyle": "butt"},
        whiskerprops={"color": INK, "linewidth": 0.8},
    )
    for box, colour in zip(drawn["boxes"], colours, strict=True):
        box.set(facecolor=to_rgba(colour, 0.2), edgecolor=INK, linewidth=0.8)
    look = point_look(ax, len(values))
    jitter = _WIDTH_OF_BOX * np.random.default_rng(0).uniform(-0.3, 0.3, len(values))
    ax.scatter(cells + jitter, values, (0.7 * look.pop("ms")) ** 2, colours[cells], lw=0, zorder=2.05, **look)
    ax.set_xlim(-0.6, len(names) - 0.4)
    name_ticks(ax.xaxis, names)


def _draw_trends(ax: Axes, fit: LinearModel, term: Term, covariates: list[str], names: list[str]) -> None:
    columns, cells = fit.design.variables[covariates[0]].values, fit.design.cells(term)
    x = columns[:, 0]
    add_key(ax, Key(draw_groups(ax, np.column_stack([x, fit.design.values[:, 0]]), (names, cells))))
    if len(covariates) > 1 or columns.shape[1] > 1:  # The model's trend is then no straight line in x.
        return
    expected = np.reshape([*fit.effect(title(term)).values()], (len(names), 2))
    for cell, at_ends in enumerate(expected):
        span = [x[cells == cell].min(), x[cells == cell].max()]
        colour = PALETTE[cell % len(PALETTE)] if len(names) > 1 else INK
        ax.plot(span, np.interp(span, [x.min(), x.max()], at_ends), color=colour, lw=1)


def disparity(found: Disparity, ax: Axes | None = None) -> Axes:
    """Draw each group's unbiased variance with its 95% interval, beside the variance that geomorph gives."""
    if not isinstance(found, Disparity):
        raise InputError(f"expected what LinearModel.disparity returns, not {type(found).__name__}")
    table, places = found.table, np.arange(len(found.table))
    ax = chart_axes(ax, literal(table.index.name or ""), "Disparity (variance)")
    ax.vlines(places, table["low"], table["high"], color=BLUE, lw=1.3)
    (unbiased,) = ax.plot(places, table["unbiased"], "o", color=BLUE, ms=5)
    (plain,) = ax.plot(places + 0.15, table["variance"], "o", mfc="none", mec=GREY, ms=4)
    ax.set(xlim=(-0.6, len(table) - 0.4), ylim=(0, None))
    name_ticks(ax.xaxis, [f"{name} ({count:,})" for name, count in table["n"].items()])
    labels = ["Unbiased, with 95% interval", "Uncorrected"]
    add_legend(ax, [unbiased, plain], labels, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return ax
