"""The numbers from which the page's scripts draw. Their size is bounded, however large the set."""

from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np

from .._support import palette
from .._support.rows import Rows, spread_rows
from ..errors import InputError
from ..model import PointDistributionModel
from ..model.groups import group_numbers
from ..plot.layout import bent_grids, has_groups, mark_runs, node_places, node_sizes, posed_outline
from ..population import GroupTest, SizeRegression, mapper
from ..quality import Quality
from ..specimens.packing import Floats

Json = dict[str, Any]

_MOST_MODES = 10
_MOST_SPECIMENS = 12_000
_MOST_IN_GALLERY = 1000
_POINTS_IN_GALLERY = 250_000
_FEWEST_FOR_MAPPER = 60


def page_data(
    model: PointDistributionModel,
    flagged: list[int],
    quality: Quality | None,
    groups: GroupTest | None,
    size: SizeRegression | None,
    threads: int | None,
) -> Json:
    """Return what the scripts know as `data`. The `flagged` outlines come first in the gallery."""
    result, page = model.correspondence_, _Page(model)
    count, marks = result.marks.shape[:2]
    room = min(_MOST_IN_GALLERY, _POINTS_IN_GALLERY // marks)
    flagged = flagged if count <= room else flagged[: room // 2]
    gallery = np.array([*dict.fromkeys(flagged + spread_rows(count, room, flagged).tolist())])
    shown = spread_rows(count, _MOST_SPECIMENS, gallery.tolist())
    return {
        "closed": result.ends == "closed",
        "colours": {
            "groups": palette.PALETTE,
            "marks": palette.MARK_COLOURS,
            "ink": palette.INK,
            "grey": palette.GREY,
            "faint": palette.FAINT,
        },
        "markRuns": mark_runs(marks).tolist(),
        "mean": page.packed([model.mean_]),
        "groups": page.group_names,
        "specimens": page.specimens(shown),
        "gallery": page.gallery(gallery, shown) | {"flagged": len(flagged)},
        "modes": page.modes(shown),
        "quality": quality and _measures(quality),
        "groupMeans": groups and page.packed(groups.means),
        "size": size and _regression(size, shown),
        "mapper": page.mapper(threads),
    }


class _Page:
    def __init__(self, model: PointDistributionModel) -> None:
        self.model, self.result = model, model.correspondence_
        grouping = group_numbers(model, None) if has_groups(self.result.outlines) else None
        self.group_names = grouping[0] if grouping else []
        self.groups = grouping[1] if grouping else None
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
        step = 1 + (self.result.marks.shape[1] - 2) // 64
        return {
            "names": [self.result.outlines.names[row] for row in rows],
            "groups": [] if self.groups is None else self.groups[rows].tolist(),
            "sketches": self.packed(self.result.aligned[rows, ::step]),
        }

    def gallery(self, rows: Rows, shown: Rows) -> Json:
        most_points = min(1000, _POINTS_IN_GALLERY // len(rows))
        return {
            "specimens": np.searchsorted(shown, rows).tolist(),
            "outlines": self.packed(posed_outline(self.result, row, most_points) for row in rows),
            "marks": self.packed(self.result.aligned[rows]),
        }

    def modes(self, rows: Rows) -> Json | None:
        if not (count := len(self.deviations)):
            return None
        mean, steps = self.model.mean_, self.model.components_[:count] * self.deviations[:, None, None]
        grid = None
        with suppress(InputError):  # a straight mean has no spline
            (flat, *bent), ends = bent_grids(mean, [mean, *(mean + steps)])
            grid = {"steps": self.packed([flat, *(bent - flat)]), "ends": ends.tolist()}
        return {
            "shares": self.model.explained_variance_ratio_[:count].tolist(),
            "deviations": self.deviations.tolist(),
            "steps": self.packed(steps),
            "scores": [_rounded(scores) for scores in self.model.scores_[rows, :count].T],
            "grid": grid,
        }

    def mapper(self, threads: int | None) -> Json | None:
        if len(self.result.aligned) < _FEWEST_FOR_MAPPER or not len(self.deviations):
            return None
        scores = self.model.scores_[:, : len(self.deviations)]
        graph = mapper(scores, scores[:, 0], metric="euclidean", threads=threads)
        members = [rows for _, rows in graph.nodes("members")]
        return {
            "places": node_places(graph).tolist(),
            "sizes": node_sizes(graph).tolist(),
            "counts": [len(rows) for rows in members],
            "edges": list(graph.edges),
            "lens": [lens[0] for _, lens in graph.nodes("lens")],
            "groupCounts": []
            if self.groups is None
            else [np.bincount(self.groups[rows]).tolist() for rows in members],
            "shapes": self.packed(self.result.aligned[rows].mean(0) for rows in members),
        }


def _measures(quality: Quality) -> Json:
    return {
        name: {key: values.tolist() for key, values in asdict(getattr(quality, name)).items()}
        for name in ("compactness", "generalisation", "specificity")
    }


def _regression(size: SizeRegression, rows: Rows) -> Json:
    logs = np.log(size.sizes)
    return {
        "logs": _rounded(logs[rows]),
        "scores": _rounded(size.scores[rows]),
        "centre": logs.mean(),
        "slope": np.linalg.norm(size.slope),
    }


def _rounded(values: Floats) -> list[float]:
    """Return values with only the digits that a picture of their range can show."""
    return values.round(4 - int(np.log10(np.ptp(values) or 1))).tolist()
