"""Finding the outlines that cannot be used, and the landmarks that are merely missing."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ..._support import limits
from ..._support.rows import spread_rows
from ...errors import InputError
from ...specimens.outlines import Outlines
from ..options import Options
from ..records import Record, by_part, sound

_SPECIMENS_JUDGED = 200
_LARGEST_SQUARE = limits.COORDINATE**2
_IF_LANDMARKS = ". If the points are landmarks, of which some may be missing, set ends (--ends) to 'points'"


def find_problems(records: list[Record], options: Options) -> None:
    """Give each bad specimen its problem, and mark the parts that are loose points."""
    specimens = [r for r in records if r.is_outline and (not r.problem or r.with_gaps is not None)]
    parts = by_part(specimens)
    for name, some in parts.items():
        most = max([len(record.points) for record in some], default=0)
        # A wide table has room for the longest of all parts.
        for record in some:
            if record.with_gaps is not None and len(record.with_gaps) > most:
                gapless = len(record.points) == most and not record.problem
                record.with_gaps = None if gapless else record.with_gaps[:most]
        stated = {record.ends for record in some}
        if len(parts) > 1 and most < 3:
            stated = {"points"}
        ends = options.ends_of(name, stated.pop() if len(stated) == 1 else None, len(parts) > 1)
        for record in sound(some):
            check_points(record, ends == "points")
        if ends == "points" or (ends is None and _are_landmarks_with_gaps(some)):
            _take_as_landmarks(some, len(parts) == 1)
        elif options.skip_bad and (rest := sound(some)):
            _find_unfit(rest, ends)
    for specimen in specimens:
        for part in specimen.parts:
            if part.problem and not specimen.problem:
                specimen.place, specimen.problem = part.place, f"in part {part.part!r}, {part.problem}"


def check_points(record: Record, loose: bool) -> None:
    """Give a record the problem that its points have, if any. Loose ones may be few, and some missing."""
    points = record.points[~np.isnan(record.points).any(1)] if loose else record.points
    count = len(points)
    if loose and count < len(record.points) and record.with_gaps is None:
        record.with_gaps = record.points
    if count < 2 - loose:
        record.problem = "it has only one point" if count else "it has no points"
    elif count > limits.VERTICES:
        record.problem = f"it has {count:,} vertices; the limit is {limits.VERTICES:,}"
    elif not np.vdot(points, points) < _LARGEST_SQUARE:
        row = np.argmin((abs(points) < limits.COORDINATE).all(1))
        record.problem = f"point {row + 1} is {tuple(points[row].tolist())}: missing, infinite or too large"
        if record.with_gaps is None and np.isnan(points).any():
            record.with_gaps = points
    elif points.item(0) == points.item(count // 2, 0) and not loose and (points == points[0]).all():
        record.problem = "all its points are the same"


def _as_landmarks(record: Record) -> np.ndarray:
    return record.points if record.with_gaps is None else record.with_gaps


def _are_landmarks_with_gaps(records: Sequence[Record]) -> bool:
    """Whether equally many points, of which some are missing, plainly follow no curve. In doubt, ask."""
    gapped = [record for record in records if record.with_gaps is not None]
    if not gapped or any(record.closed is not None for record in records):
        return False
    if len({len(_as_landmarks(record)) for record in records}) > 1:
        return False
    whole = [record for record in sound(records) if record.with_gaps is None]
    # Outlines of many lengths fill up a table too, but few of them are then complete.
    if len(whole) > 2 and len(whole) >= len(sound(gapped)):
        try:
            if _recognised(whole) == "points":
                return True
        except InputError:
            for record in sound(gapped):
                record.problem = "it has fewer points than the others"
    for record in gapped:
        record.problem = record.problem and record.problem + _IF_LANDMARKS
    return False


def _recognised(records: Sequence[Record]) -> str:
    from ...specimens.ends import recognised_ends

    rows = spread_rows(len(records), _SPECIMENS_JUDGED)
    return recognised_ends(Outlines.from_arrays([records[i].points for i in rows]))


def _take_as_landmarks(records: Sequence[Record], alone: bool) -> None:
    for record in records:
        record.ends = "points"
        if record.with_gaps is not None:
            missing = np.isnan(record.with_gaps).any(1, keepdims=True)
            points = np.where(missing, np.nan, record.with_gaps)
            if not (abs(points) >= limits.COORDINATE).any():
                record.points = points
                record.problem = "all its points are missing" if missing.all() and alone else None
    counts = Counter(len(record.points) for record in sound(records))
    for record in sound(records) if len(counts) > 1 else ():
        if len(record.points) != (usual := counts.most_common(1)[0][0]):
            record.problem = (
                f"it has {len(record.points)} points where most have {usual}; a missing one needs its place,"
                " as NA"
            )


def _find_unfit(records: list[Record], ends: str | None) -> None:
    """Find the curves that could not be given marks."""
    from ...specimens.soundness import problems

    kinds = {record.closed for record in records}
    closed = kinds.pop() if len(kinds) == 1 else None
    outlines = Outlines.from_arrays([record.points for record in records], closed=closed)
    causes = problems(outlines, ends)
    # Where nothing says what the points are, they decide: landmarks are never tangled, and rings need area.
    if ends is None and closed is None and (if_closed := problems(outlines, "closed")):
        rest = [record for i, record in enumerate(records) if i not in if_closed]
        with suppress(InputError):
            if _recognised(records) == "points":
                return
        with suppress(InputError):
            if rest and _recognised(rest) == "closed":
                causes = if_closed
    for i, cause in causes.items():
        records[i].problem = f"it {cause}"
