"""mdlshape digitise: a page on which to place landmarks and curves, or to correct proposed ones."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...errors import InputError
from ..common import FILE, ends_option, overwriting, progress_bar
from ..reading import reading_options

if TYPE_CHECKING:
    from ...find import Finder
    from ...reading.digitised import Digitised


@click.command()
@click.argument("images", nargs=-1, required=True)
@click.option("-o", "--output", type=FILE, default="digitise.html", show_default=True, help="The page.")
@click.option(
    "--landmarks",
    metavar="NAMES",
    multiple=True,
    help="Their names in the order of clicking, with commas between; or how many there are. Repeatable.",
)
@click.option("--closed-curve", metavar="NAME", multiple=True, help="A closed curve to draw. Repeatable.")
@click.option("--open-curve", metavar="NAME", multiple=True, help="An open curve to draw. Repeatable.")
@click.option(
    "--from",
    "start_from",
    metavar="FILE",
    multiple=True,
    help="Go on from a file that the page saved, or correct any other tracings. Repeatable.",
)
@click.option("--outline", is_flag=True, help="Propose the outlines of specimens on a plain ground.")
@click.option("--finder", type=FILE, help="Propose what this file from `mdlshape train` finds.")
@click.option("--every", is_flag=True, help="Let the finder look for all the objects in each image.")
@ends_option
@reading_options
def digitise(
    images: tuple[str, ...],
    output: Path,
    landmarks: tuple[str, ...],
    closed_curve: tuple[str, ...],
    open_curve: tuple[str, ...],
    start_from: tuple[str, ...],
    finder: Path | None,
    ends: Any,
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Write a page on which to click landmarks, curves and rulers.

    IMAGES are files, folders or patterns. Open the page in a browser. It saves one JSON file, which `fit`,
    `train` and --from read. So: click a dozen images, train, and correct the rest with --from and --finder.

    --ruler is the length between the two points that you will click on each image. --slices and --channel
    pick among the images' own. The other options of reading are for tracings after --from.
    """
    from ...digitising import write_digitiser
    from ...digitising.write import saved_name, saved_work
    from ...reading import find_files
    from ...reading.images import SUFFIXES

    if options["every"] and not finder:
        raise click.UsageError("--every needs --finder")
    if both := set(closed_curve) & set(open_curve):
        raise InputError(f"{both.pop()!r} cannot be both a closed curve and an open curve")
    ruler, channels = reading.pop("ruler", None), reading.pop("channel", None)
    earlier: list[Any] = [file for file in start_from if saved_work(file)]
    if others := [file for file in start_from if file not in earlier]:
        from ...find.tracings import read_tracings

        earlier.append(read_tracings(others, ends=ends, **reading))
    with progress_bar("Preparing the page") as progress:
        work = write_digitiser(
            find_files(images, SUFFIXES),
            output,
            landmarks=_names_or_count(landmarks),
            curves=dict.fromkeys(closed_curve, "closed") | dict.fromkeys(open_curve, "open"),
            ruler=ruler,
            start_from=earlier,
            finder=_loaded(finder) if finder else None,
            slices=reading.get("slices"),
            channels=channels,
            inputs=[finder] if finder else [],
            overwrite=overwriting(),
            progress=progress,
            **options,
        )
    click.echo(f"Wrote {output}, with {_in_words(work)}.")
    click.echo(f"Open it in a browser. It saves {saved_name(output)}, which `fit`, `train` and --from read.")


def _names_or_count(texts: tuple[str, ...]) -> int | list[str]:
    names = [name.strip() for text in texts for name in text.split(",") if name.strip()]
    return int(names[0]) if len(names) == 1 and names[0].isdecimal() else names


def _loaded(path: Path) -> "Finder":
    from ...find import Finder
    from ...loading import load

    if not isinstance(loaded := load(path), Finder):
        raise InputError(f"{path} holds no finder; `mdlshape train` makes one")
    return loaded


def _in_words(work: "Digitised") -> str:
    counts = Counter[str]()
    for image in work.images:
        specimens = [one for one in image.candidates if not one.rejected]
        if not image.candidates:
            counts["blank"] += 1
        elif any(one.unchecked and one.doubt for one in specimens):
            counts["doubtful"] += 1
        elif any(one.unchecked for one in specimens):
            counts["to check"] += 1
        else:
            counts["with your points"] += 1
    total = "1 image" if len(work.images) == 1 else f"{len(work.images):,} images"
    if set(counts) == {"blank"}:
        return total
    order = ("with your points", "doubtful", "to check", "blank")
    return f"{total}: " + ", ".join(f"{counts[state]:,} {state}" for state in order if counts[state])
