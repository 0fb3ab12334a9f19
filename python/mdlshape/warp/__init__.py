"""Warps of the plane that take source landmarks to target landmarks. Each function returns a `Warp`."""

from .fits import affine, membrane, rigid, similarity, thin_plate, translation
from .interface import Fields, Warp
from .most_likely import brownian

__all__ = [
    "Fields",
    "Warp",
    "affine",
    "brownian",
    "membrane",
    "rigid",
    "similarity",
    "thin_plate",
    "translation",
]
