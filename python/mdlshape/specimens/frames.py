"""The image frame of each specimen: the map from its coordinates to its image's pixels, and their unit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._support.arguments import one_of
from .._support.rows import Rows
from ..errors import InputError
from .packing import Floats

FRAME_ARGUMENTS = ("y_down", "unit", "unscaled", "scales", "pixel_centres", "image_heights", "image_widths")
"""What `Frames.of` takes, which `Outlines` also shows as properties."""

# What the "pixels" of a tracing are. Programs differ in whether they obey an image's orientation tag.
EITHER = 0  # those of the image as it is stored, or as it is shown upright
UPRIGHT = 1
STORED = 2
LENGTHS = 3  # no pixels at all, but lengths in the set's unit
CALIBRATED = 4  # as ImageJ measures: lengths if it knew the image's scale, and else pixels

_BY_SPECIMEN = ("spacings", "maps", "from_bottom", "image_sizes", "unscaled")
# Arrays that few sets need, and what None stands for in each row.
_OPTIONAL: dict[str, Any] = {
    "traced_on": np.int8(EITHER),
    "orientations": np.int8(1),
    "to_patient": np.full((3, 3), np.nan),
}


@dataclass(frozen=True, eq=False)
class Frames:
    """How each specimen of a set lies on its image, where the centre of the first pixel is (0, 0).

    Attributes:
        spacings: (specimens, 2): the size of a pixel along x and along y.
        maps: (specimens, 2, 3): the affine map from a point, divided by its spacing, to its column and row.
        from_bottom: (specimens,), true where that row is counted from the last. A TPS file counts so, and
            does not say how high its images are.
        image_sizes: (specimens, 2): the width and height in pixels, or NaN where the source does not say.
        unscaled: (specimens,), true of those that stay in pixels among others that have a scale.
        unit: That of the other specimens' points, or None for pixels and where the source does not say.
        y_down: True if figures show y downwards, False if upwards, and None where the source does not say.
        traced_on: (specimens,): `UPRIGHT`, `STORED`, `LENGTHS`, `CALIBRATED` or, as None means, `EITHER`.
        orientations: (specimens,): the EXIF code by which a mask was turned as it was read, or None for 1.
        to_patient: (specimens, 3, 3): the map from a column, a row and 1 to a place in the patient, in LPS
            millimetres. It is NaN or None where the source does not say.
    """

    spacings: Floats
    maps: Floats
    from_bottom: NDArray[np.bool_]
    image_sizes: Floats
    unscaled: NDArray[np.bool_]
    unit: str | None = None
    y_down: bool | None = None
    traced_on: NDArray[np.int8] | None = None
    orientations: NDArray[np.int8] | None = None
    to_patient: Floats | None = None

    def __post_init__(self) -> None:
        one_of("y_down", self.y_down, (None, False, True))
        shapes = [getattr(self, name).shape for name in _BY_SPECIMEN]
        shapes += [self.filled(name).shape for name in _OPTIONAL]
        if shapes != [(len(self), *shape) for shape in ((2,), (2, 3), (), (2,), (), (), (), (3, 3))]:
            raise InputError(f"the arrays of the image frames do not fit together: {shapes}")

    @classmethod
    def of(
        cls,
        count: int,
        *,
        y_down: bool | None = None,
        unit: str | None = None,
        unscaled: ArrayLike | None = None,
        scales: ArrayLike | None = None,
        pixel_centres: ArrayLike | None = None,
        image_heights: ArrayLike | None = None,
        image_widths: ArrayLike | None = None,
    ) -> "Frames":
        """Return the frames of upright specimens, from the properties of `Outlines` that have these names."""
        factors = _given("scales", scales, (count, 2), 1)
        heights = _given("image_heights", image_heights, (count,), np.nan)
        widths = _given("image_widths", image_widths, (count,), np.nan)
        if not (factors.all() and heights.all() and widths.all()):
            raise InputError("scales and the sides of images must be numbers, none of them zero")
        maps = np.zeros((count, 2, 3))
        maps[:, [0, 1], [0, 1]] = np.sign(factors)
        maps[:, :, 2] -= _given("pixel_centres", pixel_centres, (count,), 0)[:, None]
        return cls(
            spacings=abs(factors),
            maps=maps,
            from_bottom=(factors[:, 1] < 0) != (y_down is False),
            image_sizes=np.column_stack([widths, heights]),
            unscaled=_given("unscaled", unscaled, (count,), 0) != 0,
            unit=unit,
            y_down=y_down,
        )

    @classmethod
    def stacked(cls, sets: Sequence["Frames"]) -> "Frames":
        """Return the frames of several sets as one, with the first one's `unit` and `y_down`."""
        arrays: dict[str, Any] = {n: np.concatenate([getattr(one, n) for one in sets]) for n in _BY_SPECIMEN}
        for name in _OPTIONAL:
            if any(getattr(one, name) is not None for one in sets):
                arrays[name] = np.concatenate([one.filled(name) for one in sets])
        return replace(sets[0], **arrays)

    def __len__(self) -> int:
        return len(self.spacings)

    def __getitem__(self, rows: Rows) -> "Frames":
        arrays = {name: getattr(self, name) for name in (*_BY_SPECIMEN, *_OPTIONAL)}
        return replace(self, **{name: array[rows] for name, array in arrays.items() if array is not None})

    def filled(self, name: str) -> NDArray[Any]:
        """Return `traced_on`, `orientations` or `to_patient` with a row for each specimen, even if None."""
        if (array := getattr(self, name)) is not None:
            return array
        return np.broadcast_to(_OPTIONAL[name], (len(self), *np.shape(_OPTIONAL[name])))

    def to_pixels(self, points: Floats, row: int, height: float) -> Floats:
        """Return (n, 2) points of one specimen as the columns and rows of its image, of this height."""
        pixels = points / self.spacings[row] @ self.maps[row, :, :2].T + self.maps[row, :, 2]
        if self.from_bottom[row]:
            pixels[:, 1] = height - 1 - pixels[:, 1]
        return pixels

    def pixels_per_unit(self, row: int) -> Floats:
        """Return the (2, 2) linear part of `to_pixels`."""
        linear = self.maps[row, :, :2] / self.spacings[row]
        return linear * [[1], [-1]] if self.from_bottom[row] else linear

    def negated(self, signs: ArrayLike) -> "Frames":
        """Return the frames in which points stay on their images when multiplied by (specimens, 2) signs."""
        maps = self.maps.copy()
        maps[:, :, :2] *= np.broadcast_to(signs, (len(self), 2))[:, None]
        return replace(self, maps=maps)

    def with_y_down(self, y_down: bool | None) -> "Frames":
        """Return the frames of the same numbers, if their source had said that y points this way."""
        reversed_rows = (self.y_down is False) != (y_down is False)
        return replace(self, from_bottom=self.from_bottom != reversed_rows, y_down=y_down)


def _given(name: str, values: ArrayLike | None, shape: tuple[int, ...], default: float) -> Floats:
    if values is None:
        return np.full(shape, default, float)
    array = np.asarray(values)
    if array.shape != shape or array.dtype.kind not in "biuf":
        raise InputError(f"there are {shape[0]} outlines, so {name} must be {shape} numbers")
    return array.astype(float)
