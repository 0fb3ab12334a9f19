"""tpsDig's files: for each specimen LM=, then any CURVES= or OUTLINES= of POINTS=, then its facts."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError, notify
from ...specimens.packing import Floats
from ..options import Options
from ..records import ESTIMATED, NO_POINTS, Record, Scale, check_count, image_stem
from .missing_curves import renumber_curves
from .numbers import numbers_by_line, numbers_in

_KEYWORD = re.compile(r"\n[ \t]*([A-Za-z][A-Za-z0-9]*)[ \t]*=([^\n]*)")
_COUNT = re.compile(r"([0-9]{1,12})(?:\s+(.*))?")
_ESTIMATES = re.compile(r"estimated((?: [0-9]{1,9})+)")  # as `write_tps` numbers them
_LEAST_PIXELS = 20  # nobody digitises anything narrower


@dataclass
class _Entry:
    """A keyword line, and the lines up to the next."""

    keyword: str
    value: str
    line: int
    body: str


@dataclass
class _Specimen:
    line: int
    facts: dict[str, str] = field(default_factory=dict)
    entries: list[_Entry] = field(default_factory=list)


def outlines(text: str, path: Path, options: Options) -> list[Record]:
    """Return each specimen's landmarks as a part, and every curve as one more, numbered from 1."""
    check_count(text.count("LM=") + text.count("lm="))
    specimens: list[_Specimen] = []
    for entry in _entries(text):
        if entry.keyword in ("LM", "LM3"):
            specimens.append(_Specimen(entry.line))
            specimens[-1].facts["ID"] = "".join(entry.value.split(maxsplit=1)[1:])
        elif not specimens:
            if entry.keyword in ("POINTS", "CURVES", "OUTLINES"):
                raise InputError(f"line {entry.line}: {entry.keyword}= comes before any LM=")
            continue
        specimens[-1].facts[entry.keyword] = entry.value
        specimens[-1].entries.append(entry)
    if not specimens:
        raise InputError("it has no LM= line, so it is not a TPS file")
    has_curves = any("POINTS" in specimen.facts for specimen in specimens)
    # Only of landmarks can some be missing, so a file without curves that has estimates is of landmarks.
    ends = "points" if has_curves or "COMMENT=estimated" in text else None
    records, curves = [], []
    for number, (specimen, name) in enumerate(zip(specimens, _names(specimens, options), strict=True), 1):
        try:
            parts = _parts(specimen, has_curves, ends)
        except InputError as fault:
            parts = [Record(problem=str(fault))]
        for part in parts:
            part.name, part.place, part.specimen, part.y_down = name, f"specimen {number}", number, False
            part.image = specimen.facts.get("IMAGE") or None
            if not (has_curves or options.wants_parts):
                part.part = None
        records += parts
        curves.append([part for part in parts if part.part not in (None, "landmarks")])
    if options.scale and not options.spacing:
        _judge_scales(records, path)
    if options.objects != "specimens":
        renumber_curves([some for some in curves if some], in_order_if_unclear=len(options.part) == 1)
    return records


def _judge_scales(records: list[Record], path: Path) -> None:
    """Some programs write real lengths and keep SCALE=. The specimens then seem to be a few pixels wide."""
    scaled = [(r.scale.x, r.points) for r in records[:200] if r.scale and r.scale.x != 1 and not r.problem]
    scaled = [(x, points) for x, points in scaled if len(points) > 1 and np.all(abs(points) < 1e100)]
    widths = np.array([np.ptp(points, axis=0).max() for _, points in scaled])
    if len(scaled) < 3 or np.mean((widths < _LEAST_PIXELS) & [(p % 1).any() for _, p in scaled]) <= 0.5:
        return
    # Specimens fill their photographs, so real lengths rise with SCALE, and numbers of pixels do not.
    lengths, scales = np.log(widths.clip(1e-100)), np.log([x for x, _ in scaled])
    if np.ptp(scales) > 0.1 and np.polyfit(scales, lengths, 1)[0] > 0.25:
        notify(f"{path}: the coordinates are real lengths already, so SCALE= was not applied again")
        for record in records:
            record.scale = record.scale and record.scale._replace(applied=True)
    else:
        notify(
            f"{path}: the coordinates look too small for pixels. If they are real lengths already, SCALE="
            " makes every size wrong; then give scale=False (--no-scale)"
        )


def _entries(text: str) -> Iterator[_Entry]:
    before, *pieces = _KEYWORD.split("\n" + text.rstrip("\x1a"))
    line = before.count("\n") + 1
    for keyword, value, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        yield _Entry(keyword.upper(), value.strip(), line, body)
        line += body.count("\n") + 1


def _names(specimens: list[_Specimen], options: Options) -> list[str | None]:
    """Unless told, prefer ID to IMAGE, except where it repeats or is only tpsDig's count from 0."""
    told = [title.upper() for title in options.name_column]
    ids = [specimen.facts["ID"] for specimen in specimens]
    images = [image_stem(specimen.facts.get("IMAGE", "")) for specimen in specimens]
    idle = len(set(ids)) < len(ids) or ids == [str(i) for i in range(len(ids))]
    if told == ["IMAGE"]:
        return [image or given or None for given, image in zip(ids, images, strict=True)]
    if told != ["ID"] and idle and all(images) and len(set(images)) == len(images):
        return list(images)
    return [given or image or None for given, image in zip(ids, images, strict=True)]


def _parts(specimen: _Specimen, has_curves: bool, ends: str | None) -> list[Record]:
    first, *rest = specimen.entries
    landmarks, curves = _points(first), []
    for group in _groups(rest):
        if len(group) - 1 != (count := _count(group[0])) and group[0].keyword != "LM":
            fault = f"curve {len(group)} is missing" if len(group) <= count else "there are more curves"
            raise InputError(f"line {group[0].line} says {group[0].keyword}={count}, but {fault}")
        curves += [(_points(entry), group[0].keyword == "OUTLINES" or None) for entry in group[1:]]
    if has_curves and not curves and not len(landmarks):
        raise InputError(f"it has no curve after line {specimen.line}, where other specimens have one")
    scale = _scale(specimen.facts.get("SCALE", ""))
    if estimates := _ESTIMATES.fullmatch(specimen.facts.get("COMMENT", "")):
        numbers = np.array(estimates[1].split(), int) - 1
        for points in landmarks, *(points for points, _ in curves):
            points[numbers[(numbers >= 0) & (numbers < len(points))]] = np.nan
            numbers -= len(points)
    block = _block(landmarks, "landmark", part="landmarks", on_request=has_curves, scale=scale)
    block.ends = ends
    known = landmarks if block.with_gaps is None else block.with_gaps
    shared: dict[str, Any] = {
        "landmarks": known if len(known) else None,
        "scale": scale,
        "usually_open": True,
    }
    parts = [
        _block(points, "point", closed=closed, part=str(number), **shared)
        for number, (points, closed) in enumerate(curves, 1)
    ]
    for part in (block, *parts) if estimates else ():
        part.notes = (ESTIMATED,)
    return [block, *parts] if len(landmarks) or not parts else parts


def _block(points: Floats, noun: str, **known: Any) -> Record:
    """Return a block of points, in which -1 -1 and NA stand for missing ones."""
    record = Record(points, **known)
    if not len(points) or points.min() > -1:
        return record
    missing = (points == -1).all(1) | np.isnan(points).any(1)
    if missing.all() and noun == "point":
        record.points = NO_POINTS
    elif missing.any():
        record.with_gaps = np.where(missing[:, None], np.nan, points)
        # In an outline that has other negative coordinates, -1 -1 is a point like the rest.
        if not (points[~missing] < 0).any():
            record.problem = f"{noun} {missing.argmax() + 1} is missing"
    return record


def _groups(entries: list[_Entry]) -> list[list[_Entry]]:
    """Return each CURVES= or OUTLINES= line with the POINTS= blocks below it."""
    groups: list[list[_Entry]] = []
    for entry in entries:
        if entry.keyword == "POINTS":
            groups = groups or [[_Entry("LM", "0", entry.line, "")]]
            groups[-1].append(entry)
            continue
        if entry.keyword in ("CHAIN", "RADII", "RADIIXY"):
            raise InputError(f"line {entry.line} has {entry.keyword}=; save the outline as x, y coordinates")
        if entry.keyword in ("CURVES", "OUTLINES"):
            groups.append([entry])
        if entry.keyword not in ("COMMENT", "VARIABLES") and re.search(r"\n[ \t]*[-.\d]", entry.body):
            raise InputError(f"the numbers after line {entry.line} have no LM= or POINTS= above them")
    return groups


def _count(entry: _Entry) -> int:
    if not (match := _COUNT.fullmatch(entry.value)):
        raise InputError(f"line {entry.line} says {entry.keyword}={entry.value[:40]}, which is not a count")
    return int(match[1])


def _points(entry: _Entry) -> Floats:
    count, body = _count(entry), entry.body
    numbers = numbers_in(body, entry.line)
    what = "points" if entry.keyword == "POINTS" else "landmarks"
    said = f"{entry.keyword}={count} on line {entry.line}"
    if entry.keyword == "LM3" or (0 < len(numbers) == 3 * count and body.strip().count("\n") == count - 1):
        raise InputError(f"the {what} after line {entry.line} are 3D, and outlines are 2D")
    if len(numbers) > 2 * count:
        raise InputError(
            f"at line {numbers_by_line(body, entry.line)[2 * count][0]} the points overrun {said}"
        )
    if len(numbers) < 2 * count:
        raise InputError(f"only {len(numbers) / 2:g} points follow {said}")
    return numbers.reshape(-1, 2)


def _scale(text: str) -> Scale | None:
    try:
        scale = float(0 if text.upper() in ("", "NA") else text.replace(",", "."))
    except ValueError:
        raise InputError(f"SCALE={text[:40]} is not a number") from None
    return Scale(scale, scale) if 0 < scale < math.inf else None
