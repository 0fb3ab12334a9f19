"""NTSYS matrices: a row for each specimen or, with two columns, for each point of one."""

import re
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...specimens.packing import Floats
from ...specimens.parts import UNNAMED
from ..options import Options
from ..records import USUALLY_LANDMARKS, Record, Specimen, Tag, Trace, check_count, named_points
from .numbers import numbers_in

_COMMENT = re.compile(r"""^[ \t]*["'].*""", re.MULTILINE)
# The kind of matrix, its rows and columns with the places of their labels, and the code for a missing value.
_HEADER = re.compile(
    r"\s*1[ \t]+(\d{1,12})([LBE]?)[ \t]+(\d{1,12})(L?)[ \t]+(?:0|1[ \t]+([-+]?\d+\.?\d*))(.*)", re.IGNORECASE
)


def outlines(text: str, path: Path, options: Options) -> list[Record]:
    """Return the specimens of a rectangular matrix."""
    text = _COMMENT.sub("", text.rstrip("\x1a"))
    if not (header := _HEADER.match(text)):
        raise InputError("it does not begin as a rectangular NTS matrix does, such as '1 20L 16 0 DIM=2'")
    rows, columns, labelled = int(header[1]), int(header[3]), header[2].upper()
    if columns % 2 or re.search(r"dim\s*=\s*3", header[6], re.IGNORECASE):
        raise InputError("its points are 3D, and outlines are 2D")
    check_count(rows if columns > 2 else 1)
    words = text[header.end() :].split()
    first = (rows if labelled == "L" else 0) + (columns if header[4] else 0)
    width = columns + 1 if labelled in ("B", "E") else columns
    if len(words) != first + rows * width or not rows * columns:
        raise InputError(f"its header calls for {first + rows * width} labels and numbers, not {len(words)}")
    names, words = words[:rows], words[first:]
    if width > columns:
        labels = slice(0 if labelled == "B" else columns, None, width)
        names = words[labels]
        del words[labels]
    try:
        shapes = _numbers(words).reshape(1 if columns == 2 else rows, -1, 2)
    except ValueError:
        word = next((word for word in words if not re.fullmatch(r"[-+.,\de]+|na", word.lower())), words[0])
        raise InputError(f"it has {word[:40]!r} in place of a number") from None
    shapes[shapes == float(header[5] or "nan")] = np.nan
    if columns == 2:
        return [Specimen(Tag(), {UNNAMED: named_points(shapes[0], tuple(names) if labelled else ())})]
    return [
        Specimen(
            Tag(name if labelled else None, f"specimen {number}"), {UNNAMED: Trace(shape, USUALLY_LANDMARKS)}
        )
        for number, (shape, name) in enumerate(zip(shapes, names, strict=False), 1)
    ]


def _numbers(words: list[str]) -> Floats:
    try:
        return np.array(words, float)
    except ValueError:
        return numbers_in(" ".join(words), 0)
