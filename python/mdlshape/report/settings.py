"""The settings of a fit in plain words."""

from collections.abc import Mapping
from typing import Any

from .._core import __version__
from ..correspondence import Correspondence

KINDS_OF_PART = {
    "closed": "closed",
    "fixed": "open, fixed ends",
    "free": "open, free ends",
    "points": "loose landmarks",
}

# Each setting's title, and words for its values unless they are numbers.
_WORDS: dict[str, tuple[str, dict[Any, str]]] = {
    "ends": ("Kind of shape", KINDS_OF_PART),
    "reflect": ("Mirror images", {False: "not made", True: "made where they match the rest better"}),
    "keep_outliers": ("Outliers", {True: "kept", False: "left out if one would make up PC1 alone"}),
    "n_marks": ("Marks asked for on the curves", {}),
    "slide": (
        "The marks slide",
        {
            "mdl": "to the minimum description length",
            "bending": "to the least bending energy",
            "distance": "to the least Procrustes distance",
            "none": "not at all, and are evenly spaced",
        },
    ),
    "start": ("Where the curves start", {"search": "found by a search", "given": "at their first points"}),
    "pose": (
        "How the specimens were laid out",
        {None: "not stated", "alike": "all in the same pose", "any": "in any pose"},
    ),
    "curvature": ("Weight of matching corners", {}),
    "elastic": ("Weight against bending and stretching", {}),
    "sigma_cut": ("Share of size that counts as noise", {}),
    "passes": ("Most passes of the search", {}),
    "mode": ("Mode of Thodberg's method", {}),
    "solver": ("Solver", {}),
}
_WITHOUT_CURVES = ("ends", "reflect", "keep_outliers")
_OF_DESCRIPTION_LENGTH = ("curvature", "elastic", "sigma_cut")


def settings_in_words(result: Correspondence) -> dict[str, str]:
    """Return the settings that had a part in the fit, and how it ended, by title."""
    settings, rows = result.settings, {}
    by_description_length = settings.get("slide", "mdl") == "mdl"
    for name, value in settings.items():
        if name == "ends" and len(result.parts) > 1:  # The table of parts has those.
            continue
        if not result.parts.curves and name not in _WITHOUT_CURVES:
            continue
        if not by_description_length and name in _OF_DESCRIPTION_LENGTH:
            continue
        title, words = _WORDS.get(name, (name.replace("_", " ").capitalize(), {}))
        rows[title] = _in_words(value, words)
    if result.parts.curves:
        rows["How the search ended"] = result.stop_reason
    if result.parts.curves and by_description_length:
        rows["Description length"] = f"{result.description_length:.2f}"
    return rows | {"Version of mdlshape": __version__}


def _in_words(value: Any, words: dict[Any, str]) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{part}: {_in_words(own, words)}" for part, own in value.items())
    if isinstance(value, float):
        return f"{value:g}"
    return words.get(value, str(value)) if words else str(value)
