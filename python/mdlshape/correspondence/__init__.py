"""Finding marks that correspond across a set of specimens."""

from .automatic import correspond
from .result import Correspondence, History

__all__ = ["Correspondence", "History", "correspond"]
