"""Telling the user which specimens had their landmarks predicted, and how well."""

import numpy as np

from .landmark_regression import FEWEST_EXAMPLES
from .pins import with_pins
from .result import Correspondence


def on_predictions(result: Correspondence) -> list[str]:
    """Return a sentence on the landmarks of the specimens that came with none, if there are such."""
    if not (result.placer.landmark_curves or result.pins):
        return []
    held = with_pins(result.batch.known, result.outlines, result.parts.ends, result.pins, 1)
    if not (count := held.are_lacking.sum()):
        return []
    those = "1 specimen" if count == 1 else f"{count:,} specimens"
    if not (regressions := result.placer.regressions):
        return [
            f"The landmarks of {those} were carried over by the marks. Their error is not known, as that"
            f" takes {FEWEST_EXAMPLES} specimens that have them."
        ]
    errors = result.landmark_errors
    worst, examples = max(errors, key=errors.__getitem__), max(own.examples for own in regressions)
    helped = sum(regression.helps for regression in regressions)
    how = "by the marks alone"
    if helped:
        how = f"by the marks and, for {helped} of {len(regressions)}, a regression on shape"
    most = f", and {errors[worst]:.2%} for {worst!r}" if len(errors) > 1 else ""
    return [
        f"The landmarks of {those} were predicted from those of {examples}, {how}. The expected error is"
        f" {np.mean(list(errors.values())):.2%} of the curve's length on average{most}."
    ]
