"""3D Slicer's markups, where they lie in one plane."""

import re
from typing import Any

import numpy as np

from ...errors import InputError
from ...specimens.frames import LENGTHS
from ...specimens.packing import Floats
from ...specimens.parts import UNNAMED
from ...specimens.point_names import numbers_of
from ..images.orientation import VIEWS
from ..notes import Note
from ..options import Options
from ..pieces import drawn
from ..polygons import spline
from ..records import Drawn, Frame, Record, Trace, left_out
from ..units import METRES, as_scale
from .items import as_text, each

_TOLERANCE = 0.01  # of the size: how far points may lie off their plane, and a curve off its control points
_CHORDS = 10  # between two control points, as in Slicer
_SPLINE = Note(
    "3D Slicer saves only a curve's control points, and its usual spline was drawn through them; to read"
    " them as landmarks, set ends (--ends) to 'points'",
    "Cubic splines were drawn through the control points of 3D Slicer's curves.",
)
# Slicer labels a new point with its list's name and a count, which runs on when one is deleted.
_AUTOMATIC_LABEL = re.compile(r".*-[0-9]{1,9}")


def slicer_outlines(markups: Any, options: Options) -> list[Record]:
    """Return each curve and list of points, as the nearest standard view shows them."""
    records = each(markups, "markup", _markup)
    placed = [record for record in records if isinstance(record, Drawn) and len(record.trace.points)]
    if placed:
        axes, origin = _plane(np.concatenate([shape.trace.points for shape in placed]))
        for shape in placed:
            unit = shape.frame.scale and shape.frame.scale.unit
            to_patient = np.column_stack([*axes, origin]) * METRES.get(unit or "", np.nan) / METRES["mm"]
            shape.frame = shape.frame._replace(to_patient=tuple(to_patient.ravel().tolist()))
            shape.parts = {UNNAMED: shape.trace._replace(points=shape.trace.points @ axes.T)}
            if "points" not in (shape.trace.ends, options.ends):
                _draw_through(shape)
    return records


def _draw_through(shape: Drawn) -> None:
    """Put Slicer's usual curve in the place of control points that are too few to show it."""
    nodes = shape.trace.points
    if len(nodes) > 2 and (abs(nodes) < 1e100).all():
        curve = spline(nodes, shape.trace.ends == "closed", 0, _CHORDS)
        middles = curve[_CHORDS // 2 :: _CHORDS]
        strays = middles - (nodes + np.roll(nodes, -1, axis=0))[: len(middles)] / 2
        if np.hypot(*strays.T).max() > _TOLERANCE * np.ptp(nodes, axis=0).max():
            shape.parts, shape.tag.notes = {UNNAMED: Trace(curve, shape.trace.ends)}, (_SPLINE,)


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
    if markup["type"] == "Fiducial":
        trace = Trace(points, "points", _names(markup["controlPoints"]))
    else:
        trace = Trace(points, "closed" if markup["type"] == "ClosedCurve" else "fixed")
    shape = drawn(trace, Frame(y_down=True, scale=scale, traced_on=LENGTHS))
    shape.category = as_text(markup.get("name"))
    return shape


def _names(control_points: list[Any]) -> tuple[str, ...]:
    """Return the labels of landmarks, if they tell them apart. Slicer's own do only if none was deleted."""
    labels = tuple(as_text(point.get("label")) or "" for point in control_points)
    if not all(labels) or len(set(labels)) == 1:
        return ()
    if not all(map(_AUTOMATIC_LABEL.fullmatch, labels)) or not (numbers := numbers_of(labels)):
        return labels
    return tuple(map(str, numbers)) if sorted(numbers) == list(range(1, len(labels) + 1)) else ()


def _plane(points: Floats) -> tuple[Floats, Floats]:
    """Return (2, 3) unit vectors that span the plane of (n, 3) points, and its point nearest the origin."""
    points = points[(abs(points) < 1e100).all(1)]
    if len(points) < 3:
        return VIEWS[2], points[:1].sum(0) * (0, 0, 1)
    spreads, directions = np.linalg.eigh(np.cov(points.T))
    if spreads[0] > _TOLERANCE**2 * spreads[2]:
        raise InputError("its points do not lie in one plane, and outlines are 2D")
    normal = directions[:, 0]
    view = VIEWS[abs(normal).argmax()]
    left, _, right = np.linalg.svd(view - np.outer(view @ normal, normal), full_matrices=False)
    return left @ right, normal * (points.mean(0) @ normal)
