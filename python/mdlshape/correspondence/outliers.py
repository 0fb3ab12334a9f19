"""Which specimens of a fitted set are outliers, and which of those are left out if the user asks."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from .._support.batches import Batches
from .configurations import Configurations
from .envelope import FEWEST_TO_JUDGE, Envelope
from .flags import Flag
from .positions import Mask

_MOST_LEFT_OUT = 0.1  # of a set, or two. More are a part of it that the user will want modelled

_Marked = TypeVar("_Marked", bound=Configurations)


def with_typical(flags: np.ndarray) -> np.ndarray:
    """Return the (specimens,) flags of a joint search, with `TYPICAL` on those that set the limits."""
    usual = flags & (Flag.OUTLIER | Flag.LEFT_OUT) == 0
    return np.where(usual | (usual.sum() < 2), flags | Flag.TYPICAL, flags).astype(flags.dtype)


def flagged(result: _Marked, envelope: Envelope) -> _Marked:
    """Return the result with those that lie beyond an envelope flagged as outliers too."""
    result = replace(result, flags=result.flags.copy(), judged_by=envelope)
    result.flags[envelope.exceeded_by(result.model_measures)] |= Flag.OUTLIER
    return result


def without_dominating(
    sample: _Marked, batches: Batches[_Marked], kept_names: set[str]
) -> tuple[_Marked, Batches[_Marked]]:
    """Return a set and its sample with those left out that would make up the first mode by themselves.

    Neither is `flagged` yet, before or after. Specimens with `kept_names` stay whatever they are like.
    """
    envelope = sample.envelope

    def suspects(batch: Configurations) -> Mask:
        strange = (flagged(batch, envelope).outliers | batch.mirrored) & ~batch.left_out
        return strange & np.array([name not in kept_names for name in batch.outlines.names])

    sound = sample.typical & ~suspects(sample)
    with_suspects = batches.map(lambda batch: (batch, suspects(batch)))
    (suspect_count,) = with_suspects.sum(lambda both: (both[1].sum(),))
    if not suspect_count or sound.sum() + 1 < FEWEST_TO_JUDGE:
        return sample, batches
    rest, others = sample.envelope_of(sound), batches.total - suspect_count

    def dominating(batch: Configurations, suspect: Mask) -> Mask:
        gross = suspect.copy()
        if suspect.any():
            gross[suspect] = rest.dominated_by(batch.modelled_points()[suspect], others)
        return gross

    def leaving_out(batch: _Marked, suspect: Mask) -> _Marked:
        out = batch.flags & ~Flag.TYPICAL | Flag.OUTLIER | Flag.LEFT_OUT | Flag.DOMINATING
        return replace(batch, flags=np.where(dominating(batch, suspect), out, batch.flags).astype(np.int32))

    (gross_count,) = with_suspects.sum(lambda both: (dominating(*both).sum(),))
    if gross_count > max(2, _MOST_LEFT_OUT * batches.total):
        return sample, batches
    return leaving_out(sample, suspects(sample)), with_suspects.map(lambda both: leaving_out(*both))
