"""The way of specimens into the core, and of their marks' positions back."""

import numpy as np

from .. import _core
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from ..specimens.soundness import check_sizes


def for_core(outlines: Outlines, parts: Parts) -> _core.mdl.SpecimenSet:
    """Return the core's view of specimens. One that has too little to give it a pose is refused."""
    points, counts = outlines.points, outlines.counts
    if loose := [outlines.loose_points(part.name, part.size) for part in parts.each if not part.is_curve]:
        bare = np.flatnonzero(~counts[:, [part.is_curve for part in parts.each]].any(1))
        check_sizes(outlines[bare], np.concatenate(loose, axis=1)[bare])
    # The core wants NaN for each point of a missing part of loose ones.
    absent = np.where(counts == 0, [0 if part.is_curve else part.size for part in parts.each], 0)
    if absent.any():
        points = np.insert(points, np.repeat(outlines.offsets[:-1], absent.ravel()), np.nan, axis=0)
    offsets = np.append(0, (counts + absent).cumsum()).astype(np.int64)
    return _core.mdl.SpecimenSet(np.ascontiguousarray(points, np.float64), offsets, [*parts.ends.values()])


def from_core(positions: Floats, parts: Parts) -> Floats:
    """Return the positions of the curves' marks among those of all parts."""
    if not len(parts.loose):
        return positions
    whole = np.full((len(positions), parts.mark_count), np.nan)
    whole[:, np.delete(np.arange(parts.mark_count), parts.loose)] = positions
    return whole
