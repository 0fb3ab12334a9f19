"""Symmetric objects beside their mirror images, with marks that correspond between the two."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._support.rows import Rows
from ...correspondence import Correspondence, correspond
from ...correspondence.configurations import Configurations
from ...correspondence.profiles import picked
from ...errors import InputError, collected_notices, listed
from ...specimens.outlines import Outlines
from ...specimens.parts import Parts
from ..cohort import Cohort
from ..design import Design, Variable
from ..formula import as_factor
from ..versions import points_of

Pairs = Iterable[tuple[int | str, int | str]]

_KEPT_SETTINGS = ("slide", "curvature", "elastic", "sigma_cut")
_MOST_ASYMMETRY = 0.2  # Procrustes distance; real asymmetry is seldom a quarter of this


def with_mirror_images(
    cohort: Cohort, pairs: Pairs, threads: int | None
) -> tuple[Design, Correspondence, Parts]:
    """Return the design of the objects and then their mirror images, their fit, and their parts."""
    who = cohort.who if cohort.individual else as_factor(cohort.column("name"))
    cohort.design_without_copies({"individual": who} if cohort.individual else {}, [])
    specimens, rows = cohort.specimens, cohort.rows
    mirror = _Mirror.of(specimens.parts, pairs)
    with collected_notices():  # which would only say that half of them are mirror images
        if mirror.keeps_marks:
            joint, parts = _relabelled(specimens, rows, mirror, threads), specimens.parts
        else:
            joint = _marked_together(specimens, rows, mirror, threads)
            parts = joint.parts
    cohort.facts.append(mirror.sentence(parts))
    original, mirrored = np.split(points_of(joint), 2)
    if (distance := np.linalg.norm(original.mean(0) - mirrored.mean(0))) > _MOST_ASYMMETRY:
        cohort.tell(
            f"the mean shape was far from symmetric, at a Procrustes distance of {distance:.2f} from its"
            " mirror image",
            "Check the pairs, or give the column of sides",
        )
    side = Variable(np.repeat([0, 1], len(rows)), ["original", "mirrored"])
    return (
        Design(points_of(joint), {"individual": who.only(np.tile(rows, 2)), "side": side}, []),
        joint,
        parts,
    )


@dataclass(frozen=True, eq=False)
class _Mirror:
    """What a mirror makes of each part and of each mark, and the names of the pairs that say so.

    It `keeps_marks` if there is no curve, or if marks of curves were paired.
    """

    parts: dict[str, str]
    marks: Rows
    pairs: list[tuple[str, str]]
    keeps_marks: bool

    @classmethod
    def of(cls, parts: Parts, pairs: Pairs) -> "_Mirror":
        partners, order, named = {name: name for name in parts}, np.arange(parts.mark_count), []
        each, keeps_marks = {part.name: part for part in parts.each}, not parts.curves
        for pair in pairs:
            if np.shape(pair) != (2,):
                raise InputError(f"a pair is two landmarks or two parts, not {pair!r}")
            if all(name in each for name in pair):
                one, other = each[str(pair[0])], each[str(pair[1])]
                if one.ends != other.ends or not (one.is_curve or one.size == other.size):
                    raise InputError(f"the parts {listed(pair)} are not of one kind, so they are no pair")
                partners[one.name], partners[other.name] = other.name, one.name
                if not one.is_curve:
                    order[one.marks], order[other.marks] = np.r_[other.marks], np.r_[one.marks]
                named.append((one.name, other.name))
            else:
                a, b = parts.distinct[parts.point_of_mark[parts.marks_called(pair, "a pair")]]
                order[a], order[b] = b, a
                keeps_marks = keeps_marks or not np.isin([a, b], parts.loose).all()
                named.append((parts.mark_names[a], parts.mark_names[b]))
        names = [name for pair in named for name in pair]
        if twice := [name for name in dict.fromkeys(names) if names.count(name) > 1]:
            raise InputError(f"{listed(twice)} is in more than one pair")
        if keeps_marks and any(each[name].is_curve and partners[name] != name for name in each):
            raise InputError(
                "pair either whole curves, which then get new marks, or their marks, but not both"
            )
        if len(parts.loose) > 2 and not parts.curves and not named:
            raise InputError(
                "give side= (--side), the column that tells left from right, or pairs= (--pair), the marks"
                f" that mirror each other. The marks are {listed(parts.mark_names, 12)}"
            )
        return cls(partners, order, named, keeps_marks)

    def sentence(self, parts: Parts) -> str:
        """Return what was done, for the methods."""
        text = "each specimen was compared with its own mirror image"
        if self.pairs:
            text += ", in which " + ", ".join(f"{a!r} and {b!r}" for a, b in self.pairs) + " changed places"
        if not self.keeps_marks:
            text += f". The curves of both were marked afresh and together, for {len(parts.distinct)} points"
        return text


def _relabelled(
    specimens: Configurations, rows: Rows, mirror: _Mirror, threads: int | None
) -> Correspondence:
    marks, points = specimens.modelled_marks()[rows], specimens.parts.distinct
    both = np.concatenate([marks[:, points], marks[:, mirror.marks[points]] * (-1, 1)])
    return correspond(both, "points", threads=threads)


def _marked_together(
    specimens: Configurations, rows: Rows, mirror: _Mirror, threads: int | None
) -> Correspondence:
    outlines, parts, marks = specimens.outlines[rows], specimens.parts, specimens.modelled_marks()[rows]
    loose = [part for part in parts.each if not part.is_curve]
    originals, reflections = [], []
    for row, specimen in enumerate(outlines):
        own = specimen if len(parts) > 1 else dict.fromkeys(parts, specimen)
        sign = (-1 if specimens.flipped[rows[row]] else 1, 1)
        curves = {part.name: own[part.name] * sign for part in parts.curves if part.name in own}
        originals.append(curves | {part.name: marks[row, part.marks] for part in loose})
        image = {mirror.parts[name]: curve[::-1] for name, curve in curves.items()}
        image |= {part.name: marks[row, mirror.marks[part.marks]] for part in loose}
        reflections.append({name: points * (-1, 1) for name, points in image.items()})
    both = Outlines.from_arrays(originals + reflections, outlines.names * 2, ends=parts.ends)
    both = replace(both, point_names=outlines.point_names, links=outlines.links)
    twice = np.tile(rows, 2)
    pictures = picked(specimens.guiding_pictures(), twice) if isinstance(specimens, Correspondence) else None
    if pictures:
        flipped = specimens.flipped[rows]
        both = _on_images_of(specimens.outlines[twice], both, np.append(flipped, ~flipped))
    counts = {part.name: 2 ** max(round(np.log2(part.size)), 2) for part in parts.curves}
    settings = specimens.settings if isinstance(specimens, Correspondence) else {}
    options = {name: settings[name] for name in _KEPT_SETTINGS if name in settings}
    # Specimens that lie alike do not lie as their mirror images do, unless their axis is upright.
    pose = "any" if settings.get("pose") == "any" else None
    return correspond(both, parts.ends, counts, threads, images=pictures, pose=pose, **options)


def _on_images_of(given: Outlines, shapes: Outlines, mirrored: np.ndarray) -> Outlines:
    """Return shapes in the frames of the given ones. A mirrored one still lies on its image."""
    frames = given.frames.negated(np.where(mirrored[:, None], [-1, 1], 1))
    own: dict[str, Any] = {name: getattr(shapes, name) for name in ("points", "offsets", "parts")}
    return replace(given, **own, frames=frames, facts={}, landmarks=None)
