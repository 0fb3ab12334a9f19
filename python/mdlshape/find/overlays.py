"""Found shapes drawn on their images, by Pillow, since matplotlib is too slow to draw every image."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from .._support.palette import SKY, VERMILION, YELLOW
from ..reading.images.grey import for_display
from ..specimens.packing import Floats
from ..specimens.parts import Parts

STATUS_COLOURS = {"found": SKY, "doubtful": YELLOW, "absent": VERMILION}

_OVERLAY_SIDES = 480, 1600  # of the longer one: lines show at the first, and a screen holds the last
_TILE, _CAPTION, _COLUMNS = 240, 36, 6

_font = lru_cache(ImageFont.load_default)


class Drawn(NamedTuple):
    """An object's (marks, 2) points, its status, a tag to write on it, and which marks are missing."""

    marks: Floats
    status: str
    tag: str = ""
    missing: Any = False


def draw_overlay(
    image: NDArray[Any], parts: Parts, objects: Sequence[Drawn], caption: str, aspect: float = 1
) -> Image.Image:
    """Return an RGB picture, of a size that suits a screen. `aspect` is a pixel's height over its width."""
    size = np.multiply(image.shape[1::-1], (1, aspect))
    zoom = min(np.ceil(_OVERLAY_SIDES[0] / size.max()), _OVERLAY_SIDES[1] / size.max())
    picture = _drawn(image, size * zoom, parts, objects)
    picture.paste(label := _label(caption, STATUS_COLOURS[objects[0].status], 16), (6, 4), label)
    return picture


def draw_tile(
    image: NDArray[Any], parts: Parts, drawn: Drawn, caption: str, aspect: float = 1
) -> Image.Image:
    """Return one object and its surroundings above a caption of two lines; or the image, if it is absent."""
    marks, status = drawn.marks, drawn.status
    if status != "absent":
        middle = (marks.min(0) + marks.max(0)) / 2
        reach = 0.7 * (np.ptp(marks, axis=0) * (1, aspect)).max() / np.array([1, aspect])
        last = np.array(image.shape[1::-1]) - 1
        (left, top), (right, bottom) = np.clip([middle - reach, middle + reach], 0, last).astype(int)
        image, marks = image[top : bottom + 1, left : right + 1], marks - (left, top)
    size = np.multiply(image.shape[1::-1], (1, aspect))
    picture = _drawn(image, size * (_TILE - 4) / size.max(), parts, [drawn._replace(marks=marks)])
    tile = Image.new("RGB", (_TILE, _TILE + _CAPTION))
    tile.paste(picture, ((_TILE - picture.width) // 2, _TILE - picture.height))
    ImageDraw.Draw(tile).text((4, _TILE + 1), caption, STATUS_COLOURS[status], _font(13), spacing=4)
    return tile


def draw_sheet(tiles: Sequence[Image.Image]) -> NDArray[np.uint8]:
    """Return the tiles in rows."""
    rows, columns = -(-len(tiles) // _COLUMNS), min(len(tiles), _COLUMNS)
    sheet = Image.new("RGB", (_TILE * columns, (_TILE + _CAPTION) * rows))
    for i, tile in enumerate(tiles):
        sheet.paste(tile, (i % _COLUMNS * tile.width, i // _COLUMNS * tile.height))
    return np.asarray(sheet)


def _drawn(image: NDArray[Any], size: Floats, parts: Parts, objects: Sequence[Drawn]) -> Image.Image:
    width, height = np.rint(size).clip(1).astype(int).tolist()
    shown = Image.fromarray(for_display(image))
    picture = shown.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2).convert("RGB")
    pen = ImageDraw.Draw(picture)
    for marks, status, tag, missing in (each for each in objects if each.status != "absent"):
        points, colour = (marks + 0.5) * (width, height) / image.shape[1::-1], STATUS_COLOURS[status]
        dots = np.zeros(len(points))
        for part, line in zip(parts.curves, parts.lines(points), strict=True):
            pen.line(line.ravel().tolist(), colour)
            # Marks that crowd together would hide the edge.
            if np.linalg.norm(np.diff(line, axis=0), axis=1).mean() > 10:
                dots[part.marks] = 2
            dots[part.marks.start] += 2
        for link in points[parts.links].reshape(-1, 4).tolist():
            pen.line(link, colour)
        dots[parts.loose] = 3
        for box in np.hstack([points - dots[:, None], points + dots[:, None]])[dots > 0].tolist():
            pen.ellipse(box, colour)
        for x, y in points[np.broadcast_to(missing, len(points))].tolist():
            pen.ellipse((x - 3, y - 3, x + 3, y + 3), "black", "white")
        if tag:
            label = _label(tag, colour, 12)
            picture.paste(label, tuple((points.mean(0) - np.divide(label.size, 2)).astype(int)), label)
    return picture


@lru_cache(maxsize=1024)
def _label(text: str, colour: str, size: int) -> Image.Image:
    """Return text with a black edge. Setting it takes as long as drawing all the rest, and most recurs."""
    style: dict[str, Any] = {"font": _font(size), "stroke_width": 2}
    *_, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((2, 2), text, **style)
    label = Image.new("RGBA", (int(right) + 1, int(bottom) + 1))
    ImageDraw.Draw(label).text((2, 2), text, colour, stroke_fill="black", **style)
    return label
