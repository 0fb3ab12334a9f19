"""The links of a wireframe, from a file that has a pair of landmarks on each line."""

from pathlib import Path

from ..errors import InputError
from ..specimens.outlines import Outlines
from .files import reading
from .tables.header import is_comment, trimmed
from .tables.rows import HEAD_ROWS, read_sheets, separator_of, split_rows
from .tables.table import as_text
from .text import read_text


def with_links_from(path: Path, outlines: Outlines, encoding: str | None) -> Outlines:
    """Return the set with a file's links. A first line that names no landmark is a header."""
    with reading(path):
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            rows = next(iter(read_sheets(path).values()), [])
        else:
            lines = read_text(path, encoding).splitlines()
            rows = split_rows(lines, separator_of(lines[:HEAD_ROWS]))[0]
        cells = [[*map(as_text, trimmed(row))] for row in rows if trimmed(row) and not is_comment(row)]
        # R's write.csv numbers the rows, in a column that has no title.
        if cells and len(cells[0]) == 3 and not cells[0][0]:
            cells = [row[1:] for row in cells]
        known = set(outlines.all_landmark_names())
        if cells and not any(cell in known or cell.isdecimal() for cell in cells[0]):
            del cells[0]
        if not cells:
            raise InputError("it needs a line for each link, with the names or numbers of two landmarks")
        return outlines.with_links(cells)
