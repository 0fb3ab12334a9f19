"""`write_report`: measuring a model, and filling in the HTML template."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._support.arguments import Progress, part_of
from .._support.atomic import PathLike, check_file, output_file
from ..appearance import AppearanceModel, learned_by
from ..errors import InputError, collected_notices, notify
from ..model import PointDistributionModel
from ..model.results import Fitted, as_model
from ..quality import Quality, assess, missed_outline
from ..reading.images.collection import ImagesLike
from ..reading.images.specimen_images import specimen_pictures
from . import summary
from .columns import shown_columns
from .images import MOST_SLIDERS, photos, texture_data
from .page_data import page_data
from .parts import estimates, part_rows
from .settings import settings_in_words

_MOST_LISTED = 200
_APPEARANCE = re.compile('<section id="appearance".*?</section>', re.DOTALL)
_PAGE = Path(__file__).with_name("page")


def write_report(
    model: Fitted | AppearanceModel,
    path: PathLike,
    threads: int | None = None,
    *,
    notices: Iterable[object] = (),
    images: ImagesLike | None = None,
    progress: Progress | None = None,
) -> None:
    """Write one self-contained HTML file that shows a fitted model, its marks and its quality.

    The figures are drawn by the browser, and each can be saved as SVG. The file's size is bounded: of a large
    set it holds a sample, with the specimens that need a look. It shows the run's `notices` too.
    With the specimens' `images`, it shows the marks on them, and has sliders for the modes of texture.
    """
    appearance = model if isinstance(model, AppearanceModel) else None
    if isinstance(model, AppearanceModel):
        learned_by(model)
        model = model.shape_model_
    model = as_model(model)
    outlines = model.correspondence_.outlines
    pictures: Any = None if images is None else specimen_pictures(images, outlines)
    inputs = [*outlines.sources, *(picture.path for picture in pictures or () if picture.path)]
    check_file(path, inputs)
    with collected_notices() as own:
        findings = _findings(model, threads)
        if pictures and appearance is None:
            appearance = _appearance(model, pictures, part_of(progress, 0, 0.6))
    texts = without_folders([*dict.fromkeys(map(str, [*notices, *own]))], inputs)
    page = templates().get_template("report.html").render(findings, notices=texts, most_listed=_MOST_LISTED)
    if appearance or pictures:
        page = with_images(page, appearance or model, pictures, part_of(progress, 0.6, 1))
    with output_file(path, inputs) as scratch:
        scratch.write_text(page, "utf-8", errors="backslashreplace")


def with_images(
    page: str,
    model: PointDistributionModel | AppearanceModel,
    images: ImagesLike | None,
    progress: Progress | None = None,
) -> str:
    """Return a report with the marks on any `images`, and with the sliders of an appearance model."""
    if not (place := _APPEARANCE.search(page)):
        return page
    shape, texture = (
        (model.shape_model_, texture_data(model)) if isinstance(model, AppearanceModel) else (model, None)
    )
    data = {
        "photos": None if images is None else photos(page, shape.correspondence_, images, progress),
        "texture": texture,
        "turnedOver": shape.correspondence_.outlines.y_down is None,
    }
    section = templates().get_template("appearance.html").render(images=data)
    return page[: place.start()] + section + page[place.end() :]


def _appearance(
    model: PointDistributionModel, images: ImagesLike, progress: Progress | None
) -> AppearanceModel | None:
    try:
        return AppearanceModel(n_texture_modes=MOST_SLIDERS).fit(
            images, model.correspondence_, progress=progress
        )
    except InputError as error:
        notify(f"the report has no modes of texture, since {error}")
    return None


def without_folders(texts: list[str], sources: Iterable[Path]) -> list[str]:
    """Return texts without the sources' folders: a report should not tell where its author keeps files."""
    folders = {path.parent for path in sources if path.parent.name}
    for folder in sorted(folders, reverse=True):
        whole = rf"(?<![\w./\\-]){re.escape(str(folder))}"
        texts = [re.sub(whole + re.escape(os.sep), "", text) for text in texts]
        texts = [re.sub(rf"{whole}(?!\w)", folder.name.replace("\\", r"\\"), text) for text in texts]
    return texts


def templates(*other_folders: Path) -> Any:
    """Return the Jinja environment of the report's files and any others. It escapes all that it is given."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined
    from markupsafe import Markup

    loader = FileSystemLoader([*other_folders, _PAGE])
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.globals["source"] = lambda name: Markup(loader.get_source(environment, name)[0])
    return environment


def _findings(model: PointDistributionModel, threads: int | None) -> dict[str, Any]:
    result = model.correspondence_
    missed = missed_outline(result, threads)
    concerns = summary.concerns(result, missed)
    varies = model.explained_variance_.sum() > 1e-14
    quality, table = _quality(model, threads) if varies else None, shown_columns(result)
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
        "settings": settings_in_words(result),
        "data": page_data(model, concerns, table, quality, threads),
    }


def _quality(model: PointDistributionModel, threads: int | None) -> Quality | None:
    """Return the measures, if the set can spare specimens. Those of several curves are slower, so fewer."""
    fewer: dict[str, Any] = {"most_trained": 50, "most_tested": 20} if len(model.parts_.curves) > 1 else {}
    with suppress(InputError):
        return assess(model, threads=threads, **fewer)
    return None
