"""Distances between specimens of parts or landmarks: that of their layouts, plus that of like curves."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._core import match as core
from .._support.arguments import Progress, part_of
from .._support.rows import Rows
from ..errors import listed, notify
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.survey import packed
from .job import MatchJob
from .layout import Layouts, fit_layouts

_PAIRS_AT_ONCE = 20_000


class WithLayouts(NamedTuple):
    """Specimens and their layouts."""

    specimens: Outlines
    layouts: Layouts

    def rows(self, which: slice | Rows) -> "WithLayouts":
        """Return some of the specimens."""
        return WithLayouts(self.specimens[which], self.layouts.rows(which))

    def mirrored(self) -> "WithLayouts":
        """Return the specimens with y negated."""
        return WithLayouts(
            replace(self.specimens, points=self.specimens.points * [1, -1]), self.layouts.mirrored()
        )


def with_layouts(job: MatchJob) -> tuple[WithLayouts, WithLayouts]:
    """Return the first and the last set, with a notice of the specimens that are incomplete."""
    sets = [WithLayouts(own, Layouts.of(own, job.parts, job.point_counts)) for own in job.sets]
    if names := [name for _, own in sets for name in own.names[~own.weights.all(1)]]:
        notify(
            f"parts or landmarks are missing on {listed(names)}, so each pair is compared by what both have"
        )
    return sets[0], sets[-1]


def distances_by_side(
    a: WithLayouts, b: WithLayouts, job: MatchJob, threads: int, progress: Progress | None = None
) -> Iterator[Floats]:
    """Yield the (a, b) distances, then those to b's mirror images if they count. Parts flip together."""
    rounds = 2 if a is b else 3
    share = 1 / rounds if job.reflect else 1
    yield _distances(a, b, job, threads, part_of(progress, 0, share))
    if job.reflect:
        # A mirror image is sampled the other way round, so the distance is symmetric only as a mean of both.
        one = _distances(a, b.mirrored(), job, threads, part_of(progress, share, 2 * share))
        other = one if a is b else _distances(b, a.mirrored(), job, threads, part_of(progress, 2 * share, 1))
        yield (one + other.T) / 2


def specimen_distances(
    a: WithLayouts, b: WithLayouts, job: MatchJob, threads: int, progress: Progress | None = None
) -> Floats:
    """Return the (a, b) distances."""
    return np.min([*distances_by_side(a, b, job, threads, progress)], axis=0)


def nearest_specimens(
    queries: WithLayouts, library: WithLayouts, k: int, job: MatchJob, threads: int, progress: Progress | None
) -> tuple[Floats, Rows]:
    """Return the (queries, k) distances and indices. Only the nearest by layout are compared in full."""
    count, alone = len(queries.specimens), queries is library
    sides = [library.layouts, *([library.layouts.mirrored()] if job.reflect else [])]
    kept = min(50 + 5 * k, len(library.specimens) - alone)
    distances, indices = np.empty((count, k)), np.empty((count, k), np.int64)
    for i in range(count):
        query = queries.rows(slice(i, i + 1))
        rough = np.min([fit_layouts(query.layouts, side, job.rotate)[0][0] for side in sides], axis=0)
        if alone:
            rough[i] = np.inf
        rows = np.sort(np.argsort(rough, kind="stable")[:kept])
        full = specimen_distances(query, library.rows(rows), job, threads)[0] if job.curves else rough[rows]
        order = np.argsort(full, kind="stable")[:k]
        distances[i], indices[i] = full[order], rows[order]
        if progress:
            progress((i + 1) / count)
    return distances, indices


def _distances(
    a: WithLayouts, b: WithLayouts, job: MatchJob, threads: int, progress: Progress | None
) -> Floats:
    step, count = max(1, _PAIRS_AT_ONCE // len(b.specimens)), len(a.specimens)
    distances = np.empty((count, len(b.specimens)))
    for rows in (slice(first, first + step) for first in range(0, count, step)):
        distances[rows] = fit_layouts(a.layouts.rows(rows), b.layouts, job.rotate)[0]
    if a is b:
        distances = np.triu(distances, 1)
        distances += distances.T
    is_curve = [name in job.curves for name in job.parts]
    has_a, has_b = ((own.specimens.counts[:, is_curve] > 0).astype(np.float32) for own in (a, b))
    shared = has_a @ has_b.T
    for number, (name, ends) in enumerate(job.curves.items()):
        pairs = np.ix_(a.specimens.having(name), b.specimens.having(name))
        if shared[pairs].size:
            first, second = (packed(own.specimens.part(name), ends) for own in (a, b))
            span = part_of(progress, number / sum(is_curve), (number + 1) / sum(is_curve))
            own = core.distances(first, None if a is b else second, job.rules(ends, False), threads, span)
            distances[pairs] += own / shared[pairs]
    return distances
