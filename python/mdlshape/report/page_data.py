"""The numbers from which the page's scripts draw. Their size is bounded, however large the set."""

from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np

from .._support import palette
from .._support.rows import Rows, spread_rows
from .._support.short_names import shortened
from ..correspondence.corrections import rows_named
from ..correspondence.pose import in_aligned_pose
from ..correspondence.positions import mirrored_where
from ..correspondence.procrustes import as_complex, as_xy, preshapes
from ..errors import InputError
from ..model import PointDistributionModel
from ..plot.layout import (
    MISFIT_COLOURS,
    bent_grids,
    curve_labels,
    landmark_labels,
    landmark_scale,
    mark_colours,
    misfit_steps,
    posed_parts,
)
from ..plot.mapper_layout import node_places, node_sizes
from ..population.topology.nerve import nerve_of
from ..quality import Quality
from ..specimens.packing import Floats
from .columns import LETTERS_IN_SHORT_NAME, ShownColumns
from .summary import Concern, flagged_rows

Json = dict[str, Any]

_MOST_MODES = 10
_MOST_SPECIMENS = 12_000
_MOST_IN_GALLERY = 1000
_POINTS_IN_GALLERY = 250_000
_POINTS_IN_GROUP_MEANS = 100_000
_BYTES_OF_SPECIMENS = 6_000_000  # for their sketches and their rows of the table
_MOST_COMPARED = 20  # columns
_FEWEST_FOR_MAPPER = 60


def page_data(
    model: PointDistributionModel,
    concerns: list[Concern],
    table: ShownColumns,
    quality: Quality | None,
    threads: int | None,
) -> Json:
    """Return what the scripts know as `data`. The outlines of the `concerns` come first in the gallery."""
    result, page = model.correspondence_, _Drawings(model)
    count, marks = result.marks.shape[:2]
    bytes_each = 16 / 3 * sum(map(len, page.sketched)) + table.bytes_per_row(count)
    most = min(_MOST_SPECIMENS, 1 + int(_BYTES_OF_SPECIMENS / bytes_each))
    room = min(most, _MOST_IN_GALLERY, _POINTS_IN_GALLERY // marks)
    flagged = flagged_rows(concerns)[: room if count <= room else room // 2]
    first = flagged + rows_named(result.corrections, result.outlines).tolist()[: room // 4]
    gallery = np.array([*dict.fromkeys(flagged + spread_rows(count, room, first).tolist())])
    shown = spread_rows(count, most, gallery.tolist())
    numbers, leading = mark_colours(result.parts)
    return {
        "parts": [{"name": part.name, "ends": part.ends, "size": part.size} for part in result.parts.each],
        "colours": {
            "groups": palette.PALETTE,
            "marks": palette.MARK_COLOURS,
            "ink": palette.INK,
            "grey": palette.GREY,
            "faint": palette.FAINT,
            "misfits": list(MISFIT_COLOURS.values()),
        },
        "markColours": numbers.tolist(),
        "leadingMarks": np.flatnonzero(leading).tolist(),
        "landmarkScale": landmark_scale(result.parts),
        "distinctMarks": result.parts.distinct.tolist(),
        "links": result.parts.links.tolist(),
        "landmarkLabels": _labels(landmark_labels(result.parts)),
        "curveLabels": _labels(curve_labels(result.parts)),
        "pinnedMarks": list(result.pinned_marks),
        "mean": page.packed([model.mean_]),
        "columns": [column.for_page(shown) for column in table.columns],
        "colouring": table.first_colouring,
        "specimens": page.specimens(shown),
        "gallery": page.gallery(gallery, shown) | page.doubts(gallery, concerns) | {"flagged": len(flagged)},
        "corrections": result.corrections,
        "correctable": result.can_be_corrected,
        "reflect": bool(result.settings.get("reflect") or result.flipped.any()),
        "modes": page.modes(shown),
        "quality": quality and _measures(quality),
        "groupMeans": page.group_means(table),
        "mapper": page.mapper(shown, threads),
    }


class _Drawings:
    def __init__(self, model: PointDistributionModel) -> None:
        self.model, self.result = model, model.correspondence_
        # Sketches skip marks, but keep enough of each curve to draw it, and all loose landmarks.
        # Links refer to marks by their numbers, so with links none is skipped.
        step = 1 if len(self.result.parts.links) else 1 + (self.result.parts.mark_count - 2) // 64
        self.sketched = [
            range(
                part.marks.start, part.marks.stop, max(1, min(step, part.size // 8)) if part.is_curve else 1
            )
            for part in self.result.parts.each
        ]
        self.deviations = np.sqrt(model.explained_variance_[:_MOST_MODES].clip(0))
        self.deviations = self.deviations[self.deviations > 1e-7]

    def packed(self, shapes: Iterable[Floats]) -> Json:
        """Return (n, 2) shapes as 16-bit integers in base 64, with y down as on the page."""
        shapes = list(shapes)
        points = np.concatenate(shapes) * [1, 1 if self.result.outlines.y_down else -1]
        scale = float(abs(points).max()) / 32767 or 1.0
        return {
            "base64": b64encode(np.rint(points / scale).astype("<i2").tobytes()).decode(),
            "offsets": np.cumsum([0, *map(len, shapes)]).tolist(),
            "scale": scale,
        }

    def specimens(self, rows: Rows) -> Json:
        return {
            "names": [self.result.outlines.names[row] for row in rows],
            "sketches": self.packed(self.result.aligned[np.ix_(rows, np.concatenate(self.sketched))]),
            "sketchSizes": [*map(len, self.sketched)],
        }

    def gallery(self, rows: Rows, shown: Rows) -> Json:
        most_points = min(1000, _POINTS_IN_GALLERY // len(rows))
        posed = [posed_parts(self.result, row, most_points) for row in rows]
        marks = self.result.aligned[rows]
        if not self.result.parts.curves:  # The tangent space distorts just those shapes that need a look.
            shapes = preshapes(mirrored_where(self.result.flipped[rows], self.result.marks[rows]))
            turns = np.angle(shapes.conj() @ as_complex(self.model.mean_))
            marks = as_xy(shapes * np.exp(1j * turns)[:, None])
            posed = [[own[part.marks] for part in self.result.parts.each] for own in marks]
        sizes = np.array([[*map(len, parts)] for parts in posed])
        return {
            "rows": rows.tolist(),
            "shortNames": shortened((self.result.outlines.names[row] for row in rows), LETTERS_IN_SHORT_NAME),
            "specimens": np.searchsorted(shown, rows).tolist(),
            "outlines": self.packed(map(np.concatenate, posed)),
            "sizes": sizes.tolist(),
            "thinned": [np.flatnonzero(own).tolist() for own in sizes < self.result.outlines.counts[rows]],
            "frames": [self.frame(row).tolist() for row in rows],
            "marks": self.packed(marks),
            "missing": [np.flatnonzero(gaps).tolist() for gaps in self.result.missing[rows]],
        }

    def frame(self, row: int) -> Floats:
        """Return (3, 2): the page's origin and its steps across and down, in a specimen's own coordinates."""
        centre, down = self.result.marks[row].mean(0), 1 if self.result.outlines.y_down else -1
        steps = np.diag([1.0, down]), self.result.aligned[row], self.result.marks[row] - centre
        return np.vstack([centre, in_aligned_pose(*steps)])

    def doubts(self, rows: Rows, concerns: list[Concern]) -> Json:
        result, about = self.result, [(own.word, np.isin(rows, own.rows)) for own in concerns]
        unsure = (result.ambiguous | result.outliers | result.mirrored | result.left_out)[rows]
        typical = np.linalg.norm(result.aligned[rows] - self.model.mean_, axis=(1, 2)).argsort()
        return {
            "notes": [", ".join(word for word, holds in about if holds[i]) for i in range(len(rows))],
            "misfits": ["".join(map(str, steps)) for steps in misfit_steps(result.misfits[rows]).tolist()],
            "sure": typical[~unsure[typical]].tolist(),
            "flipped": np.flatnonzero(result.flipped[rows]).tolist(),
            "leftOut": np.flatnonzero(result.left_out[rows]).tolist(),
        }

    def group_means(self, table: ShownColumns) -> list[Json]:
        """Return for the first of the user's columns of groups the means of their largest groups."""
        groupings = {p: own.grouping for p, own in enumerate(table.columns) if own.is_given and own.grouping}
        chosen, found = list(groupings)[:_MOST_COMPARED], []
        for place in chosen:
            names, numbers = groupings[place]
            numbers = np.where(self.result.left_out, -1, numbers)
            counts = np.bincount(numbers + 1, minlength=len(names) + 1)[1:]
            room = max(2, _POINTS_IN_GROUP_MEANS // (len(chosen) * self.result.parts.mark_count))
            kept = np.sort(np.argsort(-counts, kind="stable")[: min(room, np.count_nonzero(counts))])
            if len(kept) > 1:
                means = self.packed(self.result.aligned[numbers == group].mean(0) for group in kept)
                found.append(
                    {
                        "column": place,
                        "groups": kept.tolist(),
                        "counts": counts[kept].tolist(),
                        "shapes": means,
                    }
                )
        return found

    def modes(self, rows: Rows) -> Json | None:
        if not (count := len(self.deviations)):
            return None
        mean, steps = self.model.mean_, self.model.components_[:count] * self.deviations[:, None, None]
        grid = None
        with suppress(InputError):  # a straight mean has no spline
            (flat, *bent), ends = bent_grids(mean, [mean, *(mean + steps)], self.result.parts)
            grid = {"steps": self.packed([flat, *(bent - flat)]), "ends": ends.tolist()}
        return {
            "shares": self.model.explained_variance_ratio_[:count].tolist(),
            "deviations": self.deviations.tolist(),
            "steps": self.packed(steps),
            "scores": [_rounded(scores) for scores in self.model.scores_[rows, :count].T],
            "grid": grid,
        }

    def mapper(self, shown: Rows, threads: int | None) -> Json | None:
        if len(self.result.aligned) < _FEWEST_FOR_MAPPER or not len(self.deviations):
            return None
        scores = self.model.scores_[:, : len(self.deviations)]
        nerve = nerve_of(scores, scores[:, 0], metric="euclidean", threads=threads)
        members = nerve.members
        return {
            "places": node_places(nerve.cells, nerve.edges).tolist(),
            "sizes": node_sizes(members).tolist(),
            "counts": [len(rows) for rows in members],
            "edges": [edge[:2] for edge in nerve.edges],
            "lens": [mean[0] for mean in nerve.means],
            "members": [np.flatnonzero(np.isin(shown, rows)).tolist() for rows in members],
            "shapes": self.packed(self.result.aligned[rows].mean(0) for rows in members),
        }


def _labels(by_mark: dict[int, str]) -> list[tuple[int, str]]:
    return list(zip(by_mark, shortened(by_mark.values(), LETTERS_IN_SHORT_NAME), strict=True))


def _measures(quality: Quality) -> Json:
    return {
        name: {key: row.tolist() for key, row in asdict(getattr(quality, name)).items() if row is not None}
        for name in ("compactness", "generalisation", "specificity")
    }


def _rounded(values: Floats) -> list[float]:
    """Return values with only the digits that a picture of their range can show."""
    return values.round(4 - int(np.log10(np.ptp(values) or 1))).tolist()
