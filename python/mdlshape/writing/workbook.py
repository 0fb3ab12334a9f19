"""Writing a table as an Excel workbook."""

import io
import math
import re
import zipfile
from datetime import datetime
from pathlib import Path

import numpy as np

from .._support import limits
from .csv_files import Columns

_SHEET_ROWS = 1_048_575
_NO_TIME = (1980, 1, 1, 0, 0, 0)  # the earliest that a zip file holds


def write_workbook(path: Path, columns: Columns) -> None:
    """Write one sheet, with text in cells of the text type."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.writer.excel import ExcelWriter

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
    # A workbook and its members are stamped with the time, so the same table would give other bytes.
    book.properties.created = book.properties.modified = datetime(*_NO_TIME)
    ExcelWriter(book, zipfile.ZipFile(stamped := io.BytesIO(), "w")).save()
    with zipfile.ZipFile(stamped) as members, zipfile.ZipFile(path, "w") as packed:
        for name in members.namelist():
            packed.writestr(zipfile.ZipInfo(name, _NO_TIME), members.read(name), zipfile.ZIP_DEFLATED)
