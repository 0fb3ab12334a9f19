"""The options with which every command reads outlines."""

import functools
from collections.abc import Callable
from typing import Any

import click

from ..reading.constants import CUTS, LAYOUTS, OBJECTS, PIECES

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
    "pieces": {
        "type": click.Choice(PIECES),
        "help": "What counts as an object, where one value or shape comes in several pieces.",
    },
    "label": {
        "metavar": "COLUMN",
        "multiple": True,
        "help": "The column or GeoJSON property that holds each outline's group. Repeatable.",
    },
    "groups": {
        "metavar": "FILE",
        "help": "A table with a row for each specimen. All its columns are kept; --label picks the groups.",
    },
    "key": {
        "metavar": "COLUMN",
        "help": "The column of --groups that has the names.  [default: the one that does]",
    },
    "key_pattern": {
        "metavar": "REGEX",
        "help": "Its first group is the part of a name that --groups has a row for, as in '(.*)_barb'.",
    },
    "match_case": {"is_flag": True, "help": "Tell levels apart that differ only in their capitals."},
    "keep": {"metavar": "LABEL", "multiple": True, "help": "Read only outlines with this label. Repeatable."},
    "drop": {"metavar": "LABEL", "multiple": True, "help": "Leave out outlines with this label. Repeatable."},
    "skip_bad": {"is_flag": True, "help": "Leave out bad outlines and files, with a note of each."},
    "skip_border": {"help": "Whether to leave out objects that the border cuts.  [default: keep]"},
    "cut": {
        "type": click.Choice(CUTS),
        "help": "Where to open closed outlines, to model them as open curves.",
    },
    "drop_landmarks": {
        "metavar": "LANDMARK",
        "multiple": True,
        "help": "Leave out this landmark, by name or number from 1. Repeatable.",
    },
    "links": {
        "metavar": "FILE",
        "help": "A wireframe for figures: two landmarks on each line, by name or number.",
    },
    "missing": {
        "metavar": "CODE",
        "multiple": True,
        "help": "The number that is x and y of a missing landmark, or none. Repeatable.",
    },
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
    "slices": {
        "metavar": "N",
        "multiple": True,
        "help": "Of a volume or stack: 12, 10-14 or all. Repeatable.",
    },
    "channel": {
        "metavar": "N",
        "multiple": True,
        "help": "Of an image: a number from 1, or all. Repeatable.",
    },
    "image_size": {
        "metavar": "W H",
        "nargs": 2,
        "help": "Of the images of YOLO labels, if they are not at hand.",
    },
    "y_axis": {"type": click.Choice(["up", "down"]), "help": "Which way y points in inputs that do not say."},
    "traced_on": {
        "type": click.Choice(["upright", "stored"]),
        "help": "How images that have an orientation tag were shown when they were traced.",
    },
    "scale": {"help": "Whether to apply the scale or pixel spacing that files state.  [default: yes]"},
    "spacing": {
        "metavar": "SIZE",
        "multiple": True,
        "help": "The side of a pixel, or the column that holds it. Give it twice for width and height.",
    },
    "ruler": {
        "metavar": "LENGTH",
        "help": "Of one square of the scale bar on photographs, or one division of their ruler: '10 mm'.",
    },
    "unit": {"metavar": "UNIT", "help": "The unit of sizes and of --spacing, such as mm or um."},
    "decimal": {"type": click.Choice([".", ","]), "help": "The decimal mark, if a table leaves it in doubt."},
    "encoding": {"metavar": "NAME", "help": "Of text that is neither Unicode nor Western European."},
}
_FLAGS = {
    "drop_landmarks": "--drop-landmark",
    "scale": "--scale/--no-scale",
    "skip_border": "--skip-border/--keep-border",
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
        flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
        click.option(flag, f"reading_{name}", default=None, **settings)(with_reading)
    return with_reading
