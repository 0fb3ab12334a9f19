"""Blocks of marks or columns, as they are typed on the command line."""

from typing import TYPE_CHECKING

from ..errors import InputError

if TYPE_CHECKING:
    from ..specimens.parts import Parts


def block_of(text: str, parts: "Parts") -> list[str | int]:
    """Return the names and indices in a list such as "tail,0-7,snout-nape".

    Numbers are indices from 0, unless the landmarks' own names are numbers.
    """
    marks = {name: mark for mark, name in enumerate(parts.mark_names)}
    if not any(name.isdecimal() for name in marks):
        marks |= {str(mark): mark for mark in range(parts.mark_count)}
    if text in parts or text in parts.mark_names:
        return [text]
    return [each for item in text.split(",") for each in _expanded(item.strip(), parts, marks)]


def _expanded(item: str, parts: "Parts", marks: dict[str, int]) -> list[str | int]:
    """Return the marks of an item, or else the item, which is then a part or may be a column."""
    if item in parts:
        return [item]
    if item in marks:
        return [marks[item]]
    for dash in (place for place, letter in enumerate(item) if letter == "-"):
        first, last = item[:dash].strip(), item[dash + 1 :].strip()
        if first in marks and last in marks:
            if marks[first] > marks[last]:
                raise InputError(f"the run {item!r} goes backwards; write {last}-{first}, or list two runs")
            return [*range(marks[first], marks[last] + 1)]
    if item.replace("-", "").isdecimal():
        numbers = [name for name in marks if name.isdecimal()]
        raise InputError(f"there are no marks {item!r}; they run from {numbers[0]} to {numbers[-1]}")
    return [item]
