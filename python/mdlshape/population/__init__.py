"""Questions about a population of shapes: do groups differ, does shape follow size, what form has it?"""

from .nerve import mapper

__all__ = ["mapper"]
