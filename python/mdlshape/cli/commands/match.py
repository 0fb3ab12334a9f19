"""mdlshape match: the nearest shapes to each query."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...errors import InputError, listed
from ..common import FILE, ends_option, given, progress_bar, threads_option
from ..named_files import check_figure, check_named_files, named_files
from ..reading import reading_options

if TYPE_CHECKING:
    from ...matching import Nearest
    from ...specimens.outlines import Outlines


@click.command()
@click.argument("queries")
@click.argument("library", required=False)
@click.option("--name", "names", multiple=True, help="Look up only the query of this name. Repeatable.")
@click.option("-k", "--neighbours", "k", type=int, help="How many nearest shapes to list.  [default: 5]")
@click.option("-o", "--output", type=FILE, help="Write the list to this CSV file instead of printing it.")
@click.option("--figure", type=FILE, help="Draw the first query's best match in this PNG, PDF or SVG file.")
@ends_option
@click.option("--reflect", is_flag=True, help="Count a mirror image as the same shape.")
@click.option(
    "--rotate/--no-rotate", default=True, help="Count a turned copy as the same shape.  [default: rotate]"
)
@click.option("--ordered/--unordered", default=True, help="Or points in no order.  [default: ordered]")
@click.option("--n-points", type=int, help="How many points to match.  [default: 100, or 300 loose ones]")
@click.option("--exhaustive", is_flag=True, help="Match every pair in full, with no cheap tests first.")
@threads_option
@reading_options
def match(
    queries: str,
    library: str | None,
    names: tuple[str, ...],
    k: int | None,
    output: Path | None,
    figure: Path | None,
    exhaustive: bool,
    threads: int | None,
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """List the shapes in LIBRARY that are nearest to each of QUERIES.

    Each is a file, a folder or a pattern. Without a LIBRARY, the queries are looked up among each
    other, or those picked by --name among the rest.
    """
    from ... import matching
    from ...io import read_outlines, write_csv
    from ...matching.job import match_job

    check_figure(figure, output)
    check_named_files([output, figure], [queries, library or queries])
    reading |= {"ends": options["ends"]}
    asked = read_outlines(queries, **reading)
    known = asked if library is None else read_outlines(library, **reading)
    inputs = (*asked.sources, *known.sources)
    check_named_files([output, figure], inputs)
    if missing := sorted(set(names) - set(asked.names)):
        raise InputError(f"{queries} has no outline {listed(missing)}; it has {listed(asked.names)}")
    rows = [*map(asked.names.index, names)]
    if rows and library is None:
        known = asked[sorted(set(range(len(asked))) - set(rows))]
    if rows:
        asked = asked[rows]
    if figure:
        # The two shapes that are drawn might not show by themselves whether the set is closed.
        options["ends"] = match_job([asked, known], **options).ends
    search = given({"k": k, "threads": threads, "exhaustive": exhaustive})
    with progress_bar("Matching") as progress:
        found = matching.nearest(
            asked, None if known is asked else known, progress=progress, **search, **options
        )

    table = _table(asked, known, found)
    with named_files([output, figure], inputs) as (table_file, figure_file):
        if output:
            write_csv(table_file, table)
        if figure:
            from ...plot import matches, style

            best = found.indices[0, 0]
            pair = matching.match(asked[:1], known[[best]], **options)
            ax = style.new_figure(6, 6).add_subplot()
            matches.matched_pair(pair, ax, (asked.names[0], known.names[best]), asked.y_down)
            style.save(ax, figure_file)
    if not output:
        click.echo(_aligned(table))


def _table(queries: "Outlines", library: "Outlines", found: "Nearest") -> dict[str, Any]:
    import numpy as np

    k = found.indices.shape[1]
    table = {
        "query": [name for name in queries.names for _ in range(k)],
        "rank": np.tile(np.arange(1, k + 1), len(queries)),
        "name": [library.names[i] for i in found.indices.flat],
        "distance": found.distances.ravel(),
    }
    return table | ({"label": [library.labels[i] for i in found.indices.flat]} if library.labels else {})


def _aligned(table: dict[str, Any]) -> str:
    shown = table | {"distance": [f"{distance:.4f}" for distance in table["distance"]]}
    columns = [[title, *map(str, cells)] for title, cells in shown.items()]
    widths = [max(map(len, column)) for column in columns]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*columns, strict=True))
