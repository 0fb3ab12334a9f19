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
from ..correspondence.automatic import needed_for_landmarks, sampling_order
from ..errors import InputError
from ..specimens.outlines import ARRAYS_BY_OUTLINE, Outlines
from ..specimens.soundness import checked
from .tasks import each, fetched, kept, merged, together


@dataclass(frozen=True, eq=False)
class Pieces:
    """Outlines that the workers hold.

    Attributes:
        tasks: Each gives an `Outlines` that is not empty.
        counts: The number of outlines in each.
        known: An empty set, with what is known of the whole: `closed`, `y_down`, `landmarks`, `sources`.
    """

    tasks: list[Delayed]
    counts: list[int]
    known: Outlines

    @classmethod
    def of(cls, bag: Bag, fewest: int) -> "Pieces":
        """Pack the partitions. Bare arrays are named by their place in the whole bag."""
        parts = kept(each(list, bag.to_delayed()))
        counts = fetched(each(_count, parts))
        if sum(counts) < fewest:
            raise InputError(f"the bag has {sum(counts)} outlines, and needs at least {fewest}")
        firsts = np.cumsum([0, *counts]).tolist()
        tasks = kept([delayed(_packed)(part, first) for part, first in zip(parts, firsts, strict=False)])
        facts = fetched(each(_facts, tasks))
        filled = np.flatnonzero(counts)
        sources = tuple(file for piece in facts for file in piece.sources)
        facts = [facts[i] for i in filled]
        landmarks = _stacked(facts, "landmarks")
        known = Outlines.from_arrays([], **_agreed(facts), landmarks=landmarks, sources=sources)
        return cls([tasks[i] for i in filled], [counts[i] for i in filled], known)

    def sample(self, ends: str, size: int, landmarks: bool = False) -> tuple[Delayed, list[Rows]]:
        """Return the task that joins the outlines of the lowest `sampling_order`, and their rows by piece.

        With `landmarks`, each is in the sample on some outlines. A bad outline anywhere is refused.
        """
        keys = [delayed(_keys)(task, i, ends, size, landmarks) for i, task in enumerate(self.tasks)]
        lowest = merged(lambda parts: _lowest(np.vstack(parts), size), keys)
        numbers, rows = lowest[np.argsort(~_needed(lowest), kind="stable")[:size], 1:3].T
        chosen = [np.sort(rows[numbers == number]) for number in range(len(self.tasks))]
        picks = [delayed(_picked)(t, some) for t, some in zip(self.tasks, chosen, strict=True) if len(some)]
        return delayed(replace)(delayed(joined)(together(*picks)), closed=self.known.closed), chosen


def joined(pieces: list[Outlines]) -> Outlines:
    """Return several sets as one."""
    sources = tuple(file for piece in pieces for file in piece.sources)
    pieces = [piece for piece in pieces if len(piece)]
    if len(pieces) < 2:
        return replace(pieces[0] if pieces else Outlines.from_arrays([]), sources=sources)
    labels = [label for piece in pieces for label in piece.labels or [""] * len(piece)]
    return Outlines(
        np.concatenate([piece.points for piece in pieces]),
        np.concatenate([[0], *(np.diff(piece.offsets) for piece in pieces)]).cumsum(),
        [name for piece in pieces for name in piece.names],
        labels=labels if any(labels) else None,
        sources=sources,
        **{field: _stacked(pieces, field) for field in ARRAYS_BY_OUTLINE},
        **_agreed(pieces),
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
    return {"closed": closed.pop() if len(closed) == 1 else None, "y_down": y_down.pop()}


def _count(items: list[Any]) -> int:
    return sum(len(item) if isinstance(item, Outlines) else 1 for item in items)


def _packed(items: Iterable[Any], first: int) -> Outlines:
    pieces: list[Outlines] = []
    for whole, group in groupby(items, lambda item: isinstance(item, Outlines)):
        run = list(group)
        pieces += run if whole else [Outlines.from_arrays(run, range(first, first + len(run)))]
        first += _count(run)
    return joined(pieces)


def _facts(piece: Outlines) -> Outlines:
    return piece[:0]


def _picked(piece: Outlines, rows: Rows) -> Outlines:
    return replace(piece[rows], sources=())


def _keys(piece: Outlines, number: int, ends: str, size: int, landmarks: bool) -> Rows:
    """Return rows of key, piece, place in the piece and, for each landmark, whether it is known."""
    checked(piece, ends, 1, fewest=1)
    places = np.full(len(piece), number), np.arange(len(piece))
    points = piece.landmarks if landmarks and piece.landmarks is not None else np.empty((len(piece), 0, 2))
    known = np.isfinite(points).all(2)
    return _lowest(np.column_stack([sampling_order(piece, ends, 1), *places, known]), size)


def _lowest(keys: Rows, size: int) -> Rows:
    """Return the rows that may yet be in the sample, sorted. Equal keys stay in the order of the set."""
    keys = keys[np.argsort(keys[:, 0], kind="stable")]
    return keys[_needed(keys) | (np.arange(len(keys)) < size)]


def _needed(keys: Rows) -> np.ndarray:
    return needed_for_landmarks(keys[:, 3:] > 0)


# A worker spills to disk by these sizes.
@sizeof.register(Outlines)
def _bytes_of_outlines(piece: Outlines) -> int:
    return piece.points.nbytes + 100 * len(piece)
