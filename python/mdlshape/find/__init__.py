"""Finding a model's shape in images."""

from .finder import Finder
from .findings import Findings
from .scenes import Scenes, fish_scenes

__all__ = ["Finder", "Findings", "Scenes", "fish_scenes"]
