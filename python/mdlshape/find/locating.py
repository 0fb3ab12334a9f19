"""Running a search over many images, and following objects from frame to frame."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from .._support.arguments import Progress
from ..errors import InputError, notify
from ..reading.images.collection import Picture
from ..reading.images.specimen_images import page_of
from ..reading.records import Scale
from .given_hints import GivenHints
from .hints import Detection, Hint, corners_or_blobs
from .images import search_image
from .tracking import CrowdTracker, HintTracker
from .trained import TrainedFinder


class ImageResult(NamedTuple):
    """One image's fits by their objects' numbers, its size and its spacing; or why it cannot be read."""

    fits: dict[int, Detection]
    size: tuple[int, ...]
    scale: Scale | None = None
    problem: str | None = None


def runs_of(pictures: list[Picture], track: bool | None) -> list[range]:
    """Return the runs of pictures that follow each other. By default those are the pages of each stack."""

    def run(i: int) -> object:
        if pictures[i].page is None:
            return -1 if track else i
        return i if track is False else pictures[i].source

    groups = (list(group) for _, group in groupby(range(len(pictures)), run))
    return [range(group[0], group[-1] + 1) for group in groups]


def in_threads(job: Callable[[Any], Any], items: Iterable[Any], threads: int) -> Generator[Any, None, None]:
    """Yield the job's result for each item. Its threads share this one's store of decoded images."""
    pool, context = ThreadPoolExecutor(threads), copy_context()
    try:
        yield from pool.map(lambda item: context.copy().run(job, item), items)
    finally:
        pool.shutdown(cancel_futures=True)


@dataclass
class SearchJob:
    """A finder, the images to search and the hints on them. `spacing` overrules that of the files."""

    trained: TrainedFinder
    pictures: list[Picture]
    runs: list[range]
    hints: GivenHints
    every: bool
    spacing: Scale | None
    outcomes: dict[int, ImageResult] = field(default_factory=dict)

    def run(self, threads: int, progress: Progress | None) -> list[ImageResult]:
        """Return each picture's outcome. Files that cannot be read are named in notices."""
        count = len(self.pictures)
        # A stack is decoded whole, so only one is searched at a time.
        if min(threads, len(self.runs)) == 1 or any(picture.page is not None for picture in self.pictures):
            steps = (step for run in self.runs for step in self._follow(run, threads))
        else:
            steps = in_threads(lambda run: list(self._follow(run, 1)), self.runs, threads)
        with closing(steps):
            for _ in steps:
                if progress:
                    progress(len(self.outcomes) / count)
        outcomes = [self.outcomes[i] for i in range(count)]
        problems = [outcome.problem for outcome in outcomes if outcome.problem]
        if len(problems) == count:
            raise InputError(
                f"no image could be read; for example, {problems[0]}" if count > 1 else problems[0]
            )
        for problem in problems:
            notify(f"left out {problem}")
        return outcomes

    def _follow(self, run: range, threads: int) -> Iterator[None]:
        """Search a run from its first hint to its end, and then from there back to its beginning."""
        first = next((i for i in run if i in self.hints.own), run.start)
        search = self.trained.search
        tracker = CrowdTracker(search, threads) if self.every else HintTracker(search, threads)
        self._search(first, tracker)
        yield
        if len(run) == 1:
            return
        later, earlier = range(first + 1, run.stop), range(first - 1, run.start - 1, -1)
        for way, its_tracker in (later, tracker), (earlier, tracker.twin()):
            for which in way:
                self._search(which, its_tracker)
                yield

    def _search(self, which: int, tracker: CrowdTracker | HintTracker) -> None:
        picture, trained = self.pictures[which], self.trained
        try:
            page = page_of(picture)
        except InputError as error:
            if not picture.path:
                raise
            nowhere = np.full_like(trained.search.mean, complex(np.nan, np.nan))
            nothing = Detection(nowhere, "unreadable", np.nan)
            self.outcomes[which] = ImageResult({0: nothing}, (0, 0), problem=str(error))
            return
        scale = self.spacing or page.scale
        heeded = scale if trained.heeds_spacing else None
        image = search_image(picture, page.pixels, heeded, trained.mix, trained.side)
        hints = self.hints.on(which, page.pixels.shape, image.from_pixels)
        if self.hints.detector:
            grey = image.view().grey
            # A corner or a blob may lie beside the object.
            places = corners_or_blobs(grey, self.hints.detector, *trained.search.sizes_in(grey.shape))
            hints = [Hint(places=places, slack=0.5)]
        fits = tracker.next(image, hints)
        if image.stretch is not None:
            fits = {number: fit._replace(shape=image.to_pixels(fit.shape)) for number, fit in fits.items()}
        self.outcomes[which] = ImageResult(fits, page.pixels.shape[:2], scale)
