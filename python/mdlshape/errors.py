"""The error for bad input, and the warning for input that needs a look."""

import re
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)

# Messages give an option as Python spells it, and then in brackets as the command line does.
_BOTH_SPELLINGS = re.compile(
    r"\b[a-z_]+=(?:'[^']*'|\[\]|\w+)? \((--[a-z][^()]*)\)|\b([a-z]+) \((--\2)\)|(--[a-z-]+) \([a-z_]+=\w+\)"
)


class InputError(ValueError):
    """The input cannot be used. The message names the file, line or outline, and the cause."""


class Question(InputError):
    """The input could mean several things. The message names the `option` by which the user says which."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option

    @classmethod
    def of_all(cls, questions: Sequence["Question"]) -> "Question":
        """Return one error that lists these."""
        if len(questions) == 1:
            return questions[0]
        lines = [f"{number}. {question}" for number, question in enumerate(questions, 1)]
        return cls(
            "\n".join([f"the input leaves {len(questions)} questions open:", *lines]), questions[0].option
        )


class Notice(UserWarning):
    """Part of the input was left out, or needs a look."""


class NotFittedError(InputError, AttributeError):
    """An estimator was used before `fit`. It is scikit-learn's error of this name too, if that is loaded."""

    def __reduce__(self) -> tuple[Any, ...]:
        return not_fitted, self.args


def not_fitted(message: str) -> NotFittedError:
    """Return the error for an unfitted estimator. Whoever catches scikit-learn's has imported it."""
    if (exceptions := sys.modules.get("sklearn.exceptions")) is None:
        return NotFittedError(message)
    return type("NotFittedError", (NotFittedError, exceptions.NotFittedError), {})(message)


def notify(message: str) -> None:
    """Warn with a `Notice`, unless notices are being collected."""
    if listener := _listener.get():
        listener(message)
    else:
        warnings.warn(message, Notice, stacklevel=3)


@contextmanager
def collected_notices(echo: Callable[[str], object] | None = None) -> Iterator[list[str]]:
    """Yield a list that takes this thread's notices in place of `warnings`. `echo` hears each at once.

    Unlike `warnings.catch_warnings`, it leaves other threads alone.
    """
    notices: list[str] = []

    def keep(message: str) -> None:
        notices.append(message)
        if echo:
            echo(message)

    token = _listener.set(keep)
    try:
        yield notices
    finally:
        _listener.reset(token)


def for_command_line(message: object) -> str:
    """Return a message with only the command line's spelling of each option."""
    return _BOTH_SPELLINGS.sub(lambda match: match[1] or match[3] or match[4], str(message))


def listed(names: Sequence[object], most: int = 5) -> str:
    """Return the first few names as text for a message, with a count of the rest."""
    text = ", ".join(repr(str(name)) for name in names[:most])
    return text if len(names) <= most else f"{text} and {len(names) - most:,} more"
