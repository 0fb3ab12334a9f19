"""Packing specimens into one set, in the unit, the direction of y and the parts that were agreed."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import InputError, listed, notify
from ...specimens.frames import EITHER, STORED, UPRIGHT, Frames
from ...specimens.outlines import Outlines
from ...specimens.packing import Floats
from ...specimens.parts import UNNAMED
from ...specimens.point_names import numbered_names
from ..notes import Note, decisions_of
from ..options import Options, option
from ..records import NO_TRACE, Fault, Frame, Record, Specimen, by_frame, specimens_in
from ..units import DEGREES, flattened, scale_factors
from .agreement import Agreement, points_down
from .landmarks import without_codes
from .naming import distinct_names, facts_of, labels_of
from .plans import Plan

_SKIPPED = Note(decision="We left out {specimens} that could not be read or used.")
_NO_SCALE = Note(
    "specimens that have no scale are modelled, but have no size",
    "There was no scale, and so no size, for {specimens}.",
)


def assemble(
    records: Sequence[Record], agreed: Agreement, options: Options, sources: tuple[Path, ...]
) -> tuple[Outlines, Counter[Note]]:
    """Pack the specimens among `conformed` records, and report the rest. Count who carries each note."""
    noted: dict[Note, list[str | None]] = defaultdict(list)
    for fault in _reported_faults(records, options.skip_bad):
        noted[_SKIPPED].append(fault.tag.name)
    for record in records:
        if record.tag.notes and not isinstance(record, Fault):
            for note in record.tag.notes:
                noted[note].append(record.tag.name)
    if not (specimens := specimens_in(records)):
        outlines = Outlines.from_arrays([], sources=sources)
    else:
        outlines = _packed(specimens, agreed, options, sources)
        way = "down" if agreed.y_down else "up"
        negated = Note(
            f"y was negated, to point {way} as in the first input",
            f"The y axis of {{specimens}} was reversed to point {way}, as in the other files.",
        )
        for note, rows in (negated, outlines.frames.maps[:, 1, 1] < 0), (_NO_SCALE, outlines.frames.unscaled):
            noted[note] += [outlines.names[row] for row in np.flatnonzero(rows)]
    for note, names in noted.items():
        if note.notice and names:
            notify(f"{note.notice}: {listed(names)}")
    tally = Counter({note: len(names) for note, names in noted.items() if names})
    return outlines, Counter(dict.fromkeys(agreed.notes, len(outlines))) + tally


def finished(outlines: Outlines, tally: Counter[Note], count: int, options: Options) -> Outlines:
    """Return some of a set of `count` with its decisions and links, and less any unwanted landmarks."""
    decisions, decided = decisions_of(tally, count)
    if decisions:
        outlines = replace(outlines, decisions=decisions, decided=decided)
    if not len(outlines):
        return outlines
    if isinstance(options.links, Path):
        from ..links import with_links_from

        outlines = with_links_from(options.links, outlines, options.encoding)
    elif options.links:
        outlines = outlines.with_links(options.links)
    return outlines.without_landmarks(options.drop_landmarks) if options.drop_landmarks else outlines


def _reported_faults(records: Sequence[Record], skip_bad: bool) -> list[Fault]:
    """Refuse the first bad outline or, on request, give a notice of each."""
    faults = [record for record in records if isinstance(record, Fault)]
    if faults and not skip_bad:
        rest = "it" if len(faults) == 1 else f"it and {len(faults) - 1:,} more"
        raise InputError(f"{faults[0].complaint()}. To skip {rest}, give {option('skip_bad')}")
    for fault in faults:
        notify(f"skipped {fault.complaint()}")
    return faults


def _packed(
    specimens: list[Specimen], agreed: Agreement, options: Options, sources: tuple[Path, ...]
) -> Outlines:
    traces = [specimen.parts.get(name, NO_TRACE) for specimen in specimens for name in agreed.plans]
    counts = np.array([len(trace.points) for trace in traces], np.int64).reshape(len(specimens), -1)
    points, totals = np.concatenate([trace.points for trace in traces], dtype=float), counts.sum(1)
    framed = by_frame(specimens)
    frames, places = [one.frame for one in framed], {id(one.frame): place for place, one in enumerate(framed)}
    frame_of = np.array([places[id(specimen.frame)] for specimen in specimens])
    from_corner = np.array([frame.corner_origin for frame in frames])[frame_of]
    if from_corner.any() and not agreed.corner_origin:
        points[np.repeat(from_corner, totals)] -= 0.5
    stops = totals.cumsum()
    for row in np.flatnonzero(np.array([frame.scale == DEGREES for frame in frames])[frame_of]):
        own = slice(stops[row] - totals[row], stops[row])
        points[own] = flattened(points[own])

    factors, scales, unscaled = (
        own[frame_of] for own in scale_factors([f.scale for f in frames], agreed.unit)
    )
    turned = np.array([points_down(one, options.y_axis) != agreed.y_down for one in framed])[frame_of]
    factors[turned, 1] *= -1
    scales[turned, 1] *= -1
    landmarks = None if agreed.landmarks is None else _landmarks(specimens, agreed.landmarks)
    if (factors != 1).any():
        with np.errstate(over="ignore"):
            points *= np.repeat(factors, totals, axis=0)
            landmarks = None if landmarks is None else landmarks * factors[:, None]

    widths, heights = np.array([frame.image_size for frame in frames], float)[frame_of].T
    tags, plans = [specimen.tag for specimen in specimens], _renamed(agreed.plans, options)
    at_border = None
    if agreed.knows_border:
        at_border = np.array([trace.at_border for trace in traces], bool).reshape(counts.shape).max(1)
    upright = Frames.of(
        len(specimens),
        y_down=agreed.y_down,
        unit=agreed.unit.name,
        unscaled=unscaled,
        scales=scales,
        pixel_centres=np.full(len(specimens), 0.5 if agreed.corner_origin else 0),
        image_heights=heights,
        image_widths=widths,
    )
    outlines = Outlines(
        points,
        np.append(0, counts.cumsum()),
        distinct_names(tags, agreed.naming),
        labels=labels_of(tags, agreed.naming),
        facts=facts_of(specimens, agreed.naming),
        parts={name: plan.ends for name, plan in plans.items()},
        closed=next(iter(plans.values())).closed if len(plans) == 1 else None,
        landmarks=landmarks,
        at_border=at_border,
        frames=_with_bases(upright, frames, frame_of, options),
        sources=sources,
        from_masks=[name for name, plan in plans.items() if plan.from_masks],
        point_names={
            name: _spelt(name, plan.point_names) for name, plan in plans.items() if plan.point_names
        },
    )
    return _with_links_of_files(outlines, plans)


def _with_bases(packed: Frames, frames: list[Frame], frame_of: np.ndarray, options: Options) -> Frames:
    """Add what the files, or else the user, say of the images that the specimens were traced on."""
    asked = {"upright": UPRIGHT, "stored": STORED, None: EITHER}[options.traced_on]
    if asked or any(frame.traced_on != EITHER for frame in frames):
        bases = np.array([asked or frame.traced_on for frame in frames], np.int8)
        packed = replace(packed, traced_on=bases[frame_of])
    if any(frame.orientation != 1 for frame in frames):
        packed = replace(packed, orientations=np.array([f.orientation for f in frames], np.int8)[frame_of])
    if any(frame.to_patient for frame in frames):
        planes = np.reshape([frame.to_patient or (np.nan,) * 9 for frame in frames], (-1, 3, 3))
        packed = replace(packed, to_patient=planes[frame_of])
    return packed


def _renamed(plans: dict[str, Plan], options: Options) -> dict[str, Plan]:
    """An only part has no name, like plain arrays, unless `ends` gives it one."""
    if len(plans) > 1:
        return plans
    ((name, plan),) = plans.items()
    asked = list(options.ends) if isinstance(options.ends, Mapping) else []
    return {name if name in asked else asked[0] if len(asked) == 1 else UNNAMED: plan}


def _spelt(part: str, names: tuple[str, ...]) -> list[str]:
    bare = all(name.isascii() and name.isdecimal() and len(name) < 10 for name in names)
    return numbered_names(part, list(map(int, names))) if bare else list(names)


def _with_links_of_files(outlines: Outlines, plans: dict[str, Plan]) -> Outlines:
    if not any(plan.links for plan in plans.values()):
        return outlines
    loose = {name: plan for name, plan in plans.items() if plan.ends == "points"}
    parts, links = outlines.laid_out(dict.fromkeys(loose, "points"), (p.size for p in loose.values())), []
    for name, plan in loose.items():
        marks = dict(zip(plan.point_names, parts.mark_names[parts[name]], strict=False))
        links += [(marks[a], marks[b]) for a, b in plan.links if a in marks and b in marks]
    return replace(outlines, links=links)


def _landmarks(specimens: list[Specimen], plan: Plan) -> Floats:
    missing = np.full((plan.size, 2), np.nan)
    points = np.concatenate([one.landmarks.points if one.landmarks else missing for one in specimens])
    return without_codes(points, plan.codes).reshape(len(specimens), plan.size, 2)
