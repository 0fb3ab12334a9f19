"""What each part is throughout a set: a closed curve, an open one, or landmarks with these names."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...errors import Question, collected_notices, listed, notify
from ...specimens.ends import FEWEST_ON_A_CURVE, are_round_a_body, cut_question, recognised_ends, traces_curve
from ...specimens.outlines import Outlines
from ...specimens.packing import Floats
from ...specimens.parts import CURVE_ENDS, ENDS, UNNAMED
from ...specimens.point_names import numbers_of
from ..notes import Note
from ..options import Options, option
from ..polygons import length
from ..records import NUMBERED, USUALLY_LANDMARKS, USUALLY_OPEN, Trace
from .landmarks import Owned, coded_points, common_names, missing_codes

SPECIMENS_JUDGED = 200
"""The first so many show what a part is. They are the same however a set is divided among workers."""

_LONGEST_CLOSING_STEP = 1.3  # times the longest other step
_CUTS = {
    **{side: f"their {side}most point" for side in ("top", "bottom", "left", "right")},
    "border": "the border of the image",
    "first": "their first point",
}


class Plan(NamedTuple):
    """One part of all the specimens.

    Attributes:
        ends: One of `ENDS`, or None if that is left to `closed` or to the points.
        closed: What the files say of the curves, if they agree.
        size: The number of landmarks, and `point_names` their names, if they have any.
        codes: The numbers that stand for missing landmarks.
        from_masks: Whether the curves were traced round masks.
        notes: On how all this was decided.
    """

    ends: str | None
    closed: bool | None = None
    size: int = 0
    point_names: tuple[str, ...] = ()
    links: tuple[tuple[str, str], ...] = ()
    codes: tuple[float, ...] = ()
    from_masks: bool = False
    notes: tuple[Note, ...] = ()


def plan_of(name: str, owned: Owned, options: Options, several: bool) -> Plan:
    """Return what a part is, from the user's word, the files', and last the points themselves."""
    kinds = {trace.ends for _, trace in owned}
    closed = {"closed": True, "fixed": False, "free": False}.get(_only(kinds) or "")
    stated = _stated(kinds, owned, several)
    ends, notes = options.ends_of(name, stated, several), tuple[Note, ...]()
    if options.cut and "closed" in kinds and ends in (None, stated):
        ends = options.ends_of(name, "fixed", several)
    if ends is None and closed is None:
        ends, notes = _shown_by_points(name, owned, kinds, options, several)
    if ends == "points":
        return landmark_plan(owned, options, notes)
    from_masks = any(trace.from_mask for _, trace in owned)
    if ends in ("fixed", "free") and options.cut and "closed" in kinds:
        return Plan(
            ends, False, notes=(Note(decision=f"Closed outlines were opened at {_CUTS[options.cut]}."),)
        )
    if ends in ("fixed", "free") and from_masks:
        raise cut_question(name)
    if ends is None and "closed" in kinds and kinds & {"fixed", "free"}:
        _notify_of_mixture(owned)
    return Plan(ends, closed, from_masks=from_masks, notes=notes)


def ask_about_ends(name: str, owned: Owned, plan: Plan) -> None:
    """Raise the question that the fit would, if nothing says what a part is and its points leave a doubt."""
    if plan.ends is None and plan.closed is None and (shapes := _sound_points(_judged(owned))):
        _recognised(name, shapes)


def _only(kinds: set[str | None]) -> str | None:
    return next(iter(kinds)) if len(kinds) == 1 else None


def _stated(kinds: set[str | None], owned: Owned, several: bool) -> str | None:
    """Return the ends that the files state. That a lone curve is closed or open goes into `closed`."""
    if "points" in kinds and kinds.isdisjoint(CURVE_ENDS):
        return "points"
    # One point, or two, make no curve.
    if several and all(len(trace.points) < 3 for _, trace in owned):
        return "points"
    kind = _only(kinds)
    return kind if kind in (ENDS if several else ("free",)) else None


def _shown_by_points(
    name: str, owned: Owned, kinds: set[str | None], options: Options, several: bool
) -> tuple[str | None, tuple[Note, ...]]:
    """Return the ends of a part for which its format has only a usual case, or none."""
    those = "The points" if name == UNNAMED else f"The points of part {name!r}"
    if kinds == {USUALLY_OPEN} and several:
        if np.median([_gap(trace.points) for trace in _judged(owned)]) >= _LONGEST_CLOSING_STEP:
            return "fixed", ()
        return "closed", (
            Note(decision=f"{those} come back to their start, and were read as a closed curve."),
        )
    if not kinds <= {None, NUMBERED, USUALLY_LANDMARKS}:
        return None, ()
    if not several and (options.drop_landmarks or options.links or options.missing):
        return "points", ()
    traces = _judged(owned)
    count, sharing = Counter(len(trace.points) for trace in traces).most_common(1)[0]
    usual = [trace for trace in traces if len(trace.points) == count]
    if USUALLY_LANDMARKS in kinds:
        # Without numbers to match them by, landmarks are equally many, but for slips.
        counts_vary = 3 * sharing <= len(traces) and not all(trace.point_names for trace in traces)
        if counts_vary or _are_curves([usual[0], usual[len(usual) // 2], usual[-1]]):
            return None, (Note(decision=f"{those} plainly trace a curve, and were not read as landmarks."),)
        return "points", ()
    if 2 * sharing <= len(traces) or _are_curves(usual[:1]):
        return None, ()
    coded = {row for rows in coded_points(usual).values() for row in rows}
    shapes = _sound_points([trace for row, trace in enumerate(usual) if row not in coded] or usual)
    is_body = NUMBERED in kinds and not several and count < FEWEST_ON_A_CURVE and are_round_a_body(shapes)
    if is_body or _need_lining_up(name, owned, shapes, options):
        decision = f"{those} correspond between specimens, and were read as landmarks."
        return "points", (Note("", decision, None if several else ("ends", "points")),)
    return None, ()


def _are_curves(traces: list[Trace]) -> bool:
    """Whether most traces plainly are curves, as far as they have points."""
    observed = (trace.points[(abs(trace.points) < 1e100).all(1)] for trace in traces)
    return 2 * sum(map(traces_curve, observed)) > len(traces)


def _need_lining_up(name: str, owned: Owned, shapes: list[Floats], options: Options) -> bool:
    """Whether points with numbers or gaps are landmarks, by the complete `shapes`. The fit judges others."""
    codes = missing_codes(owned, ask=False) if options.missing is None else ()
    lists = {trace.point_names for _, trace in owned}
    has_gaps = np.isnan(np.concatenate([trace.points for _, trace in owned])).any()
    may_have_gaps = has_gaps or (options.missing is None and coded_points([trace for _, trace in owned]))
    if len(shapes) > 2 and (may_have_gaps or lists != {()}):
        try:
            if _recognised(name, shapes) == "points":
                return True
        except Question:
            # The fit would ask too, but not of specimens that lack some points.
            if len(lists) > 1:
                raise
    if codes:
        raise Question(
            f"some points are at ({codes[0]}, {codes[0]}), beyond all others. If they are missing landmarks,"
            f" set ends (--ends) to 'points'; if they are places, give 'none' with {option('missing')}",
            "ends",
        )
    return False


def _recognised(name: str, shapes: list[Floats]) -> str:
    with collected_notices():
        return recognised_ends(Outlines.from_arrays([{name: points} for points in shapes]))


def landmark_plan(owned: Owned, options: Options, notes: tuple[Note, ...] = ()) -> Plan:
    """Return the plan of a part that is landmarks."""
    names = common_names(owned, options)
    count = len(names) or Counter(len(trace.points) for _, trace in owned).most_common(1)[0][0]
    if (
        names
        and not numbers_of(names)
        and (bare := [s.tag.name for s, trace in owned if not trace.point_names])
    ):
        notify(f"landmarks that have no names were taken to be {listed(names, 3)} in order: {listed(bare)}")
    codes = missing_codes(owned) if options.missing is None else options.missing
    if codes and options.missing is None:
        places = " and ".join(f"({code}, {code})" for code in codes)
        notify(
            f"landmarks at {places} were read as missing; if they are places, give 'none' with"
            f" {option('missing')}"
        )
        notes += (Note("", f"Landmarks at {places} were read as missing.", ("missing", codes)),)
    links = next((trace.links for _, trace in owned if trace.links), ())
    return Plan("points", None, count, names, links, codes, notes=notes)


def _judged(owned: Owned) -> list[Trace]:
    return [trace for _, trace in owned[:SPECIMENS_JUDGED]]


def _sound_points(traces: Sequence[Trace]) -> list[Floats]:
    return [t.points for t in traces if not t.flaw and len(t.points) > 1 and (abs(t.points) < 1e100).all()]


def _gap(points: Floats) -> float:
    """Return the distance between the ends of a curve, in its longest steps. Three points make no ring."""
    if len(points) < 4 or not (abs(points) < 1e100).all():
        return np.inf
    return length(points[[0, -1]]) / max(np.hypot(*np.diff(points, axis=0).T).max(), 1e-300)


def _notify_of_mixture(owned: Owned) -> None:
    closed = [specimen.tag.name for specimen, trace in owned if trace.ends == "closed"]
    unclosed = [specimen.tag.name for specimen, trace in owned if trace.ends in ("fixed", "free")]
    kind, names = ("closed", closed) if len(closed) < len(unclosed) else ("open", unclosed)
    notify(f"the set mixes closed and open outlines; the {kind} ones are {listed(names)}")
