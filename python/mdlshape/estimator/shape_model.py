"""The statistical shape model, as a scikit-learn transformer."""

import sys
from dataclasses import KW_ONLY, dataclass, fields
from typing import TYPE_CHECKING, Any, Self, TypeGuard, overload

import numpy as np

from .._support import defaults
from .._support.archive import Archive, write_archive
from .._support.arguments import Progress
from .._support.atomic import PathLike
from ..correspondence import Correspondence, correspond
from ..correspondence.given import given_marks
from ..correspondence.landmarks import Landmarks
from ..correspondence.mark_counts import MarkCounts
from ..correspondence.profiles import Images
from ..errors import InputError, notify
from ..model import PointDistributionModel
from ..model.modes import Modes, check_mode_count
from ..model.projection import Projection, project
from ..model.sample import RemoteSet, is_sample
from ..reading.images.specimen_images import specimen_pictures
from ..specimens.outlines import OutlinesLike
from ..specimens.packing import Floats
from ..specimens.parts import EndsLike
from . import saving, version_1
from .transformer import Transformer

if TYPE_CHECKING:
    from dask.bag import Bag

    from ..distributed import Partitions


@dataclass(eq=False)
class ShapeModel(PointDistributionModel, Transformer):
    """The mean of a set of outlines and the modes in which they vary.

    It places semilandmarks (the marks), aligns them by generalised Procrustes analysis, and finds their
    principal components (the modes).

    Args:
        n_modes: How many modes to keep, or as a float their share of the variance. By default all.
        ends: This and the other options are those of `correspond`.

    Attributes:
        mean_: (marks, 2), with a centroid size near 1.
        components_: (modes, marks, 2), orthonormal, by falling variance.
        explained_variance_: (modes,).
        explained_variance_ratio_: (modes,): shares of the variance of all modes, kept or not.
        scores_: (outlines, modes), of the outlines that were fitted.
        correspondence_: Their marks, sizes, flags and table.
        parts_: From each part's name to its slice of the marks.
        partitions_: After a fit to a Dask bag, every outline's marks and scores, where the workers hold them.
            `scores_` and `correspondence_` are fetched from there when they are first used. Else None.
    """

    ends: EndsLike = None
    n_marks: MarkCounts = defaults.N_MARKS
    threads: int | None = None
    _: KW_ONLY
    n_modes: float | None = None
    start: str = defaults.START
    landmarks: Landmarks = None
    reflect: bool = False
    corrections: Any = None
    keep_outliers: bool = False
    curvature: float = defaults.CURVATURE
    elastic: float = defaults.ELASTIC
    sigma_cut: float = defaults.SIGMA_CUT
    passes: int = defaults.PASSES

    def fit(
        self,
        outlines: "OutlinesLike | Bag",
        y: object = None,
        *,
        images: Images = None,
        progress: Progress | None = None,
    ) -> Self:
        """Find corresponding marks on the outlines, and their modes. `y` is ignored.

        Each is an (n, 2) array, or a mapping of parts to those. `images` are as in `correspond`.
        A Dask bag of arrays, or of `Outlines`, is fitted where it lies.
        """
        options: dict[str, Any] = self.get_params() | {"images": images}
        check_mode_count(options.pop("n_modes"))
        if _is_bag(outlines):
            from ..distributed.fitting import fit_bag

            specimens, modes = fit_bag(outlines, options, self.n_modes, progress)
            self.partitions_: Partitions | None = specimens.partitions
            self._refer_to(modes, specimens, specimens.sample.atlas)
            if not is_sample(specimens.sample):  # So few are fetched at once, and outlive the cluster.
                self.correspondence_ = specimens.correspondence()
            return self
        return self._learn(correspond(outlines, **options, progress=progress))

    @classmethod
    def from_correspondence(cls, result: Correspondence, n_modes: float | None = None) -> Self:
        """Return the model of a result of `correspond`, `optimise` or `optimise_con`."""
        if not isinstance(result, Correspondence):
            raise InputError(f"expected a Correspondence, not {type(result).__name__}")
        check_mode_count(n_modes)
        return cls._set_up_as(result.settings, n_modes)._learn(result)

    @classmethod
    def from_marks(cls, marks: OutlinesLike, ends: EndsLike = None, n_modes: float | None = None) -> Self:
        """Return the model of (shapes, marks, 2) points that correspond already. It transforms only such.

        `ends` says how the points are joined, as in `correspond`, and `n_modes` is as in the class.
        """
        return cls.from_correspondence(given_marks(marks, ends), n_modes)

    @overload
    def project(
        self, outlines: "Bag", *, images: Images = None, progress: Progress | None = None
    ) -> "Partitions": ...
    @overload
    def project(
        self,
        outlines: OutlinesLike,
        *,
        images: Images = None,
        landmarks: Landmarks = None,
        progress: Progress | None = None,
    ) -> Projection: ...
    def project(
        self,
        outlines: Any,
        *,
        images: Images = None,
        landmarks: Landmarks = None,
        progress: Progress | None = None,
    ) -> "Projection | Partitions":
        """Fit each new outline by itself to the frozen model, and return their marks and scores.

        `landmarks` are as in `correspond`. A model fitted with `landmarks=True` takes the outlines' own.
        One whose marks were guided by images needs the new outlines' `images`. A Dask bag gives `Partitions`.
        """
        modes, own = self._fitted(), self._uses_own_landmarks()
        self.atlas_.check_images(images is not None)
        if _is_bag(outlines):
            from ..distributed.fitting import project_bag

            return project_bag(outlines, self.atlas_, modes, images, landmarks, own, self.threads, progress)
        admitted = self.atlas_.admit(outlines, self.threads)
        if landmarks is None and own and admitted.landmarks is not None and self.atlas_.landmark_marks:
            landmarks = True
        pictures = None if images is None else specimen_pictures(images, admitted)
        projection = project(admitted, self.atlas_, modes, landmarks, self.threads, progress, pictures)
        projection.notify()
        return projection

    def transform(self, outlines: OutlinesLike, *, images: Images = None) -> Floats:
        """Return the (outlines, modes) scores of new outlines. Those of a Dask bag are a Dask array."""
        return self._as_output(self.project(outlines, images=images).scores, outlines)

    def fit_transform(self, outlines: OutlinesLike, y: object = None, *, images: Images = None) -> Floats:
        """Fit, and return the (outlines, modes) scores, as `transform` does."""
        self.fit(outlines, images=images)
        return self._as_output(self.partitions_.scores if self.partitions_ else self.scores_.copy(), outlines)

    def save(self, path: PathLike) -> None:
        """Write the model to an .npz file that `mdlshape.load` reads, and that is safe to share.

        The specimens' names, table and outlines go beside it: in model.specimens.npz for model.npz.
        """
        shown = self.with_sample()
        write_archive(
            path, self.to_archive(), shown.correspondence_.outlines.sources if shown.has_specimens else ()
        )

    def to_archive(self) -> Archive:
        """Return what `save` writes."""
        modes = self._fitted()
        options = {"n_modes": self.n_modes, "own_landmarks": self._uses_own_landmarks()}
        specimens = saving.specimen_contents(self.correspondence_) if self.has_specimens else None
        if specimens is None and self._remote:
            notify(f"only a sample of the specimens is saved, for figures, since {self._remote.obstacle()}")
            specimens = saving.specimen_contents(self._remote.sample)
        return Archive("model", saving.model_contents(self.atlas_, modes) | {"options": options}, specimens)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        """Undo `to_archive`, of this or an earlier format version."""
        contents, specimens = version_1.migrated(archive.contents) if archive.version == 1 else archive[1:3]
        atlas, modes = saving.restored_model(contents)
        model = cls._set_up_as(
            {"ends": atlas.parts.ends_as_given, **atlas.placer.settings}, contents["options"]["n_modes"]
        )
        model.landmarks, model.partitions_ = contents["options"]["own_landmarks"] or None, None
        result: Any = saving.restored_specimens(specimens, atlas) if specimens else None
        if is_sample(result) and archive.version == 1:  # whose sample has always served as its specimens
            notify(f"the model's scores and figures are of a sample of its {result.whole_count:,} outlines")
        elif is_sample(result):
            return model._refer_to(modes, RemoteSet(result), atlas)
        return model._hold(modes, result, atlas)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return the (modes,) names of the score columns."""
        return np.array([f"PC{i + 1}" for i in range(len(self._fitted().variances))], object)

    @classmethod
    def _set_up_as(cls, settings: dict[str, Any], n_modes: float | None) -> Self:
        names = settings.keys() & {field.name for field in fields(cls)}
        return cls(n_modes=n_modes, **{name: settings[name] for name in names})

    def _learn(self, result: Correspondence) -> Self:
        self.partitions_ = None
        return self._hold(Modes.of_result(result, self.n_modes), result)

    def _uses_own_landmarks(self) -> bool:
        return isinstance(self.landmarks, bool | np.bool_) and bool(self.landmarks)


def _is_bag(outlines: object) -> "TypeGuard[Bag]":
    # Whoever holds a bag has imported Dask, and nobody else should wait for that.
    return "dask.bag" in sys.modules and isinstance(outlines, sys.modules["dask.bag"].Bag)
