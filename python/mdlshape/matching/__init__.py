"""Matching two shapes, the distances between many, and the nearest ones in a library."""

from .library import Nearest, distance_matrix, nearest
from .pair import Match, match

__all__ = ["Match", "Nearest", "distance_matrix", "match", "nearest"]
