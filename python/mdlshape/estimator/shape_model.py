"""The statistical shape model, as a scikit-learn transformer."""

import sys
from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import TYPE_CHECKING, Any, Self, TypeGuard, overload

import numpy as np

from .._support import defaults
from .._support.archive import Archive, write_archive
from .._support.arguments import Progress
from .._support.atomic import PathLike
from .._support.batches import Batches
from .._support.blas import one_blas_thread
from ..correspondence import Correspondence, correspond
from ..correspondence.given import given_marks
from ..correspondence.landmarks import Landmarks
from ..correspondence.mark_counts import MarkCounts
from ..correspondence.profiles import Images
from ..errors import InputError, notify
from ..model import NoSpecimens, PointDistributionModel
from ..model.modes import Modes, check_mode_count
from ..model.projection import Projection, project
from ..specimens.outlines import Outlines, OutlinesLike
from ..specimens.packing import Floats
from ..specimens.parts import EndsLike
from . import saving, version_1, version_2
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
    pose: str | None = None
    slide: str = defaults.SLIDE
    landmarks: Landmarks = None
    reflect: bool = False
    corrections: Any = None
    keep_outliers: bool = True
    curvature: float = defaults.CURVATURE
    elastic: float = defaults.ELASTIC
    sigma_cut: float = defaults.SIGMA_CUT
    passes: int = defaults.PASSES

    @property
    def has_specimens(self) -> bool:
        """Whether it has `correspondence_` and `scores_`, or can fetch them from a cluster."""
        remote = self._remote
        return super().has_specimens or bool(remote and not remote.obstacle(remote.nbytes))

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

            sample, partitions = fit_bag(outlines, self.n_modes, **options, progress=progress)
            self.partitions_: Partitions | None = partitions
            # So few as to be all in the sample are fetched at once, and outlive the cluster.
            specimens = None if sample.is_sample else partitions.specimens()
            return self._hold(partitions.modes, specimens, sample.atlas, sample)
        with one_blas_thread():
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
        modes, atlas = self._fitted(), self.atlas_
        atlas.check_images(images is not None)
        if not _is_bag(outlines):
            admitted = atlas.admit(outlines, self.threads)
            landmarks = self._landmarks_for(admitted, landmarks)
            sets = Batches.whole(admitted, len(admitted))
            return project(sets, atlas, modes, landmarks, images, self.threads, progress).items[0]
        from ..distributed import Partitions
        from ..distributed.bags import batches_of

        sets, whole = batches_of(outlines, atlas.parts.ends, fewest=1)
        sets, landmarks = sets.map(lambda batch: atlas.admit(batch, 1)), self._landmarks_for(whole, landmarks)
        projections = project(sets, atlas, modes, landmarks, images, self.threads, progress)
        # Copies, which hold nothing that has been worked out of them.
        return Partitions.of(projections.map(replace), modes, whole.sources)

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
        if specimens is None and self._sample:
            if remote := self._remote:
                notify(
                    "only a sample of the specimens is saved, for figures, since"
                    f" {remote.obstacle(remote.nbytes)}"
                )
            specimens = saving.specimen_contents(self._sample)
        return Archive("model", saving.model_contents(self.atlas_, modes) | {"options": options}, specimens)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        """Undo `to_archive`, of this or an earlier format version."""
        contents, specimens = archive.contents, archive.specimens
        if archive.version == 1:
            contents, specimens = version_1.migrated(contents)
        elif archive.version == 2:
            contents, specimens = version_2.migrated(contents, specimens)
        atlas, modes = saving.restored_model(contents)
        slid = {"slide": atlas.slidings[-1].criterion} if atlas.slidings else {}
        settings = {"ends": atlas.parts.ends_as_given, **atlas.placer.settings, **slid}
        model = cls._set_up_as(settings, contents["options"]["n_modes"])
        model.landmarks, model.partitions_ = contents["options"]["own_landmarks"] or None, None
        result = saving.restored_specimens(specimens, atlas) if specimens else None
        if result and result.is_sample:
            if archive.version > 1:
                return model._hold(modes, None, atlas, result)
            # Version 1 has always let its sample serve as its specimens.
            notify(f"the model's scores and figures are of a sample of its {result.whole_count:,} outlines")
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

    @property
    def _remote(self) -> "Partitions | None":
        """The specimens on a cluster, if they are this model's."""
        return self.partitions_ if self._sample else None

    def _fetch_specimens(self) -> Correspondence:
        return self._remote.specimens() if self._remote else super()._fetch_specimens()

    def _find_scores(self) -> Floats:
        if self._specimens or not (remote := self._remote):
            return super()._find_scores()
        if obstacle := remote.obstacle((scores := remote.scores).nbytes):
            raise NoSpecimens(obstacle)
        return scores.compute()

    def _landmarks_for(self, outlines: Outlines, landmarks: Landmarks) -> Landmarks:
        """Return True, unless told otherwise, if both the model's specimens and these came with landmarks."""
        have_own = (
            self._uses_own_landmarks() and self.atlas_.landmark_marks and outlines.landmarks is not None
        )
        return True if landmarks is None and have_own else landmarks

    def _uses_own_landmarks(self) -> bool:
        return isinstance(self.landmarks, bool | np.bool_) and bool(self.landmarks)


def _is_bag(outlines: object) -> "TypeGuard[Bag]":
    # Whoever holds a bag has imported Dask, and nobody else should wait for that.
    return "dask.bag" in sys.modules and isinstance(outlines, sys.modules["dask.bag"].Bag)
