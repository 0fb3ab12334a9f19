"""Adding the section of a later analysis to a report that has been written."""

import base64
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from .write import templates

if TYPE_CHECKING:
    from pandas import DataFrame

_PLACE = "<!-- analyses -->"
_MOST_ROWS = 200
_MOST_COLUMNS = 30


def with_analysis(
    page: str,
    name: str,
    title: str,
    findings: Sequence[str],
    tables: "Mapping[str, DataFrame]",
    pictures: Mapping[str, bytes],
    methods: str,
) -> str | None:
    """Return a report with a section in place of any of the same `name`, or None if the page is no report.

    `pictures` are SVG files by their captions.
    """
    if _PLACE not in page:
        return None
    section = (
        templates()
        .get_template("analysis.html")
        .render(
            name=name,
            title=title,
            findings=findings,
            tables={
                caption: (table.iloc[:_MOST_ROWS, :_MOST_COLUMNS], table.shape)
                for caption, table in tables.items()
            },
            pictures={caption: base64.b64encode(svg).decode() for caption, svg in pictures.items()},
            methods=methods.splitlines(),
        )
    )
    earlier = re.search(f'<section id="analysis-{re.escape(name)}".*?</section>\n', page, re.DOTALL)
    start, end = earlier.span() if earlier else (page.index(_PLACE),) * 2
    return f"{page[:start]}{section}\n{page[end:]}"
