"""The ten studies of Thodberg's software note, on synthetic outlines."""

from .catalogue import STUDIES, Study
from .runner import Outcome, run_study

__all__ = ["STUDIES", "Outcome", "Study", "run_study"]
