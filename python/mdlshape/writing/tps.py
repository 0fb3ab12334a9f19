"""Writing TPS files, and the table of sliders that geomorph takes with them."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import listed, notify
from ..specimens.outlines import Outlines
from ..specimens.parts import Part, Parts
from ..specimens.pixels import in_pixels
from ..specimens.table import as_labels
from .csv_files import Columns, number_rows


class _Layout(NamedTuple):
    """The marks that go under LM=, and those of each curve under CURVES= and under OUTLINES=."""

    landmarks: list[int]
    curves: list[list[int]]
    outlines: list[list[int]]

    @property
    def order(self) -> list[int]:
        """All those marks, as the file lists them."""
        return [mark for block in (self.landmarks, *self.curves, *self.outlines) for mark in block]


def write_tps(
    path: Path,
    marks: Outlines,
    parts: Parts,
    estimated: NDArray[np.bool_] | None = None,
    distinct: bool = False,
    mirrored: NDArray[np.bool_] | None = None,
) -> None:
    """Write marks as tpsDig does: in pixels with y up, and with their scale beside them.

    A comment numbers those that (specimens, marks) `estimated` flags, from 1 in the order of the file. With
    `distinct`, a point that several parts share is written once. The (specimens,) that are `mirrored` are
    written as their mirror images, since geomorph and MorphoJ never mirror a specimen to fit the others.
    """
    spacings = marks.frames.spacings
    pixels = in_pixels(marks, y_down=False).points.reshape(len(marks), -1, 2)
    if (spacings[:, 0] != spacings[:, 1]).any():
        notify("TPS has one scale for x and y, so marks in oblong pixels keep their shape, not their place")
        pixels = pixels * (spacings / spacings[:, :1])[:, None]
    scales = number_rows(np.where(marks.frames.unscaled[:, None], np.nan, spacings[:, :1]))
    layout = _layout(parts, distinct)
    flags = np.zeros(pixels.shape[:2], bool) if estimated is None else estimated[:, layout.order]
    images = as_labels(marks.facts.get("image", [""] * len(marks)))
    if mirrored is not None and mirrored.any():
        x = pixels[mirrored, :, 0]
        pixels[mirrored, :, 0] = np.nanmin(x, 1, keepdims=True) + np.nanmax(x, 1, keepdims=True) - x
        images = ["" if is_mirrored else image for image, is_mirrored in zip(images, mirrored, strict=True)]
        notify(
            f"{path.name} has the mirror images that were modelled, which do not lie on the photographs, for"
            f" {listed([marks.names[row] for row in np.flatnonzero(mirrored)])}"
        )
    with path.open("wb") as file:
        for name, image, shape, scale, flagged in zip(
            marks.names, images, pixels, scales, flags, strict=True
        ):
            file.write(_points(shape, layout))
            # tpsDig opens a specimen's picture by IMAGE=. geomorph's name is the first line that has "ID".
            lines = [_line("IMAGE", image), _line("ID", name)] if image else [_line("ID", name)]
            file.writelines(reversed(lines) if "ID" in image else lines)
            if scale:
                file.write(b"SCALE=%s\n" % scale.removesuffix(b".0"))
            if flagged.any():
                file.write(b"COMMENT=estimated%s\n" % b"".join(b" %d" % i for i in flagged.nonzero()[0] + 1))


def sliders(parts: Parts, held: Collection[int]) -> Columns:
    """Return geomorph's table of semilandmarks, numbered from 1 as in a TPS file of `distinct` points.

    The ends of open curves do not slide, nor do shared points and the marks that are `held` by landmarks.
    """
    numbers = {mark: number for number, mark in enumerate(_layout(parts, distinct=True).order, 1)}
    numbers |= {mark: numbers[original] for mark, original in parts.repeats.items()}
    fixed = {*held, *parts.repeats, *parts.repeats.values()}
    rows = []
    for part in parts.curves:
        marks = range(part.marks.start, part.marks.stop)
        for i in range(part.size) if part.closed else range(1, part.size - 1):
            if marks[i] not in fixed:
                rows.append([numbers[marks[(i + step) % part.size]] for step in (-1, 0, 1)])
    rows.sort(key=lambda row: row[1])
    return dict(zip(("before", "slide", "after"), np.array(rows, int).reshape(-1, 3).T, strict=True))


def _layout(parts: Parts, distinct: bool) -> _Layout:
    def marks_of(part: Part) -> list[int]:
        marks = range(part.marks.start, part.marks.stop)
        return [mark for mark in marks if not (distinct and mark in parts.repeats)]

    if len(parts) == 1:  # A lone curve is written as landmarks.
        return _Layout(marks_of(parts.each[0]), [], [])
    return _Layout(
        [mark for part in parts.each if not part.is_curve for mark in marks_of(part)],
        [marks_of(part) for part in parts.curves if not part.closed],
        [marks_of(part) for part in parts.curves if part.closed],
    )


def _points(shape: NDArray[np.float64], layout: _Layout) -> bytes:
    rows = [b"NA,NA" if row == b"," else row for row in number_rows(shape)]
    lines = [b"LM=%d" % len(layout.landmarks), *map(rows.__getitem__, layout.landmarks)]
    for keyword, curves in (b"CURVES", layout.curves), (b"OUTLINES", layout.outlines):
        if curves:
            lines.append(b"%s=%d" % (keyword, len(curves)))
        for curve in curves:
            lines += [b"POINTS=%d" % len(curve), *map(rows.__getitem__, curve)]
    return b"\n".join(lines).replace(b",", b" ") + b"\n"


def _line(keyword: str, text: str) -> bytes:
    return f"{keyword}={' '.join(text.splitlines())}\n".encode(errors="replace")
