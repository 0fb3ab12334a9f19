"""The options with which every command reads outlines."""

import functools
from collections.abc import Callable
from typing import Any

import click

from ..io.constants import LAYOUTS, OBJECTS

# Keyed by the arguments of read_outlines.
_OPTIONS: dict[str, dict[str, Any]] = {
    "part": {
        "metavar": "PART",
        "multiple": True,
        "help": "Read only this part of each specimen. Repeatable.",
    },
    "objects": {
        "type": click.Choice(OBJECTS),
        "help": "Whether the objects of an image are the parts of a specimen, or each a specimen.",
    },
    "label": {"metavar": "COLUMN", "help": "The column or GeoJSON property that holds each outline's group."},
    "groups": {
        "metavar": "FILE",
        "help": "A table with a row for each specimen. All its columns are kept; --label picks the groups.",
    },
    "keep": {"metavar": "LABEL", "multiple": True, "help": "Read only outlines with this label. Repeatable."},
    "drop": {"metavar": "LABEL", "multiple": True, "help": "Leave out outlines with this label. Repeatable."},
    "skip_bad": {"is_flag": True, "help": "Leave out bad outlines and files, with a note of each."},
    "skip_border": {"is_flag": True, "help": "Leave out objects that the border of their image cuts."},
    "name_column": {
        "metavar": "COLUMN",
        "multiple": True,
        "help": "The column that names outlines. Repeatable.",
    },
    "xy_columns": {
        "metavar": "X Y",
        "nargs": 2,
        "help": "The columns of x and y, by title or number from 1.",
    },
    "layout": {
        "metavar": "LAYOUT",
        "type": click.Choice(LAYOUTS),
        "help": f"Of a bare matrix: {', '.join(LAYOUTS)}.",
    },
    "variable": {"metavar": "NAME", "help": "The Matlab or .npz variable, or the Excel sheet, to read."},
    "y_axis": {"type": click.Choice(["up", "down"]), "help": "Which way y points in inputs that do not say."},
    "scale": {"help": "Whether to multiply by a TPS file's SCALE.  [default: yes]"},
    "decimal": {"type": click.Choice([".", ","]), "help": "The decimal mark, if a table leaves it in doubt."},
    "encoding": {"metavar": "NAME", "help": "Of text that is neither Unicode nor Western European."},
}


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options of `read_outlines`. The command gets those that were given as one dict, `reading`."""

    @functools.wraps(command)
    def with_reading(**options: Any) -> Any:
        values = {name: options.pop(f"reading_{name}") for name in _OPTIONS}
        return command(
            reading={name: value for name, value in values.items() if value not in (None, ())}, **options
        )

    for name, settings in reversed(_OPTIONS.items()):
        flag = "--scale/--no-scale" if name == "scale" else f"--{name.replace('_', '-')}"
        click.option(flag, f"reading_{name}", default=None, **settings)(with_reading)
    return with_reading
