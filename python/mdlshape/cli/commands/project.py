"""mdlshape project: new outlines' marks and scores in a saved model."""

from pathlib import Path
from typing import Any

import click

from ..._support.record import PROJECT
from ...errors import InputError
from .. import results, summary
from ..common import folder_option, progress_bar
from ..results import images_option, result_options
from .appearance import score_columns

_APPEARANCE_SCORES = "appearance_scores.csv"


@click.command()
@click.argument("model_path", metavar="MODEL", type=click.Path(path_type=Path))
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@folder_option
@images_option
@result_options
def project(
    model_path: Path,
    inputs: tuple[str, ...],
    output: Path,
    images: str | None,
    formats: tuple[str, ...],
    threads: int | None,
    scheduler: str | None,
    reading: dict[str, Any],
) -> None:
    """Give new specimens the marks and scores of a saved model.

    MODEL is the model.npz that fit wrote, and needs no other file. INPUT is any number of files, folders or
    globs. MODEL may also be an appearance.npz, which scores the --images too, in appearance_scores.csv.
    """
    from ...appearance import AppearanceModel
    from ...estimator import ShapeModel
    from ...io import write_csv
    from ...loading import load

    loaded = load(model_path)
    appearance = loaded if isinstance(loaded, AppearanceModel) else None
    model = appearance.shape_model_ if appearance else loaded
    if not isinstance(model, ShapeModel):
        raise InputError(f"{model_path} holds no shape model: a finder is for mdlshape find")
    if appearance is None:
        model.atlas_.check_images(images is not None)
    elif images is None or scheduler is not None:
        raise InputError(f"{model_path} is an appearance model, which needs --images and no --scheduler")
    model.set_params(threads=threads)
    names = results.result_names(formats, scheduler is not None, bool(model.atlas_.landmark_marks))
    names += [_APPEARANCE_SCORES] if appearance else []
    reading |= {"ends": model.parts_.ends_as_given}

    folder = results.results_folder(output, PROJECT, partitioned=scheduler is not None)

    with results.outlines_on(scheduler, inputs, reading, folder, names, [model_path]) as outlines:
        pictures = results.images_meant(images, outlines)
        with progress_bar("Placing marks") as progress:
            found = appearance.project(pictures, outlines, progress=progress) if appearance else None
            projection: Any = (
                found.specimens if found else model.project(outlines, images=pictures, progress=progress)
            )
        sources = (projection if scheduler else outlines).sources
        with folder.writing((model_path, *sources)) as scratch:
            results.write_results(projection, scratch, formats)
            results.write_contact_sheets(outlines, scratch)
            if found:
                write_csv(
                    scratch / _APPEARANCE_SCORES, score_columns(projection, found.texture, found.combined)
                )
            written = results.file_names(scratch)
        whole = summary.count_in_words(len(projection if scheduler else outlines), model.parts_)
    first = f"{whole} and {summary.counted(len(model.components_), 'score')} each."
    click.echo("\n".join([first, *summary.doubts_in_words(projection), f"Wrote {output}: {written}"]))
