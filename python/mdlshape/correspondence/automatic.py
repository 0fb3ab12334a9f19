"""Our best method: marks on the same anatomy, whatever the start, direction and pose of each outline."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _core
from .._support import defaults, limits
from .._support.arguments import (
    Progress,
    checked_mark_count,
    checked_sigma_cut,
    one_of,
    part_of,
    real_number,
    thread_count,
    whole_number,
)
from ..errors import InputError, listed
from ..specimens.outlines import Outlines, OutlinesLike
from ..specimens.packing import Floats
from ..specimens.parts import ENDS
from ..specimens.soundness import checked_curves
from ..specimens.survey import packed
from .configurations import Flag, marks_at
from .landmarks import Landmarks, landmark_positions
from .result import STOP_REASONS, Correspondence, History

JOINT_OUTLINES = 1000
"""A larger set is learned from a sample of this many, and the rest are fitted to that one by one."""

OUTLINES_PER_LANDMARK = 5
"""The sample holds this many of the outlines that have each landmark, if there are so many."""


def correspond(
    outlines: OutlinesLike,
    ends: str | None = None,
    n_marks: int = defaults.N_MARKS,
    threads: int | None = None,
    *,
    start: str = defaults.START,
    landmarks: Landmarks = None,
    reflect: bool = False,
    curvature: float = defaults.CURVATURE,
    elastic: float = defaults.ELASTIC,
    sigma_cut: float = defaults.SIGMA_CUT,
    passes: int = defaults.PASSES,
    progress: Progress | None = None,
) -> Correspondence:
    """Find corresponding marks on outlines that may start anywhere, run either way and lie in any pose.

    Args:
        outlines: Each an (n, 2) array of x, y, an (n, 1, 2) array or a complex vector.
        ends: "closed", "fixed" (open, the ends correspond) or "free" (open, the ends are found). By default,
            what the file or the gaps between the ends say.
        n_marks: A power of two. Open outlines get one more.
        threads: By default all cores. The result does not depend on it.
        start: "search", or "given" if the first points correspond and open outlines all run one way.
        landmarks: Points that marks must lie on: for each outline (k,) vertex indices, (k, 2) coordinates or
            None, with NaN for one that is missing. A dict by index or name gives only some outlines, and True
            takes `outlines.landmarks`. `result.landmarks` has them on every outline.
        reflect: Whether outlines may be mirrored to match, as left and right sides must.
        curvature: The weight of the term that draws corners to corners.
        elastic: The weight of the term that charges for bending and stretching.
        sigma_cut: The share of an outline's size below which variation counts as noise.
        passes: The most batches of gradient steps. The search nearly always stops well before.
        progress: Called now and then with the fraction done.

    Returns:
        A result whose `marks` are (outlines, marks, 2).
    """
    one_of("start", start, ("search", "given"))
    one_of("reflect", reflect, (False, True))
    settings = {
        "n_marks": checked_mark_count(n_marks),
        "start": start,
        "reflect": bool(reflect),
        "curvature": real_number("curvature", curvature, 0, 1e6),
        "elastic": real_number("elastic", elastic, 0, 1e6),
        "sigma_cut": checked_sigma_cut(sigma_cut),
        "passes": whole_number("passes", passes, 1, limits.PASSES),
    }
    outlines, ends = checked_curves(outlines, ends, threads, "correspond")
    known = landmark_positions(outlines, ends, landmarks, threads)
    for k in np.flatnonzero(np.isnan(known).all(0))[:1]:
        raise InputError(f"landmark {k} is not known on any outline")
    result = _search(outlines, ends, known, settings, threads, progress)
    result.notify_of_mirror_images()
    return result


def sampling_order(outlines: Outlines, ends: str, threads: int | None) -> np.ndarray:
    """Return an (outlines,) key that depends on shape alone. Those with the lowest are learned from."""
    return _core.mdl.shape_hashes(packed(outlines, ends), thread_count(threads))


def needed_for_landmarks(labelled: np.ndarray) -> np.ndarray:
    """Return which outlines the sample must hold, from (outlines, landmarks) flags in sampling order."""
    return np.any(labelled & (labelled.cumsum(0) <= OUTLINES_PER_LANDMARK), axis=1)


@dataclass(frozen=True, eq=False)
class Automatic:
    """The `Method` of `correspond`: its settings, the core's guide, and the known landmarks' positions."""

    settings: dict[str, Any]
    guide: dict[str, Any]
    known: Floats

    @property
    def nodes(self) -> list[int]:
        """The marks that the search moved."""
        return _core.mdl.Hierarchy.even_nodes(self.guide["ends"], self.guide["n_marks"], self.guide["arcs"])

    def decisions(self, result: Correspondence) -> list[str]:
        """Return a sentence on how the starts were found."""
        if self.guide["given"]:
            return ["Their start points were taken as given."]
        cue = ("shape alone", "shape and their common pose", "shape and their common start point")[
            self.guide["cue"]
        ]
        return [f"Their starts and directions were found from {cue}."]

    def resume(
        self, result: Correspondence, passes: int, threads: int | None, progress: Progress | None
    ) -> Correspondence:
        """Search again with more passes, from the start, since the whole search is quick."""
        settings = self.settings | {"passes": self.settings["passes"] + passes}
        return _search(result.outlines, result.ends, self.known, settings, threads, progress)

    def place(
        self,
        result: Correspondence,
        outlines: Outlines,
        known: Floats,
        threads: int | None,
        progress: Progress | None,
    ) -> tuple[Floats, np.ndarray]:
        """Return the positions and flags of new outlines."""
        count = self.known.shape[1]
        if known.shape[1] not in (0, count):
            raise InputError(f"the model has {count} landmarks, but the new outlines have {known.shape[1]}")
        known = known if known.size else np.full((len(outlines), count), np.nan)
        positions, flags = _core.mdl.place_marks(
            packed(outlines, result.ends), known, self.guide, thread_count(threads), progress
        )
        _refuse_disorder(outlines, flags)
        return positions, flags


def _search(
    outlines: Outlines,
    ends: str,
    known: Floats,
    settings: dict[str, Any],
    threads: int | None,
    progress: Progress | None,
) -> Correspondence:
    threads = thread_count(threads)
    order = np.argsort(sampling_order(outlines, ends, threads), kind="stable")
    needed = needed_for_landmarks(np.isfinite(known[order]))
    sample = order[np.argsort(~needed, kind="stable")][:JOINT_OUTLINES]
    share = min(3 * len(sample) / (len(outlines) + 2 * len(sample)), 1)
    guide, positions, flags, costs, stop = _core.mdl.correspond(
        packed(outlines[sample], ends),
        known[sample],
        ENDS.index(ends),
        settings["reflect"],
        settings["start"] == "given",
        settings["n_marks"],
        settings["sigma_cut"],
        settings["curvature"],
        settings["elastic"],
        settings["passes"],
        threads,
        part_of(progress, 0, share),
    )
    if len(sample) < len(outlines):
        joint = positions, flags
        positions, flags = _core.mdl.place_marks(
            packed(outlines, ends), known, guide, threads, part_of(progress, share, 1)
        )
        positions[sample], flags[sample] = joint
    else:
        positions[sample], flags[sample] = positions.copy(), flags.copy()
    _refuse_disorder(outlines, flags)
    return Correspondence(
        outlines=outlines,
        ends=ends,
        positions=positions,
        marks=marks_at(outlines, ends, positions, threads),
        flags=flags,
        landmark_marks=tuple(_core.mdl.landmark_marks(guide).tolist()) if known.size else (),
        history=History(np.array(costs)),
        stop_reason=STOP_REASONS[stop],
        method=Automatic(settings, guide, known),
    )


def _refuse_disorder(outlines: Outlines, flags: np.ndarray) -> None:
    if names := [outlines.names[i] for i in np.flatnonzero(flags & Flag.DISORDERED)]:
        raise InputError(
            f"the landmarks lie in another order on outline {listed(names)} than on the rest. Check for"
            " swapped or repeated landmarks, or use reflect=True if these are mirror images"
        )
