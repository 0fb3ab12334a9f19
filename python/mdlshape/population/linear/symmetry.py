"""Directional and fluctuating asymmetry (Klingenberg, Barluenga and Meyer 2002)."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...correspondence.procrustes import as_complex
from ...errors import InputError, listed
from ...model.groups import Groups
from ...model.results import Result
from ...specimens.packing import Floats
from ...specimens.table import frame_of
from ..cohort import AUTO, Cohort, are_sides
from ..design import Design, Variable, cell_means, crossed, firsts, is_constant
from ..permutations import PERMUTATIONS, Permuter, RandomState
from ..versions import Versions, as_shapes
from . import methods
from .anova import Anova
from .mirror_images import Pairs, with_mirror_images
from .model import LinearModel
from .specification import settle

if TYPE_CHECKING:
    from pandas import DataFrame, Series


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
        kind: "Matching symmetry" of two sides, or "Object symmetry".
    """

    fit: LinearModel
    sides: dict[str, Floats] = field(repr=False)
    symmetric: Floats = field(repr=False)
    asymmetric: Floats = field(repr=False)
    fluctuating: "Series" = field(repr=False)
    kind: str

    @property
    def table(self) -> "DataFrame":
        """The analysis of variance, as in `linear_model`."""
        return self.fit.table

    @property
    def by_mark(self) -> "DataFrame":
        """By each point's name: the `directional` difference, its `x` and `y`, and the `fluctuating` one."""
        points, names = self.fit.parts.distinct, self.fit.parts.mark_names
        differences = self.asymmetric[:, points]
        mean = differences.mean(0)
        columns = {"directional": np.linalg.norm(mean, axis=1), "x": mean[:, 0], "y": mean[:, 1]}
        columns["fluctuating"] = np.sqrt(differences.var(0).sum(1))
        return frame_of(columns, [names[point] for point in points]).rename_axis("mark")

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        fit, sides = self.fit, " and ".join(map(repr, self.sides))
        text = (
            f"{self.kind} was analysed by Procrustes analysis of variance (Klingenberg et al. 2002), between"
            f" the sides {sides} of {len(self.symmetric):,} individuals. "
        )
        return methods.paragraph(fit.cohort, text + methods.of_anova(None, fit.design, fit.anova))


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
        side: The column that tells left from right. By default it is "side", if that has left and right or
            two numbers. With no such column, or with `pairs`, each object is compared with its mirror image.
        pairs: What a mirror exchanges in an object: two landmarks, by name or by number from 0, or two parts.
            A curve that crosses the axis needs none, and gets new marks. Where marks of curves are paired,
            all marks stay as they are, as in geomorph.
        table: This and the other arguments are those of `linear_model`.
        individual: The column that tells whose each side or replicate is.
        permutations: How many are made.
        random_state: A seed or generator.
        threads: The most threads to use.
    """
    permuter, cohort = Permuter.of(permutations, random_state, threads), Cohort(result, table, individual)
    side = _column_of_sides(cohort) if side is None and pairs is None else side
    if side is not None:
        design, versions, parts = _matched(cohort, cohort.groups(side)), None, None
        kind = "Matching symmetry"
    else:
        design, joint, parts = with_mirror_images(cohort, pairs or (), threads)
        versions, kind = Versions(joint, np.arange(len(design))), "Object symmetry"
    owners, sides = design.variables["individual"], design.variables["side"]
    cells = crossed([owners.values, sides.values], len(design))
    terms: list[tuple[str, ...]] = [("individual",), ("side",)]
    has_replicates = cells.max() + 1 < len(design)
    if has_replicates:
        terms.append(("individual", "side"))
    design = replace(design, terms=terms, individuals=owners.values)
    formula = "individual * side" if has_replicates else "individual + side"
    fit = LinearModel(
        settle(cohort, design, Anova(permuter), versions=versions, announce=False), formula, parts
    )
    shapes = as_shapes(cell_means(design.values, cells).reshape(len(owners.levels or []), 2, -1), fit.parts)
    differences = shapes[:, 0] - shapes[:, 1]
    spread = np.linalg.norm(fit.parts.once(differences - differences.mean(0)), axis=(1, 2))
    means = dict(zip(sides.levels or [], shapes.mean(0), strict=True))
    scores = frame_of({"fluctuating": spread}, owners.levels).rename_axis("individual")["fluctuating"]
    return Asymmetry(fit, means, shapes.mean(1), differences, scores, kind)


def _column_of_sides(cohort: Cohort) -> str | None:
    """Return the column called side, if it has left and right, or numbers the two sides of individuals."""
    if (title := cohort.side) is None:
        return None
    side = cohort.groups(title)
    if are_sides(side.levels or []):
        return title
    known = ~side.missing
    if len(side.levels or []) != 2 or is_constant(side.values[known], cohort.owners[known]):
        return None
    if cohort.column(title).dtype.kind not in "iuf":
        raise InputError(
            f"the column {title!r} has {listed(side.levels or [])}, and not left and right. If those are the"
            f" two sides of each individual, give side={title!r} (--side {title}). To compare each specimen"
            " with its own mirror image, give pairs=[] (--side none)"
        )
    return title


def _matched(cohort: Cohort, side: Variable) -> Design:
    """Return the design of the individuals that have both sides."""
    if cohort.individual is None:
        raise InputError(
            "to pair left with right, the table needs a column 'individual', or one that"
            " individual= (--individual) gives"
        )
    who = cohort.who
    variables = {"individual": who, "side": side}
    design = cohort.design_without_copies(variables, [])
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
