"""Morphospaces: specimens or species at their scores, with the shapes that the model has at such scores."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .._support.arguments import one_of, real_number, whole_number
from .._support.palette import GREY, INK
from ..errors import InputError
from ..estimator import ShapeModel
from ..model import PointDistributionModel, Projection
from ..model.groups import Groups, table_column
from ..model.results import Fitted, aligned_y_down, as_model
from ..population import PhylogeneticSignal
from ..population.cohort import AUTO, Cohort
from ..specimens.packing import Floats
from ..specimens.table import as_column, as_labels, by_specimen
from .labels import label_points
from .layout import bent_grids, is_joined, rows_called
from .legends import add_key
from .scatter import draw_points, draw_scores, point_look
from .shapes import draw_grids, draw_lines, draw_shapes, fill_shapes
from .style import chart_axes, draw_outlines, is_narrow, p_in_words
from .variation import Numbers, mode_signs, mode_title

Labels = bool | str | Iterable[str] | Iterable[bool] | None

# How many shapes span the longer axis. Landmarks need more room than curves for their moves to show.
_CURVES_ALONG_AXIS = 7
_LANDMARKS_ALONG_AXIS = 4
# More names than this would hide the specimens, so they are written only when the user asks.
_MOST_UNKNOWN_NAMED = 20
_ROUND_STEPS = [1, 2, 5, 10]
_FILL = "#f2f2f2"


def morphospace(
    model: Fitted,
    which: tuple[int, int] = (1, 2),
    groups: Groups = None,
    ax: Axes | None = None,
    *,
    symbols: Groups = None,
    regions: str | None = None,
    shapes: str | None = None,
    magnify: float = 1,
    labels: Labels = None,
    unknown: Any = None,
    flip: Numbers = (),
    individual: Groups = AUTO,
) -> Axes:
    """Draw each specimen at its scores on two PCs, with the shapes that the model has at such scores.

    Args:
        model: A fitted model or a correspondence.
        which: The PCs, numbered from 1.
        groups: What colours the specimens: the title of a column of the table, a Series or a mapping by name,
            or a list in order. It defaults to their labels. A column of measurements gets a colour scale.
        ax: Where to draw.
        symbols: A second factor, given as `groups` is, which the symbols show.
        regions: What to draw round each group, or each combination of two factors: "hulls", "ellipses" that
            hold 95% of it, or "confidence" ellipses of 95% for its mean.
        shapes: "grid" to draw them behind the specimens, "axes" to draw them along the two axes, or "none".
            The default is "grid" if there are curves, and "axes" for landmarks alone.
        magnify: How many times too far from the mean those shapes are drawn, as the figure then says.
        labels: True to name all specimens, or the names or a mask of some. A column writes its values,
            or for a flag such as "outlier" the names. By default only up to 20 unknown specimens are named.
        unknown: Specimens to add as stars: the model's `Projection` of them, or what `project` takes.
        flip: The PCs whose sign is reversed, in the scores and the shapes alike.
        individual: As in `linear_model`. Confidence counts each once.
    """
    model = as_model(model)
    names, texts = model.correspondence_.outlines.names, _label_texts(model, labels)
    added = None if unknown is None else _projected(model, unknown)
    scores = model.scores_ if added is None else np.vstack([model.scores_, added.scores])
    plane = _Plane(model, which, flip, ax)
    ax, places = plane.ax, plane.places(scores)
    owners = Cohort(model, None, individual).owners if regions == "confidence" else None
    key = draw_scores(ax, places[: len(names)], model, groups, symbols, regions, owners)
    if added is not None:
        look = point_look(ax, len(places))
        look["ms"] *= 1.8
        (stars,) = ax.plot(*places[len(names) :].T, "*", color=INK, mec="white", mew=0.3, zorder=3, **look)
        key.others.append((stars, "unknown"))
        if labels is True or (labels is not False and len(added.scores) <= _MOST_UNKNOWN_NAMED):
            texts |= dict(enumerate(added.outlines.names, len(names)))
    plane.draw_shapes(places, shapes, magnify)
    add_key(ax, key)
    label_points(ax, places[list(texts)], list(texts.values()), np.vstack([places, plane.beside]))
    return ax


def phylomorphospace(
    model: Fitted,
    signal: PhylogeneticSignal,
    which: tuple[int, int] = (1, 2),
    ax: Axes | None = None,
    *,
    shapes: str = "axes",
    magnify: float = 1,
    labels: bool = True,
    flip: Numbers = (),
) -> Axes:
    """Draw the species and their likely ancestors on two PCs, joined by the tree's branches.

    The root is a square. `labels` names the species, and the other options are as in `morphospace`.
    """
    model, tree = as_model(model), signal.tree
    if signal.shapes.shape[1:] != model.mean_.shape:
        raise InputError("the phylogenetic signal was measured on another model")
    plane = _Plane(model, which, flip, ax)
    ax, places = plane.ax, plane.places(model.modes_.scores(signal.shapes))
    branches = np.stack([places[1:], places[tree.parents[1:]]], 1)
    draw_outlines(ax, branches, colors=GREY, linewidths=0.8)
    ax.plot(*places.T, "o", ms=2.5, color=GREY)
    ax.plot(*places[0], "s", ms=4.5, color=INK)
    draw_points(ax, places[tree.tips])
    plane.draw_shapes(places, shapes, magnify)
    if labels:
        along_branches = np.linspace(branches[:, 0], branches[:, 1], 12).reshape(-1, 2)
        label_points(ax, places[tree.tips], tree.species, np.vstack([along_branches, plane.beside]))
    ax.set_title(f"K = {signal.K:.3f}, {p_in_words(signal.p_value)}", size="medium")
    return ax


def _label_texts(model: PointDistributionModel, labels: Labels) -> dict[int, str]:
    """Return what to write beside specimens, by their rows."""
    names = model.correspondence_.outlines.names
    if labels is None or isinstance(labels, bool):
        return dict(enumerate(names)) if labels else {}
    if not isinstance(labels, Iterable):
        raise InputError(f"labels must be True, the title of a column or some names, not {labels!r:.60}")
    cells = table_column(model, labels) if isinstance(labels, str) else as_column(labels)
    if cells.dtype == bool:
        return {row: names[row] for row in np.flatnonzero(by_specimen(cells, names, "labels")).tolist()}
    if not isinstance(labels, str):
        return {row: names[row] for row in rows_called(as_labels(cells.tolist()), names)}
    rounded = (
        float(f"{c:.4g}") if isinstance(c, float) and not c.is_integer() else c for c in cells.tolist()
    )
    return {row: text for row, text in enumerate(as_labels(rounded)) if text.strip()}


def _projected(model: PointDistributionModel, unknown: Any) -> Projection:
    if not isinstance(unknown, Projection):
        fitted = (
            model if isinstance(model, ShapeModel) else ShapeModel.from_correspondence(model.correspondence_)
        )
        return fitted.project(unknown)
    theirs = unknown.modes.components
    if theirs.shape != model.components_.shape or not np.allclose(theirs[:2], model.components_[:2]):
        raise InputError("the unknown specimens were projected on another model")
    return unknown


class _SpacedTicks(MaxNLocator):
    """Matplotlib leaves room for three letters at each tick, and a score such as −0.005 has six."""

    def __call__(self) -> Sequence[float]:
        self.set_params(nbins=np.clip(self.axis.get_tick_space() * 2 // 3, 2, 8))  # type: ignore[union-attr]
        return super().__call__()


class _Plane:
    """The plane of two PCs on an Axes."""

    def __init__(self, model: PointDistributionModel, which: tuple[int, int], flip: Numbers, ax: Axes | None):
        count = len(model.components_)
        if count < 2 or np.shape(which) != (2,):
            raise InputError(f"a morphospace needs two modes, not {which!r} of a model with {count}")
        self.model, self.columns = model, [whole_number("a PC", number, 1, count) - 1 for number in which]
        self.signs = mode_signs(model, flip)[self.columns]
        self.ax = chart_axes(ax, *(mode_title(model, number) for number in which))
        self.ax.set_aspect("equal", adjustable="datalim")
        self.ax.xaxis.set_major_locator(_SpacedTicks(steps=_ROUND_STEPS))
        self.ax.yaxis.set_major_locator(MaxNLocator("auto", steps=_ROUND_STEPS))
        self.beside = np.empty((0, 2))  # the points of any shapes along the axes, for labels to avoid

    def places(self, scores: Floats) -> Floats:
        """Return the (n, 2) places of (n, modes) scores."""
        return scores[:, self.columns] * self.signs

    def draw_shapes(self, places: Floats, layout: str | None, magnify: float) -> None:
        """Draw the model's shapes over the range of some places, or beside all that has been drawn."""
        one_of("shapes", layout, (None, "grid", "axes", "none"))
        real_number("magnify", magnify, 1)
        if layout == "none":
            return
        along = _CURVES_ALONG_AXIS if self.model.parts_.curves else _LANDMARKS_ALONG_AXIS
        spans = np.maximum(np.ptp(places, axis=0), max(0.4 * np.ptp(places, axis=0).max(), 1e-6))
        step, middle = spans.max() / (along - 1), (places.min(0) + places.max(0)) / 2
        counts = np.round(spans / step).astype(int) + 1
        x, y = (
            centre + step * (np.arange(n) - (n - 1) / 2) for centre, n in zip(middle, counts, strict=True)
        )
        if layout == "grid" or (layout is None and self.model.parts_.curves):
            self._draw_behind(np.stack(np.meshgrid(x, y), -1).reshape(-1, 2), step, magnify)
        else:
            self._draw_along_axes(x, y, step, magnify)
        self.ax.margins(0.02)
        if magnify != 1:
            self.ax.set_xlabel(f"{self.ax.get_xlabel()}\nShapes drawn ×{magnify:g}")

    def _draw_behind(self, centres: Floats, step: float, magnify: float) -> None:
        ax, parts, shapes = self.ax, self.model.parts_, self._shapes_at(magnify * centres)
        shapes = _centred(shapes, shapes, step) + centres[:, None]
        fill_shapes(ax, shapes, parts, _FILL, zorder=1)
        # Landmarks would pass for specimens, so they are left out where lines show the shape.
        draw = draw_lines if is_joined(parts) else draw_shapes
        draw(ax, shapes, parts, "#b8b8b8", 0.7, zorder=1)

    def _draw_along_axes(self, x: Floats, y: Floats, step: float, magnify: float) -> None:
        ax, parts = self.ax, self.model.parts_
        centres = np.vstack([np.outer(x, [1, 0]), np.outer(y, [0, 1])])
        shapes = self._shapes_at(magnify * centres)
        extents, line_ends = shapes, None
        if not parts.curves:  # It then takes a grid to show how the landmarks have moved.
            with suppress(InputError):  # a straight mean has no spline
                extents, line_ends = bent_grids(self._shapes_at(np.zeros(2)), shapes, parts, cells=10)
        shapes, extents = _centred(shapes, extents, step), _centred(extents, extents, step)
        reach, gap = extents.max((0, 1)), 0.05 * max(ax.dataLim.size)
        centres[len(x) :, 0] = ax.dataLim.x0 - gap - reach[0]
        centres[: len(x), 1] = min(ax.dataLim.y0 - gap, y[0] - reach[1] - gap / 2) - reach[1]
        self.beside = (extents + centres[:, None]).reshape(-1, 2)
        if line_ends is not None:
            draw_grids(ax, extents + centres[:, None], line_ends, colors="#c4c4c4", linewidths=0.35, zorder=1)
        fill_shapes(ax, shapes + centres[:, None], parts, _FILL, zorder=1)
        draw_shapes(ax, shapes + centres[:, None], parts, "#505050", 0.4 if is_narrow(ax) else 0.7, zorder=1)

    def _shapes_at(self, places: Floats) -> Floats:
        """Return the (..., marks, 2) shapes at (..., 2) places, with y pointing up."""
        shapes = self.model.mean_ + np.tensordot(places * self.signs, self.model.components_[self.columns], 1)
        return shapes * [1, -1] if aligned_y_down(self.model) else shapes


def _centred(shapes: Floats, extents: Floats, step: float) -> Floats:
    """Return (n, points, 2) shapes, moved and scaled as their `extents` must be to fit cells about 0."""
    middles = (extents.min(1, keepdims=True) + extents.max(1, keepdims=True)) / 2
    return (shapes - middles) * 0.88 * step / np.ptp(extents, axis=1).max()
