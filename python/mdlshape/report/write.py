"""Gathering a model's findings and filling in the page."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._support.atomic import PathLike, check_file, output_file
from ..errors import InputError, collected_notices
from ..model import PointDistributionModel
from ..model.results import Fitted, as_model
from ..quality import Quality, assess, missed_outline
from . import summary
from .columns import table_of
from .drawings import page_data
from .parts import estimates, part_rows
from .shape_tests import ShapeTests, shape_tests

_MOST_LISTED = 200
_PAGE = Path(__file__).with_name("page")


def write_report(
    model: Fitted, path: PathLike, threads: int | None = None, *, notices: Iterable[object] = ()
) -> None:
    """Write one self-contained HTML file that shows a fitted model, its marks and its quality.

    The figures are drawn by the browser, and each can be saved as SVG. The file's size is bounded: of a large
    set it holds a sample, with the specimens that need a look. It shows the run's `notices` too.
    """
    model = as_model(model)
    check_file(path, "write_report", model.correspondence_.outlines.sources)
    with collected_notices() as own:
        findings = _findings(model, threads)
    texts = _without_folders(
        [*dict.fromkeys(map(str, [*notices, *own]))], model.correspondence_.outlines.sources
    )
    page = templates().get_template("report.html").render(findings, notices=texts, most_listed=_MOST_LISTED)
    with output_file(path, "write_report", model.correspondence_.outlines.sources) as scratch:
        scratch.write_text(page, "utf-8", errors="backslashreplace")


def _without_folders(texts: list[str], sources: Iterable[Path]) -> list[str]:
    """A report is passed on, and should not tell where its author keeps their files."""
    folders = {path.parent for path in sources if path.is_absolute() and path.parent.name}
    for folder in sorted(folders, reverse=True):
        texts = [text.replace(f"{folder}{os.sep}", "").replace(str(folder), folder.name) for text in texts]
    return texts


def templates() -> Any:
    """Return the Jinja environment of the page, which escapes all that it is given."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined
    from markupsafe import Markup

    environment = Environment(
        loader=FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.globals["source"] = lambda name: Markup((_PAGE / name).read_text("utf-8"))
    return environment


def _findings(model: PointDistributionModel, threads: int | None) -> dict[str, Any]:
    result = model.correspondence_
    missed = missed_outline(result, threads)
    concerns = summary.concerns(result, missed)
    varies = model.explained_variance_.sum() > 1e-14
    quality, table = _quality(model, threads) if varies else None, table_of(result)
    tests = shape_tests(model, table.columns, threads) if varies else ShapeTests({}, [], None, {})
    incomplete = result.estimated.nonzero()[0]
    return {
        "title": summary.title(result),
        "count": len(result.outlines),
        "read": summary.what_was_read(result),
        "decided": result.decisions,
        "concerns": concerns,
        "parts": result.parts,
        "part_rows": part_rows(result),
        "estimated": [
            (result.outlines.names[row], estimates(result, row)) for row in incomplete[:_MOST_LISTED]
        ],
        "estimated_count": len(incomplete),
        "table": table,
        "missed": summary.what_is_missed(result, missed),
        "quality": quality,
        "tests": tests,
        "settings": summary.settings(result),
        "data": page_data(model, concerns, table, quality, tests, threads),
    }


def _quality(model: PointDistributionModel, threads: int | None) -> Quality | None:
    """Return the measures, if the set can spare specimens. Those of several curves are slower, so fewer."""
    fewer: dict[str, Any] = {"most_trained": 50, "most_tested": 20} if len(model.parts_.curves) > 1 else {}
    with suppress(InputError):
        return assess(model, threads=threads, **fewer)
    return None
