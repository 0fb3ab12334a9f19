"""The appearance model of Cootes, Edwards and Taylor (2001), as a scikit-learn transformer."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import KW_ONLY, asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .._support import defaults
from .._support.archive import Archive, write_archive
from .._support.arguments import Progress, one_of, part_of, whole_number
from .._support.atomic import PathLike
from ..correspondence import Correspondence
from ..correspondence.configurations import Configurations
from ..correspondence.mark_counts import MarkCounts
from ..errors import InputError, not_fitted
from ..estimator import ShapeModel
from ..estimator.transformer import Transformer
from ..model.modes import check_mode_count
from ..reading.images.collection import ImagesLike
from ..specimens.packing import Floats
from ..specimens.parts import EndsLike
from ..warp.images import Pixels
from .frame import ReferenceFrame
from .mesh import mesh_of
from .sampling import TextureSampler, apart
from .texture_model import TextureModel

_MOST_PIXELS = 4_000_000


class AppearanceScores(NamedTuple):
    """Specimens with their marks and table, and their (specimens, modes) scores of each kind."""

    specimens: Configurations
    shape: Floats
    texture: Floats
    combined: Floats


@dataclass(eq=False)
class AppearanceModel(Transformer):
    """The mean of what lies within a set of specimens, and the modes in which that varies with their shape.

    Its images are (height, width) or (height, width, 3), in the units of those given, and NaN outside.

    Args:
        ends: This, `n_marks` and `threads` are for the `ShapeModel`, unless a fitted one is given.
        n_modes: How many combined modes to keep, or as a float their share of the variance. By default all.
        n_texture_modes: Likewise, of the texture.
        n_pixels: About how many the mean shape covers. By default as many as in the images, up to 50,000.
        normalise: Whether to give all textures one brightness and contrast.
        grey: Whether to make colour images grey.
        holes: The closed parts that have no texture. By default those that lie within another.

    Attributes:
        shape_model_: The fitted `ShapeModel`.
        mask_: (height, width): the pixels within the mean shape.
        mean_marks_: (marks, 2): that shape, as columns and rows.
        mean_image_: The mean texture.
        variance_image_: (height, width): the variance of the textures, as a mean over any channels.
        texture_variance_: (texture modes,), and `texture_variance_ratio_` as shares of all.
        explained_variance_: (modes,), of the combined modes, and `explained_variance_ratio_` likewise.
        scores_: (specimens, modes), and `texture_scores_` likewise. Both need the file of the specimens.
    """

    ends: EndsLike = None
    n_marks: MarkCounts = defaults.N_MARKS
    threads: int | None = None
    _: KW_ONLY
    n_modes: float | None = None
    n_texture_modes: float | None = 100
    n_pixels: int | None = None
    normalise: bool = True
    grey: bool = False
    holes: Sequence[str] | None = None

    def fit(self, images: Any, specimens: Any = None, *, progress: Progress | None = None) -> Self:
        """Learn from images, and their outlines or the `ShapeModel` or `Correspondence` of those.

        Images are as in `correspond`, and guide the marks on outlines. In a pipeline, give a list of
        (image, specimen) pairs.
        """
        images, specimens = apart(images, specimens)
        self._check_options()
        if isinstance(specimens, Correspondence):
            specimens = ShapeModel.from_correspondence(specimens)
        if isinstance(specimens, ShapeModel):
            shape = copy(specimens)
        else:
            shape = ShapeModel(self.ends, self.n_marks, self.threads)
            shape.fit(specimens, images=images, progress=part_of(progress, 0, 0.5))
            progress = part_of(progress, 0.5, 1)
        modes, sampler = shape._fitted(), TextureSampler(images, shape.correspondence_, self.grey)
        mesh = mesh_of(modes.mean, shape.parts_, self.holes)
        frame = ReferenceFrame.of(
            mesh, modes, self.n_pixels or sampler.usual_pixels(mesh), shape.atlas_.y_down is False
        )
        options = self.normalise, self.n_texture_modes, self.n_modes
        return self._hold(shape, *TextureModel.learn(sampler, frame, shape, *options, progress))

    def project(
        self, images: Any, specimens: Any = None, *, progress: Progress | None = None
    ) -> AppearanceScores:
        """Give new specimens their marks, and return their scores of shape, of texture and of both."""
        learned, (images, specimens) = learned_by(self), apart(images, specimens)
        marked = self._marked(images, specimens, part_of(progress, 0, 0.5))
        shape = self.shape_model_.modes_.scores(marked.aligned)
        texture = np.empty((len(shape), len(self.texture_variance_)))
        for row, own in self.textures(images, marked, part_of(progress, 0.5, 1)):
            texture[row] = learned.modes.scores(own[None])
        return AppearanceScores(marked, shape, texture, learned.joined(shape, texture))

    def transform(self, images: Any, specimens: Any = None) -> Floats:
        """Return the (specimens, modes) combined scores of new specimens."""
        return self._as_output(self.project(images, specimens).combined, images)

    def fit_transform(self, images: Any, specimens: Any = None) -> Floats:
        """Fit, and return the (specimens, modes) combined scores."""
        return self._as_output(self.fit(images, specimens).scores_.copy(), images)

    def inverse_transform(self, scores: ArrayLike) -> Pixels:
        """Return the images that have (..., modes) combined scores. Modes left out count as zero."""
        learned, marks = learned_by(self), self.marks_of(scores)
        textures = learned.split(scores)[1]
        images = np.empty((*marks.shape[:-2], *self.mean_image_.shape), np.float32)
        for at in np.ndindex(marks.shape[:-2]):
            images[at] = learned.frame.drawn(learned.modes.at(textures[at]), marks[at])
        return images

    def marks_of(self, scores: ArrayLike) -> Floats:
        """Return the (..., marks, 2) columns and rows of the marks on the images of `inverse_transform`."""
        learned = learned_by(self)
        return learned.frame.in_pixels(self.shape_model_.inverse_transform(learned.split(scores)[0]))

    def texture_images(self, texture_scores: ArrayLike) -> Pixels:
        """Return the images in the mean shape that have (..., texture modes) scores."""
        return learned_by(self).frame.image(learned_by(self).modes.at(texture_scores))

    def shape_free(
        self, images: ImagesLike, specimens: Any = None, *, progress: Progress | None = None
    ) -> Iterator[tuple[str, Pixels]]:
        """Yield each specimen's name and its image in the mean shape. By default they are the fitted ones."""
        frame = learned_by(self).frame
        marked = self._marked(images, self.shape_model_ if specimens is None else specimens)
        for row, texture in self.textures(images, marked, progress):
            yield marked.outlines.names[row], frame.image(texture)

    def textures(
        self, images: ImagesLike, marked: Configurations, progress: Progress | None = None
    ) -> Iterator[tuple[int, Pixels]]:
        """Yield the row and the (values,) texture of each specimen that has the model's marks."""
        return learned_by(self).textures(TextureSampler(images, marked, self.grey), progress)

    def save(self, path: PathLike) -> None:
        """Write the model for `mdlshape.load`. The specimens' table and scores go beside it."""
        learned, shape = learned_by(self), self.shape_model_.to_archive()
        options = self.get_params() | {"ends": None, "n_marks": None, "threads": None}
        options["holes"] = self.holes and np.atleast_1d(self.holes).tolist()
        contents = {"shape": shape.contents, "texture": asdict(learned), "options": options}
        specimens = shape.specimens and {"shape": shape.specimens, "scores": self.texture_scores_}
        inputs = self.shape_model_.correspondence_.outlines.sources if specimens else ()
        write_archive(path, Archive("appearance model", contents, specimens), inputs)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        """Undo `save`."""
        _, contents, specimens, version = archive
        own = specimens or {"shape": None, "scores": None}
        shape = ShapeModel.from_archive(Archive("model", contents["shape"], own["shape"], version))
        model = cls(**contents["options"] | {"ends": shape.ends, "n_marks": shape.n_marks})
        model._check_options()
        return model._hold(shape, TextureModel.restored(contents["texture"], shape.modes_), own["scores"])

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return the (modes,) names of the score columns."""
        return np.array([f"AC{i + 1}" for i in range(len(learned_by(self).combined.variances))], object)

    def _check_options(self) -> None:
        check_mode_count(self.n_modes)
        check_mode_count(self.n_texture_modes)
        for name in ("normalise", "grey"):
            one_of(name, getattr(self, name), (False, True))
        if self.n_pixels is not None:
            whole_number("n_pixels", self.n_pixels, 64, _MOST_PIXELS)

    def _marked(self, images: Any, specimens: Any, progress: Progress | None = None) -> Configurations:
        shape = self.shape_model_
        if isinstance(specimens, ShapeModel):
            specimens = specimens.correspondence_
        if isinstance(specimens, Configurations):
            if shape.has_specimens and np.array_equal(specimens.marks, shape.correspondence_.marks):
                return specimens
            specimens = specimens.outlines
        guided = shape.atlas_.guided
        return shape.project(specimens, images=images if guided else None, progress=progress)

    def _hold(self, shape: ShapeModel, learned: TextureModel, texture_scores: Floats | None) -> Self:
        frame, modes, combined = learned.frame, learned.modes, learned.combined
        self.shape_model_, self._learned, self.mask_ = shape, learned, frame.mask
        self.mean_marks_, self.mean_image_ = frame.in_pixels(frame.mean), frame.image(modes.mean)
        self.variance_image_ = frame.image(learned.variances.reshape(-1, learned.channels).mean(1))
        self.texture_variance_, self.explained_variance_ = modes.variances, combined.variances
        self.texture_variance_ratio_ = modes.variances / (modes.total or 1)
        self.explained_variance_ratio_ = combined.variances / (combined.total or 1)
        if texture_scores is not None:
            self.texture_scores_, self.scores_ = texture_scores, learned.joined(shape.scores_, texture_scores)
        return self


def learned_by(model: AppearanceModel) -> TextureModel:
    """Return all that a model knows of the textures, or refuse what is no fitted appearance model."""
    if not (isinstance(model, AppearanceModel) and "_learned" in vars(model)):
        error = not_fitted if isinstance(model, AppearanceModel) else InputError
        raise error(f"expected a fitted AppearanceModel, not {model!r:.60}")
    return model._learned
