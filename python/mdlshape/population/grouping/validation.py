"""Cross-validation of the classifier, and the check that its accuracy does not rest on the marks' placing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..._support.rows import Rows
from ...correspondence.positions import Mask
from ...specimens.packing import Floats
from ..cohort import Cohort
from ..design import cell_means, firsts
from ..versions import ANY_POSE, EVEN
from .discriminant import Discriminant
from .features import Features

# An accuracy fails its check if it falls by this share of the specimens, and by so many standard errors.
# Better marks do gain a few percent, and cross-validation errs somewhat more than its standard error says.
_LEAST_FALL = 0.05
_STANDARD_ERRORS = 2.5

_WORDS = {
    EVEN: "with evenly spaced semilandmarks",
    ANY_POSE: "on a fit that did not assume that the specimens were laid out alike",
}
_ADVICE = {
    EVEN: "It depends on how the marks slid, so report both",
    ANY_POSE: "If they were laid out alike, fit them with pose='alike' (--pose alike), and else with 'any'",
}


@dataclass(frozen=True)
class AccuracyCheck:
    """The accuracy of each of the `Versions` that was tried, and whether none was clearly lower."""

    accuracies: dict[str, float]
    holds: bool | None


def stratified_folds(groups: Rows, owners: Rows, folds: int, seed: int) -> Rows:
    """Return each specimen's fold. The individuals of each group are shuffled, and dealt round in turn."""
    order = np.lexsort((np.random.default_rng(seed).random(owners.max() + 1), groups[firsts(owners)]))
    return (np.argsort(order) % folds)[owners]


def trained_without(fold_of: Rows, features: Floats, groups: Rows) -> Iterator[tuple[Mask, Discriminant]]:
    """Yield the (specimens,) mask of each fold, and what was learned from the others."""
    for fold in range(fold_of.max() + 1):
        held = fold_of == fold
        yield held, Discriminant().fit(features[~held], groups[~held])


def held_out_answers(fold_of: Rows, features: Floats, groups: Rows) -> Rows:
    """Return the (specimens,) groups that cross-validation predicts."""
    answers = np.empty_like(groups)
    for held, trained in trained_without(fold_of, features, groups):
        answers[held] = trained.predict(features[held])
    return answers


def check_accuracy(cohort: Cohort, groups: Rows, owners: Rows, fold_of: Rows, right: Mask) -> AccuracyCheck:
    """Classify other versions of the specimens in the same folds, and tell if that is much less `right`."""
    if not cohort.specimens.parts.curves:
        return AccuracyCheck({}, None)
    accuracies, holds = {}, True
    for name, specimens in {EVEN: cohort.versions.even, ANY_POSE: cohort.versions.any_pose}.items():
        if specimens is None:
            continue
        features = Features(specimens, cohort.rows).of(specimens.aligned[cohort.rows])
        also_right = held_out_answers(fold_of, features, groups) == groups
        accuracies[name] = float(also_right.mean())
        falls = cell_means(np.subtract(right, also_right, dtype=float)[:, None], owners)
        if falls.mean() > max(_LEAST_FALL, _STANDARD_ERRORS * falls.std() / np.sqrt(len(falls))):
            holds = False
            cohort.tell(f"the accuracy fell to {accuracies[name]:.1%} {_WORDS[name]}", _ADVICE[name])
        else:
            cohort.steps.append(f"The accuracy held {_WORDS[name]}, at {accuracies[name]:.1%}.")
    return AccuracyCheck(accuracies, holds)
