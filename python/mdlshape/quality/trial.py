"""A model of some of the outlines, measured against the true curves of others."""

import numpy as np

from .. import _core
from .._support.rows import Rows
from ..correspondence.configurations import Configurations
from ..correspondence.pose import in_aligned_pose
from ..model.modes import Modes
from ..specimens.packing import Floats
from .refitting import true_curves


class Trial:
    """The first `modes` modes of (outlines, marks, 2) aligned marks, and the outlines `rows` of `unseen`."""

    def __init__(self, trained: Floats, modes: int, unseen: Configurations, rows: Rows, threads: int) -> None:
        self._modes = Modes.of(trained, modes)
        self._closed, self._threads = unseen.ends == "closed", threads
        self._aligned = unseen.aligned[rows]
        curves = true_curves(unseen, rows)
        self._curves = np.array([*map(in_aligned_pose, curves, unseen.marks[rows], self._aligned)])

    def generalisation(self) -> Floats:
        """Return (modes, unseen) distances from each outline to its version with 1, 2, ... modes."""
        return self._distances(self._modes.scores(self._aligned), paired=True)

    def specificity(self, draws: Floats) -> Floats:
        """Return (modes, n) distances to the nearest outline, of shapes at (n, modes) standard deviations."""
        return self._distances(draws * np.sqrt(self._modes.variances), paired=False)

    def _distances(self, scores: Floats, paired: bool) -> Floats:
        mean, steps = self._modes.mean, scores.T[..., None, None] * self._modes.components[:, None]
        shapes = (mean + np.cumsum(steps, 0)).reshape(-1, *mean.shape)
        distances = _core.geometry.distances_to_outlines(
            self._packed(shapes), self._packed(self._curves), paired, self._threads
        )
        return distances.reshape(scores.T.shape)

    def _packed(self, shapes: Floats) -> _core.geometry.OutlineSet:
        offsets = np.arange(len(shapes) + 1, dtype=np.int64) * shapes.shape[1]
        return _core.geometry.OutlineSet(np.ascontiguousarray(shapes).reshape(-1, 2), offsets, self._closed)
