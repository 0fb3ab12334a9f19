"""mdlshape warp: one specimen's image, taken to another's marks or to the mean."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...errors import InputError, listed
from ..common import FILE, given, threads_option
from ..named_files import check_figure, check_named_files, named_files
from ..reading import reading_options

if TYPE_CHECKING:
    from ...specimens.outlines import Outlines
    from ...specimens.packing import Floats
    from ...specimens.parts import Parts


# The option that loosens each method.
_METHODS = {
    "brownian": "noise",
    "thin-plate": "smoothing",
    "membrane": "smoothing",
    **dict.fromkeys(("affine", "similarity", "rigid", "translation")),
}


@click.command()
@click.argument("image", type=FILE)
@click.argument("marks")
@click.option("-o", "--output", required=True, type=FILE, help="The image file to write.")
@click.option(
    "--from", "specimen", metavar="NAME", help="Whose image this is.  [default: by the image's name]"
)
@click.option("--to", metavar="NAME", help="The specimen whose marks to warp to.  [default: the mean]")
@click.option(
    "--method", type=click.Choice(list(_METHODS)), help="[default: thin-plate, or brownian if that folds]"
)
@click.option("--noise", type=float, help="For brownian: how far it may miss the marks, in pixels.")
@click.option(
    "--smoothing", type=float, help="For thin-plate and membrane: 0 is exact, 0.01 to 0.1 moderate."
)
@click.option(
    "--like", type=FILE, help="An image whose size the result gets, such as that of the --to specimen."
)
@click.option(
    "--order", type=int, help="0: nearest pixel. 1: bilinear. 3: cubic.  [default: 1, or 0 for a mask]"
)
@click.option(
    "--fill", type=float, help="The value of pixels from outside the image.  [default: 0, or a mask's ground]"
)
@click.option("--figure", type=FILE, help="Also draw the deformation grid in this PNG, PDF or SVG file.")
@threads_option
@reading_options
def warp(
    image: Path,
    marks: str,
    output: Path,
    specimen: str | None,
    to: str | None,
    method: str | None,
    like: Path | None,
    figure: Path | None,
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Warp a specimen's IMAGE so that its marks go to another specimen's, or to the mean shape.

    MARKS is a model.npz or marks.csv of `mdlshape fit`, or any file of corresponding landmarks in pixels. The
    mean is laid where the specimen lies. Another specimen's marks stay where they are in its own image.
    """
    import numpy as np

    from ... import warp as warps
    from ...reading.files import stem_of
    from ...reading.images import read_image
    from ...reading.images.collection import Picture
    from ...reading.images.laying import laid_on
    from ...reading.images.specimen_images import points_on
    from ...writing.images import write_image
    from ..warp_marks import mean_for, read_marks

    loosening = given({name: options.pop(name) for name in ("noise", "smoothing")})
    if loosening and not method:
        method = "brownian" if "noise" in loosening else "thin-plate"
    for name in loosening.keys() - {method and _METHODS[method]}:
        raise InputError(f"--{name} does not apply to --method {method}")
    inputs: list[str | Path] = [image, marks, like or image]
    check_figure(figure, output)
    check_named_files([output, figure], inputs)
    specimens, parts, model = read_marks(marks, reading)
    pixels = read_image(image)
    shape = (read_image(like) if like else pixels).shape[:2]

    own = _find(specimens, [specimen] if specimen else [stem_of(image), image.name], marks, "--from")
    laid = laid_on(specimens[[own]], [Picture(image.name, image)])
    source = points_on(laid, 0, pixels.shape, image, 0.5)
    turn = laid.frames.pixels_per_unit(0) @ np.linalg.inv(specimens.frames.pixels_per_unit(own))
    if to is None or (to == "mean" and to not in specimens.names):
        mean = mean_for(specimens, model, own) * (np.sign(np.linalg.det(turn)), 1)
        target = warps.similarity(_by_part(mean, parts), _by_part(source, parts))(mean)
    else:
        # The result may be of any size, whatever that specimen was traced on.
        sizes = np.full((len(specimens), 2), np.nan)
        anywhere, where = (
            replace(specimens, frames=replace(specimens.frames, image_sizes=sizes)),
            like or image,
        )
        other = _find(specimens, [to], marks, "--to")
        theirs = anywhere[[other]]
        if not np.allclose(turn, np.eye(2)):
            if not like:
                raise InputError(
                    f"the marks are not the upright pixels of {image}; give the image of {to!r} with --like"
                )
            theirs = laid_on(theirs, [Picture(like.name, like)])
        target = points_on(theirs, 0, shape, f"{where} (--like sets the result's size)", 0.5)
    landmarks = _by_part(source, parts), _by_part(target, parts)
    fitted = getattr(warps, (method or "thin-plate").replace("-", "_"))(*landmarks, **loosening)
    if not method and fitted.folds():
        fitted = warps.brownian(*landmarks)
    result = fitted.image(pixels, shape, **given(options))

    with named_files([output, figure], [*inputs, *specimens.sources]) as (image_file, figure_file):
        write_image(image_file, result)
        if figure:
            from ...plot import style
            from ...plot.warps import warp_grid

            style.save(warp_grid(fitted, style.new_figure(6, 6).add_subplot(), y_down=True), figure_file)
    count = len(fitted.source)
    click.echo(f"Wrote {output}: {fitted.kind} warp through {count} marks, energy {fitted.energy:.4g}")


def _find(specimens: "Outlines", names: list[str], source: str, option: str) -> int:
    for name in names:
        if name in specimens.names:
            return specimens.names.index(name)
    raise InputError(
        f"{source} has no specimen {names[0]!r}; set {option} to one of {listed(specimens.names)}"
    )


def _by_part(marks: "Floats", parts: "Parts") -> "dict[str, Floats]":
    """Loose landmarks come first, so that they are the ones kept where a curve meets them."""
    return {part.name: marks[part.marks] for part in sorted(parts.each, key=lambda part: part.is_curve)}
