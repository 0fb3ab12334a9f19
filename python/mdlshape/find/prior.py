"""The shapes that a fit may take: the model's, widened by as much as unseen shapes are found to need."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..specimens.packing import Floats

Complexes = NDArray[np.complex128]

MOST_MARKS = 513
"""The limit of a finder's marks: learning the prior takes time as their cube."""

_MOST_MODES = 64
_FOLDS = 8
_FLOOR = 1e-6  # the least variance of a coordinate, for a shape of radius 1


class Prior(NamedTuple):
    """A Gaussian over shapes whose root mean square radius is 1.

    Attributes:
        mean: (marks,), complex and centred.
        modes: (2 marks, modes), x and y interleaved, each as long as its standard deviation.
        leftover: (modes + 1,), the variance of a coordinate that the first 0, 1, ... modes leave.
    """

    mean: Complexes
    modes: Floats
    leftover: Floats


def as_complex(marks: Floats) -> Complexes:
    """Return (..., 2) x, y as (...) complex numbers."""
    return np.ascontiguousarray(marks, dtype=float).view(complex)[..., 0]


def as_xy(points: Complexes) -> Floats:
    """Return (...) complex numbers as (..., 2) x, y."""
    return np.ascontiguousarray(points)[..., None].view(float)


def learn_prior(aligned: Floats, closed: bool) -> Prior:
    """Return the prior of (shapes, marks, 2) Procrustes fits.

    A few dozen shapes span too little to fit a new one closely. So smooth random deformations are added to
    their covariance, with the weights under which held-out shapes are likeliest.
    """
    shapes = as_complex(aligned)
    mean = shapes.mean(0) - shapes.mean()
    mean /= np.sqrt(np.mean(abs(mean) ** 2))
    # In the tangent space at the mean, which is where the fit works.
    shapes = shapes - shapes.mean(1, keepdims=True)
    residuals = (shapes / (shapes @ mean.conj() / len(mean))[:, None] - mean).view(float)
    poses = np.array([mean**0, 1j * mean**0, mean, 1j * mean]).view(float) / np.sqrt(len(mean))
    without_pose = np.eye(poses.shape[1]) - poses.T @ poses

    kernels = _deformations(mean, closed)
    weights = _likeliest_weights(residuals, kernels, poses.T @ poses)
    covariance = weights[0] * _scatter(residuals) + np.tensordot(weights[1:], kernels, 1)
    variances, modes = np.linalg.eigh(without_pose @ covariance @ without_pose)
    variances, modes = variances[:3:-1].clip(0), modes[:, :3:-1]
    count = min(_MOST_MODES, len(variances))
    leftover = (variances.sum() - np.append(0, variances[:count].cumsum())) / len(modes)
    return Prior(mean, modes[:, :count] * np.sqrt(variances[:count]), leftover.clip(0) + _FLOOR)


def _scatter(residuals: Floats) -> Floats:
    return residuals.T @ residuals / len(residuals)


def _deformations(mean: Complexes, closed: bool) -> Floats:
    """Return (kinds, 2 marks, 2 marks) covariances: of space, across and along the outline, and of noise."""
    index = np.arange(len(mean))
    apart = abs(index[:, None] - index) / len(mean)
    if closed:
        apart = np.sin(np.pi * apart) / np.pi
    ahead = np.roll(mean, -1) - np.roll(mean, 1) if closed else np.gradient(mean)
    tangents = np.exp(1j * np.angle(ahead))
    kernels: list[NDArray[np.floating]] = [np.eye(2 * len(mean))]
    for reach in (0.3, 0.9):
        kernels.append(np.kron(np.exp(-0.5 * (abs(mean[:, None] - mean) / reach) ** 2), np.eye(2)))
    for reach in (0.015, 0.05):
        smooth = np.kron(np.exp(-0.5 * (apart / reach) ** 2), np.ones((2, 2)))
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
    for _ in range(12):
        added = fixed + np.tensordot(weights[1:], kernels, 1)
        observed, expected = np.zeros((2, len(weights)))
        for own, unseen in splits:
            precision = np.linalg.inv(weights[0] * own + added)
            for total, matrix in ((observed, _scatter(unseen @ precision)), (expected, precision)):
                total += len(unseen) * np.append(np.vdot(own, matrix), flat @ matrix.ravel())
        weights *= ((observed.clip(0) + 1e-9) / (expected.clip(0) + 1e-9)) ** 0.75
    return weights
