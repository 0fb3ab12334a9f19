"""The sample of a bag that one process would choose."""

from collections import Counter
from dataclasses import replace

import numpy as np
from dask.delayed import Delayed, delayed

from .._support.rows import Rows
from ..correspondence.sampling import sampled, sampling_keys
from ..specimens.joining import joined
from ..specimens.outlines import Outlines
from ..specimens.soundness import checked
from .batches import Batches
from .tasks import applied, each, fetched, merged, together


def sample_of(
    batches: Batches, ends: dict[str, str] | None, size: int, landmarks: bool = False
) -> tuple[Delayed, list[Rows]]:
    """Return the task that joins the specimens that are `sampled`, and their rows by batch.

    With `landmarks`, each is in the sample on some outlines. Given `ends`, a bad one anywhere is refused.
    """
    kinds = ends or {name: kind or "fixed" for name, kind in batches.known.parts.items()}
    counts = {name: _point_count(batches, name) for name, kind in kinds.items() if kind == "points"}
    job = kinds, counts, ends is not None, size, landmarks
    keys = [applied(_keys, task, number, *job) for number, task in enumerate(batches.tasks)]
    numbers, rows = merged(lambda some: _lowest(np.vstack(some), size), keys)[:, :2].T
    chosen = [np.sort(rows[numbers == number]) for number in range(len(batches.tasks))]
    picks = [
        delayed(_picked)(task, some) for task, some in zip(batches.tasks, chosen, strict=True) if len(some)
    ]
    return delayed(replace)(delayed(joined)(together(*picks)), closed=batches.known.closed), chosen


def _point_count(batches: Batches, part: str) -> int:
    """Return what `Outlines.point_count` would for the whole set."""
    tallies = each(lambda batch: Counter(batch.part(part).counts[:, 0].tolist()), batches.tasks)
    tally = sum(fetched(tallies), Counter[int]())
    return max(sorted(tally), key=tally.__getitem__, default=0)


def _picked(batch: Outlines, rows: Rows) -> Outlines:
    return replace(batch[rows], sources=())


def _keys(
    batch: Outlines,
    number: int,
    ends: dict[str, str],
    counts: dict[str, int],
    check: bool,
    size: int,
    landmarks: bool,
) -> Rows:
    """Return rows of the batch's number, the place in it and the `sampling_keys`."""
    if check:
        checked(batch, ends, 1, fewest=1)
    for name, count in counts.items():
        batch.loose_points(name, count)
    points = batch.landmarks if landmarks and batch.landmarks is not None else np.empty((len(batch), 0, 2))
    keys = sampling_keys(_with_blanks(batch, counts), ends, np.isfinite(points[..., 0]), 1)
    return _lowest(np.column_stack([np.full(len(batch), number), np.arange(len(batch)), keys]), size)


def _with_blanks(batch: Outlines, counts: dict[str, int]) -> Outlines:
    """Return a batch with NaN for missing parts of loose points, so that all keys are equally wide."""
    absent = (batch.counts == 0) * [counts.get(name, 0) for name in batch.parts]
    if not absent.any():
        return batch
    return replace(
        batch,
        points=np.insert(batch.points, np.repeat(batch.offsets[:-1], absent.ravel()), np.nan, axis=0),
        offsets=np.append(0, (batch.counts + absent).cumsum()),
        parts=batch.parts | dict.fromkeys(counts, "points"),
    )


def _lowest(keys: Rows, size: int) -> Rows:
    """Return the rows that may yet be in the sample, sorted. Equal keys stay in the order of the set."""
    return keys[sampled(keys[:, 2:], size)]
