"""What figures, measures and tests take from a fitted model, a correspondence or a projection."""

from typing import Any

from ..correspondence import Correspondence
from ..correspondence.configurations import Configurations
from ..errors import InputError
from .point_distribution import PointDistributionModel
from .projection import Projection

Result = PointDistributionModel | Configurations
"""A fitted model, a correspondence or a projection."""

Fitted = PointDistributionModel | Correspondence


def configurations_of(result: Result) -> Configurations:
    """Return the part of a result that has the outlines and their marks."""
    if not isinstance(part := getattr(result, "correspondence_", result), Configurations):
        raise InputError(
            f"expected a fitted ShapeModel, a Correspondence or a Projection, not {result!r:.60}"
        )
    return part


def as_model(model: Fitted) -> PointDistributionModel:
    """Return a fitted model as it is, and the model of a correspondence."""
    if isinstance(model, Correspondence):
        return PointDistributionModel.of(model)
    if not hasattr(model, "correspondence_"):
        raise InputError(f"expected a fitted ShapeModel or a Correspondence, not {model!r:.60}")
    return model


def scores_of(result: Any, default: Any) -> Any:
    """Return the (outlines, modes) scores of a model or a projection, and `default` for what has none."""
    return getattr(result, "scores_", getattr(result, "scores", default))


def aligned_y_down(result: Result) -> bool:
    """Return whether y points down in the aligned marks. A projection's follow its model."""
    result = configurations_of(result)
    return bool(result.outlines.y_down) != (isinstance(result, Projection) and result.upside_down)
