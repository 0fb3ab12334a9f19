"""What figures, tests and writers take from any result: a fitted model, a correspondence or a projection."""

import numpy as np

from ..correspondence import Correspondence
from ..correspondence.configurations import Configurations
from ..errors import InputError
from ..specimens.packing import Floats
from .point_distribution import PointDistributionModel
from .projection import Projection

Result = PointDistributionModel | Configurations
"""A fitted model, a correspondence or a projection."""

Fitted = PointDistributionModel | Correspondence


def configurations_of(result: Result) -> Configurations:
    """Return a result's specimens with their marks, parts and table."""
    if isinstance(result, Configurations):
        return result
    if not (isinstance(result, PointDistributionModel) and result.is_fitted):
        raise InputError(
            f"expected a fitted ShapeModel, a Correspondence or a Projection, not {result!r:.60}"
        )
    return result.correspondence_


def is_sample(specimens: object) -> bool:
    """Return whether specimens stand for a larger set, of which they are the sample."""
    return isinstance(specimens, Correspondence) and specimens.is_sample


def as_model(model: Fitted) -> PointDistributionModel:
    """Return a fitted model as it is, and the model of a correspondence."""
    if isinstance(model, Correspondence):
        return PointDistributionModel.of(model)
    if not (isinstance(model, PointDistributionModel) and model.is_fitted):
        raise InputError(f"expected a fitted ShapeModel or a Correspondence, not {model!r:.60}")
    return model


def scores_of(result: Result) -> Floats:
    """Return the (specimens, modes) scores of a model or a projection. A correspondence has no modes."""
    if isinstance(result, PointDistributionModel):
        return as_model(result).scores_
    if isinstance(result, Projection):
        return result.scores
    return np.empty((len(configurations_of(result).outlines), 0))


def aligned_y_down(result: Result) -> bool:
    """Return whether y points down in the aligned marks. A projection's follow its model."""
    if isinstance(result, PointDistributionModel):
        return bool(as_model(result).y_down)
    result = configurations_of(result)
    return bool(result.outlines.y_down) != (isinstance(result, Projection) and result.upside_down)
