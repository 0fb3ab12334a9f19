"""ImageJ's Results table, when points were measured: a row for each, with its image in the column Label."""

from collections import Counter
from pathlib import PureWindowsPath

import numpy as np

from ...errors import InputError, Question, listed
from ...specimens.frames import CALIBRATED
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


def is_results_table(table: Table) -> bool:
    """Whether a table has ImageJ's titles, and no column of the user's that names specimens or points."""
    titles = set(table.titles)
    if not {"X", "Y"} <= titles or any(role(t) in ("name", "order", "part") for t in _own_titles(table)):
        return False
    if "Label" in titles and table.texts(table.titles.index("Label"), slice(1))[0].partition(":")[
        0
    ].lower().endswith(_ENDINGS):
        return True
    return len(titles & _MEASURES) > 1 or (not table.titles[0] and bool(titles & (_MEASURES | {"Slice"})))


def results_outlines(table: Table, options: Options) -> list[Record]:
    """Return the points of each image or slice, in the order in which they were measured."""
    labels, rows = _texts(table, "Label"), list(range(len(table)))
    if tuple(labels[-4:]) == _SUMMARY:
        del rows[-4:]
    _refuse_areas(table, rows)
    numbers = table.numbers(0)[rows]
    # The rows may have been sorted since.
    if not table.titles[0] and len(np.unique(numbers)) == len(rows) and np.isfinite(numbers).all():
        rows = np.argsort(numbers).tolist()
    places = list(zip(_texts(table, "Slice"), _texts(table, "Frame"), strict=True))
    scenes: dict[tuple[str, tuple[str, str]], list[int]] = {}
    for row in rows:
        scenes.setdefault((labels[row].partition(":")[0], places[row]), []).append(row)
    check_count(len(scenes))

    depths, points = Counter(title for title, _ in scenes), table.matrix(map(table.titles.index, "XY"))
    slice_labels = Counter(labels[own[0]].rpartition(":")[2] for own in scenes.values())
    counters, records = _texts(table, "Counter"), list[Record]()
    facts = {title: typed_cells(table, table.titles.index(title)) for title in _own_titles(table)}
    groups = joined_labels(table.texts(table.find(title, "label")) for title in options.label)
    for (title, place), own in scenes.items():
        # A label is the image's title, then any name of the ROI, and then in a stack the slice's label.
        is_stack = depths[title] > 1 or not set(place) <= {"", "1"}
        rois = ["".join(labels[row].split(":")[1 : -1 if is_stack else 2]) for row in own]
        name, image = _without_ending(title), title
        if is_stack:
            name = "_".join(filter(None, (name or "slice", *place)))
            image = labels[own[0]].rpartition(":")[2]
            # Points that were measured all at once have the label of the slice that was then shown.
            image = "" if slice_labels[image] > 1 or image.isdecimal() else image
        traces = _traces(table, points, own, rois if len(set(rois)) > 1 else [counters[row] for row in own])
        if len(traces) > 1 and not (options.objects or options.wants_parts):
            raise Question(
                f"{name or 'it'} has the sets of points {listed(list(traces))}, which may be 'specimens' or"
                f" the 'parts' of one; say which with {option('objects')}",
                "objects",
            )
        tag = Tag(name or None, table.place(own[0]), groups[own[0]] if groups else None)
        tag.facts = {
            column: cells[own[0]] for column, cells in facts.items() if len({cells[r] for r in own}) == 1
        }
        records.append(Specimen(tag, traces, Frame(y_down=True, image=image or None, traced_on=CALIBRATED)))
    return records


def _own_titles(table: Table) -> list[str]:
    return [title for title in table.titles if title not in _MEASURES and title not in _OTHER_TITLES]


def _texts(table: Table, title: str) -> list[str]:
    return table.texts(table.titles.index(title)) if title in table.titles else [""] * len(table)


def _without_ending(title: str) -> str:
    return image_stem(title) if title.lower().endswith(_ENDINGS) else PureWindowsPath(title).name


def _refuse_areas(table: Table, rows: list[int]) -> None:
    """A point has no area, so areas that vary are those of regions, and X and Y only their centres."""
    areas = table.numbers(table.titles.index("Area"))[rows] if "Area" in table.titles else np.empty(0)
    if len(np.unique(areas[areas > 0])) > 1:
        raise InputError(
            "it has ImageJ's measurements of areas, whose X and Y are only their centres; give the ROIs or"
            " the masks. If the centres are your landmarks, delete the column Area"
        )


def _traces(table: Table, points: np.ndarray, rows: list[int], keys: list[str]) -> dict[str, Trace]:
    """Return an image's points. Their `keys`, which are ROIs or counters, name each point or each set."""
    sets: dict[str, list[int]] = {}
    for key, row in zip(keys, rows, strict=True):
        sets.setdefault(key, []).append(row)
    are_automatic = any(not key or IMAGEJ_ROI_NAME.fullmatch(key) for key in sets)
    if len(sets) in (1, len(rows)):
        trace = Trace(points[rows], USUALLY_LANDMARKS)
        if len(sets) > 1 and not are_automatic:
            trace = named_points(trace.points, tuple(sets), if_numbered="points")
        return {UNNAMED: trace._replace(flaw=_flaw(table, points, rows))}
    return {
        str(number) if are_automatic else key: Trace(
            points[own], USUALLY_LANDMARKS, flaw=_flaw(table, points, own)
        )
        for number, (key, own) in enumerate(sets.items(), 1)
    }


def _flaw(table: Table, points: np.ndarray, rows: list[int]) -> Flaw | None:
    for place, axis in np.argwhere(~np.isfinite(points[rows])).tolist():
        row, column = rows[place], table.titles.index("XY"[axis])
        if not table.is_missing(row, column):
            return Flaw(table.bad_cell(row, column), table.place(row))
    return None
