"""Residual randomisation (Collyer, Sekora and Adams 2015): sums of squares by chance, p-values and Z."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._support.arguments import thread_count, whole_number
from .._support.rows import Rows
from ..model.randomness import RandomState, as_generator
from ..specimens.packing import Floats
from .spans import Span, Stratum, orthonormal, squares, without_means

PERMUTATIONS = 999

LEVEL = 0.05
"""The p-value at which an effect is called significant."""

Step = tuple[Span, Span]
"""A model without a term, and the model with it."""

# Permutations that swap like rows tie with the actual order, up to rounding in single precision.
TIE = 1e-5
_MOST_ROWS_IN_DOUBLE_PRECISION = 500
_ENTRIES_AT_ONCE = 2**24


@dataclass(frozen=True)
class Permutations:
    """A batch of them: (permutations, rows) of the place that each row goes to, or else of its sign."""

    table: np.ndarray
    flips: bool

    def products(self, weights: Floats, values: Floats) -> Floats:
        """Return (permutations, k, p): (k, rows) weights times the permuted (rows, p) values."""
        permuted = weights[:, None] * self.table if self.flips else weights.take(self.table, axis=1)
        flat = permuted.reshape(-1, len(values)) @ values
        return flat.reshape(len(weights), len(self.table), values.shape[1]).swapaxes(0, 1)

    def between(self, cells: Rows | None, values: Floats) -> Floats:
        """Return the (permutations,) sums of squares of the permuted values' means in (rows,) cells."""
        if cells is None:
            return np.zeros(len(self.table))
        from scipy.sparse import csc_array

        weights, starts = np.bincount(cells) ** -0.5, np.arange(len(cells) + 1)
        permuted = ((own, cells) if self.flips else (1, cells[own]) for own in self.table)
        sums = (csc_array((signs * weights[own], own, starts)) @ values for signs, own in permuted)
        return np.array([np.vdot(each, each) for each in sums])


@dataclass(frozen=True)
class Permuter:
    """The source of random permutations. Every test of a study gets the same ones."""

    permutations: int
    seed: int
    threads: int | None

    @classmethod
    def of(cls, permutations: int, random_state: RandomState, threads: int | None) -> "Permuter":
        """Check a user's options."""
        seed = int(as_generator(random_state).integers(2**63))
        threads = None if threads is None else thread_count(threads)
        return cls(whole_number("permutations", permutations, 1, 100_000_000), seed, threads)

    def batches(self, rows: int, width: int, blocks: Rows | None = None) -> Iterator[Permutations]:
        """Yield all permutations, as many in a batch as memory allows if each needs `width` numbers.

        With (rows,) `blocks`, no row moves, and each block's sign is drawn at random. That keeps whatever
        ties the rows of an individual together.
        """
        random, low = np.random.PCG64(self.seed), np.uint64(2 ** rows.bit_length() - 1)
        step = min(max(_ENTRIES_AT_ONCE // max(width, rows), 1), max(2**17 // rows, 64))
        with self.limited():
            for start in range(0, self.permutations, step):
                count = min(step, self.permutations - start)
                if blocks is None:
                    # Sorting random keys that end in the row's number is twice as fast as shuffling.
                    keys = random.random_raw((count, rows)) & ~low | np.arange(rows, dtype=np.uint64)
                    keys.sort()
                    yield Permutations((keys & low).view(np.int64), False)
                else:
                    bits = random.random_raw((count, int(blocks.max()) + 1)) >> np.uint64(63)
                    yield Permutations((1 - 2 * bits.astype(np.int8))[:, blocks], True)

    def limited(self) -> AbstractContextManager[Any]:
        """Return the context in which matrix products keep to the number of threads."""
        if self.threads is None:
            return nullcontext()
        from threadpoolctl import threadpool_limits

        return threadpool_limits(self.threads)


def permuted_squares(
    stratum: Stratum, steps: list[Step], full: Span, permuter: Permuter, blocks: Rows | None
) -> Floats:
    """Return (steps, 2, permutations): the squares that each step gains, and that the full model leaves.

    The residuals of each step's reduced model are permuted. They differ only within the models' common basis,
    so one product serves them all. `blocks` are as in `Permuter.batches`.
    """
    values = narrowed(stratum.values)
    basis = orthonormal(np.hstack([full.basis, *(span.basis for step in steps for span in step)]))
    rows, rank = basis.shape
    exact = stratum.within or rows <= _MOST_ROWS_IN_DOUBLE_PRECISION
    weights: Floats = np.ascontiguousarray(basis.T, np.float64 if exact else np.float32)
    shared, tests = {}, []
    for reduced, larger in steps:
        if id(reduced.cells) not in shared:
            rest = Span(basis).residuals(without_means(values, reduced.cells))
            shared[id(reduced.cells)] = np.hstack([rest, basis], dtype=weights.dtype)
            del rest
        residuals = reduced.residuals(values)
        spans = [(span.cells, span.basis.T @ basis) for span in (reduced, larger, full)]
        inside, total = basis.T @ residuals, squares(residuals)
        if all(cells is None for cells, _ in spans):  # Only the means of cells need them again.
            residuals = np.empty(0)
        tests.append((id(reduced.cells), inside, residuals, total, spans))

    found = []
    for batch in permuter.batches(rows, rank * max(rows, values.shape[1] + rank), blocks):
        products = {key: batch.products(weights, table) for key, table in shared.items()}
        sums = []
        for key, inside, residuals, total, spans in tests:
            outside, turned = np.split(products[key], [values.shape[1]], axis=2)
            permuted = outside + turned @ inside
            gram = permuted @ permuted.swapaxes(1, 2)
            before, after, most = (
                np.tensordot(gram, axes.T @ axes) + batch.between(cells, residuals) for cells, axes in spans
            )
            sums.append([(after - before).clip(0), total - most])
        found.append(sums)
    return np.concatenate(found, axis=2)


def narrowed(values: Floats) -> Floats:
    """Return (rows, p) values with the same distances between rows, in fewer columns if that halves them."""
    return np.linalg.qr(values.T).R.T if values.shape[1] > 2 * len(values) else values


def p_value(statistics: Floats) -> float:
    """Return the share of the statistics that reach the first, which is the actual one."""
    return float(np.mean(statistics >= statistics[0] * (1 - TIE)))


def effect_size(statistics: Floats) -> float:
    """Return Z: the first statistic in standard deviations, once Box and Cox's power has made all normal."""
    if not statistics.max() > statistics.min() * (1 + TIE):
        return 0.0
    logs = np.log(statistics.clip(1e-12 * statistics.mean()))
    logs -= logs[1:].mean()
    power = 0.0
    for step in 1, 0.2, 0.04, 0.008:
        powers = (power + step * np.arange(-5, 6)).clip(-5, 5)[:, None] + 1e-9
        power = powers[(np.expm1(powers * logs[1:10_000]) / powers).var(1).argmin(), 0]
    normal = np.expm1(power * logs) / power
    return float((normal[0] - normal.mean()) / normal.std())
