"""What a user can say about files that do not say it themselves."""

import codecs
from collections.abc import Iterable
from dataclasses import dataclass

from ..arguments import one_of
from ..errors import InputError
from .constants import LAYOUTS

Choice = str | int


@dataclass(frozen=True)
class Options:
    """The options of `read_outlines` that the readers of single files need."""

    label: Choice | None = None
    name_column: tuple[str, ...] = ()
    xy_columns: tuple[str, ...] = ()
    layout: str | None = None
    variable: str | None = None
    decimal: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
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
