"""What every format's reader gives: a record for each curve or set of points, sound or not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import numpy as np

from .._support import limits
from ..specimens.packing import Floats
from ..specimens.parts import UNNAMED

AS_PARTS = "objects='parts' (--objects parts)"

# Notes that several formats share.
PIECES = "only the largest of several pieces was kept"
CUT = "without skip_border=False (--keep-border), objects that the border cuts were left out"
HOLES = f"holes, which {AS_PARTS} makes parts if most specimens have them, were left out"
POINTS = f"points, which {AS_PARTS} makes parts, were left out"
ESTIMATED = "marks that an earlier fit estimated were read as missing"
NOT_OUTLINES = "boxes and lines were left out"
SEVERAL_OBJECTS = "a mask has several objects, and each became an outline"
EMPTY_MASK = "the mask is empty: all its pixels have one value"
PHOTOGRAPH = "it looks like a photograph, not a mask or a label image; segment it first"

MOST_CLASSES = 64
"""An image with more values than this numbers its objects."""

NO_POINTS = np.empty((0, 2))


class Scale(NamedTuple):
    """The width and height of a pixel. If it is `applied`, the file's coordinates are in the unit already."""

    x: float
    y: float
    unit: str | None = None
    applied: bool = False
    spherical: bool = False


@dataclass(slots=True)
class Record:
    """One curve or set of points as its file has it, or a specimen whose `parts` are such records.

    Fields that `Outlines` has too mean the same.

    Attributes:
        name: None to be named after the file.
        place: Where it is in the file, for messages.
        ends: Where the file says more than `closed` does.
        usually_open: True where a format's curves are open unless they come back to their start.
        with_gaps: The points if they are landmarks, with NaN for missing ones. None if none is missing.
        corner_origin: True where (0, 0) is the corner of the first pixel, and not its centre.
        by_value: True of an object in a mask, whose label and category are its pixel value.
        image_size: The width and height of its image, as far as they are known.
        facts: Its cells of the specimen table.
        table_row: Its row in the table of groups.
        part: Which part of its specimen this is, where the format says so.
        specimen: Equal among the parts of one specimen.
        on_request: True of a part that is left out where there is only one other.
        scene: The image, page or drawing that it is one object of; "" for the whole file. Objects may be
            specimens or parts. None where the format leaves no such doubt.
        category: An object's class or given name, which names it as a part.
        instance: Equal among the objects of a scene that the file puts together.
        classes_by_file: True where its path gave its `category`, so that its folder is no label.
        other_pieces: What else there is of the same value or shape, but for specks.
        is_one: True where the format says that those pieces are one object.
        is_extra: True of one of those pieces that has become an outline.
        point_names: Where a file names its landmarks, and leaves out the missing ones.
        holes: Its holes, but for specks.
        problem: Why it cannot be used.
        notes: What the user should be told about it.
        is_outline: False for a box or the like, which is left out with a notice.
    """

    points: Floats = field(default_factory=lambda: NO_POINTS)
    name: str | None = None
    place: str = ""
    label: str | None = None
    closed: bool | None = None
    ends: str | None = None
    usually_open: bool = False
    y_down: bool | None = None
    with_gaps: Floats | None = None
    landmarks: Floats | None = None
    at_border: bool | None = None
    scale: Scale | None = None
    corner_origin: bool = False
    by_value: bool = False
    image: str | None = None
    image_size: tuple[float, float] = (np.nan, np.nan)
    facts: dict[str, Any] | None = None
    table_row: int | None = None
    part: str | None = None
    parts: Sequence["Record"] = ()
    specimen: object = None
    on_request: bool = False
    scene: str | None = None
    category: str | None = None
    instance: str | None = None
    classes_by_file: bool = False
    other_pieces: Sequence["Record"] = ()
    is_one: bool = False
    is_extra: bool = False
    point_names: tuple[str, ...] = ()
    holes: Sequence[Floats] = ()
    problem: str | None = None
    notes: tuple[str, ...] = ()
    is_outline: bool = True
    file: Path | None = None

    def complaint(self) -> str:
        """Return the problem, after the file, the place and the name."""
        who = self.name and f"{'specimen' if self.parts else 'outline'} {self.name!r}"
        where = ", ".join(filter(None, [self.place, who]))
        return ": ".join(str(piece) for piece in (self.file, where, self.problem) if piece)


def by_part(specimens: Sequence[Record]) -> dict[str, list[Record]]:
    """Return the records of each part, in the order of the fullest specimen. Lone curves are one part."""
    fullest = max(specimens, key=lambda specimen: len(specimen.parts), default=Record())
    names = {specimen.part for specimen in specimens} - {None}
    if not fullest.parts and len(names) < 2:
        return {next(iter(names), None) or UNNAMED: list(specimens)}
    parts: dict[str, list[Record]] = {part.part or UNNAMED: [] for part in fullest.parts}
    for specimen in specimens:
        for part in specimen.parts or (specimen,):
            parts.setdefault(part.part or UNNAMED, []).append(part)
    return parts


def check_count(outlines: int) -> None:
    """Refuse too many outlines, before a record is made for any."""
    limits.at_most(limits.OUTLINES, outlines, "outlines", "the input")


def sound(records: Sequence[Record]) -> list[Record]:
    """Return the outlines that have no problem."""
    return [record for record in records if record.is_outline and not record.problem]


def loose_points(points: Floats, **known: Any) -> Record:
    """Return the record of points that were drawn beside outlines, and count only as a part."""
    return Record(points, ends="points", is_outline=False, notes=(POINTS,), **known)


def left_out(why: str = NOT_OUTLINES, **known: Any) -> Record:
    """Return the record of something that is not an outline."""
    return Record(is_outline=False, notes=(why,), **known)


def padded(row: Floats, *known: Any, **more: Any) -> Record:
    """Return the record of (n, 2) points that NaN may fill up: a shorter outline, or missing landmarks."""
    record = Record(row, *known, **more)
    if len(row) and math.isnan(row.item(-1)) and math.isnan(row.item(-2)):
        record.points = row[: np.flatnonzero(~np.isnan(row).all(1)).max(initial=-1) + 1]
        record.with_gaps = row
    return record


def image_stem(path: str) -> str:
    """Return the name of an image that a file refers to, without its folders, of any system, or ending."""
    return PureWindowsPath(path).stem


def as_size(*sides: Any) -> Any:
    """Return the width and height that a file claims for an image, with NaN for one that cannot be."""
    return tuple(
        float(s) if isinstance(s, int | float) and 1 <= s <= limits.PIXELS else np.nan for s in sides
    )
