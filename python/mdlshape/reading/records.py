"""What every format's reader gives: a record for each specimen, each fault, and all that it passes over."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import numpy as np

from .._support import limits
from ..specimens.frames import EITHER
from ..specimens.packing import Floats
from ..specimens.parts import UNNAMED
from ..specimens.point_names import numbers_of
from .notes import NOT_OUTLINES, Note

# What a format says of a trace's ends where it leaves the last word to the points.
USUALLY_OPEN = "open, unless it comes back to its start"
USUALLY_LANDMARKS = "landmarks, unless they plainly trace a curve"
NUMBERED = "numbered points, which may be landmarks"

NO_POINTS = np.empty((0, 2))


class Scale(NamedTuple):
    """The width and height of a pixel. If it is `applied`, the file's coordinates are in the unit already."""

    x: float
    y: float
    unit: str | None = None
    applied: bool = False
    spherical: bool = False


class Frame(NamedTuple):
    """How a file's coordinates lie on their image, as far as it says. A set's become its `Frames`.

    Attributes:
        corner_origin: True where (0, 0) is the corner of the first pixel, and not its centre.
        image: The name of the image's file.
        image_size: Its width and height.
        traced_on: As in `Frames`, and so is `orientation`.
        to_patient: Likewise, as nine numbers row by row, or none.
    """

    y_down: bool | None = None
    scale: Scale | None = None
    corner_origin: bool = False
    image: str | None = None
    image_size: tuple[float, float] = (np.nan, np.nan)
    traced_on: int = EITHER
    orientation: int = 1
    to_patient: tuple[float, ...] = ()


class Flaw(NamedTuple):
    """What is wrong with some points, and where in the file. A gap is no flaw among landmarks."""

    problem: str
    place: str = ""
    is_gap: bool = False


class Trace(NamedTuple):
    """One curve, or one list of landmarks with NaN for the missing ones.

    Attributes:
        ends: One of `ENDS`, one of the three usual cases above, or None where the format does not say.
        point_names: One for each point, if the file names or numbers them.
        links: The pairs of those names that the file joins.
        holes: Those that a closed curve encloses, but for specks.
        at_border: Whether the border of its image cuts it, if that is known.
        from_mask: True if it was traced round pixels, so that its first point means nothing.
    """

    points: Floats
    ends: str | None = None
    point_names: tuple[str, ...] = ()
    flaw: Flaw | None = None
    links: tuple[tuple[str, str], ...] = ()
    holes: tuple[Floats, ...] = ()
    at_border: bool | None = None
    from_mask: bool = False


NO_TRACE = Trace(NO_POINTS)
"""Stands for a part that a specimen lacks."""


@dataclass(slots=True)
class Tag:
    """Who a record is. The reader says what the file does, and the path and the user's table add to it.

    Attributes:
        name: None to be named after the file.
        place: Where it is in the file, for messages.
        facts: Its cells of the table of specimens.
        pixel_value: That of an object in a mask, or "" in a soft-edged one.
    """

    name: str | None = None
    place: str = ""
    label: str | None = None
    notes: tuple[Note, ...] = ()
    facts: dict[str, Any] | None = None
    pixel_value: str | None = None
    file: Path | None = None


@dataclass(slots=True)
class Specimen:
    """The parts that a specimen has. `landmarks` are a part only beside several curves, or on request."""

    tag: Tag
    parts: dict[str, Trace]
    frame: Frame = field(default=Frame())
    landmarks: Trace | None = None

    def part(self, name: str) -> Trace | None:
        """Return a part, if the specimen has it."""
        return self.parts.get(name) or (self.landmarks if name == "landmarks" else None)


@dataclass(slots=True)
class Drawn(Specimen):
    """An object of an image or a drawing: a specimen of one part, unless objects are the parts of specimens.

    Attributes:
        scene: The image, page or drawing that it is in; "" for the whole file.
        category: Its class or given name, which names it as a part.
        instance: Equal among the objects of a scene that the file puts together.
        other_pieces: What else there is of the same value or shape, but for specks.
        is_one: True where the format says that those pieces are one object.
        is_part: True where it says that the classes of a scene belong together, as a patient's segments do.
    """

    _: KW_ONLY
    scene: str = ""
    category: str | None = None
    instance: str | None = None
    other_pieces: Sequence[Trace] = ()
    is_one: bool = False
    is_part: bool = False

    @property
    def trace(self) -> Trace:
        """Its largest piece."""
        return self.parts[UNNAMED]


@dataclass(slots=True)
class Fault:
    """A specimen or a file that cannot be used. If an `option` would settle it, it is a question."""

    problem: str
    tag: Tag = field(default_factory=Tag)
    option: str | None = None
    noun: str = "outline"

    def complaint(self) -> str:
        """Return the problem, after the file, the place and the name."""
        who = self.tag.name and f"{self.noun} {self.tag.name!r}"
        where = ", ".join(filter(None, [self.tag.place, who]))
        return ": ".join(str(piece) for piece in (self.tag.file, where, self.problem) if piece)


@dataclass(slots=True)
class LeftOut:
    """A box or the like, or a specimen that the user does not want. Its tag's notes say why."""

    tag: Tag


Record = Specimen | Fault | LeftOut


def outline(points: Floats, name: str | None = None, place: str = "") -> Specimen:
    """Return a specimen of one part, of which nothing more is known."""
    return Specimen(Tag(name, place), {UNNAMED: Trace(points)})


def left_out(why: Note = NOT_OUTLINES, name: str | None = None, label: str | None = None) -> LeftOut:
    """Return the record of something that is not an outline."""
    return LeftOut(Tag(name, label=label, notes=(why,)))


def specimens_in(records: Iterable[Record]) -> list[Specimen]:
    """Return the records that are specimens."""
    return [record for record in records if isinstance(record, Specimen)]


def by_frame(specimens: Sequence[Specimen]) -> list[Specimen]:
    """Return a specimen with each frame, in order. Those of one file mostly share theirs."""
    return list({id(specimen.frame): specimen for specimen in specimens}.values())


def named_points(points: Floats, names: tuple[str, ...], if_numbered: str = USUALLY_LANDMARKS) -> Trace:
    """Return landmarks. Points whose names only number them are put in order, and may be a curve."""
    if not (numbers := numbers_of(names)):
        return Trace(points, "points" if names else if_numbered, names)
    if list(numbers) != sorted(numbers):
        order = np.argsort(numbers, kind="stable")
        points, names = points[order], tuple(names[place] for place in order)
    return Trace(points, if_numbered, names)


@lru_cache(1024)
def counted_from(first: int, count: int) -> tuple[str, ...]:
    """Return the names of points that are numbered in a run."""
    return tuple(map(str, range(first, first + count)))


def unpadded(trace: Trace) -> Trace:
    """Return a trace less the NaN that fill up its row. If those are landmarks, the numbers show the lack."""
    row = trace.points
    if not (len(row) and math.isnan(row.item(-1)) and math.isnan(row.item(-2))):
        return trace
    count = int(np.flatnonzero(~np.isnan(row).all(1)).max(initial=-1)) + 1
    return trace._replace(points=row[:count], point_names=trace.point_names[:count] or counted_from(1, count))


def check_count(outlines: int) -> None:
    """Refuse too many outlines, before a record is made for any."""
    limits.at_most(limits.OUTLINES, outlines, "outlines", "the input")


def image_stem(path: str) -> str:
    """Return the name of an image that a file refers to, without its folders, of any system, or ending."""
    name = path.replace("\\", "/").rstrip("/").rpartition("/")[2]
    stem = name.rpartition(".")[0] or name
    return stem[:-4] if stem.lower().endswith(".nii") else stem


def image_names(paths: Iterable[str]) -> dict[str, str]:
    """Return a name for each image that a file refers to: its stem, after its folder if stems repeat."""
    names = {path: image_stem(path) for path in paths}
    if len(set(names.values())) == len(names):
        return names
    return {path: f"{PureWindowsPath(path).parent.name}/{stem}".lstrip("/") for path, stem in names.items()}


def as_size(*sides: Any) -> Any:
    """Return the width and height that a file claims for an image, with NaN for one that cannot be."""
    return tuple(
        float(s) if isinstance(s, int | float) and 1 <= s <= limits.PIXELS else np.nan for s in sides
    )
