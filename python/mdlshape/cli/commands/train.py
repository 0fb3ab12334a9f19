"""mdlshape train: learn to find an object from traced images."""

from pathlib import Path
from typing import Any

import click

from ..._support import defaults
from ..common import FILE, ends_option, given, progress_bar, threads_option
from ..fitted import MODEL, load_fitted
from ..named_files import check_named_files, named_files
from ..reading import reading_options


@click.command()
@click.argument("images")
@click.argument("outlines", nargs=-1)
@click.option("-o", "--output", required=True, type=FILE, help="The finder's file, such as finder.npz.")
@ends_option
@click.option("--in-order", is_flag=True, help="Pair images and outlines in order, whatever their names.")
@click.option(
    "--corresponds/--no-corresponds",
    default=None,
    help="Whether the outlines' points correspond already.  [default: from the outlines]",
)
@click.option(
    "--n-marks", type=int, help=f"How many marks to place, if they do not.  [default: {defaults.N_MARKS}]"
)
@click.option(
    "--objective",
    type=click.Choice(["gradients", "learned", "edges"]),
    help="What the marks look for.  [default: gradients]",
)
@click.option(
    "--n-trees", type=int, help="With --objective learned: model trees for each mark at each resolution."
)
@click.option("--n-copies", type=int, help="Altered copies of the images to learn from.")
@click.option(
    "--image-channel",
    "channels",
    metavar="N",
    multiple=True,
    help="A channel of the images to use: a number from 1, or all. Repeatable.",
)
@click.option("--seed", "random_state", type=int, help="The seed of the alterations.")
@threads_option
@reading_options
def train(
    images: str,
    outlines: tuple[str, ...],
    output: Path,
    ends: Any,
    in_order: bool,
    corresponds: bool | None,
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Learn to find an object from traced images.

    IMAGES is a folder or a quoted pattern. OUTLINES are marks, outlines or masks in the images' pixels. Each
    goes with the image whose name is within its own: a1.png with a1, a1.roi or a1_mask.png. Images that have
    no outline are passed over, and an image may have several. What `mdlshape find` wrote can be corrected and
    given too.

    With no OUTLINES, IMAGES are photographs to be outlined, a folder in which fit has done that, or a
    labelling tool's folder of images and their tracings.
    """
    from ..._support.archive import specimens_path
    from ...find import Finder
    from ...reading import find_files
    from ...reading.images import SUFFIXES
    from ...reading.images.specimen_images import decoding_once
    from ...writing.images import write_image

    click.get_current_context().with_resource(decoding_once())
    sheet = output.with_name(f"{output.stem}.tracings.jpg")
    files = [output, specimens_path(output), sheet]
    check_named_files(files, outlines)
    pictures, traced = _pictures_and_tracings(images, outlines, reading | {"ends": ends})
    inputs = [*traced.sources, *find_files(pictures, SUFFIXES)]
    with progress_bar("Training") as progress:
        finder = Finder(**given(options | {"channels": options["channels"] or None})).fit(
            pictures,
            traced,
            ends,
            corresponds=corresponds,
            in_order=in_order,
            skip_bad=bool(reading.get("skip_bad")),
            progress=progress,
        )
    with named_files(files, inputs) as (scratch, _, scratch_sheet):
        finder.save(scratch)
        write_image(scratch_sheet, finder.tracings_sheet())
    count, marks = finder.model_.correspondence_.marks.shape[:2]
    click.echo(f"Learned {marks} marks from {count:,} tracings, and saved the finder in {output}")
    if finder.validation_:
        click.echo(finder.validation_)
    click.echo(f"Look at {sheet}, which shows the tracings on their images, any odd ones first.")


def _pictures_and_tracings(
    images: str, outlines: tuple[str, ...], reading: dict[str, Any]
) -> tuple[Any, Any]:
    from ..._support.atomic import user_path
    from ...find.tracings import read_tracings, read_tracings_of
    from ...reading.photographs import photographs_of

    if outlines:
        return images, read_tracings_of(images, outlines, **reading)
    if (user_path(images) / MODEL).is_file():
        traced = load_fitted(Path(images)).model.correspondence_.outlines
    else:
        with progress_bar("Outlining") as progress:
            traced = read_tracings(images, progress=progress, **reading)
        if user_path(images).is_dir() and "image" in traced.facts and not traced.photographs:
            return images, traced
    if not traced.photographs:
        raise click.UsageError(f"{images} has no photographs on a plain ground, so give OUTLINES too.")
    return photographs_of(traced), traced
