"""Taking any points of an outline along with its marks, when those are aligned."""

import numpy as np

from ..specimens.packing import Floats


def in_aligned_pose(points: Floats, marks: Floats, aligned: Floats) -> Floats:
    """Move (n, 2) points as their outline's (marks, 2) marks were moved to become `aligned`."""
    points_z, marks_z, aligned_z = (array @ [1, 1j] for array in (points, marks, aligned))
    points_z, marks_z = points_z - marks_z.mean(), marks_z - marks_z.mean()
    # The move is an exact similarity about the centre, so one mark gives it, bar a reflection.
    far = abs(marks_z).argmax()
    plain, mirrored = (
        abs(z * (aligned_z[far] / z[far]) - aligned_z).max() for z in (marks_z, marks_z.conj())
    )
    if mirrored < plain / 2:
        points_z, marks_z = points_z.conj(), marks_z.conj()
    moved = points_z * (aligned_z[far] / marks_z[far])
    return np.column_stack([moved.real, moved.imag])
