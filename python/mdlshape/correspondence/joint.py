"""The joint optimisation of a set, or of the sample that stands for a large one."""

from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._support.arguments import Progress, part_of
from ..errors import InputError
from ..specimens.packing import Floats
from . import corrections as correcting
from .batch import Batch
from .corrections import CoreCorrection, Correction
from .flags import Flag
from .mark_counts import lay_out_marks
from .missing import Imputer
from .packing import for_core, from_core
from .pins import find_pins, with_pins
from .placing import AutomaticPlacer, refuse_disorder
from .positions import Mask, mirrored_where, observed_marks
from .profiles import Profiles, read_profiles
from .sides import flipped_by_side, two_sides

_WORTH_UNFLIPPING = 1.0  # in description length, where the user has said that mirroring is in order


class JointFit(NamedTuple):
    """What a search has learned, what that gives the specimens, and the course that it took.

    Attributes:
        positions: (specimens, marks).
        flags: (specimens,).
        placed: (specimens, marks): the marks that corrections have placed.
    """

    placer: AutomaticPlacer
    positions: Floats
    flags: np.ndarray
    placed: Mask
    costs: list[float]
    stop_reason: str


class JointSample:
    """Specimens with their pins found and their marks laid out, ready for the core."""

    def __init__(self, batch: Batch, ends: dict[str, str], settings: dict[str, Any], threads: int) -> None:
        self._batch, self._outlines, self._settings, self._threads = batch, batch.outlines, settings, threads
        self._pins = find_pins(batch.outlines, ends, batch.known, threads)
        held = with_pins(batch.known, batch.outlines, ends, self._pins, threads)
        self.parts = lay_out_marks(batch.outlines, ends, settings["n_marks"], held.curves)
        self._specimens = for_core(batch.outlines, self.parts)
        self._landmarks = [held.on(part.name) for part in self.parts.curves]
        self._profiles: Profiles = []
        self._channels: int | None = None

    def read_images(self, progress: Progress | None) -> None:
        """Let the specimens' images guide the marks, if they have any."""
        if pictures := self._batch.pictures:
            self._profiles, self._channels = read_profiles(
                pictures, self._outlines, self.parts, None, progress
            )

    def optimise(self, corrections: list[Correction], progress: Progress | None) -> JointFit:
        """Return what places marks on further specimens, and the fit of these."""
        # Lefts are often mirrored before they are traced, and must then not be mirrored back.
        sides = two_sides(self._outlines)
        ways = [dict(zip(sides, (False, flip), strict=True)) for flip in (False, True)] if sides else [{}]
        runs = len(ways) + 1 if corrections else len(ways)
        shares = [part_of(progress, run / runs, (run + 1) / runs) for run in range(runs)]
        fits = [self._run(way, [], share) for way, share in zip(ways, shares, strict=False)]
        flipped_sides, fit = ways[0], fits[0]
        bias = _WORTH_UNFLIPPING if self._settings["reflect"] else 0
        if sides and self._description_length(fits[1]) < self._description_length(fits[0]) + bias:
            flipped_sides, fit = ways[1], fits[1]
        # Corrections speak of the marks as the user saw them, which is as they are without any.
        if wanted := correcting.for_core(corrections, self._outlines, self.parts, fit.positions):
            fit = self._run(flipped_sides, wanted, shares[-1])
            correcting.check_obeyed(wanted, self._outlines, self.parts, fit.positions)
        refuse_disorder(self._batch, fit.flags)
        return fit

    def _run(
        self, flipped_sides: dict[str, bool], corrections: list[CoreCorrection], progress: Progress | None
    ) -> JointFit:
        if len(self._outlines) - len({own[1] for own in corrections if own[0] == "leave out"}) < 2:
            raise InputError("the corrections leave fewer than 2 specimens in the model")
        settings = self._settings
        core, positions, flags, costs, stop_reason = _core.mdl.correspond(
            self._specimens,
            self._landmarks,
            flipped_by_side(self._outlines, flipped_sides),
            self._profiles,
            corrections,
            [part.steps for part in self.parts.curves],
            settings["reflect"] or any(flipped_sides.values()),
            settings["start"] == "given",
            settings["pose"],
            settings["slide"] == "mdl",
            settings["sigma_cut"],
            settings["curvature"],
            settings["elastic"],
            settings["passes"],
            self._threads,
            progress,
        )
        placed = np.zeros((len(flags), self.parts.mark_count), bool)
        for action, row, curve, mark, _ in corrections:
            if action == "place":
                placed[row, self.parts.curves[curve].marks.start + mark] = True
        placer = AutomaticPlacer(
            settings=settings,
            landmark_curves=self._batch.known.curves,
            pins=self._pins,
            channels=self._channels,
            core=core,
            flipped_sides=flipped_sides,
        ).with_regressions(self._batch, self.parts, self._profiles, self._threads)
        searched = from_core(positions, self.parts)
        positions = placer.with_predictions(
            self._batch, self.parts, self._profiles, searched, flags, self._threads
        )
        # The placer knows nothing of corrections, and must not undo them.
        corrected = [row for action, row, *_ in corrections if action != "leave out"]
        positions[corrected] = searched[corrected]
        return JointFit(placer, positions, flags, placed, costs, stop_reason)

    def _description_length(self, fit: JointFit) -> float:
        marks = observed_marks(self._outlines, self.parts, fit.positions, self._threads)
        marks = mirrored_where(fit.flags & Flag.FLIPPED != 0, marks)
        marks = Imputer.learn(marks).filled(marks) if np.isnan(marks).any() else marks
        shapes = marks.reshape(len(marks), -1)
        return _core.mdl.description_length(shapes, self._settings["sigma_cut"], self._threads)
