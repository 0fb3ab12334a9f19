"""Joining several sets of specimens into one."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from ..errors import InputError
from .frames import Frames
from .outlines import ARRAYS_BY_OUTLINE, Outlines
from .packing import Floats
from .parts import UNNAMED
from .table import stacked_facts


def joined(batches: list[Outlines], points: Floats | None = None) -> Outlines:
    """Return several sets as one. Their `points` may have been joined already."""
    sources = tuple(dict.fromkeys(file for batch in batches for file in batch.sources))
    batches = [batch for batch in batches if len(batch)]
    if len(batches) < 2 and points is None:
        return replace(batches[0] if batches else Outlines.from_arrays([]), sources=sources)
    agreed = _agreed(batches)
    batches = [batch.with_parts(agreed["parts"]) for batch in batches]
    labels = [label for batch in batches for label in batch.labels or [""] * len(batch)]
    return Outlines(
        np.concatenate([batch.points for batch in batches]) if points is None else points,
        np.concatenate([[0], *(np.diff(batch.offsets) for batch in batches)]).cumsum(),
        [name for batch in batches for name in batch.names],
        labels=labels if any(labels) else None,
        sources=sources,
        photographs=tuple(dict.fromkeys(each for batch in batches for each in batch.photographs)),
        **{field: _stacked(batches, field) for field in ARRAYS_BY_OUTLINE},
        **{
            field: getattr(batches[0], field)
            for field in ("from_masks", "landmark_names", "links", "decisions", "decided")
        },
        frames=Frames.stacked([batch.frames for batch in batches]),
        facts=stacked_facts([batch.facts for batch in batches], [*map(len, batches)]),
        **agreed,
    )


def _stacked(batches: list[Outlines], field: str) -> Any:
    arrays = [getattr(batch, field) for batch in batches]
    shapes = {array.shape[1:] for array in arrays if array is not None}
    if len(shapes) != 1:
        return None
    blanks = (np.full((len(batch), *min(shapes)), ARRAYS_BY_OUTLINE[field]) for batch in batches)
    return np.concatenate([blank if a is None else a for a, blank in zip(arrays, blanks, strict=True)])


def _agreed(batches: list[Outlines]) -> dict[str, Any]:
    closed, y_down = {batch.closed for batch in batches}, {batch.y_down for batch in batches}
    if len(y_down) > 1:
        raise InputError(
            "the bag's outlines differ in which way y points, or only some say, so they might be pooled as"
            " mirror images; read them together with mdlshape.distributed.read_bag"
        )
    if len({batch.unit for batch in batches}) > 1:
        raise InputError("the bag's outlines differ in unit; read them with mdlshape.distributed.read_bag")
    names = {(part, *own) for batch in batches for part, own in batch.point_names.items()}
    if len(names) > len({part for part, *_ in names}):
        raise InputError(
            "the bag's landmarks differ in names or order; read them with mdlshape.distributed.read_bag"
        )
    return {
        "point_names": {part: own for part, *own in names},
        "parts": _all_parts(batches),
        "closed": closed.pop() if len(closed) == 1 else None,
    }


def _all_parts(batches: list[Outlines]) -> dict[str, str | None]:
    """Return the parts in the fullest specimen's order, with any ends on which their owners agree."""
    plain = [list(batch.parts) == [UNNAMED] for batch in batches]
    if any(plain) and any(UNNAMED not in batch.parts for batch in batches):
        raise InputError(
            f"specimen {batches[plain.index(False)].names[0]!r} is a mapping of parts, but"
            f" {batches[plain.index(True)].names[0]!r} is not"
        )
    fullest = max(batches, key=lambda batch: np.count_nonzero(batch.counts, axis=1).max())
    kinds: dict[str, set[str | None]] = {name: set() for batch in (fullest, *batches) for name in batch.parts}
    for batch in batches:
        for name in compress(batch.parts, batch.counts.sum(0)):
            kinds[name].add(batch.parts[name])
    return {name: own.pop() if len(own) == 1 else None for name, own in kinds.items()}
