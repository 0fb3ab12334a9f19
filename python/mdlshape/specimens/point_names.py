"""The names and numbers of landmarks: finding one that a user calls for, and matching two lists of them."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache

from ..errors import InputError, listed
from .parts import UNNAMED

_NUMBERED = re.compile(r"(.*?)([0-9]{1,9})")


def numbered_names(part: str, numbers: Sequence[int]) -> list[str]:
    """Return the names of landmarks that have only numbers, as `Parts.mark_names` spells them."""
    stem = "landmark" if part == UNNAMED else part
    return [f"{stem}_{number}" for number in numbers]


@lru_cache(256)
def numbers_of(names: tuple[str, ...]) -> tuple[int, ...] | None:
    """Return the numbers of names that differ only in a number, such as LM1 and LM2, and else None."""
    matches = [match for name in names if (match := _NUMBERED.fullmatch(name))]
    if len(matches) < len(names) or len({match[1].casefold() for match in matches}) != 1:
        return None
    return tuple(int(match[2]) for match in matches)


def find_landmark(wanted: object, names: Sequence[str], what: str) -> int:
    """Return the place of a landmark that is called by its name or its number. Errors blame `what`.

    Numbers count from 1, unless the names have numbers of their own.
    """
    text = str(wanted).strip()
    if text in names:
        return names.index(text)
    numbers = numbers_of(tuple(names)) or range(1, len(names) + 1)
    if re.fullmatch("[0-9]{1,9}", text) and int(text) in numbers:
        return numbers.index(int(text))
    close = "".join(f" Is {like!r} meant?" for like in get_close_matches(text, names, 1))
    raise InputError(f"{what} has the landmark {text!r}, but the landmarks are {listed(names, 12)}.{close}")


def places_among(given: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Return the place of each of a model's landmarks among the given ones, or -1. Refuse any others."""
    given_numbers, wanted_numbers = numbers_of(tuple(given)), numbers_of(tuple(wanted))
    if given_numbers == tuple(range(1, len(wanted) + 1)) and not wanted_numbers:
        return list(range(len(wanted)))
    own: Sequence[object] = given
    theirs: Sequence[object] = wanted
    if given_numbers and wanted_numbers:
        own, theirs = given_numbers, wanted_numbers
    known = set(theirs)
    if unknown := [name for name, key in zip(given, own, strict=True) if key not in known]:
        raise InputError(
            f"the model has no landmark {listed(unknown)}; it has {listed(wanted, 12)}. Rename them, or leave"
            " them out with drop_landmarks= (--drop-landmark)"
        )
    places = {key: place for place, key in enumerate(own)}
    return [places.get(key, -1) for key in theirs]
