"""3D Slicer's markups, where they lie in one plane."""

from typing import Any

import numpy as np

from ...errors import InputError
from ...specimens.packing import Floats
from ..options import Options
from ..polygons import spline
from ..records import Record, left_out, loose_points
from ..units import as_scale
from .items import as_text, each

_TOLERANCE = 0.01  # of the size: how far points may lie off their plane, and a curve off its control points
_CHORDS = 10  # between two control points, as in Slicer
_SPLINE = (
    "3D Slicer saves only a curve's control points, and its usual spline was drawn through them; to read"
    " them as landmarks, set ends (--ends) to 'points'"
)
# Right and down in sagittal, coronal and axial views, in LPS coordinates, as radiologists see them.
_VIEWS = np.array([[(0, 1, 0), (0, 0, -1)], [(1, 0, 0), (0, 0, -1)], [(1, 0, 0), (0, 1, 0)]], float)


def slicer_outlines(markups: Any, options: Options) -> list[Record]:
    """Return each curve and list of points, as the nearest standard view shows them."""
    records = list(each(markups, "markup", _markup))
    placed = [record for record in records if len(record.points)]
    if placed:
        axes = _plane(np.concatenate([record.points for record in placed]))
        for record in placed:
            record.points = record.points @ axes.T
            if record.closed is not None and options.ends != "points":
                _draw_through(record)
    return records


def _draw_through(record: Record) -> None:
    """Put Slicer's usual curve in the place of control points that are too few to show it."""
    nodes = record.points
    if len(nodes) > 2 and (abs(nodes) < 1e100).all():
        curve = spline(nodes, bool(record.closed), 0, _CHORDS)
        middles = curve[_CHORDS // 2 :: _CHORDS]
        strays = middles - (nodes + np.roll(nodes, -1, axis=0))[: len(middles)] / 2
        if np.hypot(*strays.T).max() > _TOLERANCE * np.ptp(nodes, axis=0).max():
            record.points, record.notes = curve, (_SPLINE,)


def _markup(markup: Any) -> Record:
    if markup["type"] in ("Line", "Angle", "Plane", "ROI"):
        return left_out()
    if markup["type"] not in ("ClosedCurve", "Curve", "Fiducial"):
        raise InputError(f"its type is {markup['type']!r}, which 3D Slicer does not have")
    rows = [
        point["position"] if point.get("positionStatus", "defined") == "defined" else [np.nan] * 3
        for point in markup["controlPoints"]
    ]
    points = np.array(rows, float).reshape(len(rows), 3)
    points[:, :2] *= -1 if markup.get("coordinateSystem") == "RAS" else 1
    unit = markup.get("coordinateUnits") or "mm"
    scale = as_scale(1, 1, unit if isinstance(unit, str) else unit[0], applied=True)
    known: dict[str, Any] = {
        "scale": scale,
        "y_down": True,
        "scene": "",
        "category": as_text(markup.get("name")),
    }
    if markup["type"] == "Fiducial":
        return loose_points(points, **known)
    return Record(points, closed=markup["type"] == "ClosedCurve", **known)


def _plane(points: Floats) -> Floats:
    """Return (2, 3) unit vectors that span the plane of (n, 3) points."""
    points = points[(abs(points) < 1e100).all(1)]
    if len(points) < 3:
        return _VIEWS[2]
    spreads, directions = np.linalg.eigh(np.cov(points.T))
    if spreads[0] > _TOLERANCE**2 * spreads[2]:
        raise InputError("its points do not lie in one plane, and outlines are 2D")
    normal = directions[:, 0]
    view = _VIEWS[abs(normal).argmax()]
    left, _, right = np.linalg.svd(view - np.outer(view @ normal, normal), full_matrices=False)
    return left @ right
