"""The scale of a photograph, from a chequered bar or from the ticks of a ruler."""

import cmath
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..._core import photo
from ...specimens.packing import Floats
from ...specimens.photographs import Ruler
from .division import Division
from .view import Bytes, View

FINEST = "a ruler's finest divisions"

_DIRECTIONS = 6  # that are tried. A ruler's is nearly always the first or the second
_TRIED = 10  # runs of marks of each kind that are looked at closely, in each direction
_ROWS_A_DIVISION, _DIVISIONS_ACROSS = 6, 10  # of the strip that is looked at, to each side
_MOST_COLUMNS = 650
_MOST_WAVES = 81  # of that strip. A longer one would drift off the ticks
_MOST_TILT = math.radians(8)  # between the marks and the normal of the line that found them
# The most that marks may stray from even spacing, and from straight lines, as shares of a division. The teeth
# of a leaf and the bristles of a wing stray further.
_SQUARE_SCATTER, _TICK_SCATTER, _CROOKED = 0.04, 0.025, 0.02
_LENS = 9e-6  # times the square of their number: what a lens adds to that of ticks, along a ruler of 300
_PIXEL_SCATTER = 0.1  # pixels, that sampling adds
_SQUARE_MISS = 0.012  # of a square, once its edges are measured closely
_FINEST_TICKS = 2.5  # pixels apart. Closer ones may be the moire of ticks that are closer still
_FINEST_SHORT_RUN = 8  # pixels apart, likewise: a ruler with such fine ticks has more than a few
_SLENDER = 3  # A tick is at least so many times as long as it is wide.
_BARS, _RESOLVED = 0.42, 12  # Marks that fill so much of a period of so many pixels are bars, and not ticks.
# The ticks of a short run are at least so many levels deep, unlike veins. They and their gaps vary by less
# than a share of that, unlike the patches of a colour card.
_SHORT_RUN_DEPTH, _SHORT_RUN_VARIATION = 50, 0.1
_LONGEST_SQUARE = 3  # times its width. Longer ones are ticks that are as wide as their gaps
_PLAIN_SQUARES, _PLAIN_TICKS = 4, 25  # divisions. Nothing but a ruler has so many that stand a close look
_SAME_SPACING = 1.3  # Ticks are the same as those of another photograph if they are within this factor.
_FINEST_SQUARE = 0.005  # metres. A finer division is one between ticks, on a card that has both
# The counts of ticks from one longest tick to the next, on rulers that number centimetres and inches.
_NUMBERED = {0.01: (2, 10, 20), 0.0254: (2, 4, 8, 10, 16, 32)}
_GRADES = (32, 20, 16, 10, 8, 5, 4, 2)


@dataclass(frozen=True, eq=False)
class Graduation:
    """Evenly spaced marks that have stood a close look.

    Attributes:
        ends: (2, 2): the first mark and the last, in the upright image.
        grade: Each so manyth tick is longer than all the others, or 1 if none is.
        first_long: How many divisions along the first of those lies.
    """

    ends: Floats
    divisions: int
    are_squares: bool
    grade: int = 1
    first_long: float = 0

    def as_ruler(self, division: Division) -> Ruler:
        """Return the ruler, given the length of its smallest division or of its numbered ones."""
        size, unit = division
        if self.are_squares:
            return Ruler(self.ends, self.divisions, self.divisions * size, unit, "the squares of a scale bar")
        if self.grade not in _NUMBERED.get(round(division.metres, 6), ()):
            return Ruler(self.ends, self.divisions, self.divisions * size, unit, FINEST)
        count = int((self.divisions - self.first_long) / self.grade)
        shares = np.array([[self.first_long], [self.first_long + count * self.grade]]) / self.divisions
        ends = self.ends[0] + shares * (self.ends[1] - self.ends[0])
        return Ruler(ends, count, count * size, unit, f"a ruler's divisions of {self.grade} ticks")

    @property
    def spacing(self) -> float:
        """The pixels from one mark to the next."""
        return float(np.linalg.norm(self.ends[1] - self.ends[0])) / self.divisions

    @property
    def is_plain(self) -> bool:
        """Whether there are too many marks for anything but a ruler."""
        return self.divisions >= (_PLAIN_SQUARES if self.are_squares else _PLAIN_TICKS)


def find_graduation(view: View, differs: Bytes, division: Division | None) -> Graduation | None:
    """Return the marks that are likeliest to be a ruler with such a division, if there are any.

    With no division the ruler is only to be passed over, and the search is brief.
    """
    directions, division = (_DIRECTIONS, division) if division else (1, Division(10, "mm"))
    pixels, overview, busy = photo.Pixels(view.pixels), photo.Pixels(view.overview), photo.dilated(differs, 3)
    wants_squares = division.metres >= _FINEST_SQUARE
    found: list[Graduation] = []
    for angle in photo.straight_directions(overview, busy, directions):
        for for_squares in wants_squares, not wants_squares:
            search = partial(photo.marks_along, pixels, overview, view.factor, busy)
            for marks in _likeliest([*search(angle, for_squares), *search(angle + math.pi / 2, for_squares)]):
                if graduation := _examined(marks, view):
                    if graduation.is_plain and _suits(graduation, division):
                        return graduation
                    found.append(graduation)
        if any(marks.is_plain for marks in found):
            break

    def merit(marks: Graduation) -> tuple[bool, bool, float]:
        return marks.is_plain, marks.are_squares == wants_squares, np.ptp(marks.ends, axis=0).max()

    return max(found, key=merit, default=None)


def agreed(graduations: Sequence[Graduation | None]) -> list[Graduation | None]:
    """Return the marks of each photograph of a set, less those that the others give reason to doubt."""
    found = [marks for marks in graduations if marks]
    ticks = [marks for marks in found if not marks.are_squares]
    grade = max(statistics.multimode(marks.grade for marks in ticks), default=1)
    spacings = np.array([marks.spacing for marks in ticks if marks.grade == grade])

    def is_usual(marks: Graduation) -> bool:
        alike = [other.divisions for other in found if other.are_squares == marks.are_squares]
        return 2 * len(alike) >= len(graduations) and marks.divisions > 0.6 * statistics.median(alike)

    def checked(marks: Graduation | None) -> Graduation | None:
        if not marks or not (marks.is_plain or is_usual(marks)):
            return None
        if marks.are_squares or marks.grade == grade:
            return marks
        # Either the long ticks were missed, or the finest were blurred and coarser ones passed for them.
        is_alike = abs(np.log(spacings / marks.spacing)).min() < np.log(_SAME_SPACING)
        return replace(marks, grade=grade, first_long=0) if is_alike and marks.divisions >= grade else None

    return list(map(checked, graduations))


def _suits(marks: Graduation, division: Division) -> bool:
    """A ruler may have inches along one edge and centimetres along the other."""
    return marks.grade not in ((5, 10, 20) if division.unit == "in" else (4, 8, 16, 32))


def _likeliest(runs: list[photo.Marks]) -> list[photo.Marks]:
    """Return the longest even runs. Many lines cross one ruler, and the best two stand for them all."""
    chosen: list[photo.Marks] = []
    for marks in sorted(filter(_is_even, runs), key=lambda marks: (-marks.divisions, marks.scatter)):
        if sum(_are_alike(marks, other) for other in chosen) < 2:
            chosen.append(marks)
        if len(chosen) == _TRIED:
            break
    return chosen


def _is_even(marks: photo.Marks) -> bool:
    if marks.are_squares:
        return marks.scatter < _SQUARE_SCATTER
    spacing = abs(marks.last - marks.first) / marks.divisions
    if spacing < (_FINEST_TICKS if marks.divisions >= _PLAIN_TICKS else _FINEST_SHORT_RUN):
        return False
    return marks.scatter < _TICK_SCATTER + _LENS * marks.divisions**2 + _PIXEL_SCATTER / spacing


def _are_alike(marks: photo.Marks, other: photo.Marks) -> bool:
    own, others = ((one.last - one.first) / one.divisions for one in (marks, other))
    apart = abs(((marks.first - other.first) / others).imag)
    return abs(own / others - 1) < 0.03 and apart < (0.7 if marks.are_squares else _DIVISIONS_ACROSS)


def _examined(marks: photo.Marks, view: View) -> Graduation | None:
    """Return the marks if they are straight, parallel and short, measured square to their own direction."""
    step = (marks.last - marks.first) / marks.divisions
    # A dark square and a light one make one wave.
    span = 2 if marks.are_squares else 1
    count = min(marks.divisions // span, _MOST_WAVES)
    skipped = (marks.divisions - span * count) // 2
    strip = _strip(view, marks.first + skipped * step, span * step, count, step)
    phases = 2 * np.pi * np.arange(strip.shape[2]) / strip.shape[2]
    waves = strip @ np.cos(phases, dtype=np.float32) - 1j * (strip @ np.sin(phases, dtype=np.float32))
    # A lens shifts the phase along a ruler, so each wave is compared with its neighbours on the marks' line.
    local = np.convolve(waves[len(waves) // 2], np.ones(9), "full")[4:-4]
    means = (waves * np.exp(-1j * np.angle(local))).mean(1)
    rows = _rows_of_marks(means)
    longest = _LONGEST_SQUARE if marks.are_squares else marks.divisions / 3
    if len(rows) < 2 or len(rows) == len(means) or len(rows) > longest * _ROWS_A_DIVISION:
        return None
    across, shifts = rows / _ROWS_A_DIVISION, -span * np.unwrap(np.angle(means[rows])) / (2 * np.pi)
    line = np.polyfit(across, shifts, 1)
    if abs(tilt := math.atan(line[0])) > _MOST_TILT or np.std(shifts - np.polyval(line, across)) > _CROOKED:
        return None
    share = _share_of_ticks(strip[rows])
    if not marks.are_squares and not _are_ticks(marks, strip[rows], share):
        return None
    if not (reach := _between_squares(view, marks, rows) if marks.are_squares else (0, marks.divisions)):
        return None

    middle = marks.first + step * (sum(reach) / 2 + 1j * (across.mean() - _DIVISIONS_ACROSS))
    half = step * (reach[1] - reach[0]) / 2 * math.cos(tilt) * cmath.rect(1, -tilt)
    ends = view.shown(np.array([(end.real, end.imag) for end in (middle - half, middle + half)]))
    if marks.are_squares:
        return Graduation(ends, marks.divisions, True)
    if share > _BARS and abs(step) > _RESOLVED:
        return Graduation(ends, 2 * marks.divisions, True)
    grade, first_long = _grading(strip, np.unwrap(np.angle(local)), rows)
    return Graduation(ends, marks.divisions, False, grade, (first_long + skipped) % grade)


def _strip(view: View, first: complex, wave: complex, count: int, step: complex) -> NDArray[np.float32]:
    """Return (rows, waves, samples) of brightness, on lines alongside that of the marks."""
    samples, rows = (
        int(np.clip(abs(wave), 6, max(6, min(24, _MOST_COLUMNS // count)))),
        2 * _DIVISIONS_ACROSS * _ROWS_A_DIVISION + 1,
    )
    corner, across = first - 1j * step * _DIVISIONS_ACROSS, 1j * step / _ROWS_A_DIVISION
    strip = photo.strip_of(photo.Pixels(view.pixels), corner, wave / samples, across, rows, count * samples)
    return strip.reshape(rows, count, samples)


def _rows_of_marks(means: NDArray[np.complex128]) -> NDArray[np.int_]:
    """Return the rows about the middle one in which the same wave goes on."""
    middle = len(means) // 2
    is_strong = abs(means) > 0.6 * abs(means[middle])
    is_joined = is_strong[1:] & is_strong[:-1] & (abs(np.angle(means[1:] * means[:-1].conj())) < 0.5)
    breaks = np.flatnonzero(~is_joined)
    return np.arange(
        breaks[breaks < middle].max(initial=-1) + 1, breaks[breaks >= middle].min(initial=len(means) - 1) + 1
    )


def _between_squares(view: View, marks: photo.Marks, rows: NDArray[np.int_]) -> tuple[float, float] | None:
    """Return where the first and last edges of squares lie, in divisions, by least squares on all of them.

    There are none if the edges are not straight and even, as those in a row of round specimens are not.
    """
    step, count = (marks.last - marks.first) / marks.divisions, marks.divisions + 1
    quarter = int(np.clip(abs(step) / 4, 6, 150))  # samples, about a pixel apart
    samples = 4 * quarter
    top, height = rows[0] / _ROWS_A_DIVISION - _DIVISIONS_ACROSS, (len(rows) - 1) / _ROWS_A_DIVISION
    corner = marks.first + step * (0.5 / samples - 0.5 + 1j * (top + height / 10))
    pixels = photo.Pixels(view.pixels)
    strip = photo.strip_of(pixels, corner, step / samples, 0.1j * step * height, 9, count * samples)
    around = strip.reshape(9, count, samples)
    before, after = (
        np.median(around[:, 1:, :quarter], axis=(0, 2)),
        np.median(around[:, :-1, -quarter:], axis=(0, 2)),
    )
    before, after = np.append(before[1], before)[:, None], np.append(after, after[-2])[:, None]
    shares = (around[..., quarter + 1 : -quarter - 1] - after) / np.where(before == after, 1, before - after)
    numbers = np.arange(count)
    edges = numbers + (np.clip(1.6 * shares - 0.3, 0, 1).sum(2) - shares.shape[2] / 2) / samples
    edges -= np.median(edges - np.median(edges, axis=0), axis=1, keepdims=True)
    places, sways = np.median(edges, axis=0), np.ptp(np.sort(edges, axis=0)[1:-1], axis=0)
    # Light squares bleed into dark ones, and the two at the ends may be cut short.
    design = np.column_stack([np.ones(count), numbers, (-1.0) ** numbers])
    used = slice(1, -1) if count > 4 else slice(None)
    fit = np.linalg.lstsq(design[used], places[used])[0]
    if np.std((places - design @ fit)[used]) > _SQUARE_MISS or np.median(sways) > 2 * _SQUARE_MISS:
        return None
    return fit[0], fit[0] + fit[1] * marks.divisions


def _share_of_ticks(strip: NDArray[np.float32]) -> float:
    """Return how much of each period its mark takes up, whether that is dark or light."""
    waves = strip.mean(0)
    share = np.mean(waves > (waves.min(1, keepdims=True) + waves.max(1, keepdims=True)) / 2)
    return float(min(share, 1 - share))


def _are_ticks(marks: photo.Marks, strip: NDArray[np.float32], share: float) -> bool:
    """Whether marks are long for their width, unlike a row of specimens, and too clear to be a texture."""
    if len(strip) / _ROWS_A_DIVISION < _SLENDER * share:
        return False
    if marks.divisions >= _PLAIN_TICKS:
        return True
    depths, levels = np.ptp(strip.mean(0), axis=1), np.median(strip, axis=2)
    is_even = max(depths.std() / 2, np.median(levels.std(1))) < _SHORT_RUN_VARIATION * depths.mean()
    return bool(depths.mean() > _SHORT_RUN_DEPTH and is_even)


def _grading(strip: NDArray[np.float32], phases: Floats, rows: NDArray[np.int_]) -> tuple[int, float]:
    """Return each how manyth tick reaches further than all others, and where the first of those is."""
    count, samples = strip.shape[1:]
    depth = max(len(rows) // 6, 1)
    bands = strip[: len(strip) // depth * depth].reshape(-1, depth, count * samples).mean(1)
    middle = min(int(rows.mean()) // depth, len(bands) - 1)
    # The brightest place of each wave, and the darkest, by turns.
    places = (np.arange(count)[:, None] - phases[:, None] / (2 * np.pi) + (0, 0.5)).ravel()
    levels = np.array([np.interp(places * samples, np.arange(count * samples), band) for band in bands])
    heights = levels[:, 1:-1] - (levels[:, :-2] + levels[:, 2:]) / 2
    height = np.median(abs(heights[middle]))
    dark, light = -heights[:, 0::2], heights[:, 1::2]
    for grade in [grade for grade in _GRADES if count > 3 * grade]:
        (dark_lead, dark_first), (light_lead, light_first) = (
            _longest(own, middle, grade) for own in (dark, light)
        )
        if max(dark_lead, light_lead) > height / 2:
            first = 1 + 2 * dark_first if dark_lead > light_lead else 2 + 2 * light_first
            return grade, float(places[first])
    return 1, 0.0


def _longest(heights: Floats, middle: int, grade: int) -> tuple[float, int]:
    """Return by how much each so manyth of (bands, ticks) stands alone, in all, and the first of them."""
    folded = heights[:, : heights.shape[1] // grade * grade].reshape(len(heights), -1, grade)
    usual = np.median(folded, axis=1)
    errors = 1.8 * np.median(abs(folded - usual[:, None]), axis=(1, 2)) / np.sqrt(folded.shape[1])
    # A tick runs unbroken from the middle band, and a numeral or a mark on the other edge does not.
    usual = np.vstack(
        [np.minimum.accumulate(usual[middle::-1])[:0:-1], np.minimum.accumulate(usual[middle:])]
    )
    second, first = np.sort(usual, axis=1)[:, -2:].T
    second = second.clip(0)
    leads = np.where((first > 2.5 * second) & (first - second > 5 * errors), first - second, 0)
    return float(leads.sum()), int(usual[leads.argmax()].argmax())
