"""Bringing each specimen's parts into the form of their plans, and finding the specimens that cannot be."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..._support import limits
from ...errors import InputError, collected_notices
from ...specimens.ends import recognised_ends
from ...specimens.outlines import Outlines
from ...specimens.parts import UNNAMED
from ..options import Options
from ..records import NO_TRACE, Fault, Flaw, Record, Specimen, Trace
from .cutting import cut_open
from .landmarks import lined_up, without_codes
from .plans import SPECIMENS_JUDGED, Plan

_LARGEST_SQUARE = limits.COORDINATE**2
_TRACES_AT_ONCE = 256  # Their points stay in the cache, and one bad trace slows only these.
_IF_LANDMARKS = ". If the points are landmarks, of which some may be missing, set ends (--ends) to 'points'"


def conformed(records: Sequence[Record], plans: Mapping[str, Plan], options: Options) -> list[Record]:
    """Return the records, with each specimen's parts as their plans have them, or else as a fault."""
    records = list(records)
    ready = np.all([_are_ready(records, name, plan, options) for name, plan in plans.items()], axis=0)
    for row in np.flatnonzero(~ready).tolist():
        if isinstance(specimen := records[row], Specimen):
            records[row] = _conformed(specimen, plans, options)
    if options.skip_bad:
        for name, plan in plans.items():
            _find_unfit(records, name, plan, len(plans) > 1)
    return records


def own_trace(specimen: Specimen, name: str, several: bool) -> Trace | None:
    """Return a specimen's part. A lone curve is the only part of a set, whatever that is called."""
    return specimen.part(name) or (None if several else specimen.parts.get(UNNAMED))


def flaw_of(trace: Trace, loose: bool) -> Flaw | None:
    """Return what is wrong with a curve, or with `loose` points, which may be few and have gaps."""
    if trace.flaw and not (loose and trace.flaw.is_gap):
        return trace.flaw
    points = trace.points
    if loose and not np.vdot(points, points) < _LARGEST_SQUARE:
        points = np.where(np.isnan(points), 0, points)
    count = len(points)
    if count < (1 if loose else 2):
        return Flaw("it has only one point" if count else "it has no points")
    if count > limits.VERTICES:
        return Flaw(f"it has {count:,} vertices; the limit is {limits.VERTICES:,}")
    if not np.vdot(points, points) < _LARGEST_SQUARE:
        row = np.argmin((abs(points) < limits.COORDINATE).all(1))
        which = f"landmark {trace.point_names[row]!r}" if loose and trace.point_names else f"point {row + 1}"
        problem = f"{which} is {tuple(points[row].tolist())}: missing, infinite or too large"
        return Flaw(problem, is_gap=bool(np.isnan(points[row]).any()))
    if not loose and points.item(0) == points.item(count // 2, 0) and (points == points[0]).all():
        return Flaw("all its points are the same")
    return None


def _are_ready(records: list[Record], name: str, plan: Plan, options: Options) -> np.ndarray:
    """Return which specimens plainly have a part that needs no change. Nearly all do, so it goes in bulk."""
    if plan.codes or options.cut:
        return np.zeros(len(records), bool)
    traces = [one.parts.get(name, NO_TRACE) if isinstance(one, Specimen) else NO_TRACE for one in records]
    counts = np.array([0 if trace.flaw else len(trace.points) for trace in traces], int)
    ready = (counts >= 2) & (counts <= limits.VERTICES)
    if plan.ends == "points":
        ready = (counts == plan.size) & np.array([t.point_names == plan.point_names for t in traces], bool)
    rows = np.flatnonzero(ready & (counts > 0))
    ready[:] = False
    for first in range(0, len(rows), _TRACES_AT_ONCE):
        some = rows[first : first + _TRACES_AT_ONCE]
        points, stops = np.concatenate([traces[row].points for row in some.tolist()]), counts[some].cumsum()
        if np.vdot(points, points) < _LARGEST_SQUARE:
            has_length = points[stops - 1, 0] != points[stops - 1 - counts[some] // 2, 0]
            ready[some] = has_length | (plan.ends == "points")
    return ready


def _conformed(specimen: Specimen, plans: Mapping[str, Plan], options: Options) -> Record:
    parts, several = {}, len(plans) > 1
    for name, plan in plans.items():
        if (trace := own_trace(specimen, name, several)) is None:
            continue
        flaw = flaw_of(trace, plan.ends == "points")
        if not flaw and plan.ends == "points":
            trace = _as_landmarks(trace, plan, several)
            flaw = trace.flaw
        elif not flaw and options.cut and trace.ends == "closed" and plan.ends != "closed":
            trace = cut_open(trace, specimen.frame, options.cut)
            flaw = trace.flaw
        if flaw:
            if flaw.is_gap and plan.ends is None and plan.closed is None:
                flaw = flaw._replace(problem=flaw.problem + _IF_LANDMARKS)
            return _fault(specimen, name, flaw, several)
        parts[name] = trace
    if not parts:
        return Fault(f"it has no part {' or '.join(map(repr, list(plans)[:5]))}", specimen.tag)
    return Specimen(specimen.tag, parts, specimen.frame, None if "landmarks" in plans else specimen.landmarks)


def _as_landmarks(trace: Trace, plan: Plan, several: bool) -> Trace:
    trace = lined_up(trace._replace(flaw=None) if trace.flaw else trace, plan.point_names)
    if trace.flaw:
        return trace
    if len(trace.points) != plan.size:
        problem = f"it has {len(trace.points)} points where most have {plan.size}"
        return trace._replace(
            flaw=Flaw(f"{problem}. A missing landmark needs its place, as NA; for curves, set ends (--ends)")
        )
    if not plan.codes and np.vdot(trace.points, trace.points) >= 0:
        return trace
    points = without_codes(trace.points, plan.codes)
    is_empty = not several and np.isnan(points).all()
    return trace._replace(points=points, flaw=Flaw("all its points are missing") if is_empty else None)


def _fault(specimen: Specimen, part: str, flaw: Flaw, several: bool) -> Fault:
    tag = replace(specimen.tag, place=flaw.place or specimen.tag.place)
    if several:
        return Fault(f"in part {part!r}, {flaw.problem}", tag, noun="specimen")
    return Fault(flaw.problem, tag)


def _find_unfit(records: list[Record], name: str, plan: Plan, several: bool) -> None:
    """Put a fault in the place of each specimen whose curve could not be given marks."""
    from ...specimens.soundness import problems

    owners = {row: one for row, one in enumerate(records) if isinstance(one, Specimen) and name in one.parts}
    if plan.ends == "points" or not owners:
        return
    specimens = list(owners.values())
    curves = Outlines.from_arrays([one.parts[name].points for one in specimens], closed=plan.closed)
    causes = problems(curves, plan.ends)
    # Where nothing says what the points are, they decide: landmarks are never tangled, and rings need area.
    if plan.ends is None and plan.closed is None and (if_closed := problems(curves, "closed")):
        judged = list(range(min(len(specimens), SPECIMENS_JUDGED)))
        if _recognised(curves[judged]) == "points":
            return
        if _recognised(curves[[row for row in judged if row not in if_closed]]) == "closed":
            causes = if_closed
    rows = list(owners)
    for place, cause in causes.items():
        records[rows[place]] = _fault(specimens[place], name, Flaw(f"it {cause}"), several)


def _recognised(curves: Outlines) -> str | None:
    with collected_notices(), suppress(InputError):
        return recognised_ends(curves) if len(curves) else None
    return None
