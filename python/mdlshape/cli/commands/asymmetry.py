"""mdlshape asymmetry: directional and fluctuating asymmetry in a fitted folder."""

from typing import Any

import click

from ..analysis import Analysis, analysis_command, permutation_options
from ..common import given
from .test import add_fit


@analysis_command
@click.option(
    "--side", metavar="COLUMN", help="The column that tells left from right, or 'none'.  [default: side]"
)
@click.option(
    "--pair",
    nargs=2,
    multiple=True,
    metavar="A B",
    help="In a symmetric object, two parts or marks that mirror each other, by name or by number from 0.",
)
@permutation_options
def asymmetry(run: Analysis, side: str | None, pair: tuple[tuple[str, str], ...], **options: Any) -> None:
    """Test for asymmetry, in a folder that fit wrote.

    Left and right sides are paired by the columns individual and side, and must have been fitted with
    --reflect. With no column of sides, each object is compared with its own mirror image.
    """
    from ... import population

    run.begin("asymmetry", "anova", "individuals", "marks")
    names = {*run.model.parts_, *run.model.parts_.mark_names}
    pairs: Any = [[int(a) if a.isdecimal() and a not in names else a for a in both] for both in pair]
    if side == "none":
        side = None
    elif not pairs:
        pairs = None
    found = population.asymmetry(run.model, side, pairs=pairs, **given(options), **run.options)
    add_fit(run, found.fit)
    run.tables["individuals"] = found.fluctuating.reset_index()
    run.tables["marks"] = found.by_mark.reset_index()
    fluctuating = (
        "individual:side is" if "individual:side" in found.fit.terms else "the residuals are error and"
    )
    run.findings.append(f"The term side is directional asymmetry, and {fluctuating} fluctuating asymmetry.")
    run.write("Asymmetry", found.methods, run.tables["anova"])
