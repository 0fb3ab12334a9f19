"""The file that the page of `mdlshape digitise` saves. docs/digitising.md describes it."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from ..errors import InputError
from ..specimens.frames import UPRIGHT
from ..specimens.packing import Floats
from .notes import Note
from .records import Frame, Record, Scale, Specimen, Tag, Trace, as_size, check_count, left_out
from .units import as_scale

KEY = "mdlshape_digitised"
"""The key that tells such a file from other JSON. Its value is the version of the format."""
VERSION = 1

LANDMARKS = "landmarks"
"""The part that all the landmarks make up."""
COLUMN = "digitised"
"""The column of the specimen table that says how each came by its points."""

KINDS = {"landmark": "points", "closed": "closed", "open": "fixed"}
"""What a user can place, and its ends."""
SOURCES = ("clicked", "found", "outlined", "imported")
"""Where points come from: the user, a finder, the outliner of photographs, or another file."""

_FEWEST_POINTS = {"landmark": 1, "open": 2, "closed": 3}
_BLANK = Note("images on which nothing has been placed were passed over")
_REJECTED = Note("rejected specimens were left out", "We rejected {specimens} on looking at the images.")
_UNFINISHED = Note("specimens lack landmarks or curves that were neither placed nor called missing")
_CHECKED = Note(decision="The points of {specimens} were proposed by a program, and checked on the images.")
_UNCHECKED = Note(
    "some specimens are proposals that have not been checked",
    "The points of {specimens} were proposed by a program, and not checked.",
)


class Ruler(NamedTuple):
    """The (2, 2) ends of a known length on an image."""

    ends: Floats
    length: float
    unit: str


@dataclass
class DigitisedSpecimen:
    """The points of one specimen, in pixels.

    Attributes:
        points: (n, 2) for each landmark or curve that has been placed, and None for one that is missing.
        source: The first of `SOURCES` that gave it any.
        unchecked: The source of each landmark or curve that the user has yet to look at.
        doubt: Why that source was not sure of it.
        passed_over: What the outliner took it for, if not for a specimen.
    """

    name: str
    points: dict[str, Floats | None] = field(default_factory=dict)
    source: str = "clicked"
    unchecked: dict[str, str] = field(default_factory=dict)
    doubt: str = ""
    rejected: bool = False
    passed_over: str = ""

    @property
    def status(self) -> str:
        """The least trusted source of its unchecked points, or else "clicked" or "checked"."""
        for source in SOURCES:
            if source in self.unchecked.values():
                return source
        return "clicked" if self.source == "clicked" else "checked"


@dataclass
class DigitisedImage:
    """An image and all that has been placed on it.

    Attributes:
        name: As its `Picture` has it.
        file: The name of its file, if that alone tells it from the others.
        size: Its width and height.
        label: Its folder, if the images lie in several.
        scale: What is known of its pixels without a `ruler`.
        doubt: Why a program proposed nothing.
        edited: When the user last changed it, in milliseconds since 1970, or 0.
    """

    name: str
    file: str | None
    size: tuple[float, float]
    label: str | None = None
    specimens: list[DigitisedSpecimen] = field(default_factory=list)
    ruler: Ruler | None = None
    scale: Scale | None = None
    doubt: str = ""
    edited: float = 0

    @property
    def candidates(self) -> list[DigitisedSpecimen]:
        """Its specimens, rejected or not, without the objects that were passed over."""
        return [specimen for specimen in self.specimens if not specimen.passed_over]

    @property
    def frame(self) -> Frame:
        """How its specimens lie on it. A ruler overrules the size of the pixels, but not their shape."""
        scale = self.scale
        if self.ruler:
            aspect = scale.y / scale.x if scale else 1.0
            across, down = self.ruler.ends[1] - self.ruler.ends[0]
            width = self.ruler.length / math.hypot(across, aspect * down)
            scale = as_scale(width, aspect * width, self.ruler.unit)
        return Frame(y_down=True, scale=scale, image=self.file, image_size=self.size, traced_on=UPRIGHT)


@dataclass
class Digitised:
    """The kind of each landmark and curve, in the order of clicking, and the images."""

    kinds: dict[str, str] = field(default_factory=dict)
    images: list[DigitisedImage] = field(default_factory=list)

    @property
    def landmarks(self) -> list[str]:
        """The names of the landmarks."""
        return [name for name, kind in self.kinds.items() if kind == "landmark"]

    @property
    def curves(self) -> list[str]:
        """The names of the curves."""
        return [name for name, kind in self.kinds.items() if kind != "landmark"]

    def add_part(self, name: str, kind: str) -> None:
        """Add a landmark or a curve, unless it is there."""
        if kind not in KINDS:
            raise InputError(f"{name!r} is of the kind {kind!r}, which is none of {', '.join(KINDS)}")
        if not name.strip() or (name == LANDMARKS and kind != "landmark"):
            raise InputError(f"{name!r} cannot be the name of {_in_words(kind)}")
        if self.kinds.setdefault(name, kind) != kind:
            raise InputError(f"{name!r} cannot be both {_in_words(self.kinds[name])} and {_in_words(kind)}")

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """Return the contents of a file, or refuse them with the place of the fault."""
        if data[KEY] != VERSION:
            raise InputError(f"it has format version {data[KEY]!r:.20}, which needs a newer mdlshape")
        digitised = cls()
        with _within("its list of parts"):
            for part in data["parts"]:
                digitised.add_part(str(part["name"]), part["kind"])
        with _within("its list of images"):
            check_count(len(data["images"]))
            for entry in data["images"]:
                with _within(f"image {entry['name']!r:.200}"):
                    digitised.images.append(_image(entry, digitised.kinds))
        return digitised

    def to_json(self) -> dict[str, Any]:
        """Undo `from_json`."""
        parts = [{"name": name, "kind": kind} for name, kind in self.kinds.items()]
        return {KEY: VERSION, "parts": parts, "images": [_image_json(image) for image in self.images]}

    def records(self) -> list[Record]:
        """Return a record for each specimen. A landmark or curve that none of them has is no part."""
        specimens = [one for image in self.images for one in image.candidates if not one.rejected]
        counts = Counter(name for one in specimens for name, own in one.points.items() if own is not None)
        placed = Digitised({name: kind for name, kind in self.kinds.items() if counts[name]})
        all_clicked = all(one.status == "clicked" for one in specimens)
        records: list[Record] = []
        for image in self.images:
            begun = [one for one in image.candidates if one.points or one.rejected]
            own = [placed._record(one, image, all_clicked) for one in begun]
            records += own or [left_out(_BLANK, image.name)]
        return records

    def _record(self, specimen: DigitisedSpecimen, image: DigitisedImage, all_clicked: bool) -> Record:
        points = {name: own for name, own in specimen.points.items() if own is not None}
        if specimen.rejected or not points:
            return left_out(_REJECTED, specimen.name, image.label)
        parts = {}
        if landmarks := self.landmarks:
            rows = [points.get(name, np.full((1, 2), np.nan)) for name in landmarks]
            parts[LANDMARKS] = Trace(np.vstack(rows), "points", tuple(landmarks))
        parts |= {
            name: Trace(points[name], KINDS[self.kinds[name]]) for name in self.curves if name in points
        }

        notes = []
        if specimen.unchecked:
            notes.append(_UNCHECKED)
        elif specimen.source in ("found", "outlined"):
            notes.append(_CHECKED)
        # A specimen that has only its curves is to have its landmarks predicted.
        lacking = self.kinds.keys() - specimen.points.keys()
        if lacking and lacking != set(landmarks):
            notes.append(_UNFINISHED)
        facts = None if all_clicked else {COLUMN: specimen.status}
        tag = Tag(specimen.name, f"image {image.name!r}", image.label, tuple(notes), facts)
        return Specimen(tag, parts, image.frame)


def _in_words(kind: str) -> str:
    return {"landmark": "a landmark", "closed": "a closed curve", "open": "an open curve"}[kind]


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}".removeprefix("its list of images: ")) from None
    except KeyError as error:
        raise InputError(f"{place}: there is no {error}") from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{place}: it is malformed ({error})") from None


def _image(entry: dict[str, Any], kinds: dict[str, str]) -> DigitisedImage:
    width, height = entry["size"]
    scale = entry.get("scale")
    return DigitisedImage(
        str(entry["name"]),
        _text(entry, "file") or None,
        as_size(width, height),
        _text(entry, "label") or None,
        [_specimen(specimen, kinds) for specimen in entry["specimens"]],
        _ruler(entry["ruler"]) if entry.get("ruler") else None,
        as_scale(scale["x"], scale["y"], scale["unit"]) if scale else None,
        _text(entry, "doubt"),
        float(entry.get("edited") or 0),
    )


def _specimen(entry: dict[str, Any], kinds: dict[str, str]) -> DigitisedSpecimen:
    points: dict[str, Floats | None] = {}
    for name, rows in entry["points"].items():
        if name not in kinds:
            raise InputError(f"it has {name!r}, which is not in the list of parts")
        points[name] = own = None if rows is None else _points(rows, repr(name))
        if own is None:
            continue
        if len(own) < _FEWEST_POINTS[kinds[name]] or (kinds[name] == "landmark" and len(own) > 1):
            raise InputError(f"{name!r} is {_in_words(kinds[name])}, but has {len(own)} points")
    source, unchecked = entry.get("source", "clicked"), dict(entry.get("unchecked", {}))
    if not set(SOURCES).issuperset([source, *unchecked.values()]):
        raise InputError(f"a source of points must be one of {', '.join(SOURCES)}")
    verdicts = _text(entry, "doubt"), bool(entry.get("rejected")), _text(entry, "passed_over")
    return DigitisedSpecimen(str(entry["name"]), points, source, unchecked, *verdicts)


def _ruler(entry: dict[str, Any]) -> Ruler:
    ends, length = _points(entry["ends"], "the ruler"), float(entry["length"])
    if len(ends) != 2 or (ends[0] == ends[1]).all() or not 0 < length < math.inf:
        raise InputError("the ruler needs two different ends and a positive length")
    return Ruler(ends, length, str(entry["unit"]))


def _points(rows: Any, what: str) -> Floats:
    points = np.array(rows, float)
    if points.shape[1:] != (2,) or not np.isfinite(points).all():
        raise InputError(f"the points of {what} are not pairs of x and y")
    return points


def _text(entry: dict[str, Any], key: str) -> str:
    return str(entry.get(key) or "")


def _image_json(image: DigitisedImage) -> dict[str, Any]:
    ruler, scale = image.ruler, image.scale
    return vars(image) | {
        "specimens": [_specimen_json(specimen) for specimen in image.specimens],
        "ruler": ruler and {"ends": ruler.ends.tolist(), "length": ruler.length, "unit": ruler.unit},
        "scale": scale and {"x": scale.x, "y": scale.y, "unit": scale.unit},
    }


def _specimen_json(specimen: DigitisedSpecimen) -> dict[str, Any]:
    points = {name: None if own is None else own.round(3).tolist() for name, own in specimen.points.items()}
    return vars(specimen) | {"points": points}
