"""Laying tracings on their images, where their coordinates may not be the pixels of the upright image.

Programs differ in whether they obey an orientation tag, and some write lengths. So each way in which the
coordinates could be meant is tried, and the one is taken that puts the points on the images' edges.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._support.rows import spread_rows
from ...errors import InputError, Question, notify
from ...specimens.frames import CALIBRATED, EITHER, LENGTHS, STORED, UPRIGHT, Frames
from ...specimens.outlines import Outlines
from ...specimens.packing import Floats
from ..options import option
from ..units import PIXELS, in_unit
from .collection import Picture
from .orientation import turned_pair, turning
from .page import Geometry, Raster
from .specimen_images import pixels_of

_IMAGES_JUDGED = 8
_POINTS_JUDGED = 64
_REACH = 0.02  # of the specimen's size: about how far from a feature a click lands
_PLAINLY_MORE = 1.5  # times the contrast. Wrong ways differ from each other by less.
_STRAY_SHARE = 0.02  # of the points. Nobody clicks outside an image, but an estimate may lie there.
_IN_PLACE = np.zeros((1, 2))
_ASIDE = 0.15 * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])  # of the size: places that are surely wrong
_PARALLEL = 0.99  # the cosine of 8 degrees
_THICKEST_SLICE = 10  # mm

_AS_SHOWN = "the pixels of the upright images"
_AS_STORED = "the pixels of the images as they are stored, before they are turned upright"
_IN_PATIENT = "places in the patient"


class _Choice(NamedTuple):
    """The ways in which some tracings could be meant.

    Attributes:
        is_stated: Whether the format says that the first is right, so that only the images can overrule it.
        needs_proof: Whether none of them need be right.
    """

    ways: tuple[str, ...]
    is_stated: bool
    needs_proof: bool


def laid_on(outlines: Outlines, pictures: Sequence[Picture]) -> Outlines:
    """Return the same points, with frames that lead to the pixels of each one's upright picture.

    The set itself is returned if its frames do so already. A picture that cannot be read is passed over.
    """
    frames, bases = outlines.frames, outlines.frames.filled("traced_on")
    if (bases == UPRIGHT).all():
        return outlines
    known = {id(picture): picture for picture in pictures}
    geometries = {key: _geometry(picture) for key, picture in known.items()}
    are_pixels = frames.to_patient is None and not np.isin(bases, (LENGTHS, CALIBRATED)).any()
    any_turned = any(geometry.orientation != 1 for geometry in geometries.values() if geometry)
    if are_pixels and frames.orientations is None and not any_turned:
        return outlines

    maps: dict[int, dict[str, Floats]] = {}
    choices: dict[_Choice, list[int]] = {}
    sizes = frames.image_sizes.copy()
    for row, picture in enumerate(pictures):
        if geometry := geometries[id(picture)]:
            maps[row], choice = _ways(outlines, row, geometry, picture)
            if maps[row]:
                choices.setdefault(choice, []).append(row)
                sizes[row] = geometry.size
    chosen: dict[int, Floats] = {}
    for choice, rows in choices.items():
        way = _likeliest(choice, _Trial(outlines, pictures, maps, sizes, rows))
        chosen |= {row: maps[row][way] for row in rows}
    return replace(outlines, frames=_with_maps(frames, chosen, sizes))


def as_seen(outlines: Outlines, pictures: Sequence[Picture]) -> Outlines:
    """Return `laid_on`, with the points moved too, so that x and y run as in the upright pictures."""
    if (laid := laid_on(outlines, pictures)) is outlines:
        return outlines
    frames, rows = laid.frames, range(len(laid))
    sides = 1 / np.linalg.norm([frames.pixels_per_unit(row) for row in rows], axis=2)

    def moved(points: Floats, row: int) -> Floats:
        return frames.to_pixels(points, row, np.nan_to_num(frames.image_sizes[row, 1])) * sides[row]

    points = np.concatenate([moved(_points(laid, row), row) for row in rows])
    landmarks = None if laid.landmarks is None else np.array(list(map(moved, laid.landmarks, rows)))
    plain = Frames.of(
        len(laid), y_down=True, unit=frames.unit, unscaled=frames.unscaled, scales=sides.round(12)
    )
    plain = replace(plain, image_sizes=frames.image_sizes, traced_on=frames.traced_on)
    return replace(laid, points=points, landmarks=landmarks, frames=plain)


def _geometry(picture: Picture) -> Geometry | None:
    with suppress(InputError):
        return picture.geometry()
    return None


def _points(outlines: Outlines, row: int) -> Floats:
    first, end = outlines.offsets[[row * len(outlines.parts), (row + 1) * len(outlines.parts)]]
    return outlines.points[first:end]


def _with_maps(frames: Frames, chosen: dict[int, Floats], sizes: Floats) -> Frames:
    """Return the frames with (3, 3) maps from the points of some rows to their upright pixels."""
    rows, matrices = list(chosen), np.reshape(list(chosen.values()), (-1, 3, 3))
    spacings, maps, from_bottom = frames.spacings.copy(), frames.maps.copy(), frames.from_bottom.copy()
    spacings[rows] = 1 / np.linalg.norm(matrices[:, :2, :2], axis=1)
    maps[rows], from_bottom[rows] = matrices[:, :2], False
    maps[rows, :, :2] *= spacings[rows, None]
    upright = np.full(len(frames), UPRIGHT, np.int8)
    return Frames(spacings, maps, from_bottom, sizes, frames.unscaled, frames.unit, frames.y_down, upright)


def _ways(
    outlines: Outlines, row: int, image: Geometry, picture: Picture
) -> tuple[dict[str, Floats], _Choice]:
    """Return the different (3, 3) maps that may lead from a specimen's points to its upright pixels."""
    frames = outlines.frames
    basis, plane = frames.filled("traced_on")[row], frames.filled("to_patient")[row]
    ways: dict[str, Floats] = {}
    if basis in (EITHER, LENGTHS) and image.to_patient and np.isfinite(plane).all():
        through = _through_patient(
            plane, np.reshape(image.to_patient, (3, 3)), _points(outlines, row), frames, row
        )
        if through is not None:
            ways[_IN_PATIENT] = through
        elif basis == LENGTHS:
            raise InputError(f"{outlines.describe(row)} does not lie in the plane of {picture}")
    if basis != LENGTHS or not ways:
        ways |= _in_pixels_or_lengths(frames, row, image)
    distinct: dict[str, Floats] = {}
    for name, matrix in ways.items():
        if not any(np.allclose(matrix, other, rtol=1e-4, atol=0.01) for other in distinct.values()):
            distinct[name] = matrix
    # Lengths may be counted from anywhere, unless they are those of pixels that are one unit wide.
    is_unit = len(distinct) < len(ways) and np.isnan(plane).all()
    needs_proof = basis == LENGTHS and _IN_PATIENT not in ways and not is_unit
    # Python's arrays have been documented as upright, and have no option to say otherwise.
    is_stated = (
        _IN_PATIENT in ways or not outlines.sources or (basis == CALIBRATED and image.orientation == 1)
    )
    return distinct, _Choice(tuple(distinct), bool(is_stated and not needs_proof), bool(needs_proof))


def _in_pixels_or_lengths(frames: Frames, row: int, image: Geometry) -> dict[str, Floats]:
    basis, own_size = frames.filled("traced_on")[row], frames.image_sizes[row]
    turns = {_AS_SHOWN: (1, 1), _AS_STORED: (int(frames.filled("orientations")[row]), image.orientation)}
    if basis in (UPRIGHT, STORED):
        del turns[_AS_STORED if basis == UPRIGHT else _AS_SHOWN]
    ways = {}
    for name, (own, theirs) in turns.items():
        size = turned_pair(image.size, theirs)
        if (abs(np.subtract(turned_pair(own_size, own), size)) >= 1).any():
            continue
        turn = turning(theirs, image.size) @ np.linalg.inv(turning(own, own_size))
        if (sides := _pixel_sides(frames, row, image)) is not None:
            to_pixels = np.diag(1 / np.append(turned_pair(sides, theirs), 1))
            ways[f"lengths along {name}"] = turn @ _from_top(frames, row, size[1], to_pixels)
        ways[name] = turn @ _from_top(frames, row, size[1], np.eye(3))
    return ways


def _from_top(frames: Frames, row: int, height: float, to_pixels: Floats) -> Floats:
    """Return a specimen's own (3, 3) map, then `to_pixels`, with the rows counted from the top."""
    matrix = to_pixels @ np.vstack([frames.maps[row], (0, 0, 1)]) / (*frames.spacings[row], 1)
    return (
        np.array([(1, 0, 0), (0, -1, height - 1), (0, 0, 1)]) @ matrix if frames.from_bottom[row] else matrix
    )


def _pixel_sides(frames: Frames, row: int, image: Geometry) -> Floats | None:
    """Return the width and height of an image's pixels in a file's own numbers, if those may be lengths."""
    basis, scale = frames.filled("traced_on")[row], image.scale
    if basis not in (LENGTHS, CALIBRATED) or not scale or scale.unit in (None, PIXELS):
        return None
    if basis == CALIBRATED:
        return np.array([scale.x, scale.y])
    with suppress(InputError):
        return (
            in_unit(1, scale.unit or "", frames.unit or "")
            * np.array([scale.x, scale.y])
            / frames.spacings[row]
        )
    return None


def _through_patient(own: Floats, image: Floats, points: Floats, frames: Frames, row: int) -> Floats | None:
    """Return the map to an image's pixels by way of the patient, or None if the points lie off its plane."""
    to_patient = own @ _from_top(frames, row, frames.image_sizes[row, 1], np.eye(3))
    normals = np.cross([own[:, 0], image[:, 0]], [own[:, 1], image[:, 1]])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-300)
    middle = to_patient @ (*np.nanmean(points, 0), 1)
    if abs(normals[0] @ normals[1]) < _PARALLEL or abs((middle - image[:, 2]) @ normals[1]) > _THICKEST_SLICE:
        return None
    to_patient[:, 2] -= image[:, 2]
    return np.vstack([np.linalg.pinv(image[:, :2]) @ to_patient, (0, 0, 1)])


class _Trial(NamedTuple):
    """The `rows` of a set that share a choice, with each one's maps and the (specimens, 2) image sizes."""

    outlines: Outlines
    pictures: Sequence[Picture]
    maps: dict[int, dict[str, Floats]]
    sizes: Floats
    rows: list[int]

    def pixels(self, row: int, way: str) -> Floats:
        """Return some of a specimen's points as the (n, 2) columns and rows that a way makes of them."""
        points, matrix = _points(self.outlines, row), self.maps[row][way]
        points = points[np.isfinite(points[:, 0])]
        return points[spread_rows(len(points), _POINTS_JUDGED)] @ matrix[:2, :2].T + matrix[:2, 2]

    def share_inside(self, way: str) -> float:
        """Return the share of the points that a way puts within their images."""
        middles = (self.sizes - 1) / 2
        inside = [
            (abs(self.pixels(row, way) - middles[row]) <= middles[row] + 1.5).all(1) for row in self.rows
        ]
        return float(np.concatenate(inside).mean())

    def contrasts(self, ways: Sequence[str], shifts: Floats) -> Floats:
        """Return (images, ways, shifts): the contrast at the points, when moved by shares of their size."""
        found = []
        for row in np.take(self.rows, spread_rows(len(self.rows), _IMAGES_JUDGED)).tolist():
            with suppress(InputError):
                image = pixels_of(self.pictures[row])
                for points in (self.pixels(row, way) for way in ways):
                    found += [
                        _contrast(image, points + shift * np.ptp(points, axis=0).max()) for shift in shifts
                    ]
        values = np.reshape(found, (-1, len(ways), len(shifts)))
        # On a blank ground the ratio of two contrasts would be that of its noise.
        return values + 0.05 * values.max(axis=(1, 2), keepdims=True) + 1e-30


def _contrast(image: Raster, points: Floats) -> float:
    """Return how much an image varies round (n, 2) points, on average."""
    steps = np.linspace(-1, 1, 5) * max(2, _REACH * np.ptp(points, axis=0).max())
    columns, rows = (
        np.rint(points[:, axis, None] + steps).clip(0, image.shape[1 - axis] - 1).astype(int)
        for axis in (0, 1)
    )
    patches = np.nan_to_num(image[rows[:, :, None], columns[:, None]].astype(float), posinf=0, neginf=0)
    return float(patches.std(axis=(1, 2)).mean())


def _likeliest(choice: _Choice, trial: _Trial) -> str:
    if len(choice.ways) == 1 and not choice.needs_proof:
        return choice.ways[0]
    shares = [trial.share_inside(way) for way in choice.ways]
    ways = [
        way for way, share in zip(choice.ways, shares, strict=True) if share >= max(shares) - _STRAY_SHARE
    ]
    way = ways[0] if len(ways) == 1 and not choice.needs_proof else _on_edges(ways, trial, choice.needs_proof)
    if way is None and not (choice.is_stated and choice.ways[0] in ways):
        raise _question(choice, trial)
    if way and way != (choice.ways[0] if choice.is_stated else _AS_SHOWN):
        notify(f"the coordinates of the tracings were read as {way}, since only so do they lie on the images")
    return way or choice.ways[0]


def _on_edges(ways: list[str], trial: _Trial, needs_proof: bool) -> str | None:
    """Return the way that finds plainly more contrast than every other, on nearly all the images."""
    logs = np.log(trial.contrasts(ways, np.vstack([_IN_PLACE, _ASIDE]) if needs_proof else _IN_PLACE))
    if not len(logs):
        return None
    best = int(logs[:, :, 0].mean(0).argmax())
    rivals = np.hstack([np.delete(logs[:, :, 0], best, axis=1), logs[:, best, 1:]])
    gains = logs[:, best, :1] - rivals
    is_plain = (gains.mean(0) > np.log(_PLAINLY_MORE)).all() and (gains > 0).all(1).mean() > 0.8
    return ways[best] if is_plain else None


def _question(choice: _Choice, trial: _Trial) -> InputError:
    who, picture = trial.outlines.describe(trial.rows[0]), trial.pictures[trial.rows[0]]
    if choice.needs_proof:
        return InputError(
            f"{who} is in {trial.outlines.unit or 'lengths'}, and its place among the pixels of {picture} is"
            " not known. Give the DICOM or NIfTI file that it was traced on, or coordinates in pixels"
        )
    return Question(
        f"{picture} or its tracing is stored turned or mirrored, which some programs undo and others do not,"
        f" and the images do not show which {who} needs. Give 'stored' if it was traced on the pixels as"
        " they are stored, as in ImageJ, or 'upright' if on the image as viewers show it, with"
        f" {option('traced_on')}",
        "traced_on",
    )
