"""What the title of a column says about its role."""

import re
import unicodedata
from functools import lru_cache

from ...errors import InputError, listed
from ..options import option
from ..units import METRES, unit_name

_ROLES = {
    "order": "mark point pt vertex landmark lm coord coordinate node order seq sequence",
    "name": "name specimen spec sample individual ind subject patient case outline shape contour"
    " polygon object roi file filename image img cell leaf frame slice id"
    " replicate rep repeat trial side view visit",
    "part": "part curve structure",
    "label": "label group class species taxon category population",
    "closed": "closed",
    "ends": "ends",
    "estimated": "estimated",
}
FRAME_TITLES = ("y_axis", "units_per_pixel", "units_per_row", "length_unit", "pixel_centre")
"""The columns that say how coordinates lie on their image."""
_ROLE_OF_WORD = {word: role for role, words in _ROLES.items() for word in words.split()}
_NUMBERING = {"id", "no", "nr", "num", "number", "index", "idx", "name", "code"}
_OTHER_AXES = [
    *((f"axis {last}", f"axis {last - 1}") for last in range(5, 0, -1)),
    ("lon", "lat"),
    ("long", "lat"),
    ("longitude", "latitude"),
    ("col", "row"),
    ("column", "row"),
]

Words = tuple[str, ...]


@lru_cache(1 << 17)
def words(title: str) -> Words:
    """Return a title's words and numbers in lower case, less any unit in brackets."""
    text = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", " ", unicodedata.normalize("NFKC", title))
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    text = re.sub(r"\b([xyz])(?=coord|pos|val)|(?<=coord)([xyz])\b", r" \1\2 ", text)
    return tuple(re.findall(r"[0-9]{1,9}|[^\W\d_]+", text))


@lru_cache(1 << 17)
def role(title: str) -> str | None:
    """Return a key of `_ROLES`, one of `FRAME_TITLES`, or None."""
    found = words(title)
    if "_".join(found) in FRAME_TITLES:
        return "_".join(found)
    if len(found) == 2 and found[0] in _NUMBERING and found[1] not in _NUMBERING:
        found = found[::-1]
    if len(found) == 1 or (len(found) == 2 and found[1] in _NUMBERING):
        return _ROLE_OF_WORD.get(found[0]) or _ROLE_OF_WORD.get(found[0].removesuffix("id"))
    return None


def names_coordinates(titles: list[str]) -> bool:
    """Whether a row can be the header: it has titles for x and y."""
    return bool(_pairs(titles))


def xy_by_title(titles: list[str]) -> tuple[int, int] | None:
    """Return the columns of x and y in a long table."""
    pairs = _pairs(titles)
    if () in pairs:
        if sum(words(title) == ("x",) for title in titles) > 1:
            raise InputError(
                f"several columns are called x; pick x and y by number with {option('xy_columns')},"
                f" or choose 'column-pairs' with {option('layout')}"
            )
        return pairs[()]
    if not pairs or numbered_pairs(titles):
        return None
    if len(pairs) > 1:
        choices = listed([titles[column] for pair in pairs.values() for column in pair], 8)
        raise InputError(f"x and y could be any of {choices}; pick two with {option('xy_columns')}")
    return next(iter(pairs.values()))


def numbered_pairs(titles: list[str]) -> list[tuple[int, int]]:
    """Return the columns of x1, y1, x2, y2 and so on in a wide table, in the order of their numbers."""
    numbered = {rest: pair for rest, pair in _pairs(titles).items() if sum(map(str.isdecimal, rest)) == 1}
    if len(numbered) < 2:
        return []
    for axis, rests in _axes(titles).items():
        if axis == "z" and rests.keys() & numbered.keys():
            raise InputError("it has x, y and z columns, and outlines are 2D")
        for rest in rests.keys() - numbered.keys() if axis != "z" else ():
            if any(map(str.isdecimal, rest)):
                raise InputError(
                    f"column {titles[rests[rest]]!r} has no {'y' if axis == 'x' else 'x'} to go with it"
                )
    return [
        numbered[rest] for rest in sorted(numbered, key=lambda rest: int(next(filter(str.isdecimal, rest))))
    ]


def numbered_columns(titles: list[str], columns: list[int]) -> list[int]:
    """Return the columns whose titles count coordinates, as RawCoord1 and on do, in order, if most do."""
    families: dict[Words, dict[int, int]] = {}
    for column in columns:
        if (found := words(titles[column])) and found[-1].isdecimal():
            families.setdefault(found[:-1], {})[int(found[-1])] = column
    for stem, family in families.items():
        most = "coord" in stem or (len(families) == 1 and 2 * len(family) >= len(columns))
        if most and 6 <= len(family) == max(family) - min(family) + 1:
            return [family[number] for number in sorted(family)]
    return []


def unit_of(title: str) -> str | None:
    """Return the unit of length that a title gives, as `X (mm)` and `x_um` do."""
    unit = unit_name(re.split(r"[\W_]+", title.strip(" )]"))[-1])
    return unit if unit in METRES else None


def z_column(titles: list[str], x: int) -> int | None:
    """Return the column of z that goes with a column of x."""
    return _axes(titles)["z"].get(tuple(word for word in words(titles[x]) if word != "x"))


def _axes(titles: list[str]) -> dict[str, dict[Words, int]]:
    """For each axis, the columns that name it, by the rest of their titles."""
    axes: dict[str, dict[Words, int]] = {"x": {}, "y": {}, "z": {}}
    for column, title in enumerate(titles):
        named = axes.keys() & words(title)
        if len(named) == 1:
            axes[named.pop()].setdefault(tuple(word for word in words(title) if word not in axes), column)
    return axes


def _pairs(titles: list[str]) -> dict[Words, tuple[int, int]]:
    axes = _axes(titles)
    pairs = {rest: (x, axes["y"][rest]) for rest, x in axes["x"].items() if rest in axes["y"]}
    plain = {" ".join(words(title)): column for column, title in enumerate(titles)}
    others = [((x,), (plain[x], plain[y])) for x, y in _OTHER_AXES if x in plain and y in plain]
    return pairs or dict(others[:1] if others and "axis 0" in plain else others)
