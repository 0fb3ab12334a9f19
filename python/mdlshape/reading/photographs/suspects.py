"""What an object may be other than a specimen, by its own form, its place, and its twins in other images."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .likeness import Kind
from .objects import Candidate
from .rulers import Graduation

RULER = "ruler"
CARD = "label, card or ruler"
DISC = "coin or disc"
STROKE = "line or writing"
UNSEEN = "too faint"
FIXTURE = "the same in most photographs"
EDGE = "at the border"

# What an object's area counts for, under each suspicion, in choosing the likeliest specimen of an image. A
# colour card may be a hundred times the size of a seed, but a specimen that the border cuts is a specimen.
_WEIGHTS = {"": 1, RULER: 0, CARD: 0.003, STROKE: 0.003, DISC: 0.02, FIXTURE: 0.02, UNSEEN: 0.01, EDGE: 0.1}
HUGGING = 0.25  # of an outline. With more on the border it may be the edge of the stage, and weighs as a card
_FAINT_SHARE = 0.2  # of an outline, as of a white card on white paper
_FEWEST_IMAGES, _MOST_IMAGES = 3, 12  # for a fixture to show in, and that are searched for it
_SAME_SHAPE, _SAME_COLOUR, _SAME_SIZE = 0.2, 0.5, 0.05  # steps between two pictures of one thing


@dataclass(frozen=True, eq=False)
class Scene:
    """The objects of one photograph from the largest, its ruler's marks, and what specimens were cut from."""

    candidates: Sequence[Candidate]
    ruler: Graduation | None = None
    holders: Sequence[Candidate] = ()


class Suspects:
    """The suspicion that falls on each object of a set, and on its pieces: one of the above, or ""."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        # A fixture is among the larger objects of its image.
        searched = [scene.candidates[:12] for scene in scenes[:: len(scenes) // _MOST_IMAGES + 1]]
        self._image_of = {one: number for number, candidates in enumerate(searched) for one in candidates}
        self._image_count, self._searched = len(searched), Kind(list(self._image_of))
        self._suspicions: dict[Candidate, str] = {}
        for scene in scenes:
            for candidate in scene.candidates:
                self._add(candidate, scene.ruler)

    def __getitem__(self, candidate: Candidate) -> str:
        return self._suspicions[candidate]

    def weight(self, candidate: Candidate) -> float:
        """Return how likely an object is to be its image's specimen."""
        most = _WEIGHTS[CARD] if candidate.border_share > HUGGING else 1
        return candidate.image_share * min(_WEIGHTS[self[candidate]], most)

    def lead_of(self, scene: Scene) -> Candidate | None:
        """Return a scene's likeliest specimen: the weightiest, counting those of over half its weight."""
        if not scene.candidates:
            return None
        ordered = sorted(scene.candidates, key=self.weight)
        weights = np.array([self.weight(candidate) for candidate in ordered])
        totals = np.append(0, weights.cumsum())
        return ordered[(totals[1:] - totals[np.searchsorted(weights, weights / 2)]).argmax()]

    def _add(self, candidate: Candidate, ruler: Graduation | None) -> None:
        self._suspicions[candidate] = (ruler and _by_ruler(candidate, ruler)) or self._by_itself(candidate)
        for piece in candidate.pieces:
            self._add(piece, ruler)

    def _by_itself(self, candidate: Candidate) -> str:
        form = candidate.form
        if _is_square_cornered(candidate):
            return CARD
        # A pen's line is long for its width, and under a hundredth of the image wide.
        if form.raggedness > 1.8 and form.thickness * np.sqrt(candidate.image_share / form.area) < 0.008:
            return STROKE
        pixel = 1 / form.thickness  # as a share of a disc's radius
        if form.ellipse_miss < 0.005 + pixel / 4 and form.elongation < 1.04 + pixel / 2:
            return DISC
        if candidate.faint_share > _FAINT_SHARE:
            return UNSEEN
        if self._recurs(candidate):
            return FIXTURE
        return EDGE if candidate.border_share > 0 else ""

    def _recurs(self, candidate: Candidate) -> bool:
        """Whether most images have its twin, but not so many that they are a crowd of seeds."""
        shape, colour, size = self._searched.steps(candidate)
        twins = np.flatnonzero((shape < _SAME_SHAPE) & (colour < _SAME_COLOUR) & (size < _SAME_SIZE))
        images = {self._image_of[self._searched.members[twin]] for twin in twins.tolist()}
        images.discard(self._image_of.get(candidate, -1))
        return max(0.6 * self._image_count, _FEWEST_IMAGES - 1, len(twins) / 5) <= len(images)


def may_be_ruler(candidate: Candidate) -> bool:
    """Whether an object is a long bar whose outline is too ragged to show that it is no specimen."""
    form = candidate.form
    is_bar = form.elongation > 3 and form.box_share > 0.8 * form.solidity and form.solidity < 0.96
    return is_bar and candidate.image_share > 0.002 and not _is_square_cornered(candidate)


def _is_square_cornered(candidate: Candidate) -> bool:
    form = candidate.form
    has_box_for_hull = form.solidity > 0.75 and form.box_share > 0.94 * form.solidity
    return has_box_for_hull or form.squareness > (0.5 if form.box_share > 0.9 else 0.75)


def _by_ruler(candidate: Candidate, ruler: Graduation) -> str:
    """Return `RULER` for what the marks lie on, `CARD` if that is broad, and `STROKE` for its numerals."""
    first, last = ruler.ends @ [1, 1j]
    points = (candidate.points @ [1, 1j] - first) / (last - first)
    reach = min((1.5 if ruler.are_squares else 15) / ruler.divisions, 0.4)
    is_beside = abs(points.imag).max() < reach
    shared = min(points.real.max(), 1) - max(points.real.min(), 0)
    is_crossed = shared > 0 and points.imag.min() < 0 < points.imag.max()
    if is_crossed and is_beside:
        return RULER
    if is_crossed and (candidate.form.squareness > 0.4 or (shared > 0.7 and not candidate.pieces)):
        return CARD
    return STROKE if is_beside and abs(points.real - 0.5).max() < 0.5 + reach else ""
