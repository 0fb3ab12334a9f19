from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .mdl import SpecimenSet

_Floats = NDArray[np.float64]
_Flags = NDArray[np.bool_]

class SlidingMarks:
    def __init__(
        self, counts: Sequence[int], positions: _Floats, held: _Flags, counted: _Flags, mirrored: _Flags, /
    ) -> None: ...

def slide_marks(
    specimens: SpecimenSet, marks: SlidingMarks, criterion: str, reference: _Floats, threads: int, /
) -> _Floats: ...
def learn_reference(
    specimens: SpecimenSet, marks: SlidingMarks, criterion: str, mean: _Floats, threads: int, /
) -> _Floats: ...
