"""Objects that touch: parting them at their necks, and telling when one may still be several."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .likeness import Kind
from .objects import Candidate
from .suspects import BAR, CARD, DISC, FIXTURE, RULER, STROKE, Scene, Suspects

_SIZEABLE = 0.1  # of the weight of an image's likeliest specimen
_NARROW_NECK = 0.45  # of the lesser piece's width. A leaf's lobe has a wider one
_LIKE_A_SPECIMEN = 1.5  # steps of shape, colour and size together
_BETTER = 0.5  # of the whole's unlikeness, at most, for its pieces to be taken in its place
_RARE = 0.1  # of the specimens. Where fewer have necks, any neck is worth a look
# Two specimens that overlap widely have no neck. They lack so much solidity, and so many times the usual
# miss, and are so many times as large as one.
_NOTCHED, _NOTCHED_MISSES, _LARGER = 0.03, 5, 1.4
_FEWEST = 3  # specimens that can show what is usual


def with_clumps_parted(scenes: Sequence[Scene], suspects: Suspects) -> list[Scene]:
    """Return the scenes with each object in pieces, if those are far more like the specimens than it is."""
    sound = sound_objects(scenes, suspects)
    kind = Kind(sound if necks_are_usual(sound) else [one for one in sound if not one.pieces])

    def unlikeness(candidate: Candidate) -> float:
        shape, _, size = kind.steps(candidate)
        return float(np.hypot(np.hypot(shape, size).min(initial=np.inf), kind.nearest(candidate)[1]))

    def parted(whole: Candidate) -> list[Candidate]:
        pieces = [part for piece in whole.pieces for part in parted(piece)]
        likely = [piece for piece in pieces if suspects[piece] not in (RULER, BAR, CARD, STROKE)]
        if not likely:
            return [whole]
        if len(likely) < len(pieces):  # A specimen touches a label or a ruler.
            likely = [min(likely, key=unlikeness)]
        return (
            pieces
            if max(map(unlikeness, likely)) < min(_BETTER * unlikeness(whole), _LIKE_A_SPECIMEN)
            else [whole]
        )

    return [
        replace(scene, candidates=[one for whole in scene.candidates for one in parted(whole)])
        for scene in scenes
    ]


def sound_objects(scenes: Sequence[Scene], suspects: Suspects) -> list[Candidate]:
    """Return the objects that may well be specimens, before the set has been judged."""
    return [
        one for scene in scenes for one in _sizeable(scene, suspects) if suspects[one] in ("", DISC, FIXTURE)
    ]


def _sizeable(scene: Scene, suspects: Suspects) -> list[Candidate]:
    least = _SIZEABLE * suspects.weight(lead) if (lead := suspects.lead_of(scene)) else 0
    return [candidate for candidate in scene.candidates if suspects.weight(candidate) >= least]


def necks_are_usual(specimens: Sequence[Candidate]) -> bool:
    """Whether necks are anatomy, as an ant's are."""
    return sum(bool(specimen.pieces) for specimen in specimens) > max(len(specimens) / 2, _FEWEST)


def clumps_among(specimens: Sequence[Candidate]) -> set[Candidate]:
    """Return those that have a neck which is not usual, or are both larger and more notched than is usual."""
    clumps = set()
    if not necks_are_usual(specimens):
        necked = [specimen for specimen in specimens if specimen.pieces]
        are_rare = len(necked) - 1 < _RARE * len(specimens)
        clumps = {specimen for specimen in necked if are_rare or specimen.neck < _NARROW_NECK}
    if len(specimens) <= _FEWEST:
        return clumps
    solidities, shares = np.array([(one.form.solidity, one.image_share) for one in specimens]).T
    lacks = np.median(solidities) - solidities
    are_odd = (lacks > max(_NOTCHED_MISSES * np.median(abs(lacks)), _NOTCHED)) & (
        shares > _LARGER * np.median(shares)
    )
    return clumps | {specimens[place] for place in np.flatnonzero(are_odd).tolist()}
