"""Text in a CSV file that a spreadsheet must not take for a formula."""

import re

_FORMULA = re.compile(r"'*\s*[-=+@]")


def guarded(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    """Undo `guarded`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
