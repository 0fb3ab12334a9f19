"""mdlshape cluster: a tree of the specimens in a fitted folder, or of their groups."""

from pathlib import Path
from typing import Any

import click

from ..analysis import Analysis, analysis_command
from ..common import given

_WELL_SUPPORTED = 0.95


@analysis_command
@click.argument("column", required=False)
@click.option(
    "--method",
    type=click.Choice(["average", "ward", "complete", "single"]),
    help="How clusters are joined.  [default: average]",
)
@click.option("--resamples", type=int, help="For the support, or 0.  [default: 1000, or 100 past 500 leaves]")
@click.option("--cut", type=int, metavar="COUNT", help="Also write who is in which of so many clusters.")
@click.option("--colour", metavar="COLUMN", help="Colour the specimens by it.  [default: their labels]")
def cluster(run: Analysis, column: str | None, cut: int | None, colour: str | None, **options: Any) -> None:
    """Cluster by Procrustes distance, in a folder that fit wrote.

    With COLUMN, the means of its groups are clustered in place of the specimens; a:b crosses two.
    """
    from ... import plot, population

    if column and colour:
        raise click.UsageError("--colour is for specimens, and with COLUMN the leaves are groups.")
    name = f"cluster {column or 'specimens'} {options['method'] or 'average'}"
    run.begin(name, "clusters", "members")
    found = population.cluster(run.model, column, **given(options), **run.options)
    run.tables["clusters"] = table = found.table
    if cut is not None:
        run.tables["members"] = found.cut(cut).reset_index()
    if table["support"].notna().any():
        strong = (table["support"] >= _WELL_SUPPORTED).sum()
        run.findings.append(
            f"{strong:,} of the {len(table) - 1:,} clusters recur in {_WELL_SUPPORTED:.0%} of the resamples."
        )

    def write_tree(folder: Path) -> None:
        (folder / "tree.nwk").write_text(found.newick + "\n", "utf-8", errors="backslashreplace")

    run.more_files = write_tree
    run.draw("dendrogram", plot.dendrogram, found, colour)
    run.write(f"Clusters of {column or 'the specimens'}", found.methods, table.tail(10))
