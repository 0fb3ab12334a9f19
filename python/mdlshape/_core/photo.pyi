import numpy as np
from numpy.typing import NDArray

_Bytes = NDArray[np.uint8]
_Floats = NDArray[np.float64]
_Singles = NDArray[np.float32]

class Pixels:
    def __init__(self, array: _Bytes) -> None: ...

class Marks:
    first: complex
    last: complex
    divisions: int
    are_squares: bool
    scatter: float

def reduced(pixels: Pixels, factor: int, /) -> _Bytes: ...
def blurred(plane: _Singles, sigma: float, /) -> _Singles: ...
def dilated(mask: _Bytes, reach: int, /) -> _Bytes: ...
def with_gaps_closed(mask: _Bytes, reach: int, /) -> _Bytes: ...
def find_foreground(
    overview: Pixels, terms: _Floats, whitening: _Floats, grain: float, /
) -> tuple[_Bytes, _Bytes]: ...
def snap_to_edge(
    pixels: Pixels, rough: _Floats, factor: int, grounds: _Floats, grain: float, /
) -> tuple[_Floats, _Singles, float]: ...
def straight_directions(overview: Pixels, busy: _Bytes, most: int, /) -> list[float]: ...
def marks_along(
    pixels: Pixels, overview: Pixels, factor: int, busy: _Bytes, angle: float, for_squares: bool, /
) -> list[Marks]: ...
def strip_of(
    pixels: Pixels, corner: complex, along: complex, across: complex, rows: int, columns: int, /
) -> _Singles: ...
