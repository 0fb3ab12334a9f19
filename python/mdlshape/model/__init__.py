"""A fitted shape model: its modes, and new specimens as it sees them."""

from .point_distribution import PointDistributionModel
from .projection import Projection
from .sample import Sample

__all__ = ["PointDistributionModel", "Projection", "Sample"]
