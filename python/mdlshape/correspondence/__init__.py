"""Finding marks that correspond across a set of outlines."""

from .automatic import correspond
from .optimising import optimise, optimise_con
from .result import Correspondence, History

__all__ = ["Correspondence", "History", "correspond", "optimise", "optimise_con"]
