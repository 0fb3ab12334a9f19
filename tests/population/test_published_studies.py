"""geomorph's results on five published studies."""

import json
import os
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from mdlshape import ShapeModel, correspond, read_outlines
from mdlshape.population import asymmetry, linear_model, phylogenetic_signal

STUDIES = Path(os.environ.get("MDLSHAPE_DATA", ""), "studies")

pytestmark = [
    pytest.mark.skipif(not STUDIES.is_dir(), reason="MDLSHAPE_DATA does not name the real data"),
    pytest.mark.filterwarnings("ignore::mdlshape.Notice"),
]


def published(name):
    return json.loads((STUDIES / "expected.json").read_text("utf-8"))[name]


def study(name):
    return correspond(read_outlines(STUDIES / name, ends="points")), list(published(name).values())


@pytest.fixture(scope="module")
def arrow_points():
    return read_outlines(STUDIES / "perdiz", groups=STUDIES / "perdiz.csv")


def assert_agrees(table, expected):
    for term, row in expected.items():
        if term.endswith(" df"):
            assert table.loc["Residuals", "df"] == row
        else:
            assert table.loc[term, ["df", "R2", "F"]].tolist() == pytest.approx(row[:3], rel=2e-3)
            assert row[3:] == pytest.approx([table.loc[term, "Z"]] * len(row[3:]), abs=0.3)


@pytest.mark.parametrize("ss_type", [1, 2])
def test_pupfish_by_size_sex_and_population(ss_type):
    result, expected = study("pupfish.csv")
    fit = linear_model(result, "log(length) + sex * pop", ss_type=ss_type, permutations=9999)
    assert_agrees(fit.table, expected[ss_type - 1])


def test_pupfish_size_by_sex_and_population():
    result, expected = study("pupfish.csv")
    assert_agrees(linear_model(result, "log(length) ~ sex * pop", permutations=9999).table, expected[2])


def test_pupfish_distances_and_disparity():
    result, (*_, distances, variances) = study("pupfish.csv")
    fit = linear_model(result, "sex * pop")
    found = {frozenset((a, b)): distance for a, b, distance, *_ in fit.pairwise("sex:pop").to_numpy()}
    wanted = {frozenset(pair.replace(".", ":").split()): distance for pair, distance in distances.items()}
    assert found == pytest.approx(wanted, rel=2e-3)
    wanted = {group.replace(".", ":"): variance for group, variance in variances.items()}
    assert fit.disparity("sex:pop").variances.to_dict() == pytest.approx(wanted, rel=2e-3)


def test_larval_tails_with_families_nested_in_treatments():
    result, (expected,) = study("larval_tails.csv")
    error = {"treatment": "treatment:family"}
    assert_agrees(linear_model(result, "treatment / family", error=error, permutations=9999).table, expected)


def test_mosquito_wings_of_two_sides():
    result, (expected,) = study("mosquito_sides.csv")
    assert_agrees(asymmetry(result).table, expected)
    assert_agrees(linear_model(result, "individual * side").table, expected)


def test_salamanders_on_their_tree():
    result, (signal, expected, variances) = study("salamander_species.csv")
    tree = STUDIES / "salamander_species.nwk"
    assert np.isclose(phylogenetic_signal(result, tree).K, signal, rtol=2e-3)
    assert_agrees(linear_model(result, "log(size)", tree=tree, permutations=9999).table, expected)
    fit = linear_model(result, "group", {"group": list("aabaabbaa")}, tree=tree)
    assert fit.disparity("group").variances.to_dict() == pytest.approx(variances, rel=2e-3)


# The authors had 24 semilandmarks. With 64, sliding by distance gives an R2 of shape that is a quarter lower.
SLIDINGS = [*product(["mdl", "bending", "none"], [24, 64]), ("distance", 24)]


@pytest.mark.parametrize(("slide", "n_marks"), SLIDINGS)
def test_arrow_points_by_region_with_each_kind_of_sliding(arrow_points, slide, n_marks):
    result = correspond(arrow_points, n_marks=n_marks, slide=slide)
    expected = published("perdiz/ with perdiz.csv")
    for formula, name in ("region", "shape by region"), ("size ~ region", "centroid size by region"):
        row = linear_model(result, formula).table.loc["region"]
        assert row["R2"] == pytest.approx(expected[name]["region"][1], rel=0.15)
        assert row["p"] < 0.05


def test_arrow_points_with_as_many_marks_as_their_authors_had(arrow_points):
    counts = {name: 5 for name, ends in arrow_points.parts.items() if ends != "points"}
    model = ShapeModel(slide="bending", n_marks=counts).fit(arrow_points)
    fit, expected = linear_model(model, "region", permutations=9999), published("perdiz/ with perdiz.csv")
    assert "6 landmarks and 24 semilandmarks" in fit.methods and "bending energy" in fit.methods
    shares = expected["variance of the first two components"]
    assert model.explained_variance_ratio_[:2] == pytest.approx(shares, abs=0.04)
    *_, f_ratio, z = expected["shape by region"]["region"]
    assert pytest.approx((f_ratio, z), rel=0.1) == (fit.rows["region"].F, fit.rows["region"].Z)
    assert fit.rows["region"].p == pytest.approx(expected["shape by region"]["p"], abs=0.01)
    assert fit.disparity("region").variances.to_dict() == pytest.approx(expected["disparity"], rel=0.1)
