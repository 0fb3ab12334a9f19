"""What was found on each photograph of a set: its specimens, its ruler, and what was passed over."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .packing import Floats


@dataclass(frozen=True, eq=False)
class Outlined:
    """An object on a photograph.

    Attributes:
        points: (n, 2): its closed outline, as columns and rows of the upright image.
        name: That of a specimen.
        passed_over: What it was taken for, if it is no specimen.
        doubts: Why a specimen is worth a look.
        at_border: Whether the border of the image cuts it.
    """

    points: Floats
    name: str = ""
    passed_over: str = ""
    doubts: tuple[str, ...] = ()
    at_border: bool = False


@dataclass(frozen=True, eq=False)
class Ruler:
    """The stretch of a ruler or scale bar that was measured.

    Attributes:
        ends: (2, 2): the column and row of its first mark and of its last.
        divisions: How many of those that the user gave the length of lie between them.
        length: Of all those together, in `unit`.
        kind: What those were taken to be, in words.
    """

    ends: Floats
    divisions: int
    length: float
    unit: str
    kind: str = ""

    @property
    def pixel(self) -> float:
        """The length of one pixel, in `unit`."""
        return self.length / float(np.linalg.norm(self.ends[1] - self.ends[0]))


@dataclass(frozen=True, eq=False)
class Photograph:
    """One photograph, without its pixels. It stands for its file wherever images are asked for.

    Attributes:
        size: Its width and height, or zeros if it cannot be read.
        objects: The specimens in reading order, and then all else but specks.
        problem: Why it has no specimen, if so.
    """

    path: Path
    size: tuple[int, int] = (0, 0)
    objects: tuple[Outlined, ...] = ()
    ruler: Ruler | None = None
    problem: str = ""

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def specimens(self) -> list[Outlined]:
        """The objects that were not passed over."""
        return [each for each in self.objects if not each.passed_over]
