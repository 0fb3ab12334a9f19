"""What figures, measures and tests take from a fitted model, a correspondence or a projection."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from .correspondence import Correspondence
from .correspondence.marked import Marked
from .errors import InputError
from .model import Projection, ShapeModel
from .outlines import Floats

Rows = NDArray[np.int64]

Result = ShapeModel | Marked
"""A fitted model, a correspondence or a projection."""

Fitted = ShapeModel | Correspondence


def marked(result: Result) -> Marked:
    """Return the part of a result that has the outlines and their marks."""
    if not isinstance(part := getattr(result, "correspondence_", result), Marked):
        raise InputError(
            f"expected a fitted ShapeModel, a Correspondence or a Projection, not {result!r:.60}"
        )
    return part


def as_model(model: Fitted) -> ShapeModel:
    """Return a fitted model as it is, and the model of a correspondence."""
    if isinstance(model, Correspondence):
        return ShapeModel.from_correspondence(model)
    if not hasattr(model, "correspondence_"):
        raise InputError(f"expected a fitted ShapeModel or a Correspondence, not {model!r:.60}")
    return model


def aligned_y_down(result: Result) -> bool:
    """Return whether y points down in the aligned marks. A projection's follow its model."""
    result = marked(result)
    return bool(result.outlines.y_down) != (isinstance(result, Projection) and result.upside_down)


def spread_rows(count: int, most: int, first: Iterable[int] = ()) -> Rows:
    """Return up to `most` of `count` rows, sorted: those in `first`, and a fixed random choice."""
    chosen = np.random.default_rng(0).choice(count, min(count, most), replace=False)
    return np.sort(np.array([*dict.fromkeys([*first, *chosen.tolist()])][:most], np.int64))


def group_numbers(result: Result, groups: Iterable[object] | None) -> tuple[list[str], Rows] | None:
    """Return `number_groups` of the groups or else of the outlines' labels, if there are any."""
    outlines = marked(result).outlines
    labels = outlines.labels if groups is None else groups
    return None if labels is None else number_groups(labels, len(outlines))


def number_groups(labels: Iterable[object], count: int) -> tuple[list[str], Rows]:
    """Return the groups' names, sorted, and the place among them of each of `count` labels."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputError(f"groups must have a label for each outline, not {labels!r:.60}")
    if len(texts := [str(label) for label in labels]) != count:
        raise InputError(f"there are {count:,} outlines but {len(texts):,} group labels")
    numbers = {name: number for number, name in enumerate(sorted(set(texts)))}
    return list(numbers), np.array([numbers[text] for text in texts], np.int64)


def in_aligned_pose(points: Floats, marks: Floats, aligned: Floats) -> Floats:
    """Move (n, 2) points as their outline's (marks, 2) marks were moved to become `aligned`."""
    points_z, marks_z, aligned_z = (array @ [1, 1j] for array in (points, marks, aligned))
    points_z, marks_z = points_z - marks_z.mean(), marks_z - marks_z.mean()
    # The move is an exact similarity about the centre, so one mark gives it, bar a reflection.
    far = abs(marks_z).argmax()
    plain, mirrored = (
        abs(z * (aligned_z[far] / z[far]) - aligned_z).max() for z in (marks_z, marks_z.conj())
    )
    if mirrored < plain / 2:
        points_z, marks_z = points_z.conj(), marks_z.conj()
    moved = points_z * (aligned_z[far] / marks_z[far])
    return np.column_stack([moved.real, moved.imag])
