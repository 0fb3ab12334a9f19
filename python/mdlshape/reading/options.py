"""What a user can say about files that do not say it themselves."""

import codecs
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .._support.arguments import one_of
from ..errors import InputError
from ..specimens.parts import ENDS, EndsLike
from .constants import LAYOUTS, OBJECTS, PIECES

Choice = str | int


@dataclass(frozen=True)
class SpecimenTable:
    """The table that `groups` gives.

    Attributes:
        rows: The row of each name.
        columns: The cells of each column, by title.
        labels: The group of each row, if a column holds them.
        title: That of the column of names.
        by_position: Whether the names are only row numbers.
    """

    rows: dict[str, int]
    columns: dict[str, list[Any]]
    labels: list[str] | None
    file: Path | None
    title: str
    by_position: bool


@dataclass(frozen=True)
class Options:
    """The options of `read_outlines`, checked."""

    part: tuple[str, ...] = ()
    objects: str | None = None
    pieces: str | None = None
    label: tuple[str, ...] = ()
    groups: SpecimenTable | None = None
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    skip_bad: bool = False
    skip_border: bool | None = None
    ends: EndsLike = None
    name_column: tuple[str, ...] = ()
    xy_columns: tuple[str, ...] = ()
    layout: str | None = None
    variable: str | None = None
    slices: tuple[range, ...] = ()
    channel: tuple[range, ...] = ()
    image_size: tuple[float, float] | None = None
    y_axis: str | None = None
    scale: bool = True
    spacing: tuple[float | str, ...] = ()
    unit: str | None = None
    decimal: str | None = None
    encoding: str | None = None

    @classmethod
    def of(cls, **given: Any) -> "Options":
        """Return the options from the forms in which users give them."""
        for name in ("part", "label", "keep", "drop", "name_column", "xy_columns"):
            given[name] = as_texts(given.get(name))
        for name in ("slices", "channel"):
            given[name] = as_runs(given.get(name), name)
        if sides := tuple(map(_number_or_title, as_texts(given.get("image_size")))):
            if len(sides) != 2 or not all(isinstance(side, float) and 1 <= side < math.inf for side in sides):
                raise InputError(f"{option('image_size')} must be a width and a height in pixels")
            given["image_size"] = sides
        given["spacing"] = tuple(map(_number_or_title, as_texts(given.get("spacing"))))
        given["part"] = tuple(dict.fromkeys(given["part"]))
        if isinstance(ends := given.get("ends"), Mapping):
            given["ends"] = {str(name): kind for name, kind in ends.items()}
        groups = given.pop("groups", None)
        options = cls(**given)
        if groups is None:
            return options
        from .sets.groups import read_groups

        table = read_groups(groups, options.label, options.encoding, options.decimal)
        return replace(options, groups=table, label=())

    @property
    def groups_file(self) -> Path | None:
        """The resolved path of the table of groups, which holds no outlines."""
        return None if self.groups is None else self.groups.file

    @property
    def wants_parts(self) -> bool:
        """Whether the options say that specimens have parts."""
        by_ends = self.objects is None and isinstance(self.ends, Mapping) and len(self.ends) > 1
        return self.objects == "parts" or bool(self.part) or by_ends

    def ends_of(self, part: str, stated: str | None, several: bool) -> str | None:
        """Return the ends of a part: those that the user asks for, or else those that its source states."""
        if not isinstance(self.ends, Mapping):
            # As in `correspond`, one word for several parts does not join up loose points.
            return stated if several and stated == "points" else self.ends or stated
        alone = not several and len(self.ends) == 1
        return next(iter(self.ends.values())) if alone else self.ends.get(part, stated)

    @property
    def describe_tables(self) -> bool:
        """Whether any option says how a table is to be read."""
        columns = self.label or self.name_column or self.xy_columns
        return bool(columns or self.layout or self.variable or self.decimal or self.encoding)

    def __post_init__(self) -> None:
        one_of("objects", self.objects, (None, *OBJECTS))
        one_of("pieces", self.pieces, (None, *PIECES))
        if self.part and self.objects == "specimens":
            raise InputError(
                f"{option('part')} picks among parts, so {option('objects')} cannot be 'specimens'"
            )
        for kind in self.ends.values() if isinstance(self.ends, Mapping) else [self.ends]:
            one_of("ends", kind, (None, *ENDS))
        one_of("y_axis", self.y_axis, (None, "up", "down"))
        one_of("layout", self.layout, (None, *LAYOUTS))
        one_of("decimal", self.decimal, (None, ".", ","))
        if len(self.xy_columns) not in (0, 2) or len(set(self.xy_columns)) == 1:
            raise InputError(f"xy_columns must be two columns, x and y, not {self.xy_columns!r}")
        if len(self.spacing) > 2 or not all(isinstance(s, str) or 0 < s < math.inf for s in self.spacing):
            raise InputError(f"{option('spacing')} must be one positive number or column, or two for x and y")
        try:
            codecs.encode("", self.encoding or "utf-8")
        except (LookupError, TypeError):
            raise InputError(f"there is no encoding called {self.encoding!r}") from None


def as_texts(choices: Choice | Iterable[Choice] | None) -> tuple[str, ...]:
    """Return none, one or several choices as a tuple of text."""
    if choices is None:
        return ()
    several = isinstance(choices, Iterable) and not isinstance(choices, str)
    return tuple(map(str, choices if several else [choices]))  # type: ignore[arg-type]


def as_runs(choices: Choice | Iterable[Choice] | None, name: str) -> tuple[range, ...]:
    """Return the numbers that the option of this name gives."""
    return tuple(_numbers(text, name) for text in as_texts(choices))


def chosen_numbers(runs: tuple[range, ...], count: int, noun: str, what: object = "it") -> list[int]:
    """Return those of the numbers from 1 to `count` that are in the runs, or all if there is no run."""
    if last := max((run.start for run in runs if run.start > count), default=0):
        raise InputError(f"{what} has {count} {noun}s, so it has no {noun} {last}")
    return [number for number in range(1, count + 1) if not runs or any(number in run for run in runs)]


def _numbers(text: str, name: str) -> range:
    match = re.fullmatch(r"all|([1-9][0-9]{0,8})(?:-([0-9]{1,9}))?", text)
    if not (numbers := match and range(int(match[1] or 1), int(match[2] or match[1] or 10**9) + 1)):
        raise InputError(f"{option(name)} is {text!r}, not a number from 1, a run such as 3-7, or 'all'")
    return numbers


def _number_or_title(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def option(name: str) -> str:
    """Return the words for an option in a message, for users of Python and of the command line alike."""
    return f"{name}= (--{name.replace('_', '-')})"
