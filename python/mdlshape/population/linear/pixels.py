"""Maps of where groups or covariates change the texture: a test at each pixel, corrected for their number."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._support.arguments import Progress, part_of
from ...appearance import AppearanceModel, learned_by
from ...appearance.textures import texture_table
from ...errors import InputError
from ...model.groups import Groups
from ...reading.images.collection import ImagesLike
from ...specimens.packing import Floats
from ...warp.images import Pixels
from ..design import Design, Term, indicators, title
from ..permutations import TIE, is_noisier
from ..spans import Span, Stratum, orthonormal
from . import methods
from .anova import Anova, without_replicates
from .means import Means
from .model import find_term, linear_model

if TYPE_CHECKING:
    from pandas import DataFrame

LEVEL = 0.05
"""The corrected p-value at which a pixel is said to differ."""

_ROUNDING = 1e-11  # of the squares of pixels in single precision


@dataclass(frozen=True, eq=False, repr=False)
class TextureTest:
    """What `texture_test` returns. Maps are (height, width) by term, and NaN outside the mean shape.

    Attributes:
        F: The term's mean square over the residual one, both summed over any channels.
        p: The share of the permutations whose greatest F anywhere reaches the pixel's.
        expected: For each term with few groups, the image of each, or of each end of a covariate.
        methods: A paragraph for a paper.
    """

    model: AppearanceModel
    F: dict[str, Pixels]
    p: dict[str, Floats]
    expected: dict[str, dict[str, Pixels]]
    methods: str

    @property
    def table(self) -> "DataFrame":
        """A row for each term: its `greatest F`, the `p` of that, and the `share` of pixels that differ."""
        from pandas import DataFrame

        mask = self.model.mask_
        rows = [(self.F[t][mask].max(), p[mask].min(), np.mean(p[mask] <= LEVEL)) for t, p in self.p.items()]
        return DataFrame(rows, list(self.p), ["greatest F", "p", "share"]).rename_axis("term")

    def __repr__(self) -> str:
        return self.table.to_string(float_format="{:.4g}".format)


def texture_test(
    model: AppearanceModel,
    images: ImagesLike,
    formula: Groups = "label",
    table: Any = None,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> TextureTest:
    """Map where each term of a formula changes the texture, with p-values that hold for the whole map.

    `images` are those that the model was fitted to. In place of a formula, groups may be a Series or a list.
    The other arguments are those of `linear_model`, but for `tree`.
    """
    if options.get("tree") is not None:
        raise InputError("the test of each pixel cannot take a tree")
    frame, channels = learned_by(model).frame, learned_by(model).channels
    formula, table = (formula, table) if isinstance(formula, str) else ("group", {"group": formula})
    # Shape has the same design, so its model settles who is tested, and against what.
    fit = linear_model(model.shape_model_, formula, table, **options)
    if not fit.terms:
        raise InputError(f"the formula {formula!r} has no term to test")
    cohort, terms, means = fit.cohort, fit.design.terms, Means(fit.design, fit.anova)
    variables = {name: each.variable(cohort.column) for name, each in fit.expressions.items()}
    grids = {name: means.grid(find_term(terms, name)) for name in fit.fixed_terms}
    weights = {name: means.weights(at) for name, (_, at) in grids.items()}
    ratios, expected = defaultdict(list), defaultdict(list)
    greatest: dict[str, Any] = dict.fromkeys(fit.terms, 0)
    textures = model.textures(images, cohort.specimens, part_of(progress, 0, 0.5))
    with texture_table(len(cohort.names), textures) as kept:
        for columns, block in kept.blocks():
            design = without_replicates(cohort.design(variables, terms, block))
            for term, stratum in _strata(design, fit.anova).items():
                actual, by_chance = _ratios(stratum, term, fit.anova, channels)
                ratios[title(term)].append(actual)
                greatest[title(term)] = np.maximum(greatest[title(term)], by_chance)
            for name, own in weights.items():
                expected[name].append(own @ design.values)
            if progress:
                progress(0.5 + 0.5 * min(columns.stop / kept.width, 1))
    maps = {name: np.concatenate(ratios[name]) for name in fit.terms}
    return TextureTest(
        model,
        {name: frame.image(own) for name, own in maps.items()},
        {name: frame.image(_corrected(own, greatest[name]), float) for name, own in maps.items()},
        {n: dict(zip(grids[n][0], frame.image(np.hstack(expected[n])), strict=True)) for n in grids},
        methods.paragraph(cohort, f"{methods.of_appearance(model)} {methods.of_pixels(formula, fit.anova)}"),
    )


def _strata(design: Design, anova: Anova) -> dict[Term, Stratum]:
    """Return the rows that are permuted in the test of each term."""
    return {
        term: anova.units(stratum.design, term, anova.errors[term]) if term in anova.errors else stratum
        for stratum, tested, _ in anova.strata(Stratum(design))
        for term in tested
    }


def _ratios(stratum: Stratum, term: Term, anova: Anova, channels: int) -> tuple[Floats, Floats]:
    """Return a term's (pixels,) F, and the (permutations,) greatest of them in each permutation."""
    (reduced, larger), full = anova.step(stratum, term), stratum.span(stratum.design.terms)
    gained = orthonormal(reduced.residuals(_basis(larger)))
    axes = np.hstack([gained, orthonormal(Span(gained).residuals(_basis(full)))]).T
    residuals, df = reduced.residuals(stratum.values), gained.shape[1]
    blocks, rows = stratum.blocks, len(residuals)
    if blocks is None and is_noisier(stratum.spreads(full), larger.leverages - reduced.leverages):
        blocks, axes = np.arange(rows), np.vstack([axes, np.full(rows, rows**-0.5)])  # as in `Anova`

    def squares(values: Floats) -> Floats:
        each = np.einsum("...ij,...ij->...j", values, values)
        return sum((each[..., k::channels] for k in range(1, channels)), each[..., ::channels])

    total, noise = squares(residuals), _ROUNDING * squares(stratum.design.values) + 1e-300

    def ratios(products: Floats) -> Floats:
        gain = squares(products[..., :df, :])
        return gain / np.maximum(total - gain - squares(products[..., df:, :]), noise)

    batches = anova.permuter.batches(len(residuals), 8 * len(axes) * max(residuals.shape), blocks)
    by_chance = np.concatenate([ratios(batch.products(axes, residuals)).max(1) for batch in batches])
    scale = (stratum.freedom - full.rank) / df
    return scale * ratios(axes @ residuals), scale * by_chance


def _basis(span: Span) -> Floats:
    """Return (rows, rank) columns for all of a span, with its large factor too."""
    if span.cells is None:
        return span.basis
    cells = indicators(span.cells, np.arange(span.cells.max() + 1))
    return np.hstack([span.basis, orthonormal(cells - cells.mean(0))])


def _corrected(ratios: Floats, greatest: Floats) -> Floats:
    """Return the share of the permutations, the actual one too, whose greatest F reaches each of these."""
    below = np.searchsorted(np.sort(greatest), ratios * (1 - TIE))
    return (len(greatest) + 1 - below) / (len(greatest) + 1)
