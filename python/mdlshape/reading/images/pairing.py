"""Which image each specimen was traced on."""

import re
from collections.abc import Sequence
from pathlib import PureWindowsPath

import numpy as np

from ...errors import InputError, listed, notify
from ...specimens.outlines import Outlines
from ...specimens.table import as_labels
from ..records import image_stem
from ..tables.table import comparable
from .collection import Picture

PAIRING_COLUMNS = ("image", "frame_idx", "video", "source")
"""All that `pair` reads of the table of specimens."""


class ImagesLacking(InputError):
    """Some outlines name no image. `rows` are those."""

    rows: Sequence[int] = ()


def pair(pictures: Sequence[Picture], outlines: Outlines, in_order: bool | None = None) -> list[int]:
    """Return the picture of each outline: that in its column `image`, or whose name is within its own.

    So `a1.png` goes with `a1`, `a1_mask` and `mask_a1`, and not with `a12`. They go in order only if asked
    to, or if one side has no names. `in_order` is None where the user has no such option.
    """
    names, order = [comparable(picture.name) for picture in pictures], list(range(len(pictures)))
    files = list(map(comparable, as_labels(outlines.facts.get("image", ()))))
    by_name, own_names = dict(zip(names, order, strict=True)), list(map(comparable, outlines.names))
    # A column that names none of them is out of date, as after the files were renamed.
    if not in_order and any(files):
        by_ending = _by_ending(names)
        if any(_named_by(file, by_ending) is not None for file in files):
            found = [
                _named_by(f, by_ending) if f else by_name.get(n)
                for f, n in zip(files, own_names, strict=True)
            ]
            if None in found:
                row = found.index(None)
                raise _lacking(
                    [row for row, place in enumerate(found) if place is None],
                    f"the image of {outlines.describe(row)}, {files[row] or own_names[row]!r}, is not among"
                    f" the images, which are {listed(names, 3)}",
                )
            return [place for place in found if place is not None]
    if not in_order and (frames := _frames_of_film(outlines, len(pictures))):
        notify(f"the images were taken for the frames of the film in order, from {names[0]!r} on")
        return frames
    as_many = len(outlines) == len(pictures)
    # Arrays are counted from 0 for want of names. Files may really be called so.
    unnamed = _are_counted(outlines.names, "", 0) and (as_many or not outlines.sources)
    if as_many and (in_order or unnamed):
        return order
    words = [words_of(name) for name in names]
    index = {own: i for i, own in enumerate(words)}
    if len(index) < len(pictures):  # Only whole names can tell such images apart.
        matches = list(map(by_name.get, own_names))
    else:
        matches = [longest_within(words_of(name), index) for name in own_names]
    if None not in matches and not (in_order or unnamed):
        return [match for match in matches if match is not None]
    # Readers count the outlines of a file that names none, as in traced_1, traced_2.
    prefixes = ["", *(f"{source.stem}_" for source in outlines.sources[:1])]
    if as_many and set(matches) == {None}:
        if _are_counted(names, "", 0) and not any(picture.path for picture in pictures):
            return order
        if len(outlines.sources) < 2 and any(_are_counted(outlines.names, prefix, 1) for prefix in prefixes):
            notify(
                "images and outlines are paired in order, not by name:"
                f" {names[0]!r} with {outlines.names[0]!r}, and so on"
            )
            return order
    lost = [row for row, match in enumerate(matches) if match is None]
    is_by_name = not (unnamed or in_order)
    message = f"there are {len(pictures)} images and {len(outlines)} outlines"
    if is_by_name:
        message += f", and no image is named like {listed([outlines.names[row] for row in lost])}"
    message += f"; the images are {listed(names, 3)}. Put each image's name within its outline's"
    if as_many and in_order is not None:
        message += ", or train with in_order=True (--in-order)"
    raise _lacking(lost if is_by_name else [], message)


def _by_ending(names: list[str]) -> dict[tuple[str, ...], int | None]:
    """Return the picture for each end of a name such as `video1/img001`, or None if several end so."""
    places: dict[tuple[str, ...], int | None] = {}
    for place, parts in enumerate(tuple(name.split("/")) for name in names):
        for first in range(len(parts)):
            places[parts[first:]] = None if parts[first:] in places else place
    return places


def _named_by(file: str, by_ending: dict[tuple[str, ...], int | None]) -> int | None:
    """Return the picture that shares the longest end with a path, which may be of another computer."""
    path = PureWindowsPath(file)
    for stem in (image_stem(file), path.name):
        parts = (*path.parts[:-1], stem)
        for first in range(len(parts)):
            if parts[first:] in by_ending:
                return by_ending[parts[first:]]
    return None


def _frames_of_film(outlines: Outlines, count: int) -> list[int]:
    """Return the places of numbered frames among `count` images: all of one film, or just those frames."""
    frames = outlines.facts.get("frame_idx")
    if frames is None or frames.dtype.kind != "i" or {"source", "video"} & outlines.facts.keys():
        return []
    distinct, places = np.unique(frames, return_inverse=True)
    if len(distinct) == count:
        return places.tolist()
    return frames.tolist() if 0 <= distinct[0] <= distinct[-1] < count else []


def _lacking(rows: list[int], message: str) -> ImagesLacking:
    error = ImagesLacking(message)
    error.rows = rows
    return error


def _are_counted(names: list[str], prefix: str, first: int) -> bool:
    return names == [f"{prefix}{first + i}" for i in range(len(names))]


def words_of(name: str) -> tuple[str, ...]:
    """Return the runs of letters and digits in a name, in lower case."""
    return tuple(re.findall(r"[^\W_]+", name.casefold())) or (name,)


def longest_within(words: tuple[str, ...], index: dict[tuple[str, ...], int], most: int = 0) -> int | None:
    """Return the number of the longest name in an index that is a run of up to `most` of these words."""
    runs = (words[at : at + n] for n in range(most or len(words), 0, -1) for at in range(len(words) - n + 1))
    return next((index[run] for run in runs if run in index), None)
