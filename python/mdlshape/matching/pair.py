"""Matching one shape with another by shape contexts: their distance, and which points go together."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import match as core
from ..correspondence.procrustes import as_complex, as_xy
from ..errors import InputError
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats, Specimen
from ..specimens.parts import EndsLike, steps_between
from ..specimens.survey import packed
from ..warp import Warp, similarity, thin_plate
from ..warp.landmarks import dimensions
from .job import MatchJob, are_upside_down, match_job
from .layout import fit_layouts
from .specimens import distances_by_side, with_layouts


@dataclass(frozen=True, eq=False, repr=False)
class Match:
    """How shape a goes with shape b.

    Attributes:
        a: (n, 2), the first shape as given. Of a specimen, the points of its `parts`, less missing ones.
        b: (m, 2), the second.
        ends: How the outlines were taken, or None for loose points and for several parts.
        distance: 0 for the same shape, and the same from b to a.
        mirrored: Whether b's coordinates were matched as a mirror image of a's.
        source: (k, 2), the points of a that were matched. On an outline they are evenly spaced.
        target: (k, 2), their partners on b.
        parts: For specimens of several parts or of landmarks, the match of each part that both have, in the
            pose of the whole. Landmarks have no distance of their own there, but NaN.
    """

    a: Floats
    b: Floats
    ends: str | None
    distance: float
    mirrored: bool
    source: Floats
    target: Floats
    _places: NDArray[Any]  # of source and target: rows of loose points, or positions on outlines
    parts: dict[str, "Match"] = field(default_factory=dict)

    @cached_property
    def pairs(self) -> NDArray[np.int64]:
        """(pairs, 2) of a row of a and a row of b.

        Loose points pair one to one, and some stay single. On outlines each vertex of a gets the vertex of b
        that is next to its partner.
        """
        if self.ends is None:
            return self._places
        return _vertex_pairs(self.a, self.b, self._places, self.ends)

    @cached_property
    def warp(self) -> Warp:
        """The smoothed thin-plate spline from `source` to `target`; a similarity if `source` is straight."""
        if dimensions(self.source) < 2:
            return similarity(self.source, self.target)
        return thin_plate(self.source, self.target, core.smoothing)

    def __repr__(self) -> str:
        side = ", mirrored" if self.mirrored else ""
        return f"<Match: distance {self.distance:.4f}, {len(self.pairs):,} pairs{side}>"


def match(
    a: Specimen | Outlines,
    b: Specimen | Outlines,
    ends: EndsLike = None,
    ordered: bool = True,
    *,
    reflect: bool = False,
    rotate: bool = True,
    n_points: int | None = None,
) -> Match:
    """Match two shapes by their shape contexts. Their position and size never matter.

    Args:
        a: (n, 2) points, a mapping of parts to those, or an `Outlines` of one.
        b: (m, 2) points, or likewise. Like parts are compared, and so is how they lie.
        ends: As in `correspond`. By default it comes from the outlines.
        ordered: True for outlines, traced from any start and either way. False for points in no order.
        reflect: Whether a mirror image counts as the same shape.
        rotate: Whether a turned copy counts as the same shape. Set it to False to tell a 6 from a 9.
        n_points: How many points are matched: by default 100 along an outline, or up to 300 loose ones.
    """
    given = [_one(a, "a", ends), _one(b, "b", ends)]
    job = match_job(given, ends, ordered, reflect, rotate, n_points)
    upside_down = are_upside_down(given)
    if job.has_layout:
        return _of_specimens(job, upside_down)
    first, second = (own.points for own in job.sets)
    if ordered:
        return _of_curves(first, given[1].points, job.ends, job, upside_down)
    distance, mirrored, rows = core.match_points(first, second, job.rules(None, job.reflect))
    return _of_rows(first, given[1].points, np.array(sorted(rows)), distance, mirrored != upside_down)


def _of_rows(a: Floats, b: Floats, pairs: NDArray[np.int64], distance: float, mirrored: bool) -> Match:
    return Match(a, b, None, distance, mirrored, a[pairs[:, 0]], b[pairs[:, 1]], pairs)


def _of_curves(a: Floats, b: Floats, ends: str, job: MatchJob, flip: bool, turn: complex = 1) -> Match:
    """Match a with b as it lies once its y is negated, if `flip` says so, and it is turned."""
    signs = [1, -1 if flip else 1]
    distance, mirrored, positions, source, target = core.match_outlines(
        a, as_xy(as_complex(b * signs) * turn), ends == "closed", job.rules(ends, job.reflect)
    )
    return Match(
        a, b, ends, distance, mirrored != flip, source, as_xy(as_complex(target) / turn) * signs, positions
    )


def _of_specimens(job: MatchJob, upside_down: bool) -> Match:
    first, second = with_layouts(job)
    distances = [float(own[0, 0]) for own in distances_by_side(first, second, job, 1)]
    side = int(np.argmin(distances))
    angle = fit_layouts(first.layouts, (second.mirrored() if side else second).layouts, job.rotate)[1][0, 0]
    # The whole specimen's pose says which way round a symmetric part goes.
    mirrored, posed = bool(side) != upside_down, job._replace(rotate=False, reflect=False)
    parts = {}
    for name, ends in job.parts.items():
        a, b = (own.part(name).points for own in job.sets)
        b = b * [1, -1 if upside_down else 1]
        if len(a) and len(b) and ends != "points":
            parts[name] = _of_curves(a, b, ends, posed, mirrored, np.exp(1j * angle))
        elif len(a) and len(b) and len(rows := np.flatnonzero(np.isfinite(a + b).all(1))):
            parts[name] = _of_rows(a, b, np.column_stack([rows, rows]), np.nan, mirrored)
    return _joined(parts, distances[side], mirrored)


def _joined(parts: dict[str, Match], distance: float, mirrored: bool) -> Match:
    a, b, source, target = (
        np.vstack([getattr(part, name) for part in parts.values()]) for name in ("a", "b", "source", "target")
    )
    firsts = np.cumsum([(0, 0), *((len(part.a), len(part.b)) for part in parts.values())], axis=0)
    rows = np.vstack([part.pairs + first for part, first in zip(parts.values(), firsts, strict=False)])
    has_a, has_b = np.isfinite(a[:, 0]), np.isfinite(b[:, 0])
    pairs = np.column_stack([has_a.cumsum()[rows[:, 0]], has_b.cumsum()[rows[:, 1]]]) - 1
    return Match(a[has_a], b[has_b], None, distance, mirrored, source, target, pairs, parts)


def _one(shape: Specimen | Outlines, name: str, ends: EndsLike) -> Outlines:
    if not isinstance(shape, Outlines):
        return Outlines.from_arrays([shape], [name], ends=ends)
    if len(shape) != 1:
        raise InputError(f"{name} holds {len(shape):,} outlines; pick one, or use distance_matrix or nearest")
    return shape


def _vertex_pairs(a: Floats, b: Floats, positions: Floats, ends: str) -> NDArray[np.int64]:
    on_a, on_b = (positions if positions[-1, 0] > positions[0, 0] else positions[::-1]).T
    own, theirs = _vertex_positions(a, ends)[: len(a)], _vertex_positions(b, ends)
    if ends == "closed":
        turn = 1 if on_b[-1] > on_b[0] else -1
        rows = np.arange(len(a))
        partners = (
            np.interp((own - on_a[0]) % 1, np.append(on_a - on_a[0], 1), np.append(on_b, on_b[0] + turn)) % 1
        )
    else:
        rows = np.flatnonzero((own > on_a[0] - 1e-9) & (own < on_a[-1] + 1e-9))
        partners = np.interp(own[rows], on_a, on_b)
    return np.column_stack([rows, np.searchsorted((theirs[1:] + theirs[:-1]) / 2, partners) % len(b)])


def _vertex_positions(outline: Floats, ends: str) -> Floats:
    """Return the position of each vertex. A closed outline's first comes again at the end, as 1."""
    vertices = np.arange(steps_between(len(outline), ends == "closed") + 1, dtype=float)
    return packed(Outlines.from_arrays([outline]), ends).vertex_positions(vertices[None])[0]
