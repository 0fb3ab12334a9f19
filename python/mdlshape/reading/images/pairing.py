"""Which image each specimen was traced on."""

import re
from collections.abc import Sequence

from ...errors import InputError, listed, notify
from ...specimens.outlines import Outlines
from ...specimens.table import as_labels
from ..records import image_stem
from ..tables.table import comparable
from .collection import Picture


def pair(pictures: Sequence[Picture], outlines: Outlines, in_order: bool | None = None) -> list[int]:
    """Return the picture of each outline: that in its column `image`, or whose name is within its own.

    So `a1.png` goes with `a1`, `a1_mask` and `mask_a1`, and not with `a12`. They go in order only if asked
    to, or if one side has no names. `in_order` is None where the user has no such option.
    """
    names, order = [comparable(picture.name) for picture in pictures], list(range(len(pictures)))
    files = list(map(comparable, as_labels(outlines.facts.get("image", ()))))
    by_name, own_names = dict(zip(names, order, strict=True)), list(map(comparable, outlines.names))
    # A column that names none of them is out of date, as after the files were renamed.
    if not (in_order or by_name.keys().isdisjoint(map(image_stem, files))):
        keys = [image_stem(file) or name for file, name in zip(files, own_names, strict=True)]
        for row in (row for row, key in enumerate(keys) if key not in by_name):
            raise InputError(
                f"the image of {outlines.describe(row)}, {files[row] or keys[row]!r}, is not among the"
                f" images, which are {listed(names, 3)}"
            )
        return [by_name[key] for key in keys]
    as_many = len(outlines) == len(pictures)
    # Arrays are counted from 0 for want of names. Files may really be called so.
    unnamed = _are_counted(outlines.names, "", 0) and (as_many or not outlines.sources)
    if as_many and (in_order or unnamed):
        return order
    words = [_words(name) for name in names]
    index = {own: i for i, own in enumerate(words)}
    if len(index) < len(pictures):  # Only whole names can tell such images apart.
        matches = list(map(by_name.get, own_names))
    else:
        matches = [_longest_within(_words(name), index) for name in own_names]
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
    lost = [name for name, match in zip(outlines.names, matches, strict=True) if match is None]
    raise InputError(
        f"there are {len(pictures)} images and {len(outlines)} outlines"
        + ("" if unnamed or in_order else f", and no image is named like {listed(lost)}")
        + f"; the images are {listed(names, 3)}. Put each image's name within its outline's"
        + ", or train with in_order=True (--in-order)" * (as_many and in_order is not None)
    )


def _are_counted(names: list[str], prefix: str, first: int) -> bool:
    return names == [f"{prefix}{first + i}" for i in range(len(names))]


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", name.casefold())) or (name,)


def _longest_within(words: tuple[str, ...], index: dict[tuple[str, ...], int]) -> int | None:
    runs = (words[at : at + n] for n in range(len(words), 0, -1) for at in range(len(words) - n + 1))
    return next((index[run] for run in runs if run in index), None)
