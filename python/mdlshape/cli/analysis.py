"""What the commands that analyse a fitted folder share: their options, their input and their output."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zlib import crc32

import click

from .._support.atomic import user_path
from .._support.output_folder import OutputFolder
from .._support.record import FIT, record_of
from ..errors import InputError, notify
from .analysis_folders import ANALYSES, METHODS, folder_name, unrecorded_files
from .common import FILE, FOLDER, overwriting, threads_option, together
from .fitted import MODEL, FittedFile, load_fitted, read_table
from .results import file_names

if TYPE_CHECKING:
    from pandas import DataFrame

_FORMATS = ("pdf", "svg", "png")


def _error_terms(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    if not all(text.count("=") == 1 for text in texts):
        raise click.BadParameter("write the term, = and its error term", ctx, option)
    return dict(text.split("=") for text in texts)


permutation_options = together(
    click.option("--permutations", type=int, help="How many to make.  [default: 999]"), threads_option
)
tree_options = together(
    click.option("--tree", type=FILE, help="A Newick or NEXUS tree, to allow for the species' descent."),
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
        more_files: Writes any others to the folder that it is given.
        change_page: Makes any other change to the text of the report.
    """

    fitted: FittedFile
    options: dict[str, Any]
    inputs: list[Path]
    output: Path | None
    figure_format: str
    width: float
    findings: list[str] = field(default_factory=list)
    tables: dict[str, Any] = field(default_factory=dict)
    figures: dict[str, Any] = field(default_factory=dict)
    more_files: Callable[[Path], object] | None = None
    change_page: Callable[[str], str] | None = None

    @property
    def model(self) -> Any:
        """The fitted `ShapeModel`."""
        return self.fitted.model

    @property
    def folder(self) -> Path:
        """The folder that holds the model."""
        return self.fitted.path.parent

    def begin(self, name: str, *tables: str, in_frames: bool = True) -> None:
        """Settle where these tables and the rest go, and refuse if anything there would be lost.

        `name` is the command and its arguments. A run of the same name replaces this one's results.
        """
        if in_frames:
            from pandas import option_context

            # Arrow, in which pandas keeps text if it can, refuses the names of files that are no Unicode.
            click.get_current_context().with_resource(option_context("mode.string_storage", "python"))
        if self.fitted.path.name != MODEL:
            name += f" ({self.fitted.path.name})"
        self.output = self.output or self.folder / ANALYSES / folder_name(name)
        folder, place = self._destination()
        names = [place + METHODS, *(f"{place}{stem}.csv" for stem in tables)]
        folder.check([*names, *unrecorded_files(folder.path, place)], self.inputs)

    def draw(self, name: str, plot: Callable[..., Any], *arguments: Any, **options: Any) -> None:
        """Keep the figure that a function of `mdlshape.plot` draws on one Axes."""
        from ..plot.paper import paper_figure

        self.figures[name] = paper_figure(functools.partial(plot, *arguments, **options), self.width)

    def write(self, title: str, methods: str, printed: "DataFrame | None") -> None:
        """Write the results to a folder of their own, add them to the report, and print the gist."""
        folder, place = self._destination()
        methods = methods.replace("\n", f" The random seed was {self.options['random_state']}.\n", 1)
        self.tables = {stem: _columns(table) for stem, table in self.tables.items()}
        with folder.writing(self.inputs) as scratch:
            self.fitted.check_unchanged()
            (scratch / place).mkdir(parents=True, exist_ok=True)
            pictures = self._write_files(scratch / place, methods)
            written = file_names(scratch / place)
        lines = [*self.findings, f"Wrote {folder.path / place}: {written}"]
        report = self.folder / "report.html"
        if self.fitted.path.name == MODEL and report.exists():
            try:
                self._add_to(report, folder.path / place, title, pictures, methods)
                lines.append(f"Added to {report}")
            except InputError as error:
                notify(f"the results are not in {report}: {error}")
        if printed is not None:
            number = "{:.4g}".format
            click.echo(printed.to_string(index=False, na_rep="", float_format=number, max_rows=40))
        click.echo("\n".join(lines))

    def _destination(self) -> tuple[OutputFolder, str]:
        """Return the folder with the record, and the results' place in it: a subfolder, or "" for all."""
        output = user_path(self.output or self.folder)
        writer = f"mdlshape {click.get_current_context().command.name}"
        if output.resolve().parent != (self.folder / ANALYSES).resolve():
            return OutputFolder(output, writer, overwriting()), ""
        if self.fitted.path.name == MODEL:
            writer = FIT  # so that the analysis goes when its model does
        place = f"{ANALYSES}/{output.resolve().name}/"
        outdated = unrecorded_files(self.folder, place)
        return OutputFolder(self.folder, writer, overwriting(), only=[place], outdated=outdated), place

    def _add_to(
        self, report: Path, output: Path, title: str, pictures: dict[str, bytes], methods: str
    ) -> None:
        """Give the report a section, in place of any for earlier results in the same `output` folder."""
        from ..report.analyses import with_analysis
        from ..report.write import without_folders

        where, home = output.resolve(), self.folder.resolve()
        if where.parent == home / ANALYSES and re.fullmatch(r"[\w-]+", where.name):
            section = where.name
        else:  # The report is passed on, and should not tell where its author keeps their files.
            section = f"{crc32(bytes(where)):08x}"
        tables = {f"{stem}.csv": table for stem, table in self.tables.items()}
        notes = without_folders([*dict.fromkeys(click.get_current_context().obj)], self.inputs)
        with OutputFolder(self.folder, FIT, overwriting(), only=[report.name]).writing() as scratch:
            self.fitted.check_unchanged()
            record = record_of(self.folder, FIT)
            if not (overwriting() or (record.is_unchanged(report.name) and record.is_unchanged(MODEL))):
                raise InputError(
                    f"it or {MODEL} is not as {FIT} wrote it; --overwrite adds them all the same"
                )
            page = report.read_text("utf-8", errors="replace")
            page = self.change_page(page) if self.change_page else page
            added = with_analysis(page, section, title, self.findings, tables, pictures, methods, notes)
            if not added:
                raise InputError("it is no report of mdlshape's")
            (scratch / report.name).write_text(added, "utf-8", errors="backslashreplace")

    def _write_files(self, folder: Path, methods: str) -> dict[str, bytes]:
        """Write them all, and return each figure as SVG."""
        from .. import io, plot

        (folder / METHODS).write_text(methods + "\n", "utf-8", errors="backslashreplace")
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


_shared_options = together(
    click.option("--table", type=FILE, help="More columns, in a table with a row for each specimen."),
    click.option(
        "--individual",
        metavar="COLUMN",
        help="The column that tells replicates, or 'none'.  [default: individual or subject]",
    ),
    click.option(
        "--seed", type=click.IntRange(0), default=0, show_default=True, help="Of the permutations and folds."
    ),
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
        from ..plot.paper import paper_style

        shared = {
            "table": None if table is None else read_table(table),
            "individual": None if individual == "none" else individual or "auto",
            "random_state": seed,
        }
        fitted = load_fitted(folder)
        inputs = [path for path in (*fitted.files, table, options.get("tree")) if path]
        output, figure_format, width = (options.pop(name) for name in ("output", "figure_format", "width"))
        with paper_style(width):
            command(run=Analysis(fitted, shared, inputs, output, figure_format, width), **options)

    return with_analysis
