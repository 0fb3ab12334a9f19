"""A set of outlines, checked once and packed into one array."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._support import limits
from ..errors import InputError

Floats = NDArray[np.float64]
OutlinesLike = Iterable[ArrayLike] | Mapping[Any, ArrayLike]

ARRAYS_BY_OUTLINE = {"landmarks": np.nan, "at_border": False, "scales": 1.0, "image_heights": np.nan}
"""The optional arrays of `Outlines` that have a row for each outline, and what stands for "not known"."""


@dataclass(frozen=True, eq=False, repr=False)
class Outlines(Sequence[Floats]):
    """A sequence of (n, 2) arrays of x, y, and what is known about them.

    A number picks one outline. A slice, a list of numbers or a boolean mask picks a smaller `Outlines`.

    Attributes:
        points: (all vertices, 2), finite.
        offsets: (outlines + 1,). Outline i is `points[offsets[i]:offsets[i + 1]]`.
        names: One for each outline.
        labels: The group of each outline, or None.
        closed: Whether the outlines are closed, or None where the source does not say.
        landmarks: (outlines, landmarks, 2) with NaN where one is missing, or None.
        y_down: True for image coordinates, False where y points up, None where the source does not say.
        at_border: (outlines,), true where the border of its image cuts the object, or None.
        scales: (outlines, 2): what x and y in pixels were multiplied by on reading, or None. It is a TPS
            file's SCALE, and negative for a y that was negated to match other inputs.
        image_heights: (outlines,), in pixels, with NaN where the source does not say, or None.
        sources: The files that were read.
    """

    points: Floats
    offsets: NDArray[np.int64]
    names: list[str]
    _: KW_ONLY
    labels: list[str] | None = None
    closed: bool | None = None
    landmarks: Floats | None = None
    y_down: bool | None = None
    at_border: NDArray[np.bool_] | None = None
    scales: Floats | None = None
    image_heights: Floats | None = None
    sources: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        limits.at_most(limits.OUTLINES, len(self), "outlines", "the set")
        for field in ("names", "labels", *ARRAYS_BY_OUTLINE):
            if (values := getattr(self, field)) is not None and len(values) != len(self):
                raise InputError(f"there are {len(self)} outlines but {len(values)} {field}")
        for field, shape in ("scales", (2,)), ("image_heights", ()):
            values = getattr(self, field)
            if values is not None and (
                values.shape[1:] != shape or values.dtype.kind not in "iuf" or 0 in values
            ):
                raise InputError(f"{field} must be {(len(self), *shape)} numbers, none of them zero")
        counts = np.diff(self.offsets)
        for i in np.flatnonzero((counts < 2) | (counts > limits.VERTICES))[:1]:
            limits.at_most(limits.VERTICES, counts[i], "vertices", self.describe(i))
            raise InputError(f"{self.describe(i)} has {'only one point' if counts[i] else 'no points'}")
        if len(self) and not -limits.COORDINATE < self.points.min() <= self.points.max() < limits.COORDINATE:
            row = np.flatnonzero(~(abs(self.points) < limits.COORDINATE).all(1))[0]
            owner = int(np.searchsorted(self.offsets, row, "right")) - 1
            raise InputError(
                f"{self.describe(owner)} has a coordinate that is NaN, infinite or too large:"
                f" point {row - self.offsets[owner]} is {tuple(self.points[row].tolist())}"
            )

    @classmethod
    def from_arrays(
        cls,
        arrays: Iterable[ArrayLike],
        names: Iterable[object] | None = None,
        labels: Iterable[object] | None = None,
        **known: Any,
    ) -> "Outlines":
        """Pack (n, 2), (n, 1, 2) or complex (n,) arrays. Names default to the index; `known` is the rest."""
        arrays = list(arrays)
        texts = [str(name) for name in (range(len(arrays)) if names is None else names)]
        if len(texts) != len(arrays):
            raise InputError(f"there are {len(arrays)} outlines but {len(texts)} names")
        parts = [as_points(array, f"outline {name!r}") for array, name in zip(arrays, texts, strict=True)]
        offsets = np.cumsum([0, *map(len, parts)], dtype=np.int64)
        groups = None if labels is None else [str(label) for label in labels]
        return cls(np.concatenate(parts or [np.empty((0, 2))]), offsets, texts, labels=groups, **known)

    def with_marks(self, marks: Floats) -> "Outlines":
        """Return the set with (outlines, marks, 2) points in place of its own, and all else kept."""
        return replace(self, points=marks.reshape(-1, 2), offsets=np.arange(len(marks) + 1) * marks.shape[1])

    def describe(self, index: int | np.integer) -> str:
        """Return the words for one outline in a message."""
        return f"outline {self.names[index]!r}"

    @property
    def shape(self) -> tuple[int]:
        """(outlines,). With this, scikit-learn splits the set without losing what is known about it."""
        return (len(self),)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[Floats]:
        return (self.points[a:b] for a, b in zip(self.offsets[:-1], self.offsets[1:], strict=True))

    @overload
    def __getitem__(self, which: int | np.integer) -> Floats: ...
    @overload
    def __getitem__(self, which: slice | Sequence[int] | NDArray[Any]) -> "Outlines": ...
    def __getitem__(self, which: Any) -> "Floats | Outlines":
        if isinstance(which, int | np.integer):
            i = range(len(self))[which]
            return self.points[self.offsets[i] : self.offsets[i + 1]]
        chosen = (
            np.arange(*which.indices(len(self))) if isinstance(which, slice) else np.arange(len(self))[which]
        )
        counts = self.offsets[chosen + 1] - self.offsets[chosen]
        offsets = np.append(0, np.cumsum(counts))
        rows = np.arange(offsets[-1]) + np.repeat(self.offsets[chosen] - offsets[:-1], counts)
        arrays: dict[str, Any] = {field: getattr(self, field) for field in ARRAYS_BY_OUTLINE}
        return replace(
            self,
            points=self.points[rows],
            offsets=offsets,
            names=[self.names[i] for i in chosen],
            labels=None if self.labels is None else [self.labels[i] for i in chosen],
            **{field: array[chosen] for field, array in arrays.items() if array is not None},
        )

    def __repr__(self) -> str:
        kind = {True: "closed ", False: "open ", None: ""}[self.closed]
        return f"<Outlines: {len(self):,} {kind}outlines, {len(self.points):,} points>"


def as_points(array: ArrayLike, what: str) -> Floats:
    """Return an (n, 2), (n, 1, 2) or complex (n,) array as float (n, 2). Errors call it `what`."""
    try:
        points = np.asarray(array)
        if points.dtype.kind == "c" and points.ndim == 1:
            points = np.column_stack([points.real, points.imag])
        if points.dtype.kind not in "iufO":
            raise TypeError(f"its type is {points.dtype}")
        points = np.ascontiguousarray(points, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} is not an array of x, y numbers: {error}") from None
    if points.shape[1:] not in ((2,), (1, 2)):
        raise InputError(f"{what} must have two columns, x and y, but its shape is {points.shape}")
    return points.reshape(-1, 2)


def as_outlines(outlines: OutlinesLike) -> Outlines:
    """Return `Outlines` from a sequence of outlines, an (outlines, n, 2) array, or a mapping from names."""
    if isinstance(outlines, Outlines):
        return outlines
    if isinstance(outlines, Mapping):
        return Outlines.from_arrays(outlines.values(), outlines.keys())
    if isinstance(outlines, str | bytes | Path) or hasattr(outlines, "columns"):
        raise InputError("expected outlines; read a file or a table with mdlshape.read_outlines first")
    if not isinstance(outlines, Iterable):
        raise InputError(f"expected a sequence of outlines, not {type(outlines).__name__}")
    if isinstance(outlines, np.ndarray) and _is_one_outline(outlines):
        raise InputError(f"expected a sequence of outlines, not one {outlines.shape} array; put it in a list")
    return Outlines.from_arrays(outlines)


def _is_one_outline(array: NDArray[Any]) -> bool:
    if array.dtype.kind == "c":
        return array.ndim == 1
    return array.dtype.kind in "iuf" and (array.ndim == 2 or array.shape[1:] == (1, 2))
