"""`correspond`: marks on the same anatomy, whatever the start, direction and pose of each specimen."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _core
from .._support import defaults, limits
from .._support.arguments import (
    Progress,
    checked_sigma_cut,
    one_of,
    part_of,
    real_number,
    thread_count,
    whole_number,
)
from ..errors import InputError, listed, notify
from ..reading.images.specimen_images import specimen_pictures
from ..specimens.outlines import Outlines, OutlinesLike
from ..specimens.packing import Floats
from ..specimens.parts import EndsLike
from ..specimens.soundness import checked
from .corrections import Correction, read_corrections, rows_named
from .joint import JointSample
from .landmarks import KnownLandmarks, Landmarks, known_landmarks
from .mark_counts import MarkCounts, checked_mark_counts
from .outliers import judged
from .placing import AutomaticPlacer
from .positions import observed_marks
from .profiles import READING_SHARE, Images, Pictures, picked
from .result import Correspondence, History
from .sampling import sample_size, sampled, sampling_keys

_PIECE = 16_384
_UNGUIDED = "the images do not agree along the outlines, so they had no say in the marks"


def correspond(
    outlines: OutlinesLike,
    ends: EndsLike = None,
    n_marks: MarkCounts = defaults.N_MARKS,
    threads: int | None = None,
    *,
    images: Images = None,
    start: str = defaults.START,
    landmarks: Landmarks = None,
    reflect: bool = False,
    corrections: Any = None,
    keep_outliers: bool = False,
    curvature: float = defaults.CURVATURE,
    elastic: float = defaults.ELASTIC,
    sigma_cut: float = defaults.SIGMA_CUT,
    passes: int = defaults.PASSES,
    progress: Progress | None = None,
) -> Correspondence:
    """Find corresponding marks (semilandmarks) on a set of specimens, by minimum description length.

    Their curves may start anywhere and run either way, and they may lie in any pose.

    Args:
        outlines: The specimens. Each is an (n, 2) array of x, y, an (n, 1, 2) array or a complex vector, or a
            mapping from the names of its parts to those. A part that is None or left out, and a loose point
            that is NaN, are estimated from the model.
        ends: "closed", "fixed" (open, the ends correspond), "free" (open, the ends are found) or "points"
            (landmarks, which do not slide); or a mapping by part. By default, what the input shows.
        n_marks: For one curve a power of two. Several curves share it by their lengths, unless it is a
            mapping by part. An open curve gets one mark more.
        threads: By default all cores. The result does not depend on it.
        images: The images that the specimens were traced on, to guide the marks as far as they agree: a
            folder, or a list or mapping of files or arrays. They are paired with the specimens by name, and a
            list of arrays in order.
        start: "search", or "given" if the first points correspond and open outlines all run one way.
        landmarks: Points that marks must lie on: for each outline (k,) vertex indices, (k, 2) coordinates or
            None, with NaN for one that is missing. A dict by index or name gives only some outlines, and True
            takes `outlines.landmarks`. `result.landmarks` has them on every outline.
        reflect: Whether outlines may be mirrored to match, as left and right sides must. A column `side` in
            the specimen table settles which are.
        corrections: The CSV file of corrections that a report saves, or a DataFrame of it.
        keep_outliers: Whether to model even a specimen that would make up the first mode by itself.
        curvature: The weight of the term that draws corners to corners.
        elastic: The weight of the term that charges for bending and stretching.
        sigma_cut: The share of an outline's size below which variation counts as noise.
        passes: The most batches of gradient steps. The search nearly always stops well before.
        progress: Called now and then with the fraction done.

    Returns:
        A result whose `marks` are (specimens, marks, 2).
    """
    one_of("start", start, ("search", "given"))
    one_of("reflect", reflect, (False, True))
    one_of("keep_outliers", keep_outliers, (False, True))
    settings = {
        "start": start,
        "reflect": bool(reflect),
        "keep_outliers": bool(keep_outliers),
        "curvature": real_number("curvature", curvature, 0, 1e6),
        "elastic": real_number("elastic", elastic, 0, 1e6),
        "sigma_cut": checked_sigma_cut(sigma_cut),
        "passes": whole_number("passes", passes, 1, limits.PASSES),
    }
    outlines, chosen = checked(outlines, ends, threads)
    settings = {"n_marks": checked_mark_counts(n_marks, chosen), **settings}
    known = known_landmarks(outlines, chosen, landmarks, threads)
    for k in np.flatnonzero(np.isnan(known.positions).all(0))[:1]:
        raise InputError(f"landmark {k} is not known on any outline")
    pictures = None if images is None else specimen_pictures(images, outlines)
    result = _search(
        outlines,
        chosen,
        known,
        pictures,
        read_corrections(corrections, outlines),
        settings,
        threads,
        progress,
    )
    result.notify()
    if pictures and result.parts.curves and not result.guided:
        notify(
            f"{_UNGUIDED}. If they should, check that each outline lies on its image, and which way y points"
        )
    return result


@dataclass(frozen=True, eq=False)
class Automatic:
    """The `Method` of `correspond`: what it learned, and the known landmarks' positions."""

    learned: AutomaticPlacer
    known: Floats

    @property
    def settings(self) -> dict[str, Any]:
        """The options that it ran with."""
        return self.learned.settings

    @property
    def nodes(self) -> list[int]:
        """The marks that the search moved, if there is one curve and it has a power of two of steps."""
        curves = self.learned.core["curves"]
        if (
            len(curves) != 1
            or self.learned.core["starts"]["reference"]["points"].size
            or curves[0]["steps"].bit_count() > 1
        ):
            return []
        return _core.published.Hierarchy.even_nodes(curves[0]["ends"], curves[0]["steps"], curves[0]["arcs"])

    def placer(self, result: Correspondence) -> AutomaticPlacer:
        """Return what places marks on new specimens."""
        return self.learned

    def decisions(self, result: Correspondence) -> list[str]:
        """Return sentences on how the starts were found, and on the landmarks."""
        sentences = [self._on_starts()] if result.parts.curves else []
        if self.learned.channels and result.parts.curves:
            some = f" of {listed(result.guided)}" * (len(result.guided) < len(result.parts.curves))
            sentences.append(
                f"The images guided the marks{some}." if result.guided else f"{_UNGUIDED.capitalize()}."
            )
        for part, curve in dict.fromkeys((pin.part, pin.curve) for pin in self.learned.pins):
            met = [str(pin.number + 1) for pin in self.learned.pins if (pin.part, pin.curve) == (part, curve)]
            points = f"point{'s' * (len(met) > 1)} {', '.join(met)}"
            sentences.append(f"Part {curve!r} is pinned where it meets {points} of {part!r}.")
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
        settings = self.settings | {"passes": self.settings["passes"] + passes}
        known = KnownLandmarks(self.known, self.learned.landmark_curves)
        if result.guided and not result.pictures:
            raise InputError("the images were arrays, which are not saved, so the search cannot be resumed")
        given = result.outlines, result.parts.ends, known, result.pictures, result.corrections
        return _search(*given, settings, threads, progress)

    def _on_starts(self) -> str:
        if self.settings["start"] == "given":
            return "Their start points were taken as given."
        usual = self.learned.core["starts"]["conventions"]["plain"]
        traced = any(
            tracing["start"]["stray_share"] < 1
            if curve["ends"] == "closed"
            else tracing["backwards_share"] != 0.5
            for curve, tracing in zip(self.learned.core["curves"], usual["curves"], strict=True)
        )
        cues = ["pose"] * bool(usual["turn"]["stray_share"] < 1) + ["start point"] * traced
        evidence = "shape, the images" if any(self.learned.guided) else "shape"
        alone = "shape and the images" if any(self.learned.guided) else "shape alone"
        source = f"{evidence} and their common {' and '.join(cues)}" if cues else alone
        return f"Their starts and directions were found from {source}."


def _search(
    outlines: Outlines,
    ends: dict[str, str],
    known: KnownLandmarks,
    pictures: Pictures | None,
    corrections: list[Correction],
    settings: dict[str, Any],
    threads: int | None,
    progress: Progress | None,
) -> Correspondence:
    """Optimise a sample jointly, fit the other specimens to it, and judge them all."""
    threads = thread_count(threads)
    rows = sampled(sampling_keys(outlines, ends, np.isfinite(known.positions), threads), sample_size(ends))
    rows = np.append(rows, np.setdiff1d(rows_named(corrections, outlines), rows))
    sample = JointSample(
        outlines[rows], ends, known._replace(positions=known.positions[rows]), settings, threads
    )
    share, parts = min(3 * len(rows) / (len(outlines) + 2 * len(rows)), 1), sample.parts
    reading = READING_SHARE * share * bool(pictures)
    if pictures:
        sample.read([pictures[row] for row in rows.tolist()], part_of(progress, 0, reading))
    placer, joint = sample.optimise(corrections, part_of(progress, reading, share))
    positions, flags = np.empty((len(outlines), parts.mark_count)), np.empty(len(outlines), np.int32)
    positions[rows], flags[rows] = joint.positions, joint.flags
    rest = np.delete(np.arange(len(outlines)), rows)
    # In pieces, so that the set is never copied whole.
    for first in range(0, len(rest), _PIECE):
        some = rest[first : first + _PIECE]
        span = (share + (1 - share) * done / len(rest) for done in (first, first + len(some)))
        positions[some], flags[some] = placer.place(
            outlines[some],
            parts,
            known._replace(positions=known.positions[some]),
            threads,
            part_of(progress, *span),
            picked(pictures, some),
        )
    landmark_marks, pinned_marks = placer.held_marks(parts)
    result = Correspondence.of_observed(
        observed_marks(outlines, parts, positions, threads),
        rows,
        outlines=outlines,
        parts=parts,
        positions=positions,
        flags=flags,
        landmark_marks=landmark_marks,
        pinned_marks=pinned_marks,
        method=Automatic(placer, known.positions),
        corrections=corrections,
        pictures=pictures,
        **(
            {"history": History(np.array(joint.costs)), "stop_reason": joint.stop_reason}
            if joint.costs
            else {}
        ),
    )
    may_leave_out = np.full(len(outlines), not settings["keep_outliers"])
    may_leave_out[rows_named(corrections, outlines, "keep")] = False
    return judged(result, rows, may_leave_out)
