import numpy as np
import pytest

from mdlshape import InputError, Notice
from mdlshape.population import linear_model, phylogenetic_signal


def evolved(depth, random, name="s"):
    """Return a balanced tree in Newick form, and each tip's Brownian change of 8 points and of one trait."""
    length = random.uniform(0.2, 1)
    step = random.normal(0, length**0.5, 17)
    if not depth:
        return f"{name}:{length}", {name: step}
    (left, a), (right, b) = (evolved(depth - 1, random, name + side) for side in "lr")
    return f"({left},{right}):{length}", {tip: step + change for tip, change in (a | b).items()}


def species(kites, seed, depth=5):
    tree, tips = evolved(depth, np.random.default_rng(seed))
    changes = np.array(list(tips.values()))
    return tree + ";", kites(
        0.005 * changes[:, :16].reshape(-1, 8, 2), noise=0, names=list(tips), x=changes[:, 16]
    )


def test_brownian_motion_has_a_signal_of_one(kites):
    tree, result = species(kites, 0, 6)
    signal = phylogenetic_signal(result, tree)
    assert (signal.K, signal.p_value) == (pytest.approx(1, abs=0.2), 0.001)
    assert np.allclose(signal.shapes[signal.tree.tips], result.aligned)
    unrelated = (kites(np.zeros(64), seed=seed, names=result.outlines.names) for seed in range(1, 41))
    p_values = [phylogenetic_signal(each, tree, permutations=49).p_value for each in unrelated]
    assert np.mean(p_values) == pytest.approx(0.5, abs=0.12)


def test_the_tree_removes_the_false_alarms_of_shared_descent(kites):
    sets = [species(kites, seed) for seed in range(40)]
    plain = [linear_model(result, "x", permutations=99).rows["x"].p for _, result in sets]
    right = [linear_model(result, "x", tree=tree, permutations=99).rows["x"].p for tree, result in sets]
    assert np.mean(np.array(plain) <= 0.05) > 0.5
    assert np.mean(np.array(right) <= 0.05) < 0.15


def test_specimens_are_averaged_by_species_and_spare_tips_are_pruned(kites, tmp_path):
    (path := tmp_path / "tree.nwk").write_text("[&R] (out:9,((A_a:1,'B b':1):2,(C:2,D:2):1):6);\n")
    result = kites(np.repeat([0, 0.01, 0.05, 0.07], 2), species=np.repeat(["A a", "B b", "C", "D"], 2))
    with pytest.warns(Notice, match="pruned.*'out'|averaged for each of 4"):
        signal = phylogenetic_signal(result, path)
        assert pytest.approx(signal.K) == phylogenetic_signal(result, "((A_a:1,B_b:1):2,(C:2,D:2):1);").K
    ancestor = signal.tree.parents[signal.tree.tips[0]]
    neighbours = signal.shapes[[*signal.tree.tips[:2], 0]]
    assert np.allclose(signal.shapes[ancestor], np.average(neighbours, 0, [1, 1, 1 / 2]))


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ("((a:1,b:1):1,(c:1,e:1):1);", "no tip for 'd'.*no specimen are 'e'"),
        ("((a,b),(c,d));", "branch lengths"),
        ("((a:1,b:1),(c:1,d):1);", "no length for the branch to 'the clade from a to b', 'd'"),
        ("((a:0,b:0):1,(c:1,d:1):1);", "no length at 'a', 'b'"),
        ("((a:1,a:1):1,(c:1,d:1):1);", "several tips"),
        ("((a:1,b:1):1,(c:1,d:1", "cannot read"),
        ("absent.nwk", "cannot read the tree absent.nwk"),
    ],
)
def test_bad_trees_are_named(kites, tree, message):
    with pytest.raises(InputError, match=message):
        phylogenetic_signal(kites(np.zeros(4), names=list("abcd")), tree)


def test_k_is_one_on_a_star(kites):
    star = "(" + ",".join(f"k{i}:2" for i in range(6)) + ");"
    assert pytest.approx(1) == phylogenetic_signal(kites(np.zeros(6)), star, permutations=9).K
