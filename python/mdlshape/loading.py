"""Opening what `ShapeModel.save` and `Finder.save` wrote."""

from typing import Any

from ._support.archive import read_archive
from ._support.atomic import PathLike


def load(path: PathLike) -> Any:
    """Return the `ShapeModel` or `Finder` that was saved at `path`. Loading never runs code from the file."""
    with read_archive(path) as (kind, contents):
        if kind == "finder":
            from .find import Finder

            return Finder.from_contents(contents)
        from .estimator import ShapeModel

        return ShapeModel.from_contents(contents)
