"""`ShapeModel.fit` on a bag: the one pipeline, with its results left on the workers."""

from dataclasses import replace
from typing import Any

from dask.bag import Bag

from .._support.arguments import Progress
from ..correspondence import Correspondence
from ..correspondence.automatic import checked_settings, correspond_batches
from ..correspondence.configurations import procrustes_mean_of
from ..correspondence.landmarks import Landmarks
from ..correspondence.mark_counts import MarkCounts
from ..correspondence.outliers import flagged
from ..correspondence.profiles import Images
from ..model.modes import Modes
from ..specimens.parts import EndsLike
from .bags import batches_of, checked_ends
from .partitions import Partitions


def fit_bag(
    bag: Bag,
    n_modes: float | None,
    *,
    ends: EndsLike,
    n_marks: MarkCounts,
    threads: int | None,
    images: Images,
    landmarks: Landmarks,
    corrections: Any,
    progress: Progress | None,
    **options: Any,
) -> tuple[Correspondence, Partitions]:
    """Return the sample that was optimised jointly, and all the specimens. The options are `correspond`'s."""
    settings = checked_settings(**options)
    sets, whole = batches_of(bag, ends, fewest=2)
    chosen = checked_ends(sets, whole, ends)
    sample, placed = correspond_batches(
        sets, chosen, n_marks, images, landmarks, corrections, settings, threads, progress
    )
    mean = procrustes_mean_of(placed, sample.parts)
    placed = placed.map(lambda batch: replace(batch, reference=mean))
    sample = replace(
        flagged(sample, sample.envelope),
        outlines=replace(sample.outlines, sources=whole.sources),
        reference=mean,
        whole_count=sets.total,
        title=f"Shape model of {sets.total:,} outlines, shown on {len(sample.outlines):,}",
    )
    return sample, Partitions.of(placed, Modes.of_batches(placed, sample.parts, n_modes), whole.sources)
