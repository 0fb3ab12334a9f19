"""Learning how far off each mark of a fit is likely to be, and whether it is hidden."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..._core import find as core
from ...correspondence.procrustes import Complexes
from ...specimens.packing import Floats
from ..regressions import log_mean, logistic, quantile
from ..validation import LEVEL
from .regression import Stage, nearest_patches

TERMS, _LEVEL, _OWN_DEFICITS = 11, 1, slice(3, 5)  # as in `cpp/find/mark_judge.h`

_REGION = 0.3  # in radii: about the reach of something that hides a fifth of an object
_COVERED_SHARE = 0.35  # of the weight of a clear fit, since most images that a finder meets are clear
_MOST_CASES = 6000  # marks of all fits. A dozen weights need no more
_OWN_SAY = 4  # objects, from which a mark's own mean error counts for as much as that of all marks
_CAUTION, _MOST_CAUTION = 0.5, 0.02  # without it, 24 to 40 tracings give a coverage of 90% to 94%
_CLEAR_SHARE = 0.6  # of the marks, which show well though a fifth of the object is hidden
_FALSE_ALARMS = 0.03  # the share of clear fits in which some mark may be called hidden
_UNUSUAL = 3  # times a mark's usual error, and over the tolerance: it has been lost
_HOPELESS = 0.2  # in radii: a mark that is further off lies on another part of the object


class MarkTrials(NamedTuple):
    """Fits to held-out objects, some of which were partly covered.

    Attributes:
        rows: (fits,): the object of each.
        readings: (fits, 2, patches).
        boxed: (fits,): whether it began from a box.
        searched: (fits,): whether a search chose it, which more often ends askew than a fit from a start.
        errors: (fits, marks), in radii, and NaN where the true mark is not known.
        hidden: (fits, marks): whether the true mark was covered.
    """

    rows: Any
    readings: Any
    boxed: Any
    searched: Any
    errors: Any
    hidden: Any


@dataclass(frozen=True, eq=False)
class MarkErrors:
    """Regressions that all marks share.

    Attributes:
        usual: (2, patches): the mean readings of clear fits.
        levels: (marks,): the logarithm of each mark's mean error in those, in radii.
        weights: (3, TERMS + 1), of which the last is added after a search. They are for
            the logarithms of a mark's mean and 95% distance, and the log odds that it is
            hidden, less the log odds from which it is called so.
        limits: (marks,): the expected error beyond which a mark is passed on as missing.
        worst_part: The deficit of its best part up to which a fit may be of a partly hidden object.
    """

    mean: Complexes
    stages: Sequence[Stage]
    usual: NDArray[np.float32]
    levels: Floats
    weights: Floats
    limits: Floats
    worst_part: float

    @classmethod
    def of(cls, mean: Complexes, stages: Sequence[Stage], trials: MarkTrials, tolerance: float) -> Self:
        """Learn from held-out fits. `tolerance` is the mean distance in radii within which one is right."""
        is_clear, known = ~trials.hidden.any(1), np.isfinite(trials.errors)
        errors = np.where(known, trials.errors, 0) + 1e-4
        usual = trials.readings[is_clear].mean(0)
        levels, without_own = _levels(trials.rows, errors, known & is_clear[:, None])
        limits = np.minimum(np.maximum(tolerance, _UNUSUAL * np.exp(levels)), _HOPELESS)
        blank = cls(mean, stages, usual, levels, np.zeros((3, TERMS + 1)), limits, 0.0)
        terms = np.array([*map(blank.reader.terms, trials.readings, trials.boxed.tolist())], float)
        terms[..., _LEVEL] = without_own
        terms = np.dstack([terms, np.broadcast_to(trials.searched[:, None], errors.shape)])

        cases = np.flatnonzero(known)[:: 1 + known.sum() // _MOST_CASES]
        own, values = terms.reshape(-1, TERMS + 1)[cases], errors.ravel()[cases]
        # The marks of one fit err together, so together they count as a few cases.
        shares = np.where(is_clear, 1, _COVERED_SHARE)[cases // len(mean)] * min(
            1, 4 * len(errors) / len(cases)
        )
        prior, deviations = np.zeros(TERMS + 1), np.full(TERMS + 1, 2.0)
        prior[_LEVEL], deviations[_LEVEL] = 1, 0.1  # A mark errs as it usually does.
        expected = log_mean(own, values, shares, prior, deviations)
        # One more object may be worse than all that were tried, and the more likely so if they are few.
        level = LEVEL + min(_MOST_CAUTION, _CAUTION / len(np.unique(trials.rows)))
        start = expected.copy()
        start[0] += np.quantile(np.log(values) - own @ expected, level)
        bound = quantile(own, np.log(values), level, shares, start, deviations / 2)
        hiding = np.append(np.full(TERMS, 10.0), 1e-3)  # No covered object was searched for.
        hidden = logistic(own, trials.hidden.ravel()[cases], shares, 0 * prior, hiding)
        hidden[0] -= max(0, np.quantile((terms[is_clear] @ hidden).max(1), 1 - _FALSE_ALARMS))

        parts = _part_deficit(terms[np.nanmean(trials.errors, 1) < _HOPELESS])
        worst_part = float(parts.max() + parts.std()) if len(parts) else -1.0
        return replace(blank, weights=np.array([expected, bound, hidden]), worst_part=worst_part)

    def contents(self) -> dict[str, Any]:
        """Return what was learned."""
        return {name: getattr(self, name) for name in ("usual", "levels", "weights", "limits", "worst_part")}

    @cached_property
    def reader(self) -> core.MarkReader:
        """The core's reader of a fit's terms, which checks the arrays."""
        regions = []
        for stage in self.stages:
            squares = abs(self.mean[:, None] - self.mean[stage.marks]) ** 2
            weights = np.exp(-0.5 * (squares - squares.min(1, keepdims=True)) / _REGION**2)
            regions.append(weights / weights.sum(1, keepdims=True) / len(self.stages))
        return core.MarkReader(
            self.usual, self.levels, nearest_patches(self.stages, self.mean), np.hstack(regions)
        )

    @cached_property
    def judges(self) -> dict[bool, core.MarkJudge]:
        """The core's judges of a fit's marks, by whether a search chose it. They check the arrays."""
        if self.weights.shape != (3, TERMS + 1):
            raise ValueError("the parts of the finder do not fit together")
        started, searched = self.weights[:, :-1], self.weights[:, :-1].copy()
        searched[:, 0] += self.weights[:, -1]
        return {
            False: core.MarkJudge(self.reader, started, self.limits),
            True: core.MarkJudge(self.reader, searched, self.limits),
        }

    def may_be_partly_hidden(self, readings: Any) -> bool:
        """Whether the best part of a fit matches as well as those of covered objects do."""
        return bool(_part_deficit(self.reader.terms(readings, False)) < self.worst_part)


def _part_deficit(terms: Any) -> Any:
    """Return (...,) of (..., marks, TERMS): how much worse than usual the best part of each fit matches."""
    deficits = np.sort(terms[..., _OWN_DEFICITS].mean(-1))
    return deficits[..., : int(np.ceil(_CLEAR_SHARE * deficits.shape[-1]))].mean(-1)


def _levels(rows: Any, errors: Floats, counted: Any) -> tuple[Floats, Floats]:
    """Return the logarithms of the marks' mean errors; and (fits, marks), without each fit's own object."""
    objects, own = np.unique(rows, return_inverse=True)
    # One gross miss says little of the next fit.
    capped = np.where(counted, np.minimum(errors, np.quantile(errors[counted], 0.99)), 0)
    sums, counts = np.zeros((2, len(objects), errors.shape[1]))
    np.add.at(sums, own, capped)
    np.add.at(counts, own, counted)
    means, seen = sums / counts.clip(1), counts.clip(max=1)
    total, count = means.sum(0) + _OWN_SAY * capped[counted].mean(), seen.sum(0) + _OWN_SAY
    return np.log(total / count), np.log((total - means) / (count - seen))[own]
