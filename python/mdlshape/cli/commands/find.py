"""mdlshape find: outline an object in new images."""

from pathlib import Path
from typing import Any

import click

from ...errors import InputError, listed
from ..common import folder_option, overwriting, progress_bar, threads_option


@click.command()
@click.argument("finder_file", metavar="FINDER", type=click.Path(path_type=Path))
@click.argument("images", nargs=-1, required=True)
@folder_option
@click.option(
    "--start", metavar="MARKS", help="Rough marks to fit from, named as the images.  [default: search]"
)
@click.option(
    "--boxes", metavar="FILES", help="Boxes or any outlines round the objects, named as the images."
)
@click.option(
    "--near",
    metavar="FILES",
    help="Points on the objects, named as the images. Or harris, log or dog, for corners or blobs.",
)
@click.option(
    "--every", is_flag=True, help="Find all the objects in each image, and number them in its mask."
)
@click.option(
    "--track/--no-track",
    default=None,
    help="Follow objects from image to image.  [default: through the pages of a stack]",
)
@click.option(
    "--slices", metavar="N", multiple=True, help="Of a stack: 12, 10-14 or all. Repeatable.  [default: all]"
)
@click.option(
    "--channel",
    metavar="N",
    multiple=True,
    help="Of an image: a number from 1, or all. Repeatable.  [default: as in training]",
)
@click.option(
    "--spacing",
    metavar="SIZE",
    type=float,
    multiple=True,
    help="The side of a pixel. Give it twice for width and height.  [default: the files']",
)
@click.option("--unit", metavar="UNIT", help="The unit of --spacing, such as mm or um.")
@click.option(
    "--format",
    "formats",
    multiple=True,
    default=["csv"],
    type=click.Choice(["csv", "tps", "imagej", "deeplabcut", "dlib"]),
    help="Of the marks. Repeatable.  [default: csv]",
)
@click.option("--masks/--no-masks", default=True, help="Write a mask for each image.  [default: masks]")
@click.option(
    "--overlays/--no-overlays", default=True, help="Write each image with its outline.  [default: overlays]"
)
@threads_option
def find(
    finder_file: Path,
    images: tuple[str, ...],
    output: Path,
    channel: tuple[str, ...],
    spacing: tuple[float, ...],
    formats: tuple[str, ...],
    masks: bool,
    overlays: bool,
    threads: int | None,
    **options: Any,
) -> None:
    """Outline an object in new images.

    FINDER is a file from `mdlshape train`, or a model from `mdlshape fit`, which is fitted to edges. IMAGES
    are files, folders or patterns. Writes marks.csv, scores.csv, masks/, overlays/ and contact_sheet.jpg.
    """
    from ...estimator import ShapeModel
    from ...find import Finder
    from ...find.given_hints import read_hints
    from ...find.writing import check_findings_folder
    from ...loading import load
    from ...reading import find_files
    from ...reading.images import SUFFIXES
    from ...reading.images.collection import as_pictures
    from ...reading.images.specimen_images import decoding_once
    from ...specimens.outlines import Outlines

    click.get_current_context().with_resource(decoding_once())
    loaded = load(finder_file)
    if not isinstance(loaded, Finder | ShapeModel):
        raise InputError(f"{finder_file} holds neither a finder nor a shape model")
    finder = loaded if isinstance(loaded, Finder) else Finder.from_model(loaded)
    finder.set_params(threads=threads, channels=channel or finder.channels)
    files = find_files(images, SUFFIXES)
    given = {kind: source for kind in ("start", "boxes", "near") if (source := options.pop(kind))}
    hints = {kind: read_hints(kind, source, finder.model_.parts_) for kind, source in given.items()}
    inputs = [finder_file]
    for kind, own in hints.items():
        if isinstance(own, Outlines):
            inputs += own.sources
        elif isinstance(own, dict):
            inputs.append(given[kind])
    names = [each.name for each in as_pictures(files)]
    check_findings_folder(
        output, names, finder.model_.parts_, formats, masks, overlays, [*inputs, *files], overwriting()
    )
    with progress_bar("Finding") as progress:
        findings = finder.locate(files, **hints, spacing=spacing or None, progress=progress, **options)
    findings.write(
        output,
        formats,
        masks=masks,
        overlays=overlays,
        threads=threads,
        inputs=inputs,
        overwrite=overwriting(),
    )
    click.echo(f"{findings.summary()}; written to {output}. Look first at its contact_sheet.jpg.")
    for status, words in (("doubtful", "Worth a look"), ("absent", "No object in")):
        if names := [
            name for name, its in zip(findings.names, findings.status, strict=True) if its == status
        ]:
            click.echo(f"{words}: {listed(names, 10)}")
