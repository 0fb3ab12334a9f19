"""Taking any points of a specimen along with its marks, when those are aligned."""

import numpy as np

from ..specimens.packing import Floats
from .procrustes import as_complex, as_xy


def in_aligned_pose(points: Floats, marks: Floats, aligned: Floats) -> Floats:
    """Move (n, 2) points as their specimen's (marks, 2) marks were moved to become `aligned`."""
    points_z, marks_z, aligned_z = map(as_complex, (points, marks, aligned))
    points_z, marks_z = points_z - marks_z.mean(), marks_z - marks_z.mean()
    # Marks along a line fit as well either way, and are then not mirrored.
    if abs(np.vdot(marks_z.conj(), aligned_z)) > (1 + 1e-9) * abs(np.vdot(marks_z, aligned_z)):
        points_z, marks_z = points_z.conj(), marks_z.conj()
    return as_xy(points_z * (np.vdot(marks_z, aligned_z) / np.vdot(marks_z, marks_z)))
