"""Figures of an appearance model: its mean and variance, its modes, specimens, and where groups differ."""

from itertools import islice
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._support.arguments import whole_number
from .._support.short_names import shortened
from ..appearance import AppearanceModel, learned_by
from ..errors import InputError, listed
from ..model.modes import Modes
from ..population.linear.pixels import TextureTest
from ..population.permutations import LEVEL
from ..reading.images.collection import ImagesLike
from ..warp.images import Pixels
from .captions import add_captions
from .paper import inches_of
from .style import literal, new_figure, p_in_words, shape_axes, tile

_LETTERS_IN_AN_INCH = 11  # of a title


def mean_image(model: AppearanceModel, ax: Axes | None = None) -> Axes:
    """Draw the mean texture in the mean shape."""
    ax = shape_axes(ax)
    _show(ax, model, model.mean_image_)
    ax.set_title("Mean", size="medium")
    return ax


def variance_map(model: AppearanceModel, ax: Axes | None = None) -> Axes:
    """Draw how much the texture varies at each pixel, as a standard deviation in the images' units."""
    learned_by(model)
    return _map(ax, np.sqrt(model.variance_image_), "Standard deviation", 0.995)


def texture_modes(model: AppearanceModel, n_modes: int = 3, ax: Axes | None = None) -> Axes:
    """Draw a row for each of the first modes of texture, in the mean shape."""
    return _modes(model, learned_by(model).modes, model.texture_images, n_modes, "Texture", ax)


def appearance_modes(model: AppearanceModel, n_modes: int = 3, ax: Axes | None = None) -> Axes:
    """Draw a row for each of the first modes of shape and texture together."""
    return _modes(
        model, learned_by(model).combined, model.inverse_transform, n_modes, "Shape and texture", ax
    )


def shape_free(model: AppearanceModel, images: ImagesLike, most: int = 12, ax: Axes | None = None) -> Axes:
    """Draw the first of the fitted specimens, each warped into the mean shape."""
    return _sheet(model, list(islice(model.shape_free(images), whole_number("most", most, 1))), None, ax)


def texture_difference(test: TextureTest, term: str | None = None, width_mm: float = 170) -> Figure:
    """Return a figure of a term's groups, and its map of F with a line round the pixels that differ."""
    term = next(iter(test.p)) if term is None else term
    if term not in test.p:
        raise InputError(f"the test has no term {term!r}; its terms are {listed([*test.p], 20)}")
    groups, (height, width) = test.expected.get(term, {}), test.model.mask_.shape
    inches, count = inches_of(width_mm), len(groups) + 1
    columns = min(count, 2 if width > 1.3 * height or count == 4 else 3)
    rows = -(-count // columns)
    figure = new_figure(inches, rows * (min(inches / columns * height / width, 3) + 0.5))
    names = shortened(groups, int(inches / columns * _LETTERS_IN_AN_INCH))
    for place, (name, image) in enumerate(zip(names, groups.values(), strict=True), 1):
        ax = shape_axes(figure.add_subplot(rows, columns, place))
        _show(ax, test.model, image)
        ax.set_title(literal(name), size="medium")
    row, differs = test.table.loc[term], test.p[term] <= LEVEL
    title = f"F of {literal(term)}, {p_in_words(row['p'])}\n{row['share']:.1%} of the pixels differ"
    ax = _map(figure.add_subplot(rows, columns, count), test.F[term], title, 1)
    if differs.any():
        ax.contour(differs, [0.5], colors="cyan", linewidths=0.7)
    return figure


def _show(ax: Axes, model: AppearanceModel, image: Pixels, **placing: Any) -> None:
    # SVG and PDF then hold the pixels themselves, and not a copy enlarged to the printer's resolution.
    ax.imshow(learned_by(model).for_display(image), interpolation="none", **placing)


def _map(ax: Axes | None, values: Pixels, title: str, top_quantile: float) -> Axes:
    ax = shape_axes(ax)
    top = float(np.nanquantile(values, top_quantile)) or 1
    drawn = ax.imshow(values, "magma", vmin=0, vmax=top, interpolation="none")
    ax.figure.colorbar(drawn, ax.inset_axes((1.02, 0.1, 0.03, 0.8)))
    ax.set_title(title, size="medium")
    return ax


def _modes(
    model: AppearanceModel, modes: Modes, draw: Any, n_modes: int, title: str, ax: Axes | None
) -> Axes:
    cells, deviations = [], np.sqrt(modes.variances[: whole_number("n_modes", n_modes, 1)])
    for number, step in enumerate(np.diag(deviations), 1):
        name = f"PC{number} ({step.max() ** 2 / (modes.total or 1):.1%})"
        cells += [("−2 SD", draw(-2 * step)), (name, draw(0 * step)), ("+2 SD", draw(2 * step))]
    ax = _sheet(model, cells, 3, ax)
    ax.set_title(title, size="medium")
    return ax


def _sheet(
    model: AppearanceModel, cells: list[tuple[str, Pixels]], columns: int | None, ax: Axes | None
) -> Axes:
    """Draw images side by side, each over its caption."""
    ax, (height, width) = shape_axes(ax, True), model.mask_.shape
    side = max(height, width)
    centres = tile(ax, len(cells), np.array([1.05 * side, height + 0.18 * side]), columns)
    ax.set_autoscale_on(False)
    centres = centres - (0, 0.09 * side)
    for (_, image), (x, y) in zip(cells, centres, strict=True):
        _show(ax, model, image, extent=(x - width / 2, x + width / 2, y + height / 2, y - height / 2))
    tops = centres + np.array([0, height / 2 + 0.01 * side])
    add_captions(ax, tops, [caption for caption, _ in cells], (1.05 * side, 0.17 * side))
    return ax
