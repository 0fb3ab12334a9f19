"""The `Placer` of `correspond`."""

from dataclasses import dataclass
from itertools import compress
from typing import Any, ClassVar, Self

import numpy as np

from .. import _core
from .._support.arguments import Progress, part_of, thread_count
from ..errors import InputError, listed
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from .batch import Batch
from .flags import Flag
from .packing import for_core, from_core
from .pins import with_pins
from .placer import Placer
from .profiles import READING_SHARE, Profiles, read_profiles
from .sides import flipped_by_side

_PROFILES_HELD = 1000  # of up to 16 kB each


@dataclass(frozen=True, eq=False, kw_only=True)
class AutomaticPlacer(Placer):
    """What the joint search has learned, and for each side in the table whether it is mirrored."""

    core: _core.mdl.Atlas
    flipped_sides: dict[str, bool]
    name: ClassVar[str] = "automatic"
    slides: ClassVar[bool] = True

    def place(
        self, batch: Batch, parts: Parts, threads: int | None, progress: Progress | None
    ) -> tuple[Floats, np.ndarray]:
        """Return the positions and flags of specimens. Without pictures, their shapes alone count."""
        threads, count = thread_count(threads), len(batch.outlines)
        if not batch.pictures:
            return self._place(batch, parts, [], threads, progress)
        placed = []
        for first in range(0, count, step := max(_PROFILES_HELD // len(parts), 1)):
            end = min(first + step, count)
            some, share = batch.only(np.arange(first, end)), part_of(progress, first / count, end / count)
            profiles, _ = read_profiles(
                batch.pictures[first:end],
                some.outlines,
                parts,
                self.channels,
                part_of(share, 0, READING_SHARE),
            )
            placed.append(self._place(some, parts, profiles, threads, part_of(share, READING_SHARE, 1)))
        positions, flags = map(np.concatenate, zip(*placed, strict=True))
        return positions, flags

    def guided(self, parts: Parts) -> list[str]:
        """Return the curves along which the images agreed, and so guide the marks."""
        return [part.name for part in compress(parts.curves, self.core.guided)]

    @property
    def assumes_pose(self) -> bool:
        """Whether starts rest on a common pose that neither the user, the shapes nor images vouched for."""
        return self.core.pose_assumed and not any(self.core.guided)

    def held_marks(self, parts: Parts) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Return the marks that stand on the known landmarks, and those that stand on the pins."""
        curves = [*self.landmark_curves, *(pin.curve for pin in self.pins)]
        own = zip(parts.curves, self.core.landmark_marks, strict=True)
        remaining = {part.name: iter((marks + part.marks.start).tolist()) for part, marks in own}
        held = tuple(next(remaining[name]) for name in curves)
        return held[: len(self.landmark_curves)], held[len(self.landmark_curves) :]

    def contents(self) -> dict[str, Any]:
        """Return it as arrays and plain values."""
        return super().contents() | {"core": self.core.contents()}

    @classmethod
    def restored(cls, contents: dict[str, Any]) -> Self:
        """Undo `contents`. The core refuses arrays that do not fit together."""
        return super().restored(contents | {"core": _core.mdl.Atlas(contents["core"])})

    def _place(
        self, batch: Batch, parts: Parts, profiles: Profiles, threads: int, progress: Progress | None
    ) -> tuple[Floats, np.ndarray]:
        held = with_pins(batch.known, batch.outlines, parts.ends, self.pins, threads)
        positions, flags = _core.mdl.place_marks(
            for_core(batch.outlines, parts),
            [held.on(part.name) for part in parts.curves],
            flipped_by_side(batch.outlines, self.flipped_sides),
            profiles,
            self.core,
            threads,
            progress,
        )
        refuse_disorder(batch, flags)
        return from_core(positions, parts), flags


def refuse_disorder(batch: Batch, flags: np.ndarray) -> None:
    """Refuse specimens on which the landmarks that the user asked for lie in another order."""
    rows = np.flatnonzero((flags & Flag.DISORDERED != 0) & np.isfinite(batch.known.positions).any(1))
    if names := [batch.outlines.names[i] for i in rows]:
        raise InputError(
            f"the landmarks lie in another order on outline {listed(names)} than on the rest. Check for"
            " swapped or repeated landmarks, or use reflect=True if these are mirror images"
        )
