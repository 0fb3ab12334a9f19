"""The principal components of a set, from the smaller of its two matrices of products."""

import numpy as np

from ..specimens.packing import Floats


def scaled_modes(deviations: Floats) -> tuple[Floats, Floats]:
    """Return the falling (modes,) variances, and the (modes, p) modes at one standard deviation.

    `deviations` are (specimens, p), scaled so that their products sum to the covariance.
    """
    wide = deviations.shape[1] > len(deviations)
    variances, vectors = np.linalg.eigh(deviations @ deviations.T if wide else deviations.T @ deviations)
    variances, vectors = variances[::-1].clip(0), vectors.T[::-1]
    return variances, vectors @ deviations if wide else vectors * np.sqrt(variances[:, None])
