"""What a user can say about files that do not say it themselves."""

import codecs
import math
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._support.arguments import one_of
from .._support.atomic import user_path
from ..errors import InputError
from ..specimens.parts import ENDS, EndsLike
from .constants import CUTS, LAYOUTS, OBJECTS, PIECES

Choice = str | int


@dataclass(frozen=True)
class Options:
    """The options of `read_outlines`, checked. The table of `groups` goes beside them, and takes `label`."""

    part: tuple[str, ...] = ()
    objects: str | None = None
    pieces: str | None = None
    label: tuple[str, ...] = ()
    key: str | None = None
    key_pattern: re.Pattern[str] | None = None
    match_case: bool = False
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    skip_bad: bool = False
    skip_border: bool | None = False
    ends: EndsLike = None
    cut: str | None = None
    drop_landmarks: tuple[str, ...] = ()
    links: Path | tuple[Any, ...] = ()
    missing: tuple[float, ...] | None = None
    name_column: tuple[str, ...] = ()
    xy_columns: tuple[str, ...] = ()
    layout: str | None = None
    variable: str | None = None
    slices: tuple[range, ...] = ()
    channel: tuple[range, ...] = ()
    image_size: tuple[float, float] | None = None
    y_axis: str | None = None
    traced_on: str | None = None
    scale: bool = True
    spacing: tuple[float | str, ...] = ()
    ruler: str | float | None = None
    unit: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    groups_file: Path | None = None

    @classmethod
    def of(cls, **given: Any) -> "Options":
        """Return the options from the forms in which users give them."""
        for name in ("part", "label", "keep", "drop", "drop_landmarks", "name_column", "xy_columns"):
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
        if given.get("key") is not None:
            given["key"] = str(given["key"])
        given["key_pattern"] = _pattern(given.get("key_pattern"))
        given["missing"] = _codes(given.get("missing"))
        given["links"] = _links(given.get("links"))
        return cls(**given)

    @property
    def own_files(self) -> tuple[Path, ...]:
        """The resolved paths of the files that options name, which hold no outlines."""
        return tuple(file for file in (self.groups_file, self.links) if isinstance(file, Path))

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
        one_of("cut", self.cut, (None, *CUTS))
        one_of("y_axis", self.y_axis, (None, "up", "down"))
        one_of("traced_on", self.traced_on, (None, "upright", "stored"))
        one_of("layout", self.layout, (None, *LAYOUTS))
        one_of("decimal", self.decimal, (None, ".", ","))
        if len(self.xy_columns) not in (0, 2) or len(set(self.xy_columns)) == 1:
            raise InputError(f"xy_columns must be two columns, x and y, not {self.xy_columns!r}")
        if len(self.spacing) > 2 or not all(isinstance(s, str) or 0 < s < math.inf for s in self.spacing):
            raise InputError(f"{option('spacing')} must be one positive number or column, or two for x and y")
        if self.ruler is not None and (self.spacing or not self.scale):
            other = option("spacing") if self.spacing else "scale=False (--no-scale)"
            raise InputError(f"{option('ruler')} sets the scale, so it cannot go with {other}")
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


def _pattern(text: Any) -> re.Pattern[str] | None:
    try:
        return None if text is None else re.compile(text)
    except (re.error, TypeError) as error:
        raise InputError(f"{option('key_pattern')} must be a regular expression: {error}") from None


def _codes(given: Any) -> tuple[float, ...] | None:
    if given is None:
        return None
    codes = [_number_or_title(text) for text in as_texts(given) if text != "none"]
    numbers = tuple(code for code in codes if isinstance(code, float))
    if len(numbers) < len(codes):
        raise InputError(f"{option('missing')} must be numbers or 'none', not {given!r}")
    return numbers


def _links(given: Any) -> Path | tuple[Any, ...]:
    if isinstance(given, str | os.PathLike):
        return user_path(given).resolve()
    if given is not None and not isinstance(given, Iterable):
        raise InputError(f"{option('links')} must be a file or pairs of landmarks, not {given!r}")
    return () if given is None else tuple(given)


def _number_or_title(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def option(name: str) -> str:
    """Return the words for an option in a message, for users of Python and of the command line alike."""
    return f"{name}= (--{name.replace('_', '-')})"
