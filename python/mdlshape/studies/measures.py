"""The quantities that the studies exist to show."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..correspondence import Correspondence
from ..correspondence.ends import packed
from ..correspondence.marked import unwound
from ..model import ShapeModel
from ..outlines import Floats
from ..synthetic import SyntheticSet


class Trial(NamedTuple):
    """A result, its data, and the result of the study's first run."""

    result: Correspondence
    data: SyntheticSet
    first: Correspondence


class Measure(NamedTuple):
    """A quantity: its name, format and formula, and whether its value before the search is of interest."""

    label: str
    form: str
    of: Callable[[Trial], float]
    with_start: bool = False


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))


def _rising(result: Correspondence) -> Floats:
    return unwound(result.positions, result.ends, result.reversed)


def _two_modes(trial: Trial) -> float:
    return ShapeModel.from_correspondence(trial.result).explained_variance_ratio_[:2].sum()


def _disagreement(result: Correspondence, positions: Floats) -> float:
    """Return how far (outlines, k) positions are from having the same place among the marks on all outlines.

    Marks that all slide along together correspond as they did before, so that does not count.
    """
    rising = _rising(result)
    if result.ends == "closed":
        rising = np.hstack([rising[:, :-1] - 1, rising[:, :-1], rising + 1])
    indices = np.arange(rising.shape[1])
    usual = np.mean([np.interp(own, row, indices) for own, row in zip(positions, rising, strict=True)], 0)
    return _rms(np.array([np.interp(usual, indices, row) for row in rising]) - positions)


def _error(trial: Trial) -> float:
    result, data = trial.result, trial.data
    vertices = np.tile(data.true_vertices.astype(float), (len(data.outlines), 1))
    return _disagreement(result, packed(data.outlines, result.ends).vertex_positions(vertices))


def _apart(trial: Trial) -> float:
    return _disagreement(trial.result, _rising(trial.first))


def _master_bias(trial: Trial) -> float:
    """Return how many standard deviations the first outline's parameters lie from the others' mean."""
    first, others = trial.result.node_parameters[0], trial.result.node_parameters[1:]
    return _rms((first - others.mean(0)) / others.std(0, ddof=1).clip(1e-9))


def _misses(trial: Trial, held: Callable[[Floats], Floats]) -> Floats:
    return held(trial.result.node_parameters) - trial.result.method.wanted  # type: ignore[attr-defined]


def _mean_miss(trial: Trial) -> float:
    return abs(_misses(trial, lambda parameters: parameters.mean(0))).max()


def _first_miss(trial: Trial) -> float:
    return abs(_misses(trial, lambda parameters: parameters[0])).max()


MEASURES = {
    "cost": Measure("Description length", ".2f", lambda trial: trial.result.description_length, True),
    "two_modes": Measure("Variance in two modes", ".2%", _two_modes, True),
    "error": Measure("Error against the true marks, of the length", ".3%", _error, True),
    "apart": Measure("Disagreement with the first run, of the length", ".3%", _apart, True),
    "master_bias": Measure("First outline's nodes from the others', in SD", ".2f", _master_bias),
    "mean_miss": Measure("Mean node parameters from their target, at most", ".5f", _mean_miss),
    "first_miss": Measure("First outline's from the target, at most", ".5f", _first_miss),
    "start_skip": Measure("Mean arc skipped at the start", ".4f", lambda t: t.result.positions[:, 0].mean()),
    "end_skip": Measure("Mean arc skipped at the end", ".4f", lambda t: 1 - t.result.positions[:, -1].mean()),
    "early_gain": Measure(
        "Share of the gain made in 10 passes",
        ".1%",
        lambda t: np.ptp(t.result.history.costs[:11]) / (np.ptp(t.result.history.costs) or 1),
    ),
}
