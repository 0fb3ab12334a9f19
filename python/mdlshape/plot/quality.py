"""Figures of a model's compactness, generalisation and specificity."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from .._support.palette import BLUE, VERMILION
from ..errors import InputError
from ..quality import Measure, Quality
from .style import chart_axes


def compactness(quality: Quality | Measure, ax: Axes | None = None) -> Axes:
    """Draw the variance in the first modes, beside even spacing, from `mdlshape.quality.assess`."""
    return _draw_measure(quality, "compactness", "variance", ax)


def generalisation(quality: Quality | Measure, ax: Axes | None = None) -> Axes:
    """Draw how far unseen outlines lie from the model's versions of them, beside even spacing."""
    return _draw_distances(quality, "generalisation", ax)


def specificity(quality: Quality | Measure, ax: Axes | None = None) -> Axes:
    """Draw how far the model's random shapes lie from the nearest unseen outline, beside even spacing."""
    return _draw_distances(quality, "specificity", ax)


def _draw_distances(quality: Quality | Measure, name: str, ax: Axes | None) -> Axes:
    ax = _draw_measure(quality, name, "share of the radius", ax)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return ax


def _draw_measure(quality: Quality | Measure, name: str, unit: str, ax: Axes | None) -> Axes:
    if not isinstance(measure := getattr(quality, name, quality), Measure):
        raise InputError(f"expected the result of mdlshape.quality.assess, not {quality!r:.60}")
    ax = chart_axes(ax, "Number of PCs", f"{name.capitalize()} ({unit})")
    for values, errors, label, colour, line in (
        (measure.fitted, measure.fitted_error, "This model", BLUE, "o-"),
        (measure.even, measure.even_error, "Even spacing", VERMILION, "s--"),
    ):
        if values is None:
            continue
        ax.errorbar(
            measure.modes, values, errors, fmt=line, color=colour, label=label, ms=3.5, lw=1.2, elinewidth=0.7
        )
    ax.set_ylim(bottom=0)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if measure.even is not None:
        ax.legend(frameon=False, fontsize="small")
    return ax
