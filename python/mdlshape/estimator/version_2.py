"""The migration of models of format version 2, whose shared file held the knots of every specimen."""

from copy import deepcopy

from .._support.archive import Contents
from ..published.starts import typical_starts
from ..specimens.outlines import Outlines
from .saving import outline_contents


def migrated(model: Contents, specimens: Contents | None) -> tuple[Contents, Contents | None]:
    """Return the contents of the model and of its specimens, as they are saved today."""
    model = model | {"names": [], "links": [], "repeats": [], "slidings": [], "size_correction": None}
    model["placer"] = _placer(model["method_name"], deepcopy(model["placer"]), model["parts"][0][1])
    if specimens is None:
        return model, None
    result = {"known": specimens["method"].get("known"), "whole_count": None} | specimens["result"]
    outlines = outline_contents(Outlines.from_points(**specimens["outlines"]))
    return model, specimens | outlines | {
        "search": specimens["history"],
        "size_design": None,
        "result": result,
    }


def _placer(name: str, old: Contents, ends: str) -> Contents:
    placer: Contents = {"pins": [], "channels": None} | old
    if name == "given":
        del placer["nodes"]
    elif name == "published":
        placer["core"]["starts"] = typical_starts(placer["core"]["starts"], ends)
    else:
        # The core reads only the arrays that it has a use for, which leaves the warm starts behind.
        placer["core"] |= {"slides_by_mdl": True, "fit_tolerance": 1.0}
        placer["core"]["starts"]["pose_assumed"] = False
        placer["settings"] |= {"pose": None, "slide": "mdl"}
    return placer
