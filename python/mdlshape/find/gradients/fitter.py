"""The Active Shape Model on gradients: it proposes poses in an image, fits from them, and scores the fits."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from ..._core import find as core
from ...correspondence.procrustes import Complexes, as_complex, as_xy
from ...specimens.packing import Floats
from ...specimens.parts import Parts
from ..geometry import Box, in_unit_box, into_box, outline_distances
from ..hints import Candidate, Hint
from ..images import View
from ..pose_prior import PosePrior
from ..shape_prior import ShapePrior
from .hint_reader import HintReader
from .refining import Refinement
from .regression import Stage
from .templates import Template

CANDIDATES = 12
"""How many of a scan's poses are fitted: the best three at each of four look-alikes."""

_SAME_FIT = 1.5  # tolerances within which two fits are one, as they are if both are right
_REACH = 0.4  # in radii: about how far the coarsest patches see
_POSE_WORTH = (
    0.08  # of a unit of its log odds, beside the proposer's score: it settles near ties, and no more
)


@dataclass(frozen=True, eq=False)
class Fitter:
    """All that is learned of the object's shape, looks and poses.

    Attributes:
        slides: Whether the marks were placed by `correspond`, so that only their outline was traced.
        refinement: The last step of a fit, if there were enough tracings to learn one that helps.
    """

    parts: Parts
    prior: ShapePrior
    stages: list[Stage]
    poses: PosePrior
    proposer: Template
    slides: bool
    refinement: Refinement | None = None

    @cached_property
    def cascade(self) -> core.Cascade:
        """The core's fitter, which checks the arrays."""
        stages = [stage.in_core(self.prior.mean, self.parts) for stage in self.stages]
        return core.Cascade(self.prior.in_core(), stages, self.poses.means[3], self.poses.deviations[3])

    @cached_property
    def refiner(self) -> core.Refiner | None:
        """The core's refiner, which checks the arrays."""
        return self.refinement and core.Refiner(self.prior.mean, *self.refinement)

    @cached_property
    def hint_reader(self) -> HintReader:
        """The reader of starts and boxes."""
        return HintReader(self.prior, self.poses.in_box)

    def fit(self, view: View, start: Complexes, box: Box | None = None, skipped: int = 0) -> Candidate:
        """Return the fit from a start, which a box may hold in place. The `skipped` stages only look."""
        return Candidate(*self.cascade.fit(view.pyramid, start, box, skipped))

    def allowed(self, view: View, hint: Hint, starts: list[Complexes]) -> list[Candidate]:
        """Return the fits from some starts that are of the object that a hint means."""
        return [fit for start in starts if hint.allows((fit := self.fit(view, start)).shape)]

    def refined(self, view: View, shape: Complexes) -> Complexes:
        """Return a fit after its last step. Only the fit that a search ends with needs that."""
        return self.refiner.refined(view.pyramid, shape) if self.refiner else shape

    def sizes_in(self, view: View) -> Floats:
        """Return the least and greatest radius to scan a view for."""
        return (self.poses.sizes * view.zoom).clip(2, max(view.grey.shape))

    def propose(
        self,
        view: View,
        hint: Hint,
        sizes: Any,
        angles: Any,
        count: int,
        threads: int = 1,
        floor: float = -1e9,
    ) -> list[Complexes]:
        """Return the likeliest starts that a hint allows, of those that score over `floor`."""
        region = np.array([0, view.pyramid.size])
        if len(places := hint.anchors):
            # A click may be on any part of the object. A start or a box is about its middle.
            reach = sizes[1] * (hint.slack + (abs(self.prior.mean).max() if len(hint.places) else 0.5))
            corners = np.array([as_xy(places).min(0) - reach, as_xy(places).max(0) + reach])
            region = as_complex(corners.clip(*as_xy(region)))
        template, most = self.proposer, count + 100 * (1 + len(places))
        # A hundred more for each place, since the pose's odds and the hint then rule many out.
        centres, steps, scores = template.window.scan(
            view.pyramid, template.weights, sizes, angles, region, floor - template.bias, most, threads
        )
        steps = self.poses.righted(steps)
        order = np.argsort(-scores - _POSE_WORTH * self.poses.log_odds(view, centres, steps), kind="stable")
        return [*islice(filter(hint.allows, map(self.prior.placed, centres[order], steps[order])), count)]

    def in_box(self, view: View, box: Box) -> list[Complexes]:
        """Return the likeliest starts that fill a box, of those that the usual start would not reach."""
        (shapes, aspects), size = self._alternatives, box[1] - box[0]
        if not len(shapes):
            return []
        starts = into_box(shapes, box)
        scores = self.proposer.scores(view.pyramid, starts.mean(1), self.prior.step_of(starts))
        misfits = (aspects - math.log((size.real + 1) / (size.imag + 1))) ** 2
        # An object may lie either way up in its box, and the template may be wrong once.
        return list(starts[np.argsort(misfits - scores)[:3]])

    @cached_property
    def _alternatives(self) -> tuple[Complexes, Floats]:
        """Other turns and shapes, in the box from 0 to 1 + i, and the logarithms of their own aspects."""
        (first, last), mean = self.poses.angles, self.prior.mean
        usual = np.exp(1j * self.poses.means[3])
        # Turns 20 degrees apart, and only those starts that lie a fair part of the reach from the usual one.
        turns = np.exp(1j * np.linspace(first, last, 2 + int((last - first) * 9 / np.pi)))
        extremes = usual * self.prior.extremes()
        shapes = [turn * mean for turn in turns if self.poses.deviations[3] > _REACH / 4]
        shapes += [shape for shape in extremes if abs(shape - usual * mean).mean() > _REACH / 3]
        others = np.reshape(shapes, (-1, len(mean))).astype(complex)
        spans = np.ptp(as_xy(others), axis=1).clip(1e-9)
        return in_unit_box(others), -np.diff(np.log(spans)).ravel()

    def distances(self, one: Complexes, other: Complexes) -> Floats:
        """Return (marks,): the distances between two shapes, in what their tracer cared for."""
        return outline_distances(one, other, self.parts) if self.slides else np.abs(one - other)

    def distance(self, one: Complexes, other: Complexes) -> float:
        """Return the mean of those."""
        return float(self.distances(one, other).mean())

    def distinct(self, candidates: list[Candidate], tolerance: float) -> list[Candidate]:
        """Return the best of each group of fits that are as one at a tolerance in radii, best first."""
        tolerance = _SAME_FIT * tolerance
        kept: list[tuple[complex, Candidate]] = []
        for candidate in sorted(candidates, key=lambda each: -each.support):
            centre, radius = core.extent_of(candidate.shape)
            near = [better.shape for place, better in kept if abs(place - centre) < 2 * tolerance * radius]
            # Mark by mark is far quicker to measure, and is never less than between the outlines.
            gaps = (
                measure(shape, candidate.shape) for measure in (_by_marks, self.distance) for shape in near
            )
            if all(gap > tolerance * radius for gap in gaps):
                kept.append((centre, candidate))
        return [candidate for _, candidate in kept]

    def poses_of(self, candidates: list[Candidate]) -> tuple[Complexes, Complexes]:
        """Return their centres and steps."""
        shapes = np.array([each.shape for each in candidates]).reshape(-1, len(self.prior.mean))
        return shapes.mean(1), self.prior.step_of(shapes)

    def evidence(self, view: View, candidates: list[Candidate], context: Template) -> Floats:
        """Return (candidates, 3): support, the score of the surroundings, and the log odds of the pose."""
        supports, poses = [each.support for each in candidates], self.poses_of(candidates)
        surroundings = context.scores(view.pyramid, *poses)
        return np.column_stack([supports, surroundings, self.poses.log_odds(view, *poses)])


def _by_marks(one: Complexes, other: Complexes) -> float:
    return float(abs(one - other).mean())
