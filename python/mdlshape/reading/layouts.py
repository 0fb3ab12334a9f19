"""The ways in which outlines are laid out in one matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, Question, listed
from ..specimens.ends import traces_curve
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


def stacked_shapes(array: NDArray[Any], layout: str | None) -> tuple[str | None, NDArray[Any]]:
    """Return any layout that was worked out, and (outlines, points, 2), from an array of three axes.

    Of the two axes that are not x and y, the outlines lie along the first as "rows", or else as "columns".
    """
    is_usual = array.shape[2] == 2
    rows = np.moveaxis(array, 2 if is_usual else 1 if array.shape[1] == 2 else 0, 2)
    readings = {"rows-xyxy": rows, "columns-xyxy": rows.swapaxes(0, 1)}
    if layout:
        return None, readings["rows-xyxy" if layout.startswith("rows") else "columns-xyxy"]
    if min(rows.shape[:2]) < 3:
        return None, rows if is_usual or rows.shape[0] < rows.shape[1] else readings["columns-xyxy"]
    if is_usual and not (_is_ring(rows[:, 0]) and not traces_curve(_finite(rows[0]))):
        return None, rows
    roughness = {name: _roughness(shapes) for name, shapes in readings.items()}
    alike = [name for name, shapes in readings.items() if _are_alike(shapes)]
    if not is_usual and (found := _plainly_smoothest(roughness) or (alike[0] if len(alike) == 1 else None)):
        return found, readings[found]
    first, second = rows.shape[:2]
    raise Question(
        f"its {' × '.join(map(str, array.shape))} numbers may be {first} specimens of {second} points"
        f" ('rows-xyxy'), or {second} of {first} ('columns-xyxy'); pick one with {option('layout')}",
        "layout",
    )


def _finite(points: NDArray[Any]) -> Floats:
    return points[(abs(points) < 1e100).all(1)].astype(float)


def _is_ring(points: NDArray[Any]) -> bool:
    """Whether points trace a curve that comes back to its start."""
    if len(points := _finite(points)) < 3:
        return False
    longest = np.hypot(*np.diff(points, axis=0).T).max()
    is_closed = np.hypot(*(points[-1] - points[0])) <= 2 * longest < np.ptp(points, axis=0).max()
    return bool(is_closed) and traces_curve(points)


def _are_alike(shapes: NDArray[Any]) -> bool:
    """Whether (outlines, points, 2) shapes correspond, as landmarks do and random points do not."""
    whole = shapes[:25][(abs(shapes[:25]) < 1e100).all((1, 2))] @ np.array([1, 1j])
    whole -= whole.mean(1, keepdims=True)
    whole /= np.linalg.norm(whole, axis=1, keepdims=True).clip(1e-300)
    return len(whole) > 1 and bool(np.median(abs((whole[1:] * whole[:-1].conj()).sum(1))) > 0.9)


def layout_note(layout: str) -> Note:
    """Return the record of a layout that was worked out."""
    decision = f"The numbers were read in the layout {layout}, the only one in which they form shapes."
    return Note("", decision, ("layout", layout))


def likeliest_layout(matrix: Floats, among: Sequence[str]) -> str | None:
    """Return the one layout under which the points follow curves, or None if there is doubt."""
    readings = {layout: _shapes(matrix, layout) for layout in among}
    return _plainly_smoothest({name: _roughness(own) for name, own in readings.items() if own is not None})


def _plainly_smoothest(roughness: dict[str, float]) -> str | None:
    scores = sorted((score, layout) for layout, score in roughness.items())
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
        points = _finite(shape)
        if len(points) >= 4 and (spread := np.linalg.eigvalsh(np.cov(points.T))[0]) > 1e-200:
            scores.append(np.hypot(*np.diff(points, axis=0).T).mean() / np.sqrt(spread))
    return float(np.median(scores)) if scores else np.inf
