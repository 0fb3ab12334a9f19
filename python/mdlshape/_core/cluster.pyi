import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_Integers = NDArray[np.int64]

def mean_distance_to_nearest(
    table: _Floats, holds_distances: bool, references: _Integers, count: int, threads: int
) -> _Floats: ...
def link_until_gaps(
    table: _Floats,
    holds_distances: bool,
    members: _Integers,
    offsets: _Integers,
    reach: _Floats,
    slack: float,
    threads: int,
) -> _Integers: ...
def explained_by_chance(
    values: _Floats, groups: _Integers, weights: _Floats, permutations: int, seed: int, threads: int
) -> _Floats: ...
def missed_by_marks(
    points: _Floats, offsets: _Integers, closed: bool, positions: _Floats, threads: int
) -> _Floats: ...
def marked_stretches(
    points: _Floats, offsets: _Integers, closed: bool, positions: _Floats, count: int
) -> _Floats: ...
def distances_to_outlines(
    shapes: _Floats,
    shape_offsets: _Integers,
    points: _Floats,
    offsets: _Integers,
    closed: bool,
    paired: bool,
    threads: int,
) -> _Floats: ...
