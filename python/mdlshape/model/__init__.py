"""A fitted shape model: its modes, and new specimens as it sees them."""

from .point_distribution import NoSpecimens, PointDistributionModel
from .projection import Projection

__all__ = ["NoSpecimens", "PointDistributionModel", "Projection"]
