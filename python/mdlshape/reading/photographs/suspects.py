"""What an object may be other than a specimen, by its own form, its place, and its twins in other images."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .forms import Form
from .likeness import Kind
from .objects import Candidate
from .rulers import Graduation

RULER = "ruler"
BAR = "bar or ruler"
CARD = "label or card"
DISC = "coin or disc"
STROKE = "line or writing"
UNSEEN = "too faint"
FIXTURE = "the same in most photographs"
EDGE = "at the border"

# What an object's area counts for, under each suspicion, in choosing the likeliest specimen of an image. A
# colour card may be a hundred times the size of a seed, but a specimen that the border cuts is a specimen.
_WEIGHTS = {
    "": 1,
    RULER: 0,
    BAR: 0.0005,
    CARD: 0.003,
    UNSEEN: 0.005,
    STROKE: 0.05,
    DISC: 0.05,
    FIXTURE: 0.05,
    EDGE: 0.1,
}
_CORNER_WEIGHT = 0.02  # against 1 in the middle of the image, where people put the specimen

_SQUARE = 0.75  # of a card's outline runs square. A blade with parallel sides has about half
_SPINDLE = 0.92  # A needle runs square too, but fills more than this of its hull and less of its box.
# The hull of a card with a ragged edge fills this share of its box, where an ellipse fills 0.79. A cross's
# hull is a box too, so the card must be this solid.
_BOXLIKE, _CARD_SOLIDITY = 0.94, 0.75
# A stroke is at least ten times as long as it is wide, and narrower than this share of the image.
_STROKE_RAGGEDNESS, _STROKE_WIDTH = 1.8, 0.015
# A coin is an ellipse to within this share of its radius, and one that is seen 15 degrees aslant is so long.
_COIN_MISS, _COIN_ELONGATION = 0.005, 1.04
_FAINT_SHARE = 0.2  # of an outline, as of a white card on white paper

_MOST_SEARCHED = 12  # images are searched for fixtures, and as many of the largest objects of each
_USUAL, _FEWEST_TWINS = 0.6, 2  # A fixture has a twin in this share of them, and in at least so many.
_SAME_SHAPE, _SAME_COLOUR, _SAME_SIZE = 0.2, 0.5, 0.05  # steps between two pictures of one thing

# A bar is this long for its width. A ragged one is not solid, and its hull is boxier than an ellipse.
_BAR_ELONGATION, _BAR_HULL, _BAR_SOLIDITY = 3, 0.8, 0.96
# To each side of its marks a ruler takes up so many divisions, but no more than this share of its length.
_SQUARES_BESIDE, _TICKS_BESIDE, _MOST_BESIDE = 1.5, 15, 0.3


@dataclass(frozen=True, eq=False)
class Scene:
    """The objects of one photograph from the largest, its ruler's marks, and what specimens were cut from."""

    candidates: Sequence[Candidate]
    ruler: Graduation | None = None
    holders: Sequence[Candidate] = ()


class Suspects:
    """The suspicion that falls on each object of a set, and on its pieces: one of the above, or ""."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        searched = [
            scene.candidates[:_MOST_SEARCHED] for scene in scenes[:: len(scenes) // _MOST_SEARCHED + 1]
        ]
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
        return candidate.image_share * _WEIGHTS[self[candidate]]

    def lead_of(self, scene: Scene) -> Candidate | None:
        """Return a scene's likeliest specimen: the best placed of the weightiest crowd of equals."""
        if not scene.candidates:
            return None
        ordered = sorted(scene.candidates, key=self.weight)
        weights = np.array([self.weight(candidate) for candidate in ordered])
        placed = weights * [_CORNER_WEIGHT**one.off_centre for one in ordered]
        totals, firsts = np.append(0, placed.cumsum()), np.searchsorted(weights, weights / 2)
        last = int((totals[1:] - totals[firsts]).argmax())
        return ordered[firsts[last] + placed[firsts[last] : last + 1].argmax()]

    def _add(self, candidate: Candidate, ruler: Graduation | None) -> None:
        self._suspicions[candidate] = (ruler and _by_ruler(candidate, ruler)) or self._by_itself(candidate)
        for piece in candidate.pieces:
            self._add(piece, ruler)

    def _by_itself(self, candidate: Candidate) -> str:
        form = candidate.form
        if _is_card(form):
            return BAR if form.elongation > _BAR_ELONGATION else CARD
        width = form.thickness * np.sqrt(candidate.image_share / form.area)
        if form.raggedness > _STROKE_RAGGEDNESS and width < _STROKE_WIDTH:
            return STROKE
        error = 0.25 / form.thickness  # A quarter of a pixel, as a share of a disc's radius.
        if form.ellipse_miss < _COIN_MISS + error and form.elongation < _COIN_ELONGATION + 2 * error:
            return DISC
        if candidate.faint_share > _FAINT_SHARE:
            return UNSEEN
        if self._recurs(candidate):
            return FIXTURE
        return EDGE if candidate.border_share > 0 else ""

    def _recurs(self, candidate: Candidate) -> bool:
        """Whether most images have its twin."""
        if self._image_count <= _FEWEST_TWINS:
            return False
        shape, colour, size = self._searched.steps(candidate)
        twins = np.flatnonzero((shape < _SAME_SHAPE) & (colour < _SAME_COLOUR) & (size < _SAME_SIZE))
        images = {self._image_of[self._searched.members[twin]] for twin in twins.tolist()}
        images.discard(self._image_of.get(candidate, -1))
        return len(images) >= max(_USUAL * self._image_count, _FEWEST_TWINS)


def may_be_ruler(candidate: Candidate) -> bool:
    """Whether an object is a long bar whose outline is too ragged to show that it is no specimen."""
    form = candidate.form
    is_bar = form.elongation > _BAR_ELONGATION and form.box_share > _BAR_HULL * form.solidity
    return is_bar and form.solidity < _BAR_SOLIDITY and not _is_card(form)


def _is_card(form: Form) -> bool:
    has_box_for_hull = form.solidity > _CARD_SOLIDITY and form.box_share > _BOXLIKE * form.solidity
    is_spindle = form.solidity > _SPINDLE and form.box_share < _SPINDLE
    return has_box_for_hull or (form.squareness > _SQUARE and not is_spindle)


def _by_ruler(candidate: Candidate, ruler: Graduation) -> str:
    """Return `RULER` for what the marks lie on, `BAR` if that is broad, and `STROKE` for its numerals."""
    first, last = ruler.ends @ [1, 1j]
    # The marks run from -1/2 to 1/2 along the real axis.
    points = (candidate.points @ [1, 1j] - first) / (last - first) - 0.5
    reach = min((_SQUARES_BESIDE if ruler.are_squares else _TICKS_BESIDE) / ruler.divisions, _MOST_BESIDE)
    is_beside = abs(points.imag).max() < reach
    is_crossed = points.imag.min() < 0 < points.imag.max() and abs(points.real).min() < 0.5
    if is_crossed and is_beside:
        return RULER
    if is_crossed and not candidate.pieces and np.ptp(points.real) < 2:  # The marks are no patch of ribs.
        return BAR
    return STROKE if is_beside and abs(points.real).max() < 0.5 + reach else ""
