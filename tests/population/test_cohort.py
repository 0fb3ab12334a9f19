"""Who is in an analysis, and what is decided about their columns."""

import re

import numpy as np
import pandas as pd
import pytest

from mdlshape import InputError, Notice, Outlines, correspond
from mdlshape.population import asymmetry, group_test, linear_model, repeatability
from tests.population.conftest import KITE

pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")


def quirks(seed, cells, spread=0.03):
    return np.random.default_rng(seed).normal(0, spread, (cells.max() + 1, 8, 2))[cells]


@pytest.mark.parametrize("tracings", [1, 2])
@pytest.mark.parametrize("places", [["east", "west"], [2019, 2020, 2021]])
def test_numbers_that_start_again_in_each_group_are_a_question(kites, places, tracings):
    animal = np.arange(8 * len(places) * tracings) // tracings
    place, number = np.array(places)[animal // 8], animal % 8 + 1
    # The first four at each place are females, which makes equal numbers alike.
    changes = quirks(0, animal, 0.02) + quirks(1, animal // 8) + quirks(2, number // 5, 0.05)
    result = kites(changes, noise=0.002, place=place, sex=np.where(number < 5, "f", "m"), individual=number)
    with pytest.raises(InputError, match=r"groups of 'place'.*individual='place:individual'"):
        linear_model(result, "sex")
    fit = linear_model(result, "sex + C(place)", individual="place:individual")
    assert (fit.rows["Total"].df, fit.rows["C(place)"].p) == (8 * len(places) - 1, 0.001)
    assert linear_model(result, "sex", individual="individual").rows["Total"].df == 7


def test_the_same_individuals_seen_again_need_no_option(kites):
    who, visit = np.arange(24) % 8, np.repeat(["spring", "summer", "autumn"], 8)
    result = kites(quirks(0, who), visit=visit, file=[f"f{i}" for i in range(24)], individual=who)
    assert linear_model(result, "visit").rows["Individuals"].df == 7


def test_crossed_individuals_are_told_apart_in_a_formula_and_in_asymmetry(kites):
    animal, side = np.arange(32) // 2, np.tile(["L", "R"], 16)
    result = kites(quirks(0, animal), site=np.repeat(["a", "b"], 16), individual=animal % 8, side=side)
    assert linear_model(result, "individual + side", individual="site:individual").rows["individual"].df == 15
    assert len(asymmetry(result, individual="site:individual").fluctuating) == 16


def test_exact_copies_are_named_and_count_once():
    shapes, names = KITE + quirks(0, np.arange(12)), [f"k{i}" for i in range(24)]
    once = correspond(shapes, "points")
    twice = correspond(Outlines.from_arrays([*shapes, *shapes], names), "points")
    groups = np.tile(["a", "b"], 12)
    with pytest.warns(Notice, match="exact copies.*12: 'k12'"):
        test = group_test(twice, groups)
    expected = group_test(once, groups[:12])
    assert (test.statistic, test.p_value) == pytest.approx((expected.statistic, expected.p_value))
    assert "“k23”" in test.methods
    assert group_test(twice, np.arange(24) < 12).p_value == 1
    assert group_test(twice, groups, individual=None).counts.tolist() == [12, 12]
    with pytest.raises(InputError, match="all exact copies"):
        group_test(correspond([KITE] * 6, "points"), groups[:6])
    with pytest.raises(InputError, match="traced twice"):
        repeatability(twice, individual=np.arange(24) % 12)


@pytest.mark.parametrize("way", ["table", "frame", "list", "own"])
def test_levels_have_one_spelling_and_a_dash_is_missing(kites, way):
    typed = ["Male", "male ", "MALE", "Male", "-", "Female", "female", " Female", "Female", "-"]
    result = kites(np.zeros(10), sex=typed) if way == "own" else kites(np.zeros(10))
    with pytest.warns(Notice, match="'-' as missing"):
        if way == "list":
            fit = group_test(result, typed).fit
        else:
            table = {"table": {"sex": typed}, "frame": pd.DataFrame({"sex": typed}), "own": None}[way]
            fit = linear_model(result, "sex", table)
    assert [*fit.effect(fit.terms[0])] == ["Female", "Male"]
    assert fit.rows["Total"].df == 7 and "“MALE” as “Male”" in fit.methods


def test_a_dash_does_not_make_groups_of_numbers(kites):
    fit = linear_model(kites(np.zeros(8)), "log(mass)", {"mass": [1.5, 2, "-", 3.1, 4, 2.2, 9, 5]})
    assert (fit.rows["log(mass)"].df, fit.rows["Total"].df) == (1, 6)


def test_a_side_that_is_not_left_and_right_pairs_nothing(kites):
    who, side, pairs = np.arange(20) // 2, np.tile(["north", "south"], 10), [(1, 7), (2, 6), (3, 5)]
    on_trees = kites(quirks(0, who), side=side, individual=who)
    with pytest.raises(InputError, match=r"not left and right.*side='side'"):
        asymmetry(on_trees)
    assert asymmetry(on_trees, "side").kind == "Matching symmetry"
    assert asymmetry(on_trees, pairs=pairs).kind == "Object symmetry"
    with pytest.raises(InputError, match="or pairs="):
        asymmetry(kites(np.zeros(20), side=side))


def test_the_methods_are_sentences_with_whole_references(kites):
    mass = np.append(np.linspace(1, 2, 23), [np.nan] * 7)
    result = kites(np.zeros(30), **{"body mass": mass, "code": np.arange(30) % 3})
    fit = linear_model(result, "log(`body mass`) * C(code)")
    fit.pairwise("C(code)"), fit.disparity("C(code)")
    model, pairs, works = fit.methods.split("\n\n")
    text, references = model + pairs, works.splitlines()
    assert "Holm" in pairs and "Holm" not in model
    assert not re.search(r"[=~`*_]|\w\(|--|None|True", text)
    assert "the logarithm of body mass × code" in text and "“k23”" in text and "“k29”" in text
    cited = set(re.findall(r"([A-Z]\w+)(?: and \w+| et al\.)? (\d{4})", text))
    assert cited == {re.match(r"(\w+).*?\((\d{4})\)", work).groups() for work in references}
    assert all(len(work.split(". ")) > 1 for work in references)


def test_a_landmark_at_the_ends_of_curves_counts_once():
    random, along = np.random.default_rng(0), np.linspace(0, 1, 30)
    leaves = []
    for upper, lower in random.normal(0.3, 0.03, (12, 2)):
        edges = {
            "upper": along + 1j * upper * np.sin(np.pi * along),
            "lower": along - 1j * lower * along * (1 - along),
        }
        leaves.append(edges | {"tips": np.array([0, 1 + 0j])})
    result = correspond(
        leaves, {"upper": "fixed", "lower": "fixed", "tips": "points"}, {"upper": 8, "lower": 8}
    )
    test = group_test(result, np.arange(12) % 2)
    assert "2 landmarks and 14 semilandmarks" in test.methods
    assert pytest.approx(12 * result.parts.once(result.aligned).var(0).sum()) == test.fit.rows["Total"].SS
    assert np.allclose(test.means[0], result.aligned[::2].mean(0))
    assert test.fit.effect("group")["0"] == pytest.approx(test.means[0])
