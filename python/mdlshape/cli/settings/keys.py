"""What reading and writing a settings file agree on: its keys, its paths and its mark of a decision."""

import glob
import json
import os
from pathlib import Path
from typing import Any
from zlib import crc32

import click

from ..._support.atomic import user_path

INPUTS = "inputs"
OWN_IMAGES = "(the photographs)"
"""The value of --images where no folder follows it."""
SCHEDULER = "scheduler"
"""Never taken from a file, which may be a stranger's: a cluster can run code on whoever connects to it."""


def parameters_of(command: click.Command) -> dict[str, click.Parameter]:
    """Return a command's argument and options by their keys, such as "n_marks" for --n-marks."""
    return {
        max(parameter.opts, key=len).lstrip("-").replace("-", "_"): parameter
        for parameter in command.params
        if parameter.expose_value
    }


def argument_of(parameter: click.Parameter) -> str:
    """Return the name of the library's argument that an option sets."""
    return str(parameter.name).removeprefix("reading_")


def takes_paths(parameter: click.Parameter) -> bool:
    """Return whether the values of a parameter name files, folders or patterns."""
    return isinstance(parameter.type, click.Path) or parameter.metavar in ("FILE", "FOLDER", "INPUT...")


def path_from(folder: Path, given: Any) -> str:
    """Return a path or a pattern that was given in an absolute `folder`, so that it holds anywhere."""
    if given == OWN_IMAGES:
        return OWN_IMAGES
    path = user_path(given)
    while path.parts[:1] == ("..",):
        folder, path = folder.resolve().parent, Path(*path.parts[1:])
    is_pattern = glob.has_magic(str(path)) and not os.path.lexists(folder / path)
    return str(Path(glob.escape(str(folder)), path) if is_pattern else folder / path)


def decision_mark(key: str, value: Any) -> str:
    """Return the comment that follows a decided value. It no longer matches once the value is edited."""
    return f"decided ({crc32(json.dumps([key, value], sort_keys=True, default=str).encode()):08x})"
