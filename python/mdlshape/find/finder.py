"""The finder: trained on traced images, it outlines the same kind of object in others."""

import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._support import defaults, limits
from .._support.archive import Archive, write_archive
from .._support.arguments import Progress, one_of, thread_count, whole_number
from .._support.atomic import PathLike
from ..correspondence.mark_counts import MarkCounts
from ..correspondence.procrustes import as_complex
from ..errors import InputError, collected_notices, listed, not_fitted, notify
from ..estimator import ShapeModel
from ..estimator.transformer import Estimator
from ..model.randomness import RandomState, as_generator
from ..reading.images.collection import ImagesLike, Picture, as_pictures, with_pages
from ..reading.images.laying import as_seen
from ..reading.options import as_texts
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import EndsLike
from .findings import Findings
from .given_hints import GivenHints
from .images import given_scale, search_image
from .locating import SearchJob, runs_of
from .review import Review
from .scoring import Evaluation
from .shape_prior import MOST_MARKS
from .tracings import as_tracings, corresponding, paired, read_tracings_of
from .trained import TrainedFinder
from .training_set import TrainingOptions, read_training_set
from .validation import Validation

OBJECTIVES = ("gradients", "learned", "edges")
MOST_TRAINING_IMAGES = 20_000

_MOST_REASONS = 5  # in one notice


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
        odd_tracings_: From the name of each tracing that disagrees with its image or with the rest, to why.
            It is not saved.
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
        skip_bad: bool = False,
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
            skip_bad: Whether to leave out bad tracings and those whose image is absent, with a notice.
            progress: Called with the fraction done.
        """
        one_of("objective", self.objective, OBJECTIVES)
        trees = whole_number("n_trees", self.n_trees, 1, 8)
        copies = whole_number("n_copies", self.n_copies, 8, 100_000)
        seed, threads = _seed_of(self.random_state), thread_count(self.threads)

        ends = self.ends if ends is None else ends
        outlines, pictures = self._traced(images, marks, ends, in_order, skip_bad)
        limits.at_most(MOST_TRAINING_IMAGES, len(outlines), "outlines", "the training set")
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
        self._trained, odd = TrainedFinder.from_images(
            traced, names, {"learned": trees, "edges": 0}.get(self.objective), options
        )
        self._sources = [*outlines.sources, *{picture.path for picture in pictures if picture.path}]
        shown = outlines.with_marks(result.marks, result.parts)[traced.rows]
        self._review = Review.of(shown, result.parts, [pictures[row] for row in traced.rows], list(odd))
        self.odd_tracings_ = {names[row]: reason for row, reason in odd.items()}
        if odd:
            notify(_odd_in_words(self.odd_tracings_, len(names)))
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

    def evaluate(
        self,
        images: ImagesLike,
        marks: Any,
        *,
        every: bool | None = None,
        from_boxes: bool = False,
        in_order: bool = False,
        skip_bad: bool = False,
        progress: Progress | None = None,
    ) -> Evaluation:
        """Search traced images that the finder has not learned from, and compare with their tracings.

        Args:
            images: As in `fit`. Those that have no tracing are passed over.
            marks: As in `fit`.
            every: Whether to find all the objects. By default it does if an image has several tracings.
            from_boxes: Whether to start from each tracing's bounding box, as many benchmarks do.
            in_order: As in `fit`.
            skip_bad: As in `fit`.
            progress: Called with the fraction done.
        """
        trained = self._fitted()
        if every and from_boxes:
            raise InputError("boxes give one object each, so they do not go with every=True (--every)")
        ends = trained.model.parts_.ends_as_given if isinstance(marks, str | os.PathLike) else self.ends
        outlines, own = self._traced(images, marks, ends, in_order, skip_bad)
        pictures = list({id(picture): picture for picture in own}.values())
        places = {id(picture): i for i, picture in enumerate(pictures)}
        owners = [places[id(picture)] for picture in own]
        if every is None:
            every = len(pictures) < len(outlines) and not from_boxes
        runs = runs_of(pictures, track=False)
        hints = GivenHints(pictures, runs, trained.model.parts_)
        if from_boxes:
            hints.take_boxes(outlines, owners)
        outcomes = SearchJob(trained, pictures, runs, hints, every, None).run(
            thread_count(self.threads), progress
        )
        findings = Findings.of(outcomes, pictures, trained.model, every)
        evaluation = Evaluation.of(findings, outlines, owners, trained.slides, every)
        if seen := evaluation.learned_from(trained.model):
            notify(f"the finder learned from {listed(seen)}, so these figures are too hopeful")
        return evaluation

    def score(self, images: ImagesLike, marks: Any) -> float:
        """Return minus the mean distance in pixels from tracings to their nearest fits, of any status."""
        with collected_notices():
            return -float(np.nanmean(self.evaluate(images, marks).errors))

    def tracings_sheet(self) -> NDArray[np.uint8]:
        """Return an RGB picture of up to 60 tracings on their images, the odd ones first. It needs `fit`."""
        if not hasattr(self, "_review"):
            raise InputError("a finder has its tracings only after fit; they are not saved with it")
        return self._review.sheet()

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

    def _traced(
        self, images: ImagesLike, marks: Any, ends: EndsLike, in_order: bool, skip_bad: bool
    ) -> tuple[Outlines, list[Picture]]:
        """Return the tracings, and the picture of each."""
        pictures = self._pictures(images)
        if isinstance(marks, str | os.PathLike):
            outlines = read_tracings_of(images, marks, ends=ends, skip_bad=skip_bad)
        else:
            outlines = as_tracings(marks, ends)
        outlines, pictures = paired(marks, pictures, outlines, in_order, skip_bad)
        return as_seen(outlines, pictures), pictures

    def _pictures(self, images: ImagesLike, slices: Any = None) -> list[Picture]:
        return with_pages(as_pictures(images), slices, self.channels)

    def _fitted(self) -> TrainedFinder:
        if not hasattr(self, "_trained"):
            raise not_fitted("the finder has not been trained: call fit first")
        return self._trained


def _odd_in_words(odd: dict[str, str], count: int) -> str:
    by_reason: dict[str, list[str]] = {}
    for name, reason in odd.items():
        by_reason.setdefault(reason, []).append(name)
    some = [f"in {listed(names)}, {reason}" for reason, names in by_reason.items()][:_MOST_REASONS]
    more = "; and so on" if len(by_reason) > len(some) else ""
    return f"check {len(odd):,} of the {count:,} tracings, which were all used: {'; '.join(some)}{more}"


def _seed_of(random_state: RandomState) -> int:
    if isinstance(random_state, Integral):
        return whole_number("random_state", random_state, 0, 2**32 - 1)
    return int(as_generator(random_state).integers(2**32))
