"""From the pixels of each photograph to its objects and ruler, and from those of a set to its specimens."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...specimens.photographs import Outlined, Photograph
from ..images import read_image
from ..images.page import Raster
from .division import Division
from .holders import with_holders_parted
from .judging import judge
from .objects import Candidate, find_objects
from .rulers import Graduation, agreed, find_graduation
from .suspects import Scene, may_be_ruler
from .view import View

_ADVICE = "click on it with mdlshape digitise, and have mdlshape train learn from a dozen such"
NO_PLAIN_GROUND = f"the photograph has no plain ground that specimens stand out from; {_ADVICE}"
NO_SPECIMEN = f"no specimen was found on the photograph; if it has one, {_ADVICE}"
_SMALLEST_SIDE = 24  # pixels


@dataclass(frozen=True, eq=False)
class Survey:
    """What one photograph shows by itself. Without a plain ground it has a `problem`, and no candidates."""

    path: Path
    size: tuple[int, int] = (0, 0)
    candidates: Sequence[Candidate] = ()
    graduation: Graduation | None = None
    problem: str = ""


def survey_of(path: Path, image: Raster, division: Division | None) -> Survey:
    """Return the objects of a grey or colour image, and the marks of its ruler."""
    if min(image.shape[:2]) < _SMALLEST_SIDE:
        return Survey(path, (image.shape[1], image.shape[0]), problem=NO_PLAIN_GROUND)
    view = View.of(image)
    candidates, differs = find_objects(view)
    graduation = None
    if division or any(may_be_ruler(one) for one in candidates or ()):
        graduation = find_graduation(view, differs, division)
    return Survey(
        path, view.size, candidates or (), graduation, NO_PLAIN_GROUND if candidates is None else ""
    )


def settled(
    surveys: Sequence[Survey], stems: Sequence[str], division: Division | None, pieces: str | None = None
) -> list[Photograph]:
    """Return the photographs of a set with their specimens, which are named after their `stems`."""
    graduations = agreed([each.graduation for each in surveys])
    rulers = [marks.as_ruler(division) if marks and division else None for marks in graduations]
    scenes = [Scene(each.candidates, marks) for each, marks in zip(surveys, graduations, strict=True)]
    scenes = with_holders_parted(scenes, lambda number: View.of(read_image(surveys[number].path)))
    photographs = []
    for each, stem, objects, ruler in zip(surveys, stems, judge(scenes, pieces), rulers, strict=True):
        specimens = _named(_in_reading_order([one for one in objects if not one.passed_over]), stem)
        others = [one for one in objects if one.passed_over]
        problem = "" if specimens else each.problem or NO_SPECIMEN
        photographs.append(Photograph(each.path, each.size, (*specimens, *others), ruler, problem))
    return photographs


def _in_reading_order(specimens: list[Outlined]) -> list[Outlined]:
    """Return specimens row by row. A row is those whose middles lie above the foot of its highest."""
    middles = {one: (one.points.min(0) + one.points.max(0)) / 2 for one in specimens}
    rows: list[list[Outlined]] = []
    foot = -np.inf
    for one in sorted(specimens, key=lambda one: middles[one][1]):
        if middles[one][1] > foot:
            rows.append([])
            foot = one.points[:, 1].max()
        rows[-1].append(one)
    return [one for row in rows for one in sorted(row, key=lambda one: middles[one][0])]


def _named(specimens: list[Outlined], stem: str) -> list[Outlined]:
    if len(specimens) == 1:
        return [replace(specimens[0], name=stem)]
    return [replace(one, name=f"{stem}_{number}") for number, one in enumerate(specimens, 1)]
