"""What the fit and project commands write and print."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import listed

if TYPE_CHECKING:
    from ..correspondence.marked import Marked

format_option = click.option(
    "--format",
    "formats",
    multiple=True,
    type=click.Choice(["tps", "imagej", "xlsx"], case_sensitive=False),
    help="Write the results in this format as well as in CSV. May be repeated.",
)


def write_results(result: Any, folder: Path, formats: tuple[str, ...]) -> None:
    """Write the tables and the picture of a model or a projection."""
    from .. import io, plot

    io.write_tables(result, folder, ("csv", *formats))
    plot.save(plot.overview(result), folder / "overview.png")


def echo_doubts(marked: "Marked") -> None:
    """Name the outlines that need a look."""
    for mask, doubt in (
        (marked.ambiguous, "The start or direction is ambiguous for"),
        (marked.outliers, "Outliers, unlike the rest:"),
    ):
        if mask.any():
            click.echo(f"{doubt} {listed(marked.names_where(mask))}.")


def file_names(folder: Path) -> str:
    """Return the names of a folder's files, for a message."""
    return ", ".join(sorted(path.name for path in folder.iterdir()))
