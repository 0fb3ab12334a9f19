"""Specimens as points: by group or on a colour scale, and with a hull or an ellipse round each group."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from .._support.arguments import one_of
from .._support.palette import FAINT, GREY, PALETTE, SEQUENTIAL
from .._support.rows import Rows
from ..errors import InputError, notify
from ..model.groups import Grouping, Groups, group_numbers, has_groups, holds_amounts, table_column
from ..model.results import Result, configurations_of
from ..population.design import cell_means
from ..specimens.packing import Floats
from ..specimens.table import by_specimen
from .legends import Key, Row
from .style import DASHES, draw_outlines, literal

_SYMBOLS = "o^sDvPX<"
# Groups take the colours and four of the symbols in turn, so neighbours in the legend differ in both.
_SYMBOLS_IN_TURN = 4
_STYLES = int(np.lcm(len(PALETTE), _SYMBOLS_IN_TURN))
_NO_GROUP = "no group"
_REGIONS = {
    None: None,
    "hulls": None,
    "ellipses": "Ellipses hold 95%\nof each group",
    "confidence": "Ellipses: 95% confidence\nin each group's mean",
}


def draw_scores(
    ax: Axes,
    places: Floats,
    result: Result,
    groups: Groups,
    symbols: Groups = None,
    regions: str | None = None,
    owners: Rows | None = None,
) -> Key:
    """Draw a result's specimens at (specimens, 2) places, and return what their legend should say.

    `groups` or a column of measurements gives the colours, and any second factor the `symbols`.
    """
    specimens, look, key = configurations_of(result), point_look(ax, len(places)), Key()
    kept, all_alike = ~specimens.left_out, np.zeros(len(places), np.int64)
    form_names, forms = (None if symbols is None else group_numbers(result, symbols)) or ([], all_alike)
    if len(form_names) > len(_SYMBOLS):
        raise InputError(
            f"there are {len(_SYMBOLS)} symbols, which is too few for {len(form_names):,} groups"
        )
    amounts = _amounts(result, groups)
    is_grouped = amounts is None and (groups is not None or has_groups(specimens.outlines))
    names, colours = (group_numbers(result, groups) if is_grouped else None) or ([""], all_alike)
    if amounts is not None:
        _draw_amounts(ax, places[kept], amounts[kept], forms[kept], _title(groups), look)
    elif form_names:
        rows = _draw_two_factors(ax, places[kept], (names, colours[kept]), forms[kept], look)
        key.colours = _headed(groups, rows)
    else:
        key.colours = draw_groups(ax, places[kept], (names, colours[kept]))
        if groups is not None and len(names) > _STYLES:
            notify(f"the {len(names):,} groups get no legend, since only {_STYLES} can be told apart")
    if form_names:
        key.others = _headed(symbols, [(_symbol(k, GREY), name) for k, name in enumerate(form_names)])
    if symbols is not None and (lacking := kept & ((forms < 0) | (colours < 0))).any():
        key.others.append(_draw_ungrouped(ax, places[lacking], look, _NO_GROUP))
    if not kept.all():
        key.others.append((ax.plot(*places[~kept].T, "x", color=GREY, **look)[0], "left out"))
    palette = PALETTE if amounts is None else [GREY]
    key.note = draw_regions(ax, places, np.where(kept, colours, -1), forms, regions, owners, palette)
    return key


def draw_points(ax: Axes, places: Floats) -> None:
    """Draw (n, 2) places that have no groups."""
    _draw_markers(ax, places, 0, 0, point_look(ax, len(places)))


def draw_groups(ax: Axes, places: Floats, grouping: Grouping, rest: str = _NO_GROUP) -> list[Row]:
    """Draw (specimens, 2) places with a colour and a symbol for each group, and return the legend's rows."""
    (names, numbers), look = grouping, point_look(ax, len(places))
    rows: list[Row] = []
    for style, name in enumerate(names[:_STYLES]):
        own = places[(numbers >= 0) & (numbers % _STYLES == style)]
        _draw_markers(ax, own, style, style % _SYMBOLS_IN_TURN, look)
        rows.append((_symbol(style % _SYMBOLS_IN_TURN, PALETTE[style % len(PALETTE)]), name))
    if (numbers < 0).any():
        rows.append(_draw_ungrouped(ax, places[numbers < 0], look, rest))
    return rows if len(rows) > 1 and len(names) <= _STYLES else []


def draw_regions(
    ax: Axes,
    places: Floats,
    colours: Rows,
    forms: Rows,
    regions: str | None,
    owners: Rows | None,
    palette: Sequence[str] = PALETTE,
) -> str | None:
    """Draw a region round the places of each colour and form, and return any note on what they mean.

    Confidence counts each of the (specimens,) `owners` once.
    """
    one_of("regions", regions, _REGIONS)
    if regions is None:
        return None
    note = None
    for colour, form in _combinations(colours, forms):
        own = (colours == colour) & (forms == form)
        points, edge = places[own], palette[colour % len(palette)]
        if regions == "confidence" and owners is not None:
            points = cell_means(points, np.unique(owners[own], return_inverse=True)[1])
        if len(points) > 2:
            line = _hull(points) if regions == "hulls" else _ellipse(points, regions == "confidence")
            look = {
                "colors": edge,
                "facecolors": to_rgba(edge, 0.1),
                "linestyles": DASHES[form % len(DASHES)],
            }
            draw_outlines(ax, [line], True, zorder=1.8, **look)
            note = _REGIONS[regions]
    return note


def point_look(ax: Axes, count: int) -> dict[str, Any]:
    """Return the style of points, which are smaller where they are many or the figure is narrow."""
    room = min(ax.figure.bbox.width / ax.figure.dpi / 5.5, 1)
    return {"ms": float(np.clip(18 * room / count**0.28, 1.2, 6)), "alpha": 0.85, "rasterized": count > 5000}


def _draw_two_factors(
    ax: Axes, places: Floats, first: Grouping, forms: Rows, look: dict[str, Any]
) -> list[Row]:
    names, colours = first
    if len(names) > len(PALETTE):
        raise InputError(
            f"with symbols for a second factor, {len(PALETTE)} colours are too few for {len(names):,} groups"
        )
    for colour, form in _combinations(colours, forms):
        _draw_markers(ax, places[(colours == colour) & (forms == form)], colour, form, look)
    return [(Patch(color=PALETTE[k]), name) for k, name in enumerate(names) if name]


def _draw_amounts(
    ax: Axes, places: Floats, amounts: Floats, forms: Rows, title: str, look: dict[str, Any]
) -> None:
    scale, span = colormaps[SEQUENTIAL].with_extremes(bad=FAINT), Normalize()
    span.autoscale(amounts[np.isfinite(amounts)])
    shared: dict[str, Any] = {
        "cmap": scale,
        "norm": span,
        "plotnonfinite": True,
        "lw": 0,
        "zorder": 2,
        **look,
    }
    area = shared.pop("ms") ** 2
    for form in range(max(forms.max(), 0) + 1):
        x, y = places[forms == form].T
        dots = ax.scatter(x, y, area, amounts[forms == form], marker=_SYMBOLS[form], **shared)
    ax.figure.colorbar(dots, ax=ax, location="bottom", shrink=0.5, aspect=25, label=literal(title))


def _draw_markers(ax: Axes, places: Floats, colour: int, symbol: int, look: dict[str, Any]) -> None:
    # A white rim tells overlapping points apart, but would hide the colour of small ones.
    rim = 0.3 if look["ms"] > 2 else 0
    ax.plot(*places.T, _SYMBOLS[symbol], color=PALETTE[colour % len(PALETTE)], mec="white", mew=rim, **look)


def _draw_ungrouped(ax: Axes, places: Floats, look: dict[str, Any], name: str) -> Row:
    ax.plot(*places.T, "o", mfc="none", mec=GREY, mew=0.6, zorder=1.5, **look)
    return Line2D([], [], ls="", marker="o", mfc="none", mec=GREY), name


def _symbol(number: int, colour: str) -> Line2D:
    return Line2D([], [], ls="", marker=_SYMBOLS[number], color=colour, mew=0)


def _headed(column: Groups, rows: list[Row]) -> list[Row]:
    return [(None, _title(column)), *rows] if _title(column) else rows


def _title(column: Groups) -> str:
    """Return the title of a column of the table or the name of a Series, and else nothing."""
    return column if isinstance(column, str) else str(getattr(column, "name", None) or "")


def _amounts(result: Result, column: Groups) -> Floats | None:
    """Return a column that has a title and holds measurements."""
    if not _title(column):
        return None
    names = configurations_of(result).outlines.names
    cells = table_column(result, column) if isinstance(column, str) else by_specimen(column, names, "groups")
    return cells if holds_amounts(cells) else None


def _combinations(colours: Rows, forms: Rows) -> list[tuple[int, int]]:
    known = (colours >= 0) & (forms >= 0)
    return sorted(set(zip(colours[known].tolist(), forms[known].tolist(), strict=True)))


def _hull(points: Floats) -> Floats:
    from scipy.spatial import ConvexHull

    return points[ConvexHull(points, qhull_options="QJ").vertices]  # joggled, as points may lie on a line


def _ellipse(points: Floats, of_mean: bool) -> Floats:
    """Return the 95% region of a normal distribution, or Hotelling's for its mean."""
    count, turns = len(points), np.linspace(0, 2 * np.pi, 90)
    variances, axes = np.linalg.eigh(np.cov(points.T))
    squared = (count - 1) / count * (0.05 ** (-2 / (count - 2)) - 1) if of_mean else -2 * np.log(0.05)
    return (
        points.mean(0) + np.c_[np.cos(turns), np.sin(turns)] * np.sqrt(squared * variances.clip(0)) @ axes.T
    )
