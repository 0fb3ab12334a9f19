"""Finding a model's shape in images."""

from .finder import Finder
from .findings import Findings
from .scenes import Scenes, fish_scenes, shoal_scenes
from .scoring import Evaluation
from .validation import Validation

__all__ = ["Evaluation", "Finder", "Findings", "Scenes", "Validation", "fish_scenes", "shoal_scenes"]
