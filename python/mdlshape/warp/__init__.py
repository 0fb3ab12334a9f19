"""Warps of the plane that take source landmarks to target landmarks. Each function returns a `Warp`.

Source and target are (n, 2) arrays, or mappings of parts to those, with NaN for a missing point.
"""

from .fits import affine, membrane, rigid, similarity, thin_plate, translation
from .interface import Fields, Warp
from .most_likely import brownian
from .series import Growth, diffusion, growth

__all__ = [
    "Fields",
    "Growth",
    "Warp",
    "affine",
    "brownian",
    "diffusion",
    "growth",
    "membrane",
    "rigid",
    "similarity",
    "thin_plate",
    "translation",
]
