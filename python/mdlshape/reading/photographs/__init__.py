"""Specimens on a plain ground, outlined from their photographs."""

from collections.abc import Sequence
from pathlib import Path

from ..._support.arguments import Progress
from ...errors import InputError
from ...specimens.outlines import Outlines
from ...specimens.photographs import Photograph
from ..files import stem_of
from ..images import read_image
from .division import Division
from .survey import Survey, settled, survey_of


def outline_photographs(
    paths: Sequence[Path], ruler: str | None = None, progress: Progress | None = None
) -> list[Photograph]:
    """Return what is on each photograph, with no notices. One that cannot be used has a `problem`."""
    division, surveys = None if ruler is None else Division.of(ruler), []
    for done, path in enumerate(paths, 1):
        try:
            surveys.append(survey_of(path, read_image(path), division))
        except InputError as error:
            surveys.append(Survey(path, problem=str(error).removeprefix(f"{path}: ")))
        if progress:
            progress(done / len(paths))
    return settled(surveys, list(map(stem_of, paths)), division)


def photographs_of(outlines: Outlines) -> list[Photograph]:
    """Return the photographs that a set was outlined on."""
    if not outlines.photographs:
        raise InputError("the specimens were not outlined on photographs, so give the folder of their images")
    return list(outlines.photographs)
