"""Synthetic outlines whose true correspondence is known."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .arguments import whole_number
from .outlines import Floats, Outlines


@dataclass(frozen=True, eq=False)
class SyntheticSet:
    """Synthetic outlines, and the (k,) vertices that truly correspond on all of them, in order."""

    outlines: Outlines
    true_vertices: NDArray[np.int64]

    @property
    def true_marks(self) -> Floats:
        """(outlines, k, 2): the points at those vertices."""
        return self.outlines.points[self.outlines.offsets[:-1, None] + self.true_vertices]


def box_bumps(count: int = 24, seed: int = 0) -> SyntheticSet:
    """Return boxes with a half-round bump on top. Only the height and the bump's place vary.

    Each has 26 points, anticlockwise from the top left corner and back to it. The true marks are the four
    corners, the thirds of the base and the two feet of the bump.
    """
    rng = np.random.default_rng(seed)
    bump = 0.12 * np.exp(1j * np.linspace(0, np.pi, 19))
    shapes = []
    for height, place in rng.uniform([0.35, 0.25], [0.65, 0.75], (whole_number("count", count, 1), 2)):
        top = 1j * height
        shapes.append(np.concatenate([[top, 0, 1 / 3, 2 / 3, 1, 1 + top], place + top + bump, [top]]))
    names = [f"box_bump_{i + 1:02}" for i in range(count)]
    return SyntheticSet(
        Outlines.from_arrays(shapes, names, closed=True, y_down=False), np.array([*range(7), 24])
    )
