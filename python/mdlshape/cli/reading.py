"""The options with which every command reads outlines."""

from collections.abc import Callable
from typing import Any


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options of `read_outlines`. The command gets them as one dict, named `reading`."""
    import functools

    @functools.wraps(command)
    def with_reading(**options: Any) -> Any:
        return command(reading={}, **options)

    return with_reading
