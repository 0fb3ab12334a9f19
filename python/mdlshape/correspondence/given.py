"""Marks that correspond already, such as landmarks that people placed."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from .._support.arguments import Progress
from .._support.rows import spread_rows
from ..errors import InputError
from ..specimens.ends import choose_ends
from ..specimens.outlines import Outlines, OutlinesLike, as_outlines
from ..specimens.packing import Floats
from ..specimens.parts import EndsLike, Parts
from ..specimens.soundness import check_parts_are_shared, check_sizes
from ..specimens.survey import packed
from .landmarks import KnownLandmarks
from .positions import observed_marks
from .result import Correspondence
from .sampling import JOINT_OUTLINES


def given_marks(marks: OutlinesLike, ends: EndsLike) -> Correspondence:
    """Return a result whose marks are the vertices of these specimens. Each part must have equally many."""
    outlines = as_outlines(marks, ends)
    if len(outlines) < 2:
        raise InputError(f"at least 2 shapes are needed, not {len(outlines)}")
    check_parts_are_shared(outlines)
    parts = outlines.laid_out(choose_ends(outlines, ends), map(outlines.point_count, outlines.parts))
    positions, flags = Given().place(outlines, parts, None, None, None)
    result = Correspondence.of_observed(
        observed_marks(outlines, parts, None),
        spread_rows(len(outlines), JOINT_OUTLINES),
        outlines=outlines,
        parts=parts,
        positions=positions,
        flags=flags,
        method=Given(),
    )
    result.notify()
    return result


@dataclass(frozen=True, eq=False)
class Given:
    """The `Method` and the `Placer` of marks that were given."""

    settings: dict[str, Any] = field(default_factory=dict)
    nodes: list[int] = field(default_factory=list)
    landmark_curves: list[str] = field(default_factory=list)
    slides: ClassVar[bool] = False

    def decisions(self, result: Correspondence) -> list[str]:
        """Return a sentence on the marks."""
        return ["Their points were taken as marks that correspond."]

    def resume(
        self, result: Correspondence, passes: int, threads: int | None, progress: Progress | None
    ) -> Correspondence:
        """Return the result as it is, since there is no search to go on with."""
        return result

    def placer(self, result: Correspondence) -> Self:
        """Return itself, since it learns nothing."""
        return self

    def place(
        self,
        outlines: Outlines,
        parts: Parts,
        known: KnownLandmarks | None,
        threads: int | None,
        progress: Progress | None,
    ) -> tuple[Floats, np.ndarray]:
        """Return the positions and flags of shapes whose points are their marks."""
        check_sizes(outlines, observed_marks(outlines, parts, None))
        positions = np.full((len(outlines), parts.mark_count), np.nan)
        for part in parts.curves:
            rows = outlines.having(part.name)
            indices = np.tile(np.arange(float(part.size)), (len(rows), 1))
            positions[rows, part.marks] = packed(outlines.part(part.name), part.ends).vertex_positions(
                indices
            )
        return positions, np.zeros(len(outlines), np.int32)
