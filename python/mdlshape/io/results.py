"""A fitted model or a projection, as tables."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from .csv_writing import Columns

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class PointTable:
    """A long table, with a row for each of (outlines, n, 2) points and `facts` about each outline."""

    counter: str
    points: Floats
    facts: Columns

    def columns(self) -> Columns:
        """Return the table with the facts repeated on every row."""
        outlines, count = self.points.shape[:2]
        first, *rest = (
            (title, np.repeat(np.array(values, object) if isinstance(values, list) else values, count))
            for title, values in self.facts.items()
        )
        x, y = self.points.reshape(-1, 2).T
        return dict([first, (self.counter, np.tile(np.arange(count), outlines)), ("x", x), ("y", y), *rest])


def result_tables(result: Any) -> "dict[str, DataFrame]":
    """Return a fitted `ShapeModel`, a `Projection` or a `Correspondence` as DataFrames, by name.

    `marks` and `aligned` have a row for each mark of each outline, and `scores` a row for each outline. A
    model adds `mean`, `modes` and `variance`, and `landmarks` is there if any were carried. One that
    was fitted on Dask has only those three, since the rest are partitioned.
    """
    from pandas import DataFrame

    return {
        name: DataFrame(table.columns() if isinstance(table, PointTable) else table)
        for name, table in tables_of(result).items()
    }


def tables_of(result: Any) -> dict[str, PointTable | Columns]:
    """Return the tables of a result, without pandas."""
    from ..model import Sample
    from ..model.results import aligned_y_down, configurations_of, scores_of

    part = configurations_of(result)
    outlines: Outlines = part.outlines
    closed = part.ends == "closed"
    facts = point_facts(outlines.names, outlines.labels, closed, outlines.y_down)
    who: dict[str, Any] = {title: facts[title] for title in ("name", "label") if title in facts}
    scores = scores_of(result)
    flags = {} if outlines.at_border is None else {"at_border": outlines.at_border}
    aligned_y = None if outlines.y_down is None else aligned_y_down(result)
    aligned_facts = point_facts(outlines.names, outlines.labels, closed, aligned_y)
    units = {} if outlines.scales is None else {"units_per_pixel": outlines.scales[:, 0]}
    tables: dict[str, PointTable | Columns] = {
        "marks": PointTable("mark", part.marks, facts | units),
        "aligned": PointTable("mark", part.aligned, aligned_facts),
        "scores": who | {"size": part.sizes} | {f"PC{i + 1}": pc for i, pc in enumerate(scores.T)} | flags,
    }
    if (landmarks := part.landmarks) is not None and landmarks.size:
        tables["landmarks"] = PointTable("landmark", landmarks, who)
    if part is not result:
        if isinstance(part, Sample):
            tables.clear()
        modes = [f"PC{i + 1}" for i in range(len(result.components_))]
        mean_facts = point_facts(["mean"], None, closed, outlines.y_down)
        tables["mean"] = PointTable("mark", result.mean_[None], mean_facts)
        tables["modes"] = PointTable("mark", result.components_, {"mode": modes})
        tables["variance"] = {
            "mode": modes,
            "variance": result.explained_variance_,
            "share": result.explained_variance_ratio_,
        }
    return tables


def point_facts(
    names: list[str], labels: list[str] | None, closed: bool | None, y_down: bool | None
) -> dict[str, Any]:
    """Return the columns from which `read_outlines` learns again what is known about a set."""
    facts: dict[str, Any] = {"name": names}
    if labels is not None:
        facts["label"] = labels
    if closed is not None:
        facts["closed"] = np.full(len(names), closed)
    if y_down is not None:
        facts["y_axis"] = ["down" if y_down else "up"] * len(names)
    return facts
