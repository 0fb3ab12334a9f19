import numpy as np
from numpy.typing import NDArray

from ..arguments import Progress

_Floats = NDArray[np.float64]
_Ints = NDArray[np.int64]

smoothing: float

class Rules:
    def __init__(self, ordered: bool, free_ends: bool, rotate: bool, reflect: bool, points: int) -> None: ...

def match_outlines(
    a: _Floats, b: _Floats, closed: bool, rules: Rules, /
) -> tuple[float, bool, _Floats, _Floats, _Floats]: ...
def match_points(a: _Floats, b: _Floats, rules: Rules, /) -> tuple[float, bool, list[tuple[int, int]]]: ...
def distances_within(
    points: _Floats, offsets: _Ints, closed: bool, rules: Rules, threads: int, progress: Progress | None, /
) -> _Floats: ...
def distances_between(
    points: _Floats,
    offsets: _Ints,
    other_points: _Floats,
    other_offsets: _Ints,
    closed: bool,
    rules: Rules,
    threads: int,
    progress: Progress | None,
    /,
) -> _Floats: ...
def nearest_outlines(
    points: _Floats,
    offsets: _Ints,
    library_points: _Floats,
    library_offsets: _Ints,
    closed: bool,
    count: int,
    skip_same: bool,
    rules: Rules,
    threads: int,
    progress: Progress | None,
    /,
) -> tuple[_Ints, _Floats]: ...
