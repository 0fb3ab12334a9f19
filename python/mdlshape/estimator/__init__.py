"""`ShapeModel`, which fits and projects in one process or on Dask, and its files."""

from .shape_model import ShapeModel

__all__ = ["ShapeModel"]
