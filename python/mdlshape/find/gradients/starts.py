"""Fitting from a start or a box: the plain attempt first, and others while the fit is poor."""

from collections.abc import Iterable

from ...correspondence.procrustes import Complexes
from ..geometry import Box, mean_square
from ..hints import ALL_ANGLES, SMALLEST, Candidate, Hint
from ..images import View
from .calibration import Calibration
from .fitter import CANDIDATES, Fitter

# Deviations below the typical support. One right fit in 25 is poor, and costs a few more fits. Next to none
# has failed, which costs a scan.
_POOR, _FAILED = 1.75, 3.5
_WIDEST_SPREAD = (
    0.08  # of the support: where the traced objects differ more, a failed fit could hide among them
)
_STRAYED = 0.1  # the square of a rough start's error, in radii
_ANY_ANGLE = 0.5  # the deviation in radians from which the mean of shapes in their boxes is no shape
_SIZE_SLACK = 1.3  # a box round a turned object misjudges its radius by this much


def fit_from_hint(
    fitter: Fitter,
    calibration: Calibration,
    view: View,
    hint: Hint,
    start: Complexes,
    box: Box | None,
    scans: bool = True,
) -> Candidate | None:
    """Return the best fit that a start or a box allows. Dearer attempts follow only while the fit is poor."""
    tried: list[tuple[float, Candidate]] = []

    def is_poor(deviations: float) -> bool:
        least = calibration.typical - deviations * min(calibration.spread, _WIDEST_SPREAD)
        return all(fit.support < least for _, fit in tried)

    def attempt(starts: Iterable[Complexes], skipped: int = 0) -> None:
        """Try each until a fit is good."""
        for other in starts:
            if is_poor(_POOR) and hint.allows((fit := fitter.fit(view, other, box, skipped)).shape):
                # The start is evidence too: a fit that has strayed far from it needs two deviations more.
                strayed = 0 if box else mean_square(fit.shape - start) / hint.radius**2
                tried.append((fit.support - 2 * calibration.spread * strayed / (strayed + _STRAYED), fit))

    if not box or fitter.poses.deviations[3] < _ANY_ANGLE:
        attempt([start])
    if not box:
        attempt([start], skipped=2)  # What hides part of the object misleads the two coarsest stages most.
    elif is_poor(_POOR):
        attempt(fitter.in_box(view, box))
    if scans and is_poor(_FAILED):
        size = min(max(hint.radius, SMALLEST), max(view.grey.shape))
        attempt(
            fitter.propose(view, hint, (size / _SIZE_SLACK, size * _SIZE_SLACK), ALL_ANGLES, CANDIDATES // 2)
        )
    return max(tried, key=lambda each: each[0])[1] if tried else None
