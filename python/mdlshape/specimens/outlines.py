"""A set of specimens, checked once and packed into one array."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from .._support import limits
from .._support.arguments import one_of
from .._support.rows import Rows
from ..errors import InputError, listed
from .packing import Floats, Specimen, pack
from .parts import ENDS, UNNAMED, EndsLike, Parts, check_part_names
from .table import Facts, as_facts, as_frame, as_labels, by_specimen, frame_rows

if TYPE_CHECKING:
    from pandas import DataFrame

OutlinesLike = Iterable[Specimen] | Mapping[Any, Specimen]

ARRAYS_BY_OUTLINE = {
    **{"landmarks": np.nan, "at_border": False, "unscaled": False},
    **{"scales": 1.0, "pixel_centres": 0.0, "image_heights": np.nan, "image_widths": np.nan},
}
"""The optional arrays of `Outlines` that have a row for each specimen, and what stands for "not known"."""


@dataclass(frozen=True, eq=False, repr=False)
class Outlines(Sequence[Any]):
    """A sequence of specimens, and what is known about them.

    A specimen of one part is an (n, 2) array of x, y, and one of several is a dict of those that it has. A
    number picks one specimen. A slice, a list of numbers or a boolean mask picks a smaller `Outlines`.

    Attributes:
        points: (all vertices, 2). They are finite, but for NaN where one of a part's loose points is missing.
        offsets: (specimens * parts + 1,): where each part of each specimen begins. A missing part is empty.
        names: One for each specimen.
        parts: The name of each part, and its ends, or None where the source leaves that to `closed`.
        labels: The group of each specimen, "" where it has none; or None.
        facts: The other columns of the user's table, each (specimens,). `table` shows them.
        closed: Whether the curves are closed, or None where the source does not say or they differ.
        landmarks: (specimens, landmarks, 2) with NaN where one is missing, or None. They are no part, and
            count only where `landmarks=True` asks for them.
        y_down: True for image coordinates, False where y points up, None where the source does not say.
        at_border: (specimens,), true where the border of its image cuts the object, or None.
        unit: The unit of the points, such as "mm", or None for pixels and where the source does not say.
        unscaled: (specimens,), true of those that stay in pixels among others that have a scale, or None.
        scales: (specimens, 2): what x and y in pixels were multiplied by on reading, or None. It is the
            pixels' spacing, and negative for a y that was negated to match other inputs.
        pixel_centres: (specimens,): 0.5 where the source puts the first pixel's centre there, or None for 0.
        image_heights: (specimens,), in pixels, with NaN where the source does not say, or None.
        image_widths: Likewise.
        sources: The files that were read.
        point_names: For each part of loose points whose source names them, their names in order.
        landmark_names: Likewise for `landmarks`, or none.
        links: The pairs of landmarks that figures join, each by its name in `mark_names`.
        decisions: Sentences on what was decided for the user in reading them.
    """

    points: Floats
    offsets: NDArray[np.int64]
    names: list[str]
    _: KW_ONLY
    parts: dict[str, str | None] = field(default_factory=lambda: {UNNAMED: None})
    labels: list[str] | None = None
    facts: Facts = field(default_factory=dict)
    closed: bool | None = None
    landmarks: Floats | None = None
    y_down: bool | None = None
    at_border: NDArray[np.bool_] | None = None
    unit: str | None = None
    unscaled: NDArray[np.bool_] | None = None
    scales: Floats | None = None
    pixel_centres: Floats | None = None
    image_heights: Floats | None = None
    image_widths: Floats | None = None
    sources: tuple[Path, ...] = ()
    point_names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    landmark_names: Sequence[str] = ()
    links: Sequence[tuple[str, str]] = ()
    decisions: Sequence[str] = ()

    def __post_init__(self) -> None:
        limits.at_most(limits.PARTS, len(self.parts), "parts", "each specimen")
        limits.at_most(limits.OUTLINES, len(self), "outlines", "the set")
        for name, kind in self.parts.items():
            one_of(f"ends of part {name!r}", kind, (None, *ENDS))
        if self.labels is not None and not isinstance(self.labels, list):
            object.__setattr__(self, "labels", as_labels(by_specimen(self.labels, self.names, "labels")))
        self._check_columns()
        self._check_counts()
        self._check_coordinates()

    @classmethod
    def from_arrays(
        cls,
        arrays: Iterable[Specimen],
        names: Iterable[object] | None = None,
        labels: Iterable[object] | None = None,
        *,
        ends: EndsLike = None,
        table: Any = None,
        **known: Any,
    ) -> "Outlines":
        """Pack specimens, each an (n, 2), (n, 1, 2) or complex (n,) array, or a mapping of parts to those.

        `names` default to the index. `labels` are the groups: a list, or a Series or mapping by name.
        `ends` is as in `correspond`, `table` as in `with_table`, and `known` is any other attribute.
        """
        arrays = arrays if isinstance(arrays, Sized) else list(islice(arrays, limits.OUTLINES + 1))
        limits.at_most(limits.OUTLINES, len(arrays), "outlines", "the set")
        arrays = list(arrays)
        texts = [str(name) for name in (range(len(arrays)) if names is None else names)]
        if len(texts) != len(arrays):
            raise InputError(f"there are {len(arrays)} outlines but {len(texts)} names")
        points, offsets, parts = pack(arrays, texts, ends)
        groups = None if labels is None else as_labels(by_specimen(labels, texts, "labels"))
        outlines = cls(points, offsets, texts, parts=parts, labels=groups, **known)
        return outlines if table is None else outlines.with_table(table)

    @property
    def table(self) -> "DataFrame":
        """A row for each specimen, indexed by name: `name`, any `label`, and the user's columns."""
        border = {} if self.at_border is None else {"at_border": self.at_border}
        return as_frame(self.table_columns() | border)

    def table_columns(self) -> dict[str, Any]:
        """Return the columns that say who each specimen is, without pandas."""
        return {"name": self.names} | ({} if self.labels is None else {"label": self.labels}) | self.facts

    def with_table(self, table: "DataFrame", label: str | None = None) -> "Outlines":
        """Return the set with the columns of a DataFrame, joined by its column `name` or else its index.

        The column `label`, or the one that the argument names, gives the groups.
        """
        if not hasattr(table, "columns"):
            raise InputError(f"the table must be a DataFrame, not {type(table).__name__}")
        rows = table.iloc[frame_rows(table, self.names, "the table")]
        columns = {str(title): cells for title, cells in rows.items() if title != "name"}
        if label is not None and label not in columns:
            raise InputError(f"the table has no column {label!r}; it has {listed(list(columns), 12)}")
        groups = columns.pop("label", None) if label in (None, "label") else columns[label]
        labels = self.labels if groups is None else as_labels(groups)
        return replace(self, labels=labels, facts=self.facts | as_facts(columns))

    def with_marks(self, marks: Floats, parts: Parts | None = None) -> "Outlines":
        """Return the set with (specimens, marks, 2) points in place of its own. `parts` divides them."""
        counts = [marks.shape[1]] if parts is None else [part.size for part in parts.each]
        offsets = np.append(0, np.tile(counts, len(marks)).cumsum())
        ends: dict[str, str | None] = {**(self.parts if parts is None else parts.ends)}
        return replace(self, points=marks.reshape(-1, 2), offsets=offsets, parts=ends)

    def laid_out(self, ends: Mapping[str, str], counts: Iterable[int]) -> Parts:
        """Return the parts with these ends and so many marks each, with the landmarks' names and links."""
        plain = Parts(ends, counts)
        names = {
            mark: name
            for part in plain.each
            if len(self.point_names.get(part.name, ())) == part.size
            for mark, name in enumerate(self.point_names[part.name], part.marks.start)
        }
        return Parts(ends, [part.size for part in plain.each], names, self.links)

    @property
    def counts(self) -> Rows:
        """(specimens, parts): the number of points, which is 0 where a part is missing."""
        return np.diff(self.offsets).reshape(len(self), len(self.parts))

    def having(self, part: str) -> Rows:
        """Return the rows of the specimens that have a part."""
        return np.flatnonzero(self.counts[:, list(self.parts).index(part)])

    def part(self, name: str) -> "Outlines":
        """Return one part as a set of its own, of the specimens `having` it."""
        check_part_names([name], self.parts, "the request")
        if len(self.parts) == 1:
            return self
        kind = self.parts[name]
        closed = self.closed if kind is None else None if kind == "points" else kind == "closed"
        return self._picked(self.having(name), {name: kind}, closed=closed)

    def with_parts(self, ends: Mapping[str, str | None]) -> "Outlines":
        """Return the set with just these parts, in this order. Any that it does not have are missing."""
        if list(ends) == list(self.parts):
            return replace(self, parts=dict(ends))
        return self._picked(np.arange(len(self)), dict(ends))

    def point_count(self, part: str) -> int:
        """Return how many points a part has on most of the specimens `having` it."""
        values, counts = np.unique(
            self.counts[self.having(part), list(self.parts).index(part)], return_counts=True
        )
        return int(values[counts.argmax()]) if len(values) else 0

    def loose_points(self, part: str, count: int) -> Floats:
        """Return (specimens, count, 2) for a part of `count` points, with NaN where they are missing."""
        own, points = self.part(part), np.full((len(self), count, 2), np.nan)
        for i in np.flatnonzero(own.counts[:, 0] != count)[:1]:
            raise InputError(
                f"{own.describe(i)} has {own.counts[i, 0]} points, but marks that are given must all"
                f" number {count}; put NaN for a missing landmark"
            )
        points[self.having(part)] = own.points.reshape(len(own), count, 2)
        return points

    def describe(self, index: int | np.integer, part: str | None = None) -> str:
        """Return the words for one specimen in a message, or for one of its parts."""
        part = next(iter(self.parts)) if len(self.parts) == 1 else part
        if part == UNNAMED and len(self.parts) == 1:
            return f"outline {self.names[index]!r}"
        return f"part {part!r} of " * (part is not None) + f"specimen {self.names[index]!r}"

    @property
    def shape(self) -> tuple[int]:
        """(specimens,). With this, scikit-learn splits the set without losing what is known about it."""
        return (len(self),)

    def __len__(self) -> int:
        return (len(self.offsets) - 1) // len(self.parts)

    def __iter__(self) -> Iterator[Any]:
        return map(self._specimen, range(len(self)))

    @overload
    def __getitem__(self, which: int | np.integer) -> Any: ...
    @overload
    def __getitem__(self, which: slice | Sequence[int] | NDArray[Any]) -> "Outlines": ...
    def __getitem__(self, which: Any) -> Any:
        if isinstance(which, int | np.integer):
            return self._specimen(range(len(self))[which])
        if isinstance(which, slice):
            return self._picked(np.arange(*which.indices(len(self))), self.parts)
        return self._picked(np.arange(len(self))[which], self.parts)

    def __repr__(self) -> str:
        if len(self.parts) > 1:
            return f"<Outlines: {len(self):,} specimens of {listed(list(self.parts))}>"
        kind = {True: "closed ", False: "open ", None: ""}[self.closed]
        return f"<Outlines: {len(self):,} {kind}outlines, {len(self.points):,} points>"

    def _specimen(self, row: int) -> Floats | dict[str, Floats]:
        if len(self.parts) == 1:
            return self.points[self.offsets[row] : self.offsets[row + 1]]
        edges = self.offsets[row * len(self.parts) : (row + 1) * len(self.parts) + 1]
        return {
            name: self.points[a:b] for name, a, b in zip(self.parts, edges, edges[1:], strict=False) if b > a
        }

    def _picked(self, rows: Rows, parts: dict[str, str | None], **changes: Any) -> "Outlines":
        own = {name: column for column, name in enumerate(self.parts)}
        pieces: Rows = np.add.outer(rows * len(own), [own.get(name, 0) for name in parts])
        counts = ((self.offsets[pieces + 1] - self.offsets[pieces]) * [name in own for name in parts]).ravel()
        offsets = np.append(0, np.cumsum(counts))
        vertices = np.arange(offsets[-1]) + np.repeat(self.offsets[pieces.ravel()] - offsets[:-1], counts)
        arrays: dict[str, Any] = {name: getattr(self, name) for name in ARRAYS_BY_OUTLINE}
        places = rows.tolist()
        return replace(
            self,
            points=self.points.take(vertices, axis=0),
            offsets=offsets,
            names=[self.names[i] for i in places],
            parts=parts,
            labels=None if self.labels is None else [self.labels[i] for i in places],
            facts={title: column[rows] for title, column in self.facts.items()},
            **{name: array[rows] for name, array in arrays.items() if array is not None} | changes,
        )

    def _check_columns(self) -> None:
        columns = {name: getattr(self, name) for name in ("names", "labels", *ARRAYS_BY_OUTLINE)}
        for name, values in (*columns.items(), *self.facts.items()):
            if values is not None and len(values) != len(self):
                raise InputError(f"there are {len(self)} outlines but {len(values)} {name}")
        for name, shape in ("scales", (2,)), ("image_heights", ()), ("image_widths", ()):
            values = columns[name]
            if values is not None and (
                values.shape[1:] != shape or values.dtype.kind not in "iuf" or 0 in values
            ):
                raise InputError(f"{name} must be {(len(self), *shape)} numbers, none of them zero")

    def _check_counts(self) -> None:
        counts, names = self.counts, list(self.parts)
        if len(self) and 2 <= counts.min() <= counts.max() <= limits.VERTICES:
            return
        for i in np.flatnonzero(~counts.any(1))[:1]:
            raise InputError(f"{self.describe(i)} has no points")
        for i, k in np.argwhere((counts < 0) | (counts > limits.VERTICES))[:1]:
            limits.at_most(limits.VERTICES, abs(counts[i, k]), "vertices", self.describe(i, names[k]))
            raise InputError("offsets must not fall")
        for i, k in np.argwhere((counts == 1) & [kind != "points" for kind in self.parts.values()])[:1]:
            raise InputError(f"{self.describe(i, names[k])} has only one point")

    def _check_coordinates(self) -> None:
        if not len(self) or -limits.COORDINATE < self.points.min() <= self.points.max() < limits.COORDINATE:
            return
        rows = np.flatnonzero(~(abs(self.points) < limits.COORDINATE).all(1))
        pieces = np.searchsorted(self.offsets, rows, "right") - 1
        loose = np.array([kind == "points" for kind in self.parts.values()])[pieces % len(self.parts)]
        for bad in np.flatnonzero(~(loose & np.isnan(self.points[rows]).all(1)))[:1]:
            (owner, column), point = divmod(pieces[bad], len(self.parts)), self.points[rows[bad]]
            raise InputError(
                f"{self.describe(owner, list(self.parts)[column])} has a coordinate that is NaN, infinite or"
                f" too large: point {rows[bad] - self.offsets[pieces[bad]]} is {tuple(point.tolist())}"
                + ". For landmarks of which some are missing, set ends to 'points'"
                * np.isnan(point).all().item()
            )


def as_outlines(outlines: OutlinesLike, ends: EndsLike = None) -> Outlines:
    """Return `Outlines` from a sequence of specimens, a (specimens, n, 2) array, or a mapping from names.

    `ends` says which parts of plain arrays are loose points, so that NaN may stand for missing ones.
    """
    if isinstance(outlines, Outlines):
        return outlines
    if isinstance(outlines, Mapping):
        return Outlines.from_arrays(outlines.values(), outlines.keys(), ends=ends)
    if isinstance(outlines, str | bytes | Path) or hasattr(outlines, "columns"):
        raise InputError("expected outlines; read a file or a table with mdlshape.read_outlines first")
    if not isinstance(outlines, Iterable):
        raise InputError(f"expected a sequence of outlines, not {type(outlines).__name__}")
    if isinstance(outlines, np.ndarray) and _is_one_outline(outlines):
        raise InputError(f"expected a sequence of outlines, not one {outlines.shape} array; put it in a list")
    series: Any = outlines
    return Outlines.from_arrays(outlines, series.index if hasattr(series, "iloc") else None, ends=ends)


def _is_one_outline(array: NDArray[Any]) -> bool:
    if array.dtype.kind == "c":
        return array.ndim == 1
    return array.dtype.kind in "iuf" and (array.ndim == 2 or array.shape[1:] == (1, 2))
