from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Floats = NDArray[np.float64]
_Ints = NDArray[np.int32]
_Progress = Callable[[float], object] | None

FLAGS: dict[str, int]

class SpecimenSet:
    def __init__(self, points: _Floats, offsets: NDArray[np.int64], ends: Sequence[str]) -> None: ...

class Atlas:
    nodes: list[int]
    landmark_marks: list[_Ints]
    guided: list[bool]
    follows_pose: bool
    follows_tracing: bool
    pose_assumed: bool
    def __init__(self, contents: dict[str, Any], /) -> None: ...
    def contents(self) -> dict[str, Any]: ...

def correspond(
    specimens: SpecimenSet,
    landmarks: Sequence[_Floats],
    flipped: _Floats,
    profiles: Sequence[NDArray[np.float32]],
    corrections: Sequence[tuple[str, int, int, int, float]],
    steps: Sequence[int],
    reflect: bool,
    given: bool,
    pose: str | None,
    slides_by_mdl: bool,
    sigma_cut: float,
    curvature: float,
    elastic: float,
    passes: int,
    threads: int,
    progress: _Progress,
    /,
) -> tuple[Atlas, _Floats, _Ints, list[float], str]: ...
def place_marks(
    specimens: SpecimenSet,
    landmarks: Sequence[_Floats],
    flipped: _Floats,
    profiles: Sequence[NDArray[np.float32]],
    atlas: Atlas,
    threads: int,
    progress: _Progress,
    /,
) -> tuple[_Floats, _Ints]: ...
def description_length(marks: _Floats, sigma_cut: float, threads: int, /) -> float: ...
def mode_cost(variance: ArrayLike, /) -> _Floats: ...
