"""Opening a closed outline where the user says, so that it can be modelled as an open curve."""

import numpy as np

from ..records import Flaw, Frame, Trace

_DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "top": (0, 1), "bottom": (0, -1)}
_ON_BORDER = 0.5  # pixels from the image's edge. Smoothing moves a mask's outline by less.


def cut_open(trace: Trace, frame: Frame, where: str) -> Trace:
    """Return a ring as a curve from one side of the cut round to the other. `where` is one of `CUTS`."""
    points = trace.points
    if where == "border":
        return _without_border(trace, frame)
    first = 0
    if where != "first":
        reach = points @ np.multiply(_DIRECTIONS[where], (1, -1 if frame.y_down else 1))
        # A side that lies square to the direction is cut in its middle.
        furthest = np.flatnonzero(reach >= reach.max() - 1e-3 * np.ptp(reach))
        first = furthest[np.hypot(*(points[furthest] - points[furthest].mean(0)).T).argmin()]
    return Trace(np.vstack([points[first:], points[: first + 1]]), "fixed", at_border=trace.at_border)


def _without_border(trace: Trace, frame: Frame) -> Trace:
    """Return the longest stretch that is clear of the image's border, with the point on it at each end."""
    corners = trace.points if frame.corner_origin else trace.points + 0.5
    on_border = np.flatnonzero(np.hstack([corners, frame.image_size - corners]).min(1) <= _ON_BORDER)
    if not len(on_border):
        return trace._replace(
            flaw=Flaw("it does not reach the border of its image, so it cannot be cut there")
        )
    steps = np.diff(on_border, append=on_border[0] + len(corners))
    rows = (on_border[steps.argmax()] + np.arange(steps.max() + 1)) % len(corners)
    return Trace(trace.points[rows], "fixed", at_border=True)
