"""Marks keep their names in tables, and a point that parts share is one point in a TPS file."""

import numpy as np
import pandas as pd
import pytest

from mdlshape import Notice, Outlines, ShapeModel, correspond, fourier_coefficients, io, synthetic
from mdlshape.specimens.parts import Parts
from mdlshape.writing.tps import sliders

NAMES = ["base", "=apex", "007", "left lobe"]


def test_names_reach_every_table_of_points(tmp_path):
    points = np.random.default_rng(0).normal([[0, 0], [0, 4], [1, 2], [-1, 3]], 0.1, (6, 4, 2))
    model = ShapeModel("points").fit(Outlines.from_arrays(points, ends="points", point_names=NAMES))
    tables = io.result_tables(model)
    for name in "marks", "aligned", "mean", "modes":
        assert tables[name]["mark_name"][:4].tolist() == NAMES
    io.write_tables(model, tmp_path, ["csv", "parquet"])
    for name in "marks.csv", "aligned.csv", "marks.parquet":
        assert correspond(io.read_outlines(tmp_path / name)).mark_names == NAMES


def test_geomorph_gets_each_point_once_and_slides_none_that_is_shared(tmp_path):
    angles, rng = np.linspace(0, np.pi, 30), np.random.default_rng(0)
    arcs = [np.column_stack([np.cos(angles), h * np.sin(angles)]) for h in rng.uniform(0.5, 1, 8)]
    lenses = [{"upper": arc, "tips": arc[[0, -1]], "lower": arc * [1, -0.5]} for arc in arcs]
    result = correspond(lenses, ends={"upper": "fixed", "tips": "points", "lower": "fixed"}, n_marks=16)
    io.write_tables(result, tmp_path, "tps")
    parts = result.parts
    assert len(parts.distinct) == parts.mark_count - 4
    points = io.read_outlines(tmp_path / "marks.tps").points.reshape(8, -1, 2)
    assert sorted(map(tuple, points[3])) == sorted(map(tuple, result.marks[3, parts.distinct]))
    table = pd.read_csv(tmp_path / "sliders.csv")
    assert table["slide"].tolist() == list(range(3, len(parts.distinct) + 1))
    before, slide, after = points[3, table.to_numpy().T - 1, 0]
    assert ((before > slide) & (slide > after)).all()


def test_a_mark_on_which_another_curve_ends_does_not_slide():
    parts = Parts({"rim": "closed", "rib": "fixed"}, [4, 3], repeats={4: 1})
    rows = np.column_stack([*sliders(parts, ()).values()]).tolist()  # The rib's two points come first.
    assert rows == [[4, 1, 2], [6, 3, 4], [4, 5, 6], [5, 6, 3]]


def test_fourier_coefficients_are_written_if_a_curve_is_closed(tmp_path):
    bumps = synthetic.box_bumps(6).outlines
    io.write_tables(result := correspond(bumps, n_marks=8), tmp_path, "fourier")
    assert np.allclose(
        pd.read_csv(tmp_path / "fourier.csv").filter(regex=r"\d"), fourier_coefficients(result)
    )
    with pytest.warns(Notice, match="closed curves"):
        assert io.write_tables(correspond(bumps, ends="fixed", n_marks=8), tmp_path, "fourier") == []
