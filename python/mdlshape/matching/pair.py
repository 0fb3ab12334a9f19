"""The match of one shape with another."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._core import match as core
from ..errors import InputError
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.survey import packed
from ..warp import Warp, similarity, thin_plate
from ..warp.landmarks import dimensions
from .options import set_up


@dataclass(frozen=True, eq=False, repr=False)
class Match:
    """How shape a goes with shape b.

    Attributes:
        a: (n, 2), the first shape as given.
        b: (m, 2), the second.
        ends: How the outlines were taken, or None for loose points.
        distance: 0 for the same shape, and the same from b to a.
        mirrored: Whether b's coordinates were matched as a mirror image of a's.
        source: (k, 2), the points of a that were matched. On an outline they are evenly spaced.
        target: (k, 2), their partners on b.
    """

    a: Floats
    b: Floats
    ends: str | None
    distance: float
    mirrored: bool
    source: Floats
    target: Floats
    _places: NDArray[Any]  # of source and target: rows of loose points, or positions on outlines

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
        return (
            f"<Match: distance {self.distance:.4f}, {len(self.pairs):,} pairs{', mirrored' * self.mirrored}>"
        )


def match(
    a: ArrayLike | Outlines,
    b: ArrayLike | Outlines,
    ends: str | None = None,
    ordered: bool = True,
    *,
    reflect: bool = False,
    rotate: bool = True,
    n_points: int | None = None,
) -> Match:
    """Match two shapes by their shape contexts. Their position and size never matter.

    Args:
        a: (n, 2) points, or an `Outlines` of one.
        b: (m, 2) points, or an `Outlines` of one.
        ends: "closed", "fixed" or "free". By default it comes from the outlines.
        ordered: True for outlines, traced from any start and in either direction. False for loose points.
        reflect: Whether a mirror image counts as the same shape.
        rotate: Whether a turned copy counts as the same shape. Set it to False to tell a 6 from a 9.
        n_points: How many points are matched: by default 100 along an outline, or up to 300 loose ones.
    """
    given = [_one(a, "a"), _one(b, "b")]
    (first, second), ends, rules = set_up(given, ends, ordered, reflect, rotate, n_points)
    a, b = given[0].points, given[1].points
    flipped = second is not given[1]
    if not ordered:
        distance, mirrored, rows = core.match_points(first.points, second.points, rules)
        pairs = np.array(sorted(rows))
        return Match(a, b, None, distance, mirrored != flipped, a[pairs[:, 0]], b[pairs[:, 1]], pairs)

    closed = ends == "closed"
    distance, mirrored, positions, source, target = core.match_outlines(
        first.points, second.points, closed, rules
    )
    if flipped:
        target = target * [1, -1]
    return Match(a, b, ends, distance, mirrored != flipped, source, target, positions)


def _one(shape: ArrayLike | Outlines, name: str) -> Outlines:
    if not isinstance(shape, Outlines):
        return Outlines.from_arrays([shape], [name])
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
    vertices = np.arange(len(outline) + (ends == "closed"), dtype=float)
    return packed(Outlines.from_arrays([outline]), ends).vertex_positions(vertices[None])[0]
