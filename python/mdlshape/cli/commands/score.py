"""mdlshape score: compare a finder with tracings that it has not learned from."""

from pathlib import Path
from typing import Any

import click

from ...errors import InputError
from ..common import FOLDER, progress_bar, threads_option
from ..named_files import check_named_files, named_files
from ..reading import reading_options

_TABLES = "by_status.csv", "by_mark.csv", "by_tracing.csv"


@click.command()
@click.argument("finder_file", metavar="FINDER", type=click.Path(path_type=Path))
@click.argument("images")
@click.argument("outlines", nargs=-1, required=True)
@click.option(
    "-o", "--output", type=FOLDER, help="A folder for the tables by status, by mark and by tracing."
)
@click.option("--from-boxes", is_flag=True, help="Start from each tracing's bounding box.  [default: search]")
@click.option(
    "--every/--no-every",
    default=None,
    help="Find all the objects, and give recall and precision.  [default: if an image has several tracings]",
)
@click.option("--in-order", is_flag=True, help="Pair images and outlines in order, whatever their names.")
@threads_option
@reading_options
def score(
    finder_file: Path,
    images: str,
    outlines: tuple[str, ...],
    output: Path | None,
    threads: int | None,
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Compare a finder with tracings that it has not learned from.

    FINDER is a file from `mdlshape train`. IMAGES and OUTLINES are as in that command. Prints the error in
    all, by status and by mark, and how often a mark lay within its stated 95% distance.
    """
    from ...find import Finder
    from ...find.tracings import read_tracings_of
    from ...loading import load
    from ...writing.csv_files import write_csv

    finder = load(finder_file)
    if not isinstance(finder, Finder):
        raise InputError(f"{finder_file} holds no finder; mdlshape train makes one")
    files = [output / name for name in _TABLES] if output else []
    check_named_files(files, [finder_file, *outlines])
    traced = read_tracings_of(images, outlines, ends=finder.model_.parts_.ends_as_given, **reading)
    finder.set_params(threads=threads)
    with progress_bar("Finding") as progress:
        result = finder.evaluate(
            images, traced, skip_bad=bool(reading.get("skip_bad")), progress=progress, **options
        )
    if output:
        tables = result.status_columns(), result.mark_columns(), result.tracing_columns()
        with named_files(files, [finder_file, *traced.sources]) as paths:
            for path, columns in zip(paths, tables, strict=True):
                write_csv(path, columns)
    click.echo(result.summary())
    if output:
        click.echo(f"\nWrote {output}: {', '.join(_TABLES)}")
