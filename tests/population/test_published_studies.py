"""geomorph's results on four published studies."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from mdlshape import correspond, read_outlines
from mdlshape.population import asymmetry, linear_model, phylogenetic_signal

STUDIES = Path(os.environ.get("MDLSHAPE_DATA", ""), "studies")

pytestmark = [
    pytest.mark.skipif(not STUDIES.is_dir(), reason="MDLSHAPE_DATA does not name the real data"),
    pytest.mark.filterwarnings("ignore::mdlshape.Notice"),
]


def study(name):
    expected = json.loads((STUDIES / "expected.json").read_text("utf-8"))[name]
    return correspond(read_outlines(STUDIES / name, ends="points")), list(expected.values())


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
