"""mdlshape appearance: what lies within the specimens of a fitted folder, and where groups differ in it."""

import glob
import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..._support.atomic import user_path
from ...errors import collected_notices
from ..analysis import Analysis, analysis_command, permutation_options, term_options
from ..common import given, progress_bar
from ..reading import reading_options
from ..results import first_shares

if TYPE_CHECKING:
    from ...appearance import AppearanceModel
    from ...population import TextureTest


@analysis_command
@click.argument("images", required=False)
@click.argument("formula", required=False)
@click.option("--n-modes", type=int, help="Keep only this many combined modes.  [default: all]")
@click.option("--n-texture-modes", type=int, help="Keep only this many modes of texture.  [default: 100]")
@click.option("--n-pixels", type=int, help="Within the mean shape.  [default: the images', up to 50,000]")
@click.option("--normalise/--no-normalise", default=True, help="Even out the lighting.  [default: yes]")
@click.option("--grey", is_flag=True, help="Make colour images grey.")
@click.option(
    "--hole",
    metavar="PART",
    multiple=True,
    help="A part that has no texture, or 'none'. Repeatable.  [default: those within another]",
)
@click.option("--new", nargs=2, metavar="INPUT IMAGES", help="Further specimens to score, and their images.")
@term_options
@permutation_options
@reading_options
def appearance(
    run: Analysis,
    images: str | None,
    formula: str | None,
    hole: tuple[str, ...],
    new: tuple[str, str] | None,
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Model the images within the specimens of a folder that fit wrote.

    IMAGES is a folder, or a glob in quotes. Leave it out if fit outlined the photographs. A folder in
    DIR/analyses gets the model, the scores, the mean and variance images, and each specimen in the mean
    shape. With a FORMULA, such as "sex", it also gets maps of where each term changes the texture. The
    options for reading are for --new.
    """
    import numpy as np

    from ... import io, plot, population
    from ...appearance import AppearanceModel
    from ...population.cohort import Cohort
    from ...population.linear import methods
    from ...reading.images.specimen_images import decoding_once, specimen_pictures
    from ...reading.photographs import photographs_of
    from ...report.write import with_images

    if reading and not new:
        raise click.UsageError("The options for reading are for --new.")
    testing = given({name: options.pop(name) for name in ("ss_type", "error", "permutations")}) | run.options
    click.get_current_context().with_resource(decoding_once())
    fitted = run.model.correspondence_.outlines
    if fitted.photographs and images and not formula and not _names_files(images):
        images, formula = None, images
    files: Any = specimen_pictures(images or photographs_of(fitted), fitted)
    run.inputs += [picture.path for picture in files]
    run.begin(f"appearance {formula or ''}", "scores", "variance", in_frames=bool(formula))
    if formula:  # A slip in it should not wait for the images to be read.
        with collected_notices():
            population.linear_model(run.model, formula, error=testing["error"], permutations=1, **run.options)
    holes = [name for name in hole if name != "none"] if hole else None
    with progress_bar("Warping images") as progress:
        model = AppearanceModel(holes=holes, **given(options)).fit(files, run.model, progress=progress)
    paragraph, test = methods.paragraph(Cohort(run.model), methods.of_appearance(model)), None
    if formula:
        with progress_bar("Testing pixels") as progress:
            test = population.texture_test(
                model, files, formula, progress=progress, threads=model.threads, **testing
            )
        paragraph, run.tables["pixel_tests"] = test.methods, test.table.reset_index()
        for stem, term in zip(_stems([*test.p]), test.p, strict=True):
            run.figures[f"difference_{stem}"] = plot.texture_difference(test, term, run.width)
    texture, combined = model.texture_variance_ratio_, model.explained_variance_ratio_
    modes = np.arange(1, max(len(texture), len(combined)) + 1)
    run.tables["variance"] = {"mode": modes} | {
        title: np.append(own, np.full(len(modes) - len(own), np.nan))
        for title, own in (("texture_share", texture), ("combined_share", combined))
    }
    run.tables["scores"] = score_columns(run.model.correspondence_, model.texture_scores_, model.scores_)
    if new:
        outlines = io.read_outlines(new[0], **reading | {"ends": run.model.parts_.ends_as_given})
        run.inputs += outlines.sources
        with progress_bar("Scoring") as progress:
            found = model.project(new[1], outlines, progress=progress)
        run.tables["new_scores"] = score_columns(found.specimens, found.texture, found.combined)
    run.findings.append(f"The mean shape covers {model.mask_.sum():,} pixels.")
    run.findings.append(f"Variance in the first modes of texture: {first_shares(texture)}.")
    for draw in plot.mean_image, plot.variance_map, plot.texture_modes, plot.appearance_modes:
        run.draw(draw.__name__, draw, model)
    run.more_files = partial(_write_images, model, files, test)
    run.change_page = partial(with_images, model=model, images=files)
    run.write(f"Texture by {formula}" if formula else "Appearance", paragraph, run.tables.get("pixel_tests"))


def _names_files(text: str) -> bool:
    """Whether an argument is meant for images, and not for a formula such as "sex * site"."""
    return "/" in text.replace(" / ", "") or any(glob.iglob(str(user_path(text))))  # noqa: PTH207


def score_columns(specimens: Any, texture: Any, combined: Any) -> dict[str, Any]:
    """Return the specimens' table with their (specimens, modes) combined scores and those of texture."""
    columns = {f"AC{k}": own for k, own in enumerate(combined.T, 1)}
    columns |= {f"TC{k}": own for k, own in enumerate(texture.T, 1)}
    return specimens.outlines.table_columns() | columns


def _write_images(model: "AppearanceModel", files: Any, test: "TextureTest | None", folder: Path) -> None:
    from ...appearance import learned_by
    from ...writing.images import write_image

    model.save(folder / "appearance.npz")
    maps: dict[str, Any] = {"mean": model.mean_image_, "variance": model.variance_image_}
    if test:
        for stem, term in zip(_stems([*test.p]), test.p, strict=True):
            maps |= {f"F_{stem}": test.F[term], f"p_{stem}": test.p[term]}
    for stem, image in maps.items():
        write_image(folder / f"{stem}.tif", image)
    learned, specimens = learned_by(model), model.shape_model_.correspondence_
    write_image(folder / "mean.png", learned.for_display(model.mean_image_))
    stems = _stems(specimens.outlines.names)
    with progress_bar("Writing images") as progress, collected_notices():  # They have been given.
        for row, texture in model.textures(files, specimens, progress):
            image = learned.for_display(learned.frame.image(texture))
            write_image(folder / "shape_free" / f"{stems[row]}.png", image)


def _stems(names: list[str]) -> list[str]:
    """Return names that files can have, which are numbered if they would otherwise be confused."""
    stems = [re.sub(r"[^\w-]", "_", name)[:60] for name in names]
    distinct = len({stem.casefold() for stem in stems if stem}) == len(stems)
    devices = any(re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", stem, re.I) for stem in stems)  # on Windows
    return stems if distinct and not devices else [f"{k}_{stem}" for k, stem in enumerate(stems, 1)]
