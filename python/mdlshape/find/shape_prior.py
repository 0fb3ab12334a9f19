"""The Gaussian prior on a found shape: the shape model, widened by as much as held-out shapes need."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core import find as core
from .._support.rows import spread_rows
from ..correspondence.procrustes import Complexes, as_complex
from ..specimens.packing import Floats
from ..specimens.parts import Parts

MOST_MARKS = 513
"""The limit of a finder's marks: learning the prior takes time as their cube."""

_MOST_MODES = 64  # the finest stage uses 60, and a fit's time grows as their square
_MARKS_WEIGHED = 64  # enough to tell how much each kind of deformation is needed
_FOLDS = 8  # so that each fold's covariance is nearly that of the whole
_FLOOR = 1e-6  # the least variance of a coordinate, for a shape of radius 1: about a tenth of a pixel
_EXTREME = 1.8  # deviations along a mode. With the mean, such starts lie within 0.9 of most shapes
# The lengths of the deformations: in radii, those of a limb and of the whole; and along a curve, from one
# mark in 64 to a lobe. Their weights are learned, so they need only span the range.
_SPACE_REACHES, _CURVE_REACHES = (0.3, 0.9), (0.015, 0.05, 0.15)
_UPDATES, _DAMPING = 12, 0.75  # whole multiplicative updates can swing to and fro


class ShapePrior(NamedTuple):
    """A Gaussian over shapes whose root mean square radius is 1.

    Attributes:
        mean: (marks,), complex and centred.
        modes: (2 marks, modes), x and y interleaved, each as long as its standard deviation.
        leftover: (modes + 1,), the variance of a coordinate that the first 0, 1, ... modes leave.
    """

    mean: Complexes
    modes: Floats
    leftover: Floats

    def placed(self, centre: complex, step: complex) -> Complexes:
        """Return the mean shape in a pose."""
        return centre + step * self.mean

    def step_of(self, shapes: Complexes) -> Any:
        """Return the turn and scale of (..., marks) shapes from the mean, as complex factors."""
        return shapes @ self.mean.conj() / len(self.mean)

    def extremes(self) -> Complexes:
        """Return (4, marks): the shapes far along the first two modes, each way."""
        steps = _EXTREME * as_complex(self.modes[:, :2].T.reshape(2, -1, 2))
        return self.mean + np.vstack([steps, -steps])

    def in_core(self) -> core.ShapePrior:
        """Return it as the core takes it, which checks it."""
        return core.ShapePrior(*self)


def learn_priors(aligned: Floats, parts: Parts, subsets: Iterable[Any] = (slice(None),)) -> list[ShapePrior]:
    """Return the prior of each subset of (shapes, marks, 2) Procrustes fits.

    A few dozen shapes span too little to fit a new one closely. So smooth random deformations are added to
    their covariance, with the weights under which held-out shapes are likeliest.
    """
    shapes = as_complex(aligned)
    shapes = shapes - shapes.mean(1, keepdims=True)
    mean = _tangent_space(shapes)[0]
    kernels, few = _deformations(mean, parts), spread_rows(len(mean), _MARKS_WEIGHED)
    rows = np.add.outer(2 * few, (0, 1)).ravel()
    few_shapes = shapes[:, few] - shapes[:, few].mean(1, keepdims=True)
    _, residuals, poses = _tangent_space(few_shapes)
    weights = _likeliest_weights(residuals * mean[few].std(), kernels[:, rows[:, None], rows], poses)
    added, priors = np.tensordot(weights[1:], kernels, 1), []
    for subset in subsets:
        mean, residuals, poses = _tangent_space(shapes[subset])
        without_pose = np.eye(len(poses)) - poses
        variances, modes = np.linalg.eigh(
            without_pose @ (weights[0] * _scatter(residuals) + added) @ without_pose
        )
        variances, modes = variances[:3:-1].clip(0), modes[:, :3:-1]
        count = min(_MOST_MODES, len(variances))
        leftover = (variances.sum() - np.append(0, variances[:count].cumsum())) / len(modes)
        priors.append(
            ShapePrior(mean, modes[:, :count] * np.sqrt(variances[:count]), leftover.clip(0) + _FLOOR)
        )
    return priors


def tangents_of(shape: Complexes, parts: Parts) -> Complexes:
    """Return (marks,) unit vectors along the curves, and 0 at loose landmarks."""
    tangents = np.zeros_like(shape)
    for part in parts.curves:
        line = shape[part.marks]
        ahead = np.roll(line, -1) - np.roll(line, 1) if part.closed else np.gradient(line)
        tangents[part.marks] = np.exp(1j * np.angle(ahead))
    return tangents


def _tangent_space(shapes: Complexes) -> tuple[Complexes, Floats, Floats]:
    """Return the mean of centred shapes, their departures from it, and the projection on changes of pose."""
    mean = shapes.mean(0) / (shapes.mean(0).std() or 1)
    residuals = np.ascontiguousarray(shapes / (shapes @ mean.conj() / len(mean))[:, None] - mean).view(float)
    poses = np.array([mean**0, 1j * mean**0, mean, 1j * mean]).view(float)
    return mean, residuals, poses.T @ poses / len(mean)


def _scatter(residuals: Floats) -> Floats:
    return residuals.T @ residuals / len(residuals)


def _deformations(mean: Complexes, parts: Parts) -> Floats:
    """Return (kinds, 2 marks, 2 marks) covariances: of noise, space, parts, and across and along curves."""
    owners = np.repeat(np.arange(len(parts)), [part.size for part in parts.each])
    arcs = [(np.arange(part.size) / part.size, part.closed) for part in parts.each]
    along = np.concatenate(
        [np.exp(2j * np.pi * arc) / (2 * np.pi) if closed else arc for arc, closed in arcs]
    )
    together, tangents = owners[:, None] == owners, tangents_of(mean, parts)
    kernels: list[NDArray[np.floating]] = [np.eye(2 * len(mean))]
    for reach in _SPACE_REACHES:
        smooth = np.exp(-0.5 * (abs(mean[:, None] - mean) / reach) ** 2)
        kernels += [np.kron(kernel, np.eye(2)) for kernel in (smooth, smooth * together)[: len(parts)]]
    for reach in _CURVE_REACHES if parts.curves else ():
        smooth = np.kron(
            together * np.exp(-0.5 * (abs(along[:, None] - along) / reach) ** 2), np.ones((2, 2))
        )
        kernels += [smooth * np.outer(way.view(float), way.view(float)) for way in (tangents, 1j * tangents)]
    return np.array(kernels)


def _likeliest_weights(residuals: Floats, kernels: Floats, ignored: Floats) -> Floats:
    """Return the weights of the shapes' own covariance and of each kernel, by multiplicative updates."""
    folds = np.arange(len(residuals)) % _FOLDS
    splits = []
    for fold in np.unique(folds):
        seen, unseen = residuals[folds != fold], residuals[folds == fold]
        splits.append((_scatter(seen - seen.mean(0)), unseen - seen.mean(0)))
    flat = kernels.reshape(len(kernels), -1)
    fixed = ignored + _FLOOR * np.eye(len(ignored))
    weights = np.append(1.0, np.full(len(kernels), 0.02 * residuals.var() + _FLOOR))
    for _ in range(_UPDATES):
        added = fixed + np.tensordot(weights[1:], kernels, 1)
        observed, expected = np.zeros((2, len(weights)))
        for own, unseen in splits:
            precision = np.linalg.inv(weights[0] * own + added)
            for total, matrix in ((observed, _scatter(unseen @ precision)), (expected, precision)):
                total += len(unseen) * np.append(np.vdot(own, matrix), flat @ matrix.ravel())
        weights *= ((observed.clip(0) + 1e-9) / (expected.clip(0) + 1e-9)) ** _DAMPING
        # Else shapes with no noise would have all their modes blown up, for the sake of the smallest.
        weights[0] = min(weights[0], 2)
    return weights
