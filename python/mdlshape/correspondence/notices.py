"""Telling the user of specimens that need a look, once for a whole set."""

from collections.abc import Callable
from typing import Any

from .._support.batches import Batches
from ..errors import listed, notify
from .configurations import Configurations
from .positions import Mask

_MOST_NAMES = 5

_Tally = dict[str, tuple[int, list[str]]]
"""For each key the number of specimens, and the first few names."""


def give_notices(batches: Batches[Any]) -> None:
    """Give the `notices` of a set whose batches are `Configurations`."""
    for text, names in named_specimens(batches, Configurations.notices).items():
        if names:
            notify(text.format(names))


def named_specimens(batches: Batches[Any], masks: Callable[[Any], dict[str, Mask]]) -> dict[str, str]:
    """Return, for each of the masks that a function gives, text that names the first and counts the rest."""

    def tally(batch: Configurations) -> _Tally:
        names = {key: batch.names_where(mask) for key, mask in masks(batch).items()}
        return {key: (len(those), those[:_MOST_NAMES]) for key, those in names.items()}

    texts = {}
    for key, (count, first) in batches.merge(tally, _merged).items():
        texts[key] = (
            listed(first) if count == len(first) else f"{listed(first)} and {count - len(first):,} more"
        )
    return texts


def _merged(tallies: list[_Tally]) -> _Tally:
    return {
        key: (
            sum(own[key][0] for own in tallies),
            [name for own in tallies for name in own[key][1]][:_MOST_NAMES],
        )
        for key in tallies[0]
    }
