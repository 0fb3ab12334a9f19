"""Which specimens of a fitted set are outliers, and which of those are left out of its model."""

from dataclasses import replace

import numpy as np

from .._support.rows import Rows
from .configurations import Flag
from .envelope import FEWEST_TO_JUDGE, Envelope
from .result import Correspondence

_MOST_LEFT_OUT = 0.1  # of a set, or two. More are a part of it that the user will want modelled


def judged(result: Correspondence, sample: Rows, may_leave_out: np.ndarray) -> Correspondence:
    """Return the result with its outliers flagged, as judged by the rows that were optimised jointly.

    Those that would make up the first mode by themselves are left out, where a (specimens,) mask allows.
    """
    flags, strange = result.flags.copy(), result.outliers | result.left_out
    usual = sample[~strange[sample]]
    flags[usual if len(usual) > 1 else sample] |= Flag.TYPICAL
    result = _flagged(replace(result, flags=flags))
    suspects = np.flatnonzero((result.outliers | result.mirrored) & may_leave_out & ~result.left_out)
    rest = np.setdiff1d(usual, suspects)
    if not len(suspects) or len(rest) + 1 < FEWEST_TO_JUDGE:
        return result
    marks = result.modelled_marks()
    dominating = suspects[
        Envelope.learn(marks[rest], result.missing[rest]).dominated_by(
            marks[suspects], len(marks) - len(suspects)
        )
    ]
    if not 0 < len(dominating) <= max(2, _MOST_LEFT_OUT * len(flags)):
        return result
    flags[dominating] = flags[dominating] & ~Flag.TYPICAL | Flag.OUTLIER | Flag.LEFT_OUT | Flag.DOMINATING
    return _flagged(replace(result, flags=flags))


def _flagged(result: Correspondence) -> Correspondence:
    result = replace(result, flags=result.flags.copy())
    result.flags[result.envelope.exceeded_by(result.model_measures)] |= Flag.OUTLIER
    return result
