"""A fitted model as the contents of an archive, and back. Contents that do not fit together raise ValueError.

The atlas and the modes are sums over the set, and can be shared. What tells of single specimens is apart.
"""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from .._support.archive import Contents
from .._support.arguments import one_of
from ..correspondence import Correspondence, History
from ..correspondence.atlas import Atlas
from ..correspondence.batch import Batch
from ..correspondence.envelope import Envelope
from ..correspondence.flags import Flag
from ..correspondence.given import Given
from ..correspondence.missing import Imputer, completed
from ..correspondence.pipeline import Automatic
from ..correspondence.placer import Placer
from ..correspondence.placing import AutomaticPlacer
from ..correspondence.positions import observed_marks
from ..correspondence.size_correction import SizeCorrection, SizeDesign
from ..correspondence.sliding import Sliding
from ..model.modes import Modes
from ..published.runs import Published, PublishedPlacer
from ..reading.images.collection import Picture
from ..specimens.frames import Frames
from ..specimens.outlines import Outlines
from ..specimens.parts import ENDS, Parts
from ..specimens.photographs import Photograph
from ..specimens.table import as_column

_PLACERS = {kind.name: kind for kind in (Placer, AutomaticPlacer, PublishedPlacer)}
_IN_ATLAS = ("parts", "landmark_marks", "pinned_marks", "slidings", "imputer", "size_correction")
_OF_SPECIMENS = ("positions", "flags", "known", "stop_reason", "corrections", "title", "whole_count")


def model_contents(atlas: Atlas, modes: Modes) -> Contents:
    """Return all that it takes to project new specimens and to make shapes."""
    parts = atlas.parts
    return {
        "modes": _fields(modes, "distinct"),
        "atlas": _fields(atlas, "placer", "parts", "slidings", "imputer", "size_correction", "envelope"),
        "envelope": _fields(atlas.envelope),
        "parts": [[part.name, part.ends, part.size] for part in parts.each],
        "names": list(parts.own_names.items()),
        "links": parts.links.tolist(),
        "repeats": list(parts.repeats.items()),
        "slidings": [_fields(sliding) for sliding in atlas.slidings],
        "imputer": atlas.imputer and _fields(atlas.imputer),
        "size_correction": atlas.size_correction and _fields(atlas.size_correction),
        "method_name": atlas.placer.name,
        "placer": atlas.placer.contents(),
    }


def specimen_contents(result: Correspondence) -> Contents:
    """Return the rest, less the marks and scores, which follow from it."""
    facts = result.outlines.facts
    files = [[each.name, str(each.path.absolute())] for each in result.pictures or () if each.path]
    return {
        **outline_contents(result.outlines),
        "facts": [
            {"title": title, "values": values.tolist() if values.dtype == object else values}
            for title, values in facts.items()
        ],
        "image_files": files if len(files) == len(result.outlines) else [],
        "search": result.search and _fields(result.search),
        "size_design": result.size_design and result.size_design._asdict(),
        "method": _fields(result.method, "learned"),
        "result": {name: getattr(result, name) for name in _OF_SPECIMENS},
    }


def outline_contents(outlines: Outlines) -> Contents:
    """Return the specimens' points and all that is known of them, but for their table."""
    own = _fields(outlines, "sources", "facts", "frames", "from_masks", "photographs")
    photographs = [[str(each.path.absolute()), *each.size] for each in outlines.photographs]
    return {"outlines": own, "frames": _fields(outlines.frames), "photographs": photographs}


def restored_model(contents: Contents) -> tuple[Atlas, Modes]:
    """Undo `model_contents`."""
    names, ends, sizes = zip(*contents["parts"], strict=True)
    kinds = dict(zip(names, ends, strict=True))
    parts = Parts(kinds, sizes, dict(contents["names"]), contents["links"], dict(contents["repeats"]))
    rest = dict(contents["atlas"])
    for name in ("landmark_marks", "pinned_marks"):
        rest[name] = tuple(rest[name])
    atlas = Atlas(
        placer=_PLACERS[contents["method_name"]].restored(contents["placer"]),
        parts=parts,
        slidings=tuple(Sliding(**own) for own in contents["slidings"]),
        imputer=contents["imputer"] and Imputer(**contents["imputer"]),
        size_correction=contents["size_correction"] and SizeCorrection(**contents["size_correction"]),
        envelope=Envelope(**contents["envelope"]),
        **rest,
    )
    modes = Modes(**contents["modes"], distinct=parts.distinct if parts.repeats else None)
    _check_model(atlas, modes)
    return atlas, modes


def restored_specimens(contents: Contents, atlas: Atlas) -> Correspondence:
    """Undo `specimen_contents`."""
    facts = {str(column["title"]): as_column(column["values"]) for column in contents["facts"]}
    photographs = [Photograph(Path(path), (width, height)) for path, width, height in contents["photographs"]]
    frames, rest = Frames(**contents["frames"]), contents["result"]
    outlines = Outlines(**contents["outlines"], facts=facts, frames=frames, photographs=photographs)
    flipped = rest["flags"] & Flag.FLIPPED != 0
    marks = observed_marks(outlines, atlas.parts, rest["positions"] if atlas.lies_on_curves else None)
    marks = completed(marks, flipped, atlas.imputer)
    design = contents["size_design"] and SizeDesign(**contents["size_design"])
    if atlas.size_correction:
        marks = atlas.size_correction.apply(marks, flipped, atlas.parts, design.log_sizes)
    result = Correspondence(
        outlines=outlines,
        marks=marks,
        search=contents["search"] and History(**contents["search"]),
        method=_restored_method(atlas.placer, contents["method"]),
        size_design=design,
        reference=atlas.procrustes_mean,
        pictures=[Picture(str(name), Path(path)) for name, path in contents["image_files"]] or None,
        **{name: getattr(atlas, name) for name in _IN_ATLAS},
        **rest,
    )
    check_specimens(result)
    return result


def _restored_method(placer: Any, contents: Contents) -> Any:
    if placer.name == AutomaticPlacer.name:
        return Automatic(placer)
    return Published(**contents) if placer.name == PublishedPlacer.name else Given()


def check_specimens(result: Correspondence) -> None:
    """Refuse a result that was put together from damaged contents."""
    outlines = result.outlines
    for name in ("closed", "y_down"):
        one_of(name, getattr(outlines, name), (None, False, True))
    _require(
        all(isinstance(text, str) for text in (*outlines.names, *(outlines.labels or ()))),
        isinstance(outlines.unit, str | None),
        outlines.frames.unscaled.dtype == bool
        and outlines.frames.spacings.dtype == outlines.frames.maps.dtype == float,
        outlines.offsets.dtype.kind == result.flags.dtype.kind == "i",
        result.flags.shape == (len(outlines),) and result.positions.shape == result.marks.shape[:2],
        np.isfinite(result.marks).all() and np.isfinite(result.cost),
        result.pictures is None or len(result.pictures) == len(outlines),
        bool(result.decisions),
    )


def _check_model(atlas: Atlas, modes: Modes) -> None:
    parts, shape, points = atlas.parts, (atlas.parts.mark_count, 2), (len(atlas.parts.distinct), 2)
    for name in ("closed", "y_down"):
        one_of(name, getattr(atlas, name), (None, False, True))
    numbers = [*_fields(modes, "distinct").values(), *_fields(atlas.envelope).values(), atlas.procrustes_mean]
    if atlas.imputer:
        numbers += _fields(atlas.imputer).values()
        _require(atlas.imputer.mean.shape == atlas.imputer.modes.shape[1:] == shape, atlas.imputer.noise > 0)
    if correction := atlas.size_correction:
        numbers += [correction.mean, correction.slope, correction.centre]
        _require(correction.mean.shape == correction.slope.shape == shape)
    _require(
        all(isinstance(name, str) for name in parts.mark_names),
        all(isinstance(part.name, str) and part.ends in ENDS and part.size > 0 for part in parts.each),
        modes.components.shape == (len(modes.variances), *shape) and modes.variances.ndim == 1,
        modes.mean.shape == atlas.procrustes_mean.shape == shape and atlas.envelope.mean.shape == points,
        atlas.envelope.modes.shape == (len(atlas.envelope.variances), *points) and atlas.envelope.count > 0,
        atlas.envelope.spreads.shape == points[:1] and atlas.envelope.limits.shape == (3,),
        np.all(atlas.envelope.spreads > 0) and np.all(atlas.envelope.variances > 0),
        all(mark in range(parts.mark_count) for mark in (*atlas.landmark_marks, *atlas.pinned_marks)),
        all(np.isfinite(array).all() for array in numbers),
        parts.is_one_curve == (atlas.imputer is None),
    )
    # The core checks the placer's own arrays whenever they are used.
    mean = Outlines.from_arrays([{name: modes.mean[marks] for name, marks in parts.items()}], ends=parts.ends)
    positions, _, _ = replace(atlas, size_correction=None).mark(
        Batch.bare(mean, atlas.placer.landmark_curves), 1
    )
    _require(positions.shape == (1, parts.mark_count))


def _require(*conditions: object) -> None:
    if not all(conditions):
        raise ValueError("the parts of the model do not fit together")


def _fields(record: Any, *left_out: str) -> Contents:
    return {field.name: getattr(record, field.name) for field in fields(record) if field.name not in left_out}
