"""Marks that correspond already, such as landmarks that people placed."""

from dataclasses import dataclass, field
from typing import Any

from .._support.arguments import Progress
from .._support.batches import Batches
from ..errors import InputError
from ..specimens.ends import choose_ends
from ..specimens.outlines import OutlinesLike, as_outlines
from ..specimens.parts import EndsLike, Parts
from ..specimens.soundness import check_parts_are_shared
from .batch import Batch
from .named_parts import named_parts
from .notices import give_notices
from .placer import Placer
from .positions import observed_marks
from .result import Correspondence


def given_marks(marks: OutlinesLike, ends: EndsLike) -> Correspondence:
    """Return a result whose marks are the vertices of these specimens. Each part must have equally many."""
    outlines = as_outlines(marks, ends)
    if len(outlines) < 2:
        raise InputError(f"at least 2 shapes are needed, not {len(outlines)}")
    check_parts_are_shared(outlines)
    parts = Parts(choose_ends(outlines, ends), map(outlines.point_count, outlines.parts))
    positions, flags = Placer().place(Batch.bare(outlines, []), parts, None, None)
    parts = named_parts(parts, outlines, None)
    result = Correspondence.of_observed(
        observed_marks(outlines, parts, None),
        outlines=outlines,
        parts=parts,
        positions=positions,
        flags=flags,
        method=Given(),
    )
    give_notices(Batches.whole(result, len(outlines)))
    return result


@dataclass(frozen=True, eq=False)
class Given:
    """The `Method` of marks that were given."""

    settings: dict[str, Any] = field(default_factory=dict)
    nodes: list[int] = field(default_factory=list)

    def decisions(self, result: Correspondence) -> list[str]:
        """Return a sentence on the marks."""
        return ["Their points were taken as marks that correspond."]

    def resume(
        self, result: Correspondence, passes: int, threads: int | None, progress: Progress | None
    ) -> Correspondence:
        """Return the result as it is, since there is no search to go on with."""
        return result

    def without_pose(self, result: Correspondence) -> None:
        """Return None, since the pose had no say."""

    def placer(self, result: Correspondence) -> Placer:
        """Return the plain placer, since nothing was learned."""
        return Placer()
