"""mdlshape study: the ten studies of Thodberg's software note."""

from pathlib import Path
from typing import Any

import click

from ..common import FOLDER, given, overwriting, progress_bar

_WRITER = "mdlshape study"


@click.command()
@click.argument("names", metavar="NAME...", nargs=-1)
@click.option("-o", "--output", type=FOLDER, help="Folder to write to.")
@click.option("--list", "listing", is_flag=True, help="List the studies, one a line.")
@click.option("--solver", type=click.Choice(["probe", "gradient"]), help="[default: probe, as published]")
@click.option("--passes", type=int, help="Make this many passes.  [default: the study's own]")
@click.option("--seed", type=int, help="Draw another synthetic set.")
def study(names: tuple[str, ...], output: Path | None, listing: bool, **options: Any) -> None:
    """Run Thodberg's studies of the method, on synthetic outlines.

    NAME is a study from --list, or all. Each prints its quantities, and writes them and its six figures to a
    folder of its name in the output folder.
    """
    from ..._support.arguments import one_of
    from ..._support.output_folder import OutputFolder
    from ...studies import STUDIES, run_study

    if listing:
        for name, each in STUDIES.items():
            click.echo(f"{name:<18}{each.about}")
        return
    if not names:
        raise click.UsageError("name a study, or all; --list shows them")
    for name in names:
        one_of("the study", name, (*STUDIES, "all"))
    if output is None:
        raise click.UsageError("give a folder to write to, with -o")

    from ...plot import save

    chosen = STUDIES if "all" in names else dict.fromkeys(names)
    places = [f"{name}/" for name in chosen]
    # Each study writes a table and numbered figures, whose names are known only after the work.
    earlier = [
        path.relative_to(output).as_posix() for name in chosen for path in output.glob(f"{name}/[1-9]_*.png")
    ]
    names = (*places, *(f"{name}/quantities.txt" for name in chosen), *earlier)
    OutputFolder(output, _WRITER, overwriting(), only=places).check(names)
    for name in chosen:
        with progress_bar(name) as progress:
            outcome = run_study(name, **given(options), progress=progress)
        text = f"{name}. {outcome.study.about}\n{outcome.table()}\n"
        with OutputFolder(output, _WRITER, overwriting(), only=[f"{name}/"]).writing() as scratch:
            (own := scratch / name).mkdir()
            (own / "quantities.txt").write_text(text, encoding="utf-8")
            for number, (kind, figure) in enumerate(outcome.figures().items(), 1):
                save(figure, own / f"{number}_{kind}.png", dpi=120)
        click.echo(f"{text}  Wrote {output / name}\n")
