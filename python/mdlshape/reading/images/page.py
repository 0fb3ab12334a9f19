"""One decoded image of a file, with the spacing of its pixels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from ..notes import Note
from ..records import Scale

Raster = NDArray[Any]
IndexTest = Callable[[Raster], bool] | None
"""Says whether the indices of a palette image are wanted, in place of its colours."""


@dataclass(frozen=True)
class Page:
    """A picture, upright.

    Attributes:
        pixels: Grey (h, w), or (h, w, channels).
        colour: Whether the channels are RGB or RGBA, and not separate measurements.
        depth: The number of slices, if it is one slice of a volume.
        notes: What the user should be told about it.
    """

    pixels: Raster
    colour: bool = True
    scale: Scale | None = None
    depth: int = 1
    notes: tuple[Note, ...] = ()
