"""Measurement error: how much of the variation in shape comes from tracing one thing twice."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._support.rows import Rows
from ...errors import InputError
from ...model.groups import Groups
from ...model.results import Result
from ...specimens.packing import Floats
from ..cohort import AUTO, Cohort
from ..design import Design
from ..spans import squares, without_means
from ..versions import Versions


@dataclass(frozen=True)
class Repeatability:
    """The variance of shape, split into that of the things traced and that of the tracing.

    Attributes:
        repeatability: The share that is real: the intraclass correlation. On curves it is of the part of
            shape that sliding cannot change, since sliding draws replicates together.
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
    if not (found := repeatability_of(design, cohort.versions)):
        raise InputError(
            "measurement error needs several individuals, of which some were traced twice. Name them in a"
            " column called 'individual', or in one that individual= (--individual) gives"
        )
    return found


def repeatability_of(design: Design, versions: Versions | None) -> Repeatability | None:
    """Return the repeatability, if a design has replicates. It has `versions` if its values are shapes."""
    if design.individuals is None:
        return None
    cells = design.replicates
    things = int(cells.max()) + 1
    if things in (1, len(design)):
        return None
    real, error = _variances(design.values, cells)
    distance = error**0.5
    if versions is not None and versions.specimens.parts.curves:
        real, error = _variances(versions.across[versions.rows], cells)
    share = real / (real + error or 1)
    return Repeatability(share, 1 - share, distance, things, len(design))


def _variances(values: Floats, cells: Rows) -> tuple[float, float]:
    """Return the variances between the things and among each one's tracings."""
    counts, within = np.bincount(cells), squares(without_means(values, cells))
    error = within / (len(values) - len(counts))
    between = (squares(values - values.mean(0)) - within) / (len(counts) - 1)
    usual_count = (len(values) - counts @ counts / len(values)) / (len(counts) - 1)
    return float(max(between - error, 0) / usual_count), error
