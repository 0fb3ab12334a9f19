"""Whether a part is a closed curve, an open one or loose points, where nobody has said."""

from collections.abc import Sequence

import numpy as np

from .._support.rows import spread_rows
from ..errors import Question, listed, notify
from .outlines import Outlines
from .packing import Floats
from .parts import UNNAMED, EndsLike, with_asked_ends
from .survey import Survey, survey_of

FEWEST_ON_A_CURVE = 30
"""Fewer points cannot show by their spacing that they were laid along a curve."""

_CHOICES = (
    "Set ends (--ends) to 'closed', 'fixed' (open, the ends correspond), 'free' (open, the ends are found)"
    " or 'points' (landmarks)"
)
_MOST_LANDMARKS = 1000
_FEW_CORNERS = 24  # A polygon with more may well have sharp ones.
_SPECIMENS_JUDGED = 15  # an odd number, for a vote
_POINTS_JUDGED = 60  # At this coarseness the steps of pixels and the tremor of a hand do not show.
_LEAST_LIKENESS = 0.7  # the correlation of two specimens. Points in no order have about 0.3.


def stated_ends(outlines: Outlines, ends: EndsLike) -> dict[str, str | None]:
    """Return for each part what the user or else the source says, and None where neither does."""
    usual = {True: "closed", False: "fixed", None: None}[outlines.closed]
    stated = {name: kind or usual for name, kind in with_asked_ends(outlines.parts, ends).items()}
    for name in outlines.from_masks:
        if stated.get(name) in ("fixed", "free"):
            raise cut_question(name)
    return stated


def cut_question(part: str) -> Question:
    """Return the error for the outlines of masks that are to be open curves."""
    return Question(
        f"{_those(part)} traced round masks, and so closed, with no first point. To model open curves, say"
        " where to cut them: read them with 'border', 'top', 'bottom', 'left' or 'right' for cut= (--cut)",
        "cut",
    )


def choose_ends(outlines: Outlines, ends: EndsLike) -> dict[str, str]:
    """Return the ends of each part: those that are stated, or else those that the points show."""
    return {
        name: kind or recognised_ends(outlines.part(name))
        for name, kind in stated_ends(outlines, ends).items()
    }


def recognised_ends(part: Outlines, survey: Survey | None = None) -> str:
    """Return "closed", "fixed" or "points" for a set of one part. Where that is in doubt, the error asks."""
    survey = survey or survey_of(part, None)
    # A gap is just the closing edge if it is like the other edges, or too small to matter.
    gaps = survey.end_gap / np.maximum(survey.longest_edge, 0.02 * survey.length).clip(1e-300)
    gaps[survey.enclosure < 1e-9] = np.inf
    # A polygon of a few corners can have a long closing edge.
    gaps /= 1 if np.median(part.counts) > 16 else 1.6
    closed = np.median(gaps) <= 1.3 and np.mean(gaps <= 2) >= 0.9
    those, count = _those(next(iter(part.parts))), part.counts[0, 0]
    if (part.counts == count).all() and 4 <= count <= _MOST_LANDMARKS:
        shapes = [part[row] for row in spread_rows(len(part), _SPECIMENS_JUDGED)]
        if not traces_curve(shapes[0]) and _likeness(shapes) >= _LEAST_LIKENESS:
            lines = [_corners(shape, closed) for shape in shapes]
            if 2 * sum(map(_crosses_itself, lines)) > len(lines):
                return "points"
            reversals = [np.sum(_turns(line, closed) > np.radians(120)) for line in lines]
            if count <= _FEW_CORNERS and np.median(reversals) > 1:
                raise Question(
                    f"cannot tell whether {those} landmarks or a curve: a line through the {count} points"
                    f" doubles back on itself. {_CHOICES}",
                    "ends",
                )
    if closed:
        if wide := [part.names[i] for i in np.flatnonzero(gaps > 3)]:
            notify(f"a straight edge closes the wide gap between the ends of {listed(wide)}")
        return "closed"
    if np.median(gaps) > 1.5 and np.mean(gaps > 1.3) >= 0.9:
        return "fixed"
    raise Question(
        f"cannot tell whether {those} closed or open: the ends are close on"
        f" {part.describe(gaps.argmin())} and far apart on {part.describe(gaps.argmax())}. {_CHOICES}",
        "ends",
    )


def traces_curve(points: Floats) -> bool:
    """Whether (n, 2) points plainly trace a curve: they are many, and even or smooth with no leap."""
    if len(points) < FEWEST_ON_A_CURVE:
        return False
    line = _corners(points[:: max(1, len(points) // _POINTS_JUDGED)], closed=False)
    steps = np.sort(abs(np.diff(line)))
    if len(steps) < 3:
        return False
    leap = steps[-1] / max(steps[len(steps) // 4], 1e-100)
    return bool(leap < 2 or (leap < 8 and np.quantile(_turns(line, closed=False), 0.9) < np.radians(20)))


def are_round_a_body(shapes: Sequence[Floats]) -> bool:
    """Whether equally many points closely correspond, and form a ring without a polygon's sharp corners."""
    if len(shapes) < 2 or _likeness(shapes[:_SPECIMENS_JUDGED]) < 0.9:
        return False
    ring = _corners(shapes[0], closed=True)
    steps = abs(np.diff(ring))
    if len(steps) < 3 or steps[-1] > 2 * steps[:-1].max():
        return False
    return bool(np.median(_turns(ring, closed=True)) < np.radians(60))


def _those(part: str) -> str:
    return "the outlines are" if part == UNNAMED else f"part {part!r} is"


def _normalised(points: Floats) -> np.ndarray:
    """Return (n, 2) points as complex numbers about their centre, of norm 1."""
    shape = points @ [1, 1j]
    shape -= shape.mean()
    shape /= max(abs(shape).max(), 1e-300)  # lest the squares overflow or vanish
    return shape / max(float(np.linalg.norm(shape)), 1e-300)


def _likeness(shapes: Sequence[Floats]) -> float:
    """Return the usual correlation of a specimen with the next, or with its mirror image."""
    own = np.array([_normalised(shape) for shape in shapes])
    others = np.roll(own, 1, axis=0)
    return float(np.median(np.maximum(abs((own * others).sum(1)), abs((own * others.conj()).sum(1)))))


def _corners(points: Floats, closed: bool) -> np.ndarray:
    """Return the complex line through points. Those that all but coincide are one corner."""
    shape = _normalised(points)
    line = np.append(shape, shape[0]) if closed else shape
    corners = line[np.append(True, abs(np.diff(line)) > 0.01 * shape.std())]
    return np.append(corners[:-1], line[-1])


def _turns(line: np.ndarray, closed: bool) -> np.ndarray:
    """Return the angle through which a line turns at each corner."""
    steps = np.diff(line)
    turns = abs(np.angle(steps * np.roll(steps, 1).conj()))
    return turns if closed else turns[1:]


def _crosses_itself(line: np.ndarray) -> bool:
    """Whether one of the longer steps of a line cuts another step. A finely traced loop does not count."""
    starts, steps = line[:-1], np.diff(line)
    longer = np.flatnonzero(abs(steps) > 0.1 * line.std())[:, None]
    cuts = _straddles(starts[longer], steps[longer], starts, steps)
    return bool((cuts & _straddles(starts, steps, starts[longer], steps[longer])).any())


def _straddles(
    start: np.ndarray, step: np.ndarray, other_start: np.ndarray, other_step: np.ndarray
) -> np.ndarray:
    """Whether the other step begins and ends on different sides of the line along a step."""
    before, after = ((step.conj() * (end - start)).imag for end in (other_start, other_start + other_step))
    return before * after < -1e-12 * abs(step * other_step) ** 2
