"""The state of a trained finder: how it is learned from images or taken from a model, and how it is saved."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._support import limits
from .._support.archive import Archive
from ..correspondence.given import Given
from ..correspondence.placer import Placer
from ..correspondence.procrustes import as_xy
from ..estimator import ShapeModel, saving
from ..reading.images.grey import EVEN_MIX
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import UNNAMED, Parts
from .gradients.search import GradientSearch
from .gradients.training import learn_search
from .shape_prior import MOST_MARKS, learn_priors
from .tracings import with_parts_of
from .training_set import TrainingOptions, TrainingSet
from .trees.search import TreeSearch
from .trees.training import edge_search, learn_tree_search
from .validation import Validation


@dataclass(frozen=True, eq=False)
class TrainedFinder:
    """A shape model and its search.

    Attributes:
        mix: The weights of the channels.
        side: Of a training image's pixel in metres, or NaN.
        validation: Only the search by gradients has one.
        heeds_spacing: False of format version 1, which learned its shapes in pixels however oblong.
    """

    model: ShapeModel
    search: GradientSearch | TreeSearch
    mix: Floats
    side: float = np.nan
    validation: Validation | None = None
    heeds_spacing: bool = True

    @classmethod
    def from_images(
        cls, traced: TrainingSet, names: list[str], trees: int | None, options: TrainingOptions
    ) -> tuple[Self, dict[int, str]]:
        """Train the search by gradients, or else that by so many trees. Also return the odd objects."""
        model = _model_of(as_xy(traced.marks), names, traced.parts)
        aligned = model.correspondence_.aligned
        if trees is None:
            search, validation, odd = learn_search(traced, aligned, options)
            return cls(model, search, traced.mix, traced.side, validation), odd
        (prior,) = learn_priors(aligned, traced.parts)
        return cls(model, learn_tree_search(traced, prior, trees, options), traced.mix), {}

    @classmethod
    def from_model(cls, given: ShapeModel) -> Self:
        """Take a model. Its specimens, if at hand, also show the modes that it dropped."""
        limits.at_most(MOST_MARKS, given.parts_.mark_count, "marks", "the model")
        # What is found has its marks already, so they are scored as they are.
        atlas = replace(
            given.atlas_, placer=Placer(), slidings=(), size_correction=None, landmark_marks=(), closed=None
        )
        options, specimens = {"n_modes": given.n_modes, "own_landmarks": False}, None
        if given.has_specimens:
            result = given.correspondence_
            marks = result.outlines.with_marks(result.marks, result.parts)
            specimens = saving.specimen_contents(
                replace(result, outlines=marks, method=Given(), known=None, size_design=None)
            )
            shapes = result.aligned[~result.left_out]
        else:
            shapes = _typical_shapes(given)
        model = ShapeModel.from_archive(
            Archive("model", saving.model_contents(atlas, given.modes_) | {"options": options}, specimens)
        )
        (prior,) = learn_priors(shapes * (1, -1 if atlas.y_down is False else 1), model.parts_)
        return cls(model, edge_search(prior, model.parts_), EVEN_MIX)

    @property
    def slides(self) -> bool:
        """Whether the marks are known to have been placed on plain outlines, so that only those count."""
        return isinstance(self.search, GradientSearch) and self.search.fitter.slides

    def to_archive(self) -> Archive:
        """Return it all as plain arrays and numbers."""
        _, model, specimens, _ = self.model.to_archive()
        facts = {name: getattr(self, name) for name in ("mix", "side", "validation", "heeds_spacing")}
        return Archive("finder", {"model": model, **facts, **self.search.contents()}, specimens)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        """Undo `to_archive`. Damaged contents raise ValueError."""
        contents = archive.contents
        if archive.version == 1:  # which kept the training marks in place of their model
            marks, names, ends, modes = map(contents["model"].get, ("marks", "names", "ends", "modes"))
            model = _model_of(marks, names, Parts({UNNAMED: ends}, marks.shape[1:2]), modes)
            contents = contents | {"side": np.nan, "validation": None, "heeds_spacing": False}
        else:
            model = ShapeModel.from_archive(archive._replace(contents=contents["model"]))
        limits.at_most(MOST_MARKS, model.parts_.mark_count, "marks", "the finder")
        mix, validation = contents["mix"], contents["validation"]
        has_all_marks = contents["prior"]["mean"].shape == model.mean_.shape[:1]
        if not (has_all_marks and mix.ndim == 1 and np.all(abs(mix) <= 1)):
            raise ValueError("the parts of the finder do not fit together")
        search = (TreeSearch if "trees" in contents else GradientSearch).restored(contents, model.parts_)
        if validation:
            validation = Validation(*validation)
            validation = validation._replace(mark_errors=tuple(validation.mark_errors))
        return cls(model, search, mix, float(contents["side"]), validation, contents["heeds_spacing"])

    def __reduce__(self) -> tuple[Any, ...]:
        # So that a finder can be copied, and sent to other processes.
        return self.from_archive, (self.to_archive(),)


def _model_of(marks: Floats, names: list[str], parts: Parts, modes: int | None = None) -> ShapeModel:
    closed = parts.each[0].closed if parts.is_one_curve else None
    specimens = with_parts_of(Outlines.from_arrays(marks, names, closed=closed, y_down=True), marks, parts)
    return ShapeModel.from_marks(specimens, parts.ends_as_given, modes)


def _typical_shapes(model: ShapeModel) -> Floats:
    """Return the fewest shapes that have the model's mean and covariance, and are otherwise random."""
    count = len(model.components_)
    draws = np.random.default_rng(0).standard_normal((count + 1, count))
    return model.inverse_transform(
        np.linalg.qr(draws - draws.mean(0))[0] * np.sqrt(count * model.explained_variance_)
    )
