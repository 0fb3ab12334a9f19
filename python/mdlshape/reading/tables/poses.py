"""The tables of DeepLabCut and SLEAP: a row for each image, and an x and a y for each named landmark."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import InputError
from ...specimens.parts import UNNAMED
from ...specimens.point_names import numbers_of
from ..notes import Note
from ..options import Options
from ..records import Flaw, Frame, Record, Specimen, Tag, Trace, check_count, image_names, left_out
from .columns import joined_labels, joined_names, typed_cells
from .table import Table, comparable, unmerged
from .titles import LEVEL_MARK, words

_TITLE = re.compile(r"(.+)\.(x|y|z|score|likelihood)", re.DOTALL | re.IGNORECASE)
_SLEAP_ANIMAL = re.compile(r"(inst\d+)\.(.+)")
_SLEAP_TITLES = ("track", "frame_idx", "video_path", "video_idx")
_CUT_OFF = 0.6  # DeepLabCut's default pcutoff, below which it does not draw a point
_EMPTY = Note("rows with no landmark were left out")
_SCENERY = Note("landmarks of the individual 'single', which belong to no animal, were left out")
_UNSURE = Note(
    f"landmarks with a likelihood under {_CUT_OFF} were kept; to have them estimated, empty their cells"
)

Landmarks = dict[str, dict[str, int]]
"""The column of each coordinate of each landmark."""


def is_pose_table(titles: list[str]) -> bool:
    """Whether titles are those that `deeplabcut_titles` gives, or SLEAP's."""
    if ("frame", "idx") in map(words, titles):
        return any(title.endswith((".x", ".X")) for title in titles)
    return any(LEVEL_MARK in title for title in titles)


def pose_outlines(table: Table, options: Options) -> list[Record]:
    """Return a specimen for each animal in each row."""
    animals = _animals(table.titles)
    check_count(len(table) * len(animals))
    used = {column for landmarks in animals.values() for own in landmarks.values() for column in own.values()}
    tags, frames = _rows(table, [column for column in table.everything if column not in used], options)
    records: list[Record] = []
    if "single" in animals and len(animals) > 1:
        del animals["single"]
        records.append(left_out(_SCENERY, "single"))
    by_animal = {animal: _traces(table, landmarks) for animal, landmarks in animals.items()}
    for row, (tag, frame) in enumerate(zip(tags, frames, strict=True)):
        present = [(animal, *own) for animal, rows in by_animal.items() if (own := rows[row])]
        if not present:
            records.append(left_out(_EMPTY, tag.name))
        for animal, trace, notes in present:
            own_tag = tag
            if len(animals) > 1:
                own_tag = replace(
                    tag, name=f"{tag.name}_{animal}", facts={**(tag.facts or {}), "animal": animal}
                )
            own_tag.notes = notes
            records.append(Specimen(own_tag, {UNNAMED: trace}, frame))
    return records


def _animals(titles: list[str]) -> dict[str, Landmarks]:
    animals: dict[str, Landmarks] = {}
    for column, title in enumerate(titles):
        if not (match := _TITLE.fullmatch(title)):
            continue
        animal, _, landmark = comparable(match[1]).rpartition(LEVEL_MARK)
        if numbered := _SLEAP_ANIMAL.fullmatch(landmark):
            animal, landmark = numbered.groups()
        own = animals.setdefault(animal, {}).setdefault(landmark, {})
        if own.setdefault(match[2].lower(), column) != column:
            raise InputError(f"it has the {match[2]} of the landmark {landmark!r} twice")
    for animal, landmarks in animals.items():
        # SLEAP scores the whole instance too.
        animals[animal] = {name: own for name, own in landmarks.items() if own.keys() != {"score"}}
        for name, own in animals[animal].items():
            if "z" in own:
                raise InputError("it has x, y and z columns, and outlines are 2D")
            if not {"x", "y"} <= own.keys():
                raise InputError(f"the landmark {name!r} needs a column of x and one of y")
    return {animal: landmarks for animal, landmarks in animals.items() if landmarks}


def _rows(table: Table, free: list[int], options: Options) -> tuple[list[Tag], list[Frame]]:
    """Return who each row is, from SLEAP's frame and track, or from DeepLabCut's index."""
    rows, names = np.arange(len(table)), list[str]()
    files: Sequence[str | None] = [None] * len(table)
    facts = {
        _as_sleap_spells(table.distinct_titles[c]): typed_cells(table, c) for c in free if table.titles[c]
    }
    facts = {title: cells for title, cells in facts.items() if any(cell is not None for cell in cells)}
    if "frame_idx" in facts:
        names = _sleap_names(facts)
    elif index := [table.texts(column) for column in free if not table.titles[column]]:
        index[:-1] = map(unmerged, index[:-1])
        paths = ["/".join(filter(None, cells)) for cells in zip(*index, strict=True)]
        if all(path.isdecimal() and len(path) < 10 for path in paths):  # the frames of a film
            facts["frame_idx"] = list(map(int, paths))
            names = [f"frame_{path}" for path in paths]
        else:
            files, names = paths, list(map(image_names(paths).get, paths, paths))
    if chosen := table.find_names(options.name_column):
        names = [name or "" for name in joined_names(table, chosen, rows)]
    labels = joined_labels(table.texts(table.find(title, "label")) for title in options.label)
    tags = [
        Tag(
            names[row] if names else f"frame_{row}",
            table.place(row),
            labels[row] if labels else None,
            facts={title: cells[row] for title, cells in facts.items()},
        )
        for row in range(len(table))
    ]
    frames = {file: Frame(y_down=True, image=file or None) for file in files}
    return tags, [frames[file] for file in files]


def _as_sleap_spells(title: str) -> str:
    return spelt if (spelt := "_".join(words(title))) in _SLEAP_TITLES else title


def _sleap_names(facts: dict[str, list[Any]]) -> list[str]:
    """Return names of the film, the frame and the track, as far as those vary. A film becomes `video`."""
    names = [f"frame_{number}" for number in facts["frame_idx"]]
    films = list(map(str, facts.pop("video_path", None) or facts.pop("video_idx", None) or ()))
    if len(set(films)) > 1:
        facts["video"] = list(map(image_names(films).get, films, films))
        names = [f"{film}_{name}" for film, name in zip(facts["video"], names, strict=True)]
    if len(set(names)) == len(names):
        return names
    counts: dict[str, int] = {}
    for row, track in enumerate(facts.get("track") or [None] * len(names)):
        counts[names[row]] = number = counts.get(names[row], 0) + 1
        names[row] += f"_{number if track is None else track}"
    return names


def _traces(table: Table, landmarks: Landmarks) -> list[tuple[Trace, tuple[Note, ...]] | None]:
    """Return one animal's landmarks in each row with any notes on them, or None where it has none."""
    names = tuple(landmarks)
    if numbers := numbers_of(names):
        names = tuple(name for _, name in sorted(zip(numbers, names, strict=True)))
    columns = [landmarks[name][axis] for name in names for axis in "xy"]
    points = table.matrix(columns).reshape(len(table), -1, 2)
    flaws = dict.fromkeys(table.overlong_rows().tolist(), Flaw(table.overlong_problem()))
    for place, column in enumerate(columns):
        gaps = np.flatnonzero(np.isnan(table.numbers(column)))
        for row, text in zip(gaps.tolist(), table.texts(column, gaps), strict=True):
            if text and not table.is_missing(row, column):
                flaws.setdefault(
                    row, Flaw(f"{'xy'[place % 2]} of {names[place // 2]!r} is {text[:40]!r}, not a number")
                )
    unsure: np.ndarray = np.zeros(len(table), bool)
    if all("likelihood" in own for own in landmarks.values()):
        likelihoods = table.matrix(landmarks[name]["likelihood"] for name in names)
        # DeepLabCut fills the places of animals that it did not find with -1.
        points[(likelihoods < 0) | (points == -1).all(2)] = np.nan
        unsure = np.where(np.isnan(points[..., 0]), 1, likelihoods).min(1) < _CUT_OFF
    is_empty: Any = np.isnan(points.sum(2)).all(1)
    return [
        None
        if is_empty[row] and row not in flaws
        else (Trace(points[row], "points", names, flaws.get(row)), (_UNSURE,) if is_unsure else ())
        for row, is_unsure in enumerate(unsure.tolist())
    ]
