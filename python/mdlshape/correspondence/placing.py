"""The `Placer` of `correspond`."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, ClassVar, Self

import numpy as np

from .. import _core
from .._support.arguments import Progress, part_of, thread_count
from .._support.rows import Rows
from ..errors import InputError, listed
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Part, Parts
from .batch import Batch
from .flags import Flag
from .landmark_regression import FEWEST_EXAMPLES, MOST_EXAMPLES, LandmarkRegression, PlacedCurves
from .landmarks import KnownLandmarks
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

    def with_regressions(self, batch: Batch, parts: Parts, profiles: Profiles, threads: int) -> Self:
        """Return the placer with what it learns from its own misses of the landmarks of a sample."""
        held = with_pins(batch.known, batch.outlines, parts.ends, self.pins, threads)
        is_known = np.isfinite(held.positions)
        # Landmarks that were asked for may be wanted on new specimens. Pins are nearly always on all.
        count = len(held.curves) if held.are_lacking.any() else len(self.landmark_curves)
        wanted = np.flatnonzero(is_known[:, :count].sum(0) >= FEWEST_EXAMPLES).tolist()
        if not wanted:
            return self
        is_example = is_known[:, wanted] & (is_known[:, wanted].cumsum(0) <= MOST_EXAMPLES)
        rows = np.flatnonzero(is_example.any(1))
        outlines = batch.outlines[rows]
        positions, flags = self._search(
            _without_loose_points(outlines, parts),
            KnownLandmarks.unknown(len(rows), held.curves),
            parts,
            _profiles_of(profiles, rows, parts),
            threads,
        )
        regressions = []
        for landmark, examples in zip(wanted, is_example[rows].T, strict=True):
            part, mark = self._mark_of(landmark, parts)
            placed = _placed_curves(outlines, part, positions, flags, np.flatnonzero(examples))
            known = held.positions[rows[examples], landmark]
            regressions.append(LandmarkRegression.learn(landmark, placed, mark, known))
        return replace(self, regressions=regressions)

    def with_predictions(
        self,
        batch: Batch,
        parts: Parts,
        profiles: Profiles,
        positions: Floats,
        flags: np.ndarray,
        threads: int,
    ) -> Floats:
        """Return the positions of marks once more, with landmarks predicted on specimens that have none."""
        if not any(regression.helps for regression in self.regressions):
            return positions
        outlines = batch.outlines
        held = with_pins(batch.known, outlines, parts.ends, self.pins, threads)
        if not len(lacking := np.flatnonzero(held.are_lacking)):
            return positions
        predicted = np.full_like(held.positions, np.nan)
        for regression in self.regressions:
            part, mark = self._mark_of(regression.landmark, parts)
            if len(rows := np.intersect1d(lacking, outlines.having(part.name))):
                placed = _placed_curves(outlines, part, positions, flags, rows)
                predicted[rows, regression.landmark] = regression.predict(placed, mark)
        # The search is made again, so that the marks between the landmarks make way for them.
        again, new_flags = self._search(
            outlines[lacking],
            held._replace(positions=predicted[lacking]),
            parts,
            _profiles_of(profiles, lacking, parts),
            threads,
        )
        changes = new_flags ^ flags[lacking]
        is_sound = changes & (Flag.DISORDERED | Flag.FLIPPED | Flag.REVERSED) == 0
        positions = positions.copy()
        positions[lacking[is_sound]] = again[is_sound]
        return positions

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
        positions, flags = self._search(batch.outlines, held, parts, profiles, threads, progress)
        refuse_disorder(batch, flags)
        return self.with_predictions(batch, parts, profiles, positions, flags, threads), flags

    def _search(
        self,
        outlines: Outlines,
        held: KnownLandmarks,
        parts: Parts,
        profiles: Profiles,
        threads: int,
        progress: Progress | None = None,
    ) -> tuple[Floats, np.ndarray]:
        positions, flags = _core.mdl.place_marks(
            for_core(outlines, parts),
            [held.on(part.name) for part in parts.curves],
            flipped_by_side(outlines, self.flipped_sides),
            profiles,
            self.core,
            threads,
            progress,
        )
        return from_core(positions, parts), flags

    def _mark_of(self, landmark: int, parts: Parts) -> tuple[Part, int]:
        """Return the curve that a landmark or pin lies on, and which of that curve's marks stands for it."""
        landmark_marks, pinned_marks = self.held_marks(parts)
        mark = (*landmark_marks, *pinned_marks)[landmark]
        part = next(part for part in parts.each if mark < part.marks.stop)
        return part, mark - part.marks.start


def _placed_curves(
    outlines: Outlines, part: Part, positions: Floats, flags: np.ndarray, rows: Rows
) -> PlacedCurves:
    flipped = flags[rows] & Flag.FLIPPED != 0
    return PlacedCurves(outlines[rows].part(part.name), part, positions[rows, part.marks], flipped)


def _without_loose_points(outlines: Outlines, parts: Parts) -> Outlines:
    is_loose = np.tile([not part.is_curve for part in parts.each], len(outlines))
    points = np.where(np.repeat(is_loose, outlines.counts.ravel())[:, None], np.nan, outlines.points)
    return replace(outlines, points=points, parts={**parts.ends})


def _profiles_of(profiles: Profiles, rows: Rows, parts: Parts) -> Profiles:
    curves = len(parts.curves)
    return [own for row in rows for own in profiles[row * curves : (row + 1) * curves]]


def refuse_disorder(batch: Batch, flags: np.ndarray) -> None:
    """Refuse specimens on which the landmarks that the user asked for lie in another order."""
    rows = np.flatnonzero((flags & Flag.DISORDERED != 0) & np.isfinite(batch.known.positions).any(1))
    if names := [batch.outlines.names[i] for i in rows]:
        raise InputError(
            f"the landmarks lie in another order on outline {listed(names)} than on the rest. Check for"
            " swapped or repeated landmarks, or give reflect=True (--reflect) if these are mirror images"
        )
