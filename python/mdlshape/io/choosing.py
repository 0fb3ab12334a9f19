"""Choosing among the outlines that were found: by part, by label, and by soundness."""

from collections import Counter
from dataclasses import replace

import numpy as np

from .. import limits
from ..errors import InputError, listed, notify
from .found import Found
from .options import option


def choose_part(found: list[Found], part: str | None, skip_bad: bool) -> list[Found]:
    """Keep one part of each of a file's specimens. Different parts are never pooled."""
    sizes = {outline.part: len(outline.points) for outline in reversed(found) if outline.part is not None}
    if not sizes:
        return found
    parts = list(dict.fromkeys(outline.part for outline in found if outline.part is not None))
    usual = list(dict.fromkeys(o.part for o in found if o.part is not None and not o.spare))
    if part is None and len(usual) == 1:
        return [outline for outline in found if not outline.spare]
    if part not in parts:
        for outline in found:
            if outline.problem and outline.part is None and not skip_bad:
                raise InputError(outline.complaint())
        choices = ", ".join(f"{name} ({sizes[name]:,} points)" for name in parts[:12]) + ", ..." * (
            len(parts) > 12
        )
        cause = f"its specimens have {len(usual)} parts" if part is None else f"it has no part {part!r}"
        raise InputError(f"{cause}; pick one with {option('part')}: {choices}")
    served = {outline.specimen for outline in found if outline.part in (part, None)}
    chosen = []
    for outline in found:
        if outline.part in (part, None):
            chosen.append(outline)
        elif outline.specimen not in served:
            served.add(outline.specimen)
            chosen.append(replace(outline, problem=f"it has no part {part!r}"))
    return chosen


def choose_labels(found: list[Found], keep: tuple[str, ...], drop: tuple[str, ...]) -> list[Found]:
    """Keep or drop outlines by label. A bad outline whose label is unknown stays, to be reported."""
    if not keep and not drop:
        return found
    labels = Counter(outline.label for outline in found if outline.label is not None)
    has = f"the labels are {listed(list(labels), 10)}" if labels else "there are no labels"
    if absent := [label for label in keep if label not in labels]:
        raise InputError(f"no outline has the label {listed(absent)}; {has}")
    if absent := [label for label in drop if label not in labels]:
        notify(f"no outline has the label {listed(absent)}; {has}")
    return [
        outline
        for outline in found
        if (outline.label not in drop and (not keep or outline.label in keep))
        or (outline.problem and outline.label is None)
    ]


def choose_sound(found: list[Found], skip_bad: bool) -> list[Found]:
    """Refuse the first bad outline or, on request, leave them all out with a notice."""
    _find_problems([outline for outline in found if not outline.problem])
    bad = [outline for outline in found if outline.problem]
    if not bad:
        return found
    if len(bad) == len(found):
        raise InputError(bad[0].complaint())
    if not skip_bad:
        rest = "it" if len(bad) == 1 else f"it and {len(bad) - 1:,} more"
        raise InputError(f"{bad[0].complaint()}. To skip {rest}, give {option('skip_bad')}")
    for outline in bad:
        notify(f"skipped {outline.complaint()}")
    return [outline for outline in found if not outline.problem]


def _find_problems(found: list[Found]) -> None:
    for outline in found:
        points = outline.points
        if len(points) < 2:
            outline.problem = "it has only one point" if len(points) else "it has no points"
        elif len(points) > limits.VERTICES:
            outline.problem = f"it has {len(points):,} vertices; the limit is {limits.VERTICES:,}"
        elif not np.vdot(points, points) < limits.COORDINATE**2:
            row = np.argmin((abs(points) < limits.COORDINATE).all(1))
            outline.problem = (
                f"point {row + 1} is {tuple(points[row].tolist())}: missing, infinite or too large"
            )
        elif points[0, 0] == points[len(points) // 2, 0] and (points == points[0]).all():
            outline.problem = "all its points are the same"
