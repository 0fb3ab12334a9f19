"""mdlshape covary: how two blocks of the specimens in a fitted folder vary together."""

from typing import Any

import click

from ..analysis import Analysis, analysis_command, permutation_options, tree_options
from ..blocks import block_of
from ..common import given


@analysis_command
@click.argument("first")
@click.argument("second", required=False)
@click.option(
    "--align",
    type=click.Choice(["apart", "together"]),
    help="Each block by itself, or the whole shape as geomorph does.  [default: apart]",
)
@tree_options
@permutation_options
def covary(run: Analysis, first: str, second: str | None, **options: Any) -> None:
    """Test how two blocks vary together, in a folder that fit wrote.

    FIRST and SECOND are each parts, marks or columns of numbers, with commas between them. Marks go by name,
    by index from 0, or in runs such as 0-7 or snout-nape. SECOND defaults to all the other marks.
    """
    from ... import plot, population

    together = " together" if options["align"] == "together" else ""
    run.begin(f"covary {first} with {second or 'the rest'}{together}", "covariation")
    a = block_of(first, run.model.parts_)
    b = None if second is None else block_of(second, run.model.parts_)
    found = population.covariation(run.model, a, b, **given(options), **run.options)
    run.tables["covariation"] = found.table
    run.draw("scores", plot.covariation, found)
    run.write(f"Covariation of {found.blocks[0]} with {found.blocks[1]}", found.methods, found.table)
