"""Directional and fluctuating asymmetry (Klingenberg, Barluenga and Meyer 2002)."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...correspondence import Correspondence, correspond
from ...correspondence.configurations import Configurations
from ...correspondence.procrustes import as_complex
from ...correspondence.profiles import picked
from ...errors import InputError, collected_notices, listed
from ...model.groups import Groups
from ...model.results import Result
from ...specimens.outlines import Outlines
from ...specimens.packing import Floats
from ...specimens.parts import Parts, check_part_names
from ...specimens.table import frame_of
from ..cohort import AUTO, Cohort
from ..design import Design, Variable, cell_means, crossed, firsts
from ..formula import as_factor
from ..permutations import PERMUTATIONS, Permuter, RandomState
from . import methods
from .anova import Anova
from .model import LinearModel, fit_design

if TYPE_CHECKING:
    from pandas import DataFrame, Series

Pairs = Iterable[tuple[int, int] | tuple[str, str]]


@dataclass(frozen=True, eq=False)
class Asymmetry:
    """The analysis of two sides.

    Attributes:
        fit: The linear model. Its term `side` is directional asymmetry. Fluctuating asymmetry is
            `individual:side`, which needs replicates to be told from error, and is else the residuals.
        sides: The (marks, 2) mean shape of each side, by name. An object's are "original" and "mirrored".
        symmetric: (individuals, marks, 2): the mean of each one's sides.
        asymmetric: (individuals, marks, 2): each one's first side less its second.
        fluctuating: By individual, how far that difference lies from the mean difference.
    """

    fit: LinearModel
    sides: dict[str, Floats] = field(repr=False)
    symmetric: Floats = field(repr=False)
    asymmetric: Floats = field(repr=False)
    fluctuating: "Series" = field(repr=False)

    @property
    def table(self) -> "DataFrame":
        """The analysis of variance, as in `linear_model`."""
        return self.fit.table

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        fit, sides = self.fit, " and ".join(map(repr, self.sides))
        text = f"Asymmetry was analysed after Klingenberg et al. 2002, between the sides {sides}. "
        return methods.paragraph(fit.cohort, text + methods.of_anova(fit.formula, fit.design, fit.anova))


def asymmetry(
    result: Result,
    side: Groups = None,
    table: Any = None,
    *,
    pairs: Pairs | None = None,
    individual: Groups = AUTO,
    permutations: int = PERMUTATIONS,
    random_state: RandomState = 0,
    threads: int | None = None,
) -> Asymmetry:
    """Split the variation in shape into that between individuals, directional and fluctuating asymmetry.

    Args:
        result: Left and right sides that were fitted with `reflect=True`, or objects that are symmetric.
        side: The column that tells left from right. By default it is "side". With no such column, or with
            `pairs`, each object is compared with its own mirror image.
        pairs: What a mirror exchanges in an object: the numbers of two loose marks, counted from 0, or the
            names of two parts. A curve that crosses the axis needs none.
        table: This and the other arguments are those of `linear_model`.
        individual: The column that tells whose each side or replicate is.
        permutations: How many are made.
        random_state: A seed or generator.
        threads: The most threads to use.
    """
    permuter, cohort = Permuter.of(permutations, random_state, threads), Cohort(result, table, individual)
    who = as_factor(cohort.column(cohort.individual or "name"))
    side = cohort.side if side is None and pairs is None else side
    if side is not None:
        design, parts = _matched(cohort, who, cohort.groups(side)), cohort.specimens.parts
    else:
        design, parts = _mirrored(cohort, who, pairs or (), threads)
    owners, sides = design.variables["individual"], design.variables["side"]
    cells = crossed([owners.values, sides.values], len(design))
    terms = [("individual",), ("side",), ("individual", "side")][: 2 + (cells.max() + 1 < len(design))]
    design = replace(design, terms=terms, individuals=owners.values)
    formula = "individual * side" if len(terms) == 3 else "individual + side"
    fit = fit_design(cohort, design, Anova(permuter), formula=formula, announce=False)
    shapes = cell_means(design.values, cells).reshape(len(owners.levels or []), 2, -1, 2)
    differences = shapes[:, 0] - shapes[:, 1]
    spread = np.linalg.norm(differences - differences.mean(0), axis=(1, 2))
    means = dict(zip(sides.levels or [], shapes.mean(0), strict=True))
    scores = frame_of({"fluctuating": spread}, owners.levels).rename_axis("individual")["fluctuating"]
    return Asymmetry(replace(fit, parts=parts), means, shapes.mean(1), differences, scores)


def _matched(cohort: Cohort, who: Variable, side: Variable) -> Design:
    """Return the design of the individuals that have both sides."""
    if cohort.individual is None:
        raise InputError(
            "to pair left with right, the table needs a column 'individual', or one that individual= gives"
        )
    variables = {"individual": who, "side": side}
    design = cohort.design(variables, [])
    if len(names := design.variables["side"].levels or []) != 2:
        raise InputError(f"there must be two sides, not {listed(names)}")
    owners = who.values[cohort.kept][firsts(design.cells(variables))]
    counts = np.bincount(owners, minlength=len(who.levels or []))
    cohort.leave_out(counts[who.values] < 2, "for want of the individual's other side")
    design = cohort.design(variables, [])
    left, right = as_complex(cell_means(design.values, design.variables["side"].values).reshape(2, -1, 2))
    if abs(left @ right) > abs(left @ right.conj()) or cohort.specimens.mirrored[cohort.kept].mean() > 0.25:
        raise InputError("the sides are mirror images of each other; fit them with reflect=True (--reflect)")
    return design


def _mirrored(cohort: Cohort, who: Variable, pairs: Pairs, threads: int | None) -> tuple[Design, Parts]:
    """Return the design of the objects and their mirror images, whose marks are placed together and alike."""
    cohort.leave_out(who.missing, "for want of an individual")
    specimens, rows = cohort.specimens, cohort.rows
    outlines, parts = specimens.outlines[rows], specimens.parts
    partners, order = _partners(parts, pairs)
    marks = specimens.modelled_marks()[rows]
    originals, reflections = [], []
    for row, specimen in enumerate(outlines):
        own = specimen if len(parts) > 1 else dict.fromkeys(parts, specimen)
        sign = (-1 if specimens.flipped[rows[row]] else 1, 1)
        curves = {part.name: own[part.name] * sign for part in parts.curves if part.name in own}
        loose = [part for part in parts.each if not part.is_curve]
        originals.append(curves | {part.name: marks[row, part.marks] for part in loose})
        image = {partners[name]: curve[::-1] for name, curve in curves.items()}
        image |= {part.name: marks[row, order[part.marks]] for part in loose}
        reflections.append({name: points * (-1, 1) for name, points in image.items()})
    both = Outlines.from_arrays(originals + reflections, outlines.names * 2, ends=parts.ends)
    twice = np.tile(rows, 2)
    pictures = picked(specimens.guiding_pictures(), twice) if isinstance(specimens, Correspondence) else None
    if pictures:
        flipped = specimens.flipped[rows]
        both = _on_images_of(specimens.outlines[twice], both, np.append(flipped, ~flipped))
    with collected_notices():  # which would only say that half of them are mirror images
        joint = correspond(both, parts.ends, _mark_counts(specimens), threads, images=pictures)
    side = Variable(np.repeat([0, 1], len(rows)), ["original", "mirrored"])
    design = Design(joint.aligned.reshape(len(both), -1), {"individual": who.only(twice), "side": side}, [])
    _check_symmetry(cohort, joint)
    return design, joint.parts


def _on_images_of(given: Outlines, shapes: Outlines, mirrored: np.ndarray) -> Outlines:
    """Return shapes in the frames of the given ones. A mirrored one still lies on its image."""
    frames = given.frames.negated(np.where(mirrored[:, None], [-1, 1], 1))
    own: dict[str, Any] = {name: getattr(shapes, name) for name in ("points", "offsets", "parts")}
    return replace(given, **own, frames=frames, facts={}, landmarks=None)


def _partners(parts: Parts, pairs: Pairs) -> tuple[dict[str, str], np.ndarray]:
    """Return what the mirror makes of each part, and of each mark."""
    partners, order, seen = {name: name for name in parts}, np.arange(parts.mark_count), []
    each, loose = {part.name: part for part in parts.each}, parts.loose.tolist()
    for pair in pairs:
        a, b = pair if np.shape(pair) == (2,) else (None, None)
        if isinstance(a, str) and isinstance(b, str):
            check_part_names(pair, parts, "pairs")
            if each[a].ends != each[b].ends or not (each[a].is_curve or each[a].size == each[b].size):
                raise InputError(f"the parts {a!r} and {b!r} are not of one kind, so they are no pair")
            partners[a], partners[b] = b, a
            if not each[a].is_curve:
                order[parts[a]], order[parts[b]] = np.r_[parts[b]], np.r_[parts[a]]
        elif a in loose and b in loose:
            order[np.array(pair, int)] = b, a
        else:
            raise InputError(f"a pair is two parts, or the numbers of two loose marks from 0, not {pair!r}")
        seen += [a, b]
    if twice := [name for name in dict.fromkeys(seen) if seen.count(name) > 1]:
        raise InputError(f"{listed(twice)} is in more than one pair")
    if len(loose) > 2 and not parts.curves and not seen:
        raise InputError(
            "give side=, the column that tells left from right, or pairs=, the marks that mirror each other"
        )
    return partners, order


def _mark_counts(specimens: Configurations) -> dict[str, int]:
    return {part.name: 2 ** max(round(np.log2(part.size)), 2) for part in specimens.parts.curves}


def _check_symmetry(cohort: Cohort, joint: Correspondence) -> None:
    original, mirrored = np.split(joint.aligned, 2)
    if (distance := np.linalg.norm(original.mean(0) - mirrored.mean(0))) > 0.2:
        cohort.tell(
            f"the mean shape is far from symmetric: its mirror image is at a Procrustes distance of"
            f" {distance:.2f}. Check the pairs, or give the column of sides"
        )
