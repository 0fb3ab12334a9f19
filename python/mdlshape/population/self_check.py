"""Whether the verdict of a test on curves comes from the specimens, or from how their marks were placed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..correspondence.configurations import Configurations
from ..errors import listed
from ..specimens.packing import Floats
from .cohort import Cohort
from .permutations import LEVEL, Permuter
from .versions import ACROSS, ANY_POSE, EVEN, MARKS, Versions, points_of

__all__ = ["ACROSS", "ANY_POSE", "EVEN", "MARKS", "SelfCheck", "Version", "self_check"]

# Two checks with a fifth of the permutations each leave time to make their marks, within the test's own.
_SHARE_OF_PERMUTATIONS = 5
_LEAST_PERMUTATIONS = 99  # with fewer, p near 0.05 is mostly chance

_WORDS = {
    EVEN: "with evenly spaced semilandmarks",
    MARKS: "with the marks as they were placed",
    ACROSS: "with only the displacements across the curves",
}


@dataclass(frozen=True, eq=False)
class Version:
    """One of the `Versions`, by its `name`, and the permutations to test it with."""

    name: str
    specimens: Configurations
    permuter: Permuter
    versions: Versions

    def values(self) -> Floats:
        """Return the (specimens, k) values to test, with a row for those that are left out too."""
        return self.versions.across if self.name == ACROSS else points_of(self.specimens)


@dataclass(frozen=True, eq=False)
class SelfCheck:
    """What came of checking some tests.

    Attributes:
        p_values: (tests,): those to report. One that rested on an assumed pose is that of the other fit.
        others: The (tests,) p-values of each version that was tried.
        holds: (tests,): whether all versions agree that the test is significant, or that it is not. It is
            NaN for a test with no p-value, and None in place of all if nothing slides.
    """

    p_values: Floats
    others: dict[str, Floats] = field(default_factory=dict)
    holds: np.ndarray | None = None

    def columns(self) -> dict[str, Any]:
        """Return the columns that it adds to a table of the tests."""
        if self.holds is None:
            return {}
        return {f"p_{name}": p_values for name, p_values in self.others.items()} | {"holds": self.holds}

    def verdict(self) -> bool | None:
        """Return `holds` for a single test, or None if nothing slides or it has no p-value."""
        return None if self.holds is None or np.isnan(self.p_values[0]) else bool(self.holds[0])


def self_check(
    cohort: Cohort,
    permuter: Permuter,
    names: Sequence[str],
    p_values: ArrayLike,
    retest: Callable[[Version], ArrayLike],
    against: Sequence[str] = (EVEN, ACROSS),
    what: str = "The test",
    versions: Versions | None = None,
) -> SelfCheck:
    """Make some tests again on other versions of the specimens, and tell of the outcome.

    `retest` returns the p-values of the tests that have these `names`. The methods call them all `what`.
    `versions` default to the cohort's.
    """
    p, versions = np.array(p_values, float), versions or cohort.versions
    if not (versions.specimens.parts.curves and against and len(p)):
        return SelfCheck(p)
    count = max((permuter.permutations + 1) // _SHARE_OF_PERMUTATIONS - 1, _LEAST_PERMUTATIONS)
    fewer = replace(permuter, permutations=min(count, permuter.permutations))
    others, differs = {}, {}
    for name in against:
        specimens = versions.even if name == EVEN else versions.specimens
        others[name] = np.array(retest(Version(name, specimens, fewer, versions)), float)
        differs[name] = ((others[name] <= LEVEL) != (p <= LEVEL)) & ~np.isnan(p)
    _tell_of_sliding(cohort, what, names, differs)

    reported = p
    if (p <= LEVEL).any() and versions.any_pose is not None:
        others[ANY_POSE] = np.array(retest(Version(ANY_POSE, versions.any_pose, permuter, versions)), float)
        differs[ANY_POSE] = (p <= LEVEL) & ~(others[ANY_POSE] <= LEVEL)
        reported = np.where(differs[ANY_POSE], others[ANY_POSE], p)
        _tell_of_pose(cohort, what, _picked(names, differs[ANY_POSE]))
    holds = np.logical_not(np.any([*differs.values()], axis=0)).astype(object)
    holds[np.isnan(p)] = np.nan
    return SelfCheck(reported, others, holds)


def _tell_of_sliding(cohort: Cohort, what: str, names: Sequence[str], differs: dict[str, np.ndarray]) -> None:
    changes = []
    for version, mask in differs.items():
        if mask.any():
            which = f" for {listed(_picked(names, mask), 12)}" if len(names) > 1 else ""
            changes.append(_WORDS[version] + which)
    ways = " and ".join(_WORDS[version] for version in differs)
    outcome = f"did not hold {', nor '.join(changes)}" if changes else "held"
    cohort.steps.append(f"{what} was repeated {ways}, and the conclusion at the 5% level {outcome}.")
    if changes:
        cohort.warn(
            f"{what[0].lower()}{what[1:]} depends on how the marks slid: its conclusion at the 5% level"
            f" {outcome}. Report it with care"
        )


def _tell_of_pose(cohort: Cohort, what: str, lost: list[str]) -> None:
    repeated = f"{what} was also repeated on a fit that did not assume that the specimens were laid out alike"
    if not lost:
        cohort.steps.append(f"{repeated}, and the conclusion held.")
        return
    cohort.steps.append(
        f"{repeated}. That fit found no effect for {listed(lost, 12)}, and its p is reported."
    )
    cohort.warn(
        f"{listed(lost)} would be significant only if the specimens were laid out alike, so p is that of a"
        " fit which does not assume it. If they were, fit them with pose='alike' (--pose alike)"
    )


def _picked(names: Sequence[str], mask: np.ndarray) -> list[str]:
    return [name for name, picked in zip(names, mask, strict=True) if picked]
