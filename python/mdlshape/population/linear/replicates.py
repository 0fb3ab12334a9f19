"""Measurement error: how much of the variation in shape comes from tracing one thing twice."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import InputError
from ...model.groups import Groups
from ...model.results import Result
from ..cohort import AUTO, Cohort
from ..design import Design
from ..spans import squares, without_means


@dataclass(frozen=True)
class Repeatability:
    """The variance of shape, split into that of the things traced and that of the tracing.

    Attributes:
        repeatability: The share that is real: the intraclass correlation.
        measurement_error: The other share.
        error_distance: The root mean square Procrustes distance of a tracing from the truth.
        things: How many different things were traced.
        tracings: How many tracings there are in all.
    """

    repeatability: float
    measurement_error: float
    error_distance: float
    things: int
    tracings: int


def repeatability(
    result: Result, table: Any = None, *, individual: Groups = AUTO, within: str | list[str] | None = None
) -> Repeatability:
    """Estimate the measurement error from the replicates of each individual.

    `within` has the columns that tell different things of one individual apart, such as its views. By default
    that is "side", if there is one. The other arguments are those of `linear_model`.
    """
    cohort = Cohort(result, table, individual)
    within = cohort.side or [] if within is None else within
    titles = [within] if isinstance(within, str) else within
    design = cohort.design_without_copies({title: cohort.groups(title) for title in titles}, [])
    if not (found := repeatability_of(design)):
        raise InputError(
            "measurement error needs several individuals, of which some were traced twice. Name them in a"
            " column called 'individual', or in one that individual= gives"
        )
    return found


def repeatability_of(design: Design) -> Repeatability | None:
    """Return the repeatability, if a design has replicates."""
    if design.individuals is None:
        return None
    cells = design.replicates
    counts = np.bincount(cells)
    if len(counts) == len(design) or len(counts) == 1:
        return None
    within = squares(without_means(design.values, cells))
    error = within / (len(design) - len(counts))
    between = (squares(design.values - design.values.mean(0)) - within) / (len(counts) - 1)
    usual_count = (len(design) - counts @ counts / len(design)) / (len(counts) - 1)
    real = max(between - error, 0) / usual_count
    share = float(real / (real + error or 1))
    return Repeatability(share, 1 - share, error**0.5, len(counts), len(design))
