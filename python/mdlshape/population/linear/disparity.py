"""Disparity: how much shape varies within each group, and whether groups differ in that."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ...errors import InputError
from ...specimens.table import frame_of
from ..design import Design, Term, cell_means, title
from ..spans import Stratum
from .anova import Anova
from .means import Means

if TYPE_CHECKING:
    from pandas import DataFrame, Series


@dataclass(frozen=True, eq=False)
class Disparity:
    """The Procrustes variances of some groups.

    Attributes:
        variances: By group, the mean of the squared distances from the expected shapes.
        pairs: A row for each two groups, with first, second, difference, Z, p and Holm's p_adjusted.
    """

    variances: "Series"
    pairs: "DataFrame"


def disparity_of(design: Design, anova: Anova, term: Term) -> Disparity:
    """Compare the squared residuals of a term's groups. Random terms count as variation within them."""
    if design.factors(term) != term:
        raise InputError(f"only groups have a disparity, and {title(term)!r} has a covariate")
    random = anova.random_terms(design)
    stratum = Stratum(design, whitening=anova.whitening)
    model = stratum.span(t for t in design.terms if t == term or t not in random)
    residuals = model.residuals(stratum.values)
    distances = np.sum(residuals**2, axis=1, keepdims=True)
    means = Means(replace(design, values=distances, terms=[term]), replace(anova, whitening=None))
    variances = cell_means(distances, design.cells(term))[:, 0]
    return Disparity(
        frame_of({"variance": variances}, means.grid(term)[0]).rename_axis(title(term))["variance"],
        means.pairwise(term, of_spreads=True).rename(columns={"distance": "difference"}),
    )
