"""A fitted model as the contents of an archive, and back."""

from dataclasses import fields
from typing import Any

import numpy as np

from .._support.archive import Contents
from .._support.arguments import one_of
from ..correspondence import Correspondence, History
from ..correspondence.automatic import Automatic
from ..correspondence.configurations import marks_at
from ..correspondence.given import Given
from ..model.modes import Modes
from ..model.sample import Sample
from ..published.runs import Published
from ..specimens.outlines import Outlines
from ..specimens.parts import ENDS

_METHODS: dict[str, Any] = {"automatic": Automatic, "published": Published, "given": Given}


def to_contents(result: Correspondence, modes: Modes) -> Contents:
    """Return all that a model is, less the marks and scores, which follow from the rest."""
    return {
        "modes": _fields(modes),
        "outlines": _fields(result.outlines, "sources", "facts"),
        "history": _fields(result.history),
        "method_name": next(name for name, kind in _METHODS.items() if isinstance(result.method, kind)),
        "method": _fields(result.method),
        "result": _fields(result, "outlines", "marks", "history", "method"),
    }


def from_contents(contents: Contents) -> tuple[Correspondence, Modes]:
    """Return the result and the modes. Contents that do not fit together raise ValueError."""
    _check_types(contents)
    outlines, modes, rest = Outlines(**contents["outlines"]), Modes(**contents["modes"]), contents["result"]
    one_of("ends", rest["ends"], ENDS)
    method = _METHODS[contents["method_name"]](**contents["method"])
    if isinstance(method, Given):
        marks = outlines.points.reshape(len(outlines), -1, 2)
    else:
        marks = marks_at(outlines, rest["ends"], rest["positions"])
    rest["landmark_marks"] = tuple(rest["landmark_marks"])
    result = (Sample if "whole_count" in rest else Correspondence)(
        outlines=outlines, marks=marks, history=History(**contents["history"]), method=method, **rest
    )
    if (
        modes.components.shape != (len(modes.variances), *marks.shape[1:])
        or modes.mean.shape != marks.shape[1:]
        or result.flags.shape != (len(outlines),)
        or result.procrustes_mean.shape != marks.shape[1:]
        or not all(mark in range(marks.shape[1]) for mark in result.landmark_marks)
        or not all(np.isfinite(part).all() for part in (*_fields(modes).values(), result.cost))
        or not result.decisions
    ):
        raise ValueError("the parts of the model do not fit together")
    # The core checks the method's own arrays whenever they are used.
    positions, _ = method.place(result, outlines[:1], np.empty((1, 0)), 1, None)
    if positions.shape[1] != marks.shape[1]:
        raise ValueError("the method gives another number of marks")
    return result, modes


def _check_types(contents: Contents) -> None:
    outlines = contents["outlines"]
    for name in ("closed", "y_down"):
        one_of(name, outlines[name], (None, False, True))
    texts = [*outlines["names"], *(outlines["labels"] or ())]
    whole = outlines["offsets"], contents["result"]["flags"]
    if not all(isinstance(text, str) for text in texts) or any(array.dtype.kind != "i" for array in whole):
        raise ValueError("a part of the model has the wrong type")


def _fields(record: Any, *left_out: str) -> Contents:
    return {field.name: getattr(record, field.name) for field in fields(record) if field.name not in left_out}
