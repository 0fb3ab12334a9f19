"""What the title of a column says about its role."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from ...errors import InputError, Question, listed
from ...specimens.point_names import numbers_of
from ..options import option
from ..units import METRES, unit_name

_ROLES = {
    "order": "mark point pt vertex landmark lm keypoint bodypart coord coordinate node order seq sequence",
    "name": "name specimen spec sample individual ind subject patient case outline shape contour"
    " polygon object roi file filename image img photo cell leaf frame slice id"
    " replicate rep repeat trial side view visit",
    "part": "part curve structure",
    "label": "label group class species taxon category population",
    "closed": "closed",
    "ends": "ends",
    "estimated": "estimated",
}
FRAME_TITLES = ("y_axis", "units_per_pixel", "units_per_row", "length_unit", "pixel_centre")
"""The columns that say how coordinates lie on their image."""
LEVEL_MARK = "\x1f"
"""Stands between an animal and its landmark in a title. No name has it."""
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

# Titles made of these words alone tell of a whole specimen. With another, `origin_anal` is a landmark.
_NO_LANDMARKS = {"centroid", "origin", "offset", "scale", "spacing", "size", "resolution"}
_NO_LANDMARKS |= {"pixel", "image", "box", "bbox"}
_UNITS = {"px", *METRES, "um"}
_NO_NAMES = {"x", "coord", "coordinate", "pos", "px"}
_NAME_AND_AXIS = re.compile(r"(.+?)[_. -]+([xyzXYZ])")
_X = re.compile(r"(?<![A-Za-z])[xX](?![a-z])|(?<=[a-z])X")
_BRACKETED_AXIS = re.compile(r"[(\[]([xyzXYZ])[)\]]")

Words = tuple[str, ...]


@lru_cache(1 << 17)
def words(title: str) -> Words:
    """Return a title's words and numbers in lower case, less any unit in brackets."""
    text = _BRACKETED_AXIS.sub(r" \1", unicodedata.normalize("NFKC", title))
    text = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", " ", text)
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


def deeplabcut_titles(levels: Mapping[str, Sequence[str]]) -> list[str]:
    """Return a title for each column from the levels of a header, by their names. The index has none."""
    animals = levels.get("individuals") or [""] * len(levels["coords"])
    return [
        f"{animal}{LEVEL_MARK}{part}.{axis.lower()}"
        if axis.lower() in ("x", "y", "z", "likelihood")
        else axis
        for animal, part, axis in zip(animals, levels["bodyparts"], levels["coords"], strict=True)
    ]


def names_coordinates(titles: list[str]) -> bool:
    """Whether a row can be the header: it has titles for x and y."""
    return bool(_pairs(titles))


def has_several_xs(titles: list[str]) -> bool:
    """Whether several columns are called just x."""
    return sum(words(title) == ("x",) for title in titles) > 1


def xy_by_title(titles: list[str]) -> tuple[int, int] | None:
    """Return the columns of x and y in a long table."""
    pairs = _pairs(titles)
    if () in pairs:
        if has_several_xs(titles):
            raise Question(
                "several columns are called x. Give 'rows-xyxy' if each row is a specimen, or 'column-pairs'"
                f" if each two columns are, with {option('layout')}; or pick one x and y by number with"
                f" {option('xy_columns')}",
                "layout",
            )
        return pairs[()]
    if not pairs:
        return None
    if len(pairs) > 1:
        choices = listed([titles[column] for pair in pairs.values() for column in pair], 8)
        raise Question(
            f"x and y could be any of {choices}; pick two with {option('xy_columns')}", "xy_columns"
        )
    return next(iter(pairs.values()))


def wide_pairs(titles: list[str]) -> dict[str, tuple[int, int]]:
    """Return the columns of x and y by each point's name: `apex_x` gives "apex", and `x1` gives "1".

    Names that only number the points are in the order of their numbers. A long table gives none.
    """
    pairs = _pairs(titles)
    if () in pairs:
        return {}
    # Words do not tell A from A', nor eye (left) from eye (right).
    if len(spelt := _spelt_pairs(titles)) > max(len(pairs), 2):
        return _by_number({name: pair for name, pair in spelt.items() if _is_landmark(words(name))})
    counted: dict[Words, tuple[int, int]] = {
        rest: pair for rest, pair in pairs.items() if len(rest) == 1 and rest[0].isdecimal()
    }
    pairs = (
        counted
        if 2 * len(counted) > len(pairs)
        else {rest: pair for rest, pair in pairs.items() if _is_landmark(rest)}
    )
    named = {_point_name(titles[pair[0]]): pair for pair in pairs.values()}
    numbers = numbers_of(tuple(named))
    if len(named) < (2 if numbers else 3):
        return {}
    _check_pairs(titles, pairs, bool(numbers))
    return _by_number(named)


def _by_number(named: dict[str, tuple[int, int]]) -> dict[str, tuple[int, int]]:
    numbers = numbers_of(tuple(named))
    return dict(pair for _, pair in sorted(zip(numbers, named.items(), strict=True))) if numbers else named


def _is_landmark(name: Words) -> bool:
    return _NO_LANDMARKS.isdisjoint(name) or not set(name) <= _NO_LANDMARKS | _UNITS


def _spelt_pairs(titles: list[str]) -> dict[str, tuple[int, int]]:
    """Return the columns by the names that stand before their axes, if each name has one x and one y."""
    columns: dict[str, list[tuple[str, int]]] = {}
    for column, title in enumerate(titles):
        if match := _NAME_AND_AXIS.fullmatch(title):
            columns.setdefault(match[1], []).append((match[2].lower(), column))
    if any(sorted(axis for axis, _ in own) != ["x", "y"] for own in columns.values()):
        return {}
    return {name: (min(own)[1], max(own)[1]) for name, own in columns.items()}


def _point_name(title: str) -> str:
    text = re.sub(r"[\W_]*[^\W_]+[\s)\]]*$", "", title) if unit_of(title) else title
    if words(text) == ("x",):  # In x_m, the m is the name.
        text = title
    if len(rest := [word for word in words(text) if word not in _NO_NAMES]) == 1 and rest[0].isdecimal():
        return rest[0]
    text = _BRACKETED_AXIS.sub(r" \1", text)
    before, after = _X.split(text, maxsplit=1) if _X.search(text) else (text, "")
    return "_".join(filter(None, (before.strip("_.- "), after.strip("_.- "))))


def _check_pairs(titles: list[str], pairs: dict[Words, tuple[int, int]], numbered: bool) -> None:
    """Refuse a wide table in which a coordinate would be passed over."""
    axes, used = _axes(titles), {column for pair in pairs.values() for column in pair}
    if axes["z"].keys() & pairs.keys():
        raise InputError("it has x, y and z columns, and outlines are 2D")
    for column, title in enumerate(titles):
        if column in used:
            continue
        own = {"x", "y"}.intersection(words(title))
        rest = tuple(word for word in words(title) if word not in own)
        if len(own) != 1 or not rest or not _is_landmark(rest):
            continue
        if rest in pairs:
            raise InputError(
                f"the columns {titles[axes[min(own)][rest]]!r} and {title!r} name one coordinate"
            )
        other = "y" if own == {"x"} else "x"
        if rest not in axes[other] and (not numbered or any(map(str.isdecimal, rest))):
            raise InputError(f"column {title!r} has no {other} to go with it")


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
