"""The command line. Each module of `commands` holds one command, and imports what it needs when it runs."""

import atexit
import gc
import io
import os
import pkgutil
import sys
import warnings
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

import click

from ..errors import InputError, collected_notices, for_command_line
from . import commands
from .common import OVERWRITE_OPTION


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command = getattr(import_module(f"{commands.__name__}.{cmd_name}"), cmd_name)
        if OVERWRITE_OPTION not in command.params:
            command.params.append(OVERWRITE_OPTION)
        return command

    def main(self, *arguments: Any, **options: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack the letters of a name.
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            # The readers expand patterns. Click would do so to options and formulas too.
            return super().main(*arguments, windows_expand_args=False, **options)
        except OSError as error:  # Readers and writers name their own errors, which leaves those of printing.
            place = error.filename or ("cannot write to standard output" if error.errno else "the system")
            with suppress(OSError):
                click.echo(f"Error: {place}: {error.strerror or error}", err=True)
            with suppress(OSError):  # Python would try to print the rest at exit.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)

    def invoke(self, ctx: click.Context) -> Any:
        # A command finds the run's notices in `ctx.obj`. Each is printed once, as others' warnings are too.
        with collected_notices(cache(_echo_note)) as ctx.obj:
            usual, warnings.showwarning = warnings.showwarning, _echo_note
            try:
                return super().invoke(ctx)
            except InputError as error:
                raise click.ClickException(for_command_line(error)) from None
            except MemoryError:
                raise click.ClickException("there is not enough memory for this job") from None
            finally:
                warnings.showwarning = usual


def _echo_note(message: object, *_: object, **__: object) -> None:
    click.echo(f"Note: {for_command_line(message)}", err=True)


def _show_version(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo(f"mdlshape, version {import_module('mdlshape._core').__version__}")
        ctx.exit()


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version and exit.",
)
def main() -> None:
    """Statistical shape models of 2D outlines. Start with: mdlshape fit INPUT -o DIR."""
    # Imports make many objects and no garbage. Searching them for some, then and at exit, slows a small job.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    # OpenBLAS's idle threads otherwise spin for a tenth of a second at a time, on cores that we need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
