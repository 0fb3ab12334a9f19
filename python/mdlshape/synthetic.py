"""Synthetic outlines whose true correspondence is known."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._support.arguments import whole_number
from .specimens.outlines import Outlines
from .specimens.packing import Floats

# The points that the usual bones are drawn through. Every second one is a true mark or an end.
_METACARPAL = np.array([
    0.03j, 0.07 + 0.005j, 0.135 + 0.06j, 0.085 + 0.22j, 0.06 + 0.45j, 0.08 + 0.7j, 0.12 + 0.87j,
    0.085 + 0.97j, 1j, -0.08 + 0.96j, -0.115 + 0.85j, -0.075 + 0.68j, -0.06 + 0.43j, -0.09 + 0.2j,
    -0.14 + 0.04j, -0.08,
])  # fmt: skip
_FEMUR = np.array([
    0.15 - 0.3j, 0.18 + 0.13j, 0.27 + 0.56j, 0.25 + 0.74j, 0.12 + 0.86j, 0.03 + 0.79j, -0.12 + 0.85j,
    -0.26 + 1.06j, -0.5 + 1.11j, -0.63 + 0.92j, -0.49 + 0.71j, -0.29 + 0.61j, -0.19 + 0.43j, -0.22 + 0.27j,
    -0.15 + 0.13j, -0.12 - 0.08j, -0.11 - 0.3j,
])  # fmt: skip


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
    return SyntheticSet(_named(shapes, "box_bump", closed=True), np.array([*range(7), 24]))


def metacarpals(count: int = 24, seed: int = 0) -> SyntheticSet:
    """Return closed outlines drawn to look like a metacarpal bone. They are not measurements of any.

    Each has 281 points, anticlockwise from the middle of the base and back to it. The true marks are that
    point, the top of the head, and on each side the base's corner, the waist and the head's widest point.
    The bones differ in the width of each part, in the waist's place, in their bend and in small details.
    """
    rng = np.random.default_rng(seed)
    x, y = _METACARPAL.real, _METACARPAL.imag
    changes = [
        0.07 * x,
        0.12 * x * _bell(y, 0.45, 0.25),
        0.07 * x * _bell(y, 0.9, 0.15),
        0.07 * x * _bell(y, 0.0, 0.2),
        0.03j * _bell(y, 0.45, 0.25),
        0.012 * np.sin(np.pi * y),
        0.08j * x * _bell(y, 0.0, 0.2),
    ]
    points = _varied(_METACARPAL, changes, 0.002, count, rng)
    vertices = np.array([0, 30, 70, 110, 140, 170, 210, 250, 280])
    shapes = _splines(np.hstack([points, points[:, :1]]), vertices, "periodic")
    shapes[:, -1] = shapes[:, 0]
    return SyntheticSet(_named(shapes, "synthetic_metacarpal", closed=True), vertices[:-1])


def femurs(count: int = 32, seed: int = 0) -> SyntheticSet:
    """Return open outlines drawn to look like the top of a femur. They are not measurements of any.

    Each has 221 points, up the outer side of the shaft, over the head and down the inner side. Both ends are
    cut at random, so they do not correspond. The seven true marks lie on the trochanters, neck and head.
    """
    rng = np.random.default_rng(seed)
    head, trochanter = _bell(_FEMUR, -0.42 + 0.92j, 0.36), _bell(_FEMUR, 0.2 + 0.75j, 0.22)
    changes = [
        0.06j * head * (_FEMUR - 0.55j),
        0.045 * head * (-0.8 + 0.6j),
        0.07 * head * (_FEMUR + 0.42 - 0.92j),
        0.025j * trochanter,
        0.07 * _FEMUR.real * _bell(_FEMUR.imag, -0.2, 0.6),
        0.02 * _bell(_FEMUR, -0.23 + 0.24j, 0.1),
    ]
    points = _varied(_FEMUR, changes, 0.003, count, rng)
    for end, inward in ((0, 1), (-1, -1)):
        shaft = points[:, end + 2 * inward]
        points[:, end] = shaft + (points[:, end] - shaft) * rng.uniform(0.7, 1.3, count)
        points[:, end + inward] = (points[:, end] + shaft) / 2 + 0.012 * -inward
    vertices = np.array([0, 30, 60, 85, 115, 145, 170, 195, 220])
    shapes = _splines(points, vertices, "natural")
    return SyntheticSet(_named(shapes, "synthetic_femur", closed=False), vertices[1:-1])


def _bell(points: NDArray[Any], centre: complex, width: float) -> Floats:
    return np.exp(-(abs((points - centre) / width) ** 2))


def _varied(
    usual: NDArray[Any], changes: list[Any], detail: float, count: int, rng: np.random.Generator
) -> NDArray[Any]:
    """Return (count, points): `changes` added with normal weights, and a jitter of size `detail`."""
    draws = rng.standard_normal((whole_number("count", count, 1), len(changes) + 2 * len(usual)))
    return usual + draws @ np.vstack([changes, detail * np.eye(len(usual)), 1j * detail * np.eye(len(usual))])


def _splines(points: NDArray[Any], vertices: NDArray[np.int64], boundary: str) -> NDArray[Any]:
    """Return smooth curves through each row of points, with every second point at one of `vertices`."""
    from scipy.interpolate import CubicSpline

    curves = []
    for row in points:
        chords = np.append(0, abs(np.diff(row)).cumsum())
        places = np.interp(np.arange(vertices[-1] + 1), vertices, chords[::2])
        curves.append(CubicSpline(chords, row, bc_type=boundary)(places))
    return np.array(curves)


def _named(shapes: Any, stem: str, closed: bool) -> Outlines:
    names = [f"{stem}_{i + 1:02}" for i in range(len(shapes))]
    return Outlines.from_arrays(shapes, names, closed=closed, y_down=False)
