"""Which objects are the specimens. An object's own form raises a suspicion, and the whole set settles it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...specimens.packing import Floats
from ...specimens.photographs import Outlined
from .objects import Candidate

# Why an object is passed over.
RULER = "ruler"
CARD = "label, card or ruler"
DISC = "coin or disc"
STROKE = "line or writing"
FIXTURE = "the same in most photographs"
EDGE = "at the border"
UNLIKE = "unlike the specimens"
SPECK = "too small"
UNSEEN = "too faint"
# Why a specimen is worth a look.
CUT = "the border cuts it"
TOUCHING = "it was parted from something that it touches"
CLUMP = "it may be several that touch"
FAINT = "its edge is faint in places"
ODD = "it is unlike the others"

# What an object's area counts for, under each suspicion, in choosing the likeliest specimen of an image. A
# colour card may be a hundred times the size of a seed, but a specimen that the border cuts is a specimen.
_WEIGHTS = {"": 1, RULER: 0, CARD: 0.003, STROKE: 0.003, DISC: 0.01, FIXTURE: 0.02, EDGE: 0.3}
_HUGGING = (
    0.25  # of an outline. With more on the border it is the edge of the stage, and counts as a card does
)
_SIZEABLE, _SMALLEST = (
    0.1,
    0.015,
)  # of the likeliest specimen's area. Between these, an object must be like it
_FEWEST_IMAGES = 3  # for anything to recur in
_MOST_COMPARED = 300  # objects that stand for the set
_MOST_STRANGERS = 4  # in one image. More are specimens of another kind
# Differences that count as one step of unlikeness: in the logarithms of elongation and of raggedness, in
# solidity, in levels of colour, and in the logarithm of area. Specimens of one species mostly have a
# neighbour within one step.
_SHAPE_STEPS, _COLOUR_STEP, _SIZE_STEP = np.array([0.25, 0.15, 0.08]), 30, 0.8
_SAME = 0.1  # steps of shape or size between two pictures of one thing
_FAINT_SHARE, _UNSEEN_SHARE = 0.04, 0.6  # of an outline: with more of it faint it is doubted, and passed over
_NARROW_NECK = 0.35  # of the lesser piece's width


@dataclass(frozen=True, eq=False)
class Scene:
    """The objects of one photograph, and the (2, 2) ends of the ruler if that was sought and found."""

    candidates: Sequence[Candidate]
    ruler: Floats | None = None


class _Kind:
    """Some objects that others are compared with."""

    def __init__(self, members: Sequence[Candidate]) -> None:
        self.members = members[:: len(members) // _MOST_COMPARED + 1]
        self._traits = np.array([_traits(member) for member in self.members]).reshape(-1, 7)

    def steps(self, candidate: Candidate) -> tuple[Floats, Floats, Floats]:
        """Return how far an object lies from each of the other members in shape, in colour and in size."""
        gaps = (self._traits - _traits(candidate))[[member is not candidate for member in self.members]]
        return np.linalg.norm(gaps[:, :3], axis=1), np.linalg.norm(gaps[:, 3:6], axis=1), abs(gaps[:, 6])

    def nearest(self, candidate: Candidate) -> tuple[float, float, float]:
        """Return the least of each of those."""
        shape, colour, size = (float(steps.min(initial=np.inf)) for steps in self.steps(candidate))
        return shape, colour, size


def _traits(candidate: Candidate) -> Floats:
    form = candidate.form
    shape = np.array([np.log(form.elongation), np.log(form.raggedness), form.solidity]) / _SHAPE_STEPS
    colour = candidate.colour / (_COLOUR_STEP * np.sqrt(3))
    return np.array([*shape, *colour, np.log(candidate.image_share) / _SIZE_STEP])


def judge(scenes: Sequence[Scene], pieces: str | None = None) -> list[list[Outlined]]:
    """Return each scene's objects but for specks. `pieces` makes specimens of "each", or of the "largest"."""
    suspects = _Suspects(scenes)
    scenes = _with_clumps_parted(scenes, suspects)
    leads = [suspects.lead_of(scene) for scene in scenes]
    # Where the likeliest specimen of most images is a disc, say, the specimens are discs.
    usual = Counter(suspects[lead] for lead in leads if lead)
    trusted = {"", *(why for why, count in usual.items() if 2 * count > usual.total() and why != RULER)}
    lead_kind = _Kind([lead for lead in leads if lead and suspects[lead] in trusted])
    reasons = [_reasons(scene, suspects, trusted, lead_kind, pieces) for scene in scenes]
    specimens = [candidate for own in reasons for candidate, why in own.items() if not why]
    kind, necks_are_usual = _Kind(specimens), _necks_are_usual(specimens)
    return [
        [
            Outlined(
                candidate.points,
                passed_over=why,
                doubts=() if why else _doubts(candidate, kind, candidate in suspects.parted, necks_are_usual),
                at_border=candidate.border_share > 0,
            )
            for candidate, why in own.items()
        ]
        for own in reasons
    ]


class _Suspects:
    """What each object may be, other than a specimen, on the evidence of its own form and of its twins."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        self.parted: set[Candidate] = set()
        self._reasons: dict[Candidate, str] = {}
        # A fixture is among the larger objects of its image, and a dozen images are enough to show it.
        others = [scene.candidates[:12] for scene in scenes[:: len(scenes) // 12 + 1] if scene.candidates]
        self._kind = _Kind([candidate for candidates in others for candidate in candidates])
        self._image_of = {candidate: k for k, candidates in enumerate(others) for candidate in candidates}
        self._image_count = len(others)
        for scene in scenes:
            for candidate in scene.candidates:
                self._add(candidate, scene.ruler)

    def __getitem__(self, candidate: Candidate) -> str:
        return self._reasons[candidate]

    def weight(self, candidate: Candidate) -> float:
        """Return how likely an object is to be its image's specimen."""
        hugs = candidate.border_share > _HUGGING
        return candidate.image_share * min(_WEIGHTS[self[candidate]], _WEIGHTS[CARD] if hugs else 1)

    def lead_of(self, scene: Scene) -> Candidate | None:
        """Return a scene's likeliest specimen: the weightiest, counting those of over half its weight."""
        if not scene.candidates:
            return None
        ordered = sorted(scene.candidates, key=self.weight)
        weights = np.array([self.weight(candidate) for candidate in ordered])
        totals = np.append(0, weights.cumsum())
        return ordered[(totals[1:] - totals[np.searchsorted(weights, weights / 2)]).argmax()]

    def _add(self, candidate: Candidate, ruler: Floats | None) -> None:
        self._reasons[candidate] = self._reason(candidate, ruler)
        for piece in candidate.pieces:
            self._add(piece, ruler)

    def _reason(self, candidate: Candidate, ruler: Floats | None) -> str:
        form = candidate.form
        if ruler is not None and _is_part_of_ruler(candidate, ruler):
            return RULER
        if form.squareness > 0.75 or (form.squareness > 0.5 and form.box_share > 0.9):
            return CARD
        if form.solidity > 0.75 and form.box_share > 0.94 * form.solidity:  # Its faint edge is ragged.
            return CARD
        # A pen's line is long for its width, and under a hundredth of the image wide.
        if form.raggedness > 1.8 and form.thickness**2 * candidate.image_share / form.area < 0.008**2:
            return STROKE
        if form.ellipse_miss < 0.006 and form.elongation < 1.04:
            return DISC
        if self._recurs(candidate):
            return FIXTURE
        return EDGE if candidate.border_share > 0 else ""

    def _recurs(self, candidate: Candidate) -> bool:
        if self._image_count < _FEWEST_IMAGES:
            return False
        shape, colour, size = self._kind.steps(candidate)
        others = [member for member in self._kind.members if member is not candidate]
        twins = np.flatnonzero((shape < 2 * _SAME) & (size < _SAME / 2) & (colour < 0.5))
        images = {self._image_of[others[twin]] for twin in twins} - {self._image_of.get(candidate)}
        return len(images) >= max(0.6 * self._image_count, _FEWEST_IMAGES - 1) and len(twins) < 5 * len(
            images
        )


def _is_part_of_ruler(candidate: Candidate, ruler: Floats) -> bool:
    """Whether an object is crossed by the line of the ruler's marks, and does not reach far from it."""
    first, last = ruler @ [1, 1j]
    points = (candidate.points @ [1, 1j] - first) / (last - first)
    lies_along = min(points.real.max(), 1) - max(points.real.min(), 0) > 0.7 and np.ptp(points.imag) < 0.5
    is_crossed = points.imag.min() < 0 < points.imag.max() and points.real.min() < 1 and points.real.max() > 0
    return bool(is_crossed and (lies_along or candidate.form.squareness > 0.4))


def _with_clumps_parted(scenes: Sequence[Scene], suspects: _Suspects) -> list[Scene]:
    """Return the scenes with each object in pieces, if those are more like the other specimens than it is."""
    sound = [
        each
        for scene in scenes
        for each in _sizeable(scene, suspects)
        if suspects[each] in ("", DISC, FIXTURE)
    ]
    kind = _Kind(
        [candidate for candidate in sound if not candidate.pieces] if not _necks_are_usual(sound) else sound
    )

    def unlikeness(candidate: Candidate) -> float:
        shape, _, size = kind.steps(candidate)
        return float(np.hypot(shape, size).min(initial=np.inf))

    def parted(whole: Candidate) -> list[Candidate]:
        pieces = [part for piece in whole.pieces for part in parted(piece)]
        likely = [piece for piece in pieces if suspects[piece] not in (RULER, CARD, STROKE)]
        if not likely:
            return [whole]
        if len(likely) < len(pieces):
            likely = [max(likely, key=suspects.weight)]
        worst = max(map(unlikeness, likely))
        return pieces if worst < min(unlikeness(whole) / 2, 1.5) else [whole]

    result = [
        Scene([part for whole in scene.candidates for part in parted(whole)], scene.ruler) for scene in scenes
    ]
    wholes = {whole for scene in scenes for whole in scene.candidates}
    suspects.parted = {part for scene in result for part in scene.candidates} - wholes
    return result


def _sizeable(scene: Scene, suspects: _Suspects) -> list[Candidate]:
    least = _SIZEABLE * suspects.weight(lead) if (lead := suspects.lead_of(scene)) else 0
    return [candidate for candidate in scene.candidates if suspects.weight(candidate) >= least]


def _necks_are_usual(specimens: Sequence[Candidate]) -> bool:
    """Whether necks are anatomy, as an ant's are. That takes several specimens to show."""
    return sum(bool(specimen.pieces) for specimen in specimens) > max(len(specimens) / 2, 3)


def _reasons(
    scene: Scene, suspects: _Suspects, trusted: set[str], leads: _Kind, pieces: str | None
) -> dict[Candidate, str]:
    """Return why each object of a scene is passed over, or "" for a specimen. Specks are left out."""
    if not (lead := suspects.lead_of(scene)):
        return {}
    usual_share = float(np.median([member.image_share for member in leads.members or [lead]]))
    # An image that lacks a specimen must not make one of its largest speck.
    full_size = lead.image_share if lead.image_share > _SIZEABLE * usual_share else usual_share
    full_size = full_size if suspects[lead] in trusted else usual_share
    reasons = {}
    for candidate in scene.candidates:
        if candidate.image_share >= _SMALLEST * full_size or candidate is lead:
            is_small, why = candidate.image_share < _SIZEABLE * full_size, suspects[candidate]
            reasons[candidate] = _reason(candidate, "" if why in trusted else why, is_small, leads)
    strangers = [candidate for candidate, why in reasons.items() if why == UNLIKE]
    if len(strangers) > _MOST_STRANGERS or len(leads.members) < _FEWEST_IMAGES:
        reasons |= dict.fromkeys(strangers, "")
    if pieces == "each":
        return {candidate: why if why in (RULER, SPECK, STROKE) else "" for candidate, why in reasons.items()}
    if pieces == "largest":
        specimens = sorted((one for one, why in reasons.items() if not why), key=lambda one: one.image_share)
        reasons |= dict.fromkeys(specimens[:-1], "not the largest")
    return reasons


def _reason(candidate: Candidate, suspicion: str, is_small: bool, leads: _Kind) -> str:
    if candidate.faint_share > _UNSEEN_SHARE and not suspicion:
        return UNSEEN
    if candidate in leads.members and not is_small:
        return ""
    shape, colour, size = leads.nearest(candidate)
    if suspicion == EDGE:
        # A cut specimen may have any shape, but not that of the stage's edge.
        is_stage = candidate.border_share > _HUGGING and (shape > 3 or candidate.form.box_share > 0.85)
        is_cut_specimen = colour < 1 and not is_small and not is_stage
        return "" if is_cut_specimen else EDGE
    if suspicion:
        return "" if suspicion != RULER and max(shape, colour, size) < 1 else suspicion
    if is_small:
        return "" if max(shape, colour) < 1 and size < 3.5 else SPECK
    return UNLIKE if colour > 1.5 and max(shape, size) > 1 else ""


def _doubts(candidate: Candidate, kind: _Kind, is_parted: bool, necks_are_usual: bool) -> tuple[str, ...]:
    shape, colour, _ = kind.nearest(candidate)
    doubts = []
    if candidate.border_share > 0:
        doubts.append(CUT)
    if is_parted:
        doubts.append(TOUCHING)
    if _may_be_clump(candidate, kind, necks_are_usual):
        doubts.append(CLUMP)
    if candidate.faint_share > _FAINT_SHARE:
        doubts.append(FAINT)
    if not doubts and len(kind.members) > 5 and max(shape, colour) > 2:
        doubts.append(ODD)
    return tuple(doubts)


def _may_be_clump(candidate: Candidate, kind: _Kind, necks_are_usual: bool) -> bool:
    """Whether an object has a neck that is not usual, or is both larger and more notched than is usual."""
    others = [member for member in kind.members if member is not candidate]
    if candidate.pieces and not necks_are_usual:
        necked = sum(bool(member.pieces) for member in others)
        if candidate.neck < _NARROW_NECK or 10 * necked <= len(others):
            return True
    if len(others) < 3:
        return False
    solidities: NDArray[np.float64] = np.array([member.form.solidity for member in others])
    usual = np.median(solidities)
    is_notched = usual - candidate.form.solidity > max(5 * np.median(abs(solidities - usual)), 0.03)
    return bool(
        is_notched and candidate.image_share > 1.4 * np.median([member.image_share for member in others])
    )
