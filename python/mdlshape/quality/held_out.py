"""A shape model of some specimens, measured against the true curves and landmarks of held-out ones."""

from collections.abc import Iterable

import numpy as np

from .. import _core
from ..correspondence.configurations import Configurations
from ..correspondence.pose import in_aligned_pose
from ..model.modes import Modes
from ..specimens.packing import Floats
from ..specimens.parts import Part
from .true_curves import radius_shares, true_curves


class HeldOutModel:
    """The first `modes` modes of (specimens, marks, 2) aligned marks, and some `unseen` specimens."""

    def __init__(self, trained: Floats, modes: int, unseen: Configurations, threads: int) -> None:
        self._modes, self._threads = Modes.of(trained, modes, unseen.parts), threads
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
        if self._parts.is_one_curve:  # the core can then give up early on those that are far
            nearest = self._to_nearest_curve(shapes, self._parts.each[0], range(len(self._aligned)))
        else:
            nearest = np.min([self._distances(shapes, row) for row in range(len(self._aligned))], 0)
        return nearest.reshape(len(variances), -1)

    def _shapes(self, scores: Floats) -> Floats:
        """Return the (modes, n, marks, 2) shapes that have the first 1, 2, ... of (n, modes) scores."""
        return self._modes.mean + np.cumsum(scores.T[..., None, None] * self._modes.components[:, None], 0)

    def _distances(self, shapes: Floats, row: int) -> Floats:
        """Return the distance from each shape to one specimen: the mean over its observed parts, by marks."""
        sums, marks, seen = np.zeros(len(shapes)), self._aligned[row], self._seen[row]
        loose = self._parts.loose[seen[self._parts.loose]]
        sums += np.linalg.norm(shapes[:, loose] - marks[loose], axis=2).sum(1) / np.sqrt(marks.var(0).sum())
        for part, share in zip(self._parts.each, self._shares[row], strict=True):
            if part.is_curve and seen[part.marks.start]:
                sums += part.size * share * self._to_nearest_curve(shapes, part, [row])
        return sums / seen.sum()

    def _to_nearest_curve(self, shapes: Floats, part: Part, rows: Iterable[int]) -> Floats:
        """Return the distance from each shape's curve to the nearest true one, over the radius of that."""
        true = _packed(np.array([self._curves[part.name][row] for row in rows]), part)
        return _core.geometry.distances_to_outlines(
            _packed(shapes[:, part.marks], part), true, False, self._threads
        )


def _packed(curves: Floats, part: Part) -> _core.geometry.OutlineSet:
    offsets = np.arange(len(curves) + 1, dtype=np.int64) * curves.shape[1]
    return _core.geometry.OutlineSet(np.ascontiguousarray(curves).reshape(-1, 2), offsets, part.closed)
