from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .geometry import OutlineSet

_Floats = NDArray[np.float64]
_Flags = NDArray[np.int32]
_Progress = Callable[[float], object] | None

class Hierarchy:
    def __init__(self, ends: int, size: int, nodes: Sequence[int], /) -> None: ...
    @staticmethod
    def even_nodes(ends: int, size: int, arcs: int, /) -> list[int]: ...
    @property
    def nodes(self) -> list[int]: ...
    def even_parameters(self, skip_start: float, skip_end: float, /) -> _Floats: ...
    def allows_all(self, parameters: _Floats, /) -> bool: ...
    def positions_from(self, parameters: _Floats, /) -> _Floats: ...
    def parameters_from(self, positions: _Floats, /) -> _Floats: ...

def optimise(
    outlines: OutlineSet,
    hierarchy: Hierarchy,
    mode: int,
    gradient: bool,
    sigma_cut: float,
    wanted: _Floats,
    parameters: _Floats,
    target: _Floats,
    steps: _Floats,
    passes: int,
    threads: int,
    progress: _Progress,
    /,
) -> tuple[_Floats, _Floats, _Floats, list[float], list[_Floats], int]: ...
def fit_published(
    outlines: OutlineSet,
    learned_from: OutlineSet,
    hierarchy: Hierarchy,
    mode: int,
    sigma_cut: float,
    parameters: _Floats,
    target: _Floats,
    threads: int,
    progress: _Progress,
    /,
) -> _Floats: ...
def correspond(
    outlines: OutlineSet,
    landmarks: _Floats,
    ends: int,
    reflect: bool,
    given: bool,
    n_marks: int,
    sigma_cut: float,
    curvature: float,
    elastic: float,
    passes: int,
    threads: int,
    progress: _Progress,
    /,
) -> tuple[dict[str, Any], _Floats, _Flags, list[float], int]: ...
def place_marks(
    outlines: OutlineSet, landmarks: _Floats, guide: dict[str, Any], threads: int, progress: _Progress, /
) -> tuple[_Floats, _Flags]: ...
def landmark_marks(guide: dict[str, Any], /) -> _Flags: ...
def shape_hashes(outlines: OutlineSet, threads: int, /) -> NDArray[np.int64]: ...
def description_length(marks: _Floats, sigma_cut: float, threads: int, /) -> float: ...
def mode_cost(variance: ArrayLike, /) -> _Floats: ...
