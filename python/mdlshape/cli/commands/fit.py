"""mdlshape fit: from outlines to a shape model."""

from pathlib import Path
from typing import Any

import click

from ..._support import defaults
from ..._support.record import FIT
from ...errors import listed, notify
from .. import results
from ..analysis_folders import analyses_in, unrecorded_analyses
from ..common import FILE, by_part_option, ends_option, folder_option, given, progress_bar
from ..results import images_option, result_options

_MODEL_FILES = ["model.npz", "model.specimens.npz"]


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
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
@click.option("--keep-outliers", is_flag=True, help="Keep outliers even if they would dominate the model.")
@click.option("--no-report", is_flag=True, help="Do not write report.html.")
@result_options
@click.pass_obj
def fit(
    notices: list[str] | None,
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

    INPUT is any number of files, folders or globs. The folder gets marks.csv, scores.csv, other tables,
    overview.png, report.html and the model: model.npz, which is safe to share, and model.specimens.npz, which
    holds the specimens.
    """
    from ...estimator import ShapeModel
    from ...plot.layout import specimens_in_words

    names = (
        results.result_names(formats, scheduler is not None, options["landmarks"], model=True) + _MODEL_FILES
    )
    names += [] if no_report else ["report.html"]
    corrections = [options["corrections"]] if options["corrections"] else []
    if images and not no_report:
        from ...reading.images.specimen_images import decoding_once

        click.get_current_context().with_resource(decoding_once())

    folder = results.results_folder(output, FIT, partitioned=scheduler is not None)
    folder.outdated = [*folder.outdated, *unrecorded_analyses(folder.path)]

    def check(files: Any) -> None:
        folder.check(names, [*files, *corrections])

    with results.outlines_on(scheduler, inputs, reading | {"ends": options["ends"]}, check) as outlines:
        analyses = analyses_in(folder.path)
        with progress_bar("Placing marks") as progress:
            model = ShapeModel(**given(options)).fit(outlines, images=images, progress=progress)
        reported = model if model.has_specimens else model.with_sample()
        result, partitions = reported.correspondence_, model.partitions_
        with folder.writing([*result.outlines.sources, *corrections]) as scratch:
            model.save(scratch / "model.npz")
            results.write_results(model, scratch, formats)
            if not no_report:
                from ...report import write_report

                with progress_bar("Writing the report") as progress:
                    shown: dict[str, Any] = {"notices": notices or (), "images": result.pictures}
                    write_report(reported, scratch / "report.html", model.threads, progress=progress, **shown)
            written = results.file_names(scratch)

    if gone := sorted({*analyses} - {*analyses_in(folder.path)}):
        notify(f"the earlier model's analyses went with it, so run them again: {listed(gone)}")
    whole = specimens_in_words(len(partitions or outlines), result.parts)
    click.echo(f"{whole}, {result.parts.mark_count} marks each.")
    click.echo("\n".join(result.decisions))
    results.echo_parts(result)
    if result.parts.curves and not result.guided:  # Marks that follow images record more than shape.
        click.echo(
            f"Description length {result.description_length:.1f},"
            f" against {result.evenly_spaced().description_length:.1f} for even spacing."
        )
    click.echo(f"Variance in the first modes: {results.first_shares(model.explained_variance_ratio_)}.")
    results.echo_doubts(partitions or result)
    click.echo(f"Wrote {output}: {written}")
