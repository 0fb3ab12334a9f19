"""mdlshape warp: one specimen's image, taken to another's marks or to the mean."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...errors import InputError, collected_notices, listed
from ..common import FILE, given, threads_option
from ..reading import reading_options

if TYPE_CHECKING:
    from ...estimator import ShapeModel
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
    "--order", type=int, help="0: nearest pixel, for masks and labels. 1: bilinear. 3: cubic.  [default: 1]"
)
@click.option("--fill", type=float, help="The value of pixels from outside the image.  [default: 0]")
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
    from ... import warp as warps
    from ...io.images import read_image, write_image

    loosening = given({name: options.pop(name) for name in ("noise", "smoothing")})
    if loosening and not method:
        method = "brownian" if "noise" in loosening else "thin-plate"
    for name in loosening.keys() - {method and _METHODS[method]}:
        raise InputError(f"--{name} does not apply to --method {method}")
    specimens, parts, model = _read_marks(marks, reading)
    pixels = read_image(image)
    shape = (read_image(like) if like else pixels).shape[:2]

    own = _find(specimens, [specimen] if specimen else [image.stem, image.name], marks, "--from")
    source = _in_pixels(specimens, own, pixels.shape[:2], image)
    if to is None or (to == "mean" and to not in specimens.names):
        mean = _mean(specimens, model, own)
        target = warps.similarity(_by_part(mean, parts), _by_part(source, parts))(mean)
    else:
        target = _in_pixels(specimens, _find(specimens, [to], marks, "--to"), shape, like or image)
    landmarks = _by_part(source, parts), _by_part(target, parts)
    fitted = getattr(warps, (method or "thin-plate").replace("-", "_"))(*landmarks, **loosening)
    if not method and fitted.folds():
        fitted = warps.brownian(*landmarks)
    result = fitted.image(pixels, shape, **given(options))

    inputs = [image, *specimens.sources, *([like] if like else [])]
    write_image(output, result, inputs)
    if figure:
        from ...plot import style
        from ...plot import warps as pictures

        style.save(
            pictures.warp_grid(fitted, style.new_figure(6, 6).add_subplot(), y_down=True),
            figure,
            inputs=inputs,
        )
    count = len(fitted.source)
    click.echo(f"Wrote {output}: {fitted.kind} warp through {count} marks, energy {fitted.energy:.4g}")


def _find(specimens: "Outlines", names: list[str], source: str, option: str) -> int:
    for name in names:
        if name in specimens.names:
            return specimens.names.index(name)
    raise InputError(
        f"{source} has no specimen {names[0]!r}; set {option} to one of {listed(specimens.names)}"
    )


def _in_pixels(specimens: "Outlines", index: int, shape: tuple[int, ...], image: Path) -> "Floats":
    """Return a specimen's marks in pixels, and refuse those that cannot belong to an image of this size."""
    from ...specimens.frames import on_image

    height, width = shape
    marks = on_image(specimens, index, height)
    if ((marks < -1) | (marks > [width, height])).any(1).mean() > 0.5:
        raise InputError(
            f"most marks of {specimens.describe(index)} lie outside {image} ({width} × {height} pixels);"
            " they must be in pixels, and --like sets the size of the result"
        )
    return marks


def _by_part(marks: "Floats", parts: "Parts") -> "dict[str, Floats]":
    """Loose landmarks come first, so that they are the ones kept where a curve meets them."""
    return {part.name: marks[part.marks] for part in sorted(parts.each, key=lambda part: part.is_curve)}


def _mean(specimens: "Outlines", model: "ShapeModel | None", own: int) -> "Floats":
    """Return the mean shape, of the same hand as one specimen's image."""
    import numpy as np

    from ...correspondence.given import given_marks

    if model is not None:
        mean = model.mean_ * [-1 if model.correspondence_.flipped[own] else 1, 1]
    elif len(specimens) == 1:
        mean = np.nan_to_num(specimens.points)
    else:
        with collected_notices():  # of estimates, which the warp does not use
            mean = given_marks(specimens, "points").procrustes_mean
    return mean * [1, -1 if specimens.y_down is False else 1]


def _read_marks(source: str, reading: dict[str, Any]) -> "tuple[Outlines, Parts, ShapeModel | None]":
    """Return the marks as loose points, with NaN where none was observed; their parts; and any model."""
    import zipfile
    from dataclasses import replace

    import numpy as np

    from ...correspondence.positions import observed_marks
    from ...estimator import ShapeModel
    from ...io import read_outlines
    from ...loading import load
    from ...specimens.parts import UNNAMED, Parts

    model = None
    if zipfile.is_zipfile(source) and zipfile.Path(source, "format_version.npy").exists():
        if not isinstance(model := load(source), ShapeModel):
            raise InputError(f"{source} is a finder; give the model.npz that `mdlshape fit` wrote")
        fitted = model.correspondence_
        specimens, parts = replace(fitted.outlines, sources=(Path(source),)), fitted.parts
        points = np.where(fitted.missing[..., None], np.nan, fitted.marks)
    elif (specimens := read_outlines(source, **reading)).landmarks is not None:
        points = specimens.landmarks[:, np.isfinite(specimens.landmarks).any((0, 2))]
        parts = Parts({UNNAMED: "points"}, [points.shape[1]])
    else:
        ends = {name: kind or "fixed" for name, kind in specimens.parts.items()}
        parts = Parts(ends, map(specimens.point_count, ends))
        if (specimens.counts != [part.size for part in parts.each])[specimens.counts > 0].any():
            raise InputError(
                f"the outlines of {source} differ in their number of points, so these do not correspond;"
                " run `mdlshape fit` on them, and give its model.npz"
            )
        points = observed_marks(specimens, parts, None)
    return specimens.with_marks(points, Parts({UNNAMED: "points"}, [parts.mark_count])), parts, model
