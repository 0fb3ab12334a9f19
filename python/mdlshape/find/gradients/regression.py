"""Learning a stage of the cascade: ridge regressions from the patch of image at a mark to its offset."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core import find as core
from ...correspondence.procrustes import Complexes
from ...specimens.parts import Parts
from ..shape_prior import tangents_of
from ..training_set import TrainingOptions

_APART = 5  # the least distance between patches, in cells. A patch is 15 cells wide
_APART_COARSE = 7  # on curves. Coarse patches are read most often; at 5 errors are about 1% lower
_HEADING_REACH = 5  # in cells: a patch turns with the marks that lie within it
_RIDGE = 5e-3  # over the number of objects. Ten times as much raises errors by up to 3%
_BORROWED = 0.1  # from the mean patch: one edge is much like another
_OWN_NOISE = 0.4  # a few images say little of one patch's noise, so that of all patches has the larger say
_TRUST = 0.7  # in a spring, beside the prior. A third or thrice of it raises errors by 3% to 12%
_OVERLAP, _SHARED_ERROR = 6, 0.4  # cells within which two patches see much the same, and how alike they err
_COARSE = 0.06  # a cell, in radii, whose patch sees both sides of any thin part
_FACING = -0.3  # the cosine between two tangents, below which they are on opposite sides of a thin part
_FEATURES, _OFFSET, _NEARNESS = slice(None, -3), slice(-3, -1), slice(-1, None)


class Stage(NamedTuple):
    """One resolution of the fit. `cpp/find/cascade.h` describes the arrays."""

    cell: float
    marks: NDArray[np.int32]
    filters: NDArray[np.float32]
    axes: Complexes
    stiffness: Complexes

    def in_core(self, mean: Complexes, parts: Parts) -> core.Stage:
        """Return it as the core takes it."""
        if not np.isin(self.marks, np.arange(len(mean))).all():
            raise ValueError("a stage is damaged")
        return core.Stage(
            _patches(self.cell, self.marks, mean, parts), self.filters.T, self.axes, self.stiffness
        )


def nearest_patches(stages: Sequence[Stage], mean: Complexes) -> NDArray[np.int32]:
    """Return (marks, stages): the patch of each stage that is nearest each mark, counted through all."""
    firsts = np.cumsum([0, *(len(stage.marks) for stage in stages[:-1])])
    own = np.column_stack([abs(mean[:, None] - mean[stage.marks]).argmin(1) for stage in stages])
    return (firsts + own).astype(np.int32)


def learn_stage(
    cell: float,
    mean: Complexes,
    parts: Parts,
    examples: Sequence[core.Example],
    folds: int,
    options: TrainingOptions,
) -> list[Stage]:
    """Return the stage as it is learned without each fold, and last as it is learned from all.

    A ridge regression tells the offset from a patch to its mark. On held-out images it is found to give a
    part of the true offset, and noise. Those two make the mark's spring.
    """
    marks = _spread_marks(cell, mean, parts)
    sums = core.sum_moments(_patches(cell, marks, mean, parts), examples, folds, *options)
    moments = sums.reshape(len(marks) + 1, folds, -1, sums.shape[1]).swapaxes(0, 1)
    moments /= moments[..., -4, -4].sum(0).clip(1)[:, None, None]
    whole, ridge = moments.sum(0), _RIDGE / len(examples)
    filters = np.array([_regress(seen, ridge) for seen in (*(whole - moments), whole)], float)

    held, of_offsets = moments[:, :-1], filters[:-1, ..., :2]
    crossed = (of_offsets.swapaxes(2, 3) @ held[..., _FEATURES, _OFFSET]).sum(0)
    squares = (of_offsets.swapaxes(2, 3) @ held[..., _FEATURES, _FEATURES] @ of_offsets).sum(0)
    gain = crossed @ np.linalg.inv(whole[:-1, _OFFSET, _OFFSET] + 1e-6 * np.eye(2))
    noise = squares - gain @ crossed.swapaxes(1, 2)
    noise = _OWN_NOISE * noise + (1 - _OWN_NOISE) * noise.mean(0) + 1e-3 * np.eye(2)

    # Patches that overlap err alike. One that shows only a small part of an offset may show none in the next
    # image, and would then push its mark on and on.
    crowding = np.exp(-0.5 * (abs(mean[marks, None] - mean[marks]) / (_OVERLAP * cell)) ** 2).sum(1) - 1
    trust = _TRUST * np.linalg.norm(gain, 2, axis=(1, 2)) / (1 + _SHARED_ERROR * crowding)
    pulls = trust[:, None, None] * gain.swapaxes(1, 2) @ np.linalg.inv(noise)
    stiffness, axes = np.linalg.eigh(pulls @ gain + 1e-6 * np.eye(2))
    axes[..., 1] = axes[..., ::-1, 0] * (-1, 1)
    filters[..., :2] = filters[..., :2] @ pulls.swapaxes(1, 2) @ axes
    rows = filters.swapaxes(2, 3).reshape(folds + 1, 3 * len(marks), -1).astype(np.float32)
    return [Stage(cell, marks, own, axes[..., 0] @ (1, 1j), stiffness @ (1, 1j)) for own in rows]


def _regress(moments: NDArray[np.float32], ridge: float) -> NDArray[Any]:
    """Return (patches, features, 3) for the offset and the nearness. Only the second sees the ground too."""
    own, ground = moments[:-1], moments[-1]
    shrunk = ridge * np.eye(len(ground) - 3, dtype=np.float32)

    def solved(sums: NDArray[Any], wanted: slice) -> NDArray[Any]:
        return np.linalg.solve(sums[:, _FEATURES, _FEATURES] + shrunk, sums[:, _FEATURES, wanted])

    return np.dstack([solved(own + _BORROWED * own.mean(0), _OFFSET), solved(own + ground, _NEARNESS)])


def _spread_marks(cell: float, mean: Complexes, parts: Parts) -> NDArray[np.int32]:
    """Return marks that are some cells apart. Those on the two sides of a thin part may be closer."""
    tangents = tangents_of(mean, parts)
    alike = ((tangents[:, None] * tangents.conj()).real > _FACING) | (cell > _COARSE)
    apart = np.full(len(mean), _APART_COARSE if cell > _COARSE else _APART)
    apart[parts.loose] = _APART
    crowds = alike & (abs(mean[:, None] - mean) < apart * cell)
    marks, covered = [], np.zeros(len(mean), bool)
    for mark in (*parts.loose, *range(len(mean))):
        if not covered[mark]:
            marks.append(mark)
            covered |= crowds[mark]
    return np.array(marks, np.int32)


def _patches(cell: float, marks: NDArray[np.int32], mean: Complexes, parts: Parts) -> core.Patches:
    reach, tangents = _HEADING_REACH * cell, tangents_of(mean, parts)[marks]
    # The floor lets the whole shape decide where no other mark is near.
    nearness = np.exp(-0.5 * (abs(mean[:, None] - mean[marks]) / reach) ** 2) + 0.05 * reach**2
    nearness /= nearness.sum(0)
    headings = (mean[:, None] - mean @ nearness) * nearness * np.where(tangents, tangents, 1).conj()
    return core.Patches(cell, marks, headings.astype(np.complex64))
