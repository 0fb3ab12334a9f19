"""What finds the marks of one specimen by itself, from all that a method has learned of a set."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, ClassVar, Self

import numpy as np

from .._support.archive import Contents
from .._support.arguments import Progress
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from ..specimens.soundness import check_sizes
from ..specimens.survey import packed
from .batch import Batch
from .landmark_regression import LandmarkRegression
from .pins import Pin
from .positions import observed_marks


@dataclass(frozen=True, eq=False, kw_only=True)
class Placer:
    """The placer of marks that are given, which are a specimen's own points. Others search along its curves.

    Attributes:
        settings: The options that the method ran with.
        landmark_curves: The curve that each known landmark lies on.
        pins: The loose landmarks that hold a mark of a curve.
        regressions: Of the landmarks and pins that enough specimens had, for specimens that have none.
        channels: Those of the images that it was learned with, or None.
        name: In saved files.
        slides: Whether marks lie along the curves, rather than on their vertices.
    """

    settings: dict[str, Any] = field(default_factory=dict)
    landmark_curves: list[str] = field(default_factory=list)
    pins: list[Pin] = field(default_factory=list)
    regressions: list[LandmarkRegression] = field(default_factory=list)
    channels: int | None = None
    name: ClassVar[str] = "given"
    slides: ClassVar[bool] = False

    def place(
        self, batch: Batch, parts: Parts, threads: int | None, progress: Progress | None
    ) -> tuple[Floats, np.ndarray]:
        """Return the (specimens, marks) positions and the (specimens,) flags."""
        outlines = batch.outlines
        check_sizes(outlines, observed_marks(outlines, parts, None))
        positions = np.full((len(outlines), parts.mark_count), np.nan)
        for part in parts.curves:
            rows = outlines.having(part.name)
            indices = np.tile(np.arange(float(part.size)), (len(rows), 1))
            curves = packed(outlines.part(part.name), part.ends)
            positions[rows, part.marks] = curves.vertex_positions(indices)
        return positions, np.zeros(len(outlines), np.int32)

    def guided(self, parts: Parts) -> list[str]:
        """Return the curves whose marks images guide."""
        return []

    @property
    def assumes_pose(self) -> bool:
        """Whether starts rest on a common pose that neither the user nor the shapes vouched for."""
        return False

    def contents(self) -> dict[str, Any]:
        """Return it as arrays and plain values."""
        regressions = [asdict(regression) for regression in self.regressions]
        return {field.name: getattr(self, field.name) for field in fields(self)} | {
            "regressions": regressions
        }

    @classmethod
    def restored(cls, contents: dict[str, Any]) -> Self:
        """Undo `contents`."""
        records: Contents = {
            "pins": [Pin(*pin) for pin in contents["pins"]],
            "regressions": [LandmarkRegression(**own) for own in contents.get("regressions", ())],
        }
        return cls(**contents | records)

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process may have loaded another build of the core.
        return self.restored, (self.contents(),)
