"""Which group a shape belongs to: how often that can be told, and what can be said of unknown specimens."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._support.arguments import real_number, whole_number
from ..._support.rows import Rows
from ...correspondence import Correspondence
from ...correspondence.profiles import Images
from ...errors import InputError, listed
from ...estimator import ShapeModel
from ...model.groups import Groups
from ...model.results import Result, configurations_of
from ...specimens.outlines import OutlinesLike
from ...specimens.packing import Floats
from ...specimens.table import frame_of
from ..cohort import AUTO, Cohort
from ..design import crossed, firsts
from ..linear import methods
from ..permutations import Permuter, RandomState
from .discriminant import Discriminant
from .features import Features
from .validation import AccuracyCheck, check_accuracy, stratified_folds, trained_without

if TYPE_CHECKING:
    from pandas import DataFrame

NONE_OF_THESE = "like none of these"
FOLDS = 10
LEAST_TYPICALITY = 0.01

_MOST_GROUPS = 2000
_MOST_VARIATES = 10  # in the table


def classify(
    result: Result,
    groups: Groups = None,
    table: Any = None,
    *,
    individual: Groups = AUTO,
    folds: int = FOLDS,
    random_state: RandomState = 0,
) -> "Classification":
    """Learn to tell groups by shape, and measure by cross-validation how well that works.

    `groups` is the title of a column, a Series or a list, and defaults to the labels. The specimens of an
    individual share one of the `folds`. The other arguments are those of `linear_model`.
    """
    seed, cohort = Permuter.of(1, random_state, None).seed, Cohort(result, table, individual)
    design = cohort.design({groups if isinstance(groups, str) else "group": cohort.groups(groups)}, [])
    (factor,) = design.variables.values()
    names, numbers = factor.levels or [], factor.values
    owners = np.arange(len(design)) if design.individuals is None else design.individuals
    counts = np.bincount(numbers[firsts(crossed([owners, numbers], len(design)))])
    if (counts > 1).sum() < max(2, len(names) / 2) or len(names) > _MOST_GROUPS or owners.max() < 4:
        raise InputError(
            f"classification needs five individuals, and from 2 to {_MOST_GROUPS:,} groups, most of more than"
            f" one. The groups {listed(names)} have {', '.join(map(str, counts[:5]))}"
        )
    if lone := [name for name, count in zip(names, counts, strict=True) if count == 1]:
        cohort.tell(f"{listed(lone)} had one individual, which cross-validation can only get wrong")
    cohort.tell_of_replicates(design, "no individual was ever used both to learn and to test")

    description = Features(cohort.specimens, cohort.rows)
    features = description.of(cohort.specimens.aligned[cohort.rows])
    whole = Discriminant().fit(features, numbers)
    fold_of = stratified_folds(numbers, owners, whole_number("folds", folds, 2), seed)
    evidence, nearest = np.full((len(design), len(names)), -np.inf), np.empty(len(design))
    fitted_variates = whole.transform(features)
    variates = np.empty_like(fitted_variates)
    for held, trained in trained_without(fold_of, features, numbers):
        distances = trained.squared_distances(features[held])
        evidence[np.ix_(held, trained.classes_)] = trained.evidence(distances)
        nearest[held] = distances.min(1)
        # Each fold has axes of its own, which are turned to match those of the whole.
        own = trained.transform(features)
        left, _, right = np.linalg.svd(own[~held].T @ fitted_variates[~held], full_matrices=False)
        variates[held] = own[held] @ left @ right + fitted_variates[~held].mean(0)
    return Classification(
        groups=names,
        variates=variates,
        cohort=cohort,
        discriminant=whole,
        features=description,
        numbers=numbers,
        evidence=evidence,
        nearest=nearest,
        folds=int(fold_of.max()) + 1,
        check=check_accuracy(cohort, numbers, owners, fold_of, evidence.argmax(1) == numbers),
    )


@dataclass(frozen=True, eq=False)
class Classification:
    """What `classify` returns. Every figure is of specimens that were held out of the learning.

    Attributes:
        groups: The groups' names.
        variates: (specimens, groups - 1): the canonical variates of the specimens in `table`.
    """

    groups: list[str]
    variates: Floats = field(repr=False)
    cohort: Cohort = field(repr=False)
    discriminant: Discriminant = field(repr=False)
    features: Features = field(repr=False)
    numbers: Rows = field(repr=False)
    evidence: Floats = field(repr=False)
    nearest: Floats = field(repr=False)
    folds: int
    check: AccuracyCheck = field(repr=False)

    @property
    def holds(self) -> bool | None:
        """Whether the accuracy is much the same with the marks placed otherwise, or None if none slides."""
        return self.check.holds

    @property
    def accuracy(self) -> float:
        """The share of the specimens that were put in their own group."""
        return float(np.mean(self.evidence.argmax(1) == self.numbers))

    @property
    def balanced_accuracy(self) -> float:
        """The mean of the groups' accuracies, which guessing puts at 1 / groups."""
        return float(np.mean(np.diag(self.confusion) / np.bincount(self.numbers)))

    @cached_property
    def confusion(self) -> "DataFrame":
        """The counts, with a row for each true group and a column for each predicted one."""
        counts = np.zeros((len(self.groups),) * 2, np.int64)
        np.add.at(counts, (self.numbers, self.evidence.argmax(1)), 1)
        table = frame_of(dict(zip(self.groups, counts.T, strict=True)), self.groups)
        return table.rename_axis(index="group", columns="predicted")

    @cached_property
    def table(self) -> "DataFrame":
        """For each specimen its `group`, the columns of `predict`, always with a guess, and CV1 onwards."""
        names = [self.cohort.names[row] for row in self.cohort.rows]
        columns: dict[str, Any] = {"group": np.array(self.groups)[self.numbers]}
        columns |= self._answers(self.evidence, self.nearest, 0)
        columns |= {f"CV{k + 1}": each for k, each in enumerate(self.variates.T[:_MOST_VARIATES])}
        return frame_of(columns, names).rename_axis("name")

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        return methods.paragraph(
            self.cohort,
            f"The specimens were classified into {len(self.groups):,} groups by linear discriminant analysis"
            " of the aligned coordinates, with a shrunk covariance (Ledoit and Wolf 2004)."
            f"{self.features.methods} In stratified {self.folds}-fold cross-validation, {self.accuracy:.1%}"
            f" were classified correctly ({self.balanced_accuracy:.1%} as a mean over the groups).",
        )

    def predict(
        self,
        new: "Result | OutlinesLike",
        least_typicality: float = LEAST_TYPICALITY,
        *,
        images: Images = None,
    ) -> "DataFrame":
        """Classify new outlines, or their projection by the same model.

        New outlines undergo what the known ones did, such as even spacing or correction for size.
        If images guided the model's marks, new outlines need their `images`, as in `correspond`.

        Returns:
            A row for each, with `predicted`, its `probability`, `typicality`, and p(GROUP) for every group.
            Typicality is the share of true members that would lie as far from the nearest group. Below
            `least_typicality` the answer is "like none of these".
        """
        least, known = real_number("least_typicality", least_typicality, 0, 1), self.cohort.specimens
        if isinstance(new, Result):
            if images is not None:
                raise InputError("these specimens have their marks already, so leave the images out")
            specimens = configurations_of(new)
        elif isinstance(self.cohort.result, ShapeModel):
            specimens = self.cohort.result.project(new, images=images)
        elif isinstance(known, Correspondence):
            specimens = ShapeModel.from_correspondence(known).project(new, images=images)
        else:
            raise InputError(
                "the groups were learned from a projection, so give a projection by the same model"
            )
        if not np.array_equal(specimens.procrustes_mean, known.procrustes_mean):
            raise InputError(
                "these marks were placed by another model, and do not correspond; give the outlines"
            )
        distances = self.discriminant.squared_distances(self.features.of(specimens.aligned))
        evidence = self.discriminant.evidence(distances)
        columns = self._answers(evidence, distances.min(1), least)
        return frame_of(columns, specimens.outlines.names).rename_axis("name")

    @cached_property
    def _temperature(self) -> float:
        """What the evidence is divided by, so that the held-out specimens get honest probabilities.

        One more specimen is imagined to be wrong, so that a perfect record does not mean certainty.
        """
        from scipy.optimize import minimize_scalar
        from scipy.special import log_softmax

        rows = np.isfinite(self.evidence[np.arange(len(self.numbers)), self.numbers])

        def surprise(log_temperature: float) -> float:
            logs = log_softmax(self.evidence[rows] / np.exp(log_temperature), axis=1)
            rival = np.partition(logs, -2)[:, -2]
            return -logs[np.arange(len(logs)), self.numbers[rows]].sum() - rival[np.isfinite(rival)].mean()

        return float(np.exp(minimize_scalar(surprise, bounds=(0, 40)).x))

    def _answers(self, evidence: Floats, nearest: Floats, least: float) -> dict[str, Any]:
        from scipy.special import softmax, stdtr

        probabilities, usual = softmax(evidence / self._temperature, axis=1), np.log(self.nearest)
        spread = max(usual.std(ddof=1) * np.sqrt(1 + 1 / len(usual)), 1e-9)
        typicality = stdtr(len(usual) - 1, (usual.mean() - np.log(nearest)) / spread)
        predicted = np.where(typicality < least, NONE_OF_THESE, np.array(self.groups)[evidence.argmax(1)])
        columns = {"predicted": predicted, "probability": probabilities.max(1), "typicality": typicality}
        return columns | {f"p({name})": each for name, each in zip(self.groups, probabilities.T, strict=True)}
