"""The one way from specimens to their marks: sample, learn, place and judge.

It works on `Batches`, so the same steps run in this process and on a cluster.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .._support.arguments import Progress, part_of, thread_count
from .._support.batches import Batches
from .._support.rows import Rows
from ..errors import InputError, listed, notify
from .atlas import Atlas
from .batch import Batch
from .corrections import Correction, CorrectionTable
from .flags import Flag
from .joint import JointSample
from .named_parts import named_parts
from .notices import give_notices
from .outliers import flagged, with_typical, without_dominating
from .placing import AutomaticPlacer
from .positions import observed_marks
from .predictions import on_predictions
from .profiles import READING_SHARE
from .result import Correspondence, History
from .sampling import point_counts, sample_rows, sample_size, sampling_keys
from .sliding import Sliding, Unslid, held_mask

_PIECE = 16_384  # specimens that are copied and placed at a time
_UNGUIDED = "the images do not agree along the outlines, so they had no say in the marks"


def find_marks(
    batches: Batches[Batch],
    ends: dict[str, str],
    corrections: CorrectionTable,
    settings: dict[str, Any],
    threads: int | None,
    progress: Progress | None,
) -> tuple[Correspondence, Batches[Correspondence]]:
    """Return the sample that the placer was learned from, and every batch with its marks and flags.

    The sample is not `flagged`, and has the envelope by which the batches are.
    """
    rows, order = _sample_rows(
        batches, ends, sample_size(ends, settings["slide"]), corrections.names, threads
    )
    sample = Batch.joined(batches.fetch(Batch.only, rows))
    if (unknown := np.isnan(sample.known.positions).all(0)).any():
        raise InputError(f"landmark {unknown.argmax()} is not known on any outline")
    # A specimen of the joint search takes about three times as long as one of the rest.
    share = 3 * len(order) / (batches.total + 2 * len(order))
    checked = corrections.checked(sample.outlines)
    learned = _learn(sample, order, ends, checked, settings, threads, part_of(progress, 0, share))

    if len(order) == batches.total and len(batches.counts) == 1:
        placed = batches.map(lambda _: learned)
    else:
        places = np.split(np.arange(len(order)), np.cumsum([len(own) for own in rows])[:-1])
        results = [(learned.positions[own], learned.marks[own], learned.flags[own]) for own in places]
        place = partial(_place, learned.atlas, _shared_fields(learned), batches.threads_each(threads))
        placed = batches.map_with_progress(place, rows, results, progress=part_of(progress, share, 1))

    if not settings["keep_outliers"]:
        kept_names = {own["name"] for own in checked if own["action"] == "keep"}
        learned, placed = without_dominating(learned, placed, kept_names)
    placed = placed.map(partial(flagged, envelope=learned.envelope))
    give_notices(placed)
    _notify_of_method(learned)
    return learned, placed


def _sample_rows(
    batches: Batches[Batch], ends: dict[str, str], size: int, corrected: set[str], threads: int | None
) -> tuple[list[Rows], Rows]:
    """Return each batch's rows in the sample, and the order in which the search is to take them all.

    That order does not depend on the set's, so neither does the result. Corrected specimens are added.
    """
    counts = point_counts(batches.map(lambda batch: batch.outlines), ends)
    threads = batches.threads_each(threads)

    def keys_of(batch: Batch) -> Rows:
        return sampling_keys(batch.outlines, ends, counts, threads, np.isfinite(batch.known.positions))

    rows, ranks = sample_rows(batches, keys_of, size)
    if corrected:
        named = batches.fetch(
            lambda batch: np.flatnonzero([name.strip() in corrected for name in batch.outlines.names])
        )
        last = sum(map(len, rows))
        for number, own in enumerate(named):
            more = np.setdiff1d(own, rows[number])
            rows[number], where = np.unique(np.append(rows[number], more), return_index=True)
            ranks[number] = np.append(ranks[number], np.full(len(more), last))[where]
    return rows, np.argsort(np.concatenate(ranks), kind="stable")


def _learn(
    sample: Batch,
    order: Rows,
    ends: dict[str, str],
    corrections: list[Correction],
    settings: dict[str, Any],
    threads: int | None,
    progress: Progress | None,
) -> Correspondence:
    """Return the sample with the marks that the placer gives it, having learned from it in this order."""
    ordered, threads = sample.only(order), thread_count(threads)
    joint = JointSample(ordered, ends, settings, threads)
    reading = READING_SHARE if sample.pictures else 0
    joint.read_images(part_of(progress, 0, reading))
    fit = joint.optimise(corrections, part_of(progress, reading, 1))
    placer = fit.placer

    landmark_marks, pinned_marks = placer.held_marks(joint.parts)
    names = dict(zip(landmark_marks, sample.known.names, strict=False))
    parts = named_parts(joint.parts, ordered.outlines, fit.positions, names)
    positions, slidings = fit.positions, []
    if settings["slide"] != "mdl" and parts.curves:
        held = held_mask(parts, landmark_marks, pinned_marks) | fit.placed
        unslid = Unslid(ordered.outlines, parts, positions, held, fit.flags & Flag.FLIPPED != 0)
        slidings.append(Sliding.learn(settings["slide"], unslid, threads))
        positions = slidings[0].apply(unslid, threads)

    back = np.argsort(order)
    search = {"search": History(np.array(fit.costs)), "stop_reason": fit.stop_reason} if fit.costs else {}
    return Correspondence.of_observed(
        observed_marks(sample.outlines, parts, positions[back], threads),
        outlines=sample.outlines,
        parts=parts,
        positions=positions[back],
        flags=with_typical(fit.flags[back]),
        landmark_marks=landmark_marks,
        pinned_marks=pinned_marks,
        method=Automatic(placer),
        known=sample.known.positions,
        slidings=tuple(slidings),
        corrections=corrections,
        pictures=sample.pictures,
        **search,
    )


def _shared_fields(learned: Correspondence) -> dict[str, Any]:
    """Return the fields that every batch has in common with the sample."""
    names = (
        "parts",
        "landmark_marks",
        "pinned_marks",
        "search",
        "stop_reason",
        "method",
        "slidings",
        "corrections",
    )
    return {name: getattr(learned, name) for name in names} | {"imputer": learned.atlas.imputer}


def _place(
    atlas: Atlas,
    shared_fields: dict[str, Any],
    threads: int,
    batch: Batch,
    sampled: Rows,
    results: tuple[np.ndarray, ...],
    progress: Progress | None,
) -> Correspondence:
    """Give marks to a batch. Its `sampled` rows have these positions, marks and flags already."""
    count = len(batch.outlines)
    positions, marks, flags = (np.empty((count, *own.shape[1:]), own.dtype) for own in results)
    positions[sampled], marks[sampled], flags[sampled] = results
    rest = np.delete(np.arange(count), sampled)
    for first in range(0, len(rest), _PIECE):
        some = rest[first : first + _PIECE]
        share = part_of(progress, first / len(rest), (first + len(some)) / len(rest))
        positions[some], marks[some], flags[some] = atlas.mark(batch.only(some), threads, share)
    return Correspondence(
        outlines=batch.outlines,
        known=batch.known.positions,
        pictures=batch.pictures,
        positions=positions,
        marks=marks,
        flags=flags,
        **shared_fields,
    )


def _notify_of_method(learned: Correspondence) -> None:
    if learned.pictures and learned.parts.curves and not learned.guided:
        notify(
            f"{_UNGUIDED}. If they should, check that each outline lies on its image, and which way y points"
        )
    if learned.placer.assumes_pose:
        notify(
            "the shapes alone do not show where these outlines start, so the specimens were taken to lie"
            " alike. Give pose='alike' (--pose alike) if they do, or pose='any' (--pose any) if the way that"
            " they lie means nothing"
        )


@dataclass(frozen=True, eq=False)
class Automatic:
    """The `Method` of `correspond`: the placer that it has learned."""

    learned: AutomaticPlacer

    @property
    def settings(self) -> dict[str, Any]:
        """The options that it ran with."""
        return self.learned.settings

    @property
    def nodes(self) -> list[int]:
        """The marks that the search moved, if there is one curve and it has a power of two of steps."""
        return self.learned.core.nodes

    def placer(self, result: Correspondence) -> AutomaticPlacer:
        """Return what places marks on new specimens."""
        return self.learned

    def decisions(self, result: Correspondence) -> list[str]:
        """Return sentences on how the starts were found, and on the landmarks and the sides."""
        sentences = [self._on_starts(result)] if result.parts.curves else []
        if self.learned.channels and result.parts.curves:
            if len(result.guided) == len(result.parts.curves):
                sentences.append("The images guided the marks.")
            elif result.guided:
                sentences.append(f"The images guided the marks of {listed(result.guided)}.")
            else:
                sentences.append(f"{_UNGUIDED.capitalize()}.")
        sentences += on_predictions(result)
        if repeats := set(result.parts.repeats.values()):
            names = listed([result.mark_names[mark] for mark in sorted(repeats)], 12)
            sentences.append(f"Where parts meet, the point that they share was counted once: {names}.")
        if self.learned.flipped_sides:
            (first, _), (second, flipped) = self.learned.flipped_sides.items()
            sentences.append(
                f"Side {second!r} was mirrored to match side {first!r}."
                if flipped
                else f"Sides {first!r} and {second!r} match best as they are, so neither was mirrored."
            )
        if (
            result.outlines.landmarks is not None
            and not result.landmark_marks
            and not len(result.parts.loose)
        ):
            sentences.append("The input's landmarks were not used.")
        return sentences

    def resume(
        self, result: Correspondence, passes: int, threads: int | None, progress: Progress | None
    ) -> Correspondence:
        """Search again with more passes, from the start, since the whole search is quick."""
        if result.guided and not result.pictures:
            raise InputError("the images were arrays, which are not saved, so the search cannot be resumed")
        return self._again(result, {"passes": self.settings["passes"] + passes}, threads, progress)

    def without_pose(self, result: Correspondence) -> Correspondence | None:
        """Return the result of pose="any" if a common pose was assumed, and else None."""
        return self._again(result, {"pose": "any"}, None, None) if self.learned.assumes_pose else None

    def _again(
        self, result: Correspondence, changes: dict[str, Any], threads: int | None, progress: Progress | None
    ) -> Correspondence:
        batches, corrections = (
            Batches.whole(result.batch, len(result.outlines)),
            CorrectionTable(result.corrections),
        )
        _, placed = find_marks(
            batches, result.parts.ends, corrections, self.settings | changes, threads, progress
        )
        return placed.items[0]

    def _on_starts(self, result: Correspondence) -> str:
        if self.settings["start"] == "given":
            return "Their start points were taken as given."
        cues = []
        if self.learned.core.follows_pose:
            cues.append("pose")
        if self.learned.core.follows_tracing:
            cues.append("start point")
        if cues:
            source = (
                f"{'shape, the images' if result.guided else 'shape'} and their common {' and '.join(cues)}"
            )
        else:
            source = "shape and the images" if result.guided else "shape alone"
        assumed = ", which was assumed" if self.learned.assumes_pose and cues == ["pose"] else ""
        return f"Their starts and directions were found from {source}{assumed}."
