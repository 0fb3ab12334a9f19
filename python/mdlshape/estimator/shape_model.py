"""The statistical shape model, as a scikit-learn transformer."""

import sys
from dataclasses import KW_ONLY, dataclass, fields
from typing import TYPE_CHECKING, Any, Self, TypeGuard, overload

import numpy as np

from .._support import defaults
from .._support.archive import Contents, write_archive
from .._support.arguments import Progress
from .._support.atomic import PathLike
from ..correspondence import Correspondence, correspond
from ..correspondence.given import given_marks
from ..correspondence.landmarks import Landmarks
from ..errors import InputError
from ..model import PointDistributionModel
from ..model.modes import Modes, check_mode_count
from ..model.projection import Projection, project
from ..specimens.outlines import OutlinesLike
from ..specimens.packing import Floats
from . import saving
from .transformer import Transformer

if TYPE_CHECKING:
    from dask.bag import Bag

    from ..distributed import Partitions


@dataclass(eq=False)
class ShapeModel(PointDistributionModel, Transformer):
    """The mean of a set of outlines and the modes in which they vary.

    Args:
        n_modes: How many modes to keep, or as a float their share of the variance. By default all.
        ends: This and the other options are those of `correspond`.

    Attributes:
        mean_: (marks, 2), with a centroid size near 1.
        components_: (modes, marks, 2), orthonormal, by falling variance.
        explained_variance_: (modes,).
        explained_variance_ratio_: (modes,): shares of the variance of all modes, kept or not.
        scores_: (outlines, modes), of the outlines that were fitted.
        correspondence_: Their marks, sizes and flags.
        partitions_: After a fit to a Dask bag, every outline's marks and scores, where the workers hold them.
            `scores_` and `correspondence_` are then of the sample that was optimised jointly. Else None.
    """

    ends: str | None = None
    n_marks: int = defaults.N_MARKS
    threads: int | None = None
    _: KW_ONLY
    n_modes: float | None = None
    start: str = defaults.START
    landmarks: Landmarks = None
    reflect: bool = False
    curvature: float = defaults.CURVATURE
    elastic: float = defaults.ELASTIC
    sigma_cut: float = defaults.SIGMA_CUT
    passes: int = defaults.PASSES

    def fit(
        self, outlines: "OutlinesLike | Bag", y: object = None, *, progress: Progress | None = None
    ) -> Self:
        """Find corresponding marks on the outlines, and their modes. `y` is ignored.

        Each outline is an (n, 2) array. A Dask bag of arrays, or of `Outlines`, is fitted where it lies.
        """
        options = self.get_params()
        check_mode_count(options.pop("n_modes"))
        if _is_bag(outlines):
            from ..distributed.fitting import fit_bag

            return self._learn(*fit_bag(outlines, options, self.n_modes, progress))
        return self._learn(correspond(outlines, **options, progress=progress))

    @classmethod
    def from_correspondence(cls, result: Correspondence, n_modes: float | None = None) -> Self:
        """Return the model of a result of `correspond`, `optimise` or `optimise_con`."""
        if not isinstance(result, Correspondence):
            raise InputError(f"expected a Correspondence, not {type(result).__name__}")
        check_mode_count(n_modes)
        return cls._set_up_as(result, n_modes)._learn(result)

    @classmethod
    def from_marks(cls, marks: OutlinesLike, ends: str | None = None, n_modes: float | None = None) -> Self:
        """Return the model of (shapes, marks, 2) points that correspond already. It transforms only such."""
        return cls.from_correspondence(given_marks(marks, ends), n_modes)

    @overload
    def project(self, outlines: "Bag", *, progress: Progress | None = None) -> "Partitions": ...
    @overload
    def project(
        self, outlines: OutlinesLike, *, landmarks: Landmarks = None, progress: Progress | None = None
    ) -> Projection: ...
    def project(
        self, outlines: Any, *, landmarks: Landmarks = None, progress: Progress | None = None
    ) -> "Projection | Partitions":
        """Fit each new outline by itself to the frozen model, and return their marks and scores.

        `landmarks` are as in `correspond`. A model fitted with `landmarks=True` takes the outlines' own.
        A Dask bag gives `Partitions`.
        """
        modes, own = self._fitted(), self._uses_own_landmarks()
        if _is_bag(outlines):
            from ..distributed.fitting import project_bag

            return project_bag(outlines, self.correspondence_, modes, landmarks, own, self.threads, progress)
        if landmarks is None and own and getattr(outlines, "landmarks", None) is not None:
            landmarks = True
        projection = project(outlines, self.correspondence_, modes, landmarks, self.threads, progress)
        projection.notify_of_mirror_images()
        return projection

    def transform(self, outlines: OutlinesLike) -> Floats:
        """Return the (outlines, modes) scores of new outlines. Those of a Dask bag are a Dask array."""
        return self._as_output(self.project(outlines).scores, outlines)

    def fit_transform(self, outlines: OutlinesLike, y: object = None) -> Floats:
        """Fit, and return the (outlines, modes) scores, as `transform` does."""
        self.fit(outlines)
        return self._as_output(self.partitions_.scores if self.partitions_ else self.scores_.copy(), outlines)

    def save(self, path: PathLike) -> None:
        """Write the model, with its outlines, to an .npz file that `mdlshape.load` reads."""
        modes = self._fitted()
        contents = saving.to_contents(self.correspondence_, modes)
        contents["options"] = {"n_modes": self.n_modes, "own_landmarks": self._uses_own_landmarks()}
        write_archive(path, "model", contents, self.correspondence_.outlines.sources)

    @classmethod
    def from_contents(cls, contents: Contents) -> Self:
        """Return the model that a file's contents describe."""
        result, modes = saving.from_contents(contents)
        model = cls._set_up_as(result, contents["options"]["n_modes"])
        model.landmarks = contents["options"]["own_landmarks"] or None
        return model._learn(result, modes)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return the (modes,) names of the score columns."""
        return np.array([f"PC{i + 1}" for i in range(len(self._fitted().variances))], object)

    @classmethod
    def _set_up_as(cls, result: Correspondence, n_modes: float | None) -> Self:
        names = result.settings.keys() & {field.name for field in fields(cls)}
        return cls(n_modes=n_modes, **{name: result.settings[name] for name in names})

    def _learn(
        self, result: Correspondence, modes: Modes | None = None, partitions: "Partitions | None" = None
    ) -> Self:
        self.partitions_ = partitions
        return self._hold(result, modes or Modes.of(result.aligned, self.n_modes))

    def _uses_own_landmarks(self) -> bool:
        return isinstance(self.landmarks, bool | np.bool_) and bool(self.landmarks)


def _is_bag(outlines: object) -> "TypeGuard[Bag]":
    # Whoever holds a bag has imported Dask, and nobody else should wait for that.
    return "dask.bag" in sys.modules and isinstance(outlines, sys.modules["dask.bag"].Bag)
