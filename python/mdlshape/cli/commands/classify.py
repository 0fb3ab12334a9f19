"""mdlshape classify: how well shape tells groups apart, and the groups of unknown specimens."""

from typing import Any

import click

from ..analysis import Analysis, analysis_command
from ..common import given
from ..reading import reading_options
from ..results import images_option

_MOST_GROUPS_PRINTED = 12


@analysis_command
@click.argument("column", required=False)
@click.option(
    "--unknown",
    metavar="INPUT",
    multiple=True,
    help="A file, folder or glob of specimens to classify. Repeatable.",
)
@images_option
@click.option("--folds", type=int, help="Of the cross-validation.  [default: 10]")
@reading_options
def classify(
    run: Analysis,
    column: str | None,
    unknown: tuple[str, ...],
    images: str | None,
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Tell groups apart by shape, in a folder that fit wrote.

    COLUMN holds the groups, and defaults to the labels; a:b crosses two. Fitted specimens that have no group
    are classified as unknown ones. --images and the options for reading are for --unknown.
    """
    from pandas import concat

    from ... import io, plot, population

    if (reading or images) and not unknown:
        raise click.UsageError(
            "--images and the options for reading are for --unknown. Give the column of groups after DIR."
        )
    if unknown:
        run.model.atlas_.check_images(images is not None)
    run.begin(f"classify {column or ''}", "confusion", "held_out", "unknown")
    found = population.classify(run.model, column, **given(options), **run.options)
    run.tables["confusion"] = found.confusion.reset_index(allow_duplicates=True, names="true group")
    run.tables["held_out"] = found.table.reset_index()
    largest = found.confusion.sum(axis=1).max() / len(found.table)
    run.findings.append(
        f"{found.accuracy:.1%} of {len(found.table):,} specimens are classified correctly in"
        f" cross-validation, and {found.balanced_accuracy:.1%} as a mean over the groups. Always naming the"
        f" largest group gives {largest:.1%}."
    )
    if found.holds is not None:
        run.findings.append(f"With evenly spaced marks, {found.check.accuracies['even']:.1%} are correct.")
    answers = [] if found.cohort.kept.all() else [found.predict(run.model)[~found.cohort.kept]]
    if unknown:
        outlines = io.read_outlines(unknown, **reading | {"ends": run.model.parts_.ends_as_given})
        run.inputs += outlines.sources
        answers.append(found.predict(outlines, images=images))
    if answers:
        run.tables["unknown"] = table = concat(answers).reset_index()
        counts = ", ".join(f"{count:,} {group}" for group, count in table["predicted"].value_counts().items())
        run.findings.append(f"The unknown specimens: {counts}.")
    run.draw("confusion", plot.confusion, found)
    run.draw("canonical_variates", plot.canonical_variates, found)
    printed = run.tables["confusion"] if len(found.groups) <= _MOST_GROUPS_PRINTED else None
    run.write(f"Classification by {column or 'label'}", found.methods, printed)
