"""What a fitted shape model knows, and the shapes that it can make."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._support.arguments import whole_number
from ..correspondence import Correspondence
from ..errors import InputError
from ..specimens.packing import Floats
from .modes import Modes


class PointDistributionModel:
    """A mean shape and its modes (Cootes et al. 1995). `ShapeModel` adds the fitting."""

    def inverse_transform(self, scores: ArrayLike) -> Floats:
        """Return the (..., marks, 2) shapes that have (..., modes) scores. Modes left out count as zero."""
        modes = self._fitted()
        try:
            values = np.asarray(scores, float)
        except (TypeError, ValueError):
            raise InputError("scores must be an array of numbers") from None
        if values.ndim == 0 or values.shape[-1] > len(modes.variances) or not np.isfinite(values).all():
            raise InputError(
                f"scores must be finite, in at most {len(modes.variances)} columns; these are {values.shape}"
            )
        return modes.mean + np.tensordot(values, modes.components[: values.shape[-1]], 1)

    def sample(self, n: int = 1, random_state: Any = None) -> Floats:
        """Return (n, marks, 2) shapes whose scores are drawn from the model's normal distribution."""
        spreads = np.sqrt(self._fitted().variances)
        try:
            generator = np.random.default_rng(random_state)
        except (TypeError, ValueError):
            raise InputError(f"random_state must be a seed or a generator, not {random_state!r}") from None
        draws = generator.standard_normal((whole_number("n", n, 0), len(spreads)))
        return self.inverse_transform(draws * spreads)

    @classmethod
    def of(cls, result: Correspondence) -> Self:
        """Return the model of a correspondence, with all its modes."""
        return cls()._hold(result, Modes.of(result.aligned, None))

    def _hold(self, result: Correspondence, modes: Modes) -> Self:
        self.modes_, self.correspondence_ = modes, result
        self.mean_, self.components_, self.explained_variance_ = modes.mean, modes.components, modes.variances
        self.explained_variance_ratio_ = modes.variances / (modes.total or 1)
        self.scores_ = modes.scores(result.aligned)
        return self

    def _fitted(self) -> Modes:
        if not hasattr(self, "modes_"):
            raise InputError("the model has not been fitted: call fit first")
        return self.modes_
