"""tpsDig's files: for each specimen LM=, then any CURVES= or OUTLINES= of POINTS=, then its facts."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...errors import InputError, notify
from ...specimens.ends import traces_curve
from ...specimens.packing import Floats
from ...specimens.parts import UNNAMED
from ..notes import ESTIMATED, Note
from ..options import Options
from ..records import (
    USUALLY_LANDMARKS,
    USUALLY_OPEN,
    Fault,
    Flaw,
    Frame,
    Record,
    Scale,
    Specimen,
    Tag,
    Trace,
    check_count,
    image_stem,
    specimens_in,
)
from .numbers import numbers_by_line, numbers_in

_KEYWORD = re.compile(r"\n[ \t]*([A-Za-z][A-Za-z0-9]*)[ \t]*=([^\n]*)")
_COUNT = re.compile(r"([0-9]{1,12})(?:\s+(.*))?")
_ESTIMATES = re.compile(r"estimated((?: [0-9]{1,9})+)")  # as `write_tps` numbers them
_LEAST_PIXELS = 20  # nobody digitises anything narrower
_BY_POINTS = Note(decision="Which curves were missing in {specimens} was told by the numbers of points.")
_SCALED_ALREADY = Note(
    decision="The coordinates were real lengths already, so their scale was not applied again."
)


@dataclass
class _Entry:
    """A keyword line, and the lines up to the next."""

    keyword: str
    value: str
    line: int
    body: str


@dataclass
class _Entries:
    line: int
    facts: dict[str, str] = field(default_factory=dict)
    entries: list[_Entry] = field(default_factory=list)


def outlines(text: str, path: Path, options: Options) -> list[Record]:
    """Return each specimen with its landmarks, and its curves as parts that are numbered from 1."""
    check_count(text.count("LM=") + text.count("lm="))
    specimens: list[_Entries] = []
    for entry in _entries(text):
        if entry.keyword in ("LM", "LM3"):
            specimens.append(_Entries(entry.line))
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
    ends = "points" if has_curves or "COMMENT=estimated" in text else USUALLY_LANDMARKS
    records: list[Record] = []
    for number, (entries, name) in enumerate(zip(specimens, _names(specimens, options), strict=True), 1):
        tag = Tag(name, f"specimen {number}")
        try:
            records.append(specimen := _specimen(entries, tag, ends, has_curves))
        except InputError as fault:
            records.append(Fault(str(fault), tag))
            continue
        if specimen.landmarks and not has_curves:
            specimen.parts = {"landmarks" if options.wants_parts else UNNAMED: specimen.landmarks}
            specimen.landmarks = None
    if options.scale and not options.spacing:
        _judge_scales(specimens_in(records), path)
    if has_curves and options.objects != "specimens":
        counts = [sum(entry.keyword == "POINTS" for entry in one.entries) for one in specimens]
        return _with_curves_numbered(records, counts, in_order_if_unclear=len(options.part) == 1)
    return records


def _with_curves_numbered(
    records: list[Record], counts: list[int], in_order_if_unclear: bool
) -> list[Record]:
    """Number the curves of specimens that have fewer than most, where their numbers of points tell which."""
    tally = Counter(count for count in counts if count)
    usual = max(tally, key=lambda count: (tally[count], count), default=0)
    layouts = {
        tuple(len(curve.points) for curve in specimen.parts.values())
        for specimen in specimens_in(records)
        if len(specimen.parts) == usual
    }
    sizes = layouts.pop() if len(layouts) == 1 else ()
    for row, (specimen, count) in enumerate(zip(records, counts, strict=True)):
        if not (isinstance(specimen, Specimen) and 0 < count < usual):
            continue
        curves = list(specimen.parts.values())
        if places := _only_places([len(curve.points) for curve in curves], sizes):
            specimen.parts = {str(place + 1): curve for place, curve in zip(places, curves, strict=True)}
            specimen.tag.notes += (_BY_POINTS,)
        elif not in_order_if_unclear:
            problem = (
                f"it has {count} of the {usual} curves, and which it lacks is unclear;"
                " write POINTS=0 in the place of a missing curve"
            )
            records[row] = Fault(problem, specimen.tag)
    return records


def _only_places(own: list[int], sizes: tuple[int, ...]) -> list[int]:
    """Return the places of some sizes among all, in order, if there is just one way to find them there."""
    forwards, backwards = iter(enumerate(sizes)), reversed(list(enumerate(sizes)))
    earliest = [next((place for place, size in forwards if size == wanted), -1) for wanted in own]
    latest = [next((place for place, size in backwards if size == wanted), -1) for wanted in reversed(own)]
    return earliest if earliest == latest[::-1] and -1 not in earliest else []


def _judge_scales(specimens: list[Specimen], path: Path) -> None:
    """Some programs write real lengths and keep SCALE=. The specimens then seem to be a few pixels wide."""
    scaled = [
        (one.frame.scale.x, np.concatenate([t.points for t in (one.landmarks, *one.parts.values()) if t]))
        for one in specimens[:200]
        if one.frame.scale and one.frame.scale.x != 1 and (one.parts or one.landmarks)
    ]
    scaled = [(x, points) for x, points in scaled if len(points) > 1 and np.all(abs(points) < 1e100)]
    widths = np.array([np.ptp(points, axis=0).max() for _, points in scaled])
    if len(scaled) < 3 or np.mean((widths < _LEAST_PIXELS) & [(p % 1).any() for _, p in scaled]) <= 0.5:
        return
    # Specimens fill their photographs, so real lengths rise with SCALE, and numbers of pixels do not.
    lengths, scales = np.log(widths.clip(1e-100)), np.log([x for x, _ in scaled])
    if np.ptp(scales) > 0.1 and np.polyfit(scales, lengths, 1)[0] > 0.25:
        notify(f"{path}: the coordinates are real lengths already, so SCALE= was not applied again")
        for specimen in specimens:
            if scale := specimen.frame.scale:
                specimen.frame = specimen.frame._replace(scale=scale._replace(applied=True))
                specimen.tag.notes += (_SCALED_ALREADY,)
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


def _names(specimens: list[_Entries], options: Options) -> list[str | None]:
    """Unless told, prefer ID to IMAGE, except where it repeats or is only tpsDig's count from 0."""
    told = [title.upper() for title in options.name_column]
    ids = [specimen.facts["ID"] for specimen in specimens]
    images = [image_stem(one.facts["IMAGE"]) if "IMAGE" in one.facts else "" for one in specimens]
    idle = len(set(ids)) < len(ids) or ids == [str(i) for i in range(len(ids))]
    if told == ["IMAGE"]:
        return [image or given or None for given, image in zip(ids, images, strict=True)]
    if told != ["ID"] and idle and all(images) and len(set(images)) == len(images):
        return list(images)
    return [given or image or None for given, image in zip(ids, images, strict=True)]


def _specimen(specimen: _Entries, tag: Tag, ends: str, has_curves: bool) -> Specimen:
    first, *rest = specimen.entries
    landmarks, curves = _points(first), []
    for group in _groups(rest):
        if len(group) - 1 != (count := _count(group[0])) and group[0].keyword != "LM":
            fault = f"curve {len(group)} is missing" if len(group) <= count else "there are more curves"
            raise InputError(f"line {group[0].line} says {group[0].keyword}={count}, but {fault}")
        curves += [
            (_points(entry), "closed" if group[0].keyword == "OUTLINES" else USUALLY_OPEN)
            for entry in group[1:]
        ]
    if has_curves and not curves and not len(landmarks):
        raise InputError(f"it has no curve after line {specimen.line}, where other specimens have one")
    if estimates := _ESTIMATES.fullmatch(specimen.facts.get("COMMENT", "")):
        numbers = np.array(estimates[1].split(), int) - 1
        for points in landmarks, *(points for points, _ in curves):
            points[numbers[(numbers >= 0) & (numbers < len(points))]] = np.nan
            numbers -= len(points)
        tag.notes = (ESTIMATED,)
    return Specimen(
        tag,
        {str(number): trace for number, curve in enumerate(curves, 1) if (trace := _curve(*curve))},
        _frame(specimen.facts.get("SCALE", ""), specimen.facts.get("IMAGE") or None),
        _block(landmarks, ends, "landmark") if len(landmarks) else None,
    )


def _curve(points: Floats, ends: str) -> Trace | None:
    """Return a curve, unless it has no points, or only missing ones."""
    if not len(points) or (not points.item(0) > -1 and _missing(points).all()):
        return None
    return _block(points, ends, "point")


def _missing(points: Floats) -> np.ndarray:
    return (points == -1).all(1) | np.isnan(points).any(1)


def _block(points: Floats, ends: str, noun: str) -> Trace:
    """Return a block of points, in which -1 -1 and NA stand for missing ones."""
    if points.min() > -1 or not (missing := _missing(points)).any():
        return Trace(points, ends)
    # In an outline that has other negative coordinates, -1 -1 is a point like the rest.
    is_negative = (points[~missing] < 0).any() and (abs(points) < 1e100).all()
    if is_negative and (noun == "point" or (ends != "points" and traces_curve(points))):
        return Trace(points, ends)
    gap = Flaw(f"{noun} {missing.argmax() + 1} is missing", is_gap=True)
    return Trace(np.where(missing[:, None], np.nan, points), ends, flaw=gap)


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


@lru_cache(16)
def _frame(text: str, image: str | None) -> Frame:
    try:
        scale = float(0 if text.upper() in ("", "NA") else text.replace(",", "."))
    except ValueError:
        raise InputError(f"SCALE={text[:40]} is not a number") from None
    return Frame(y_down=False, scale=Scale(scale, scale) if 0 < scale < math.inf else None, image=image)
