"""What the commands that analyse a fitted folder share: their options, their input and their output."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .._support.record import FIT, OutputRecord
from ..errors import InputError, notify
from .common import FILE, FOLDER, threads_option, together
from .results import file_names

if TYPE_CHECKING:
    from pandas import DataFrame

_FORMATS = ("pdf", "svg", "png")
_SPOKEN = {"*": " x ", ":": " by ", "/": " over "}


def _error_terms(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    if not all(text.count("=") == 1 for text in texts):
        raise click.BadParameter("write the term, = and its error term", ctx, option)
    return dict(text.split("=") for text in texts)


permutation_options = together(
    click.option("--permutations", type=int, help="How many to make.  [default: 999]"), threads_option
)
tree_options = together(
    click.option("--tree", type=FILE, help="A Newick tree, to allow for the species' descent."),
    click.option(
        "--species", metavar="COLUMN", help="The column that names the tips.  [default: the one that does]"
    ),
)
term_options = together(
    click.option(
        "--ss-type",
        type=click.IntRange(1, 2),
        help="Adjust each term for those before it (1), or for all that do not contain it (2).  [default: 1]",
    ),
    click.option(
        "--error",
        metavar="TERM=TERM",
        multiple=True,
        callback=_error_terms,
        help="Test a term against another. Repeatable.",
    ),
)


@dataclass
class Analysis:
    """One run on a fitted folder. A command calls `begin`, fills in its results, and then calls `write`.

    Attributes:
        options: The `table`, `individual` and `random_state` that the library's functions take.
        inputs: Files that were read, and must not be written over.
        findings: Sentences to print, and to begin the report's section with.
        tables: By the names of their files, each a DataFrame or a mapping of columns.
        figures: Likewise, each an Axes or a whole figure.
        more_files: Writes any others to the folder that it is given, or to the `subfolders` ("name/").
        change_page: Makes any other change to the text of the report.
    """

    folder: Path
    model: Any
    options: dict[str, Any]
    inputs: list[Path]
    output: Path | None
    figure_format: str
    width: float
    findings: list[str] = field(default_factory=list)
    tables: dict[str, Any] = field(default_factory=dict)
    figures: dict[str, Any] = field(default_factory=dict)
    more_files: Callable[[Path], object] | None = None
    subfolders: list[str] = field(default_factory=list)
    change_page: Callable[[str], str] | None = None

    def begin(self, usual_name: str, *tables: str, in_frames: bool = True) -> None:
        """Settle where these tables and the rest go, and refuse if anything there would be lost."""
        from .._support.atomic import check_folder

        if in_frames:
            from pandas import option_context

            # Arrow, in which pandas keeps text if it can, refuses the names of files that are no Unicode.
            click.get_current_context().with_resource(option_context("mode.string_storage", "python"))
        self.output = self.output or self.folder / "analyses" / _slug(usual_name)
        folder, writer, place = self._destination()
        names = [f"{place}methods.txt", *(f"{place}{stem}.csv" for stem in tables)]
        check_folder(folder, writer, names, self.inputs, self._only(place))

    def draw(self, name: str, plot: Callable[..., Any], *arguments: Any, **options: Any) -> None:
        """Keep the figure that a function of `mdlshape.plot` draws on one Axes."""
        from ..plot.style import new_figure

        inches = self.width / 25.4
        figure = new_figure(inches, 0.7 * inches)
        self.figures[name] = ax = plot(*arguments, **options, ax=figure.add_subplot())
        if ax.get_aspect() == 1:
            tallness = min(max(ax.dataLim.height / ax.dataLim.width, 0.4), 0.9)
            figure.set_figheight(0.75 * inches * tallness + 0.7)

    def write(self, title: str, methods: str, printed: "DataFrame | None") -> None:
        """Write the results to a folder of their own, add them to the report, and print the gist."""
        from .._support.atomic import output_folder

        folder, writer, place = self._destination()
        methods = methods.replace("\n", f" The random seed was {self.options['random_state']}.\n", 1)
        self.tables = {stem: _columns(table) for stem, table in self.tables.items()}
        with output_folder(folder, writer, self.inputs, self._only(place)) as scratch:
            (scratch / place).mkdir(parents=True, exist_ok=True)
            pictures = self._write_files(scratch / place, methods)
            written = file_names(scratch / place)
        output, report = folder / place, self.folder / "report.html"
        added = report.exists() and self._add_to(
            report, _slug(output.resolve().name), title, pictures, methods
        )
        if printed is not None:
            number = "{:.4g}".format
            click.echo(printed.to_string(index=False, na_rep="", float_format=number, max_rows=40))
        click.echo("\n".join([*self.findings, f"Wrote {output}: {written}", *[f"Added to {report}"] * added]))

    def _destination(self) -> tuple[Path, str, str]:
        """Return the folder with the record, the writer, and the place in it: a subfolder, or "" for all."""
        if self.output and self.output.resolve().parent == (self.folder / "analyses").resolve():
            return self.folder, FIT, f"analyses/{self.output.resolve().name}/"
        return self.output or self.folder, f"mdlshape {click.get_current_context().command.name}", ""

    def _only(self, place: str) -> list[str] | None:
        return [place + name for name in ("", *self.subfolders)] if place else None

    def _add_to(self, report: Path, name: str, title: str, pictures: dict[str, bytes], methods: str) -> bool:
        from .._support.atomic import output_folder
        from ..report.analyses import with_analysis

        tables = {f"{stem}.csv": table for stem, table in self.tables.items()}
        if OutputRecord(self.folder, FIT).is_unchanged(report.name):
            with output_folder(self.folder, FIT, only=[report.name]) as scratch:
                page = report.read_text("utf-8", errors="replace")
                page = self.change_page(page) if self.change_page else page
                added = with_analysis(page, name, title, self.findings, tables, pictures, methods)
                (scratch / report.name).write_text(added or page, "utf-8", errors="backslashreplace")
                return bool(added)
        notify(f"{report} is not as {FIT} wrote it, so it was left alone")
        return False

    def _write_files(self, folder: Path, methods: str) -> dict[str, bytes]:
        """Write them all, and return each figure as SVG."""
        from .. import io, plot

        (folder / "methods.txt").write_text(methods + "\n", "utf-8", errors="backslashreplace")
        if self.more_files:
            self.more_files(folder)
        for stem, table in self.tables.items():
            io.write_csv(folder / f"{stem}.csv", table)
        for stem, figure in self.figures.items():
            for suffix in dict.fromkeys(["svg", self.figure_format]):
                plot.save(figure, folder / f"{stem}.{suffix}", dpi=300)
                figure.figure.set_layout_engine(None)  # Laying it out again would take as long as drawing it.
        return {stem: (folder / f"{stem}.svg").read_bytes() for stem in self.figures}


def _columns(table: Any) -> dict[str, Any]:
    import numpy as np

    columns = {
        str(t): np.array(c, object) if isinstance(c, list) else np.asarray(c) for t, c in table.items()
    }
    return {
        title: cells if cells.dtype.kind in "biuf" else cells.tolist() for title, cells in columns.items()
    }


def _slug(text: str) -> str:
    return "-".join(re.findall(r"\w+", text.translate(str.maketrans(_SPOKEN))))[:60]


_shared_options = together(
    click.option("--table", type=FILE, help="More columns, in a table with a row for each specimen."),
    click.option(
        "--individual",
        metavar="COLUMN",
        help="The column that tells replicates, or 'none'.  [default: individual or subject]",
    ),
    click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Of the random deals."),
    click.option("-o", "--output", type=FOLDER, help="Folder to write to.  [default: one in DIR/analyses]"),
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
)


def analysis_command(command: Callable[..., Any]) -> click.Command:
    """Return a command with DIR and the options that all analyses have, which it gets as an `Analysis`."""

    @click.command()
    @click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
    @_shared_options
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
        output = [options.pop(name) for name in ("output", "figure_format", "width")]
        # Titles have nothing to avoid above these Axes, and looking for it takes a fifth of the drawing.
        with matplotlib.rc_context({"font.size": 9 if output[-1] > 110 else 7, "axes.titley": 1}):
            command(run=Analysis(*_fitted(folder), shared, inputs, *output), **options)

    return with_analysis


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
    from ..reading.sets.groups import read_groups
    from ..specimens.table import frame_of

    table = read_groups(path, (), None, None)
    columns = ({} if table.labels is None else {"label": table.labels}) | table.columns
    columns = {title: [cells[row] for row in table.rows.values()] for title, cells in columns.items()}
    return frame_of(columns, list(table.rows)).rename_axis("name")
