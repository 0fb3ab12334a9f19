"""One picture of a result, for a first look."""

from matplotlib.figure import Figure

from ..model import PointDistributionModel
from ..model.results import Result, configurations_of
from .correspondence import aligned, marks
from .layout import gallery_rows
from .variation import modes


def overview(result: Result) -> Figure:
    """Return a figure of up to 24 specimens with their marks, beside a model's first modes.

    A projection or a correspondence has its aligned stack in place of the modes.
    """
    # The margins are fixed, since working them out would mean drawing everything twice.
    figure = Figure(figsize=(12, 6))
    marks(
        result, gallery_rows(configurations_of(result), 24).tolist(), figure.add_axes((0.01, 0.02, 0.5, 0.91))
    )
    right = figure.add_axes((0.58, 0.02, 0.41, 0.91))
    if isinstance(result, PointDistributionModel):
        modes(result, range(1, min(4, len(result.components_)) + 1), right)
    else:
        aligned(result, right)
    return figure
