"""Gathering a model's findings and filling in the page."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from .._support.atomic import PathLike, output_file
from ..errors import InputError
from ..model import PointDistributionModel
from ..model.results import Fitted, as_model
from ..plot.layout import has_groups
from ..population import GroupTest, SizeRegression, group_test, size_regression
from ..quality import assess, missed_outline
from ..quality.measures import FEWEST_OUTLINES
from . import summary
from .drawings import page_data

_PAGE = Path(__file__).with_name("page")


def write_report(model: Fitted, path: PathLike, threads: int | None = None) -> None:
    """Write one self-contained HTML file that shows a fitted model, its marks and its quality.

    The figures are drawn by the browser, and each can be saved as SVG. The file's size is bounded: of a large
    set it holds a sample, with the outlines that need a look.
    """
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
    model = as_model(model)
    page = environment.get_template("report.html").render(_findings(model, threads))
    with output_file(path, model.correspondence_.outlines.sources) as scratch:
        scratch.write_text(page, "utf-8", errors="backslashreplace")


def _findings(model: PointDistributionModel, threads: int | None) -> dict[str, Any]:
    result = model.correspondence_
    missed = missed_outline(result, threads)
    concerns = summary.concerns(result, missed)
    varies = model.explained_variance_.sum() > 1e-14
    quality = assess(model, threads=threads) if varies and len(result.outlines) >= FEWEST_OUTLINES else None
    groups, size = _tests(model, threads) if varies else (None, None)
    return {
        "title": summary.title(result),
        "count": len(result.outlines),
        "read": summary.what_was_read(result),
        "decided": result.decisions,
        "concerns": concerns,
        "missed": summary.what_is_missed(result, missed),
        "quality": quality,
        "groups": groups,
        "size": size,
        "settings": summary.settings(result),
        "data": page_data(model, summary.flagged_rows(concerns), quality, groups, size, threads),
    }


def _tests(
    model: PointDistributionModel, threads: int | None
) -> tuple[GroupTest | None, SizeRegression | None]:
    """Return those tests that the set allows."""
    outlines = model.correspondence_.outlines
    permutations = 999 if len(outlines) <= 2000 else 99
    groups = size = None
    if has_groups(outlines):
        with suppress(InputError):
            groups = group_test(model, permutations=permutations, threads=threads)
    with suppress(InputError):
        size = size_regression(model, permutations=permutations, threads=threads)
    return groups, size
