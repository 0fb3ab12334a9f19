"""How unlike objects are, in steps. Specimens of one species mostly have a neighbour within one step."""

from collections.abc import Sequence

import numpy as np

from ...specimens.packing import Floats
from .objects import Candidate

# One step in the logarithms of elongation and of raggedness, in solidity and in squareness.
_SHAPE_STEPS = np.array([0.25, 0.15, 0.08, 0.3])
_COLOUR_STEP = 30  # levels
_SIZE_STEP = 0.8  # in the logarithm of the share of the image
_MOST_MEMBERS = 300


class Kind:
    """Some objects that others are compared with. A sample stands for many."""

    def __init__(self, members: Sequence[Candidate]) -> None:
        self.members = members[:: len(members) // _MOST_MEMBERS + 1]
        self._places = {member: place for place, member in enumerate(self.members)}
        self._traits = np.array([_traits(member) for member in self.members]).reshape(-1, 8)

    def steps(self, candidate: Candidate) -> tuple[Floats, Floats, Floats]:
        """Return how far an object is from each member in shape, colour and size: from itself, infinitely."""
        place = self._places.get(candidate)
        gaps = self._traits - (_traits(candidate) if place is None else self._traits[place])
        if place is not None:
            gaps[place] = np.inf
        shape, colour, size = np.sqrt(np.add.reduceat(gaps**2, [0, 4, 7], axis=1)).T
        return shape, colour, size

    def nearest(self, candidate: Candidate) -> tuple[float, float, float]:
        """Return the least of each of those."""
        shape, colour, size = (float(steps.min(initial=np.inf)) for steps in self.steps(candidate))
        return shape, colour, size


def _traits(candidate: Candidate) -> Floats:
    form = candidate.form
    shape = (
        np.array([np.log(form.elongation), np.log(form.raggedness), form.solidity, form.squareness])
        / _SHAPE_STEPS
    )
    colour = candidate.colour / (_COLOUR_STEP * np.sqrt(3))
    return np.array([*shape, *colour, np.log(candidate.image_share) / _SIZE_STEP])
