"""Refusing specimens that cannot be modelled, such as tangled curves and parts that few have."""

import numpy as np

from ..errors import InputError, listed
from .ends import recognised_ends, stated_ends
from .outlines import Outlines, OutlinesLike, as_outlines
from .packing import Floats
from .parts import CURVE_ENDS, EndsLike
from .survey import Survey, survey_of

_FEWEST_WITH_A_PART = 3


def checked(
    specimens: OutlinesLike, ends: EndsLike, threads: int | None, fewest: int = 2
) -> tuple[Outlines, dict[str, str]]:
    """Return the specimens and the ends of each part, or refuse the first that cannot be given marks."""
    outlines = as_outlines(specimens, ends)
    if len(outlines) < fewest:
        found = f"only {outlines.describe(0)}" if len(outlines) else "none"
        raise InputError(
            f"at least {fewest} outline{'s are' if fewest > 1 else ' is'} needed, but there is {found}"
        )
    if fewest > 1:
        check_parts_are_shared(outlines)
    stated = stated_ends(outlines, ends)
    return outlines, {name: _checked_part(outlines, name, kind, threads) for name, kind in stated.items()}


def checked_curves(
    specimens: OutlinesLike, ends: str | None, threads: int | None, job: str, fewest: int = 2
) -> tuple[Outlines, str]:
    """Do as `checked` does, for a `job` that takes one curve of each specimen."""
    outlines = as_outlines(specimens)
    if len(outlines.parts) > 1:
        raise InputError(
            f"{job} takes one curve, but the specimens have the parts {listed(list(outlines.parts))};"
            " pick one with part= (--part), or with outlines.part(name)"
        )
    (kind,) = checked(outlines, ends, threads, fewest)[1].values()
    if kind not in CURVE_ENDS:
        raise InputError(f"{job} takes curves, not loose points; if these are curves, give their ends")
    return outlines, kind


def check_parts_are_shared(outlines: Outlines) -> None:
    """Refuse parts that look more like slips, such as a misspelt name, than like parts that some lack."""
    present, names = outlines.counts > 0, list(outlines.parts)
    if present.all():
        return
    counts = present.sum(0)
    apart = (present.T.astype(np.float32) @ present == 0) & (counts[:, None] <= counts)
    for k in np.argsort(counts, kind="stable"):
        if not counts[k]:
            raise InputError(f"no specimen has the part {names[k]!r}")
        owners = listed([outlines.names[i] for i in np.flatnonzero(present[:, k])])
        if apart[k].any():
            raise InputError(
                f"the parts differ between specimens: {owners} has {names[k]!r}, and others have"
                f" {names[apart[k].argmax()]!r} in its place. A part needs the same name on all"
            )
        if counts[k] < min(_FEWEST_WITH_A_PART, len(outlines)):
            raise InputError(
                f"the parts differ between specimens: only {owners} has {names[k]!r}, which is too few to"
                " estimate it for the rest; pick the others with part= (--part)"
            )


def check_sizes(outlines: Outlines, points: Floats) -> None:
    """Refuse a specimen whose (specimens, n, 2) points, less the missing ones, cannot give it a pose."""
    sizeless = ~(np.fmax.reduce(points, axis=1) > np.fmin.reduce(points, axis=1)).any(1)
    if sizeless.any():
        i = int(sizeless.argmax())
        raise InputError(f"{outlines.describe(i)} has no size: all its points are in one place, or missing")


def problems(curves: Outlines, ends: str | None) -> dict[int, str]:
    """Return the cause for each index of a curve that cannot be given marks, in a set of one part."""
    (kind,) = stated_ends(curves, ends).values()
    return {} if kind == "points" else _faults(curves, survey_of(curves, None), kind == "closed")


def _checked_part(outlines: Outlines, name: str, kind: str | None, threads: int | None) -> str:
    if kind == "points" or not len(outlines.having(name)):
        return kind or "points"
    curves = outlines.part(name)
    # What the source called points may be missing, or too few for a curve.
    curves = curves.with_parts({name: None}) if curves.parts[name] == "points" else curves
    survey = survey_of(curves, threads)
    try:
        kind = kind or recognised_ends(curves, survey)
    except InputError:
        _refuse(curves, _faults(curves, survey, False), ". If the points are landmarks, set ends to 'points'")
        raise
    if kind != "points":
        _refuse(curves, _faults(curves, survey, kind == "closed"))
    return kind


def _faults(curves: Outlines, survey: Survey, closed: bool) -> dict[int, str]:
    # Points listed row by row from an image do not cross, but zigzag from side to side.
    zigzags = survey.length > survey.diameter * np.maximum(30, 0.15 * np.diff(curves.offsets))
    tangled = zigzags | (survey.tangle > 0.06)
    causes = {
        "encloses no area, so it cannot be a closed outline": closed & (survey.enclosure < 1e-9),
        "crosses or doubles back on itself all over; its points must be in order along it": tangled,
        "has no length: all its points are in one place": survey.length < 1e-100,
    }
    return dict(sorted({int(i): cause for cause, bad in causes.items() for i in np.flatnonzero(bad)}.items()))


def _refuse(curves: Outlines, faults: dict[int, str], advice: str = "") -> None:
    if faults:
        first, *others = faults
        also = f" (other bad outlines: {listed([curves.names[i] for i in others])})" if others else ""
        raise InputError(f"{curves.describe(first)} {faults[first]}{also}{advice}")
