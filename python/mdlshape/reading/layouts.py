"""The ways in which outlines are laid out in one matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, Question, listed
from ..specimens.packing import Floats
from .constants import LAYOUTS
from .notes import Note
from .options import option

MATRIX_LAYOUTS = tuple(layout for layout in LAYOUTS if layout != "mask")


def matrix_shapes(
    matrix: NDArray[Any], layout: str | None, among: Sequence[str] = MATRIX_LAYOUTS
) -> tuple[str, NDArray[Any]]:
    """Return a matrix's layout, which is worked out if it is None, and its (outlines, points, 2) shapes."""
    size = " × ".join(map(str, matrix.shape))
    if not (layout := layout or likeliest_layout(matrix, among)):
        possible = [layout for layout in among if _shapes(matrix, layout) is not None]
        if not possible:
            raise InputError(f"its {size} numbers cannot be pairs of x and y")
        raise Question(
            f"its {size} numbers may be laid out as {listed(possible)}; pick one with {option('layout')}",
            "layout",
        )
    if (shapes := _shapes(matrix, layout)) is None:
        raise InputError(f"its {size} numbers cannot have the layout {layout!r}")
    return layout, shapes


def layout_note(layout: str) -> Note:
    """Return the record of a layout that was worked out."""
    decision = f"The numbers were read in the layout {layout}, the only one in which they trace curves."
    return Note("", decision, ("layout", layout))


def likeliest_layout(matrix: Floats, among: Sequence[str]) -> str | None:
    """Return the one layout under which the points follow curves, or None if there is doubt."""
    scores = sorted(
        (_roughness(shapes), layout) for layout in among if (shapes := _shapes(matrix, layout)) is not None
    )
    if scores and scores[0][0] < 1.5 and all(score > 2 * scores[0][0] for score, _ in scores[1:]):
        return scores[0][1]
    return None


def _shapes(matrix: NDArray[Any], layout: str) -> NDArray[Any] | None:
    rows = matrix.T if layout.startswith("columns-") else matrix
    if rows.shape[1] % 2 or layout == "mask":
        return None
    if layout.endswith("xxyy"):
        return rows.reshape(len(rows), 2, -1).transpose(0, 2, 1)
    pairs = rows.reshape(len(rows), -1, 2)
    return pairs.transpose(1, 0, 2) if layout == "column-pairs" else pairs


def _roughness(shapes: Floats) -> float:
    """The usual step beside the shape's narrower spread. A wrong layout zigzags, or hugs the line x = y."""
    scores = []
    for shape in shapes[:: max(1, len(shapes) // 25)]:
        points = shape[(abs(shape) < 1e100).all(1)]
        if len(points) >= 4 and (spread := np.linalg.eigvalsh(np.cov(points.T))[0]) > 1e-200:
            scores.append(np.hypot(*np.diff(points, axis=0).T).mean() / np.sqrt(spread))
    return float(np.median(scores)) if scores else np.inf
