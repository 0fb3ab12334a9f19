"""Principal components of aligned marks."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._support.arguments import real_number, whole_number
from .._support.batches import Batches
from .._support.rows import Rows
from ..correspondence.configurations import Configurations
from ..errors import InputError
from ..specimens.packing import Floats
from ..specimens.parts import Parts

_ROUNDING_VARIANCE = 1e-20  # of shapes whose norm is 1


@dataclass(frozen=True, eq=False)
class Modes:
    """The (marks, 2) mean, the (modes, marks, 2) unit components, their variances, and the total variance.

    `distinct` are the marks that count, if others repeat them. The components are of unit norm over those.
    """

    mean: Floats
    components: Floats
    variances: Floats
    total: float
    distinct: Rows | None = None

    @classmethod
    def of(cls, aligned: Floats, n_modes: float | None, parts: Parts | None = None) -> "Modes":
        """Return the modes of (outlines, marks, 2) aligned marks, whose `parts` say if any is a repeat."""
        points = aligned if parts is None else parts.once(aligned)
        return cls._of_points(Batches.whole(points, len(points)), n_modes)._for(parts)

    @classmethod
    def of_batches(cls, batches: Batches[Any], parts: Parts, n_modes: float | None) -> "Modes":
        """Return the modes of batches of `Configurations`, less the specimens that are left out."""
        # Each is aligned as a copy, so that the batch does not hold on to its fits.
        points = batches.map(lambda batch: _points_in_model(replace(batch)))
        return cls._of_points(points, n_modes)._for(parts)

    @classmethod
    def of_result(cls, result: Configurations, n_modes: float | None) -> "Modes":
        """Return the modes of those specimens that are not left out."""
        points = _points_in_model(result)
        return cls._of_points(Batches.whole(points, len(points)), n_modes)._for(result.parts)

    @classmethod
    def _of_points(cls, batches: Batches[Floats], n_modes: float | None) -> "Modes":
        count, total = batches.sum(lambda points: (len(points), points.sum(0)))
        mean = total / count

        def deviations(points: Floats) -> Floats:
            return (points - mean).reshape(len(points), mean.size)

        def scatter(points: Floats) -> tuple[Floats]:
            own = deviations(points)
            return (own.T @ own,)

        if count > mean.size:
            squares, columns = np.linalg.eigh(*batches.sum(scatter))
            return cls._leading(count, mean, squares[::-1], columns.T[::-1], n_modes)
        _, spreads, rows = np.linalg.svd(np.vstack(batches.fetch(deviations)), full_matrices=False)
        return cls._leading(count, mean, spreads**2, rows, n_modes)

    def _for(self, parts: Parts | None) -> "Modes":
        """Return the modes of distinct points as those of all the marks."""
        if parts is None or not parts.repeats:
            return self
        mean, components = parts.repeated(self.mean), parts.repeated(self.components)
        return replace(self, mean=mean, components=components, distinct=parts.distinct)

    @classmethod
    def _leading(
        cls, count: int, mean: Floats, squares: Floats, rows: Floats, n_modes: float | None
    ) -> "Modes":
        # Alignment takes away two shifts and a turn.
        variances = squares[: min(count - 1, mean.size - 3)] / (count - 1)
        variances = np.where(variances > _ROUNDING_VARIANCE, variances, 0.0)
        total = float(variances.sum())
        if isinstance(n_modes, Integral):
            variances = variances[: int(n_modes)]
        elif n_modes is not None:
            variances = variances[: np.searchsorted(variances.cumsum(), n_modes * total) + 1]
        components = rows[: len(variances)].reshape(-1, *mean.shape)
        # A sign that does not depend on the pose. The ramp breaks the ties of symmetric shapes.
        outward = (components * mean).sum(2) * np.linspace(1.1, 1, len(mean))
        signs = np.where(outward.max(1) >= -outward.min(1), 1.0, -1.0)
        return cls(mean, components * signs[:, None, None], variances, total)

    def at(self, scores: ArrayLike) -> Floats:
        """Return the (..., marks, 2) shapes that have (..., modes) scores. Modes left out count as zero."""
        try:
            values = np.asarray(scores, float)
        except (TypeError, ValueError):
            raise InputError("scores must be an array of numbers") from None
        if values.ndim == 0 or values.shape[-1] > len(self.variances) or not np.isfinite(values).all():
            raise InputError(
                f"scores must be finite, in at most {len(self.variances)} columns; these are {values.shape}"
            )
        return self.mean + np.tensordot(values, self.components[: values.shape[-1]], 1)

    def scores(self, aligned: Floats) -> Floats:
        """Return the (outlines, modes) scores of (outlines, marks, 2) aligned marks."""
        counted = slice(None) if self.distinct is None else self.distinct
        deviations = (aligned - self.mean)[:, counted].reshape(len(aligned), -1)
        return deviations @ self.components[:, counted].reshape(len(self.components), -1).T


def _points_in_model(result: Configurations) -> Floats:
    points = result.parts.once(result.aligned)
    return points[~result.left_out] if result.left_out.any() else points


def check_mode_count(n_modes: object) -> None:
    """Refuse what is neither None, a number of modes nor a share of the variance."""
    if isinstance(n_modes, Integral):
        whole_number("n_modes", n_modes, 1)
    elif n_modes is not None:
        real_number("n_modes, as a share of the variance,", n_modes, 0, 1)
