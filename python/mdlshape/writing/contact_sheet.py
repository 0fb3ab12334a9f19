"""Each outline and ruler on its photograph, drawn by Pillow, since matplotlib is too slow for a study."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from .._support.arguments import Progress, part_of
from .._support.palette import GREEN, PURPLE, SKY, VERMILION, YELLOW
from .._support.short_names import shortened
from ..errors import InputError
from ..reading.images import read_image
from ..reading.photographs.view import thumbnail
from ..specimens.packing import Floats
from ..specimens.photographs import Photograph, Ruler
from .file_names import CONTACT_SHEET
from .images import write_image

MOST_TILES = 60  # of one sheet

_TILE, _COLUMNS = 380, 5  # pixels along a photograph's longer side, and photographs in a row
_FINE = 2  # Tiles are drawn so many times larger and then shrunk, since Pillow's lines have hard edges.
_LINE, _CAPTION_LINES, _LETTERS = 17, 3, 28  # the height of a line, the lines of a caption, and a name's room
_KEY = (("specimen", SKY), ("worth a look", YELLOW), ("ruler", GREEN), ("passed over", PURPLE))

_font = cache(ImageFont.load_default)


def write_contact_sheets(
    photographs: Sequence[Photograph], folder: Path, progress: Progress | None = None
) -> None:
    """Write `CONTACT_SHEET` and, if there are more photographs than it holds, the same with _2 and so on."""
    ordered, first = doubtful_first(photographs), Path(CONTACT_SHEET)
    for number, start in enumerate(range(0, len(ordered), MOST_TILES), 1):
        own = ordered[start : start + MOST_TILES]
        told = part_of(progress, start / len(ordered), (start + len(own)) / len(ordered))
        name = first if number == 1 else first.with_stem(f"{first.stem}_{number}")
        write_image(folder / name, draw_sheet(own, any(each.ruler for each in photographs), told))


def doubtful_first(photographs: Sequence[Photograph]) -> list[Photograph]:
    """Return first those with no specimen, then those with a doubt, no ruler, or an object that few have."""
    wants_ruler = any(each.ruler for each in photographs)
    counts = Counter(why for each in photographs for why in {one.passed_over for one in each.objects})

    def soundness(photograph: Photograph) -> tuple[bool, ...]:
        has_doubt = any(one.doubts for one in photograph.objects)
        has_rarity = any(4 * counts[one.passed_over] <= len(photographs) for one in photograph.objects)
        return (
            not photograph.problem,
            not has_doubt,
            not wants_ruler or bool(photograph.ruler),
            not has_rarity,
        )

    return sorted(photographs, key=soundness)


def draw_sheet(
    photographs: Sequence[Photograph], wants_ruler: bool, progress: Progress | None = None
) -> NDArray[np.uint8]:
    """Return an RGB picture of the photographs in rows, below a key to its colours."""
    tallest = max(each.size[1] / max(*each.size, 1) for each in photographs)
    widest = max(each.size[0] / max(*each.size, 1) for each in photographs)
    room = np.array([max(widest, 0.9), max(tallest, 0.2)]) * _TILE
    cell = (room + np.array([8, _LINE * _CAPTION_LINES + 10])).astype(int)
    columns, rows = min(len(photographs), _COLUMNS), -(-len(photographs) // _COLUMNS)
    sheet = Image.new("RGB", (cell[0] * columns, cell[1] * rows + 2 * _LINE), "#303030")
    pen, left = ImageDraw.Draw(sheet), 4.0
    for words, colour in _KEY:
        pen.text((left, _LINE // 2), words, colour, _font(13))
        left += pen.textlength(words, _font(13)) + 16
    names = shortened([each.path.name for each in photographs], _LETTERS)
    for done, (photograph, name) in enumerate(zip(photographs, names, strict=True)):
        x, y = cell[0] * (done % columns) + 4, cell[1] * (done // columns) + 2 * _LINE
        if picture := _picture(photograph):
            sheet.paste(picture, (x, y + int(room[1]) - picture.height))
        for line, (words, colour) in enumerate(_caption(photograph, name, wants_ruler)[:_CAPTION_LINES]):
            pen.text((x, y + room[1] + 2 + line * _LINE), _fitted(words, room[0]), colour, _font(13))
        if progress:
            progress((done + 1) / len(photographs))
    return np.asarray(sheet)


def _caption(photograph: Photograph, name: str, wants_ruler: bool) -> list[tuple[str, str]]:
    """Return the lines under a photograph, each with its colour."""
    lines = [(name, "white")]
    if ruler := photograph.ruler:
        lines = [
            (f"{name}   ruler {ruler.divisions} x {ruler.length / ruler.divisions:g} {ruler.unit}", "white")
        ]
    elif wants_ruler:
        lines = [(f"{name}   no ruler", YELLOW)]
    if photograph.problem:
        lines.append((photograph.problem.partition(";")[0].removeprefix("the photograph has "), VERMILION))
    if doubts := dict.fromkeys(doubt for one in photograph.objects for doubt in one.doubts):
        lines.append(("; ".join(doubts), YELLOW))
    if others := dict.fromkeys(one.passed_over for one in photograph.objects if one.passed_over):
        lines.append(("; ".join(others), PURPLE))
    return lines


def _fitted(text: str, width: float) -> str:
    # Pillow's own font has the micro sign, but no ellipsis, and a file's name can hold any bytes.
    text = text.replace("…", "..").replace("\n", " ").encode(errors="replace").decode()
    while _font(13).getlength(text) > width:
        text = f"{text[:-5]}..."
    return text


def _picture(photograph: Photograph) -> Image.Image | None:
    try:
        picture = Image.fromarray(thumbnail(read_image(photograph.path), _FINE * _TILE))
    except InputError:
        return None
    size = np.maximum(np.multiply(picture.size, _TILE / max(picture.size)).round().astype(int), 1)
    picture = picture.convert("RGB").resize(tuple(_FINE * size), Image.Resampling.BILINEAR)
    pen, zoom = ImageDraw.Draw(picture), _FINE * size / np.maximum(photograph.size, 1)
    for one in reversed(photograph.objects):
        colour = PURPLE if one.passed_over else YELLOW if one.doubts else SKY
        points = (one.points[:: len(one.points) // 1500 + 1] + 0.5) * zoom
        _stroke(pen, np.vstack([points, points[:1]]), colour)
    if photograph.ruler:
        _draw_ruler(pen, photograph.ruler, zoom)
    style: dict[str, Any] = {"anchor": "mm", "stroke_width": _FINE, "stroke_fill": "black"}
    specimens = photograph.specimens
    for number, one in enumerate(specimens if len(specimens) > 1 else (), 1):
        # A number must not hide a small specimen.
        height = int(min(12 * _FINE, 0.45 * (np.ptp(one.points, axis=0) * zoom).min()))
        if height >= 5 * _FINE or one.doubts:
            middle, font = tuple((one.points.mean(0) + 0.5) * zoom), _font(max(height, 7 * _FINE))
            pen.text(middle, str(number), YELLOW if one.doubts else SKY, font, **style)
    return picture.reduce(_FINE)


def _stroke(pen: ImageDraw.ImageDraw, points: Floats, colour: str) -> None:
    """Draw a line with dark edges, which shows on any ground."""
    pen.line(points.ravel().tolist(), "black", 2 * _FINE + 1)
    pen.line(points.ravel().tolist(), colour, _FINE + 1)


def _draw_ruler(pen: ImageDraw.ImageDraw, ruler: Ruler, zoom: Floats) -> None:
    """Draw the stretch that was measured, with a tick at each division, or at each tenth where they crowd."""
    first, last = (ruler.ends + 0.5) * zoom
    step = (last - first) / ruler.divisions
    across = np.array([-step[1], step[0]]) * (4 * _FINE / np.linalg.norm(step))
    for number in range(0, ruler.divisions + 1, 1 if np.linalg.norm(step) > 5 * _FINE else 10):
        _stroke(pen, first + number * step + [-across, across], GREEN)
    _stroke(pen, np.array([first, last]), GREEN)
