"""Finding marks that correspond across a set of specimens."""

from .automatic import correspond
from .cutting import cut_outlines
from .result import Correspondence, History

__all__ = ["Correspondence", "History", "correspond", "cut_outlines"]
