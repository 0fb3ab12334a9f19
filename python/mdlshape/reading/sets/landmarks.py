"""Matching landmarks by name or number, and finding the codes that stand for missing ones."""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache

import numpy as np

from ...errors import InputError, Question, listed
from ...specimens.packing import Floats
from ...specimens.point_names import numbers_of
from ..options import Options, option
from ..records import Flaw, Specimen, Trace

_CODES = (0, -1, -9, -99, 999, -999, 9999, -9999, 99999, -99999)
_FEWEST_TO_COMPARE = 3  # specimens. Two may well lack different landmarks.

Owned = Sequence[tuple[Specimen, Trace]]
"""One part of each specimen that has it."""


def common_names(owned: Owned, options: Options) -> tuple[str, ...]:
    """Return the names of all the landmarks: by their numbers, or else in the fullest specimen's order."""
    lists = Counter(trace.point_names for _, trace in owned)
    unnamed = {len(trace.points) for _, trace in owned if not trace.point_names}
    del lists[()]
    if not lists:
        return ()
    if all(map(numbers_of, lists)):
        by_number: dict[int, str] = {}
        for names in lists:
            by_number = dict(zip(numbers_of(names) or (), names, strict=True)) | by_number
        if min(by_number) == 1 and unnamed:
            by_number = {number: str(number) for number in range(1, max(unnamed) + 1)} | by_number
        return tuple(by_number[number] for number in sorted(by_number))
    fullest = max(lists, key=lambda names: len(set(names)))
    names = tuple(dict.fromkeys(name for own in (fullest, *lists) for name in own))
    if len(names) > len(set(fullest)):
        _refuse_two_names(owned, [name for name in names if name not in options.drop_landmarks])
    return names


def lined_up(trace: Trace, names: tuple[str, ...]) -> Trace:
    """Return landmarks in the order of these names, with NaN for those that they lack."""
    if not trace.point_names or trace.point_names == names:
        return trace
    places = _places(trace.point_names, names)
    if len(set(places)) < len(places):
        twice = names[Counter(places).most_common(1)[0][0]]
        return trace._replace(flaw=Flaw(f"it has the landmark {twice!r} twice"))
    points = np.full((len(names), 2), np.nan)
    points[places] = trace.points
    return trace._replace(points=points, point_names=names)


def coded_points(traces: Sequence[Trace]) -> dict[float, dict[int, int]]:
    """Return for each usual code the traces that have it as a point, each with the place of one such point.

    A number that a trace also has as x or y alone is a coordinate like any other.
    """
    if not traces:
        return {}
    x, y = np.concatenate([trace.points for trace in traces]).T
    rows = np.flatnonzero(x == y)
    rows = rows[np.isin(x[rows], _CODES)]
    owners = np.searchsorted(np.cumsum([len(trace.points) for trace in traces]), rows, "right")
    found: dict[float, dict[int, int]] = {}
    for owner, code in dict.fromkeys(zip(owners.tolist(), x[rows].astype(int).tolist(), strict=True)):
        equal = traces[owner].points == code
        if (equal[:, 0] == equal[:, 1]).all():
            found.setdefault(code, {})[owner] = int(equal[:, 0].argmax())
    return found


def missing_codes(owned: Owned, ask: bool = True) -> tuple[float, ...]:
    """Return the codes for missing landmarks, which lie beyond all other coordinates. `ask` about others."""
    traces, codes = [trace for _, trace in owned], []
    found = coded_points(traces)
    for code, places in found.items():
        # Specimens may have been moved so that one landmark is the origin.
        if code == 0 and len(places) == len(traces) and len(set(places.values())) == 1:
            continue
        others = without_codes(np.concatenate([trace.points for trace in traces]), tuple(found))
        if not (others < code).any() or not (others > code).any():
            codes.append(code)
            continue
        if not ask:
            continue
        owner, place = next(iter(places.items()))
        specimen, trace = owned[owner]
        which = repr(trace.point_names[place]) if trace.point_names else place + 1
        raise Question(
            f"landmark {which} of {specimen.tag.name!r} is at ({code}, {code}), which may stand for a missing"
            f" one; give {code} if it does, or 'none' if it is a place, with {option('missing')}",
            "missing",
        )
    return tuple(codes)


def without_codes(points: Floats, codes: tuple[float, ...]) -> Floats:
    """Return (n, 2) landmarks with NaN for those that lack a coordinate, or whose x and y are a code."""
    missing = np.isnan(points).any(1)
    for code in codes:
        missing |= (points == code).all(1)
    return np.where(np.expand_dims(missing, 1), np.nan, points)


@lru_cache(256)
def _places(own: tuple[str, ...], names: tuple[str, ...]) -> list[int]:
    own_numbers, numbers = numbers_of(own), numbers_of(names)
    keys, wanted = (own_numbers, numbers) if own_numbers and numbers else (own, names)
    places = {key: place for place, key in enumerate(wanted)}
    return [places[key] for key in keys]


def _refuse_two_names(owned: Owned, names: list[str]) -> None:
    """Refuse names that never come together, if they look alike or if every specimen has one of them."""
    named = [(specimen, set(trace.point_names)) for specimen, trace in owned if trace.point_names]
    present = np.array([[name in own for name in names] for _, own in named], np.float32)
    counts = present.sum(0)
    for rare, usual in np.argwhere((present.T @ present == 0) & (counts[:, None] <= counts)):
        alike = get_close_matches(names[rare].casefold(), [names[usual].casefold()], cutoff=0.8)
        if alike or counts[rare] + counts[usual] == len(named) >= _FEWEST_TO_COMPARE:
            owners = [specimen.tag.name for specimen, own in named if names[rare] in own]
            raise InputError(
                f"the landmarks differ between specimens: {listed(owners)} has {names[rare]!r}, and others"
                f" have {names[usual]!r} in its place. A landmark needs the same name on all"
            )
