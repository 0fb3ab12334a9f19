"""All the objects on one photograph, outlined and measured, before anyone knows which are specimens."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..._core import photo
from ...specimens.packing import Floats
from ..masks.tracing import smooth_outlines, trace
from ..polygons import area, enclosing
from .forms import Form, Ring, as_points, as_ring, form_of, inward_normals, split_at_neck
from .ground import Ground, fit_ground
from .view import Bytes, View, as_colours, grain_of

_FEWEST_PIXELS = 30  # of the overview. Anything smaller is dust
_MOST_OBJECTS = 5000  # of one photograph. More are the pattern of its ground
_GAP = 2  # pixels of the overview: gaps of twice this in a drawing's outline are closed
_FRAME = 0.4  # of the image. A square-cornered outline that encloses more is a frame or a sheet
_FRAME_SQUARENESS = 0.55  # It is less than a card's, since specimens that touch a frame dent it.
_LEAST_ON_SHEET = 0.002  # of a sheet's area. If nothing larger lies on it, it may be a specimen itself
_FAINT = 0.2  # of an object's usual step. Where the step is lower, its edge is a guess
_LEAST_STEP = 8  # levels: likewise
_CALM_WAVES = 12  # round an outline. A stretch that is a guess keeps no finer detail
# An object is part of a scene if it takes up so much of the image's area and of one of its sides, and so much
# of its outline is on the border or faint. A closely cropped specimen is as large, but has a whole edge.
_SCENE, _SCENE_SPAN, _SCENE_BORDER, _SCENE_FAINT = 0.47, 0.9, 0.3, 0.1
# Scraps are at least so many. A quarter of them are faint, a quarter are twice as long round as a disc, and
# those with a clear edge have under a quarter of the area. Pale seeds are faint too, but not ragged.
_FEWEST_SCRAPS, _SCRAPS, _SCRAP_RAGGEDNESS = 15, 0.25, 2
_CONVEX = 0.97  # An object of more solidity has no neck.
_MOST_SPLITS = 5  # of one clump, one within another


@dataclass(frozen=True, eq=False)
class Candidate:
    """An object that may be a specimen.

    Attributes:
        points: (n, 2), in the upright image, and clockwise as it is shown.
        colours: (n, 3), from all round it, some way within.
        colour: (3,), their median.
        image_share: Its share of the image's area.
        off_centre: Its squared distance from the middle of the image, which is 1 in a corner.
        border_share: The share of its outline that runs along the image's border.
        faint_share: The share that hardly shows.
        pieces: The two sides of its narrowest neck, if it has one.
        neck: The width of that, over the lesser side's.
        is_parted: Whether it was cut from a larger object.
    """

    points: Floats
    form: Form
    colours: Floats
    colour: Floats
    image_share: float
    off_centre: float
    border_share: float
    faint_share: float
    pieces: tuple["Candidate", ...] = ()
    neck: float = 1.0
    is_parted: bool = False


def find_objects(view: View) -> tuple[list[Candidate] | None, Bytes]:
    """Return the objects, or None without a plain ground, and the overview's mask of all but that ground."""
    ground = fit_ground(view.overview)
    differs, outlines = _rough_outlines(view, ground)
    for sheet in [outline for outline in outlines if _is_frame(outline, view)]:
        # Paper on a table is the ground, if anything lies on it.
        paper = fit_ground(view.overview, sheet)
        differs_from_paper, on_paper = _rough_outlines(view, paper)
        within = [
            own for own, owner in zip(on_paper, enclosing([sheet], on_paper), strict=True) if owner == 0
        ]
        if paper.is_plain and any(
            _LEAST_ON_SHEET < area(outline) / area(sheet) < 1 - _LEAST_ON_SHEET for outline in within
        ):
            ground, differs, outlines = paper, differs_from_paper, within
            break
    if not ground.is_plain or len(outlines) > _MOST_OBJECTS:
        return None, differs
    grain = grain_of(view.pixels)
    candidates = [_snapped(outline, view, ground.colour[None], grain) for outline in outlines]
    if any(_is_scene(one, view) for one in candidates[:2]) or _are_scraps(candidates):
        return None, differs
    return candidates, differs


def objects_within(
    whole: Candidate, view: View, is_wanted: Callable[[Floats], NDArray[np.bool_]], others: Floats
) -> list[Candidate]:
    """Return the parts of an object whose (n, 3) colours are wanted, against the ground and `others`."""
    mask = _filled(view.on_overview(whole.points), view)
    mask[mask > 0] = is_wanted(as_colours(view.overview[mask > 0]))
    # Where two other colours meet, a line of their mixture may be wanted.
    mask &= photo.dilated(1 - photo.dilated(1 - mask, 2), 4)
    grounds, grain = np.vstack([fit_ground(view.overview).colour, others]), grain_of(view.pixels)
    return [replace(_snapped(outline, view, grounds, grain), is_parted=True) for outline in _traced(mask)[0]]


def _rough_outlines(view: View, ground: Ground) -> tuple[Bytes, list[Floats]]:
    """Return what differs from the ground, and the overview's outlines of the objects, from the largest."""
    overview, grain = photo.Pixels(view.overview), grain_of(view.overview)
    differs, mask = photo.find_foreground(overview, ground.terms, ground.whitening, grain)
    outlines, holes = _traced(photo.with_gaps_closed(mask, _GAP))
    if framed := [hole for hole in holes if _is_frame(hole, view)]:
        outlines, _ = _traced(photo.with_gaps_closed(mask & _inside_of_frame(framed, view), _GAP))
    outer = enclosing(outlines, [outline[:1] for outline in outlines], but_itself=True)
    outlines = [outline for outline, owner in zip(outlines, outer, strict=True) if owner is None]
    return differs, outlines


def _traced(mask: Bytes) -> tuple[list[Floats], list[Floats]]:
    """Return the outlines of a mask's pieces but for dust, from the largest, and those of its large holes."""
    loops = trace(mask, 0)
    chosen = np.argsort(-loops.areas, kind="stable")[: np.count_nonzero(loops.areas >= _FEWEST_PIXELS)]
    holes = np.flatnonzero(-loops.areas > _FRAME * mask.size)
    return smooth_outlines(loops, chosen), smooth_outlines(loops, holes)


def _is_frame(outline: Floats, view: View) -> bool:
    """Whether an outline is large, and runs mostly square."""
    height, width = view.overview.shape[:2]
    return (
        area(outline) > _FRAME * height * width and form_of(as_ring(outline)).squareness > _FRAME_SQUARENESS
    )


def _is_scene(candidate: Candidate, view: View) -> bool:
    """Whether an object fills the picture from side to side, and fades away or runs out of it."""
    spans = (np.ptp(candidate.points, axis=0) > _SCENE_SPAN * np.array(view.size)).any()
    runs_out = candidate.border_share > _SCENE_BORDER and candidate.form.squareness < _FRAME_SQUARENESS
    return bool(
        spans and candidate.image_share > _SCENE and (runs_out or candidate.faint_share > _SCENE_FAINT)
    )


def _are_scraps(candidates: list[Candidate]) -> bool:
    """Whether the objects are only the creases and shadows of something that has the ground's own colour."""
    if len(candidates) < _FEWEST_SCRAPS:
        return False
    areas, faint_shares = np.array([(one.form.area, one.faint_share) for one in candidates]).T
    is_faint = faint_shares > _SCENE_FAINT
    is_ragged = np.array([one.form.raggedness > _SCRAP_RAGGEDNESS for one in candidates])
    clear_area = areas[faint_shares < _SCENE_FAINT / 2].sum()
    return bool(min(is_faint.mean(), is_ragged.mean()) > _SCRAPS and clear_area < _SCRAPS * areas.sum())


def _inside_of_frame(holes: list[Floats], view: View) -> Bytes:
    """Return the mask of what the innermost frame encloses, with any dents that specimens make in it."""
    ring = min(holes, key=area) @ [1, 1j]
    hull = ring[np.outer(np.exp(2j * np.pi * np.arange(72) / 72), ring).real.argmax(1)]
    return 1 - photo.dilated(1 - _filled(as_points(hull), view), 2)


def _filled(outline: Floats, view: View) -> Bytes:
    from PIL import Image, ImageDraw

    inside = Image.new("L", view.overview.shape[1::-1])
    ImageDraw.Draw(inside).polygon(outline.round().ravel().tolist(), fill=1)
    return np.array(inside)


def _snapped(rough: Floats, view: View, grounds: Floats, grain: float) -> Candidate:
    stored = view.enlarged(rough)
    # The overview leaves out the last few rows and columns, and an object that reaches them is cut.
    ends = np.array(view.overview.shape[1::-1]) - 0.55
    stored = np.where(rough > ends, np.array(view.pixels.shape[1::-1]) - 0.5, stored)
    points, steps, _ = photo.snap_to_edge(photo.Pixels(view.pixels), stored, view.factor, grounds, grain)
    points = view.shown(points)
    least = max(_FAINT * float(np.median(steps)), _LEAST_STEP)
    is_faint = steps[np.arange(len(points)) * len(steps) // len(points)] < least
    is_faint &= ~_at_border(points, view)
    if is_faint.any():
        points = _calmed(points, is_faint)
    if np.linalg.det(view.upright[:, :2]) < 0:
        points = points[::-1]
    return _measured(points, view, float(is_faint.mean()), _MOST_SPLITS)


def _calmed(points: Floats, is_faint: NDArray[np.bool_]) -> Floats:
    """Return an outline with its faint stretches smoothed, since they follow nothing but the grain."""
    waves = np.fft.fftfreq(len(points), 1 / len(points))
    smooth = np.fft.ifft(np.fft.fft(points @ [1, 1j]) * np.exp(-((waves / _CALM_WAVES) ** 4)))
    nearby = np.fft.ifft(np.fft.fft(is_faint) * np.exp(-((waves / (3 * _CALM_WAVES)) ** 2))).real
    return points + (3 * nearby - 0.5).clip(0, 1)[:, None] * (as_points(smooth) - points)


def _at_border(points: Floats, view: View) -> NDArray[np.bool_]:
    (x, y), (width, height) = points.T, view.size
    return (x < 0) | (y < 0) | (x > width - 1) | (y > height - 1)


def _measured(points: Floats, view: View, faint_share: float, splits: int) -> Candidate:
    ring = as_ring(points)
    form, pieces, neck = form_of(ring), list[Candidate](), 1.0
    if splits and form.solidity < _CONVEX and (split := split_at_neck(points, ring)):
        *sides, neck = split
        pieces = [replace(_measured(side, view, faint_share, splits - 1), is_parted=True) for side in sides]
    colours = _colours_within(ring, form, view)
    return Candidate(
        points,
        form,
        colours,
        np.sort(colours, axis=0)[len(colours) // 2],
        image_share=form.area / (view.size[0] * view.size[1]),
        off_centre=float(np.mean((2 * as_points(ring).mean(0) / view.size - 1) ** 2)),
        border_share=float(_at_border(points, view).mean()),
        faint_share=faint_share,
        pieces=tuple(pieces),
        neck=neck,
    )


def _colours_within(ring: Ring, form: Form, view: View) -> Floats:
    normals = inward_normals(ring)[::4]
    return view.colours_at(
        as_points(ring[::4] + normals * form.thickness * np.resize([0.2, 0.35, 0.5], len(normals)))
    )
