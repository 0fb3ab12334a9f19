"""A specimen that lies on tape or putty, or on the ruler. The colours of the other specimens part them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...specimens.packing import Floats
from .clumps import sound_objects
from .likeness import Kind
from .objects import Candidate, objects_within
from .suspects import Scene, Suspects
from .view import View

_FEWEST_SPECIMENS = 3  # that can show what colours specimens have
_MOST_SPECIMENS = 40  # whose colours are gathered
_NEAR, _FAR = 15, 30  # levels from the specimens' colours, of a colour that is theirs and of one that is not
_LEAST_SHARE = 0.1  # of an object's rim must be of each of those, and of its area a specimen
_MOST = 0.75  # of what has the specimens' colours must have their shape
_STRAY = 0.02  # of the specimens' colours may be writing or glare
_MOST_COLOURS = 12  # of each kind, with which every pixel is compared
_RARE = 0.05  # of the objects are like an odd one in shape, at most
_LIKE_A_SPECIMEN = 1.5  # steps of shape or of colour, and twice as many of size


def with_holders_parted(scenes: Sequence[Scene], view_of: Callable[[int], View]) -> list[Scene]:
    """Return the scenes with the specimens that lie within odd objects. `view_of` reads a scene again."""
    sound = Kind(sound_objects(scenes, Suspects(scenes)))
    if len(sound.members) < _FEWEST_SPECIMENS:
        return list(scenes)
    least_share = min(member.image_share for member in sound.members) / 2
    large = Kind([one for scene in scenes for one in scene.candidates if one.image_share >= least_share])

    def is_odd(candidate: Candidate) -> bool:
        # The other face of the same specimen may be like it.
        alike = np.sum(large.steps(candidate)[0] < _LIKE_A_SPECIMEN)
        return bool(candidate.image_share > least_share and alike <= max(_RARE * len(large.members), 1))

    odd = {one for scene in scenes for one in scene.candidates if is_odd(one)}
    usual = Kind([member for member in sound.members if member not in odd])
    if not odd or len(usual.members) < _FEWEST_SPECIMENS:
        return list(scenes)
    palette = np.vstack([one.colours for one in usual.members[:: len(usual.members) // _MOST_SPECIMENS + 1]])

    def parted(number: int, scene: Scene) -> Scene:
        held = {
            one: _held_by(one, palette, usual, lambda: view_of(number))
            for one in scene.candidates
            if one in odd
        }
        candidates = [part for one in scene.candidates for part in held.get(one) or [one]]
        return replace(scene, candidates=candidates, holders=[one for one, parts in held.items() if parts])

    return [parted(number, scene) for number, scene in enumerate(scenes)]


def _held_by(whole: Candidate, palette: Floats, usual: Kind, view_of: Callable[[], View]) -> list[Candidate]:
    """Return the parts of an object that have the specimens' colours, if they have their shape too."""
    apart = np.quantile(_levels_between(whole.colours, palette), _STRAY, axis=1)
    own, foreign = whole.colours[apart < _NEAR], whole.colours[apart > _FAR]
    if min(len(own), len(foreign)) < _LEAST_SHARE * len(whole.colours):
        return []
    own, foreign = own[:: len(own) // _MOST_COLOURS + 1], foreign[:: len(foreign) // _MOST_COLOURS + 1]

    def is_own(colours: Floats) -> NDArray[np.bool_]:
        return _levels_between(colours, own).min(1) < _levels_between(colours, foreign).min(1)

    parts = objects_within(whole, view_of(), is_own, foreign)
    specimens = [part for part in parts if _is_like(part, usual)]
    # One lobe of a deeply cut leaf may look like a whole leaf.
    is_most = sum(part.form.area for part in specimens) > _MOST * sum(part.form.area for part in parts)
    return (
        specimens
        if is_most and max(part.form.area for part in specimens) > _LEAST_SHARE * whole.form.area
        else []
    )


def _is_like(part: Candidate, usual: Kind) -> bool:
    shape, colour, size = usual.nearest(part)
    return max(shape, colour, size / 2) < _LIKE_A_SPECIMEN


def _levels_between(some: Floats, others: Floats) -> Floats:
    squares = (some**2).sum(1)[:, None] - 2 * some @ others.T + (others**2).sum(1)
    return np.sqrt(squares.clip(0) / 3)
