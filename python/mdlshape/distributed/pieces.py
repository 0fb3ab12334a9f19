"""A bag as one `Outlines` for each partition, and the sample of it that one process would choose."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
from dask.bag import Bag
from dask.delayed import Delayed, delayed
from dask.sizeof import sizeof

from .._support.rows import Rows
from ..correspondence.atlas import Atlas
from ..correspondence.sampling import sampled, sampling_keys
from ..errors import InputError
from ..specimens.outlines import ARRAYS_BY_OUTLINE, Outlines
from ..specimens.parts import UNNAMED, EndsLike
from ..specimens.soundness import checked
from ..specimens.table import stacked_facts
from .tasks import applied, each, fetched, kept, merged, together


@dataclass(frozen=True, eq=False)
class Pieces:
    """Outlines that the workers hold.

    Attributes:
        tasks: Each gives an `Outlines` that is not empty.
        counts: The number of outlines in each.
        known: An empty set, with what is known of the whole, such as its `parts`, `y_down` and `sources`.
    """

    tasks: list[Delayed]
    counts: list[int]
    known: Outlines

    @classmethod
    def of(cls, bag: Bag, ends: EndsLike, fewest: int) -> "Pieces":
        """Pack the partitions. Bare arrays are named by their place in the whole bag."""
        parts = kept(each(list, bag.to_delayed()))
        counts = fetched(each(_count, parts))
        if sum(counts) < fewest:
            raise InputError(f"the bag has {sum(counts)} outlines, and needs at least {fewest}")
        firsts = np.cumsum([0, *counts]).tolist()
        tasks = kept(
            [applied(_packed, part, first, ends) for part, first in zip(parts, firsts, strict=False)]
        )
        facts = fetched(each(_facts, tasks))
        filled = np.flatnonzero(counts)
        sources = tuple(file for piece in facts for file in piece.sources)
        facts = [facts[i] for i in filled]
        landmarks = _stacked(facts, "landmarks")
        known = Outlines(
            np.empty((0, 2)),
            np.zeros(1, np.int64),
            [],
            **_agreed(facts),
            landmarks=landmarks,
            sources=sources,
        )
        tasks = [tasks[i] for i in filled]
        if any(list(piece.parts) != list(known.parts) for piece in facts):
            tasks = kept(each(Outlines.with_parts, tasks, known.parts))
        return cls(tasks, [counts[i] for i in filled], known)

    def admitted(self, atlas: Atlas) -> "Pieces":
        """Return the pieces with the parts of an atlas. A bad specimen anywhere is refused."""
        known = replace(self.known, parts={**atlas.parts.ends})
        return replace(self, tasks=kept(each(_admitted, self.tasks, atlas)), known=known)

    def sample(
        self, ends: dict[str, str] | None, size: int, landmarks: bool = False
    ) -> tuple[Delayed, list[Rows]]:
        """Return the task that joins the specimens that are `sampled`, and their rows by piece.

        With `landmarks`, each is in the sample on some outlines. Given `ends`, a bad one anywhere is refused.
        """
        keys = [applied(_keys, task, i, ends, size, landmarks) for i, task in enumerate(self.tasks)]
        lowest = merged(lambda parts: _lowest(np.vstack(parts), size), keys)
        numbers, rows = lowest[:, :2].T
        chosen = [np.sort(rows[numbers == number]) for number in range(len(self.tasks))]
        picks = [delayed(_picked)(t, some) for t, some in zip(self.tasks, chosen, strict=True) if len(some)]
        return delayed(replace)(delayed(joined)(together(*picks)), closed=self.known.closed), chosen


def joined(pieces: list[Outlines]) -> Outlines:
    """Return several sets as one."""
    sources = tuple(file for piece in pieces for file in piece.sources)
    pieces = [piece for piece in pieces if len(piece)]
    if len(pieces) < 2:
        return replace(pieces[0] if pieces else Outlines.from_arrays([]), sources=sources)
    agreed = _agreed(pieces)
    pieces = [piece.with_parts(agreed["parts"]) for piece in pieces]
    labels = [label for piece in pieces for label in piece.labels or [""] * len(piece)]
    return Outlines(
        np.concatenate([piece.points for piece in pieces]),
        np.concatenate([[0], *(np.diff(piece.offsets) for piece in pieces)]).cumsum(),
        [name for piece in pieces for name in piece.names],
        labels=labels if any(labels) else None,
        sources=sources,
        **{field: _stacked(pieces, field) for field in ARRAYS_BY_OUTLINE},
        facts=stacked_facts([piece.facts for piece in pieces], [*map(len, pieces)]),
        **agreed,
    )


def _stacked(pieces: list[Outlines], field: str) -> Any:
    arrays = [getattr(piece, field) for piece in pieces]
    shapes = {array.shape[1:] for array in arrays if array is not None}
    if len(shapes) != 1:
        return None
    blanks = (np.full((len(piece), *min(shapes)), ARRAYS_BY_OUTLINE[field]) for piece in pieces)
    return np.concatenate([blank if a is None else a for a, blank in zip(arrays, blanks, strict=True)])


def _agreed(pieces: list[Outlines]) -> dict[str, Any]:
    closed, y_down = {piece.closed for piece in pieces}, {piece.y_down for piece in pieces}
    if len(y_down) > 1:
        raise InputError(
            "the bag's outlines differ in which way y points, or only some say, so they might be pooled as"
            " mirror images; read them together with mdlshape.distributed.read_bag"
        )
    parts: dict[str, str | None] = {}
    for piece in sorted(pieces, key=lambda piece: -len(piece.parts)):
        parts |= {name: kind if parts.get(name, kind) == kind else None for name, kind in piece.parts.items()}
    if UNNAMED in parts and len(parts) > 1 and any(len(piece.parts) == 1 for piece in pieces):
        raise InputError("some of the bag's specimens have named parts, and some have not")
    return {"parts": parts, "closed": closed.pop() if len(closed) == 1 else None, "y_down": y_down.pop()}


def _count(items: list[Any]) -> int:
    return sum(len(item) if isinstance(item, Outlines) else 1 for item in items)


def _packed(items: Iterable[Any], first: int, ends: EndsLike) -> Outlines:
    pieces: list[Outlines] = []
    for whole, group in groupby(items, lambda item: isinstance(item, Outlines)):
        run = list(group)
        pieces += run if whole else [Outlines.from_arrays(run, range(first, first + len(run)), ends=ends)]
        first += _count(run)
    return joined(pieces)


def _facts(piece: Outlines) -> Outlines:
    return piece[:0]


def _admitted(piece: Outlines, atlas: Atlas) -> Outlines:
    return atlas.admit(piece, 1)


def _picked(piece: Outlines, rows: Rows) -> Outlines:
    return replace(piece[rows], sources=())


def _keys(piece: Outlines, number: int, ends: dict[str, str] | None, size: int, landmarks: bool) -> Rows:
    """Return rows of the piece's number, the place in it and the `sampling_keys`."""
    if ends is None:
        ends = {name: "points" if kind == "points" else "fixed" for name, kind in piece.parts.items()}
    else:
        checked(piece, ends, 1, fewest=1)
    points = piece.landmarks if landmarks and piece.landmarks is not None else np.empty((len(piece), 0, 2))
    keys = sampling_keys(piece, ends, np.isfinite(points[..., 0]), 1)
    return _lowest(np.column_stack([np.full(len(piece), number), np.arange(len(piece)), keys]), size)


def _lowest(keys: Rows, size: int) -> Rows:
    """Return the rows that may yet be in the sample, sorted. Equal keys stay in the order of the set."""
    return keys[sampled(keys[:, 2:], size)]


# A worker spills to disk by these sizes.
@sizeof.register(Outlines)
def _bytes_of_outlines(piece: Outlines) -> int:
    return piece.points.nbytes + 100 * len(piece)
