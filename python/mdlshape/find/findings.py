"""The results of a finder on a set of images: marks, statuses, scores and masks."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from .._support.arguments import whole_number
from .._support.atomic import PathLike
from .._support.rows import Rows
from ..correspondence.procrustes import as_xy
from ..errors import InputError, listed, notify
from ..estimator import ShapeModel
from ..reading.images.collection import Picture
from ..reading.records import Scale
from ..reading.units import common_unit, scale_factors
from ..specimens.frames import UPRIGHT
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Parts, check_part_names
from ..specimens.table import as_frame
from .geometry import covered
from .locating import ImageResult
from .tracings import with_parts_of
from .writing import write_findings

if TYPE_CHECKING:
    from pandas import DataFrame

STATUSES = ("found", "doubtful", "absent", "unreadable")


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """The fits, and whether to believe them. There is a row for each object, and at least one for each image.

    Attributes:
        marks: (rows, marks, 2): x, y in pixels, through all parts. Where the object is absent they mean
            nothing, and where the file could not be read they are NaN.
        status: (rows,): "found", "doubtful" (found, but worth a look), "absent" or "unreadable".
        confidence: (rows,): the chance that the fit is right.
        expected_error: (rows,): the mean distance in pixels from the true marks, if the fit is of the object.
        mark_errors: (rows, marks): the same for each mark, or NaN if the finder cannot tell.
        mark_bounds: (rows, marks): the distance in pixels within which the true mark lies in 95% of cases.
        missing: (rows, marks): whether the mark is hidden or hopeless, so that its place is only a guess.
        images: (rows,): the index of each row's image.
        objects: (rows,): each object's number, from 1. It stays the same through the frames of a stack.
        image_shapes: (rows, 2): height and width.
        pictures: The name and source of each row's image.
        spacings: The size of its pixels, or None.
        model: The finder's shape model.
        numbered: Whether an image may have several objects, so that names and masks carry their numbers.
    """

    marks: Floats
    status: NDArray[np.str_]
    confidence: Floats
    expected_error: Floats
    mark_errors: Floats
    mark_bounds: Floats
    missing: NDArray[np.bool_]
    images: Rows
    objects: Rows
    image_shapes: Rows
    pictures: list[Picture]
    spacings: list[Scale | None]
    model: ShapeModel
    numbered: bool

    @classmethod
    def of(cls, outcomes: list[ImageResult], pictures: list[Picture], model: ShapeModel, every: bool) -> Self:
        """Return the outcomes of a search of these pictures."""
        rows = [(i, number, fit) for i, each in enumerate(outcomes) for number, fit in each.fits.items()]
        images, objects, fits = zip(*rows, strict=True)
        shapes, status, confidence, error = (np.array([fit[field] for fit in fits]) for field in range(4))
        errors, bounds, missing = np.empty(shapes.shape), np.empty(shapes.shape), np.empty(shapes.shape, bool)
        for row, fit in enumerate(fits):
            errors[row], bounds[row], missing[row] = fit.mark_errors, fit.mark_bounds, fit.missing
        return cls(
            marks=model.parts_.repeated(model.parts_.once(as_xy(shapes))),
            status=status,
            confidence=confidence,
            expected_error=error,
            mark_errors=errors,
            mark_bounds=bounds,
            missing=missing,
            images=np.array(images),
            objects=np.array(objects),
            image_shapes=np.array([outcomes[i].size for i in images]),
            pictures=[pictures[i] for i in images],
            spacings=[outcomes[i].scale for i in images],
            model=model,
            numbered=every or len(rows) > len(pictures),
        )

    @property
    def names(self) -> list[str]:
        """Each file's stem, key or index; then any page of a stack, and any object's number."""
        return [
            f"{picture.name}_{number}" if self.numbered and number else picture.name
            for picture, number in zip(self.pictures, self.objects, strict=True)
        ]

    @property
    def labels(self) -> list[str] | None:
        """The name of each file's folder, if they differ."""
        folders = [picture.path.absolute().parent.name if picture.path else "" for picture in self.pictures]
        return folders if len(set(folders)) > 1 else None

    @property
    def parts(self) -> Parts:
        """From each part's name to its slice of the marks."""
        return self.model.parts_

    @property
    def closed(self) -> bool:
        """Whether the last mark of the first part joins its first."""
        return self.parts.each[0].closed

    @cached_property
    def found(self) -> NDArray[np.bool_]:
        """(rows,): whether the object is there."""
        return np.isin(self.status, STATUSES[:2])

    @cached_property
    def outlines(self) -> Outlines:
        """The objects that were found, with their names and labels, in the unit of their images' spacing.

        Loose landmarks that are `missing` are NaN, which a shape model then estimates.
        """
        whole, unknown = self._whole_outlines, np.isnan(self.known_marks[self.found]).reshape(-1, 2)
        return replace(whole, points=np.where(unknown, np.nan, whole.points)) if unknown.any() else whole

    @cached_property
    def known_marks(self) -> Floats:
        """`marks`, with NaN for the loose landmarks that are `missing`. A curve has no gaps."""
        unknown = np.zeros_like(self.missing)
        unknown[:, self.parts.loose] = self.missing[:, self.parts.loose]
        # A specimen keeps the three surest, which a shape model needs to place it.
        np.put_along_axis(unknown, np.lexsort((self.mark_errors, unknown))[:, :3], False, 1)
        return np.where(unknown[..., None], np.nan, self.marks)

    @cached_property
    def _whole_outlines(self) -> Outlines:
        rows, names, labels = np.flatnonzero(self.found), self.names, self.labels
        scales = [self.spacings[row] for row in rows]
        unit = common_unit({self.spacings[row]: self.pictures[row].path for row in rows})
        factors, _, unscaled = scale_factors(scales, unit)
        if unscaled.any():
            bare = [names[row] for row in rows[unscaled]]
            notify(f"specimens that have no scale are modelled, but have no size: {listed(bare)}")
        known: dict[str, Any] = {"scales": factors, "unit": unit.name, "unscaled": unscaled}
        if len(self.parts) == len(self.parts.curves) == 1:
            known["closed"] = self.closed
        marks, heights = self.marks[rows] * factors[:, None], self.image_shapes[rows, 0].astype(float)
        specimens = Outlines.from_arrays(
            marks,
            [names[row] for row in rows],
            labels and [labels[row] for row in rows],
            y_down=True,
            image_heights=heights,
            **known,
        )
        frames = replace(specimens.frames, traced_on=np.full(len(rows), UPRIGHT, np.int8))
        return with_parts_of(replace(specimens, frames=frames), marks, self.parts)

    @property
    def scores(self) -> Floats:
        """(rows, modes): the shapes' scores in the model, and NaN where nothing was found."""
        return self._projected[1]

    @property
    def sizes(self) -> Floats:
        """(rows,): centroid sizes in the unit of `outlines`, and NaN where nothing was found."""
        return self._projected[0]

    @property
    def table(self) -> "DataFrame":
        """What `write` puts in `scores.csv`, indexed by name."""
        return as_frame(self.table_columns())

    def table_columns(self) -> dict[str, Any]:
        """Return the columns of `table`, without pandas."""
        columns: dict[str, Any] = {"name": self.names} | ({"label": self.labels} if self.labels else {})
        if self.numbered:
            columns |= {"image": [picture.name for picture in self.pictures], "object": self.objects}
        if any(picture.page is not None for picture in self.pictures):
            columns["frame"] = np.array([1 + (picture.page or 0) for picture in self.pictures])
        columns |= {"status": self.status.tolist(), "confidence": self.confidence}
        columns |= {"expected_error": np.where(self.found, self.expected_error, np.nan)}
        if self.missing[self.found].any():
            columns["missing_marks"] = np.where(self.found, self.missing.sum(1), 0)
        columns["size"] = self.sizes
        if unit := self.outlines.unit:
            columns["length_unit"] = [unit] * len(self)
        return columns | dict(zip(self.model.get_feature_names_out(), self.scores.T, strict=True))

    @property
    def mark_table(self) -> "DataFrame":
        """A row for each mark that was found: its place and errors in pixels, and whether it is missing."""
        from pandas import DataFrame

        return DataFrame(self.mark_columns())

    def mark_columns(self, rows: Rows | None = None) -> dict[str, Any]:
        """Return the columns of `mark_table` without pandas, or those of some rows."""
        rows, names = np.flatnonzero(self.found) if rows is None else rows, self.names
        return {
            "name": [names[row] for row in rows for _ in range(self.parts.mark_count)],
            "mark": self.parts.mark_names * len(rows),
            "column": self.marks[rows, :, 0].ravel(),
            "row": self.marks[rows, :, 1].ravel(),
            "expected_error": self.mark_errors[rows].ravel(),
            "distance_95": self.mark_bounds[rows].ravel(),
            "missing": self.missing[rows].ravel(),
        }

    def rows_of(self, image: int) -> Rows:
        """Return the rows of one image."""
        image = whole_number("the image", image, 0, self.images[-1])
        return np.arange(*np.searchsorted(self.images, (image, image + 1)))

    def mask(self, which: int, part: str | None = None) -> NDArray[np.bool_]:
        """Return (height, width): the pixels inside the curves of row `which`, or of its one `part`.

        A straight line closes an open curve.
        """
        return self._painted([which], part) > 0

    def label_image(self, image: int, part: str | None = None) -> NDArray[np.int32]:
        """Return (height, width): the number of the object at each pixel of an image, and 0 for none.

        `image` is its index. With `part`, only that curve of each object is filled.
        """
        return self._painted(self.rows_of(image), part)

    def write(
        self,
        folder: PathLike,
        formats: str | Iterable[str] = "csv",
        *,
        masks: bool = True,
        overlays: bool = True,
        threads: int | None = None,
        inputs: Iterable[PathLike] = (),
        overwrite: bool = False,
    ) -> None:
        """Write `scores.csv`, the marks found, `masks/`, `overlays/` and `contact_sheet.jpg`; all or none.

        Args:
            folder: Made if it is missing.
            formats: Of the marks: any of "csv", "tps", "imagej", "deeplabcut" and "dlib".
            masks: Whether to write a mask of each curve for each image that could be read.
            overlays: Whether to write each such image with its outlines drawn on it, and the contact sheet.
            threads: At most this many; by default all cores.
            inputs: Files besides the images that must not be replaced.
            overwrite: Whether to replace files that this method did not write, or that have been changed.
        """
        write_findings(self, folder, formats, masks, overlays, threads, inputs, overwrite)

    def summary(self) -> str:
        """Return how many rows have each status, in words."""
        counts = {status: np.sum(self.status == status) for status in STATUSES}
        return ", ".join(f"{count:,} {status}" for status, count in counts.items() if count)

    def __len__(self) -> int:
        return len(self.pictures)

    def __repr__(self) -> str:
        return f"<Findings: {self.summary()}>"

    @cached_property
    def _projected(self) -> tuple[Floats, Floats]:
        sizes, scores = np.full(len(self), np.nan), np.full((len(self), len(self.model.components_)), np.nan)
        if self.found.any():
            projection = self.model.project(self._whole_outlines)
            sizes[self.found], scores[self.found] = projection.sizes, projection.scores
        return sizes, scores

    def _painted(self, rows: Any, part: str | None) -> NDArray[np.int32]:
        """Where objects overlap, the pixel goes to the surer one."""
        if part is not None:
            check_part_names([part], self.parts, "the request")
        curves = [each for each in self.parts.curves if part in (None, each.name)]
        if not curves:
            raise InputError("loose landmarks enclose nothing, so they have no mask")
        labels = np.zeros(self.image_shapes[rows[0]], np.int32)
        for row in sorted((row for row in rows if self.found[row]), key=lambda row: self.confidence[row]):
            box, shares = covered([self.marks[row, each.marks] for each in curves], labels.shape, 6)
            labels[box][shares > 127] = self.objects[row]
        return labels
