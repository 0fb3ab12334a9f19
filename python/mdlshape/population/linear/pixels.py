"""Maps of where groups or covariates change the texture: a test at each pixel, corrected for their number."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..._support.arguments import Progress, part_of
from ...appearance import AppearanceModel, learned_by
from ...appearance.textures import texture_table
from ...correspondence.configurations import Configurations
from ...errors import InputError
from ...model.groups import Groups
from ...reading.images.collection import ImagesLike
from ...specimens.packing import Floats
from ...warp.images import Pixels
from ..cohort import AUTO, Cohort
from ..design import Design, Term, indicators, title
from ..permutations import LEVEL, PERMUTATIONS, TIE, Permuter, RandomState
from ..self_check import ANY_POSE, EVEN, SelfCheck, Version, self_check
from ..spans import Span, Stratum, orthonormal
from ..spreads import WITHHELD, Spreads
from . import methods
from .anova import Anova
from .specification import Specification, specify

if TYPE_CHECKING:
    from pandas import DataFrame

_MOST_IMAGES = 12  # of the groups of a term, since each takes the memory of an image
_FIRST_SHARE = 0.7  # of the time, before the test is checked
_ROUNDING = 1e-11  # of the squares of pixels in single precision


@dataclass(frozen=True, eq=False, repr=False)
class TextureTest:
    """What `texture_test` returns. Maps are (height, width) by term, and NaN outside the mean shape.

    Attributes:
        F: The term's mean square over the residual one, both summed over any channels.
        p: The share of the permutations whose greatest F anywhere reaches the pixel's.
        expected: For each term with few groups, the image of each, or of each end of a covariate.
        methods: A paragraph for a paper.
        check: On curves, each term's least p with evenly spaced marks, and whether its conclusion holds.
    """

    model: AppearanceModel
    F: dict[str, Pixels]
    p: dict[str, Floats]
    expected: dict[str, dict[str, Pixels]]
    methods: str
    check: SelfCheck

    @property
    def table(self) -> "DataFrame":
        """A row for each term: its `greatest F`, the `p` of that, and the `share` of pixels that differ."""
        from pandas import DataFrame

        mask = self.model.mask_
        rows = [(self.F[t][mask].max(), p[mask].min(), np.mean(p[mask] <= LEVEL)) for t, p in self.p.items()]
        table = DataFrame(rows, list(self.p), ["greatest F", "p", "share"]).rename_axis("term")
        return table.assign(**self.check.columns())

    def __repr__(self) -> str:
        return self.table.to_string(float_format="{:.4g}".format)


def texture_test(
    model: AppearanceModel,
    images: ImagesLike,
    formula: Groups = "label",
    table: Any = None,
    *,
    ss_type: int = 1,
    error: Mapping[str, str] | None = None,
    individual: Groups = AUTO,
    permutations: int = PERMUTATIONS,
    random_state: RandomState = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> TextureTest:
    """Map where each term of a formula changes the texture, with p-values that hold for the whole map.

    `images` are those that the model was fitted to. In place of a formula, groups may be a Series or a list.
    The other arguments are those of `linear_model`.
    """
    frame, permuter = learned_by(model).frame, Permuter.of(permutations, random_state, threads)
    formula, table = (formula, table) if isinstance(formula, str) else ("group", {"group": formula})
    cohort = Cohort(model.shape_model_, table, individual, of_images=True)
    stated = specify(cohort, formula, permuter, ss_type, error)
    if not stated.design.terms:
        raise InputError(f"the formula {formula!r} has no term to test")
    if stated.left_side is not None:
        raise InputError(f"the response is the texture, so the formula {formula!r} must have no left side")
    terms = [title(term) for term in stated.design.terms]
    shown = [term for term in stated.fixed_terms if stated.design.cells(term).max() < _MOST_IMAGES]
    grids = {title(term): stated.means.grid(term) for term in shown}
    weights = {name: stated.means.weights(at) for name, (_, at) in grids.items()}
    withheld = _resting_on_few(stated)
    for name in withheld:
        cohort.tell(WITHHELD.format(repr(name)))

    def tested(specimens: Configurations, permuter: Permuter, progress: Progress | None) -> _Maps:
        found = _maps(
            model, images, specimens, stated, stated.anova.with_permuter(permuter), weights, progress
        )
        return found._replace(p=found.p | {name: np.full_like(found.p[name], np.nan) for name in withheld})

    def retest(version: Version) -> list[float]:
        others[version.name] = tested(version.specimens, version.permuter, part_of(progress, _FIRST_SHARE, 1))
        return [others[version.name].p[name].min() for name in terms]

    others: dict[str, _Maps] = {}
    found = tested(cohort.specimens, permuter, part_of(progress, 0, _FIRST_SHARE))
    least = np.array([found.p[name].min() for name in terms])
    check = self_check(
        cohort, permuter, terms, least, retest, [EVEN], "The test of whether any pixel differs"
    )
    for name in np.array(terms, object)[check.p_values > least]:
        found.p[name] = np.maximum(found.p[name], others[ANY_POSE].p[name])
    if progress:
        progress(1)
    sentences = f"{methods.of_appearance(model)} {methods.of_pixels(stated.design, stated.anova)}"
    return TextureTest(
        model,
        {name: frame.image(own) for name, own in found.F.items()},
        {name: frame.image(own, float) for name, own in found.p.items()},
        {name: dict(zip(grids[name][0], frame.image(found.expected[name]), strict=True)) for name in grids},
        methods.paragraph(cohort, sentences),
        check,
    )


class _Maps(NamedTuple):
    """By term, the (pixels,) F and p, and the (groups, values) textures that are expected."""

    F: dict[str, Floats]
    p: dict[str, Floats]
    expected: dict[str, Floats]


def _maps(
    model: AppearanceModel,
    images: ImagesLike,
    specimens: Configurations,
    stated: Specification,
    anova: Anova,
    weights: dict[str, Floats],
    progress: Progress | None,
) -> _Maps:
    """Warp the images by the marks of these specimens, and test a block of pixels at a time."""
    ratios, expected = defaultdict(list), defaultdict(list)
    greatest: dict[str, Any] = defaultdict(float)
    textures = model.textures(images, specimens, part_of(progress, 0, 0.5))
    with texture_table(len(stated.cohort.names), textures) as kept:
        for columns, block in kept.blocks():
            design = stated.design.with_values(block[stated.cohort.rows])
            for term, stratum in _strata(design, anova).items():
                actual, by_chance = _ratios(stratum, term, anova, learned_by(model).channels)
                ratios[title(term)].append(actual)
                greatest[title(term)] = np.maximum(greatest[title(term)], by_chance)
            for name, own in weights.items():
                expected[name].append(own @ design.values)
            if progress:
                progress(0.5 + 0.5 * min(columns.stop / kept.width, 1))
    maps = {name: np.concatenate(ratios[name]) for name in map(title, stated.design.terms)}
    p_values = {name: _corrected(own, greatest[name]) for name, own in maps.items()}
    return _Maps(maps, p_values, {name: np.hstack(own) for name, own in expected.items()})


def _resting_on_few(stated: Specification) -> list[str]:
    """Return the terms whose test rests on too few. There is no Welch's test for a map's greatest F."""
    found = []
    for term, stratum in _strata(stated.design, stated.anova).items():
        reduced, larger = stated.anova.step(stratum, term)
        if stratum.freedom <= (full := stratum.span(stratum.design.terms)).rank:
            raise InputError(f"the terms leave no variation to test {title(term)!r} against. Drop a term")
        weights, counts = larger.leverages - reduced.leverages, stratum.design.counts(term)
        if not stratum.within and Spreads(stratum, full).rest_on_few(weights, counts):
            found.append(title(term))
    return found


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
    if blocks is None and Spreads(stratum, full).are_greater(larger.leverages - reduced.leverages):
        # With random signs each row keeps its spread. They move the mean, which the model has to take up.
        blocks, axes = np.arange(rows), np.vstack([axes, np.full(rows, rows**-0.5)])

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
