"""Comparing what a finder found with tracings: in all, by status and by mark."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from .._support.rows import Rows
from ..correspondence.procrustes import Complexes, as_complex, as_xy
from ..errors import InputError
from ..estimator import ShapeModel
from ..reading.units import common_unit, scale_factors
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Parts
from ..specimens.pixels import check_image_size, on_image
from .findings import STATUSES, Findings
from .geometry import SAME_OBJECT, from_line, outline_distances, pairs_of
from .tracings import in_order_of
from .validation import LEVEL, Tally

if TYPE_CHECKING:
    from pandas import DataFrame

_SAME_TRACING = 0.005  # in radii. Objects that were merely laid out alike differ by several times as much
_MOST_LISTED = 20  # marks in the summary; with more it lists the worst


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """How far a finder's marks lie from tracings. There is a row for each tracing.

    Attributes:
        findings: What the finder found.
        names: Of the tracings.
        rows: (tracings,): the row of `findings` that each is compared with.
        status: (tracings,): that row's; or "missed", if a search for every object had no fit to this one.
        distances: (tracings, marks), in pixels, and NaN where the tracing lacks the mark. They are measured
            as in training: between the outlines if the marks were placed on plain outlines, and else from
            mark to mark.
        scaled_distances: The same in `unit`, or None unless all images have a pixel spacing.
        radii: (tracings,): the root mean square distance of their points from their middle, in pixels.
        middles: (tracings,): those middles, as x + iy.
        tally: Of a search for every object, or else None.
    """

    findings: Findings
    names: list[str]
    rows: Rows
    status: NDArray[np.str_]
    distances: Floats
    scaled_distances: Floats | None
    unit: str | None
    radii: Floats
    middles: Complexes
    tally: Tally | None

    @classmethod
    def of(cls, findings: Findings, traced: Outlines, images: list[int], slides: bool, every: bool) -> Self:
        """Compare. `images` has the index of each tracing's image, and `slides` is as in `Fitter`."""
        parts, traced = findings.parts, in_order_of(findings.parts, traced)
        fits = as_complex(findings.marks)
        lines = [_lines(traced, row, findings, image) for row, image in enumerate(images)]
        shapes = np.array([_like_marks(own, parts) for own in lines])
        rows, is_paired = np.zeros(len(traced), np.int64), np.full(len(traced), not every)
        for image in set(images):
            own, theirs = np.flatnonzero(np.equal(images, image)), findings.rows_of(image)
            gaps = abs(np.nanmean(shapes[own], 1)[:, None] - fits[theirs].mean(1))
            rows[own] = theirs[np.nan_to_num(gaps).argmin(1)]
            if every:
                present = theirs[findings.found[theirs]]
                for i, j in pairs_of(fits[present], shapes[own], parts):
                    rows[own[j]], is_paired[own[j]] = present[i], True
        is_read = findings.status[rows] != "unreadable"
        status = np.where(is_paired | ~is_read, findings.status[rows], "missed")
        tally = Tally(int(is_read.sum()), int(findings.found.sum()), int(is_paired.sum())) if every else None

        def distances_at(factors: Floats) -> Floats:
            distances = np.full(shapes.shape, np.nan)
            for i in np.flatnonzero(is_read):
                fit, *own = (as_complex(as_xy(points) * factors[i]) for points in (fits[rows[i]], *lines[i]))
                distances[i] = _distances(fit, own, parts, slides)
            return distances

        scaled, unit_name = None, None
        if all(findings.spacings[row] for row in rows[is_read]):
            unit = common_unit({findings.spacings[row]: findings.pictures[row].path for row in rows[is_read]})
            if unit.name:
                scaled, unit_name = (
                    distances_at(scale_factors([findings.spacings[row] for row in rows], unit)[0]),
                    unit.name,
                )
        pixels, radii = distances_at(np.ones(len(rows))), np.nanstd(shapes, 1)
        return cls(
            findings,
            list(traced.names),
            rows,
            status,
            pixels,
            scaled,
            unit_name,
            radii,
            np.nanmean(shapes, 1),
            tally,
        )

    @property
    def errors(self) -> Floats:
        """(tracings,): the mean of each one's `distances`."""
        return _mean(self.distances, 1)

    @property
    def error(self) -> float:
        """The mean of `errors` over the objects that are `found` or `doubtful`."""
        return float(_mean(self.errors[self._is_there]))

    @property
    def coverage(self) -> float:
        """The share of those objects' marks that lie within their stated 95% distance."""
        return float(_mean(self._within[self._is_there]))

    @property
    def recall(self) -> float:
        """The share of the tracings that have a right fit, whether `found` or `doubtful`."""
        return float(np.sum(self._is_right & self._is_there) / np.sum(self.status != "unreadable"))

    @property
    def precision(self) -> float:
        """The share of such fits that are right. An object that was not traced counts against it."""
        count = self.tally.found if self.tally else self._is_there.sum()
        return float(np.sum(self._is_right & self._is_there) / count) if count else np.nan

    @property
    def by_status(self) -> "DataFrame":
        """For each status: how many objects have it, how many are wrong, and their errors in pixels."""
        return _frame(self.status_columns())

    @property
    def by_mark(self) -> "DataFrame":
        """For each mark: its errors in pixels, over the objects that are `found` or `doubtful`."""
        return _frame(self.mark_columns())

    @property
    def by_tracing(self) -> "DataFrame":
        """For each tracing: its status, and its true and expected error in pixels."""
        return _frame(self.tracing_columns())

    def learned_from(self, model: ShapeModel) -> list[str]:
        """Return the tracings that have the name, place and size of one of a model's specimens."""
        if not model.has_specimens:
            return []
        result = model.correspondence_
        known = dict(zip(result.outlines.names, as_complex(result.marks), strict=True))
        return [
            name
            for name, middle, radius in zip(self.names, self.middles, self.radii, strict=True)
            if name in known
            and abs(known[name].mean() - middle) + abs(known[name].std() - radius) < _SAME_TRACING * radius
        ]

    def status_columns(self) -> dict[str, Any]:
        """Return the columns of `by_status`, without pandas."""
        counted = self.findings.status[self.findings.found] if self.tally else self.status
        kinds = [kind for kind in (*STATUSES, "missed") if kind in self.status or kind in counted]
        groups = [self.status == kind for kind in kinds]
        # Among all the objects, a fit that is paired with no tracing is wrong.
        counts = np.array(
            [max(own.sum(), np.sum(counted == kind)) for own, kind in zip(groups, kinds, strict=True)]
        )
        right = np.array([np.sum(own & self._is_right) for own in groups])
        errors = [self.errors[own & (self.status != "missed")] for own in groups]
        return {"status": kinds, "count": counts, "wrong": counts - right} | _statistics(errors)

    def mark_columns(self) -> dict[str, Any]:
        """Return the columns of `by_mark`, without pandas."""
        there, rows = self._is_there, self.rows[self._is_there]
        distances = self.distances[there]
        columns = {"mark": self.findings.parts.mark_names, "count": np.isfinite(distances).sum(0)}
        columns |= _statistics(list(distances.T))
        if self.scaled_distances is not None:
            columns[f"mean_{self.unit}"] = _mean(self.scaled_distances[there], 0)
        return columns | {
            "expected": _mean(self.findings.mark_errors[rows], 0),
            "coverage": _mean(self._within[there], 0),
            "missing": self.findings.missing[rows].sum(0),
        }

    def tracing_columns(self) -> dict[str, Any]:
        """Return the columns of `by_tracing`, without pandas."""
        is_met, findings = self.status != "missed", self.findings
        columns: dict[str, Any] = {
            "name": self.names,
            "image": [findings.pictures[row].name for row in self.rows],
        }
        columns |= {"status": self.status.tolist(), "right": self._is_right}
        numbers = {
            "confidence": findings.confidence[self.rows],
            "error": self.errors,
            "expected_error": findings.expected_error[self.rows],
            "worst_mark_error": np.fmax.reduce(self.distances, 1),
        }
        if self.scaled_distances is not None:
            numbers[f"error_{self.unit}"] = _mean(self.scaled_distances, 1)
        return columns | {title: np.where(is_met, values, np.nan) for title, values in numbers.items()}

    def summary(self) -> str:
        """Return the main figures in words, and the tables by status and by mark."""
        there, lines = self._is_there, []
        if there.any():
            scaled = ""
            if self.scaled_distances is not None:
                scaled = f", or {_mean(_mean(self.scaled_distances[there], 1)):.3g} {self.unit}"
            lines.append(
                f"Of {len(self.names):,} traced objects, {there.sum():,} were found or doubtful. Marks lay"
                f" {self.error:.2f} pixels from the tracings on average{scaled}{self._interval()}; the median"
                f" was {np.median(self.errors[there]):.2f}."
            )
            if np.isfinite(self.coverage):
                lines.append(
                    f"{self.coverage:.1%} of the marks lay within their stated {LEVEL:.0%} distance."
                )
        else:
            lines.append(f"None of the {len(self.names):,} traced objects was found.")
        if self.tally:
            lines.append(f"Recall {self.recall:.3f}, precision {self.precision:.3f}, F1 {self.tally.f1:.3f}.")
        lines += ["", *_as_text(self.status_columns())]
        if there.any():
            marks = self.mark_columns()
            if len(marks["mark"]) > _MOST_LISTED:
                worst = np.argsort(-marks["mean"])[:5]
                marks = {
                    "worst marks" if title == "mark" else title: np.take(own, worst)
                    for title, own in marks.items()
                }
            lines += ["", *_as_text(marks)]
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.summary()

    def __repr__(self) -> str:
        return f"<Evaluation: {len(self.names):,} tracings, {self.error:.2f} pixels off>"

    @property
    def _is_there(self) -> NDArray[np.bool_]:
        return np.isin(self.status, STATUSES[:2])

    @property
    def _is_right(self) -> NDArray[np.bool_]:
        return self._is_there if self.tally else self.errors <= SAME_OBJECT * self.radii

    @property
    def _within(self) -> Floats:
        bounds = self.findings.mark_bounds[self.rows]
        return np.where(np.isfinite(self.distances + bounds), self.distances <= bounds, np.nan)

    def _interval(self) -> str:
        """The objects of one image err alike, so the standard error is that of whole images."""
        from scipy.special import stdtrit

        images = np.unique(self.findings.images[self.rows[self._is_there]], return_inverse=True)[1]
        sums, count = np.bincount(images, self.errors[self._is_there] - self.error), images.max() + 1
        if count < 2:
            return ""
        reach = stdtrit(count - 1, 0.975) * np.sqrt(sums @ sums * count / (count - 1)) / len(images)
        return f" (95% interval {max(0, self.error - reach):.2f} to {self.error + reach:.2f} pixels)"


def _lines(traced: Outlines, row: int, findings: Findings, image: int) -> list[Complexes]:
    """Return a tracing's points in pixels, for each of the finder's parts."""
    first, parts = findings.rows_of(image)[0], findings.parts
    size = tuple(findings.image_shapes[first])
    if all(size):
        check_image_size(traced, row, size, findings.pictures[first])
    points, counts = as_complex(on_image(traced, row, size[0] or 1)), traced.counts[row]
    if len(counts) != len(parts) and len(points) == parts.mark_count:
        counts = np.array([part.size for part in parts.each])
    if len(counts) != len(parts) or any(
        count not in (0, part.size)
        for count, part in zip(counts, parts.each, strict=True)
        if not part.is_curve
    ):
        raise InputError(
            f"{traced.describe(row)} has {len(points)} points in {len(counts)} part(s), and cannot be paired"
            f" with the finder's {parts.mark_count} marks in {len(parts)}"
        )
    return np.split(points, counts.cumsum()[:-1])


def _like_marks(lines: list[Complexes], parts: Parts) -> Complexes:
    """Return (marks,): the traced points if there are as many, and else points spaced evenly among them."""
    shape = np.full(parts.mark_count, complex(np.nan, np.nan))
    for part, line in zip(parts.each, lines, strict=True):
        if len(line) == part.size:
            shape[part.marks] = line
        elif len(line):
            whole = np.append(line, line[0]) if part.closed else line
            along = np.append(0, abs(np.diff(whole)).cumsum())
            shape[part.marks] = np.interp(np.linspace(0, along[-1], part.size, not part.closed), along, whole)
    return shape


def _distances(fit: Complexes, lines: list[Complexes], parts: Parts, slides: bool) -> Floats:
    shape = _like_marks(lines, parts)
    distances = outline_distances(fit, shape, parts) if slides else np.abs(fit - shape)
    for part, line in zip(parts.each, lines, strict=True):
        if len(line) not in (0, part.size):
            # No traced point belongs to a mark, so each counts for the mark that is nearest it.
            own, points = fit[part.marks], shape[part.marks]
            nearest, forth = abs(points[:, None] - own).argmin(1), from_line(own, line, part.closed)
            counts = np.bincount(nearest, minlength=part.size)
            back = np.bincount(nearest, from_line(points, own, part.closed), part.size) / counts.clip(1)
            distances[part.marks] = np.where(counts, (forth + back) / 2, forth)
    return distances


def _mean(values: Floats, axis: int | None = None) -> Any:
    """Return the mean of the known values, and NaN without a warning where there are none."""
    counts = np.isfinite(values).sum(axis)
    return np.nansum(values, axis) / np.where(counts, counts, np.nan)


def _statistics(groups: list[Floats]) -> dict[str, Any]:
    known = [group[np.isfinite(group)] for group in groups]
    rows = [(own.mean(), *np.quantile(own, (0.5, LEVEL, 1))) if len(own) else [np.nan] * 4 for own in known]
    return dict(zip(("mean", "median", "p95", "max"), np.transpose(rows), strict=True))


def _frame(columns: dict[str, Any]) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(columns).set_index(next(iter(columns)))


def _as_text(columns: dict[str, Any]) -> list[str]:
    def cell(value: Any) -> str:
        if isinstance(value, float):
            return "" if np.isnan(value) else f"{value:.2f}"
        return str(value)

    first, *others = ([title, *map(cell, values)] for title, values in columns.items())
    padded = [[text.ljust(max(map(len, first))) for text in first]]
    padded += [[text.rjust(max(map(len, own))) for text in own] for own in others]
    return ["  ".join(line).rstrip() for line in zip(*padded, strict=True)]
