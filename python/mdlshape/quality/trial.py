"""A model of some of the specimens, measured against the true curves and landmarks of others."""

import numpy as np

from .. import _core
from ..correspondence.configurations import Configurations
from ..correspondence.pose import in_aligned_pose
from ..model.modes import Modes
from ..specimens.packing import Floats
from ..specimens.parts import Part
from .true_curves import radius_shares, true_curves

_CANDIDATES = 3


class Trial:
    """The first `modes` modes of (specimens, marks, 2) aligned marks, and some `unseen` specimens."""

    def __init__(self, trained: Floats, modes: int, unseen: Configurations, threads: int) -> None:
        self._modes, self._threads = Modes.of(trained, modes), threads
        self._parts, self._aligned, self._seen = unseen.parts, unseen.aligned, ~unseen.missing
        self._shares = radius_shares(unseen)
        self._curves: dict[str, dict[int, Floats]] = {part.name: {} for part in unseen.parts.curves}
        for part in unseen.parts.curves:
            if len(rows := unseen.outlines.having(part.name)):
                curves = true_curves(unseen, part, rows)
                posed = map(in_aligned_pose, curves, unseen.marks[rows], self._aligned[rows])
                self._curves[part.name] = dict(zip(rows.tolist(), posed, strict=True))

    def generalisation(self) -> Floats:
        """Return (modes, unseen) distances from each specimen to its version with 1, 2, ... modes."""
        shapes = self._shapes(self._modes.scores(self._aligned))
        return np.column_stack([self._distances(shapes[:, row], row) for row in range(shapes.shape[1])])

    def specificity(self, draws: Floats) -> Floats:
        """Return (modes, n) distances to the nearest specimen, from (n, modes) standard normal draws."""
        variances = self._modes.variances
        shapes = np.concatenate(self._shapes(draws[:, : len(variances)] * np.sqrt(variances)))
        # Curves are slow to compare, so only the specimens whose marks are nearest get that.
        unseen = range(len(self._aligned))
        apart = [self._mark_distances(shapes, row)[:, self._seen[row]].mean(1) for row in unseen]
        candidates, nearest = np.argsort(apart, 0, kind="stable")[:_CANDIDATES], np.full(len(shapes), np.inf)
        for row in np.unique(candidates).tolist():
            near = (candidates == row).any(0)
            nearest[near] = np.minimum(nearest[near], self._distances(shapes[near], row))
        return nearest.reshape(len(variances), -1)

    def _shapes(self, scores: Floats) -> Floats:
        """Return the (modes, n, marks, 2) shapes that have the first 1, 2, ... of (n, modes) scores."""
        return self._modes.mean + np.cumsum(scores.T[..., None, None] * self._modes.components[:, None], 0)

    def _distances(self, shapes: Floats, row: int) -> Floats:
        """Return the distance from each shape to one specimen: the mean over its observed parts, by marks."""
        distances = self._mark_distances(shapes, row)
        for part, share in zip(self._parts.each, self._shares[row], strict=True):
            if part.is_curve and row in self._curves[part.name]:
                own, true = (
                    _packed(shapes[:, part.marks], part),
                    _packed(self._curves[part.name][row][None], part),
                )
                apart = _core.geometry.distances_to_outlines(own, true, True, self._threads)
                distances[:, part.marks] = share * apart[:, None]
        return distances[:, self._seen[row]].mean(1)

    def _mark_distances(self, shapes: Floats, row: int) -> Floats:
        marks = self._aligned[row]
        return np.hypot(*np.moveaxis(shapes - marks, 2, 0)) / np.sqrt(marks.var(0).sum())


def _packed(curves: Floats, part: Part) -> _core.geometry.OutlineSet:
    offsets = np.arange(len(curves) + 1, dtype=np.int64) * curves.shape[1]
    return _core.geometry.OutlineSet(np.ascontiguousarray(curves).reshape(-1, 2), offsets, part.closed)
