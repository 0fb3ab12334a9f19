from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_Shape = NDArray[np.complex128]
_Image = NDArray[np.uint8] | NDArray[np.float32]

_Singles = NDArray[np.float32]

def halve(image: _Image, /) -> _Singles: ...
def mixed(image: NDArray[np.uint8], mix: _Floats, /) -> _Singles: ...
def extent_of(shape: _Shape, /) -> tuple[complex, float]: ...
def distance_outside(shape: _Shape, points: _Shape, /) -> float: ...

class Pyramid:
    size: complex
    def __init__(self, image: _Image, /) -> None: ...

class ShapePrior:
    def __init__(self, mean: _Shape, modes: _Floats, leftover: _Floats, /) -> None: ...

class Patches:
    def __init__(self, cell: float, marks: NDArray[np.int32], headings: NDArray[np.complex64], /) -> None: ...

class Example:
    def __init__(self, image: Pyramid, shape: _Shape, observed: NDArray[np.bool_], fold: int, /) -> None: ...

def sum_moments(
    patches: Patches,
    examples: Sequence[Example],
    folds: int,
    copies: int,
    seed: int,
    threads: int,
    progress: Callable[[float], object],
    /,
) -> _Singles: ...

class Stage:
    def __init__(self, patches: Patches, filters: _Singles, axes: _Shape, stiffness: _Shape, /) -> None: ...

class Cascade:
    def __init__(
        self, prior: ShapePrior, stages: Sequence[Stage], angle: float, deviation: float, /
    ) -> None: ...
    def fit(
        self, image: Pyramid, start: _Shape, box: tuple[complex, complex] | None, skipped: int, /
    ) -> tuple[_Shape, float, _Singles]: ...
    def matches(self, image: Pyramid, shape: _Shape, /) -> _Floats: ...

class Window:
    def __init__(self, cell: float, columns: int, rows: int, middle: complex, /) -> None: ...
    def describe(self, image: Pyramid, centres: _Shape, steps: _Shape, shears: _Shape, /) -> _Singles: ...
    def scan(
        self,
        image: Pyramid,
        weights: _Singles,
        sizes: Any,
        angles: Any,
        region: Any,
        floor: float,
        count: int,
        threads: int,
        /,
    ) -> tuple[_Shape, _Shape, _Floats]: ...

def describe_marks(image: Pyramid, shape: _Shape, step: complex, cells: _Floats, /) -> _Singles: ...

class Refiner:
    def __init__(
        self, mean: _Shape, cells: _Floats, filters: _Singles, of_shape: _Singles, angles: _Floats, /
    ) -> None: ...
    def refined(self, image: Pyramid, shape: _Shape, /) -> _Shape: ...

class MarkReader:
    def __init__(
        self, usual: _Singles, levels: _Floats, nearest: NDArray[np.int32], regions: _Floats, /
    ) -> None: ...
    def terms(self, readings: _Singles, boxed: bool, /) -> _Singles: ...

class MarkJudge:
    def __init__(self, reader: MarkReader, weights: _Floats, limits: _Floats, /) -> None: ...
    def judge(
        self, shape: _Shape, readings: _Singles, boxed: bool, /
    ) -> tuple[float, _Floats, _Floats, NDArray[np.bool_], bool]: ...

class Network:
    layers: list[_Singles]
    def __init__(self, layers: Sequence[_Singles], chances: int, /) -> None: ...
    def predict(self, inputs: _Singles, /) -> _Singles: ...
    def taught(
        self,
        inputs: _Singles,
        targets: _Singles,
        weights: _Singles,
        steps: int,
        first_rate: float,
        last_rate: float,
        seed: int,
        /,
    ) -> Network: ...

class RingPattern:
    def __init__(
        self, planes: NDArray[np.int32], offsets: _Shape, nearest: int, contrasts: int, /
    ) -> None: ...

class Rings:
    def __init__(self, pattern: RingPattern, stack: _Singles, height: int, /) -> None: ...
    def describe(
        self,
        rows: NDArray[np.int32],
        columns: NDArray[np.int32],
        turn: complex,
        mirrored: bool,
        gain: float,
        /,
    ) -> _Singles: ...
    def map(self, network: Network, threads: int, /) -> _Singles: ...
