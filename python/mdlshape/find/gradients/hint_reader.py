"""Telling whether rough marks have a shape of their own, or say no more than a pose or a box would."""

import numpy as np

from ...correspondence.procrustes import Complexes
from ..geometry import Box, into_box
from ..hints import Hint
from ..shape_prior import ShapePrior


class HintReader:
    """Reads hints for a finder whose mean shape, stretched into the box from 0 to 1 + i, is `in_box`."""

    def __init__(self, prior: ShapePrior, in_box: Complexes) -> None:
        self.in_box, ones, mean = in_box, np.ones_like(in_box), prior.mean
        posed = np.linalg.qr(np.array([ones, 1j * ones, mean, 1j * mean]).view(float).T).Q.T
        self.stretches = np.array([ones, 1j * ones, in_box.real, 1j * in_box.imag]).view(float)
        self.to_box = np.linalg.pinv(self.stretches.T)
        self.spans = np.array([posed, np.linalg.qr(self.stretches.T).Q.T])
        # A start that departs far less from the mean shape than real shapes do is no tracing: a tenth as far.
        self.least_departure = 0.1**2 * 2 * prior.leftover[0]

    def read(self, hint: Hint) -> tuple[Complexes, Box | None, bool]:
        """Return the start, its box if that is all that it tells, and whether it has a shape of its own.

        Marks that are only the mean shape stretched into a box say no more than the box does, and no less.
        """
        if hint.start is None:
            return into_box(self.in_box, hint.box or (0j, 0j)), hint.box, False
        values = hint.start.view(float)
        whole, (posed, stretched) = values @ values, ((self.spans @ values) ** 2).sum(1).tolist()
        has_shape = whole - max(posed, stretched) > self.least_departure * len(hint.start) * hint.radius**2
        left, top, width, height = (self.to_box @ values).tolist()
        is_box = not has_shape and stretched > posed and min(width, height) > 0
        box = complex(left, top), complex(left + width, top + height)
        return hint.start, box if is_box else None, has_shape
