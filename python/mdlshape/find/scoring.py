"""How far what was found lies from tracings."""

import numpy as np

from ..correspondence.procrustes import as_complex
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.pixels import on_image
from .findings import Findings
from .geometry import from_line
from .tracings import in_order_of


def tracing_errors(findings: Findings, traced: Outlines, images: list[int]) -> Floats:
    """Return (tracings,): each one's mean distance in pixels from the nearest fit in its image.

    It is taken mark by mark if the tracing has as many points. Else it is from the marks to the traced lines.
    """
    errors = np.empty(len(traced))
    traced = in_order_of(findings.parts, traced)
    for row, image in enumerate(images):
        rows = findings.rows_of(image)
        fits = as_complex(findings.marks[rows])
        points = as_complex(on_image(traced, row, findings.image_shapes[rows[0], 0] or 1))
        if len(points) == fits.shape[1]:
            distances = abs(fits - points)
        else:
            lines = zip(findings.parts.each, np.split(points, traced.counts[row].cumsum()), strict=False)
            distances = np.hstack(
                [from_line(fits[:, part.marks], line, part.closed) for part, line in lines if len(line)]
            )
        errors[row] = np.nanmean(distances, 1).min() if findings.status[rows[0]] != "unreadable" else np.nan
    return errors
