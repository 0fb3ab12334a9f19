"""Mapper's input: a point cloud or a distance matrix, and what can be measured on either."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ... import _core
from ..._support import limits
from ..._support.arguments import one_of
from ..._support.rows import Rows, spread_rows
from ...errors import InputError
from ...model import PointDistributionModel, Projection
from ...model.results import scores_of
from ...specimens.packing import Floats

# Measuring against a fixed number of samples keeps the time linear.
_MOST_REFERENCES = 1024


@dataclass(frozen=True)
class PointCloud:
    """(n, dimensions) coordinates, or (n, n) distances."""

    table: Floats
    holds_distances: bool
    threads: int

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def references(self) -> Rows:
        """The rows of the samples that stand for all: every one, or a fixed random choice."""
        return spread_rows(len(self), _MOST_REFERENCES)

    def mean_distances(self, *nearest: int, among: Rows | None = None) -> Floats:
        """Return a row of each sample's mean distance to the references (or `among`).

        Given falling numbers, it has a row for each, of the mean distance to so many of the nearest.
        """
        among = self.references if among is None else among
        counts = [min(count, len(among)) for count in nearest] or [len(among)]
        return _core.cluster.mean_distance_to_nearest(
            self.table, self.holds_distances, among, counts, self.threads
        ).T

    @cached_property
    def principal_coordinates(self) -> tuple[Floats, Floats]:
        """Two matrices whose product holds the scores on the principal axes, the leading one first."""
        if self.holds_distances:
            # Classical scaling of the references, with the other samples placed by their distances to them.
            squares = self.table[:, self.references] ** 2
            centred = (squares[self.references].mean(0) - squares) / 2
            centred -= centred.mean(1, keepdims=True)
            variances, axes = np.linalg.eigh(centred[self.references])
            return centred, (axes / np.sqrt(np.where(variances > 0, variances, np.inf)))[:, ::-1]
        centred = self.table - self.table.mean(0)
        if centred.shape[1] > len(self):
            axes = np.linalg.svd(centred, full_matrices=False)[2].T
        else:
            axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
        return centred, axes * np.sign(axes[abs(axes).argmax(0), np.arange(axes.shape[1])])


def as_point_cloud(points: Any, metric: str | None, threads: int) -> PointCloud:
    """Check Mapper's input. A model or a projection stands for its scores."""
    one_of("metric", metric, (None, "euclidean", "precomputed"))
    if isinstance(points, PointDistributionModel | Projection):
        points = scores_of(points)
    table = finite_columns(points, "points")
    if metric == "euclidean":
        return PointCloud(table, False, threads)
    holds_distances = _is_distance_matrix(table)
    if metric == "precomputed" and not holds_distances:
        raise InputError(
            "a distance matrix must be square and symmetric, zero on its diagonal, and not negative"
        )
    return PointCloud(table, holds_distances, threads)


def finite_columns(values: Any, what: str) -> Floats:
    """Return (n,) or (n, columns) numbers as (n, columns). Errors call them `what`."""
    try:
        table = np.asarray(values)
        if table.dtype.kind not in "biufO":
            raise TypeError(f"its type is {table.dtype}")
        table = np.ascontiguousarray(table, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be an array of numbers: {error}") from None
    if table.ndim > 2 or not table.size:
        raise InputError(f"{what} must have a row for each sample, but its shape is {table.shape}")
    table = table.reshape(len(table), -1)
    is_sound = np.maximum(table.max(1), -table.min(1)) < limits.COORDINATE
    if not is_sound.all():
        raise InputError(f"row {is_sound.argmin()} of {what} has a value that is NaN, infinite or too large")
    return table


def _is_distance_matrix(table: Floats) -> bool:
    if table.shape[0] != table.shape[1]:
        return False
    rounding = 1e-6 * table.max()
    return bool(
        table.min() >= -rounding
        and table.diagonal().max() <= rounding
        and all(abs(row - column).max() <= rounding for row, column in zip(table, table.T, strict=True))
    )
