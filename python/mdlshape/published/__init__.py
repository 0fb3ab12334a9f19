"""Thodberg's method as published, for one curve."""

from .optimising import optimise, optimise_con

__all__ = ["optimise", "optimise_con"]
