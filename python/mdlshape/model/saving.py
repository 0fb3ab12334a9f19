"""A fitted model as the contents of an archive, and back."""

from dataclasses import fields
from typing import Any

import numpy as np

from ..archive import Contents
from ..arguments import one_of
from ..correspondence import Correspondence, History
from ..correspondence.automatic import Automatic
from ..correspondence.ends import ENDS
from ..correspondence.given import Given
from ..correspondence.marked import marks_at
from ..correspondence.published import Published
from ..outlines import Outlines
from .modes import Modes

_METHODS: dict[str, Any] = {"automatic": Automatic, "published": Published, "given": Given}


def to_contents(result: Correspondence, modes: Modes) -> Contents:
    """Return all that a model is, less the marks and scores, which follow from the rest."""
    return {
        "modes": _fields(modes),
        "outlines": _fields(result.outlines, "sources"),
        "history": _fields(result.history),
        "method_name": next(name for name, kind in _METHODS.items() if isinstance(result.method, kind)),
        "method": _fields(result.method),
        "result": _fields(result, "outlines", "marks", "history", "method"),
    }


def from_contents(contents: Contents) -> tuple[Correspondence, Modes]:
    """Return the result and the modes. Contents that do not fit together raise ValueError."""
    outlines, modes, rest = Outlines(**contents["outlines"]), Modes(**contents["modes"]), contents["result"]
    one_of("ends", rest["ends"], ENDS)
    method = _METHODS[contents["method_name"]](**contents["method"])
    if isinstance(method, Given):
        marks = outlines.points.reshape(len(outlines), -1, 2)
    else:
        marks = marks_at(outlines, rest["ends"], rest["positions"])
    rest["landmark_marks"] = tuple(rest["landmark_marks"])
    result = Correspondence(
        outlines=outlines, marks=marks, history=History(**contents["history"]), method=method, **rest
    )
    if (
        modes.components.shape != (len(modes.variances), *marks.shape[1:])
        or modes.mean.shape != marks.shape[1:]
        or result.flags.shape != (len(outlines),)
        or not all(np.isfinite(array).all() for array in (modes.mean, modes.components, modes.variances))
    ):
        raise ValueError("the parts of the model do not fit together")
    return result, modes


def _fields(record: Any, *left_out: str) -> Contents:
    return {field.name: getattr(record, field.name) for field in fields(record) if field.name not in left_out}
