"""mdlshape plot: a figure for a paper, from a fitted model."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from ..._support.atomic import user_path
from ..common import FILE, given
from ..fitted import load_fitted, read_table
from ..named_files import check_figure, check_named_files, named_files
from ..reading import reading_options
from ..results import images_option

_OF_SHAPE_SPACES = {"pcs", "flip", "shapes", "magnify"}
_OF_POINTS = {"colour", "symbol", "table"}
_OF_LABELS = {"names", "names_from", "specimen"}

# Each figure is the function of its name in mdlshape.plot, and takes these options.
_FIGURES = {
    "morphospace": {*_OF_SHAPE_SPACES, *_OF_POINTS, *_OF_LABELS, "regions", "unknown", "images"},
    "phylomorphospace": {*_OF_SHAPE_SPACES, "names", "tree", "species"},
    "modes": {"pcs", "flip"},
    "grids": {"pcs", "flip"},
    "variance": set(),
    "landmarks": set(),
    "aligned": set(),
    "marks": {"specimen"},
    "misfit": {"specimen"},
    "group-difference": {"colour", "table", "between", "magnify"},
    "allometry": _OF_POINTS,
}
_ARGUMENTS = {
    "pcs": "which",
    "colour": "groups",
    "symbol": "symbols",
    "names": "labels",
    "names_from": "labels",
}


def _numbers(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> tuple[int, ...] | None:
    items = [item.strip().upper().removeprefix("PC") for text in texts for item in text.split(",")]
    if not all(item.isdecimal() for item in items):
        raise click.BadParameter("give the numbers of PCs, such as 1,3", ctx, option)
    return tuple(map(int, items)) or None


@click.command()
@click.argument("model_path", metavar="MODEL", type=click.Path(path_type=Path))
@click.argument("figure", metavar="FIGURE", type=click.Choice(list(_FIGURES), case_sensitive=False))
@click.option("-o", "--output", required=True, type=FILE, help="The file to write: .pdf, .svg or .png.")
@click.option(
    "--width",
    type=click.FloatRange(40, 1000),
    metavar="MM",
    default=170,
    help="Of the figure.  [default: 170]",
)
@click.option(
    "--dpi", type=click.IntRange(30, 1200), metavar="N", default=300, help="Of a PNG.  [default: 300]"
)
@click.option(
    "--pcs",
    metavar="N,N",
    multiple=True,
    callback=_numbers,
    help="The PCs to draw.  [default: 1,2; for modes and grids 1,2,3]",
)
@click.option("--flip", metavar="N", multiple=True, callback=_numbers, help="Reverse this PC. Repeatable.")
@click.option("--colour", "--color", metavar="COLUMN", help="Colour by this column.  [default: the labels]")
@click.option("--symbol", metavar="COLUMN", help="Show a second factor by symbols.")
@click.option("--table", type=FILE, help="More columns for those two, with a row for each specimen.")
@click.option(
    "--regions", type=click.Choice(["hulls", "ellipses", "confidence"]), help="What to draw round each group."
)
@click.option(
    "--shapes",
    type=click.Choice(["grid", "axes", "none"]),
    help="Where the model's shapes go.  [default: grid; for landmarks alone and for trees, axes]",
)
@click.option("--magnify", type=float, help="Draw differences of shape so many times too large.")
@click.option("--names/--no-names", default=None, help="Name every specimen, or none.")
@click.option("--names-from", metavar="COLUMN", help="Write this column's values beside the specimens.")
@click.option(
    "--specimen",
    metavar="NAME",
    multiple=True,
    help="Name this one, or in marks and misfit draw it. Repeatable.",
)
@click.option("--between", nargs=2, metavar="A B", help="The two groups of group-difference.")
@click.option("--tree", type=FILE, help="The Newick or NEXUS tree of phylomorphospace.")
@click.option(
    "--species", metavar="COLUMN", help="The column that names its tips.  [default: the one that does]"
)
@click.option(
    "--unknown",
    metavar="INPUT",
    multiple=True,
    help="A file, folder or glob to add. Repeatable. The rest, but for --links, are for these.",
)
@images_option
@reading_options
def plot(
    model_path: Path,
    figure: str,
    output: Path,
    width: float,
    dpi: int,
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Draw a figure for a paper, from a fitted model.

    MODEL is a folder that fit wrote, or its model.npz. FIGURE is morphospace, phylomorphospace, modes, grids,
    variance, landmarks, aligned, marks, misfit, group-difference or allometry.
    """
    from ... import plot as figures
    from ...plot.paper import paper_figure, paper_style

    options = {name: value for name, value in given(options).items() if value != ()}
    links = reading.pop("links", None)
    _check_options(figure, options, reading)
    check_figure(output)
    fitted = load_fitted(model_path)
    inputs = [*fitted.files, *(options[name] for name in ("table", "tree") if name in options)]
    if links:
        inputs.append(links)
        _link_landmarks(fitted.model, user_path(links))
    check_named_files([output], inputs)
    arguments = _arguments(fitted.model, figure, options, reading)
    if "unknown" in arguments:
        inputs += arguments["unknown"].outlines.sources
    draw = partial(getattr(figures, figure.replace("-", "_")), fitted.model, **arguments)
    with paper_style(width), named_files([output], inputs) as (scratch,):
        figures.save(paper_figure(draw, width), scratch, dpi)
    click.echo(f"Wrote {output}")


def _check_options(figure: str, options: dict[str, Any], reading: dict[str, Any]) -> None:
    if unused := [name for name in options if name not in _FIGURES[figure]]:
        takers = [name for name, taken in _FIGURES.items() if unused[0] in taken]
        raise click.UsageError(f"{_flag(unused[0])} is not for {figure}, but for {', '.join(takers)}.")
    if "unknown" not in options and (stray := [*reading, *options.keys() & {"images"}]):
        raise click.UsageError(
            f"{_flag(stray[0])} is for reading the specimens after --unknown. Those of the model take their"
            " groups from --colour COLUMN, and their labels from --names."
        )
    if len(options.keys() & _OF_LABELS) > 1:
        raise click.UsageError("Give only one of --names, --names-from and --specimen.")
    if figure == "phylomorphospace" and "tree" not in options:
        raise click.UsageError("A phylomorphospace needs --tree.")


def _link_landmarks(model: Any, path: Path) -> None:
    """Give the loaded model another wireframe. It changes no number, so it needs no new fit."""
    import numpy as np

    from ...reading.links import with_links_from

    links = with_links_from(path, model.correspondence_.outlines, None).links
    model.parts_.links = np.array([model.parts_.marks_called(link, "a link") for link in links])


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _arguments(model: Any, figure: str, options: dict[str, Any], reading: dict[str, Any]) -> dict[str, Any]:
    """Return the options as the figure's function takes them."""
    from ... import io, population

    arguments = {_ARGUMENTS.get(name, name): value for name, value in options.items()}
    if "table" in arguments:
        table = read_table(arguments.pop("table"))
        for name in ("groups", "symbols"):
            if arguments.get(name) in table.columns:
                arguments[name] = table[arguments[name]]
    if "specimen" in arguments:
        arguments["labels" if figure == "morphospace" else "which"] = arguments.pop("specimen")
    if "unknown" in arguments:
        outlines = io.read_outlines(arguments["unknown"], **reading | {"ends": model.parts_.ends_as_given})
        arguments["unknown"] = model.project(outlines, images=arguments.pop("images", None))
    if "tree" in arguments:
        tree, species = arguments.pop("tree"), arguments.pop("species", None)
        arguments["signal"] = population.phylogenetic_signal(model, tree, species=species)
    return arguments
