"""`ShapeModel.fit` and `project` on a bag: the steps of a large local set, with sums in place of arrays."""

from dataclasses import replace
from typing import Any

import numpy as np
from dask.bag import Bag

from .._support.arguments import Progress, one_of, part_of
from .._support.rows import Rows
from ..correspondence import Correspondence, correspond, sampling
from ..correspondence.atlas import Atlas
from ..correspondence.landmarks import Landmarks
from ..correspondence.outliers import flagged
from ..correspondence.profiles import Images, Pictures
from ..errors import InputError
from ..model import Projection, Sample
from ..model.modes import Modes
from ..model.projection import WITNESSES_OF_Y, project, settle_y, unjudged, y_is_in_doubt
from ..specimens.ends import choose_ends, stated_ends
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import EndsLike
from .batches import Batches
from .gathering import OnWorkers
from .landmarks import own_landmarks, with_usable_landmarks
from .outliers import Placed, flags_of_search, judged
from .partitions import Partitions
from .sampling import sample_of
from .sums import find_modes, find_procrustes_mean
from .tasks import applied, each, kept, with_notices


def fit_bag(
    bag: Bag, options: dict[str, Any], n_modes: float | None, progress: Progress | None
) -> tuple[OnWorkers, Modes]:
    """Return the outlines with their marks, and the modes of them all.

    `options` are those of `correspond`.
    """
    if options["corrections"] is not None:
        raise InputError("corrections are for sets that are held in one process, and not for a Dask bag")
    one_of("keep_outliers", options["keep_outliers"], (False, True))
    own = own_landmarks(options["landmarks"])
    batches = Batches.of(bag, options["ends"], fewest=2)
    batches.check_parts()
    ends = _choose_ends(batches, options["ends"])
    batches = with_usable_landmarks(batches, ends) if own else batches
    sample, rows = sample_of(batches, ends, sampling.sample_size(ends), own)
    pictures = batches.pictures(options["images"])
    images = [own[row] for own, some in zip(pictures, rows, strict=True) if own for row in some] or None
    options = options | {"ends": ends, "images": images}
    learned = applied(_learn, sample, options).compute()

    placing = learned.atlas, Modes.of(learned.aligned, 1), options["threads"] or 1
    cuts = np.cumsum([len(some) for some in rows])[:-1]
    joint = zip(
        pictures,
        rows,
        *(np.split(a, cuts) for a in (learned.positions, learned.marks, flags_of_search(learned))),
        strict=True,
    )
    placed = kept(
        [
            applied(_place_rest, task, *placing, *ours)
            for task, ours in zip(batches.tasks, joint, strict=True)
        ],
        part_of(progress, 0, 0.98),
    )

    learned, placed = judged(learned, placed, sum(batches.counts), options["keep_outliers"])
    mean = find_procrustes_mean(placed, learned.procrustes_mean)
    modes = find_modes(placed, mean, n_modes)
    learned = replace(
        learned, outlines=replace(learned.outlines, sources=batches.known.sources), reference=mean
    )
    in_model = each(lambda batch: replace(batch, procrustes_mean=mean, modes=modes), placed)
    partitions = Partitions.of(in_model, batches, modes)
    return OnWorkers(Sample.of(learned, len(partitions)), partitions, pictures), modes


def project_bag(
    bag: Bag,
    atlas: Atlas,
    modes: Modes,
    images: Images,
    landmarks: Landmarks,
    has_own: bool,
    threads: int | None,
    progress: Progress | None,
) -> Partitions:
    """Fit each outline by itself to what was learned. `has_own` is true if that had its own landmarks."""
    own = own_landmarks(landmarks)
    batches = Batches.of(bag, atlas.parts.ends, fewest=1).admitted(atlas)
    own |= landmarks is None and has_own and batches.known.landmarks is not None
    batches = with_usable_landmarks(batches, atlas.parts.ends) if own else batches
    y_down = batches.known.y_down
    if y_is_in_doubt(batches.known, atlas):
        few = replace(
            sample_of(batches, atlas.parts.ends, WITNESSES_OF_Y)[0].compute(), sources=batches.known.sources
        )
        y_down = settle_y(few, atlas, modes, threads)

    def projected(batch: Outlines, pictures: Pictures | None) -> Projection:
        batch, known = batch.with_y_down(y_down), batch.landmarks if own else None
        return replace(project(batch, atlas, modes, known, threads or 1, None, pictures))

    tasks = [applied(projected, *job) for job in zip(batches.tasks, batches.pictures(images), strict=True)]
    return Partitions.of(kept(tasks, progress), batches, modes)


def _choose_ends(batches: Batches, ends: EndsLike) -> dict[str, str]:
    if None not in stated_ends(batches.known, ends).values():
        return choose_ends(batches.known, ends)
    asked = replace(batches, known=replace(batches.known, parts=stated_ends(batches.known, ends)))
    return choose_ends(sample_of(asked, None, sampling.JOINT_OUTLINES)[0].compute(), ends)


def _learn(sample: Outlines, options: dict[str, Any]) -> Correspondence:
    # Which specimens dominate is judged later, and the notices are given later, for the whole set.
    own: dict[str, Any] = {
        "landmarks": sample.landmarks if options["landmarks"] else None,
        "keep_outliers": True,
    }
    result = with_notices(lambda: correspond(sample, **options | own))[0]
    method = result.method
    settings = method.settings | {"keep_outliers": bool(options["keep_outliers"])}
    return replace(result, method=replace(method, learned=replace(method.learned, settings=settings)))


def _place_rest(
    batch: Outlines,
    atlas: Atlas,
    modes: Modes,
    threads: int,
    pictures: Pictures | None,
    rows: Rows,
    positions: Floats,
    marks: Floats,
    flags: np.ndarray,
) -> Placed:
    """Give marks to a batch, of which `rows` were in the sample and have theirs."""
    landmarks = batch.landmarks if atlas.landmark_marks else None
    batch = atlas.admit(batch, 1)
    result = unjudged(batch, atlas, modes, *atlas.mark(batch, landmarks, threads, None, pictures))
    result.positions[rows], result.marks[rows], result.flags[rows] = positions, marks, flags
    # A copy, which has measured nothing yet.
    return replace(flagged(result, result.flags)), result.flags
