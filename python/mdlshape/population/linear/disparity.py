"""Disparity: how much shape varies within each group, and whether groups differ in that."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ..._support.rows import Rows
from ...errors import listed
from ...specimens.packing import Floats
from ...specimens.table import frame_of
from ..cohort import Cohort
from ..design import Design, Term, cell_means, crossed, firsts, title
from ..permutations import Permuter, p_value
from ..self_check import SelfCheck
from ..spans import Stratum
from .anova import Anova
from .pairs import Pairs, independent_units

if TYPE_CHECKING:
    from pandas import DataFrame, Series

TOO_FEW = "disparity was not compared in {}, since that needs three individuals in each group"

_RESAMPLES = 1000
_RESAMPLES_AT_ONCE = 50  # a group of a million then takes 400 MB
_FEWEST = 3  # two specimens lie equally far from their mean, which says nothing of how sure that distance is
# Two variances that swap places, but whose ratio moves by less than this share, are simply about equal.
_NOTABLE_CHANGE = 0.15


@dataclass(frozen=True, eq=False)
class Disparity:
    """The Procrustes variances of some groups.

    Attributes:
        table: By group: its `n`; geomorph's `variance`, which is the mean of the squared distances from the
            expected shapes; the `unbiased` estimate; and the 95% bootstrap interval of that, `low` to `high`.
            On curves it has `variance_across` and `variance_even` too.
        pairs: A row for each two groups, with first, second, the difference in `variance`, Z, p and Holm's
            p_adjusted. On curves the test is of `variance_across`, which sliding and jitter barely change.
    """

    table: "DataFrame"
    pairs: "DataFrame"

    @property
    def variances(self) -> "Series":
        """By group, the `variance`."""
        return self.table["variance"]


@dataclass(frozen=True, eq=False)
class Scatter:
    """How far the rows of a design lie from the model. Random terms count as variation within groups.

    Attributes:
        squares: (rows,): the squared distances.
        left: (rows,): the share of each row's variance that the fit leaves in its residual.
        cells: (rows,): the groups.
        units: (rows,): what is independent, be it rows, individuals or families.
        paired: Whether each unit has rows in several groups.
    """

    squares: Floats
    left: Floats
    cells: Rows
    units: Rows
    paired: bool

    @classmethod
    def of(cls, design: Design, anova: Anova, term: Term) -> "Scatter":
        """Fit the model. With a tree the expected shapes allow for it, but the distances are plain ones."""
        random, stratum = anova.random_terms(design), Stratum(design, tree=anova.tree)
        model = stratum.span(t for t in design.terms if t == term or t not in random)
        residuals, left = model.residuals(stratum.values), 1 - 1 / len(design) - model.leverages
        if anova.tree is not None:
            fitted = anova.tree.coloured(np.hstack([model.basis, anova.tree.mean_direction]))
            residuals = anova.tree.coloured(residuals)
            left = 1 - np.vecdot(fitted, fitted) / anova.tree.depths
        return cls(
            np.vecdot(residuals, residuals), left, design.cells(term), *independent_units(design, anova, term)
        )

    @property
    def variances(self) -> Floats:
        """(groups,), as in geomorph."""
        return cell_means(self.squares[:, None], self.cells)[:, 0]

    @property
    def corrected(self) -> Floats:
        """(rows,): the squares, enlarged by what the fit took from their group. A group of one has NaN."""
        left = cell_means(self.left[:, None], self.cells)[:, 0]
        return self.squares / np.where(left > 1e-9, left, np.nan)[self.cells]

    @property
    def unbiased(self) -> Floats:
        """(groups,)."""
        return cell_means(self.corrected[:, None], self.cells)[:, 0]

    def samples(self) -> list[Floats]:
        """Return for each group the `corrected` squares of its independent units."""
        own = crossed([self.units, self.cells], len(self.cells))
        means, cells = cell_means(self.corrected[:, None], own)[:, 0], self.cells[firsts(own)]
        return [means[cells == cell] for cell in range(cells.max() + 1)]

    def differences(self, pairs: Pairs, permuter: Permuter) -> tuple[Floats, Floats]:
        """Return the (pairs, permutations + 1) differences, the actual ones first, and their p-values.

        Each pair is permuted by itself, so that how much a third group varies does not matter.
        """
        samples, each, p_values = self.samples(), [], []
        for a, b in zip(pairs.first, pairs.second, strict=True):
            if self.paired:
                rows = np.flatnonzero((self.cells == a) | (self.cells == b))
                values, in_first = self.corrected[rows], self.cells[rows] == a
                blocks = self.units[rows]
            else:
                values, blocks = np.append(samples[a], samples[b]), None
                in_first = np.arange(len(values)) < len(samples[a])
            each.append(_permuted_differences(np.nan_to_num(values), in_first, permuter, blocks))
            is_testable = min(len(samples[a]), len(samples[b])) >= _FEWEST
            p_values.append(p_value(each[-1]) if is_testable else np.nan)
        return np.array(each), np.array(p_values)

    def intervals(self, seed: int) -> Floats:
        """Return the (groups, 2) 95% intervals of `unbiased`, from the bootstrap's standard error.

        Percentiles of the resamples would be far too narrow in a small group. So the interval is Student's,
        on the logarithm.
        """
        from scipy.special import stdtrit

        random, bounds = np.random.default_rng(seed), []
        for variance, sample in zip(self.unbiased, self.samples(), strict=True):
            count = len(sample)
            if count < _FEWEST or not variance > 0:
                bounds.append([np.nan, np.nan])
                continue
            draws = range(_RESAMPLES // _RESAMPLES_AT_ONCE)
            means = np.array([random.choice(sample, (_RESAMPLES_AT_ONCE, count)).mean(1) for _ in draws])
            # The distances are from the group's own mean, which makes them more alike than the true ones.
            error = means.std() / sample.mean() * (count / (count - 1)) ** 0.5 * (count - 1) / (count - 2)
            reach = stdtrit(count - 1, 0.975) * error
            bounds.append([variance * np.exp(-reach), variance * np.exp(reach)])
        return np.array(bounds)


def disparity_table(scatter: Scatter, pairs: Pairs, others: dict[str, Floats]) -> "DataFrame":
    """Return the table of the groups, with the (groups,) variances of other versions of the specimens."""
    low, high = scatter.intervals(pairs.permuter.seed).T
    columns = {"n": np.bincount(scatter.cells), "variance": scatter.variances, "unbiased": scatter.unbiased}
    columns |= {"low": low, "high": high} | {f"variance_{name}": own for name, own in others.items()}
    return frame_of(columns, pairs.labels).rename_axis(title(pairs.term))


def with_reversals(
    cohort: Cohort, check: SelfCheck, pairs: Pairs, variances: Floats, others: dict[str, Floats]
) -> SelfCheck:
    """Return the check, failed too where another version reverses which of two groups varies more."""
    if check.holds is None:
        return check

    def log_ratios(own: Floats) -> Floats:
        logs = np.log(own.clip(1e-300))
        return logs[pairs.first] - logs[pairs.second]

    ours, theirs = log_ratios(variances), np.array([log_ratios(own) for own in others.values()])
    swapped = ((ours * theirs < 0) & (abs(ours - theirs) > _NOTABLE_CHANGE)).any(0) & ~np.isnan(
        check.p_values
    )
    if swapped.any():
        names = listed(np.array(pairs.names, object)[swapped].tolist(), 12)
        cohort.tell_of_step(
            f"which of {names} varies more depends on how the semilandmarks slid, or on fine detail"
        )
    return replace(check, holds=np.where(swapped, False, check.holds))


def _permuted_differences(
    values: Floats, in_first: np.ndarray, permuter: Permuter, blocks: Rows | None
) -> Floats:
    weights = np.where(in_first, 1 / in_first.sum(), -1 / (~in_first).sum())[None]
    centred = (values - values.mean())[:, None]
    permuted = [batch.products(weights, centred) for batch in permuter.batches(len(values), 1, blocks)]
    # A group's mean square has one degree of freedom fewer than the mean of as many shuffled squares.
    counts = np.array([in_first.sum(), (~in_first).sum()])
    widening = np.sqrt(np.sum(1 / (counts - 1).clip(1)) / np.sum(1 / counts))
    return abs(np.append(weights @ centred, widening * np.concatenate(permuted)))
