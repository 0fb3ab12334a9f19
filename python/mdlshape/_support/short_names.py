"""Shortening names for figures, so that those that differ still differ."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import zip_longest

_GAP = "…"
_WORDS = re.compile(r"\d+|[^\W\d_]+|.", re.DOTALL)
_LETTERS = re.compile(".", re.DOTALL)
# With fewer there is no room for a start, a gap and a number.
FEWEST_LETTERS = 6


def shortened(names: Iterable[str], most_letters: int) -> list[str]:
    """Return the names in at most so many letters, or six. Names that differ stay different.

    A long name keeps its two ends. Where those are alike, the names lose what they share instead, and as a
    last resort they are numbered.
    """
    names, most = list(names), max(most_letters, FEWEST_LETTERS)
    short = {name: _ends(name, most) for name in names}
    unclear = [name for alike in _clashes(short, most) for name in alike]
    short |= _without_shared(unclear, _WORDS, most)
    for pieces in (_WORDS, _LETTERS):
        for alike in _clashes(short, most):
            short |= _without_shared(alike, pieces, most)
    taken, number = set(short.values()), 0
    for alike in _clashes(short, most):
        for name in alike:
            while short[name] in taken:
                number += 1
                short[name] = f"{_ends(name, most - len(str(number)) - 1)}#{number}"
            taken.add(short[name])
    return [short[name] for name in names]


def _ends(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    tail = most // 2
    return text[: max(most - tail - 1, 0)].rstrip(_GAP) + _GAP + text[len(text) - tail :].lstrip(_GAP)


def _clashes(short: Mapping[str, str], most: int) -> list[list[str]]:
    """Return the long names of each short form that several names have."""
    owners = defaultdict(list)
    for name, text in short.items():
        owners[text].append(name)
    return [[name for name in alike if len(name) > most] for alike in owners.values() if len(alike) > 1]


def _without_shared(names: list[str], pieces: re.Pattern[str], most: int) -> dict[str, str]:
    """Return each name with a gap in place of the pieces that all have at the same place, or at their end."""
    if len(names) < 2:
        return {}
    split = [pieces.findall(name) for name in names]
    is_shared = _same_on_all(split)
    start = "".join(split[0][: is_shared.index(False)])
    shared_at_end = _same_on_all([own[::-1] for own in split]).index(False)
    short = {}
    for name, own in zip(names, split, strict=True):
        kept = (_GAP if is_shared[place] else own[place] for place in range(len(own) - shared_at_end))
        text = re.sub(f"{_GAP}+", _GAP, "".join(kept) + (_GAP if shared_at_end else ""))
        short[name] = _ends(start[: max(most - len(text), 0)] + text, most)
    return short


def _same_on_all(split: list[list[str]]) -> list[bool]:
    return [len(set(column)) == 1 for column in zip_longest(*split)]
