"""The files that a user names to a command, as after -o and --figure. They follow the rule of folders."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from .._support.atomic import PathLike, user_path
from .._support.output_folder import OutputFolder
from ..errors import InputError
from .common import overwriting


def check_named_files(paths: Iterable[Path | None], inputs: Sequence[PathLike]) -> None:
    """Refuse now what `named_files` would refuse after the work. A file that was not asked for is None."""
    refusals = []
    for folder in _folders(paths).values():
        try:
            folder.check(folder.only or (), inputs)
        except InputError as error:
            refusals.append(str(error))
    if refusals:
        raise InputError(". And it ".join(refusals))


def check_figure(figure: Path | None, output: Path | None = None) -> None:
    """Refuse a figure's name that ends in no known format, or that is the name after -o too."""
    if figure is None:
        return
    from matplotlib.backend_bases import FigureCanvasBase

    from .._support.arguments import one_of

    # Many disks take no notice of case.
    if output and os.path.realpath(output).casefold() == os.path.realpath(figure).casefold():
        raise InputError(f"-o and --figure both name {output}; give each a file of its own")
    one_of("the figure's format", figure.suffix[1:].lower(), FigureCanvasBase.get_supported_filetypes())


@contextmanager
def named_files(paths: Sequence[Path | None], inputs: Sequence[PathLike]) -> Iterator[list[Any]]:
    """Yield where to write each file, or None for None. None of them appears before all are written."""
    with ExitStack() as stack:
        scratch = {
            place: stack.enter_context(each.writing(inputs)) for place, each in _folders(paths).items()
        }
        yield [path and scratch[_place(path)] / path.name for path in paths]


def _folders(paths: Iterable[Path | None]) -> dict[str, OutputFolder]:
    """Return the files' folders. Each comes once and in a fixed order, since each is locked in turn."""
    writer = f"mdlshape {click.get_current_context().command.name}"
    asked = [path for path in paths if path]
    folders = {}
    for path in sorted(asked, key=_place):
        names = [other.name for other in asked if _place(other) == _place(path)]
        folders[_place(path)] = OutputFolder(path.parent, writer, overwriting(), only=names, chosen=True)
    return folders


def _place(path: Path) -> str:
    return os.path.realpath(user_path(path).parent)
