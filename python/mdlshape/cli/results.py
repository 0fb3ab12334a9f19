"""What the fit and project commands read and write."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from .._support.output_folder import OutputFolder
from ..writing.file_names import (
    CONTACT_SHEET,
    FORMAT_FILES,
    OUTPUT_FORMATS,
    PARTS,
    TABLE_FORMATS,
    numbered_parts,
)
from .common import overwriting, progress_bar, threads_option, together
from .reading import reading_options
from .settings.keys import OWN_IMAGES


def _with_tables(ctx: click.Context, option: click.Parameter, formats: tuple[str, ...]) -> tuple[str, ...]:
    if "parquet" not in formats:
        return tuple(dict.fromkeys(["csv", *formats]))
    from ..reading.tables.parquet import arrow

    arrow()  # Its absence should not wait for the fit.
    return formats


_format_option = click.option(
    "--format",
    "formats",
    multiple=True,
    type=click.Choice(OUTPUT_FORMATS, case_sensitive=False),
    callback=_with_tables,
    help="Write the results in this format too. Parquet takes the place of CSV, and fourier is a table of"
    " elliptic Fourier coefficients. May be repeated.",
)
images_option = click.option(
    "--images",
    metavar="FOLDER",
    is_flag=False,
    flag_value=OWN_IMAGES,
    help="The images that the specimens were traced on, to guide the marks. A quoted glob will do too. With"
    " no FOLDER, they are the photographs that were outlined.",
)
_scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Work on this Dask cluster, whose workers read the files and write marks and scores to parts/.",
)
result_options = together(_format_option, threads_option, _scheduler_option, reading_options)


@contextmanager
def outlines_on(
    scheduler: str | None,
    inputs: tuple[str, ...],
    reading: dict[str, Any],
    folder: OutputFolder,
    names: list[str],
    other_inputs: list[Path],
) -> Iterator[Any]:
    """Yield the outlines or, given a scheduler, a bag of them. The connection lasts for the block.

    First it refuses a folder in which results of these names would replace an input, or anything else.
    """
    folder.check(names, [*inputs, *other_inputs])
    if scheduler is None:
        from ..reading import read_outlines

        with progress_bar("Reading") as progress:
            outlines = read_outlines(inputs, progress=progress, **reading)
        if outlines.photographs:
            folder.check_nothing_is_lost([*names, CONTACT_SHEET], outlines.sources)
        elif outlines.sources != tuple(map(Path, inputs)):  # Folders and patterns stood for these.
            folder.check_nothing_is_lost(names, outlines.sources)
        yield outlines
        return
    from ..reading.files import extra_library

    extra_library("distributed", "dask")
    from ..distributed import read_bag
    from ..distributed.cluster import connected

    with connected(scheduler):
        yield read_bag(inputs, **reading)


def images_meant(images: str | None, outlines: Any) -> Any:
    """Return the images that --images stands for."""
    from ..reading.photographs import photographs_of
    from ..specimens.outlines import Outlines

    if images != OWN_IMAGES:
        return images
    if not isinstance(outlines, Outlines):
        raise click.UsageError("With --scheduler, --images needs its folder.")
    return photographs_of(outlines)


def write_contact_sheets(outlines: Any, folder: Path) -> bool:
    """Write the contact sheets of a set that was outlined here, and return whether it was."""
    if not getattr(outlines, "photographs", ()):
        return False
    from ..writing.contact_sheet import write_contact_sheets

    with progress_bar("Drawing the contact sheet") as progress:
        write_contact_sheets(outlines.photographs, folder, progress)
    return True


def results_folder(output: Path, writer: str, partitioned: bool) -> OutputFolder:
    """Return the folder that fit or project is to fill."""
    folder = OutputFolder(output, writer, overwriting())
    if partitioned:
        folder.outdated = numbered_parts(folder.path)
    return folder


def result_names(
    formats: tuple[str, ...], partitioned: bool, landmarks: bool, model: bool = False
) -> list[str]:
    """Return the files that `write_results` writes for a model or a projection."""
    tables, others = ["mean", "modes", "variance"] if model else [], [f"{PARTS}/"]
    if not partitioned:
        tables += ["marks", "aligned", "scores", "landmarks"] if landmarks else ["marks", "aligned", "scores"]
        others = [name for kind in formats for name in FORMAT_FILES.get(kind, ())]
    kinds = [kind for kind in formats if kind in TABLE_FORMATS]
    return [*(f"{name}.{kind}" for name in tables for kind in kinds), "overview.png", *others]


def write_results(result: Any, folder: Path, formats: tuple[str, ...]) -> None:
    """Write the tables and the picture of a model or a projection, with the parts if it is partitioned."""
    from .. import io
    from ..estimator import ShapeModel
    from ..model import Projection
    from ..plot.overview_image import write_overview

    caption = ""
    if isinstance(result, ShapeModel) and result.partitions_ is not None:
        _write_parts(result.partitions_, folder, formats)
        io.write_tables(result.without_specimens(), folder, {*formats} & {*TABLE_FORMATS})
        result = result if result.has_specimens else result.with_sample()
        caption = result.correspondence_.title
    elif isinstance(result, ShapeModel | Projection):
        io.write_tables(result, folder, formats)
    else:
        _write_parts(result, folder, formats)
        count, result = len(result), result.head(24)
        caption = f"The first {len(result.marks)} of {count:,} specimens"
    write_overview(result, folder / "overview.png", caption)


def _write_parts(partitions: Any, folder: Path, formats: tuple[str, ...]) -> None:
    with progress_bar("Writing") as progress:
        partitions.write(folder, formats, progress)


def first_shares(shares: Any) -> str:
    """Return the first few modes' shares of the variance, for a message."""
    return ", ".join(f"{share:.1%}" for share in shares[:5])


def file_names(folder: Path) -> str:
    """Return the names of a folder's files, for a message."""
    return ", ".join(sorted(f"{path.name}/" if path.is_dir() else path.name for path in folder.iterdir()))
