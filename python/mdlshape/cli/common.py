"""The options and the progress bar that the commands share."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from .._support.arguments import Progress

_OVERWRITE = "mdlshape.overwrite"

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

folder_option = click.option("-o", "--output", required=True, type=FOLDER, help="Folder to write to.")
threads_option = click.option(
    "--threads", type=int, help="Use at most this many threads.  [default: all cores]"
)


def together(*options: Callable[..., Any]) -> Callable[..., Any]:
    """Return one decorator that adds these options, in this order."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


class ByPartOption(click.Option):
    """An option that takes one value of a `kind`, or PART=VALUE for each of some parts to give a dict."""

    def __init__(self, flags: Sequence[str], kind: click.ParamType, word: str, help: str) -> None:
        super().__init__(flags, metavar=f"[PART=]{word}", multiple=True, callback=self._by_part, help=help)
        self.kind = kind

    def _by_part(self, ctx: click.Context, _: click.Parameter, texts: tuple[str, ...]) -> Any:
        split = [text.rpartition("=") for text in texts]
        values = {part if sign else None: self.kind.convert(value, self, ctx) for part, sign, value in split}
        if None in values and len(values) > 1:
            raise click.BadParameter("give either one value for all parts, or PART=VALUE for each", ctx, self)
        return values.get(None, values or None)


def by_part_option(flag: str, kind: click.ParamType, word: str, help: str) -> Callable[..., Any]:
    """Return the decorator of a `ByPartOption`, whose help calls a value `word`."""
    return click.option(flag, cls=ByPartOption, kind=kind, word=word, help=help)


ends_option = by_part_option(
    "--ends",
    click.Choice(["closed", "fixed", "free", "points"], case_sensitive=False),
    "ENDS",
    "One of closed, fixed (open, the ends correspond), free (open, the ends are to be found) and points"
    " (landmarks, which do not slide). Repeatable with PART=.  [default: from the input]",
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Return the options that the user set, so that the library's defaults hold for the rest."""
    return {name: value for name, value in options.items() if value is not None}


def _note_overwrite(ctx: click.Context, _: click.Parameter, overwrite: bool) -> None:
    ctx.meta[_OVERWRITE] = overwrite


OVERWRITE_OPTION = click.Option(
    ["--overwrite"],
    is_flag=True,
    expose_value=False,
    callback=_note_overwrite,
    help="Replace files that this command did not write, or that were edited. Inputs are never replaced.",
)
"""Every command is given this option, and asks `overwriting` for its value."""


def overwriting() -> bool:
    """Return whether the running command was given --overwrite."""
    return click.get_current_context().meta.get(_OVERWRITE, False)


@contextmanager
def progress_bar(title: str) -> Iterator["Progress"]:
    """Yield a progress callback, whose bar shows on a terminal once the work has taken a second."""
    due = time.monotonic() + 1
    bars: list[Any] = []

    def show(fraction: float) -> None:
        if not bars and time.monotonic() > due:
            from tqdm import tqdm

            layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}"
            bars.append(tqdm(desc=title, total=1.0, leave=False, disable=None, bar_format=layout))
        for bar in bars:
            bar.update(fraction - bar.n)

    try:
        yield show
    finally:
        for bar in bars:
            bar.close()
