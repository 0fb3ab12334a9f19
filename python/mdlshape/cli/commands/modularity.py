"""mdlshape modularity: whether blocks of marks in a fitted folder vary apart from each other."""

from typing import Any

import click

from ..analysis import Analysis, analysis_command, permutation_options, tree_options
from ..blocks import block_of
from ..common import given


@analysis_command
@click.argument("blocks", metavar="BLOCK...", nargs=-1, required=True)
@tree_options
@permutation_options
def modularity(run: Analysis, blocks: tuple[str, ...], **options: Any) -> None:
    """Test whether blocks of marks are modules, in a folder that fit wrote.

    Each BLOCK is parts or marks, with commas between them. Marks go by name, by index from 0, or in runs such
    as 0-7 or snout-nape. A single block is tested against all the other marks.
    """
    from ... import plot, population

    run.begin(f"modularity {' and '.join(blocks)}", "modularity")
    modules = [block_of(text, run.model.parts_) for text in blocks]
    options = given(options) | run.options
    found = population.modularity(run.model, *modules, **options)
    run.tables["modularity"] = found.table
    run.draw("modules", plot.modules, found)
    run.draw("ratios", plot.modularity, found)
    run.write(f"Modularity of {' and '.join(found.modules)}", found.methods, found.table)
