"""Opening what `ShapeModel.save` and `Finder.save` wrote."""

from typing import Any

import mdlshape

from .archive import read_archive
from .atomic import PathLike


def load(path: PathLike) -> Any:
    """Return the `ShapeModel` or `Finder` that was saved at `path`. Loading never runs code from the file."""
    with read_archive(path) as (kind, contents):
        return getattr(mdlshape, {"model": "ShapeModel", "finder": "Finder"}[kind]).from_contents(contents)
