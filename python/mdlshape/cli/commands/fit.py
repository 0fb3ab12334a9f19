"""mdlshape fit: from outlines to a shape model."""

import inspect
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..._support import defaults
from ..._support.record import FIT, record_of
from ...errors import listed, notify
from ...writing.file_names import CONTACT_SHEET, OUTPUT_FORMATS
from .. import results, summary
from ..analysis_folders import analyses_in, unrecorded_analyses
from ..common import FILE, by_part_option, ends_option, folder_option, given, progress_bar
from ..fitted import MODEL
from ..results import images_option, result_options
from ..settings.reading import given_settings, inputs_with_settings
from ..settings.writing import settings_names, write_settings

if TYPE_CHECKING:
    from ...correspondence import Correspondence
    from ...estimator import ShapeModel

_MODEL_FILES = [MODEL, "model.specimens.npz"]
_REPORT = "report.html"


@click.command()
@click.argument(
    "inputs", metavar="INPUT...", nargs=-1, required=True, is_eager=True, callback=inputs_with_settings
)
@folder_option
@ends_option
@by_part_option(
    "--n-marks",
    click.INT,
    "N",
    "Marks on one curve, a power of two, or to share among several. Repeatable with PART=."
    f"  [default: {defaults.N_MARKS}]",
)
@click.option("--n-modes", type=int, help="Keep only this many modes.  [default: all]")
@click.option(
    "--start",
    type=click.Choice(["search", "given"], case_sensitive=False),
    help=f"Search for the starts, or trust that the first points correspond.  [default: {defaults.START}]",
)
@click.option(
    "--pose",
    type=click.Choice(["alike", "any"], case_sensitive=False),
    help="Whether the specimens were laid out alike, or the way that they lie means nothing. It matters where"
    " shape cannot tell the starts.  [default: from the input]",
)
@click.option(
    "--slide",
    type=click.Choice(["mdl", "bending", "distance", "none"], case_sensitive=False),
    help="What the marks on curves slide to make least: the description length, the bending energy or the"
    f" Procrustes distance. With none they stay evenly spaced.  [default: {defaults.SLIDE}]",
)
@click.option(
    "--reflect", is_flag=True, help="Mirror outlines where they then match, as left and right sides do."
)
@click.option(
    "--landmarks", is_flag=True, help="Put marks exactly on the input's landmarks, and carry them to all."
)
@images_option
@click.option(
    "--curvature", type=float, help=f"Weight of the curvature term.  [default: {defaults.CURVATURE:g}]"
)
@click.option("--elastic", type=float, help=f"Weight of the elastic term.  [default: {defaults.ELASTIC:g}]")
@click.option(
    "--sigma-cut", type=float, help=f"Variation that counts as noise.  [default: {defaults.SIGMA_CUT}]"
)
@click.option("--corrections", type=FILE, help="Obey this corrections.csv, as report.html saves it.")
@click.option(
    "--keep-outliers/--drop-outliers",
    default=None,
    help="Whether an outlier that would dominate the model stays in it.  [default: keep]",
)
@click.option("--no-report", is_flag=True, help="Do not write report.html.")
@result_options
@click.pass_obj
def fit(
    notices: list[str],
    inputs: tuple[str, ...],
    output: Path,
    images: str | None,
    no_report: bool,
    formats: tuple[str, ...],
    scheduler: str | None,
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Find corresponding marks on specimens, and build their shape model.

    INPUT is any number of files, folders or globs. Photographs of specimens on a plain ground are outlined,
    and get contact_sheet.jpg. The folder gets marks.csv, scores.csv, other tables,
    overview.png, report.html and the model: model.npz, which is safe to share, and model.specimens.npz, which
    holds the specimens. It also gets settings.toml: give that as INPUT to repeat the run, edited or not.
    """
    from ...estimator import ShapeModel

    folder = results.results_folder(output, FIT, partitioned=scheduler is not None)
    folder.outdated = [*folder.outdated, *_unrecorded_results(folder.path)]
    settings_name, folder.spared = settings_names(folder.path)
    names = results.result_names(formats, scheduler is not None, options["landmarks"], model=True)
    names += [*_MODEL_FILES, settings_name] if no_report else [*_MODEL_FILES, settings_name, _REPORT]
    settings = given_settings()
    other_inputs = [path for path in (options["corrections"], settings and settings.path) if path]
    if images and not no_report:
        from ...reading.images.specimen_images import decoding_once

        click.get_current_context().with_resource(decoding_once())

    reading |= {"ends": options["ends"]}
    with results.outlines_on(scheduler, inputs, reading, folder, names, other_inputs) as outlines:
        with progress_bar("Placing marks") as progress:
            model = ShapeModel(**given(options)).fit(
                outlines, images=results.images_meant(images, outlines), progress=progress
            )
        reported = model if model.has_specimens else model.with_sample()
        result = reported.correspondence_
        pictures = [picture.path for picture in result.pictures or () if picture.path]
        with folder.writing([*result.outlines.sources, *pictures, *other_inputs]) as scratch:
            analyses = analyses_in(folder.path)
            model.save(scratch / MODEL)
            results.write_results(model, scratch, formats)
            has_sheet = results.write_contact_sheets(outlines, scratch)
            if not no_report:
                _write_report(reported, scratch / _REPORT, notices)
            settings_name = write_settings(
                scratch, folder.path, _defaults(), _decided(result), _remarks(result)
            )

    if gone := sorted({*analyses} - {*analyses_in(folder.path)}):
        notify(f"the earlier model's analyses went with it, so run them again: {listed(gone)}")
    picture = "overview.png" if no_report else _REPORT
    picture = f"{CONTACT_SHEET} and {picture}" if has_sheet else picture
    ending = f"Wrote {output}. Look first at its {picture}; {settings_name} repeats this run."
    _echo_summary(model, result, ending, notices)


def _echo_summary(model: "ShapeModel", result: "Correspondence", ending: str, notices: list[str]) -> None:
    """Sum up a fit, whose `result` is only a sample if the set was too large to fetch from a cluster."""
    count = len(model.partitions_ or result.outlines)
    first = [f"{summary.count_in_words(count, result.parts)} each."]
    if not model.has_specimens:
        first.append(f"The modes are of all {count:,}, and the report shows a sample.")
    decisions = [summary.parts_in_words(result.parts), *summary.changes_in_words(result)]
    variance = summary.variance_in_words(model.explained_variance_ratio_.tolist())
    doubts = summary.doubts_in_words(model.partitions_ or result)
    summary.echo_summary(first, decisions, [variance, *doubts, ending], set(notices))


def _unrecorded_results(folder: Path) -> list[str]:
    """Return the files of an earlier fit and of its analyses, if their record was lost in copying."""
    names = unrecorded_analyses(folder)
    record = record_of(folder, FIT)
    if all((folder / name).exists() and name not in record for name in (MODEL, "overview.png")):
        names += [*results.result_names(OUTPUT_FORMATS, False, landmarks=False, model=True), _REPORT]
    return names


def _write_report(model: "ShapeModel", path: Path, notices: list[str]) -> None:
    from ...report import write_report

    with progress_bar("Writing the report") as progress:
        images: Any = model.correspondence_.pictures or model.correspondence_.outlines.photographs or None
        write_report(model, path, model.threads, notices=notices, images=images, progress=progress)


def _defaults() -> dict[str, Any]:
    """Return the values that the library takes for options that are not given."""
    from ...estimator import ShapeModel
    from ...reading import read_outlines

    reading = {name: each.default for name, each in inspect.signature(read_outlines).parameters.items()}
    return reading | ShapeModel().get_params()


def _decided(result: "Correspondence") -> dict[str, Any]:
    """Return the options whose values were worked out from the inputs."""
    return {**result.outlines.decided, "ends": result.ends}


def _remarks(result: "Correspondence") -> list[str]:
    """Return sentences on what was decided, and has no option of its own."""
    counts = ", ".join(f"{part.size} on {part.name!r}" for part in result.parts.each)
    return [*result.decisions, f"The marks are {counts}."] if len(result.parts) > 1 else result.decisions
