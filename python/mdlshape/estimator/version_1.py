"""The migration of models of format version 1, which were of one curve and held their specimens."""

from dataclasses import replace
from typing import Any

import numpy as np

from .. import _core
from .._support.archive import Contents
from ..correspondence import Correspondence, History
from ..correspondence.given import Given
from ..correspondence.pipeline import Automatic
from ..correspondence.placing import AutomaticPlacer
from ..correspondence.positions import observed_marks
from ..correspondence.procrustes import as_complex, as_xy
from ..model.modes import Modes
from ..published.runs import Published
from ..specimens.outlines import Outlines
from ..specimens.parts import UNNAMED, Parts
from . import saving

_UNIFORM = {"centre": 0.0, "spread": 0.1, "stray_share": 1.0}
_SHARPNESS = 12.0
_EMPTY = np.empty((0, 0))


def migrated(old: Contents) -> tuple[Contents, Contents]:
    """Return the contents of the model and of its specimens, as they are saved today."""
    outlines, rest, mean = Outlines.from_points(**old["outlines"]), dict(old["result"]), old["modes"]["mean"]
    ends, whole_mean = rest.pop("ends"), rest.pop("whole_mean", None)
    parts, method = Parts({UNNAMED: ends}, [len(mean)]), _method(old["method_name"], old["method"], ends)
    result = Correspondence(
        outlines=outlines,
        parts=parts,
        marks=observed_marks(outlines, parts, None if isinstance(method, Given) else rest["positions"]),
        search=History(**old["history"]),
        known=old["method"].get("known"),
        method=method,
        reference=whole_mean,
        **rest,
    )
    saving.check_specimens(result)
    # The modes were found with the mean at one of the turns that it could take.
    reference = as_complex(result.procrustes_mean)
    result = replace(
        result, reference=as_xy(reference * np.exp(1j * np.angle(np.vdot(reference, as_complex(mean)))))
    )
    contents = saving.model_contents(result.atlas, Modes(**old["modes"]))
    return contents | {"options": old["options"]}, saving.specimen_contents(result)


def _method(name: str, fields: Contents, ends: str) -> Any:
    if name != "automatic":
        return Published(**fields) if name == "published" else Given()
    placer = AutomaticPlacer(
        settings=fields["settings"] | {"keep_outliers": True, "pose": None, "slide": "mdl"},
        landmark_curves=[UNNAMED] * fields["known"].shape[1],
        core=_core.mdl.Atlas(_atlas(fields["guide"], ends)),
        flipped_sides={},
    )
    return Automatic(placer)


def _atlas(guide: Contents, ends: str) -> Contents:
    def some(*names: str) -> Contents:
        return {name: guide[name] for name in names}

    curve = some("arcs", "clockwise", "reversed", "places", "landmark_knots") | {
        "ends": ends,
        "steps": guide["n_marks"],
        "samples": 256,
        "stride": 4,
    }
    local_terms = {
        "curvature": {"mean": guide["curvature_mean"], "slopes": guide["curvature_slopes"]},
        "elastic": {"mean": guide["elastic_mean"], "slope": guide["elastic_slope"]},
        "node_gradient": guide["node_pull"],
        "image": {"mean": _EMPTY, "slopes": _EMPTY},
    }
    shape_term = some("cut", "count", "mean", "centre") | {
        "low_rank": guide["soft"],
        "mean_gradient": guide["mean_pull"],
    }
    return {
        "rules": some("reflect", "given"),
        "weights": {name: guide[f"{name}_weight"] for name in ("curvature", "elastic", "spacing")}
        | {"image": 0.0},
        "slides_by_mdl": True,
        "fit_tolerance": 1.0,
        "curves": [curve],
        "starts": {
            "pose_assumed": False,
            "reference": _template(guide, "template", ends, guide["landmark_places"]),
            "unmirrored": _template(guide, "one_hand", ends, np.empty(0)),
            "conventions": {
                "plain": _conventions(guide, ends, guide["cue"]),
                "flipped": _conventions(guide, ends, 0),
            },
            "typical_misfit": guide["typical_cost"],
            "outlier_misfit": guide["outlier_cost"],
            "handedness": {
                "handed": guide["handed"],
                "flipped_share": 0.5 if guide["mixed"] else 0.05,
                # Such that a mirror image is named once it costs about a fifth less, as it was.
                "sharpness": 30 / (guide["typical_cost"] + 0.01),
            },
        },
        "statistics": {"shape": shape_term, "curves": [local_terms]},
        "highest_cost": guide["highest_cost"],
    }


def _template(guide: Contents, name: str, ends: str, landmarks: np.ndarray) -> Contents:
    curve = {"ends": ends, "contexts": guide[f"{name}_contexts"], "shape": guide[f"{name}_shape"]}
    placing = {"centre": [0.0, 0.0], "radius": 1.0, "twist": _UNIFORM, "sharpness": _SHARPNESS}
    return {
        "curves": [curve | placing | {"landmarks": landmarks, "landmark_spread": 0.005, "profile": _EMPTY}],
        "points": np.empty(0, complex),
    }


def _conventions(guide: Contents, ends: str, cue: int) -> Contents:
    """Version 1 followed the pose (cue 1) or the start (2), unless another match was cheaper by a margin."""
    odds = np.exp(_SHARPNESS * 2 * np.arctanh(min(guide["overrule"], 0.6)))
    peak = {"centre": guide["usual_cue"], "spread": 0.1, "stray_share": 4 / (3 + odds)}
    backwards = odds if abs(guide["usual_cue"] % 1 - 0.5) < 0.25 else 1 / odds
    tracing = {
        "start": peak if cue == 2 and ends == "closed" else _UNIFORM,
        "backwards_share": backwards / (1 + backwards) if cue == 2 and ends != "closed" else 0.5,
    }
    return {"share": 0.5, "turn": peak if cue == 1 else _UNIFORM, "curves": [tracing]}
