"""The column `side` of the specimen table, whose lefts and rights are mirror images of each other."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.table import as_labels, titles_like

_SIDES = ("left", "right")
_SYNONYMS = {"l": "left", "r": "right"}


def two_sides(outlines: Outlines) -> list[str]:
    """Return "left" and "right", the commoner first, if the table has both. No other values count."""
    counts = Counter(_sides_of(outlines))
    return sorted(_SIDES, key=lambda side: -counts[side]) if all(counts[side] for side in _SIDES) else []


def flipped_by_side(outlines: Outlines, flipped: Mapping[str, bool]) -> Floats:
    """Return (specimens,): 1 to flip, 0 not to, and NaN for an unknown side. It is empty if no side is."""
    return np.array([flipped.get(side, np.nan) for side in (_sides_of(outlines) if flipped else ())], float)


def _sides_of(outlines: Outlines) -> list[str]:
    titles = titles_like("side", outlines.facts)
    if not titles:
        return []
    sides = (text.strip().casefold() for text in as_labels(outlines.facts[titles[0]]))
    return [_SYNONYMS.get(side, side) for side in sides]
