"""One decoded image of a file, and how it lies."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..notes import Note
from ..records import Scale

Raster = NDArray[Any]
IndexTest = Callable[[Raster], bool] | None
"""Says whether the indices of a palette image are wanted, in place of its colours."""


class Geometry(NamedTuple):
    """What the header of a file says of one image, once that is upright.

    Attributes:
        size: Its width and height.
        orientation: The code by which its stored pixels are turned.
        to_patient: As in `Frame`.
    """

    size: tuple[int, int]
    scale: Scale | None = None
    orientation: int = 1
    to_patient: tuple[float, ...] = ()


@dataclass(frozen=True)
class Page:
    """A picture, upright.

    Attributes:
        pixels: Grey (h, w), or (h, w, channels).
        colour: Whether the channels are RGB or RGBA, and not separate measurements.
        depth: The number of slices, if it is one slice of a volume.
        notes: What the user should be told about it.
        orientation: As in `Geometry`, and so is `to_patient`.
        segments: The name of each channel, if each is the mask of a named part.
        channel: Its number from 1, and how many there are, if other files hold the other channels.
        volume: The number of its volume from 1, and that of its slice there, if the file has several volumes.
    """

    pixels: Raster
    colour: bool = True
    scale: Scale | None = None
    depth: int = 1
    notes: tuple[Note, ...] = ()
    orientation: int = 1
    to_patient: tuple[float, ...] = ()
    segments: tuple[str, ...] = ()
    channel: tuple[int, int] | None = None
    volume: tuple[int, int] | None = None

    @classmethod
    def of(cls, pixels: Raster, geometry: Geometry, **known: Any) -> "Page":
        """Return the page of upright pixels that have this geometry."""
        _, scale, orientation, to_patient = geometry
        return cls(pixels, scale=scale, orientation=orientation, to_patient=to_patient, **known)


def are_labels(indices: Raster, palette: Raster, keep_indices: Callable[[Raster], bool]) -> bool:
    """Whether (h, w) indices into a palette, (colours, 3) in 8 bits, are labels and not shades.

    A palette may be in any order, so the indices of a soft edge alone can pass for labels.
    """
    brightness = palette.sum(axis=1, dtype=np.uint16)
    return keep_indices(indices) and keep_indices(brightness.take(indices, mode="clip"))
