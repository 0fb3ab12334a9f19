"""Which objects are the specimens. An object's own form raises a suspicion, and the whole set settles it."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from ...specimens.photographs import Outlined
from .clumps import clumps_among, with_clumps_parted
from .likeness import Kind
from .objects import Candidate
from .suspects import EDGE, RULER, STROKE, UNSEEN, Scene, Suspects

# Why an object is passed over, besides the suspicions.
UNLIKE = "unlike the specimens"
SPECK = "too small"
HOLDER = "under a specimen"
LESSER = "not the largest"
# Why a specimen is worth a look.
CUT = "the border cuts it"
TOUCHING = "it was parted from something that it touches"
CLUMP = "it may be several that touch"
FAINT = "its edge is faint in places"
ODD = "it is unlike the others"

_SIZEABLE, _SMALLEST = 0.1, 0.01  # of the likeliest specimen's area. Between these, an object must be like it
_FAINT_SHARE = 0.04  # of an outline. Less is the tip of a tooth, or a speck of glare
_SMALLEST_LEAD = 0.03  # of the usual specimen's area. An image that has nothing larger has only specks
# In steps of `Kind`, of which objects that are alike lie within one. Leaves turn from green to brown, so
# colour must differ by more than that to set an object apart.
_FAR, _STRANGE_COLOUR = 2, 1.5
_STAGE_SHAPE = 4  # The edge of the stage is further from a specimen than any half of one is.
_FEWEST_LEADS = 3  # that can show an object to be unlike them
_MOST_STRANGERS = 4  # in one image. More are specimens of another kind
_FEWEST_FOR_ODD = 6  # specimens. Among fewer, each may be far from the rest

Reasons = dict[Candidate, str]
"""Why each object of a scene is passed over, or "" for a specimen."""


def judge(scenes: Sequence[Scene], pieces: str | None = None) -> list[list[Outlined]]:
    """Return each scene's objects but for specks. `pieces` makes specimens of "each", or of the "largest"."""
    suspects = Suspects(scenes)
    reasons = _first_reasons(with_clumps_parted(scenes, suspects), suspects)
    kind = Kind(_specimens(reasons))
    reasons = [
        _as_asked({one: why and _appealed(one, why, kind) for one, why in own.items()}, pieces)
        for own in reasons
    ]
    specimens = _specimens(reasons)
    kind, clumps = Kind(specimens), clumps_among(specimens)

    def outlined(one: Candidate, why: str) -> Outlined:
        doubts = () if why else _doubts(one, kind, one in clumps)
        return Outlined(one.points, passed_over=why, doubts=doubts, at_border=one.border_share > 0)

    reasons = [own | dict.fromkeys(scene.holders, HOLDER) for own, scene in zip(reasons, scenes, strict=True)]
    return [[outlined(one, why) for one, why in own.items()] for own in reasons]


def _specimens(reasons: Sequence[Reasons]) -> list[Candidate]:
    return [candidate for own in reasons for candidate, why in own.items() if not why]


def _first_reasons(scenes: Sequence[Scene], suspects: Suspects) -> list[Reasons]:
    """Return the reasons that follow from comparing each object with the images' likeliest specimens."""
    leads = [suspects.lead_of(scene) for scene in scenes]
    # Where the likeliest specimen of most images is a disc, say, the specimens are discs.
    usual = Counter(suspects[lead] for lead in leads if lead)
    trusted = {"", *(why for why, count in usual.items() if 2 * count > usual.total() and why != RULER)}
    kind = Kind([lead for lead in leads if lead and suspects[lead] in trusted])
    usual_share = median([lead.image_share for lead in kind.members] or [0.0])

    def reason(candidate: Candidate, lead: Candidate, full_share: float) -> str:
        if suspects[candidate] not in trusted:
            return suspects[candidate]
        if candidate.image_share < _SIZEABLE * full_share:
            return SPECK
        shape, colour, size = kind.nearest(candidate)
        if candidate is lead or colour < 1:
            return ""
        return suspects[candidate] or (UNLIKE if colour > _STRANGE_COLOUR and max(shape, size) > 1 else "")

    def reasons(scene: Scene, lead: Candidate) -> Reasons:
        is_sound = suspects[lead] in trusted and lead.image_share > _SMALLEST_LEAD * usual_share
        full_share = lead.image_share if is_sound else usual_share
        shown = [one for one in scene.candidates if one.image_share >= _SMALLEST * full_share]
        own = {one: reason(one, lead, full_share) for one in shown}
        strangers = [one for one, why in own.items() if why == UNLIKE]
        if len(strangers) > _MOST_STRANGERS or len(kind.members) < _FEWEST_LEADS:
            own |= dict.fromkeys(strangers, "")
        return own

    return [reasons(scene, lead) if lead else {} for scene, lead in zip(scenes, leads, strict=True)]


def _appealed(candidate: Candidate, why: str, specimens: Kind) -> str:
    """Return "" for an object that is like the specimens after all, and else the reason that it had."""
    shape, colour, size = specimens.nearest(candidate)
    if why == RULER or colour > 1:
        return why
    if why in (EDGE, UNSEEN):
        # What is left of a specimen may have nearly any shape.
        return why if shape > _STAGE_SHAPE or size > _FAR else ""
    return "" if max(shape, size) < (_FAR if why == SPECK else 1) else why


def _as_asked(reasons: Reasons, pieces: str | None) -> Reasons:
    if pieces == "each":
        return {candidate: why if why in (RULER, SPECK, STROKE) else "" for candidate, why in reasons.items()}
    if pieces == "largest":
        specimens = sorted(_specimens([reasons]), key=lambda specimen: specimen.image_share)
        return reasons | dict.fromkeys(specimens[:-1], LESSER)
    return reasons


def _doubts(specimen: Candidate, kind: Kind, is_clump: bool) -> tuple[str, ...]:
    shape, colour, _ = kind.nearest(specimen)
    signs = {
        CUT: specimen.border_share > 0,
        TOUCHING: specimen.is_parted,
        CLUMP: is_clump,
        FAINT: specimen.faint_share > _FAINT_SHARE,
    }
    is_odd = len(kind.members) >= _FEWEST_FOR_ODD and max(shape, colour) > _FAR
    return tuple(doubt for doubt, applies in signs.items() if applies) or ((ODD,) if is_odd else ())
