"""Choosing among the outlines that were found: by part, by label, and by soundness."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from .._support import limits
from ..errors import InputError, listed, notify
from ..specimens.outlines import Outlines
from .options import Options, option
from .records import Record


def choose_part(records: list[Record], part: str | None, skip_bad: bool) -> list[Record]:
    """Keep one part of each of a file's specimens. Different parts are never pooled."""
    sizes = {outline.part: len(outline.points) for outline in reversed(records) if outline.part is not None}
    if not sizes:
        return records
    parts = list(dict.fromkeys(outline.part for outline in records if outline.part is not None))
    usual = list(dict.fromkeys(o.part for o in records if o.part is not None and not o.spare))
    if part is None and len(usual) == 1:
        return [outline for outline in records if not outline.spare]
    if part not in parts:
        for outline in records:
            if outline.problem and outline.part is None and not skip_bad:
                raise InputError(outline.complaint())
        choices = ", ".join(f"{name} ({sizes[name]:,} points)" for name in parts[:12]) + ", ..." * (
            len(parts) > 12
        )
        cause = f"its specimens have {len(usual)} parts" if part is None else f"it has no part {part!r}"
        raise InputError(f"{cause}; pick one with {option('part')}: {choices}")
    served = {outline.specimen for outline in records if outline.part in (part, None)}
    chosen = []
    for outline in records:
        if outline.part in (part, None):
            chosen.append(outline)
        elif outline.specimen not in served:
            served.add(outline.specimen)
            chosen.append(replace(outline, problem=f"it has no part {part!r}"))
    return chosen


def choose_outlines(records: list[Record], options: Options) -> None:
    """Mark what the options leave out as no outline, and find the problems of the rest."""
    for outline in records:
        unwanted = outline.label in options.drop or (options.keep and outline.label not in options.keep)
        # A bad outline whose label is unknown stays, to be reported.
        if unwanted and not (outline.problem and outline.label is None):
            outline.is_outline, outline.notes = False, ()
        elif outline.at_border and options.skip_border:
            outline.is_outline, outline.notes = False, ("objects that the border cuts were left out",)
        elif outline.at_border:
            outline.notes += (
                f"objects touch the border of their image, which {option('skip_border')} leaves out",
            )
    _find_problems(sound(records))
    if options.skip_bad and options.part != "landmarks" and (rest := sound(records)):
        _find_unfit(rest, options.ends)


def sound(records: list[Record]) -> list[Record]:
    """Return the outlines that have no problem."""
    return [outline for outline in records if outline.is_outline and not outline.problem]


def check_choices(records: list[Record], options: Options, sources: tuple[Path, ...]) -> None:
    """Refuse a whole input that lacks what the options pick, or of which nothing is left."""
    if options.part not in (None, "1") and all(o.part is None and not o.problem for o in records):
        raise InputError(f"{option('part')} is {options.part!r}, but the input has no parts")
    if options.label is not None and all(o.label is None and not o.problem for o in records):
        notify(f"{option('label')} picks a column or a property, and the input has none")
    labels = dict.fromkeys(outline.label for outline in records if outline.label is not None)
    has = f"the labels are {listed(list(labels), 10)}" if labels else "there are no labels"
    if absent := [label for label in options.keep if label not in labels]:
        raise InputError(f"no outline has the label {listed(absent)}; {has}")
    if absent := [label for label in options.drop if label not in labels]:
        notify(f"no outline has the label {listed(absent)}; {has}")
    if not sound(records):
        for outline in records:
            if outline.is_outline:
                raise InputError(outline.complaint())
        reasons = "".join(f"; {note}" for note in dict.fromkeys(n for o in records for n in o.notes))
        raise InputError(f"there are no outlines in {listed(sources, 3) or 'the input'}{reasons}")


def report_bad(records: list[Record], skip_bad: bool) -> None:
    """Refuse the first bad outline or, on request, give a notice of each."""
    bad = [outline for outline in records if outline.is_outline and outline.problem]
    if bad and not skip_bad:
        rest = "it" if len(bad) == 1 else f"it and {len(bad) - 1:,} more"
        raise InputError(f"{bad[0].complaint()}. To skip {rest}, give {option('skip_bad')}")
    for outline in bad:
        notify(f"skipped {outline.complaint()}")


def _find_unfit(records: list[Record], ends: str | None) -> None:
    from ..specimens.ends import choose_ends
    from ..specimens.soundness import problems

    kinds = {outline.closed for outline in records}
    outlines = Outlines.from_arrays(
        [o.points for o in records], closed=kinds.pop() if len(kinds) == 1 else None
    )
    causes = problems(outlines, ends)
    # Where nothing says whether an area is needed, the outlines that have one decide.
    if ends is None and len(causes) < len(if_closed := problems(outlines, "closed")) < len(records):
        with suppress(InputError):
            if (
                "closed"
                in choose_ends(outlines[np.delete(np.arange(len(records)), list(if_closed))], None).values()
            ):
                causes = if_closed
    for i, cause in causes.items():
        records[i].problem = f"it {cause}"


def _find_problems(records: list[Record]) -> None:
    for outline in records:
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
