"""Linear templates of a whole object: one proposes poses, and a wider one tells it from its look-alikes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core import find as core
from ...correspondence.procrustes import Complexes, as_complex, as_xy
from ...specimens.packing import Floats
from ..images import View
from ..shape_prior import ShapePrior
from ..training_set import TrainingSet

OBJECT_WINDOWS = 300
"""How many windows on objects a template learns from. The time grows as their cube."""

_RIDGE = 1e-3  # beside windows of unit length
_MOST_CELLS = 32  # along a window's side, so that a tile of the scan, of 64, holds as many places
# Deviations of a pose, in radii. The proposer sees poses as roughly as a scan's steps give them, and the
# surroundings are judged after a fit.
_SCAN_JITTER, _FIT_JITTER = 0.07, 0.04
_SHEAR = 0.04  # about how far real shapes depart from the mean one
_BESIDE = 0.7  # the deviation in radii of wrong poses beside an object, where its own parts look like it
_OTHER_POSE = 0.35  # in radii. A nearer pose would be fitted to the object, so it is not wrong


@dataclass(frozen=True, eq=False)
class Template:
    """A window of gradient histograms in the mean shape's frame, and a weight for each of their numbers."""

    cell: float
    columns: int
    rows: int
    middle: Any
    weights: Any = None
    bias: float = 0.0

    @classmethod
    def around(cls, mean: Complexes, margin: float, cell: float) -> "Template":
        """Return a blank one that covers the mean shape and a margin, in cells of at least this size."""
        low, high = as_xy(mean).min(0) - margin, as_xy(mean).max(0) + margin
        cell = max(cell, float((high - low).max()) / _MOST_CELLS)
        columns, rows = np.ceil((high - low) / cell).astype(int).tolist()
        return cls(cell, columns, rows, (low + high) / 2)

    @cached_property
    def window(self) -> core.Window:
        """The core's window."""
        return core.Window(self.cell, self.columns, self.rows, complex(*self.middle))

    def scores(self, image: core.Pyramid, centres: Complexes, steps: Complexes) -> Floats:
        """Return (poses,): about 1 on the object, and about -1 elsewhere."""
        return self.window.describe(image, centres, steps, np.zeros_like(steps)) @ self.weights + self.bias


def learn_templates(
    blank: Template,
    traced: TrainingSet,
    prior: ShapePrior,
    rows: Any,
    folds: Any,
    random: np.random.Generator,
    mistakes: Any = None,
) -> list[Template]:
    """Return a template without each fold of the images, and then one from all.

    It learns to tell these objects from poses round them, and from their mistakes or else from any pose.
    """
    features, labels, owners = [], [], []
    jitter, windows = (
        (_SCAN_JITTER, OBJECT_WINDOWS) if mistakes is None else (_FIT_JITTER, OBJECT_WINDOWS // 2)
    )
    each = max(1, windows // len(rows))
    for i, row in enumerate(rows):
        view, shape, others = traced.view_of(row), traced.shapes[row], traced.beside(row)
        poses = [jittered(prior, shape, jitter, each, random)]
        if mistakes is None:
            poses += [_strayed(prior, shape, each, random), _strayed(prior, shape, 2 * each, random, view)]
        else:  # The best mistakes are the look-alikes, and count most.
            poses += [mistakes[i], _strayed(prior, shape, each // 2, random)]
            for pose in np.transpose(mistakes[i])[:2]:
                poses.append(jittered(prior, prior.placed(*pose), jitter, each // 2, random))
        centres, steps = np.hstack(poses)
        is_object = np.arange(len(steps)) < each
        apart = abs(centres[:, None] - others.mean(1)) ** 2 + abs(steps[:, None] - prior.step_of(others)) ** 2
        kept = is_object | (apart > (_OTHER_POSE * others.std(1)) ** 2).all(1)
        shears = as_complex(random.normal(0, _SHEAR, (kept.sum(), 2)))
        features.append(blank.window.describe(view.pyramid, centres[kept], steps[kept], shears))
        labels.append(is_object[kept])
        owners.append(np.full(kept.sum(), folds[row]))
    return _ridge(blank, np.vstack(features), np.hstack(labels), np.hstack(owners), folds.max() + 1)


def jittered(
    prior: ShapePrior, shape: Complexes, deviation: float, count: int, random: np.random.Generator
) -> Complexes:
    """Return (2, count): centres and steps near a shape's."""
    step, (shifts, turns) = prior.step_of(shape), random.normal(0, deviation, (2, count, 2)) @ (1, 1j)
    return np.array([shape.mean() + step * shifts, step * np.exp(turns)])


def _strayed(
    prior: ShapePrior, shape: Complexes, count: int, random: np.random.Generator, view: View | None = None
) -> Complexes:
    """Return (2, count): centres and steps of many sizes and angles, beside a shape or anywhere in a view."""
    centres, _ = jittered(prior, shape, _BESIDE, count, random)
    if view:
        centres = random.random((count, 2)) @ (view.pyramid.size.real, 1j * view.pyramid.size.imag)
    # Half are nearly upright, since those are the hardest to tell. Sizes reach 1.6 times each way.
    turns = random.uniform(-1, 1, count) * random.choice([0.4, np.pi], count)
    return np.array([centres, prior.step_of(shape) * np.exp(random.uniform(-0.5, 0.5, count) + 1j * turns)])


def _ridge(
    blank: Template, features: NDArray[np.float32], is_object: Any, folds: Any, count: int
) -> list[Template]:
    """A ridge regression in which the object's windows weigh as much as all the others."""
    from scipy.linalg import cho_factor, cho_solve

    mean = features.mean(0)
    features = features - mean
    gram, signs, learned = features @ features.T + np.float32(1), np.where(is_object, 1, -1), []
    gram[np.diag_indices_from(gram)] += _RIDGE * np.where(is_object, is_object.sum(), (~is_object).sum())
    for fold in range(count + 1):
        seen, shares = np.flatnonzero(folds != fold), np.zeros(len(gram), np.float32)
        factor = cho_factor(gram[seen][:, seen].T, overwrite_a=True, check_finite=False)
        shares[seen] = cho_solve(factor, signs[seen].astype(np.float32), check_finite=False)
        weights = shares @ features
        learned.append(replace(blank, weights=weights, bias=float(shares.sum() - mean @ weights)))
    return learned
