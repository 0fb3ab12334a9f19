"""How many marks each curve of a specimen gets."""

from collections.abc import Mapping

import numpy as np

from .._support import defaults, limits
from .._support.arguments import checked_mark_count, whole_number
from ..errors import InputError
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Parts, check_part_names, points_along
from ..specimens.survey import survey_of

MarkCounts = int | Mapping[str, int]


def checked_mark_counts(n_marks: object, ends: Mapping[str, str]) -> int | dict[str, int]:
    """Return `n_marks` if it suits these parts. For one curve it is a power of two, as its nodes need."""
    if isinstance(n_marks, Mapping):
        check_part_names(n_marks, ends, "n_marks")
        return {
            str(name): whole_number(f"n_marks of part {name!r}", count, 4, limits.MARKS)
            for name, count in n_marks.items()
            if ends[str(name)] != "points"
        }
    if len(ends) == 1 and "points" not in ends.values():
        return checked_mark_count(n_marks)
    return whole_number("n_marks", n_marks, 4, limits.MARKS)


def lay_out_marks(outlines: Outlines, ends: Mapping[str, str], n_marks: MarkCounts, held: list[str]) -> Parts:
    """Return the parts with their marks. `held` names a curve once for each landmark that lies on it."""
    curves = [name for name, kind in ends.items() if kind != "points"]
    if isinstance(n_marks, Mapping):
        steps = [n_marks.get(name, defaults.N_MARKS) for name in curves]
    elif len(ends) == 1 or not curves:
        steps = [n_marks] * len(curves)
    else:
        fewest = 8 if 8 * len(curves) <= n_marks else 4
        least = np.array([max(fewest, 1 << held.count(name).bit_length()) for name in curves])
        steps = _shared_out(n_marks, _usual_lengths(outlines, {name: ends[name] for name in curves}), least)
    counts = {
        name: points_along(count, ends[name] == "closed") for name, count in zip(curves, steps, strict=True)
    }
    parts = Parts(ends, [counts.get(name) or outlines.point_count(name) for name in ends])
    limits.at_most(limits.ALL_MARKS, parts.mark_count, "marks", "each specimen")
    if parts.mark_count < 3:
        raise InputError(f"a shape needs at least 3 points, but these have {parts.mark_count}")
    return parts


def _usual_lengths(outlines: Outlines, curves: Mapping[str, str]) -> Floats:
    """Return the (curves,) lengths against each other, whatever the specimens' sizes."""
    logs = np.full((len(outlines), len(curves)), np.nan)
    for column, name in enumerate(curves):
        part = survey_of(outlines.part(name), 1)
        lengths = part.length + part.end_gap if curves[name] == "closed" else part.length
        logs[outlines.having(name), column] = np.log(lengths)
    logs = logs[np.isfinite(logs).any(1)]
    usual = np.zeros(len(curves))
    for _ in range(2):
        usual = np.nanmean(logs - np.nanmean(logs - usual, axis=1, keepdims=True), axis=0)
    return np.exp(usual.round(6))


def _shared_out(total: int, lengths: Floats, least: np.ndarray) -> list[int]:
    """Each further step goes to the curve whose steps are longest."""
    steps = least.copy()
    for _ in range(total - steps.sum()):
        steps[(lengths / (steps + 0.5)).argmax()] += 1
    return steps.tolist()
