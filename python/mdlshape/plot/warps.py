"""Pictures of a warp: its deformation grid, and what it does locally."""

import numpy as np
from matplotlib.axes import Axes

from .._support.arguments import one_of
from .._support.palette import GREY, SEQUENTIAL, VERMILION
from ..warp import Fields, Warp
from .style import draw_outlines, shape_axes

_TITLES = {
    "scaling": "scaling (log of the change in area)",
    "skewness": "skewness",
    "rotation": "rotation (radians)",
}


def warp_grid(warp: Warp, ax: Axes | None = None, cells: int = 20, y_down: bool | None = False) -> Axes:
    """Draw a grid of squares as the warp deforms it, with the target landmarks."""
    ax = shape_axes(ax, y_down)
    draw_outlines(ax, warp.grid(cells), colors=GREY, linewidths=0.6)
    ax.plot(*warp.target.T, "o", color=VERMILION, markersize=3)
    return ax


def warp_field(
    warp: Warp, field: str = "scaling", ax: Axes | None = None, y_down: bool | None = False
) -> Axes:
    """Colour the source by the warp's "scaling", "skewness" or "rotation".

    Scaling and rotation are coloured about their medians, so that a change of size or pose does not hide the
    rest. Where the warp folds, scaling and skewness are grey.
    """
    from matplotlib import colormaps

    one_of("field", field, Fields._fields)
    ax = shape_axes(ax, y_down)
    left, right, low, high = warp.bounds()
    x, y = np.linspace(left, right, 200), np.linspace(low, high, 200)
    values = getattr(warp.fields(np.stack(np.meshgrid(x, y), axis=-1)), field)
    if field == "rotation":
        # Keeps a turn of about half a circle from jumping between -pi and pi.
        usual = np.angle(np.exp(1j * values).sum())
        values = usual + np.angle(np.exp(1j * (values - usual)))
    known = values[np.isfinite(values)] if np.isfinite(values).any() else np.ones(1)
    middle = 1 if field == "skewness" else np.median(known)
    reach = max(np.percentile(abs(known - middle), 99), 1e-3)
    colours, least = (SEQUENTIAL, middle) if field == "skewness" else ("RdBu_r", middle - reach)
    picture = ax.pcolormesh(
        x,
        y,
        values,
        cmap=colormaps[colours].with_extremes(bad=GREY),
        vmin=least,
        vmax=middle + reach,
        rasterized=True,
    )
    ax.plot(
        *warp.source.T,
        "o",
        markerfacecolor="white",
        markeredgecolor="black",
        markersize=3,
        markeredgewidth=0.6,
    )
    ax.figure.colorbar(picture, ax=ax, label=_TITLES[field], shrink=0.7)
    return ax
