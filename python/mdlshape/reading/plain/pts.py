"""The .pts files of face and appearance models: a count, and points between braces."""

import re
from pathlib import Path

from ...errors import InputError
from ...specimens.parts import UNNAMED
from ..options import Options
from ..records import USUALLY_LANDMARKS, Frame, Record, Specimen, Tag, Trace
from .numbers import numbers_in


def outlines(text: str, path: Path, options: Options) -> list[Record]:
    """Return the file's one list of points."""
    if not (match := re.search(r"n_points\s*:\s*(\d{1,12})[^{]*\{([^}]*)\}", text, re.IGNORECASE)):
        raise InputError("it needs a count after n_points, and its points between { and }")
    numbers = numbers_in(match[2], text.count("\n", 0, match.start(2)) + 1)
    if len(numbers) != 2 * int(match[1]):
        raise InputError(f"n_points is {match[1]}, but {len(numbers)} numbers follow; a point is x and y")
    return [Specimen(Tag(), {UNNAMED: Trace(numbers.reshape(-1, 2), USUALLY_LANDMARKS)}, Frame(y_down=True))]
