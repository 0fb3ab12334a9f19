"""What a page starts with: earlier work, other tracings, and what the outliner or a finder proposes.

A proposal only fills gaps. It never takes the place of points that the user has placed or checked.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..errors import InputError, listed, notify
from ..reading.digitised import Digitised, DigitisedImage, DigitisedSpecimen, Ruler
from ..reading.images.collection import Picture
from ..reading.images.laying import laid_on
from ..reading.images.pairing import pair
from ..reading.images.specimen_images import points_on
from ..reading.photographs.judging import EDGE, RULER, SPECK, STROKE
from ..reading.units import as_scale
from ..specimens.ends import choose_ends
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import UNNAMED, Parts
from ..specimens.point_names import numbered_names, places_among

if TYPE_CHECKING:
    from ..find import Findings
    from ..specimens.photographs import Photograph

_LEAST_INSIDE = (
    0.4  # of an imported specimen's points. One that is partly off its image is there to be mended
)


def add_saved(work: Digitised, saved: Digitised, file: object) -> None:
    """Take in a file that the page saved. Of two versions of an image, the one edited later counts."""
    for name, kind in saved.kinds.items():
        work.add_part(name, kind)
    places = {image.name: place for place, image in enumerate(work.images)}
    used = [image for image in saved.images if image.specimens or image.ruler]
    if used and places.keys().isdisjoint(image.name for image in saved.images):
        raise InputError(
            f"{file} is of the images {listed([image.name for image in used], 3)}, and these are"
            f" {listed(list(places), 3)}"
        )
    if others := [image for image in used if image.name not in places]:
        names = listed([image.name for image in others])
        notify(f"{file} has further images, which the page does not show but saves with the rest: {names}")
    for image in used:
        if image.name not in places:
            work.images.append(image)
            continue
        own = work.images[places[image.name]]
        if image.size != own.size:
            was, now = ("{:g} x {:g}".format(*size) for size in (image.size, own.size))
            raise InputError(
                f"{file}: image {image.name!r} was {was} pixels and is now {now}, so its points would miss"
            )
        if not own.specimens or image.edited > own.edited:
            work.images[places[image.name]] = replace(image, file=own.file, label=own.label)


def add_tracings(work: Digitised, outlines: Outlines, pictures: Sequence[Picture]) -> None:
    """Take in specimens from any file, with their scale. The `pictures` are those of the first images."""
    if outlines.landmarks is not None and len(outlines.landmark_names) == 0:
        names = numbered_names(UNNAMED, range(1, outlines.landmarks.shape[1] + 1))
        outlines = replace(outlines, landmark_names=names)
    owners = pair(pictures, outlines)
    outlines = laid_on(outlines, [pictures[owner] for owner in owners])
    ends = choose_ends(outlines, None)
    parts = outlines.laid_out(ends, map(outlines.point_count, ends))
    landmarks, curves = _own_names(work, parts, outlines.landmark_names)
    proposed: dict[int, list[DigitisedSpecimen]] = {}
    for row, owner in enumerate(owners):
        image = work.images[owner]
        width, height = map(int, image.size)
        on_image = points_on(outlines, row, (height, width), pictures[owner], _LEAST_INSIDE)
        pieces = dict(zip(ends, np.split(on_image, outlines.counts[row].cumsum()[:-1]), strict=True))
        loose = [np.empty((0, 2))]
        for part in parts.each:
            if not part.is_curve:
                own = pieces[part.name]
                loose.append(own if len(own) == part.size else np.full((part.size, 2), np.nan))
        if outlines.landmarks is not None:
            loose.append(outlines.frames.to_pixels(outlines.landmarks[row], row, height))
        points = _by_name(landmarks, np.vstack(loose), {name: pieces[part] for part, name in curves.items()})
        proposed.setdefault(owner, []).append(DigitisedSpecimen(outlines.names[row], points))
        x, y = outlines.frames.spacings[row]
        if (x, y) != (1, 1) and not outlines.frames.unscaled[row]:
            image.scale = as_scale(x, y, outlines.unit)
    for owner, specimens in proposed.items():
        _propose(work.images[owner], specimens, "imported", adds_more=True)


def add_outlined(work: Digitised, photographs: Mapping[str, "Photograph"]) -> None:
    """Take in what the outliner made of some images, by their names."""
    (name,) = _own_names(work, Parts({UNNAMED: "closed"}, [3]))[1].values()
    for image in work.images:
        if (photograph := photographs.get(image.name)) is None:
            continue
        found = photograph.specimens
        specimens = [
            DigitisedSpecimen(
                image.name if len(found) == 1 else f"{image.name}_{number}",
                {name: one.points},
                doubt="; ".join(one.doubts),
            )
            for number, one in enumerate(found, 1)
        ]
        # The user may know better, so whatever else could be a specimen is shown too.
        rest = [one for one in photograph.objects if one.passed_over not in ("", EDGE, RULER, SPECK, STROKE)]
        specimens += [
            DigitisedSpecimen(f"{image.name}_{number}", {name: one.points}, passed_over=one.passed_over)
            for number, one in enumerate(rest, len(found) + 1)
        ]
        _propose(image, specimens, "outlined", adds_more=True)
        image.doubt = "" if image.candidates else photograph.problem
        if (ruler := photograph.ruler) and not (image.ruler and image.edited):
            image.ruler = Ruler(ruler.ends, ruler.length, ruler.unit)


def images_to_search(work: Digitised, parts: Parts, every: bool) -> set[str]:
    """Return the names of the images on which a finder of these parts has something to add."""
    landmarks, curves = _own_names(work, parts)
    wanted = {*landmarks, *curves.values()}

    def is_settled(specimen: DigitisedSpecimen) -> bool:
        has = {name for name in specimen.points if specimen.unchecked.get(name) != "found"}
        return specimen.rejected or has >= wanted

    return {
        image.name
        for image in work.images
        if every or not image.candidates or not all(map(is_settled, image.candidates))
    }


def add_found(work: Digitised, findings: "Findings") -> None:
    """Take in a finder's results."""
    parts, names, known_marks = findings.parts, findings.names, findings.known_marks
    landmarks, curves = _own_names(work, parts)
    proposed: dict[str, list[DigitisedSpecimen]] = {picture.name: [] for picture in findings.pictures}
    for row in np.flatnonzero(findings.found):
        marks = known_marks[row]
        points = _by_name(landmarks, marks[parts.loose], {own: marks[parts[c]] for c, own in curves.items()})
        doubts = []
        if findings.status[row] == "doubtful":
            doubts.append(f"the finder is only {findings.confidence[row]:.0%} sure of it")
        if unseen := [name for name in landmarks if points[name] is None]:
            doubts.append(f"the finder did not see {listed(unseen, 3)}")
        specimen = DigitisedSpecimen(names[row], points, doubt="; ".join(doubts))
        proposed[findings.pictures[row].name].append(specimen)
    for image in work.images:
        if image.name in proposed:
            _propose(image, proposed[image.name], "found", adds_more=findings.numbered)
            image.doubt = "" if image.candidates else "the finder saw no specimen here"


def _own_names(work: Digitised, parts: Parts, beside: Sequence[str] = ()) -> tuple[list[str], dict[str, str]]:
    """Return what the page calls a source's landmarks and each of its curves, having added any new ones."""
    landmarks = [*(parts.mark_names[mark] for mark in parts.loose), *beside]
    if landmarks and work.landmarks:
        # They may be the page's own under other spellings of their numbers.
        with suppress(InputError):
            own = dict(zip(places_among(landmarks, work.landmarks), work.landmarks, strict=True))
            landmarks = [own[place] for place in range(len(landmarks))]
    for name in landmarks:
        work.add_part(name, "landmark")
    curves = {}
    for curve in parts.curves:
        kind = "closed" if curve.closed else "open"
        alike = [name for name, own_kind in work.kinds.items() if own_kind == kind]
        # An only curve loses its name in reading.
        curves[curve.name] = alike[0] if curve.name == UNNAMED and len(alike) == 1 else curve.name
        work.add_part(curves[curve.name], kind)
    return landmarks, curves


def _by_name(names: list[str], landmarks: Floats, curves: dict[str, Floats]) -> dict[str, Floats | None]:
    points: dict[str, Floats | None] = {}
    for name, point in zip(names, landmarks, strict=True):
        points[name] = point[None] if np.isfinite(point).all() else None
    return points | {name: own if len(own) else None for name, own in curves.items()}


def _propose(image: DigitisedImage, proposals: list[DigitisedSpecimen], source: str, adds_more: bool) -> None:
    """Put proposals in place of a program's earlier ones. Only with `adds_more` may it gain specimens."""
    if source != "imported":
        _withdraw(image, source)
    earlier = image.candidates
    taken = {specimen.name for specimen in image.specimens}
    for proposal, same in zip(proposals, _same_specimens(proposals, earlier), strict=True):
        if same is None and earlier and not adds_more:
            continue
        if same is None:
            same = DigitisedSpecimen(_unused(proposal.name, image.name, taken), source=source)
            same.passed_over = proposal.passed_over
            image.specimens.append(same)
            taken.add(same.name)
        elif proposal.passed_over:
            continue
        if not same.rejected and (new := [name for name in proposal.points if name not in same.points]):
            same.points |= {name: proposal.points[name] for name in new}
            same.unchecked |= dict.fromkeys(new, source)
            same.doubt = "; ".join(filter(None, dict.fromkeys([same.doubt, proposal.doubt])))


def _withdraw(image: DigitisedImage, source: str) -> None:
    for specimen in image.specimens:
        stale = [name for name, own in specimen.unchecked.items() if own == source]
        if stale and not specimen.rejected:
            for name in stale:
                specimen.points.pop(name, None)
                del specimen.unchecked[name]
            specimen.doubt = ""
    image.specimens = [specimen for specimen in image.specimens if specimen.points or specimen.rejected]


def _same_specimens(
    proposals: list[DigitisedSpecimen], others: list[DigitisedSpecimen]
) -> list[DigitisedSpecimen | None]:
    """Pair proposals with others, the nearest first. One's middle must lie in the circle round its mate."""
    circles = [_circle_round(other) for other in others]
    pairs = []
    for row, (middle, radius) in enumerate(map(_circle_round, proposals)):
        for column, (own_middle, own_radius) in enumerate(circles):
            if (distance := abs(middle - own_middle)) <= max(radius, own_radius):
                pairs.append((distance, row, column))
    mates: dict[int, int] = {}
    for _, row, column in sorted(pairs):
        if row not in mates and column not in mates.values():
            mates[row] = column
    return [others[mates[row]] if row in mates else None for row in range(len(proposals))]


def _circle_round(specimen: DigitisedSpecimen) -> tuple[complex, float]:
    placed = [own @ [1, 1j] for own in specimen.points.values() if own is not None]
    if not placed:
        return complex(np.nan), 0
    points = np.concatenate(placed)
    return points.mean(), abs(points - points.mean()).max()


def _unused(wanted: str, stem: str, taken: set[str]) -> str:
    number = 1
    while wanted in taken:
        number += 1
        wanted = f"{stem}_{number}"
    return wanted
