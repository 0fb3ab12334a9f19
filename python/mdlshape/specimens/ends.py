"""Whether outlines are closed, and whether they can be modelled at all."""

from typing import NamedTuple

import numpy as np

from .. import _core
from .._support.arguments import one_of, thread_count
from ..errors import InputError, listed, notify
from .outlines import Floats, Outlines, OutlinesLike, as_outlines

ENDS = ("closed", "fixed", "free")  # in the order of the core's enum


class _Survey(NamedTuple):
    length: Floats
    diameter: Floats
    end_gap: Floats
    longest_edge: Floats
    enclosure: Floats
    tangle: Floats


def packed(outlines: Outlines, ends: str) -> _core.geometry.OutlineSet:
    """Return the core's view of the outlines."""
    points = np.ascontiguousarray(outlines.points, np.float64)
    offsets = np.ascontiguousarray(outlines.offsets, np.int64)
    return _core.geometry.OutlineSet(points, offsets, ends == "closed")


def choose_ends(outlines: Outlines, ends: str | None) -> str:
    """Return `ends`, or if that is None, what the outlines' source or else their end gaps say."""
    return _chosen(outlines, ends, None)


def checked(
    outlines: OutlinesLike, ends: str | None, threads: int | None, fewest: int = 2
) -> tuple[Outlines, str]:
    """Return the outlines and their ends, or refuse the first outline that cannot be given marks."""
    outlines = as_outlines(outlines)
    if len(outlines) < fewest:
        found = f"only {outlines.describe(0)}" if len(outlines) else "none"
        raise InputError(
            f"at least {fewest} outline{'s are' if fewest > 1 else ' is'} needed, but there is {found}"
        )
    survey = _survey(outlines, threads)
    _refuse(outlines, _faults(outlines, survey, False))
    ends = _chosen(outlines, ends, survey)
    _refuse(outlines, _faults(outlines, survey, ends == "closed"))
    return outlines, ends


def problems(outlines: Outlines, ends: str | None) -> dict[int, str]:
    """Return the cause for each index of an outline that cannot be given marks."""
    closed = ends == "closed" or (ends is None and bool(outlines.closed))
    return _faults(outlines, _survey(outlines, None), closed)


def _faults(outlines: Outlines, survey: _Survey, closed: bool) -> dict[int, str]:
    # Points listed row by row from an image do not cross, but zigzag from side to side.
    zigzags = survey.length > survey.diameter * np.maximum(30, 0.15 * np.diff(outlines.offsets))
    tangled = zigzags | (survey.tangle > 0.06)
    causes = {
        "encloses no area, so it cannot be a closed outline": closed & (survey.enclosure < 1e-9),
        "crosses or doubles back on itself all over; its points must be in order along it": tangled,
        "has no length: all its points are in one place": survey.length < 1e-100,
    }
    return dict(sorted({int(i): cause for cause, bad in causes.items() for i in np.flatnonzero(bad)}.items()))


def _survey(outlines: Outlines, threads: int | None) -> _Survey:
    return _Survey(*packed(outlines, "fixed").survey(thread_count(threads)).T)


def _refuse(outlines: Outlines, faults: dict[int, str]) -> None:
    if faults:
        first, *others = faults
        also = f" (other bad outlines: {listed([outlines.names[i] for i in others])})" if others else ""
        raise InputError(f"{outlines.describe(first)} {faults[first]}{also}")


def _chosen(outlines: Outlines, ends: str | None, survey: _Survey | None) -> str:
    if ends is not None:
        one_of("ends", ends, ENDS)
        return ends
    if outlines.closed is not None:
        return "closed" if outlines.closed else "fixed"
    survey = survey or _survey(outlines, None)
    # A gap is just the closing edge if it is like the other edges, or too small to matter.
    gaps = survey.end_gap / np.maximum(survey.longest_edge, 0.02 * survey.length).clip(1e-300)
    gaps[survey.enclosure < 1e-9] = np.inf
    # A polygon of a few corners can have a long closing edge.
    gaps /= 1 if np.median(np.diff(outlines.offsets)) > 16 else 1.6
    if np.median(gaps) <= 1.3 and np.mean(gaps <= 2) >= 0.9:
        if wide := [outlines.names[i] for i in np.flatnonzero(gaps > 3)]:
            notify(f"a straight edge closes the wide gap between the ends of {listed(wide)}")
        return "closed"
    if np.median(gaps) > 1.5 and np.mean(gaps > 1.3) >= 0.9:
        return "fixed"
    raise InputError(
        "cannot tell whether the outlines are closed or open: the ends are close on"
        f" {outlines.describe(gaps.argmin())} and far apart on {outlines.describe(gaps.argmax())}."
        " Set ends to 'closed', 'fixed' (open, the ends correspond) or 'free' (open, the ends are found)"
    )
