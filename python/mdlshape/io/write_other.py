"""Writing TPS files, ImageJ ROI sets and workbooks."""

import re
import zipfile
from pathlib import Path

import numpy as np

from .. import limits
from ..errors import InputError
from ..outlines import Floats
from .write_csv import Columns, number_rows

_SHEET_ROWS = 1_048_575
_WIDE_CHARACTERS = r"[\ud800-\udfff\U00010000-\U0010ffff]"
_ROI_REACH = 30_000  # a ROI's bounds are 16-bit numbers


def write_tps(path: Path, marks: Floats, names: list[str], y_down: bool | None) -> None:
    """Write (outlines, marks, 2) as landmarks. In a TPS file y points up."""
    points = _turned_over(marks) if y_down else marks
    with path.open("wb") as file:
        for name, shape in zip(names, points, strict=True):
            rows = b"\n".join(number_rows(shape)).replace(b",", b" ")
            text = " ".join(name.splitlines()).encode(errors="replace")
            file.write(b"LM=%d\n%s\nID=%s\nSCALE=1\n" % (len(shape), rows, text))


def write_rois(path: Path, marks: Floats, names: list[str], closed: bool, y_down: bool | None) -> None:
    """Write (outlines, marks, 2) as sub-pixel polygons or polylines. In ImageJ y points down."""
    from roifile import ROI_TYPE, ImagejRoi

    points = _turned_over(marks) if y_down is False else marks
    if not abs(points).max() < _ROI_REACH:
        raise InputError(f"ImageJ ROIs cannot hold coordinates beyond {_ROI_REACH:,}; write CSV or TPS")
    with zipfile.ZipFile(path, "w") as packed:
        for i, (name, shape) in enumerate(zip(names, points, strict=True)):
            # roifile miscounts the characters that take two UTF-16 units.
            roi = ImagejRoi.frompoints(shape.astype(np.float32), name=re.sub(_WIDE_CHARACTERS, "?", name))
            roi.roitype = ROI_TYPE.POLYGON if closed else ROI_TYPE.POLYLINE
            stem = re.sub(r"[^\w-]", "_", name)[:80]
            packed.writestr(zipfile.ZipInfo(f"{i + 1:04}_{stem}.roi"), roi.tobytes())


def write_workbook(path: Path, columns: Columns) -> None:
    """Write one sheet, with text in cells of the text type."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    limits.at_most(_SHEET_ROWS, len(columns["name"]), "rows", path.name)
    book = Workbook(write_only=True)
    sheet = book.create_sheet(path.stem)

    def text_cell(text: str) -> object:
        cell = WriteOnlyCell(sheet, re.sub(r"[\x00-\x1f]", " ", text))
        cell.data_type = "s"
        return cell

    sheet.append(list(columns))
    cells = (c.tolist() if isinstance(c, np.ndarray) else map(text_cell, c) for c in columns.values())
    for row in zip(*cells, strict=True):
        sheet.append(row)
    book.save(path)


def _turned_over(marks: Floats) -> Floats:
    """Reverse y, keeping it above zero: morphometric programs take negative coordinates for missing ones."""
    return marks * (1, -1) + (0, np.ceil(marks[..., 1].max()) + 1)
