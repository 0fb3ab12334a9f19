"""The parts of a result in words, for the report and the commands: their marks, pins and estimates."""

from typing import NamedTuple

import numpy as np

from ..correspondence import Correspondence
from ..correspondence.configurations import Configurations
from ..plot.layout import landmark_labels
from .settings import KINDS_OF_PART
from .summary import first_few

_MOST_NAMED = 20


class PartRow(NamedTuple):
    """A part, its marks less any repeats, the landmarks that pin it, and on how many it was estimated."""

    name: str
    kind: str
    marks: int
    pins: str
    estimated_on: int


def part_rows(result: Configurations) -> list[PartRow]:
    """Return a row for each part."""
    pins = result.pins if isinstance(result, Correspondence) else []
    rows = []
    for part in result.parts.each:
        own = [pin for pin in pins if pin.curve == part.name]
        holders = (
            _landmarks(result, name, [pin.number for pin in own if pin.part == name])
            for name in dict.fromkeys(pin.part for pin in own)
        )
        gaps = int(result.missing[:, part.marks].any(1).sum())
        count = sum(mark not in result.parts.repeats for mark in range(part.marks.start, part.marks.stop))
        rows.append(PartRow(part.name, KINDS_OF_PART[part.ends], count, "; ".join(holders), gaps))
    return rows


def estimates(result: Configurations, row: int) -> str:
    """Return what was estimated on one specimen, with landmarks by name or number, or "" if nothing was."""
    texts = []
    for part in result.parts.each:
        if (gaps := result.missing[row, part.marks]).all():
            texts.append(f"part {part.name!r}")
        elif gaps.any():
            texts.append(_landmarks(result, part.name, np.flatnonzero(gaps).tolist()))
    return "; ".join(texts)


def _landmarks(result: Configurations, part: str, indices: list[int]) -> str:
    parts = result.parts
    labels, marks = landmark_labels(parts), [parts[part].start + index for index in indices]
    names = first_few([labels.get(mark, parts.mark_names[mark]) for mark in marks], _MOST_NAMED)
    return f"landmark {names}" if len(marks) == 1 else f"landmarks {names}"
