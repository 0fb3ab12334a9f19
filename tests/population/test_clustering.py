"""Hierarchical clustering and its support."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import squareform

from benchmarks.integration import eggs
from mdlshape import InputError, Notice, ShapeModel
from mdlshape.population import cluster, phylogenetic_signal

KINDS = np.arange(24) % 3


def test_planted_clusters_have_support_and_their_parts_have_none(kites):
    result = kites(np.random.default_rng(0).normal(0, 0.15, (3, 8, 2))[KINDS])
    found = cluster(result, resamples=100)
    assert np.array_equal(found.linkage, linkage(result.aligned.reshape(24, -1), "average"))
    assert len(set(zip(found.cut(3), KINDS, strict=True))) == 3
    table = found.table
    assert (table["support"][table["size"] == 8] > 0.9).tolist() == [True] * 3
    assert table["support"][table["size"] < 8].mean() < 0.6
    assert np.isnan(found.support[-1])


def test_more_marks_on_the_same_curves_give_no_more_support():
    shapes = eggs(np.random.default_rng(0), 15)
    few, many = (
        cluster(ShapeModel.from_marks(shapes[:, ::step], "closed"), resamples=150) for step in (4, 1)
    )
    assert np.nanmean(many.support) == pytest.approx(np.nanmean(few.support), abs=0.04)


def test_large_groups_do_not_cluster_for_being_large(kites):
    groups = np.repeat([*"abcd"], [40, 40, 3, 1])
    support = [cluster(kites(np.zeros(84), seed=seed), groups, resamples=50).support[0] for seed in range(8)]
    assert np.mean(support) < 0.7
    assert cluster(kites(0.1 * (groups > "b")), groups, resamples=50).support[:2].min() > 0.9


def test_the_newick_text_has_the_names_and_the_heights(kites):
    from mdlshape.population.cohort import Cohort
    from mdlshape.population.species_tree import on_tree

    result = kites(np.zeros(6), names=["it's", "a b", "(c)", "d:e", "f;", "007"])
    found = cluster(result, resamples=10)
    assert phylogenetic_signal(result, found.newick, permutations=9).K > 0
    cohort = Cohort(result)
    tree = on_tree(cohort, cohort.design({}, []), found.newick, None)[1]
    shared = tree.coloured(tree.coloured(np.eye(len(tree.tips))))
    paths = squareform(shared.diagonal()[:, None] + shared.diagonal() - 2 * shared, checks=False)
    heights = cophenet(found.linkage)
    assert np.allclose(paths / paths.max(), heights / heights.max(), atol=1e-5)


def test_bad_designs_are_named(kites):
    with pytest.raises(InputError, match="three or more groups, not 2"):
        cluster(kites(np.zeros(6)), list("aaabbb"))
    with pytest.warns(Notice, match="nothing to resample"):
        assert np.isnan(cluster(kites(np.zeros(4)), list("abcd")).support).all()
