"""Adding the section of a later analysis to a report that has been written."""

import base64
import re
from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np

from ..specimens.table import is_missing
from ..writing.csv_files import Columns
from .write import templates

_PLACE = "<!-- analyses -->"
_MOST_ROWS = 200
_MOST_COLUMNS = 30


def with_analysis(
    page: str,
    name: str,
    title: str,
    findings: Sequence[str],
    tables: Mapping[str, Columns],
    pictures: Mapping[str, bytes],
    methods: str,
    notes: Sequence[str] = (),
) -> str | None:
    """Return a report with a section in place of any of the same `name`, or None if the page is no report.

    `pictures` are SVG files by their captions, and `notes` are the notices of the run.
    """
    if _PLACE not in page:
        return None
    images = {caption: base64.b64encode(svg).decode() for caption, svg in pictures.items()}
    shown = {caption: _first_cells(table) for caption, table in tables.items()}
    template = templates().get_template("analysis.html")
    section = template.render(
        name=name,
        title=title,
        notes=notes,
        findings=findings,
        tables=shown,
        pictures=images,
        methods=methods.splitlines(),
    )
    earlier = re.search(f'<section id="analysis-{re.escape(name)}".*?</section>\n', page, re.DOTALL)
    start, end = earlier.span() if earlier else (page.index(_PLACE),) * 2
    return f"{page[:start]}{section}\n{page[end:]}"


def _first_cells(table: Columns) -> tuple[list[str], list[list[str]], bool]:
    """Return the titles and the rows that there is room for, and whether there are more."""
    titles = [*table][:_MOST_COLUMNS]
    rows = islice(zip(*(table[title] for title in titles), strict=True), _MOST_ROWS)
    texts = [[*map(_cell_text, row)] for row in rows]
    return titles, texts, len(table) > len(titles) or len(table[titles[0]]) > len(texts)


def _cell_text(cell: object) -> str:
    if is_missing(cell):
        return ""
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    return f"{cell:.4g}" if isinstance(cell, float) else str(cell)
