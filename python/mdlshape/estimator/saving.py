"""A fitted model as the contents of an archive, and back. Contents that do not fit together raise ValueError.

The atlas and the modes can be shared. All that tells of single specimens is kept apart from them.
"""

from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from .._support.archive import Contents
from .._support.arguments import one_of
from ..correspondence import Correspondence, History
from ..correspondence.atlas import Atlas, completed
from ..correspondence.automatic import Automatic
from ..correspondence.configurations import Flag
from ..correspondence.envelope import Envelope
from ..correspondence.given import Given
from ..correspondence.missing import Imputer
from ..correspondence.pins import Pin
from ..correspondence.placing import AutomaticPlacer
from ..correspondence.positions import observed_marks
from ..model import Sample
from ..model.modes import Modes
from ..published.runs import Published, PublishedPlacer
from ..reading.images.collection import Picture
from ..specimens.frames import FRAME_ARGUMENTS
from ..specimens.outlines import Outlines
from ..specimens.parts import ENDS, Parts
from ..specimens.table import as_column

_PLACERS: dict[str, Any] = {"automatic": AutomaticPlacer, "published": PublishedPlacer, "given": Given}
_IN_ATLAS = ("parts", "landmark_marks", "pinned_marks", "imputer")


def model_contents(atlas: Atlas, modes: Modes) -> Contents:
    """Return all that it takes to project new specimens and to make shapes."""
    return {
        "modes": _fields(modes),
        "atlas": _fields(atlas, "placer", "parts", "imputer", "envelope"),
        "envelope": _fields(atlas.envelope),
        "parts": [[part.name, part.ends, part.size] for part in atlas.parts.each],
        "imputer": atlas.imputer and _fields(atlas.imputer),
        "method_name": next(name for name, kind in _PLACERS.items() if isinstance(atlas.placer, kind)),
        "placer": _fields(atlas.placer),
    }


def specimen_contents(result: Correspondence) -> Contents:
    """Return the rest, less the marks and scores, which follow from it."""
    facts = result.outlines.facts
    files = [[each.name, str(each.path.absolute())] for each in result.pictures or () if each.path]
    return {
        "outlines": _fields(
            result.outlines,
            "sources",
            "facts",
            "point_names",
            "landmark_names",
            "links",
            "decisions",
            "decided",
            "from_masks",
            "frames",
        )
        | {name: getattr(result.outlines, name) for name in FRAME_ARGUMENTS},
        "facts": [
            {"title": title, "values": values.tolist() if values.dtype == object else values}
            for title, values in facts.items()
        ],
        "image_files": files if len(files) == len(result.outlines) else [],
        "history": _fields(result.history),
        "method": _fields(result.method, "learned"),
        "result": _fields(
            result, "outlines", "marks", "history", "method", "reference", "pictures", *_IN_ATLAS
        ),
    }


def restored_model(contents: Contents) -> tuple[Atlas, Modes]:
    """Undo `model_contents`."""
    names, ends, sizes = zip(*contents["parts"], strict=True)
    parts, modes = Parts(dict(zip(names, ends, strict=True)), sizes), Modes(**contents["modes"])
    placer, rest = dict(contents["placer"]), dict(contents["atlas"])
    if "pins" in placer:
        placer["pins"] = [Pin(*pin) for pin in placer["pins"]]
    for name in ("landmark_marks", "pinned_marks"):
        rest[name] = tuple(rest[name])
    rest["envelope"] = Envelope(**contents["envelope"])
    imputer = contents["imputer"] and Imputer(**contents["imputer"])
    atlas = Atlas(placer=_PLACERS[contents["method_name"]](**placer), parts=parts, imputer=imputer, **rest)
    _check_model(atlas, modes)
    return atlas, modes


def restored_specimens(contents: Contents, atlas: Atlas) -> Correspondence:
    """Undo `specimen_contents`."""
    facts = {str(column["title"]): as_column(column["values"]) for column in contents["facts"]}
    outlines, rest, placer = (
        Outlines.from_points(**contents["outlines"], facts=facts),
        contents["result"],
        atlas.placer,
    )
    method: Any = placer
    if isinstance(placer, AutomaticPlacer):
        method = Automatic(placer, **contents["method"])
    elif isinstance(placer, PublishedPlacer):
        method = Published(**contents["method"])
    marks = observed_marks(outlines, atlas.parts, rest["positions"] if placer.slides else None)
    result = (Sample if "whole_count" in rest else Correspondence)(
        outlines=outlines,
        marks=completed(marks, rest["flags"] & Flag.FLIPPED != 0, atlas.imputer),
        history=History(**contents["history"]),
        method=method,
        reference=atlas.procrustes_mean,
        pictures=[Picture(str(name), Path(path)) for name, path in contents["image_files"]] or None,
        **{name: getattr(atlas, name) for name in _IN_ATLAS},
        **rest,
    )
    check_specimens(result)
    return result


def check_specimens(result: Correspondence) -> None:
    """Refuse a result that was put together from damaged contents."""
    outlines = result.outlines
    for name in ("closed", "y_down"):
        one_of(name, getattr(outlines, name), (None, False, True))
    _require(
        all(isinstance(text, str) for text in (*outlines.names, *(outlines.labels or ()))),
        isinstance(outlines.unit, str | None),
        outlines.offsets.dtype.kind == result.flags.dtype.kind == "i",
        result.flags.shape == (len(outlines),) and result.positions.shape == result.marks.shape[:2],
        np.isfinite(result.marks).all() and np.isfinite(result.cost),
        result.pictures is None or len(result.pictures) == len(outlines),
        bool(result.decisions),
    )


def _check_model(atlas: Atlas, modes: Modes) -> None:
    parts, shape = atlas.parts, (atlas.parts.mark_count, 2)
    for name in ("closed", "y_down"):
        one_of(name, getattr(atlas, name), (None, False, True))
    numbers = [*_fields(modes).values(), *_fields(atlas.envelope).values(), atlas.procrustes_mean]
    if atlas.imputer:
        numbers += _fields(atlas.imputer).values()
        _require(atlas.imputer.mean.shape == atlas.imputer.modes.shape[1:] == shape, atlas.imputer.noise > 0)
    _require(
        all(isinstance(part.name, str) and part.ends in ENDS and part.size > 0 for part in parts.each),
        modes.components.shape == (len(modes.variances), *shape) and modes.variances.ndim == 1,
        modes.mean.shape == atlas.procrustes_mean.shape == atlas.envelope.mean.shape == shape,
        atlas.envelope.modes.shape == (len(atlas.envelope.variances), *shape) and atlas.envelope.count > 0,
        atlas.envelope.spreads.shape == shape[:1] and atlas.envelope.limits.shape == (3,),
        np.all(atlas.envelope.spreads > 0) and np.all(atlas.envelope.variances > 0),
        all(mark in range(parts.mark_count) for mark in (*atlas.landmark_marks, *atlas.pinned_marks)),
        all(np.isfinite(array).all() for array in numbers),
        parts.is_one_curve == (atlas.imputer is None),
    )
    # The core checks the placer's own arrays whenever they are used.
    mean = Outlines.from_arrays([{name: modes.mean[marks] for name, marks in parts.items()}], ends=parts.ends)
    _require(atlas.mark(mean, None, 1)[0].shape == (1, parts.mark_count))


def _require(*conditions: object) -> None:
    if not all(conditions):
        raise ValueError("the parts of the model do not fit together")


def _fields(record: Any, *left_out: str) -> Contents:
    return {field.name: getattr(record, field.name) for field in fields(record) if field.name not in left_out}
