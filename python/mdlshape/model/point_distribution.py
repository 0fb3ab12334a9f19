"""The point distribution model: a mean shape and its principal components, and the shapes that they make."""

from copy import copy
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from .._support.arguments import whole_number
from ..correspondence import Correspondence
from ..correspondence.atlas import Atlas
from ..errors import InputError, not_fitted
from ..specimens.packing import Floats
from .modes import Modes
from .randomness import RandomState, as_generator


class NoSpecimens(InputError, AttributeError):
    """A model was asked for its specimens, but they are not to be had."""


class PointDistributionModel:
    """A mean shape and its modes (Cootes et al. 1995). `ShapeModel` adds the fitting."""

    _specimens: Correspondence | None = None
    _sample: Correspondence | None = None  # of a set that was fitted on a cluster
    _scores: Floats | None = None
    _atlas: Atlas | None = None

    @property
    def is_fitted(self) -> bool:
        """Whether it has modes."""
        return "modes_" in vars(self)

    @property
    def has_specimens(self) -> bool:
        """Whether it has `correspondence_` and `scores_`."""
        return self._specimens is not None

    @property
    def correspondence_(self) -> Correspondence:
        """The specimens that it was fitted to, with their marks, sizes, flags and table."""
        self._fitted()
        if self._specimens is None:
            self._specimens = self._fetch_specimens()
        return self._specimens

    @property
    def scores_(self) -> Floats:
        """(specimens, modes)."""
        self._fitted()
        if self._scores is None:
            self._scores = self._find_scores()
        return self._scores

    @property
    def atlas_(self) -> Atlas:
        """What gives new specimens their marks."""
        return self._atlas or self.correspondence_.atlas

    @property
    def y_down(self) -> bool | None:
        """Whether y points down in its shapes, or None if the specimens did not say."""
        return self.atlas_.y_down if self._specimens is None else self._specimens.outlines.y_down

    def inverse_transform(self, scores: ArrayLike) -> Floats:
        """Return the (..., marks, 2) shapes that have (..., modes) scores. Modes left out count as zero."""
        return self._fitted().at(scores)

    def sample(self, n: int = 1, random_state: RandomState = None) -> Floats:
        """Return (n, marks, 2) shapes whose scores are drawn from the model's normal distribution.

        `random_state` is a seed or a generator.
        """
        spreads = np.sqrt(self._fitted().variances)
        draws = as_generator(random_state).standard_normal((whole_number("n", n, 0), len(spreads)))
        return self.inverse_transform(draws * spreads)

    def with_sample(self) -> Self:
        """Return a model for figures that fetch nothing from a cluster. Its specimens are not for tests.

        They are the sample that was optimised jointly, or all if the model was not fitted on Dask.
        """
        return copy(self)._hold(self.modes_, self._sample, self._atlas) if self._sample else self

    def without_specimens(self) -> Self:
        """Return the model as it is loaded from its own file alone."""
        return copy(self)._hold(self._fitted(), None, self.atlas_)

    @classmethod
    def of(cls, result: Correspondence) -> Self:
        """Return the model of a correspondence, with all its modes."""
        return cls()._hold(Modes.of_result(result, None), result)

    def _hold(
        self,
        modes: Modes,
        specimens: Correspondence | None,
        atlas: Atlas | None = None,
        sample: Correspondence | None = None,
    ) -> Self:
        self._specimens, self._sample, self._atlas, self._scores = specimens, sample, atlas, None
        self.modes_, self.mean_, self.components_ = modes, modes.mean, modes.components
        self.explained_variance_ = modes.variances
        self.explained_variance_ratio_ = modes.variances / (modes.total or 1)
        self.parts_ = self.atlas_.parts if specimens is None else specimens.parts
        return self

    def _fitted(self) -> Modes:
        if not self.is_fitted:
            raise not_fitted("the model has not been fitted: call fit first")
        return self.modes_

    def _fetch_specimens(self) -> Correspondence:
        if self._sample:
            raise NoSpecimens(
                f"the model was fitted to {self._sample.whole_count:,} specimens on a cluster, and saved"
                " with only a sample of them; the parts that were written there have the results of all"
            )
        raise NoSpecimens(
            "this needs the specimens that the model was fitted to, but it was loaded without them; they are"
            " saved beside it, as model.specimens.npz is beside model.npz"
        )

    def _find_scores(self) -> Floats:
        return self.modes_.scores(self.correspondence_.aligned)
