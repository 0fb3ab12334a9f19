import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist

from benchmarks import clouds
from mdlshape import InputError
from mdlshape.population import mapper
from mdlshape.population.topology.point_cloud import PointCloud

LENSES = ["distance", "density", "eccentricity", "mode1", ("mode1", "density")]


def nodes_of(graph):
    return {tuple(rows) for _, rows in graph.nodes("members")}


@pytest.mark.parametrize("count", [200, 3000])
@pytest.mark.parametrize("seed", range(3))
def test_the_defaults_find_a_loop_three_arms_and_two_parts(count, seed):
    random = np.random.default_rng(seed)
    assert clouds.form(mapper(clouds.circle(count, random)))[:2] == (1, 1)
    assert clouds.form(mapper(clouds.letter_y(count, random))) == (1, 0, 3)
    assert clouds.form(mapper(clouds.two_blobs(count, random)))[:2] == (2, 0)
    assert clouds.form(mapper(clouds.blob(count, random, 10))) == (1, 0, 2)


def test_blobs_side_by_side_are_parted_by_the_linkage_alone():
    points = clouds.two_blobs(600, np.random.default_rng(0), dimensions=10)
    assert clouds.form(mapper(points, points[:, 1])) == (2, 0, 4)


def test_a_wide_blob_beside_a_tight_one_stays_whole():
    random = np.random.default_rng(0)
    points = np.concatenate([clouds.blob(500, random) / 20, clouds.blob(200, random) + 12])
    assert clouds.form(mapper(points, "mode1"))[:2] == (2, 0)


def test_small_kinds_are_kept_apart():
    random = np.random.default_rng(0)
    points = clouds.blob(99, random, 10) + np.repeat(8 * clouds.blob(9, random, 10), 11, axis=0)
    graph = mapper(points, "mode1")
    assert clouds.form(graph)[0] == 9
    assert all(np.ptp(rows // 11) == 0 for _, rows in graph.nodes("members"))


@pytest.mark.parametrize("noise", [0, 0.0025, 0.01])
def test_a_little_noise_in_many_dimensions_does_not_tear_three_rays(noise):
    random = np.random.default_rng(0)
    points = random.normal(0, noise, (450, 32))
    points[range(450), random.integers(3, size=450)] += random.uniform(0, 1.4, 450)
    assert clouds.form(mapper(points))[:2] == (1, 0)


def test_a_wild_sample_stands_alone_and_leaves_the_loop():
    points = np.concatenate([clouds.circle(400, np.random.default_rng(0)), [[1000, 0]]])
    graph = mapper(points, points[:, 0])
    assert clouds.form(graph)[:2] == (2, 1)
    assert (400,) in nodes_of(graph)


@given(
    arrays(float, st.tuples(st.integers(1, 40), st.integers(2, 3)), elements=st.integers(-9, 9)),
    st.sampled_from(LENSES),
    st.sampled_from([0, 0.45, 0.8]),
)
def test_the_graph_is_the_nerve_of_nodes_that_hold_every_sample(points, lens, overlap):
    graph = mapper(points, lens, overlap=overlap)
    members = [set(rows) for _, rows in graph.nodes("members")]
    assert set().union(*members) == set(range(len(points)))
    for a, b in zip(*np.triu_indices(len(graph), 1), strict=True):
        assert graph.get_edge_data(a, b, {"shared": 0})["shared"] == len(members[a] & members[b])


@pytest.mark.parametrize("gap", [0.4, 0.8, 1.2])
def test_a_given_gap_is_plain_single_linkage(gap):
    points = clouds.blob(500, np.random.default_rng(0), 4)
    labels = fcluster(linkage(points, "single"), gap, "distance")
    expected = {tuple(np.flatnonzero(labels == label)) for label in set(labels)}
    assert nodes_of(mapper(points, intervals=1, gap=gap)) == expected


@pytest.mark.parametrize("lens", [*LENSES, ("mode1", "mode2")])
def test_distances_units_and_threads_change_nothing(lens):
    points = clouds.letter_y(300, np.random.default_rng(0)) * [2, 1]
    expected = nodes_of(mapper(points, lens, threads=1))
    assert nodes_of(mapper(cdist(points, points), lens)) == expected
    assert nodes_of(mapper(points * 1e-6 + 1, lens, threads=3)) == expected


def test_copies_of_one_sample_make_one_node():
    graph = mapper(np.ones((50, 3)))
    assert isinstance(graph, networkx.Graph)
    assert nodes_of(graph) == {tuple(range(50))}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"points": [[0, 1], [np.nan, 2]]}, "row 1 of points"),
        ({"points": []}, "a row for each sample"),
        ({"points": [["a", "b"]]}, "array of numbers"),
        ({"lens": [1, 2]}, "each of the 4 samples"),
        ({"lens": np.zeros((4, 3))}, "one or two values"),
        ({"lens": "densty"}, "'density'"),
        ({"lens": "mode7"}, "2 dimensions"),
        ({"metric": "precomputed"}, "square and symmetric"),
        ({"overlap": 1}, "overlap"),
        ({"intervals": 0}, "intervals"),
        ({"gap": -1}, "gap"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        mapper(**{"points": np.arange(8).reshape(4, 2)} | arguments)


@pytest.mark.parametrize("count", [2, 32, 33, 200])
@pytest.mark.parametrize("nearest", [(6, 3), (16,), (40, 1), (500,)])
def test_mean_distances_are_over_the_nearest_even_where_many_tie(count, nearest):
    points = np.random.default_rng(count).integers(0, 6, (count, 3)).astype(float)
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    expected = [np.sort(distances)[:, :some].mean(1) for some in nearest]
    for samples in PointCloud(points, False, 2), PointCloud(distances, True, 1):
        np.testing.assert_allclose(samples.mean_distances(*nearest), expected)
