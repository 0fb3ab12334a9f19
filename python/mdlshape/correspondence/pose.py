"""Taking any points of a specimen along with its marks, when those are aligned."""

from collections.abc import Callable

import numpy as np

from ..specimens.packing import Floats
from .procrustes import as_complex, as_xy


def aligned_pose(marks: Floats, aligned: Floats) -> Callable[[Floats], Floats]:
    """Return what moves (n, 2) points as their specimen's (marks, 2) marks were moved to become `aligned`."""
    centre, target = as_complex(marks).mean(), as_complex(aligned)
    source = as_complex(marks) - centre
    # Marks along a line fit as well either way, and are then not mirrored.
    is_mirrored = abs(np.vdot(source.conj(), target)) > (1 + 1e-9) * abs(np.vdot(source, target))
    factor = np.vdot(source.conj() if is_mirrored else source, target) / np.vdot(source, source)

    def move(points: Floats) -> Floats:
        centred = as_complex(points) - centre
        return as_xy(factor * (centred.conj() if is_mirrored else centred))

    return move


def in_aligned_pose(points: Floats, marks: Floats, aligned: Floats) -> Floats:
    """Move (n, 2) points by `aligned_pose`."""
    return aligned_pose(marks, aligned)(points)
