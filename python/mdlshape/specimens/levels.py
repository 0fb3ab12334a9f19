"""The levels of a column of text, which people spell in several ways."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import listed

_MINUSES = ("-", "--", "–", "—")
DASHES = (*_MINUSES, "?", "??", ".", "n.a.", "N.A.")
"""What people and statistical programs put in a cell for a value that is not known."""

_GENOTYPE = re.compile(r"(?:([a-z])/?\1)+")  # AA, Aa and aa differ in nothing but case


def level_key(text: str, match_case: bool = False) -> str:
    """Return what is equal among the spellings of one level."""
    bare = "".join(text.split())
    return bare if match_case or _GENOTYPE.fullmatch(bare.casefold()) else bare.casefold()


def respellings(cells: Iterable[Any], match_case: bool = False) -> dict[str, str | None]:
    """Return the commonest spelling for each other spelling of a level, and None for a dash."""
    counts = Counter(cell for cell in cells if isinstance(cell, str))
    bare = {"".join(text.split()).casefold() for text in counts}
    if len(bare) == len(counts) and bare.isdisjoint(DASHES):
        return {}
    # Beside a plus, a minus is a level.
    has_signs = any(text.strip().startswith("+") for text in counts)
    usual: dict[str, str] = {}
    changes: dict[str, str | None] = {}
    for text, _ in counts.most_common():
        if text.strip() in DASHES and not (has_signs and text.strip() in _MINUSES):
            changes[text] = None
        elif (spelling := usual.setdefault(level_key(text, match_case), text)) != text:
            changes[text] = spelling
    return changes


def respelling_sentences(changes: Mapping[str, str | None], title: str) -> list[str]:
    """Return what `respellings` does to a column, in words for a paper's methods."""
    by_spelling: dict[str | None, list[str]] = {}
    for text, spelling in changes.items():
        by_spelling.setdefault(spelling, []).append(text)
    if not by_spelling:
        return []
    clauses = [
        f"{listed(texts)} as {'missing' if spelling is None else repr(spelling)}"
        for spelling, texts in by_spelling.items()
    ]
    rest = ", and so on" if len(clauses) > 5 else ""
    return [f"The column {title!r} was read with {', '.join(clauses[:5])}{rest}."]


def tidied_levels(cells: Iterable[Any], title: str) -> tuple[list[Any], list[str]]:
    """Return a column with one spelling for each level and None for a dash, and sentences on the changes."""
    cells = list(cells)
    changes = respellings(cells)
    return [changes.get(c, c) if isinstance(c, str) else c for c in cells], respelling_sentences(
        changes, title
    )
