"""mdlshape test: the linear model of a fitted folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...errors import collected_notices, for_command_line, listed
from ..analysis import Analysis, analysis_command, permutation_options, term_options, tree_options
from ..common import given

if TYPE_CHECKING:
    from ...population import LinearModel, PhylogeneticSignal

_MOST_SYMBOLS = 8  # that a morphospace tells apart


@analysis_command
@click.argument("formula", default="1")
@term_options
@click.option(
    "--regions",
    type=click.Choice(["hulls", "ellipses", "confidence"]),
    default="hulls",
    show_default=True,
    help="What the morphospace draws round each group.",
)
@click.option(
    "--pairs-null",
    metavar="FORMULA",
    help="The null model of the pairs' tests.  [default: the model without their factors]",
)
@tree_options
@permutation_options
def test(
    run: Analysis,
    formula: str,
    error: dict[str, str],
    regions: str,
    pairs_null: str | None,
    tree: Path | None,
    **options: Any,
) -> None:
    """Test what explains shape, in a folder that fit wrote.

    FORMULA is in the columns of the specimens' table, such as "log(size) + sex * site". A left side names
    another response than shape, as in "log(size) ~ sex". A folder in DIR/analyses gets the tables, the
    figures and a methods paragraph, and so does the report.
    """
    from ... import population

    if formula == "1" and tree is None:
        raise click.UsageError("Give a FORMULA, such as 'log(size) + sex * site'.")
    name, table = ("tree", "signal") if formula == "1" else (formula, "anova")
    run.begin(f"test {name}", table)
    options = given(options) | run.options
    fit = population.linear_model(run.model, formula, error=error, tree=tree, **options)
    add_fit(run, fit)
    if tree is not None and fit.response is None:
        shared = {name: value for name, value in options.items() if name not in ("ss_type", "individual")}
        _add_signal(run, fit, population.phylogenetic_signal(run.model, tree, **shared))
    if fit.group_terms:
        _add_pairs(run, fit, pairs_null, options.get("permutations"))
    if fit.group_terms and fit.response is None and len(run.model.components_) > 1:
        _add_morphospace(run, fit, regions)
    title = f"{fit.response or 'Shape'} by {formula.rpartition('~')[2].strip()}"
    run.write(title if fit.terms else "Phylogenetic signal", fit.methods, run.tables.get("anova"))


def add_fit(run: Analysis, fit: "LinearModel") -> None:
    """Keep a model's table, its effects, its measurement error and the outcome of its check."""
    from ... import plot

    if fit.terms:
        run.tables["anova"] = fit.table.reset_index()
    if fit.fixed_terms:
        run.figures["effects"] = plot.effects(fit, width_mm=run.width)
    if (holds := fit.check.holds) is not None:
        failed = [term for term, own in zip(fit.terms, holds, strict=True) if own is False]
        if failed:
            run.findings.append(f"The conclusion on {listed(failed)} depends on how the marks were placed.")
        elif any(own is True for own in holds):
            run.findings.append("The table's conclusions hold with the marks placed in other ways.")
    if found := fit.repeatability:
        distance = "an error" if fit.response else "a Procrustes distance"
        run.findings.append(
            f"Repeatability is {found.repeatability:.3f}: {found.measurement_error:.1%} of the variance is"
            f" among replicates, at {distance} of {found.error_distance:.3g} from the truth."
        )


def _add_pairs(run: Analysis, fit: "LinearModel", null: str | None, permutations: int | None) -> None:
    """Keep the pairs and the disparity of each term of groups."""
    from pandas import concat

    from ... import plot

    # Their notices follow the table, so that they are not taken for doubts about it.
    with collected_notices() as notices:
        pairs = {term: fit.pairwise(term, null=null, permutations=permutations) for term in fit.group_terms}
        disparities = {term: fit.disparity(term, permutations=permutations) for term in fit.group_terms}
    for stem, tables in {
        "pairs": pairs,
        "disparity": {
            term: own.table.rename_axis("group").reset_index() for term, own in disparities.items()
        },
        "disparity_pairs": {term: own.pairs for term, own in disparities.items()},
    }.items():
        run.tables[stem] = concat(tables, names=["term"]).reset_index(0)
    run.findings.append("pairs.csv compares each pair of groups, and disparity.csv how much they vary.")
    run.findings += [f"A note on those: {for_command_line(notice)}." for notice in notices]
    last = fit.group_terms[-1]
    run.draw("disparity", plot.disparity, disparities[last])
    if len(pairs[last]) > 1:
        run.draw("pairs", plot.pairwise, pairs[last])


def _add_morphospace(run: Analysis, fit: "LinearModel", regions: str) -> None:
    """Keep the morphospace of the last term of groups. Of two crossed factors, symbols show the second."""
    import numpy as np
    from pandas import Series

    from ... import plot
    from ...population.design import interaction

    cohort = fit.cohort

    def labels(*names: str) -> Series:
        factor = interaction([fit.expressions[name].variable(cohort.column) for name in names])
        cells = np.array([*(factor.levels or []), ""], object)[np.where(cohort.kept, factor.values, -1)]
        return Series(cells, cohort.names, name=":".join(names))

    term = fit.design.terms[fit.terms.index(fit.group_terms[-1])]
    counts = [len(fit.design.variables[name].levels or []) for name in term]
    options = {"groups": labels(*term), "regions": regions, "shapes": "axes", "individual": cohort.owners}
    if len(term) == 2 and max(counts) <= _MOST_SYMBOLS:
        options |= {"groups": labels(term[0]), "symbols": labels(term[1])}
    run.draw("morphospace", plot.morphospace, run.model, **options)


def _add_signal(run: Analysis, fit: "LinearModel", signal: "PhylogeneticSignal") -> None:
    from pandas import DataFrame

    from ... import plot

    columns = {"K": [signal.K], "Z": [signal.Z], "p": [signal.p_value]}
    if signal.holds is not None:
        columns |= {"K_of_marks": [signal.K_of_marks]} | signal.check.columns()
    run.tables["signal"] = DataFrame(columns)
    run.findings.append(f"Phylogenetic signal: K = {signal.K:.4g}, p = {signal.p_value:.3g}.")
    run.draw("phylomorphospace", plot.phylomorphospace, run.model, signal)
    fit.cohort.steps += signal.cohort.steps
