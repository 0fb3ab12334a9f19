"""The parts of a result in words, for the report and the commands: their marks, pins and estimates."""

from typing import NamedTuple

import numpy as np

from ..correspondence import Correspondence
from ..correspondence.automatic import Automatic
from ..correspondence.configurations import Configurations

_KINDS = {
    "closed": "closed",
    "fixed": "open, fixed ends",
    "free": "open, free ends",
    "points": "loose landmarks",
}
_MOST_NUMBERS = 20


class PartRow(NamedTuple):
    """A part, the landmarks that pin it, and on how many specimens some of it was estimated."""

    name: str
    kind: str
    marks: int
    pins: str
    estimated_on: int


def part_rows(result: Configurations) -> list[PartRow]:
    """Return a row for each part."""
    method = result.method if isinstance(result, Correspondence) else None
    pins = method.learned.pins if isinstance(method, Automatic) else []
    rows = []
    for part in result.parts.each:
        own = [pin for pin in pins if pin.curve == part.name]
        holders = (
            _landmarks(result, name, [pin.number for pin in own if pin.part == name])
            for name in dict.fromkeys(pin.part for pin in own)
        )
        gaps = int(result.missing[:, part.marks].any(1).sum())
        rows.append(PartRow(part.name, _KINDS[part.ends], part.size, "; ".join(holders), gaps))
    return rows


def estimates(result: Configurations, row: int) -> str:
    """Return what was estimated on one specimen, with landmarks numbered from 1, or "" if nothing was."""
    texts = []
    for part in result.parts.each:
        if (gaps := result.missing[row, part.marks]).all():
            texts.append(f"part {part.name!r}")
        elif gaps.any():
            texts.append(_landmarks(result, part.name, np.flatnonzero(gaps).tolist()))
    return "; ".join(texts)


def _landmarks(result: Configurations, part: str, indices: list[int]) -> str:
    numbers = ", ".join(str(index + 1) for index in indices[:_MOST_NUMBERS])
    more = f" and {len(indices) - _MOST_NUMBERS:,} more" * (len(indices) > _MOST_NUMBERS)
    owner = f" of {part!r}" * (len(result.parts) - len(result.parts.curves) > 1)
    return f"landmark{'s' * (len(indices) > 1)} {numbers}{more}{owner}"
