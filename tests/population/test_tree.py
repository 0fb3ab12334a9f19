"""The passes over a tree give what its covariance matrix does."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mdlshape import InputError
from mdlshape.population.tree import Tree


def random_tree(random, size):
    """It has forks of any width, nodes with one child, and lengths of six orders of magnitude or of none."""
    parents = np.array([-1, 0, 0, *(random.integers(node) for node in range(3, size))])
    tips = random.permutation(np.setdiff1d(np.arange(size), parents))
    lengths = 10 ** random.uniform(-3, 3, size)
    lengths[np.unique(parents[1:])[::3]] = 0
    if parents[tips[0]] > 0 and lengths[parents[tips[0]]] > 0:
        lengths[tips[0]] = 0
    return Tree(parents, lengths, tips, [str(tip) for tip in tips])


def shared_paths(tree):
    """Return (nodes, species): the length from the root that they have in common."""
    above = np.eye(len(tree.parents))
    for node, parent in enumerate(tree.parents[1:], 1):
        above[node] += above[parent]
    return above * tree.lengths @ above[tree.tips].T


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 2**32), st.integers(5, 60), st.integers(1, 20))
def test_it_agrees_with_the_matrix(seed, size, columns):
    random = np.random.default_rng(seed)
    tree = random_tree(random, size)
    shared, count = shared_paths(tree), len(tree.tips)
    covariance, values = shared[tree.tips], random.normal(size=(count, columns))
    values -= values.mean(0)
    variances, axes = np.linalg.eigh(covariance)
    whitened = axes / np.sqrt(variances) @ axes.T @ values
    assert_allclose(tree.whitened(values), whitened, atol=1e-6 * abs(whitened).max())
    assert_allclose(tree.coloured(whitened), values, atol=1e-4)

    inverse, order = np.linalg.inv(covariance), random.permutation(count)
    root = inverse.sum(0) @ values / inverse.sum()
    assert_allclose(tree.ancestors(values), root + shared @ inverse @ (values - root), atol=1e-6)
    deviations = values - root
    expected = (np.trace(covariance) - count / inverse.sum()) / (count - 1)
    k = np.vdot(deviations, deviations) / np.vdot(deviations, inverse @ deviations) / expected
    assert tree.signal(values[order], order[None], 1) == pytest.approx([k], rel=1e-6)


@pytest.mark.parametrize(("lengths", "names"), [([0, 1, 1, 0, 0], "'b', 'c'"), ([0, 0, 1, 1, 1], "'a'")])
def test_species_at_one_place_or_at_the_root_are_named(lengths, names):
    tree = Tree(np.array([-1, 0, 0, 2, 2]), np.array(lengths, float), np.array([1, 3, 4]), list("abc"))
    with pytest.raises(InputError, match=f"no length at {names};"):
        tree.whitened(np.ones((3, 1)))
