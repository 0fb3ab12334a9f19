"""What the commands that analyse a fitted folder share: their options, their input and their output."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import InputError
from .common import FILE

if TYPE_CHECKING:
    from pandas import DataFrame

_FORMATS = ("pdf", "svg", "png")
_TABLES = "anova pairs disparity disparity_pairs signal unknown"
_FIGURES = "effects morphospace phylomorphospace scores confusion canonical_variates"
# What an earlier run of the same name may have written, and this one may not.
_FILES = [f"{t}.csv" for t in _TABLES.split()] + [f"{f}.{end}" for f in _FIGURES.split() for end in _FORMATS]
_SPOKEN = {"*": " x ", ":": " by ", "/": " over "}

permutations_option = click.option("--permutations", type=int, help="How many to make.  [default: 999]")
tree_option = click.option("--tree", type=FILE, help="A Newick tree, to allow for the species' descent.")
species_option = click.option(
    "--species", metavar="COLUMN", help="The column that names the tree's tips.  [default: the one that does]"
)


@dataclass
class Analysis:
    """One run on a fitted folder. A command fills in its results, and then calls `write`.

    Attributes:
        options: The `table`, `individual` and `random_state` that the library's functions take.
        inputs: Files that were read, and must not be written over.
        findings: Sentences to print, and to begin the report's section with.
        tables: By the names of their files. The first is printed.
        figures: Likewise, what draws each on an Axes that it is given, or returns a whole figure.
    """

    folder: Path
    model: Any
    options: dict[str, Any]
    inputs: list[Path]
    name: str | None
    figure_format: str
    width: float
    findings: list[str] = field(default_factory=list)
    tables: "dict[str, DataFrame]" = field(default_factory=dict)
    figures: dict[str, Any] = field(default_factory=dict)

    def draw(self, name: str, plot: Callable[..., Any], *arguments: Any, **options: Any) -> None:
        """Keep the figure that a function of `mdlshape.plot` draws on one Axes."""
        from ..plot.style import new_figure

        figure = new_figure(6.4, 4.4)
        self.figures[name] = ax = plot(*arguments, **options, ax=figure.add_subplot())
        if ax.get_aspect() == 1:
            figure.set_figheight(min(max(4.8 * ax.dataLim.height / ax.dataLim.width + 0.7, 2.6), 5))

    def write(self, title: str, usual_name: str, methods: str) -> None:
        """Write the results to a folder of their own, add them to the report, and print the gist."""
        from .. import io, plot
        from .._support.atomic import output_folder
        from ..report.analyses import with_analysis

        words = re.findall(r"\w+", (self.name or usual_name).translate(str.maketrans(_SPOKEN)))
        name, report = "-".join(words)[:60] or "analysis", self.folder / "report.html"
        earlier = [f"analyses/{name}/{file}" for file in _FILES]
        with output_folder(self.folder, self.inputs, earlier) as scratch:
            (own := scratch / "analyses" / name).mkdir(parents=True)
            (own / "methods.txt").write_text(methods + "\n", "utf-8", errors="backslashreplace")
            for stem, table in self.tables.items():
                columns = {
                    str(t): c.to_numpy() if c.dtype.kind in "biuf" else c.tolist() for t, c in table.items()
                }
                io.write_csv(own / f"{stem}.csv", columns)
            pictures = {}
            for stem, figure in self.figures.items():
                for suffix in dict.fromkeys(["svg", self.figure_format]):
                    plot.save(figure, own / f"{stem}.{suffix}", dpi=300, width_mm=self.width)
                pictures[stem] = (own / f"{stem}.svg").read_bytes()
            page = report.read_text("utf-8", errors="replace") if report.is_file() else ""
            tables = {f"{stem}.csv": table for stem, table in self.tables.items()}
            if added := with_analysis(page, name, title, self.findings, tables, pictures, methods):
                (scratch / report.name).write_text(added, "utf-8", errors="backslashreplace")
            written = ", ".join(sorted(path.name for path in own.iterdir()))
        shown = next(iter(self.tables.values()))
        click.echo(
            shown.to_string(index=False, na_rep="", float_format="{:.4g}".format, max_rows=40, max_cols=14)
        )
        click.echo("".join(f"{finding}\n" for finding in self.findings), nl=False)
        click.echo(
            f"Wrote {self.folder / 'analyses' / name}: {written}" + f"\nAdded to {report}" * bool(added)
        )


_OPTIONS = [
    click.option("--table", type=FILE, help="More columns, in a table with a row for each specimen."),
    click.option(
        "--individual",
        metavar="COLUMN",
        help="The column that tells replicates, or 'none'.  [default: individual or subject]",
    ),
    click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Of the random deals."),
    click.option("--name", help="Of the results' folder in DIR/analyses.  [default: after the analysis]"),
    click.option(
        "--figure-format", type=click.Choice(_FORMATS), default="pdf", show_default=True, help="Besides SVG."
    ),
    click.option(
        "--width",
        type=click.FloatRange(40, 1000),
        metavar="MM",
        default=170,
        help="Of figures.  [default: 170]",
    ),
]


def analysis_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that all analyses have. The command's argument `folder` becomes an `Analysis`."""

    @functools.wraps(command)
    def with_analysis(
        folder: Path, table: Path | None, individual: str | None, seed: int, **options: Any
    ) -> None:
        import matplotlib

        shared = {
            "table": None if table is None else _read_table(table),
            "individual": None if individual == "none" else individual or "auto",
            "random_state": seed,
        }
        inputs = [path for path in (table, options.get("tree")) if path]
        output = [options.pop(name) for name in ("name", "figure_format", "width")]
        with matplotlib.rc_context({"font.size": 9 if output[-1] > 110 else 7}):
            command(run=Analysis(*_fitted(folder), shared, inputs, *output), **options)

    for option in reversed(_OPTIONS):
        option(with_analysis)
    return with_analysis


folder_argument = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))


def _fitted(path: Path) -> tuple[Path, Any]:
    from ..estimator import ShapeModel
    from ..loading import load

    file = path if path.suffix == ".npz" else path / "model.npz"
    if not file.is_file() or not isinstance(model := load(file), ShapeModel):
        raise InputError(
            f"{path} is not a folder that mdlshape fit wrote; make one with mdlshape fit INPUT -o DIR"
        )
    return file.parent, model


def _read_table(path: Path) -> "DataFrame":
    from pandas import DataFrame

    from ..io.groups import read_groups

    table = read_groups(path, None, None, None)
    columns = ({} if table.labels is None else {"label": table.labels}) | table.columns
    return (
        DataFrame(columns, dtype=object)
        .iloc[list(table.rows.values())]
        .set_axis(list(table.rows))
        .rename_axis("name")
    )
