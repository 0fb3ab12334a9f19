"""How good a model is: compactness, generalisation and specificity, and how much the marks miss."""

from .measures import Measure, Quality, assess, compactness
from .missed import Missed, missed_outline

__all__ = ["Measure", "Missed", "Quality", "assess", "compactness", "missed_outline"]
