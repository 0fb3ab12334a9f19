"""Searching an image with the gradient cascade: cheap attempts first, and dearer ones while in doubt."""

import math
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from ..._core import find as core
from ..._support.archive import Contents
from ...correspondence.procrustes import Complexes
from ...specimens.packing import Floats
from ...specimens.parts import Parts
from ..crowds.mapping import MapSearch, Outlined
from ..crowds.scanning import ScanSearch
from ..geometry import SAME_OBJECT, mean_square
from ..hints import ALL_ANGLES, Candidate, Detection, Hint, status_of, wider_sizes
from ..images import SearchImage, View
from ..pose_prior import PosePrior
from ..regressions import chance
from ..shape_prior import ShapePrior
from .calibration import Calibration
from .fitter import CANDIDATES, Fitter
from .mark_errors import MarkErrors
from .refining import Refinement
from .regression import Stage
from .starts import fit_from_hint
from .templates import Template

ABSENT = 0.25
"""The chance that the object is there at all, below which it is `absent`. A miss costs more than a look."""

_EXPECTED = math.log(30)  # the log odds that an object is where a hint says
_UNUSUAL_POSE = -1  # log odds, which a size or an angle has at about the edge of those seen
_USUAL_PLACE = _EXPECTED  # log odds from which a place says as much as a hint does
# Deviations below the typical support. One right fit in 160 lies below the first, from where other sizes and
# angles are scanned, and one in 700 below the second.
_WIDEN, _UNUSUAL = 2.5, 3
# Radii that a view reaches from a start and from a click. Patches and a scan round a start see 3.5, and the
# template of the surroundings, at any size that is tried, 8 of the largest.
_ROUND_START, _ROUND_CLICK = 3.5, 8
_ROOT_MEAN_SQUARE = 1.15  # over the mean, of distances whose x and y are Gaussian
_UNSOUND = 0.5  # the highest confidence of a finder whose training failed


@dataclass(frozen=True, eq=False)
class GradientSearch:
    """A fitter, the template of the object's surroundings, and what their scores are worth.

    Attributes:
        crowd: What finds every object.
        several: Whether most training images had several objects, so that any one of them is right.
        errors: Of each mark. A finder of format version 2 has none.
        is_sound: As its `Validation` says. If not, no fit is `found`.
    """

    fitter: Fitter
    context: Template
    calibration: Calibration
    crowd: ScanSearch | MapSearch
    several: bool
    errors: MarkErrors | None
    is_sound: bool

    @property
    def mean(self) -> Complexes:
        """The mean shape."""
        return self.fitter.prior.mean

    def contents(self) -> Contents:
        """Return it as plain arrays and numbers."""
        fitter = self.fitter
        return {
            "prior": fitter.prior._asdict(),
            "habits": fitter.poses._asdict(),
            "stages": [stage._asdict() for stage in fitter.stages],
            "proposer": asdict(fitter.proposer),
            "context": asdict(self.context),
            "calibration": self.calibration._asdict(),
            "slides": fitter.slides,
            "refinement": fitter.refinement and fitter.refinement._asdict(),
            "map" if isinstance(self.crowd, MapSearch) else "scan": asdict(self.crowd),
            "mark_errors": self.errors and self.errors.contents(),
            "search": {"several": self.several, "is_sound": self.is_sound},
        }

    @classmethod
    def restored(cls, contents: Contents, parts: Parts) -> Self:
        """Undo `contents`. The core checks the arrays that it reads."""
        poses, calibration = PosePrior(**contents["habits"]), Calibration(**contents["calibration"])
        proposer, context = Template(**contents["proposer"]), Template(**contents["context"])
        stages = [Stage(**stage) for stage in contents["stages"]]
        prior, facts = ShapePrior(**contents["prior"]), contents["search"]
        refinement = Refinement(**contents["refinement"]) if contents.get("refinement") else None
        fitter = Fitter(parts, prior, stages, poses, proposer, contents["slides"], refinement)
        crowd: ScanSearch | MapSearch
        if "map" in contents:
            crowd = MapSearch(**contents["map"])
        elif "scan" in contents:
            crowd = ScanSearch(**contents["scan"])
        else:
            crowd = ScanSearch.by_support(facts["least_score"], calibration)
        errors = (
            MarkErrors(prior.mean, stages, **contents["mark_errors"]) if contents.get("mark_errors") else None
        )
        numbers = np.hstack(
            [*poses, *(each for each in calibration if each is not None), proposer.weights, context.weights]
        )
        if not (
            fitter.cascade
            and (fitter.refiner or not refinement)
            and (abs(numbers) < 1e9).all()
            and poses.deviations.min() > 0
            and crowd.is_sound()
            and (errors is None or errors.judges)
        ):
            raise ValueError("the parts of the finder do not fit together")
        return cls(fitter, context, calibration, crowd, facts["several"], errors, facts.get("is_sound", True))

    def sizes_in(self, size: tuple[int, ...]) -> tuple[float, float]:
        """Return the least and greatest radius to expect."""
        return tuple(self.fitter.poses.sizes)

    def nothing(self, view: View, hint: Hint) -> Detection:
        """Return the answer where there is no candidate."""
        centre = hint.places[0] if len(hint.places) else view.pyramid.size / 2
        return Detection(self.fitter.prior.placed(centre, self.fitter.sizes_in(view).mean()), "absent", 0.0)

    def find(self, image: SearchImage, hint: Hint, threads: int) -> Detection:
        """Return the object that the hint means, or the likeliest one in the image."""
        view = self._view(image, hint)
        hint = hint.moved(view.origin)
        fit = self._from_start(view, hint) if hint.radius else self._anywhere(view, hint, threads)
        return fit._replace(shape=fit.shape - view.origin)

    def find_every(
        self, image: SearchImage, hint: Hint, starts: list[Complexes], threads: int
    ) -> list[Detection]:
        """Return each object once. A scan tries `starts` besides its own."""
        fitter, crowd = self.fitter, self.crowd
        if isinstance(crowd, MapSearch):
            view = image.view(hues=crowd.in_colour)
            outlines = [one for one in crowd.outlines(view, self.mean, threads) if hint.allows(one.shape)]
            return [self._from_map(view, crowd, one) for one in outlines]
        view = image.view()
        chosen = crowd.chosen(*crowd.fits(fitter, view, hint, starts, threads))
        return [self._judged(view, fit, chance(log_odds), searched=True) for fit, log_odds in chosen]

    def objectives(self, image: core.Pyramid, shape: Complexes) -> Floats:
        """Return (stages,): how badly the patches at a shape match their marks."""
        return -self.fitter.cascade.matches(image, shape)

    def _view(self, image: SearchImage, hint: Hint) -> View:
        if hint.radius:
            return image.view(hint.anchors[0], _ROUND_START * hint.radius)
        if not len(hint.places):
            return image.view()
        centre, reach = hint.places.mean(), _ROUND_CLICK * self.fitter.poses.sizes[1] * image.zoom
        return image.view(centre, abs(hint.places - centre).max() + reach)

    def _from_map(self, view: View, crowd: MapSearch, found: Outlined) -> Detection:
        if crowd.polishes:
            fit = self.fitter.fit(view, found.shape)
            if self.fitter.distance(fit.shape, found.shape) < SAME_OBJECT * found.shape.std():
                return self._judged(view, fit, chance(found.log_odds))
        return crowd.judged(found, view.zoom)

    def _from_start(self, view: View, hint: Hint) -> Detection:
        start, box, has_shape = self.fitter.hint_reader.read(hint)
        best = fit_from_hint(self.fitter, self.calibration, view, hint, start, box)
        if best is None:
            return Detection(start, "absent", 0.0)
        present = chance(self.calibration.log_odds(best.support) + _EXPECTED)
        fit = self._judged(view, best, present, boxed=bool(box), is_vouched=hint.is_evidence)
        if not has_shape or not hint.is_evidence:
            return fit
        # A start that lies within the fit's own error may well be the better of the two (James and Stein).
        errors = fit.mark_errors
        if self.errors:  # Where a mark may be lost, its mean error is far above its likely one.
            errors = np.minimum(errors, np.exp(self.errors.levels) * hint.radius)
        share = np.minimum(1, (_ROOT_MEAN_SQUARE * errors) ** 2 / (mean_square(start - fit.shape) + 1e-30))
        return fit._replace(shape=fit.shape + share * (start - fit.shape))

    def _anywhere(self, view: View, hint: Hint, threads: int) -> Detection:
        fitter, calibration = self.fitter, self.calibration
        propose = partial(fitter.propose, view, hint, count=CANDIDATES, threads=threads)
        sizes, angles = self.fitter.sizes_in(view), fitter.poses.angles
        candidates, merits = self._weighed(view, hint, propose(sizes, angles))
        if all(each.support < calibration.typical - _WIDEN * calibration.spread for each in candidates):
            wider = wider_sizes(sizes[0], sizes[1], np.ptp(angles), max(view.grey.shape))
            starts = [start for own in wider for start in propose(own, ALL_ANGLES)]
            candidates, merits = self._weighed(view, hint, starts, candidates)
        if not candidates:
            return self.nothing(view, hint)
        best = int(merits.argmax())
        rivals = np.exp(merits - merits[best])
        if self.several:  # Then another object is no rival.
            for i, other in enumerate(candidates):
                if i != best and not Hint(other.shape).allows(candidates[best].shape):
                    rivals[i] = 0
        none = 0 if self.several or len(hint.places) else math.exp(min(50, -merits[best]))
        # A size or an angle that training never showed is a sign of clutter, and more so for the many tries.
        pose = fitter.poses_of([candidates[best]])
        odds = fitter.poses.log_odds(view, *pose, placed=False)[0]
        expected = min(0, odds) + (_EXPECTED if len(hint.places) else 0)
        present = chance(calibration.log_odds(candidates[best].support) + expected)
        share, is_usual = 1 / (rivals.sum() + none), expected > _UNUSUAL_POSE
        is_in_place = fitter.poses.log_odds(view, *pose)[0] - odds > _USUAL_PLACE
        is_vouched = hint.is_evidence and (len(hint.places) > 0 or is_in_place)
        return self._judged(
            view,
            candidates[best],
            present,
            share,
            searched=True,
            in_usual_pose=is_usual,
            is_vouched=is_vouched,
        )

    def _weighed(
        self, view: View, hint: Hint, starts: list[Complexes], earlier: Any = ()
    ) -> tuple[list[Candidate], Floats]:
        """Return the distinct fits that a hint allows, and their log odds."""
        fitter, calibration = self.fitter, self.calibration
        fits = fitter.distinct([*earlier, *fitter.allowed(view, hint, starts)], calibration.tolerance)
        merits = calibration.merits(fitter.evidence(view, fits, self.context))
        if len(hint.places):  # A click is likelier well within its object than on its rim.
            merits -= [2 * max(0, 1 + hint.miss(each.shape) / hint.slack) ** 2 for each in fits]
        return fits, merits

    def _judged(
        self,
        view: View,
        candidate: Candidate,
        present: float,
        share: float = 1.0,
        *,
        searched: bool = False,
        boxed: bool = False,
        in_usual_pose: bool = True,
        is_vouched: bool = False,
    ) -> Detection:
        """`present` is the chance that it is of an object, and `share` that it is the object and no rival.

        `is_vouched` says that the user put the object there, or that it lies just where they all did.
        A fit may be of nothing, of another object, or loose. Poor support is a sign of all three, so their
        chances are not multiplied: the least of them counts.
        """
        close, error = self.calibration.accuracy(candidate.support, searched)
        confidence = min(present, share, close, 1 if self.is_sound else _UNSOUND)
        shape = self.fitter.refined(view, candidate.shape)
        status = status_of(confidence)
        if present < ABSENT and not (in_usual_pose and self._may_be_poor_object(candidate, is_vouched)):
            status = "absent"
        if self.errors is None:
            pixels = error * core.extent_of(shape)[1]
            return Detection(shape, status, confidence, pixels, pixels)
        judge = self.errors.judges[searched]
        error, expected, bounds, missing, is_any_missing = judge.judge(shape, candidate.readings, boxed)
        if status == "found" and is_any_missing:
            status = "doubtful"
        return Detection(shape, status, confidence, error, expected, bounds, missing)

    def _may_be_poor_object(self, candidate: Candidate, is_vouched: bool) -> bool:
        """Whether it is no worse than right fits can be, or may be of an object that is partly hidden."""
        if candidate.support > self.calibration.typical - _UNUSUAL * self.calibration.spread:
            return True
        if self.errors is None:
            return False
        if candidate.support > self.calibration.clutter:
            return True
        return is_vouched and self.errors.may_be_partly_hidden(candidate.readings)
