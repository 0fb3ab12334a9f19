"""The commands' `overview.png`, drawn by Pillow, since importing matplotlib takes longer than most fits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .._support.palette import BLUE, FAINT, GREY, INK, MARK_COLOURS, VERMILION
from .._support.rows import spread_rows
from .._support.short_names import shortened
from ..correspondence.configurations import Configurations
from ..correspondence.positions import Mask
from ..model import PointDistributionModel
from ..model.results import Result, aligned_y_down, configurations_of
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from .layout import gallery_rows, is_joined, landmark_scale, mark_colours, posed_parts, specimens_in_words

_WIDTH, _HEIGHT, _LINE = 1500, 750, 20  # in pixels: the picture, and a line of text
_FINE = 2  # It is drawn so many times larger and then shrunk, since Pillow's lines have hard edges.
_MOST_SPECIMENS, _MOST_MODES, _MOST_STACKED = 24, 4, 100
_LETTER_WIDTH = 8  # of an average letter, in pixels
_DEVIATIONS = {"−2 SD": -2, "−1 SD": -1, "Mean": 0, "+1 SD": 1, "+2 SD": 2}


@dataclass(frozen=True)
class _Cell:
    """The place of one shape in the picture: its centre, and the pixels to a unit of x and of y."""

    centre: Floats
    origin: Floats
    scale: Floats

    def pixels(self, points: Floats) -> Floats:
        return _FINE * (self.centre + (points - self.origin) * self.scale)


class _Canvas:
    def __init__(self, parts: Parts, y_down: bool) -> None:
        self.parts, self.flip = parts, np.array([1, 1 if y_down else -1])
        self.image = Image.new("RGB", (_FINE * _WIDTH, _FINE * _HEIGHT), "white")
        self.pen = ImageDraw.Draw(self.image)

    def cell(self, centre: Sequence[float], room: Floats, points: Floats) -> _Cell:
        """Return the cell in which all these (n, 2) points just fit."""
        scale = 0.88 * np.min(room / np.ptp(points, axis=0).clip(1e-9))
        return _Cell(np.array(centre), (points.min(0) + points.max(0)) / 2, scale * self.flip)

    def text(self, x: float, y: float, words: str, colour: str = INK) -> None:
        printable = words.replace("\n", " ").encode(errors="replace").decode()
        self.pen.text((_FINE * x, _FINE * y), printable, colour, _font(), anchor="mm")

    def line(self, cell: _Cell, points: Floats, colour: str, width: int) -> None:
        self.pen.line(cell.pixels(points).ravel().tolist(), colour, width)

    def frame(self, cell: _Cell, points: Floats) -> None:
        """Frame (n, 2) points, if no line shows which of them belong together."""
        if not is_joined(self.parts):
            corners = cell.pixels(points)
            self.pen.rectangle(
                [*(corners.min(0) - 4 * _FINE), *(corners.max(0) + 4 * _FINE)], None, FAINT, _FINE
            )

    def links(self, cell: _Cell, shape: Floats, mean: Floats, colour: str, width: int) -> None:
        """Draw the wireframe. Where there are no curves, a stroke leads from the mean to each other point."""
        for link in shape[self.parts.links]:
            self.line(cell, link, colour, width)
        if not self.parts.curves:
            for mark in np.setdiff1d(self.parts.distinct, self.parts.links):
                self.line(cell, np.array([mean[mark], shape[mark]]), colour, width)

    def shape(self, cell: _Cell, shape: Floats, mean: Floats, colour: str, width: int) -> None:
        for (line,) in self.parts.lines(shape[None]):
            self.line(cell, line, colour, width)
        self.links(cell, shape, mean, colour, width)
        radius = 1.6 * width * landmark_scale(self.parts)
        for x, y in cell.pixels(shape[self.parts.loose]).tolist():
            self.pen.ellipse((x - radius, y - radius, x + radius, y + radius), colour)

    def marks(self, cell: _Cell, shape: Floats, missing: Mask, radius: float) -> None:
        """Draw marks in their colours. Landmarks and leading marks are larger, and estimates are hollow."""
        numbers, leading = mark_colours(self.parts)
        radii = np.where(leading, 1.8 * radius, radius)
        radii[self.parts.loose] = 2 * radius * landmark_scale(self.parts)
        places = cell.pixels(shape).tolist()
        for mark in self.parts.distinct[np.argsort(radii[self.parts.distinct], kind="stable")].tolist():
            (x, y), reach, colour = places[mark], radii[mark], MARK_COLOURS[numbers[mark]]
            face = "white" if missing[mark] else colour
            self.pen.ellipse((x - reach, y - reach, x + reach, y + reach), face, colour, _FINE)


def write_overview(result: Result, path: Path, caption: str = "") -> None:
    """Write a picture of some specimens with their marks, beside a model's modes or the aligned stack."""
    specimens = configurations_of(result)
    canvas = _Canvas(specimens.parts, aligned_y_down(result))
    canvas.text(_WIDTH / 2, _LINE / 2, caption)
    _draw_specimens(canvas, specimens)
    if not isinstance(result, PointDistributionModel) or len(result.components_) == 0:
        _draw_stack(canvas, specimens)
    elif specimens.parts.curves:
        _draw_modes(canvas, result)
    else:
        _draw_displacements(canvas, result)
    canvas.image.reduce(_FINE).save(path, compress_level=1)


def _draw_specimens(canvas: _Canvas, result: Configurations) -> None:
    """Fill the left half, with as many columns as make the specimens largest."""
    rows, parts, top = gallery_rows(result, _MOST_SPECIMENS), result.parts, 2 * _LINE
    posed = [posed_parts(result, row) for row in rows]
    points = np.vstack([part for specimen in posed for part in specimen])
    extent = np.ptp(points, axis=0).clip(1e-9)

    def step_with(columns: int) -> Floats:
        return np.array([_WIDTH / 2 / columns, (_HEIGHT - top) / -(-len(rows) // columns)])

    columns = max(range(1, 9), key=lambda count: np.min((step_with(count) - [0, _LINE]) / extent))
    step = step_with(columns)
    room, mean = step - [0, _LINE], result.aligned.mean(0)
    names = shortened([result.outlines.names[row] for row in rows], int(step[0] / _LETTER_WIDTH))
    for place, (row, own, name) in enumerate(zip(rows, posed, names, strict=True)):
        x, y = step * [place % columns + 0.5, place // columns] + [0, top]
        cell = canvas.cell((x, y + room[1] / 2), room, points)
        for part, curve in zip(parts.each, own, strict=True):
            if part.is_curve:
                colour = FAINT if result.missing[row, part.marks.start] else GREY
                canvas.line(cell, np.vstack([curve, curve[:1]]) if part.closed else curve, colour, _FINE)
        canvas.frame(cell, points)
        canvas.links(cell, result.aligned[row], mean, GREY, _FINE)
        width, height = extent * cell.scale[0]
        canvas.marks(cell, result.aligned[row], result.missing[row], min(max(width, height) / 55, 4))
        below = y + (room[1] + height + _LINE) / 2 + 3
        canvas.text(x, below, name, VERMILION if result.outliers[row] else INK)
    if len(rows) < len(result.outlines):
        canvas.text(_WIDTH / 4, _LINE, f"{len(rows)} of {specimens_in_words(len(result.outlines), parts)}")


def _steps_and_extremes(model: PointDistributionModel) -> tuple[Floats, Floats]:
    """Return the first (modes, marks, 2) modes at one standard deviation, and all (n, 2) points at two."""
    steps = model.components_[:_MOST_MODES] * np.sqrt(model.explained_variance_[:_MOST_MODES, None, None])
    return steps, (model.mean_ + 2 * np.concatenate([steps, -steps])).reshape(-1, 2)


def _draw_modes(canvas: _Canvas, model: PointDistributionModel) -> None:
    """Fill the right half with a row for each of the first modes, over the mean in grey."""
    mean, left, top = model.mean_, _WIDTH / 2 + 4 * _LINE, 2.5 * _LINE
    steps, points = _steps_and_extremes(model)
    room = np.array([(_WIDTH - left) / len(_DEVIATIONS), (_HEIGHT - top) / len(steps)])
    for row, (step, share) in enumerate(zip(steps, model.explained_variance_ratio_, strict=False)):
        y = top + (row + 0.5) * room[1]
        canvas.text(left - 2 * _LINE, y - _LINE / 2, f"PC{row + 1}")
        canvas.text(left - 2 * _LINE, y + _LINE / 2, f"({share:.1%})")
        for column, deviations in enumerate(_DEVIATIONS.values()):
            cell = canvas.cell((left + (column + 0.5) * room[0], y), room, points)
            colour = INK if deviations == 0 else BLUE if deviations < 0 else VERMILION
            canvas.shape(cell, mean, mean, FAINT, _FINE)
            canvas.shape(cell, mean + deviations * step, mean, colour, _FINE + 1)
    for column, words in enumerate(_DEVIATIONS):
        canvas.text(left + (column + 0.5) * room[0], top - _LINE / 2, words)


def _draw_displacements(canvas: _Canvas, model: PointDistributionModel) -> None:
    """Fill the right half with a panel for each of the first modes, since landmarks alone move too little."""
    mean, (steps, points) = model.mean_, _steps_and_extremes(model)
    room = np.array([_WIDTH / 4, _HEIGHT / 2 - _LINE])
    for number, (step, share) in enumerate(zip(steps, model.explained_variance_ratio_, strict=False)):
        x, y = room * [number % 2 + 0.5, number // 2 + 0.5] + [_WIDTH / 2, 2 * _LINE]
        cell = canvas.cell((x, y), room - [0, _LINE], points)
        canvas.frame(cell, points)
        canvas.shape(cell, mean, mean, GREY, _FINE + 1)
        canvas.shape(cell, mean - 2 * step, mean, BLUE, _FINE + 1)
        canvas.shape(cell, mean + 2 * step, mean, VERMILION, _FINE + 1)
        above = cell.pixels(points)[:, 1].min() / _FINE - _LINE
        canvas.text(x, above, f"PC{number + 1} ({share:.1%})")
    canvas.text(0.75 * _WIDTH - 2 * _LINE, _LINE, "−2 SD", BLUE)
    canvas.text(0.75 * _WIDTH + 2 * _LINE, _LINE, "+2 SD", VERMILION)


def _draw_stack(canvas: _Canvas, result: Configurations) -> None:
    """Fill the right half with the aligned specimens on one another, under their mean."""
    shapes, mean = result.aligned[spread_rows(len(result.aligned), _MOST_STACKED)], result.aligned.mean(0)
    room = np.array([_WIDTH / 2, _HEIGHT]) - 2 * _LINE
    cell = canvas.cell((0.75 * _WIDTH, _HEIGHT / 2), room, shapes.reshape(-1, 2))
    for shape in shapes:
        canvas.shape(cell, shape, shape, FAINT, _FINE)
    canvas.shape(cell, mean, mean, INK, _FINE + 1)
    canvas.marks(cell, mean, np.zeros(len(mean), bool), 6)


@cache
def _font() -> ImageFont.FreeTypeFont:
    """Return the font of the other figures, which has far more letters than Pillow's own."""
    spec = find_spec("matplotlib")
    assert spec is not None and spec.origin is not None
    fonts = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"
    return ImageFont.truetype(fonts / "DejaVuSans.ttf", 13 * _FINE)
