"""mdlshape cut: the stretches of outlines between landmarks, as open curves."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...errors import InputError, listed
from ..common import FILE, ends_option, threads_option
from ..named_files import check_named_files, named_files
from ..reading import reading_options

if TYPE_CHECKING:
    from ...specimens.outlines import Outlines


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option(
    "--at",
    metavar="LANDMARKS",
    multiple=True,
    required=True,
    help="In order along the curve, by name or number from 1, with commas between. Repeatable.",
)
@click.option("-o", "--output", required=True, type=FILE, help="The CSV file of the open curves.")
@click.option("--curve", metavar="PART", help="The curve to cut, if there are several.")
@click.option("--reflect", is_flag=True, help="Some specimens are mirror images of the others.")
@ends_option
@threads_option
@reading_options
def cut(
    inputs: tuple[str, ...],
    at: tuple[str, ...],
    output: Path,
    ends: Any,
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Cut outlines at landmarks, and keep the stretches between them.

    --at left,tip,right keeps two open curves, from left to tip and from tip to right, and nothing else.
    Between two landmarks alone it keeps the clockwise stretch. Landmarks that a specimen lacks are predicted
    from the others. The result is an input for `fit`, `project` or `train`.
    """
    from ...correspondence import cut_outlines
    from ...reading import read_outlines
    from ...writing.csv_files import write_csv

    if output.suffix.lower() != ".csv":
        raise InputError(f"the result is a CSV file, so its name must end in .csv, which {output} does not")
    check_named_files([output], inputs)
    outlines = read_outlines(inputs, ends=ends, **reading)
    known = outlines.all_landmark_names()
    route = [name.strip() for text in at for name in ([text] if text in known else text.split(","))]
    pieces = cut_outlines(outlines, route, **options)
    with named_files([output], outlines.sources) as (scratch,):
        write_csv(scratch, _columns(pieces))
    curves = (
        "an open curve" if len(pieces.parts) == 1 else f"the open curves {listed(list(pieces.parts), 12)}"
    )
    click.echo(f"Wrote {output}, with {curves} of each of {len(pieces):,} specimens.")


def _columns(pieces: "Outlines") -> dict[str, Any]:
    """Return a row for each vertex, with the specimen table and all that leads back to the images."""
    import numpy as np

    from ...writing.results import frame_columns

    specimens, parts = np.divmod(
        np.repeat(np.arange(pieces.counts.size), pieces.counts.ravel()), len(pieces.parts)
    )
    columns: dict[str, Any] = {"name": np.array(pieces.names, object)[specimens]}
    if len(pieces.parts) > 1:
        columns |= {"part": np.array(list(pieces.parts), object)[parts], "ends": ["fixed"] * len(parts)}
    else:
        columns["closed"] = np.zeros(len(parts), bool)
    columns |= {"x": pieces.points[:, 0], "y": pieces.points[:, 1]}
    by_specimen = {**frame_columns(pieces)}
    if pieces.y_down is not None:
        by_specimen["y_axis"] = ["down" if pieces.y_down else "up"] * len(pieces)
    for title, cells in (pieces.table_columns() | by_specimen).items():
        columns.setdefault(title, np.array(cells, object if isinstance(cells, list) else None)[specimens])
    return columns
