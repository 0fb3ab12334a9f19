from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .geometry import OutlineSet

_Floats = NDArray[np.float64]
_Progress = Callable[[float], object] | None

class Hierarchy:
    def __init__(self, ends: str, size: int, nodes: Sequence[int], /) -> None: ...
    @staticmethod
    def even_nodes(ends: str, size: int, arcs: int, /) -> list[int]: ...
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
) -> tuple[_Floats, _Floats, _Floats, list[float], list[_Floats], str]: ...
def learn_atlas(
    outlines: OutlineSet,
    hierarchy: Hierarchy,
    mode: int,
    sigma_cut: float,
    parameters: _Floats,
    target: _Floats,
    /,
) -> dict[str, Any]: ...
def fit(
    outlines: OutlineSet, hierarchy: Hierarchy, atlas: dict[str, Any], threads: int, progress: _Progress, /
) -> _Floats: ...
