"""The marks that the warp command goes by: from a model or any file of landmarks, and their mean."""

import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..correspondence.given import given_marks
from ..correspondence.positions import observed_marks
from ..correspondence.procrustes import as_complex
from ..errors import InputError, collected_notices, listed
from ..estimator import ShapeModel
from ..loading import load
from ..reading import read_outlines
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import UNNAMED, Parts


def read_marks(source: str, reading: dict[str, Any]) -> tuple[Outlines, Parts, ShapeModel | None]:
    """Return the marks as loose points, with NaN where none was observed; their parts; and any model."""
    model = None
    if zipfile.is_zipfile(source) and zipfile.Path(source, "format_version.npy").exists():
        if not isinstance(model := load(source), ShapeModel):
            raise InputError(f"{source} is a finder; give the model.npz that `mdlshape fit` wrote")
        fitted = model.correspondence_
        specimens, parts = replace(fitted.outlines, sources=(Path(source),)), fitted.parts
        points = np.where(fitted.missing[..., None], np.nan, fitted.marks)
    elif (specimens := read_outlines(source, **reading)).landmarks is not None:
        points = specimens.landmarks[:, np.isfinite(specimens.landmarks).any((0, 2))]
        parts = Parts({UNNAMED: "points"}, [points.shape[1]])
    else:
        ends = {name: kind or "fixed" for name, kind in specimens.parts.items()}
        parts = Parts(ends, map(specimens.point_count, ends))
        if (specimens.counts != [part.size for part in parts.each])[specimens.counts > 0].any():
            raise InputError(
                f"the outlines of {source} differ in their number of points, so these do not correspond;"
                " run `mdlshape fit` on them, and give its model.npz"
            )
        points = observed_marks(specimens, parts, None)
    return specimens.with_marks(points, Parts({UNNAMED: "points"}, [parts.mark_count])), parts, model


def mean_for(specimens: Outlines, model: ShapeModel | None, own: int) -> Floats:
    """Return the mean shape, of the same hand as one specimen's image."""
    if model is not None:
        mean = model.mean_ * [-1 if model.correspondence_.flipped[own] else 1, 1]
    elif len(specimens) == 1:
        mean = np.nan_to_num(specimens.points)
    else:
        _refuse_mixed_sides(specimens, own)
        with collected_notices():  # of estimates, which the warp does not use
            mean = given_marks(specimens, "points").procrustes_mean
    return mean * [1, -1 if specimens.y_down is False else 1]


def _refuse_mixed_sides(specimens: Outlines, own: int) -> None:
    """A table does not say which were flipped, and the mean of left and right sides is like neither."""
    shapes = as_complex(specimens.points).reshape(len(specimens), -1)
    shared = np.isfinite(shapes + shapes[own])
    a, b = (np.where(shared, each, 0) for each in (shapes, shapes[own]))
    counts = shared.sum(1, keepdims=True).clip(1)
    a, b = (shared * (each - each.sum(1, keepdims=True) / counts) for each in (a, b))
    whole = (abs(a) ** 2).sum(1) * (abs(b) ** 2).sum(1)
    direct, mirrored = (whole - abs((a * each).sum(1)) ** 2 for each in (b.conj(), b))
    if names := [specimens.names[i] for i in np.flatnonzero(direct > 2 * mirrored + 1e-9 * whole)]:
        raise InputError(
            f"{listed(names)} look like mirror images of {specimens.names[own]!r}, so the mean of these marks"
            " would be like neither side; give the model.npz of `mdlshape fit --reflect`, or set --to"
        )
