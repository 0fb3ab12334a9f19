"""Writing TPS files, ImageJ ROI sets and workbooks."""

import re
import zipfile
from pathlib import Path

import numpy as np

from .._support import limits
from ..errors import InputError
from ..specimens.frames import in_pixels
from ..specimens.outlines import Outlines
from .csv_writing import Columns, number_rows

_SHEET_ROWS = 1_048_575
_WIDE_CHARACTERS = r"[\ud800-\udfff\U00010000-\U0010ffff]"
_ROI_REACH = 30_000  # a ROI's bounds are 16-bit numbers


def write_tps(path: Path, marks: Outlines) -> None:
    """Write marks as landmarks, as tpsDig does: in pixels with y up, and with their scale beside them."""
    scales = np.ones((len(marks), 1)) if marks.scales is None else marks.scales[:, :1]
    pixels = in_pixels(marks, y_down=False)
    with path.open("wb") as file:
        for name, shape, scale in zip(marks.names, pixels, number_rows(scales), strict=True):
            rows = b"\n".join(number_rows(shape)).replace(b",", b" ")
            text = " ".join(name.splitlines()).encode(errors="replace")
            file.write(b"LM=%d\n%s\nID=%s\nSCALE=%s\n" % (len(shape), rows, text, scale.removesuffix(b".0")))


def write_rois(path: Path, marks: Outlines, closed: bool) -> None:
    """Write marks as sub-pixel polygons or polylines, in pixels with y down."""
    from roifile import ROI_TYPE, ImagejRoi

    pixels = in_pixels(marks, y_down=True)
    if not abs(pixels.points).max() < _ROI_REACH:
        raise InputError(f"ImageJ ROIs cannot hold coordinates beyond {_ROI_REACH:,}; write CSV or TPS")
    with zipfile.ZipFile(path, "w") as packed:
        for i, (name, shape) in enumerate(zip(marks.names, pixels, strict=True)):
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
