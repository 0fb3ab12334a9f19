"""The finder: trained on traced images, it outlines the same kind of object in others."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._support import defaults, limits
from .._support.archive import Archive, write_archive
from .._support.arguments import Progress, one_of, thread_count, whole_number
from .._support.atomic import PathLike
from ..correspondence.mark_counts import MarkCounts
from ..correspondence.procrustes import as_complex
from ..errors import InputError, listed, not_fitted, notify
from ..estimator import ShapeModel
from ..estimator.transformer import Estimator
from ..model.randomness import RandomState, as_generator
from ..reading.images.collection import ImagesLike, Picture, as_pictures, with_pages
from ..reading.images.laying import as_seen
from ..reading.options import as_texts
from ..specimens.packing import Floats
from ..specimens.parts import EndsLike
from .findings import Findings
from .given_hints import GivenHints
from .gradients.training import Validation
from .images import given_scale, search_image
from .locating import SearchJob, runs_of
from .scoring import tracing_errors
from .shape_prior import MOST_MARKS
from .tracings import as_tracings, corresponding, owners_of
from .trained import TrainedFinder
from .training_set import TrainingOptions, read_training_set

OBJECTIVES = ("gradients", "learned", "edges")
MOST_TRAINING_IMAGES = 20_000


@dataclass(eq=False)
class Finder(Estimator):
    """Automatic landmarking and outlining: an Active Shape Model that learns from traced images.

    Args:
        objective: "gradients" for regressions on histograms of gradients; "learned" for the model trees of
            Wimmer et al.; or "edges" for the usual strength of the edge across the outline.
        ends: As in `correspond`. It is for cross-validation, which cannot pass it to `fit`.
        n_marks: How many marks to place on outlines whose points do not correspond, as in `correspond`.
        channels: Which channels of the images to use, counted from 1. By default red, green and blue.
        n_trees: With "learned", the model trees for each mark at each resolution, 1 to 8.
        n_copies: Altered copies of the images to learn from, in all. Training takes longer with more.
        random_state: A seed or generator, for the alterations.
        threads: At most this many; by default all cores. The results do not depend on it.

    Attributes:
        model_: The `ShapeModel` of the training marks, whose modes the scores refer to.
        validation_: How it did on held-out images; None unless the objective is "gradients".
    """

    objective: str = "gradients"
    _: KW_ONLY
    ends: EndsLike = None
    n_marks: MarkCounts = defaults.N_MARKS
    channels: Any = None
    n_trees: int = 2
    n_copies: int = 1200
    random_state: RandomState = 0
    threads: int | None = None

    def fit(
        self,
        images: ImagesLike,
        marks: Any,
        ends: EndsLike = None,
        *,
        corresponds: bool | None = None,
        in_order: bool = False,
        progress: Progress | None = None,
    ) -> Self:
        """Learn from traced images.

        Args:
            images: A folder or pattern; or a sequence or mapping of files or arrays, grey (h, w) or colour
                (h, w, 3 or 4), of any number type.
            marks: (images, marks, 2) x, y in pixels; or specimens or masks, as arrays or as anything that
                `read_outlines` reads. Named ones go with the image of that name, others in order. An image
                may have several: a list of them, or a label image.
            ends: As in `correspond`.
            corresponds: Whether the points correspond already. By default they are taken to if all outlines
                have equally many, in step with each other. If not, `correspond` places marks on them.
            in_order: Whether to pair images and outlines in order even if they have names.
            progress: Called with the fraction done.
        """
        one_of("objective", self.objective, OBJECTIVES)
        trees = whole_number("n_trees", self.n_trees, 1, 8)
        copies = whole_number("n_copies", self.n_copies, 8, 100_000)
        seed, threads = _seed_of(self.random_state), thread_count(self.threads)

        ends = self.ends if ends is None else ends
        pictures, outlines = self._pictures(images), as_tracings(marks, ends)
        limits.at_most(MOST_TRAINING_IMAGES, len(outlines), "outlines", "the training set")
        pictures = [pictures[i] for i in owners_of(marks, pictures, outlines, in_order)]
        outlines = as_seen(outlines, pictures)
        if len(pictures) < 2:
            raise InputError(f"training needs at least 2 traced images, but has {len(pictures)}")
        if not isinstance(self.n_marks, Mapping):
            whole_number("n_marks", self.n_marks, 4, MOST_MARKS - 1)
        result = corresponding(outlines, ends, self.n_marks, corresponds, threads)
        limits.at_most(MOST_MARKS, result.parts.mark_count, "marks", outlines.describe(0))
        whole_number("the number of marks", result.parts.mark_count, 3)
        traced = read_training_set(pictures, result)
        names = [outlines.names[row] for row in traced.rows]
        options = TrainingOptions(copies, seed, threads, progress or (lambda _: None))
        self._trained = TrainedFinder.from_images(
            traced, names, {"learned": trees, "edges": 0}.get(self.objective), options
        )
        self._sources = [*outlines.sources, *{picture.path for picture in pictures if picture.path}]
        return self

    @classmethod
    def from_model(cls, model: ShapeModel, threads: int | None = None) -> Self:
        """Return a finder with the edge-based objective, for a model that has no training images."""
        if not (isinstance(model, ShapeModel) and model.is_fitted):
            raise InputError(f"expected a fitted ShapeModel, not {model!r:.60}")
        finder = cls("edges", threads=threads)
        finder._trained, finder._sources = TrainedFinder.from_model(model), []
        return finder

    @property
    def model_(self) -> ShapeModel:
        """The shape model."""
        return self._fitted().model

    @property
    def validation_(self) -> Validation | None:
        """How it did on held-out images."""
        return self._fitted().validation

    def locate(
        self,
        images: ImagesLike,
        start: Any = None,
        *,
        near: Any = None,
        boxes: Any = None,
        every: bool = False,
        track: bool | None = None,
        slices: Any = None,
        spacing: Any = None,
        unit: str | None = None,
        progress: Progress | None = None,
    ) -> Findings:
        """Return the object's marks, scores and status in each image.

        A hint binds: the result is the object there, or is absent. An image with no hint is searched. Hints
        are listed by image or by stack, mapped from images' names, or named in a file as tracings are.

        Args:
            images: As in `fit`. A file that cannot be read is named in a notice, and the rest are done.
            start: (images, marks, 2) rough marks to fit from.
            near: For each image an x, y point on the object, or (n, 2) points of which one is. Or the name of
                a detector that proposes such points: "harris", "log" or "dog".
            boxes: For each image the left, top, right and bottom of the object, or (n, 4) for n objects.
            every: Whether to return all the objects in an image; with `near`, all that have a point on them.
            track: Whether the images are frames, in which objects are followed and keep their numbers. By
                default the pages of each stack are, and other images are not.
            slices: Which pages of stacks to search, as in `read_outlines`. By default all.
            spacing: The side of a pixel, or its width and height, in place of what the files say.
            unit: That of `spacing`.
            progress: Called with the fraction done.
        """
        trained, pictures = self._fitted(), self._pictures(images, slices)
        if every and not (start is None and boxes is None):
            raise InputError(
                "starts and boxes give one object each, so they do not go with every=True (--every)"
            )
        runs = runs_of(pictures, track)
        hints = GivenHints(pictures, runs, trained.model.parts_, start=start, boxes=boxes, near=near)
        job = SearchJob(trained, pictures, runs, hints, every, given_scale(spacing, unit))
        return Findings.of(job.run(thread_count(self.threads), progress), pictures, trained.model, every)

    def score(self, images: ImagesLike, marks: Any) -> float:
        """Return minus the mean distance in pixels from what a search finds to tracings as in `fit`."""
        self._fitted()
        pictures, outlines = self._pictures(images), as_tracings(marks, self.ends)
        owners = owners_of(marks, pictures, outlines)
        outlines = as_seen(outlines, [pictures[i] for i in owners])
        findings = self.locate(images, every=len(set(owners)) < len(owners), track=False)
        return -float(np.nanmean(tracing_errors(findings, outlines, owners)))

    def predict(self, images: ImagesLike, start: Any = None) -> Floats:
        """Return the (images, marks, 2) best fits. A notice names the images that lack the object.

        `images` and `start` are as in `locate`.
        """
        findings = self.locate(images, start)
        if absent := [findings.pictures[i].name for i in np.flatnonzero(findings.status == "absent")]:
            notify(f"the object was not found in image {listed(absent)}, so the marks there mean nothing")
        return findings.marks

    def cost(self, image: ArrayLike | PathLike, marks: ArrayLike) -> Floats:
        """Return (..., stages): the mean local objective of (..., marks, 2) shapes, from coarse to fine."""
        trained = self._fitted()
        points, count = np.asarray(marks), len(trained.search.mean)
        if points.shape[-2:] != (count, 2) or points.dtype.kind not in "iuf" or not np.isfinite(points).all():
            raise InputError(f"marks must be finite numbers of shape (..., {count}, 2), not {points.shape}")
        picture = self._pictures([image])[0]
        pyramid = search_image(picture, picture.pixels(), None, trained.mix, np.nan).view().pyramid
        return np.apply_along_axis(partial(trained.search.objectives, pyramid), -1, as_complex(points))

    def save(self, path: PathLike) -> None:
        """Write the finder to an .npz file that `mdlshape.load` reads, and that is safe to share.

        The names and marks of its training images go beside it: in finder.specimens.npz for finder.npz.
        """
        options = self.get_params() | {"threads": None, "channels": as_texts(self.channels) or None}
        options["random_state"] = self.random_state if isinstance(self.random_state, Integral) else None
        archive = self._fitted().to_archive()
        write_archive(path, archive._replace(contents=archive.contents | {"options": options}), self._sources)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        """Return the finder that a file's contents describe. Damaged contents raise ValueError."""
        finder = cls(**archive.contents["options"])
        finder._trained, finder._sources = TrainedFinder.from_archive(archive), []
        return finder

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_trained")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        return replace(tags, target_tags=replace(tags.target_tags, required=True))

    def _pictures(self, images: ImagesLike, slices: Any = None) -> list[Picture]:
        return with_pages(as_pictures(images), slices, self.channels)

    def _fitted(self) -> TrainedFinder:
        if not hasattr(self, "_trained"):
            raise not_fitted("the finder has not been trained: call fit first")
        return self._trained


def _seed_of(random_state: RandomState) -> int:
    if isinstance(random_state, Integral):
        return whole_number("random_state", random_state, 0, 2**32 - 1)
    return int(as_generator(random_state).integers(2**32))
