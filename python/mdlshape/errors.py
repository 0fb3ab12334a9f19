"""The one error type and the one warning type."""

import warnings
from collections.abc import Sequence


class InputError(ValueError):
    """The input cannot be used. The message names the file, line or outline, and the cause."""


class Notice(UserWarning):
    """Part of the input was left out, or needs a look."""


def notify(message: str) -> None:
    """Warn with a `Notice`."""
    warnings.warn(message, Notice, stacklevel=3)


def listed(names: Sequence[object], most: int = 5) -> str:
    """Return the first few names as text for a message, with a count of the rest."""
    text = ", ".join(repr(str(name)) for name in names[:most])
    return text if len(names) <= most else f"{text} and {len(names) - most:,} more"
