"""A triangle mesh of a disc, with a vertex at each landmark and finest where they crowd."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..specimens.packing import Floats

# Edges at a landmark are about this fraction of the way to the next one, and no longer than _LONGEST.
_FINENESS = 0.45
_LONGEST = 0.2
# They lengthen by this much for each unit of distance from it.
_GRADING = 0.3
_BORDER_VERTICES = 24

# A triangular lattice: its basis, and the steps to a node and its six neighbours.
_BASIS = np.array([[1, 0], [0.5, 0.75**0.5]])
_STEPS = np.array([0, 1, 1j, -1 + 1j, -1, -1j, 1 - 1j])


class Mesh(NamedTuple):
    """Vertices (n, 2): the border, the landmarks, then others. Triangles are anticlockwise."""

    vertices: Floats
    triangles: NDArray[np.int32]
    border: int

    def quadrature(self) -> tuple[Floats, Floats]:
        """Return the triangles' centroids and areas."""
        corners = self.vertices[self.triangles]
        return corners.mean(1), np.linalg.det(corners[:, 1:] - corners[:, :1]) / 2


def mesh_round(landmarks: Floats, radius: float) -> Mesh:
    """Return a mesh of a disc about the origin, for distinct landmarks of about unit size."""
    from scipy.spatial import Delaunay, KDTree

    tree = KDTree(landmarks)
    finest = np.minimum(_FINENESS * tree.query(landmarks, [2])[0][:, 0], _LONGEST)

    def edge_and_clearance(points: Floats) -> tuple[Floats, Floats]:
        distances, nearest = tree.query(points, range(1, min(len(landmarks), 6) + 1))
        return (finest[nearest] + _GRADING * distances).min(1), distances[:, 0]

    # Halve the lattice wherever it is still too coarse. Nodes are whole numbers, held as complex ones.
    nodes, spacing = np.zeros(1, complex), 2 * radius
    levels: list[Floats] = []
    while len(nodes):
        nodes, spacing = np.unique(2 * nodes[:, None] + _STEPS), spacing / 2
        points = spacing * np.column_stack([nodes.real, nodes.imag]) @ _BASIS
        edges, clearances = edge_and_clearance(points)
        new = (nodes.real % 2 != 0) | (nodes.imag % 2 != 0) | (not levels)
        levels.append(points[new & (clearances > 0.5 * edges) & (np.hypot(*points.T) < 0.88 * radius)])
        nodes = nodes[spacing > 1.4 * edges]

    angles = 2 * np.pi * (np.arange(_BORDER_VERTICES) + 0.3) / _BORDER_VERTICES
    vertices = np.vstack([radius * np.column_stack([np.cos(angles), np.sin(angles)]), landmarks, *levels])
    # A slight shear settles ties between diagonals, which rounding would otherwise decide.
    triangles = Delaunay(vertices @ [[1, 1e-3], [0, 1.002]]).simplices
    return Mesh(vertices, triangles, _BORDER_VERTICES)
