"""Parsing the numbers in free text, for the formats that are no tables."""

import re

import numpy as np

from ...errors import InputError
from ...specimens.packing import Floats

_MISSING = re.compile(r"\bNA\b", re.IGNORECASE)


def numbers_in(text: str, line: int) -> Floats:
    """Return the numbers of a text that begins on this line, with either decimal mark, and NaN for NA."""
    try:
        return np.array(_with_points(text).split(), float)
    except ValueError:
        return np.array([number for _, number in numbers_by_line(text, line)])


def numbers_by_line(text: str, first_line: int) -> list[tuple[int, float]]:
    """Return each number with its line."""
    numbers, text = [], _MISSING.sub("nan", _with_points(text)).replace("−", "-")
    for line, words in enumerate(text.split("\n"), first_line):
        try:
            numbers += [(line, float(word)) for word in words.split()]
        except ValueError:
            raise InputError(f"line {line} is {words.strip()[:40]!r}, not x and y") from None
    return numbers


def _with_points(text: str) -> str:
    if "," not in text:
        return text
    return text.replace(",", " ") if "." in text else text.replace(", ", " ").replace(",", ".")
