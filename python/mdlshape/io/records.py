"""What every format's reader gives: a record for each outline, sound or not."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from .._support import limits
from ..specimens.packing import Floats

# Notes that several formats share.
PIECES = "only the largest of several pieces was kept"
HOLES = "holes were left out"
NOT_OUTLINES = "boxes, lines and points were left out"

_NO_POINTS = np.empty((0, 2))


@dataclass(slots=True)
class Record:
    """One outline as its file has it. Fields that `Outlines` has too mean the same.

    Attributes:
        name: None to be named after the file.
        place: Where it is in the file, for messages.
        scale: What its coordinates are to be multiplied by, if the file says.
        applied_scale: What they were multiplied by before the file was written.
        part: Which of its specimen's curves this is, where a format has such.
        specimen: Equal among the parts of one specimen.
        spare: True of a part that is read only on request.
        problem: Why it cannot be used.
        notes: What the user should be told about it.
        is_outline: False for a point, a box or the like, which is left out with a notice.
    """

    points: Floats = field(default_factory=lambda: _NO_POINTS)
    name: str | None = None
    place: str = ""
    label: str | None = None
    closed: bool | None = None
    y_down: bool | None = None
    landmarks: Floats | None = None
    at_border: bool | None = None
    scale: float | None = None
    applied_scale: float = 1.0
    image_height: float = np.nan
    part: str | None = None
    specimen: object = None
    spare: bool = False
    problem: str | None = None
    notes: tuple[str, ...] = ()
    is_outline: bool = True
    file: Path | None = None

    def complaint(self) -> str:
        """Return the problem, after the file, the place and the name."""
        who = ", ".join(filter(None, [self.place, self.name and f"outline {self.name!r}"]))
        return ": ".join(str(piece) for piece in (self.file, who, self.problem) if piece)


def largest(pieces: Sequence[Floats], closed: bool | None, **known: Any) -> Record:
    """Return the piece with the most area or, if they are open, the most length. The rest get a note."""
    if len(pieces) < 2:
        return Record(pieces[0] if pieces else _NO_POINTS, closed=closed, **known)
    notes = (PIECES,)
    return Record(max(pieces, key=_area if closed else _length), closed=closed, notes=notes, **known)


def left_out(why: str = NOT_OUTLINES, **known: Any) -> Record:
    """Return the record of something that is not an outline."""
    return Record(is_outline=False, notes=(why,), **known)


def ellipse(centre: Floats, radii: Floats) -> Floats:
    """Return points round an upright ellipse, close enough that the chords stray by 0.03% of a radius."""
    angles = np.linspace(0, 2 * np.pi, 128, endpoint=False)
    return centre + radii * np.column_stack([np.cos(angles), np.sin(angles)])


def image_stem(path: str) -> str:
    """Return the name of an image that a file refers to, without its folders, of any system, or ending."""
    return PureWindowsPath(path).stem


def as_height(value: Any) -> float:
    """Return the height that a file claims for an image, or NaN if it cannot be one."""
    return float(value) if isinstance(value, int | float) and 1 <= value <= limits.PIXELS else np.nan


def _area(points: Floats) -> float:
    x, y = (points - points[:1]).T
    return abs(x[:-1] @ y[1:] - x[1:] @ y[:-1])


def _length(points: Floats) -> float:
    return np.hypot(*np.diff(points, axis=0).T).sum()
