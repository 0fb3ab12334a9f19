"""Writing TPS files, ImageJ ROI sets and workbooks."""

import math
import re
import zipfile
from collections.abc import Collection
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .._support import limits
from ..errors import InputError, notify
from ..specimens.outlines import Outlines
from ..specimens.parts import Part, Parts
from ..specimens.pixels import in_pixels
from ..specimens.table import as_labels
from .csv_files import Columns, number_rows

_SHEET_ROWS = 1_048_575
_WIDE_CHARACTERS = r"[\ud800-\udfff\U00010000-\U0010ffff]"
_ROI_REACH = 30_000  # a ROI's bounds are 16-bit numbers


def write_tps(path: Path, marks: Outlines, parts: Parts, estimated: NDArray[np.bool_] | None = None) -> None:
    """Write marks as tpsDig does: in pixels with y up, and with their scale beside them.

    A comment numbers those that (specimens, marks) `estimated` flags, from 1 in the order of the file.
    """
    scales = np.ones((len(marks), 2)) if marks.scales is None else abs(marks.scales)
    pixels = in_pixels(marks, y_down=False).points.reshape(len(marks), -1, 2)
    if (scales[:, 0] != scales[:, 1]).any():
        notify("TPS has one scale for x and y, so marks in oblong pixels keep their shape, not their place")
        pixels = pixels * (scales / scales[:, :1])[:, None]
    scales = (
        scales[:, :1] if marks.unscaled is None else np.where(marks.unscaled, np.nan, scales[:, 0])[:, None]
    )
    loose, *curves = _tps_blocks(parts)
    order = np.r_[tuple(part.marks for block in (loose, *curves) for part in block)]
    flags = np.zeros(pixels.shape[:2], bool) if estimated is None else estimated[:, order]
    # tpsDig opens a specimen's picture by its IMAGE=.
    images = as_labels(marks.facts.get("image", [""] * len(marks)))
    titles = (
        _tps_line("IMAGE", image) * bool(image) + _tps_line("ID", name)
        for image, name in zip(images, marks.names, strict=True)
    )
    with path.open("wb") as file:
        for title, shape, scale, flagged in zip(titles, pixels, number_rows(scales), flags, strict=True):
            rows = [b"NA,NA" if row == b"," else row for row in number_rows(shape)]
            lines = [b"LM=%d" % sum(part.size for part in loose)]
            for part in loose:
                lines += rows[part.marks]
            for keyword, block in zip((b"CURVES", b"OUTLINES"), curves, strict=True):
                lines += [b"%s=%d" % (keyword, len(block))] * bool(block)
                for part in block:
                    lines += [b"POINTS=%d" % part.size, *rows[part.marks]]
            points = b"\n".join(lines).replace(b",", b" ")
            scale = scale and b"SCALE=%s\n" % scale.removesuffix(b".0")
            file.write(b"%s\n%s%s" % (points, title, scale))
            if flagged.any():
                file.write(b"COMMENT=estimated%s\n" % b"".join(b" %d" % i for i in flagged.nonzero()[0] + 1))


def _tps_line(keyword: str, text: str) -> bytes:
    return f"{keyword}={' '.join(text.splitlines())}\n".encode(errors="replace")


def sliders(parts: Parts, held: Collection[int]) -> Columns:
    """Return geomorph's table of semilandmarks, which numbers points from 1 as the TPS file has them.

    The ends of open curves do not slide, nor do the marks that are `held` by landmarks.
    """
    rows, first = [], 1
    for part in (part for block in _tps_blocks(parts) for part in block):
        inner = range(part.size) if part.closed else range(1, part.size - 1) if part.is_curve else ()
        rows += [
            [first + (i + step) % part.size for step in (-1, 0, 1)]
            for i in inner
            if part.marks.start + i not in held
        ]
        first += part.size
    return dict(zip(("before", "slide", "after"), np.array(rows, int).reshape(-1, 3).T, strict=True))


def _tps_blocks(parts: Parts) -> tuple[list[Part], list[Part], list[Part]]:
    """Return the parts that go under LM=, CURVES= and OUTLINES=. A lone curve is written as landmarks."""
    if len(parts) == 1:
        return parts.each, [], []
    loose = [part for part in parts.each if not part.is_curve]
    return loose, [p for p in parts.curves if not p.closed], [p for p in parts.curves if p.closed]


def write_rois(path: Path, marks: Outlines, parts: Parts) -> None:
    """Write each part's marks as a sub-pixel polygon, polyline or set of points, in pixels with y down."""
    from roifile import ROI_TYPE, ImagejRoi

    pixels = in_pixels(marks, y_down=True).points.reshape(len(marks), -1, 2)
    if not abs(pixels).max() < _ROI_REACH:
        raise InputError(
            f"ImageJ ROIs cannot hold coordinates beyond {_ROI_REACH:,}, or missing ones; write CSV or TPS"
        )
    # Shapes that are smaller than a pixel lie on no image, and a shift would round them away.
    on_images = bool(np.ptp(pixels) > 1)
    kinds = {"closed": ROI_TYPE.POLYGON, "points": ROI_TYPE.POINT}
    with zipfile.ZipFile(path, "w") as packed:
        for number, ((specimen, shape), part) in enumerate(
            product(zip(marks.names, pixels, strict=True), parts.each), 1
        ):
            name = f"{specimen} {part.name}" if len(parts) > 1 else specimen
            # ImageJ counts from the corner of a pixel for areas, and from its centre for lines and points.
            shift = 0.5 * ((part.closed and on_images) or marks.pixel_centres is not None)
            roi = ImagejRoi.frompoints(np.float32(shape[part.marks] + shift), name=_narrow(name))
            roi.roitype = kinds.get(part.ends, ROI_TYPE.POLYLINE)
            said = {} if parts.is_one_curve else {"specimen": specimen, "part": part.name, "ends": part.ends}
            said |= {"shifted": "0.5"} if shift and marks.pixel_centres is None else {}
            roi.props = "".join(f"{key}: {_narrow(' '.join(t.splitlines()))}\n" for key, t in said.items())
            stem = re.sub(r"[^\w-]", "_", name)[:80]
            packed.writestr(zipfile.ZipInfo(f"{number:04}_{stem}.roi"), roi.tobytes())


def _narrow(text: str) -> str:
    # roifile miscounts the characters that take two UTF-16 units.
    return re.sub(_WIDE_CHARACTERS, "?", text)


def write_workbook(path: Path, columns: Columns) -> None:
    """Write one sheet, with text in cells of the text type."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    limits.at_most(_SHEET_ROWS, len(columns["name"]), "rows", path.name)
    book = Workbook(write_only=True)
    sheet = book.create_sheet(path.stem)

    def as_cell(value: object) -> object:
        if not isinstance(value, str):
            return None if isinstance(value, float) and not math.isfinite(value) else value
        cell = WriteOnlyCell(sheet, re.sub(r"[\x00-\x1f]", " ", value))
        cell.data_type = "s"
        return cell

    sheet.append(list(map(as_cell, columns)))
    cells = (map(as_cell, c.tolist() if isinstance(c, np.ndarray) else c) for c in columns.values())
    for row in zip(*cells, strict=True):
        sheet.append(row)
    book.save(path)
