"""What a user can say about files that do not say it themselves."""

import codecs
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._support.arguments import one_of
from ..errors import InputError
from .constants import LAYOUTS

Choice = str | int


@dataclass(frozen=True)
class Options:
    """The options of `read_outlines`, checked."""

    part: str | None = None
    label: Choice | None = None
    groups: dict[str, str] | None = None
    groups_file: Path | None = None
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    skip_bad: bool = False
    skip_border: bool = False
    ends: str | None = None
    name_column: tuple[str, ...] = ()
    xy_columns: tuple[str, ...] = ()
    layout: str | None = None
    variable: str | None = None
    y_axis: str | None = None
    scale: bool = True
    decimal: str | None = None
    encoding: str | None = None

    @classmethod
    def of(cls, part: Choice | None = None, **given: Any) -> "Options":
        """Return the options from the forms in which users give them."""
        for name in ("keep", "drop", "name_column", "xy_columns"):
            given[name] = as_texts(given.get(name))
        if (groups := given.get("groups")) is not None:
            from .groups import read_groups

            given["groups"] = read_groups(groups, given.pop("label", None), given.get("encoding"))
            given["groups_file"] = None if isinstance(groups, Mapping) else Path(groups).resolve()
        return cls(None if part is None else str(part), **given)

    @property
    def describe_tables(self) -> bool:
        """Whether any option says how a table is to be read."""
        columns = self.label is not None or self.name_column or self.xy_columns
        return bool(columns or self.layout or self.variable or self.decimal or self.encoding)

    def __post_init__(self) -> None:
        one_of("y_axis", self.y_axis, (None, "up", "down"))
        one_of("layout", self.layout, (None, *LAYOUTS))
        one_of("decimal", self.decimal, (None, ".", ","))
        if len(self.xy_columns) not in (0, 2) or len(set(self.xy_columns)) == 1:
            raise InputError(f"xy_columns must be two columns, x and y, not {self.xy_columns!r}")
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


def option(name: str) -> str:
    """Return the words for an option in a message, for users of Python and of the command line alike."""
    return f"{name}= (--{name.replace('_', '-')})"
