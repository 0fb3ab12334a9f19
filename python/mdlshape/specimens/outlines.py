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
from ..errors import InputError, listed, notify
from .frames import FRAME_ARGUMENTS, Frames
from .packing import Floats, Specimen, pack
from .parts import ENDS, UNNAMED, EndsLike, Parts, check_part_names
from .photographs import Photograph
from .point_names import find_landmark, numbered_names, numbers_of, places_among
from .table import Facts, as_facts, as_frame, as_labels, by_specimen, frame_rows

if TYPE_CHECKING:
    from pandas import DataFrame

OutlinesLike = Iterable[Specimen] | Mapping[Any, Specimen]

ARRAYS_BY_OUTLINE = {"landmarks": np.nan, "at_border": False}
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
        at_border: (specimens,), true where the border of its image cuts the object, or None.
        frames: How each specimen lies on its image, and the unit of its points. By default they are pixels.
        sources: The files that were read.
        from_masks: The parts that were traced round masks, so that their first points mean nothing.
        point_names: For each part of loose points whose source names them, their names in order.
        landmark_names: Likewise for `landmarks`, or none.
        links: The pairs of landmarks that figures join, each by its name in `mark_names`.
        decisions: Sentences on what was decided for the user in reading them.
        decided: The values that this gave to options of `read_outlines`.
        photographs: What was found on each, if they were outlined. A saved model keeps only their files.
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
    at_border: NDArray[np.bool_] | None = None
    frames: Frames = field(default=Frames.of(0))
    sources: tuple[Path, ...] = ()
    from_masks: Sequence[str] = ()
    point_names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    landmark_names: Sequence[str] = ()
    links: Sequence[tuple[str, str]] = ()
    decisions: Sequence[str] = ()
    decided: Mapping[str, Any] = field(default_factory=dict)
    photographs: Sequence[Photograph] = ()

    def __post_init__(self) -> None:
        limits.at_most(limits.PARTS, len(self.parts), "parts", "each specimen")
        limits.at_most(limits.OUTLINES, len(self), "outlines", "the set")
        for name, kind in self.parts.items():
            one_of(f"ends of part {name!r}", kind, (None, *ENDS))
        if self.labels is not None and not isinstance(self.labels, list):
            object.__setattr__(self, "labels", as_labels(by_specimen(self.labels, self.names, "labels")))
        if not len(self.frames):
            object.__setattr__(self, "frames", Frames.of(len(self), y_down=self.y_down, unit=self.unit))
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
        point_names: Sequence[str] | Mapping[str, Sequence[str]] = (),
        links: Iterable[Iterable[str | int]] = (),
        **known: Any,
    ) -> "Outlines":
        """Pack specimens, each an (n, 2), (n, 1, 2) or complex (n,) array, or a mapping of parts to those.

        `names` default to the index. `labels` are the groups: a list, or a Series or mapping by name.
        `ends` is as in `correspond`, `table` as in `with_table` and `links` as in `with_links`.
        `point_names` names the landmarks in order: a list, or with several parts a list for each.
        `known` is as in `from_points`.
        """
        arrays = arrays if isinstance(arrays, Sized) else list(islice(arrays, limits.OUTLINES + 1))
        limits.at_most(limits.OUTLINES, len(arrays), "outlines", "the set")
        arrays = list(arrays)
        texts = [str(name) for name in (range(len(arrays)) if names is None else names)]
        if len(texts) != len(arrays):
            raise InputError(f"there are {len(arrays)} outlines but {len(texts)} names")
        if not isinstance(point_names, Mapping) and len(point_names):
            ends = ends or "points"
        points, offsets, parts = pack(arrays, texts, ends)
        groups = None if labels is None else as_labels(by_specimen(labels, texts, "labels"))
        outlines = cls.from_points(points, offsets, texts, parts=parts, labels=groups, **known)
        if len(point_names):
            outlines = outlines._with_point_names(point_names)
        if links := list(links):
            outlines = outlines.with_links(links)
        return outlines if table is None else outlines.with_table(table)

    @classmethod
    def from_points(cls, points: Floats, offsets: Rows, names: list[str], **known: Any) -> "Outlines":
        """Take points that are packed already. `known` is any attribute, or a property such as `y_down`."""
        if framing := {name: known.pop(name) for name in FRAME_ARGUMENTS if name in known}:
            known["frames"] = Frames.of(len(names), **framing)
        return cls(points, offsets, names, **known)

    @property
    def y_down(self) -> bool | None:
        """True for image coordinates, False where y points up, None where the source does not say."""
        return self.frames.y_down

    @property
    def unit(self) -> str | None:
        """The unit of the points, such as "mm", or None for pixels and where the source does not say."""
        return self.frames.unit

    @property
    def unscaled(self) -> NDArray[np.bool_] | None:
        """(specimens,), true of those that stay in pixels among others that have a scale, or None."""
        return self.frames.unscaled if self.frames.unscaled.any() else None

    @property
    def scales(self) -> Floats | None:
        """(specimens, 2): what x and y in pixels were multiplied by, or None. A negated y's is negative."""
        scales = np.copysign(self.frames.spacings, self.frames.maps[:, [0, 1], [0, 1]])
        return None if (scales == 1).all() else scales

    @property
    def pixel_centres(self) -> Floats | None:
        """(specimens,): 0.5 where the source puts the first pixel's centre there, or None for 0."""
        shifts = self.frames.maps[:, 0, 2]
        return 0 - shifts if shifts.any() else None

    @property
    def image_widths(self) -> Floats | None:
        """(specimens,), in pixels, with NaN where the source does not say, or None."""
        widths = self.frames.image_sizes[:, 0]
        return None if np.isnan(widths).all() else widths

    @property
    def image_heights(self) -> Floats | None:
        """(specimens,), in pixels, with NaN where the source does not say, or None."""
        heights = self.frames.image_sizes[:, 1]
        return None if np.isnan(heights).all() else heights

    def with_y_down(self, y_down: bool | None) -> "Outlines":
        """Return the same numbers, as if their source had said that y points this way."""
        return replace(self, frames=self.frames.with_y_down(y_down))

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
        plain, names = Parts(ends, counts), dict[int, str]()
        for part in plain.each:
            own = self.point_names.get(part.name, ())
            if not part.is_curve and len(own) == part.size:
                names.update(enumerate(own, part.marks.start))
            elif part.size == 1 and part.name != UNNAMED:
                names[part.marks.start] = part.name
        sizes = [part.size for part in plain.each]
        present = set(Parts(ends, sizes, names).mark_names)
        return Parts(ends, sizes, names, [link for link in self.links if present.issuperset(link)])

    def all_landmark_names(self) -> list[str]:
        """Return the names of the loose points, as in `mark_names`, and then those of any `landmarks`."""
        return self._loose_parts().mark_names + self._landmark_names()

    def with_links(self, links: Iterable[Iterable[str | int]]) -> "Outlines":
        """Return the set with a wireframe: pairs of landmarks, each by its name or its number from 1."""
        outlines, pairs = self._as_landmarks("links"), []
        names = outlines.all_landmark_names()
        for link in links:
            ends = list(link) if isinstance(link, Iterable) and not isinstance(link, str) else [link]
            if len(ends) != 2:
                raise InputError(f"a link joins two landmarks, not {link!r:.60}")
            first, second = (names[find_landmark(end, names, "a link")] for end in ends)
            pairs.append((first, second))
        return replace(outlines, links=pairs)

    def without_landmarks(self, unwanted: Iterable[str | int] | str | int) -> "Outlines":
        """Return the set less some landmarks, each by its name or its number from 1. The rest keep theirs."""
        outlines = self._as_landmarks("drop_landmarks= (--drop-landmark)")
        loose, beside = outlines._loose_parts(), outlines._landmark_names()
        names = loose.mark_names + beside
        each = unwanted if isinstance(unwanted, Iterable) and not isinstance(unwanted, str) else [unwanted]
        dropped = {find_landmark(one, names, "drop_landmarks= (--drop-landmark)") for one in each}
        for part in loose.each:
            kept = [place for place in range(part.size) if part.marks.start + place not in dropped]
            if not kept and len(outlines.parts) == 1:
                raise InputError("drop_landmarks leaves no landmark")
            if len(kept) < part.size:
                own = outlines.point_names.get(part.name) or loose.mark_names[part.marks]
                outlines = outlines._with_points_of(
                    part.name, part.size, kept, [own[place] for place in kept]
                )
        kept = [place for place in range(len(beside)) if loose.mark_count + place not in dropped]
        if len(kept) < len(beside):
            outlines = outlines._with_landmarks_of(kept, [beside[place] for place in kept])
        gone = [names[place] for place in sorted(dropped)]
        return replace(
            outlines,
            links=[link for link in self.links if set(gone).isdisjoint(link)],
            decisions=[*self.decisions, f"These landmarks were left out: {', '.join(gone)}."],
        )

    def in_order_of(self, parts: Parts, landmark_names: Sequence[str] = ()) -> "Outlines":
        """Return the set with its named points in the order of a model's `parts` and `landmark_names`.

        A landmark that the set lacks is missing, and one that the model lacks is refused. Points that have no
        names stay in their order.
        """
        outlines = self
        for part in parts.each:
            own = next(iter(self.parts)) if len(self.parts) == len(parts) == 1 else part.name
            if part.is_curve or own not in self.parts or not (given := self.point_names.get(own)):
                continue
            wanted = [
                parts.own_names[mark]
                for mark in range(parts.mark_count)[part.marks]
                if mark in parts.own_names
            ]
            if not wanted and not numbers_of(tuple(given)):
                notify(
                    f"the model's landmarks have no names, so they are taken to be {listed(given)} in order"
                )
                continue
            wanted = wanted or numbered_names(part.name, range(1, part.size + 1))
            if list(given) != wanted:
                outlines = outlines._with_points_of(own, len(given), places_among(given, wanted), wanted)
        if self.landmark_names and landmark_names:
            outlines = outlines._with_landmarks_of(
                places_among(self.landmark_names, landmark_names), landmark_names
            )
        return outlines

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
        if (is_odd := own.counts[:, 0] != count).any():
            i = is_odd.argmax()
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
        specimen = f"specimen {self.names[index]!r}"
        return specimen if part is None else f"part {part!r} of {specimen}"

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

    def _as_landmarks(self, what: str) -> "Outlines":
        """Return the set with its points as landmarks, if nothing says what they are."""
        if "points" in self.parts.values() or self.landmarks is not None:
            return self
        if list(self.parts.values()) != [None] or self.closed is not None:
            raise InputError(f"{what} is for landmarks, and the specimens have only curves")
        return self.with_parts(dict.fromkeys(self.parts, "points"))

    def _loose_parts(self) -> Parts:
        ends = {name: kind for name, kind in self.parts.items() if kind == "points"}
        return self.laid_out(ends, map(self.point_count, ends))

    def _landmark_names(self) -> list[str]:
        count = 0 if self.landmarks is None else self.landmarks.shape[1]
        return list(self.landmark_names) or numbered_names(UNNAMED, range(1, count + 1))

    def _with_point_names(self, names: Sequence[str] | Mapping[str, Sequence[str]]) -> "Outlines":
        if not isinstance(names, Mapping) and len(self.parts) > 1:
            raise InputError("with several parts, point_names must map each part to its landmarks' names")
        by_part = names if isinstance(names, Mapping) else dict.fromkeys(self.parts, names)
        check_part_names(by_part, self.parts, "point_names")
        texts = {part: [str(name) for name in own] for part, own in by_part.items()}
        for part, own in texts.items():
            if not len(set(own)) == len(own) == self.point_count(part):
                raise InputError(
                    f"point_names needs {self.point_count(part)} different names, not {listed(own, 12)}"
                )
        parts = {name: kind or ("points" if name in texts else None) for name, kind in self.parts.items()}
        return replace(self, parts=parts, point_names=texts)

    def _with_points_of(self, part: str, count: int, places: list[int], names: Sequence[str]) -> "Outlines":
        """Return the set with these of a part's `count` points, where the place -1 is a missing point."""
        if not places:
            return self.with_parts({name: kind for name, kind in self.parts.items() if name != part})
        picked = _picked_points(self.loose_points(part, count)[self.having(part)], places)
        is_own = np.tile([name == part for name in self.parts], len(self))
        old_counts = self.counts.ravel()
        counts = np.where(is_own & (old_counts > 0), len(places), old_counts)
        points, own_rows = np.empty((counts.sum(), 2)), np.repeat(is_own, counts)
        points[own_rows] = picked.reshape(-1, 2)
        points[~own_rows] = self.points[np.repeat(~is_own, old_counts)]
        return replace(
            self,
            points=points,
            offsets=np.append(0, counts.cumsum()),
            parts={**self.parts, part: "points"},
            point_names={**self.point_names, part: list(names)},
        )

    def _with_landmarks_of(self, places: list[int], names: Sequence[str]) -> "Outlines":
        landmarks = None if self.landmarks is None or not places else _picked_points(self.landmarks, places)
        return replace(self, landmarks=landmarks, landmark_names=list(names))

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
            frames=self.frames[rows],
            point_names={name: own for name, own in self.point_names.items() if name in parts},
            labels=None if self.labels is None else [self.labels[i] for i in places],
            facts={title: column[rows] for title, column in self.facts.items()},
            **{name: array[rows] for name, array in arrays.items() if array is not None} | changes,
        )

    def _check_columns(self) -> None:
        columns = {name: getattr(self, name) for name in ("names", "labels", "frames", *ARRAYS_BY_OUTLINE)}
        for name, values in (*columns.items(), *self.facts.items()):
            if values is not None and len(values) != len(self):
                raise InputError(f"there are {len(self)} outlines but {len(values)} {name}")

    def _check_counts(self) -> None:
        counts, names = self.counts, list(self.parts)
        if len(self) and 2 <= counts.min() <= counts.max() <= limits.VERTICES:
            return
        if (is_empty := ~counts.any(1)).any():
            raise InputError(f"{self.describe(is_empty.argmax())} has no points")
        if len(beyond := np.argwhere((counts < 0) | (counts > limits.VERTICES))):
            i, k = beyond[0]
            limits.at_most(limits.VERTICES, abs(counts[i, k]), "vertices", self.describe(i, names[k]))
            raise InputError("offsets must not fall")
        if len(dots := np.argwhere((counts == 1) & [kind != "points" for kind in self.parts.values()])):
            i, k = dots[0]
            raise InputError(f"{self.describe(i, names[k])} has only one point")

    def _check_coordinates(self) -> None:
        if not len(self) or -limits.COORDINATE < self.points.min() <= self.points.max() < limits.COORDINATE:
            return
        rows = np.flatnonzero(~(abs(self.points) < limits.COORDINATE).all(1))
        pieces = np.searchsorted(self.offsets, rows, "right") - 1
        loose = np.array([kind == "points" for kind in self.parts.values()])[pieces % len(self.parts)]
        if (is_bad := ~(loose & np.isnan(self.points[rows]).all(1))).any():
            bad = is_bad.argmax()
            (owner, column), point = divmod(pieces[bad], len(self.parts)), self.points[rows[bad]]
            problem = (
                f"{self.describe(owner, list(self.parts)[column])} has a coordinate that is NaN, infinite or"
                f" too large: point {rows[bad] - self.offsets[pieces[bad]]} is {tuple(point.tolist())}"
            )
            if np.isnan(point).all():
                problem += ". For landmarks of which some are missing, set ends to 'points'"
            raise InputError(problem)


def _picked_points(points: Floats, places: list[int]) -> Floats:
    """Return (specimens, places, 2) of (specimens, n, 2) points, with NaN for the place -1."""
    return np.concatenate([points, np.full((len(points), 1, 2), np.nan)], axis=1)[:, places]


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
