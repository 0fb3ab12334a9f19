"""The shape model: its modes, new outlines' scores, and its file."""

from .projection import Projection
from .sample import Sample
from .shape_model import ShapeModel

__all__ = ["Projection", "Sample", "ShapeModel"]
