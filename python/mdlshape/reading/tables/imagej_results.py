"""ImageJ's Results table, when points were measured: a row for each, with its image in the column Label."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from ...errors import InputError, Question, listed
from ...specimens.frames import CALIBRATED
from ...specimens.packing import Floats
from ...specimens.parts import UNNAMED
from ..constants import IMAGE_ENDINGS, IMAGEJ_ROI_NAME, MEDICAL_ENDINGS
from ..options import Options, option
from ..records import (
    USUALLY_LANDMARKS,
    Flaw,
    Frame,
    Record,
    Specimen,
    Tag,
    Trace,
    check_count,
    image_stem,
    named_points,
)
from .columns import joined_labels, typed_cells
from .table import Table
from .titles import role

_MEASURES = {"Area", "Mean", "StdDev", "Mode", "Min", "Max", "XM", "YM", "IntDen", "RawIntDen", "Counter"}
_OTHER_TITLES = {"", "Label", "X", "Y", "Ch", "Slice", "Frame", "Count", "Median"}
_SUMMARY = ("Mean", "SD", "Min", "Max")
_ENDINGS = (*IMAGE_ENDINGS, *MEDICAL_ENDINGS)


class _Scene(NamedTuple):
    """An image, or one slice of a stack."""

    title: str
    slice: str
    frame: str


def is_results_table(table: Table) -> bool:
    """Whether a table has ImageJ's titles, and no column of the user's that names specimens or points."""
    titles = set(table.titles)
    if not {"X", "Y"} <= titles or any(role(t) in ("name", "order", "part") for t in _own_titles(table)):
        return False
    first_label = table.texts(table.titles.index("Label"), slice(1))[0] if "Label" in titles else ""
    if first_label.partition(":")[0].lower().endswith(_ENDINGS):
        return True
    numbers_rows = not table.titles[0] and table.texts(0, slice(1)) == ["1"]
    if numbers_rows and "Label" in titles:
        return True
    return len(titles & _MEASURES) > 1 or (not table.titles[0] and bool(titles & (_MEASURES | {"Slice"})))


def results_outlines(table: Table, options: Options) -> list[Record]:
    """Return the points of each image or slice, in the order in which they were measured."""
    labels = _texts(table, "Label")
    rows = _measured_rows(table, labels)
    _refuse_areas(table, rows)
    scenes = _scenes(table, labels, rows)
    check_count(len(scenes))
    depths = Counter(scene.title for scene in scenes)
    slice_labels = Counter(labels[own[0]].rpartition(":")[2] for own in scenes.values())
    points, flaws = _points(table)
    counters = _texts(table, "Counter")
    facts = {title: typed_cells(table, table.titles.index(title)) for title in _own_titles(table)}
    groups = joined_labels(table.texts(table.find(title, "label")) for title in options.label)
    records: list[Record] = []
    for scene, own in scenes.items():
        is_stack = depths[scene.title] > 1 or not {scene.slice, scene.frame} <= {"", "1"}
        name, image = _without_ending(scene.title), scene.title
        if is_stack:
            name = "_".join(filter(None, (name or "slice", scene.slice, scene.frame)))
            image = labels[own[0]].rpartition(":")[2]
            # Points that were measured all at once have the label of the slice that was then shown.
            image = "" if slice_labels[image] > 1 or image.isdecimal() else image
        keys = _rois([labels[row] for row in own], is_stack) or [counters[row] for row in own]
        traces = _traces(points, flaws, own, keys)
        if len(traces) > 1 and not (options.objects or options.wants_parts):
            raise Question(
                f"{name or 'it'} has the sets of points {listed(list(traces))}, which may be 'specimens' or"
                f" the 'parts' of one; say which with {option('objects')}",
                "objects",
            )
        constant = {
            title: cells[own[0]] for title, cells in facts.items() if len({cells[r] for r in own}) == 1
        }
        tag = Tag(name or None, table.place(own[0]), groups[own[0]] if groups else None, facts=constant)
        records.append(Specimen(tag, traces, Frame(y_down=True, image=image or None, traced_on=CALIBRATED)))
    return records


def _measured_rows(table: Table, labels: list[str]) -> list[int]:
    """Return the rows above any summary, by ImageJ's numbers: they may have been sorted since."""
    count = len(table) - len(_SUMMARY) if tuple(labels[-4:]) == _SUMMARY else len(table)
    if not table.titles[0]:
        numbers = table.numbers(0)[:count]
        if len(np.unique(numbers)) == count and np.isfinite(numbers).all():
            return np.argsort(numbers).tolist()
    return list(range(count))


def _scenes(table: Table, labels: list[str], rows: list[int]) -> dict[_Scene, list[int]]:
    """Return the rows of each. A label is the image's title, then any ROI's name, then any slice's label."""
    titles = {label: label.partition(":")[0] for label in set(labels)}
    keys = list(
        zip(map(titles.__getitem__, labels), _texts(table, "Slice"), _texts(table, "Frame"), strict=True)
    )
    scenes: dict[tuple[str, str, str], list[int]] = defaultdict(list)
    for row in rows:
        scenes[keys[row]].append(row)
    return {_Scene(*key): own for key, own in scenes.items()}


def _rois(labels: list[str], is_stack: bool) -> list[str]:
    """Return the name of each point's ROI, or none if all are of one."""
    names = {label: "".join(label.split(":")[1 : -1 if is_stack else 2]) for label in set(labels)}
    return [names[label] for label in labels] if len(set(names.values())) > 1 else []


def _points(table: Table) -> tuple[Floats, dict[int, Flaw]]:
    """Return the (rows, 2) points, and the flaw of each row that has a word for a number."""
    columns = [table.titles.index(title) for title in "XY"]
    points = table.matrix(columns)
    flaws = {
        row: Flaw(table.bad_cell(row, columns[axis]), table.place(row))
        for row, axis in np.argwhere(~np.isfinite(points)).tolist()
        if not table.is_missing(row, columns[axis])
    }
    return points, flaws | {
        row: Flaw(table.overlong_problem(), table.place(row)) for row in table.overlong_rows().tolist()
    }


def _own_titles(table: Table) -> list[str]:
    return [title for title in table.titles if title not in _MEASURES and title not in _OTHER_TITLES]


def _texts(table: Table, title: str) -> list[str]:
    return table.texts(table.titles.index(title)) if title in table.titles else [""] * len(table)


def _without_ending(title: str) -> str:
    return image_stem(title) if title.lower().endswith(_ENDINGS) else title


def _refuse_areas(table: Table, rows: list[int]) -> None:
    """A point has no area, so rows that each have their own are regions, and X and Y their centres."""
    areas = table.numbers(table.titles.index("Area"))[rows] if "Area" in table.titles else np.empty(0)
    if len(np.unique(areas[areas > 0])) > max(1, len(rows) / 3):
        raise InputError(
            "it has ImageJ's measurements of areas, whose X and Y are only their centres; give the ROIs or"
            " the masks. If the centres are your landmarks, delete the column Area"
        )


def _traces(points: Floats, flaws: dict[int, Flaw], rows: list[int], keys: list[str]) -> dict[str, Trace]:
    """Return an image's points. Their `keys`, which are ROIs or counters, name each point or each set."""

    def trace(own: list[int]) -> Trace:
        flaw = next((flaws[row] for row in own if row in flaws), None) if flaws else None
        return Trace(points[own], USUALLY_LANDMARKS, flaw=flaw)

    sets = dict.fromkeys(keys)
    are_automatic = any(not key or IMAGEJ_ROI_NAME.fullmatch(key) for key in sets)
    if len(sets) == 1 or (len(sets) == len(rows) and are_automatic):
        return {UNNAMED: trace(rows)}
    if len(sets) == len(rows):
        named = named_points(points[rows], tuple(keys), if_numbered="points")
        return {UNNAMED: named._replace(flaw=trace(rows).flaw)}
    by_key: dict[str, list[int]] = defaultdict(list)
    for key, row in zip(keys, rows, strict=True):
        by_key[key].append(row)
    return {str(n) if are_automatic else key: trace(own) for n, (key, own) in enumerate(by_key.items(), 1)}
